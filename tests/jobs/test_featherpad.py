"""Jobs in FeatherPad, judged by the saved file."""

import pytest

from tests.support.forms import fresh

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 30_000)


def test_change_a_setting_and_add_a_section(desk):
    (file := fresh(desk, "settings") / "server.ini").write_text("[web]\nport = 8080\n")
    desk.launch("featherpad", file)
    desk("wait", "--text", "8080", *PATIENT)
    desk("select-text", 'textfield value="[web]\\nport = 8080\\n"', "--start", 13, "--end", 17, *PATIENT)
    desk("type", "9090", *PATIENT)
    desk("press", "ctrl+End", *PATIENT)
    desk("type", "[log]\n  level = debug\n", *PATIENT)
    desk("save", *PATIENT)
    assert file.read_text() == "[web]\nport = 9090\n[log]\n  level = debug\n"
