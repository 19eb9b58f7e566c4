"""Jobs in Mousepad, judged by the saved file."""

import pytest

from tests.support.desk import until
from tests.support.forms import fresh

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 30_000)


def test_write_a_list_and_save_it_under_a_name(desk):
    file, text = fresh(desk, "lists") / "café list.txt", "Einkauf\n\tMilch\n\t世界 🙂\n"
    desk.launch("mousepad")
    desk("type", "textfield", text, *PATIENT)
    desk("save", file, *PATIENT)
    assert file.read_text() == text


def test_move_the_first_line_to_the_end(desk):
    (file := fresh(desk, "lists") / "steps.txt").write_text("serve\nchop\nfry\n")
    desk.launch("mousepad", file)
    desk("wait", "--text", "fry", *PATIENT)
    desk("select-text", "textfield", "--start", 0, "--end", 6, *PATIENT)
    desk("press", "ctrl+x ctrl+End ctrl+v", *PATIENT)
    assert until(lambda: desk("get", "textfield")["value"].endswith("serve\n"))
    desk("save", *PATIENT)
    assert file.read_text() == "chop\nfry\nserve\n"
