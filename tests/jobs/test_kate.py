"""Jobs in Kate, judged by the saved file."""

import pytest

from tests.support.forms import fresh

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 30_000)


def test_add_a_function_with_its_own_indentation(desk):
    (file := fresh(desk, "code") / "sums.py").write_text("import math\n")
    code = "\n\ndef area(radius):\n    if radius < 0:\n        return None\n    return math.pi * radius**2\n"
    desk.launch("kate", "--new", file)
    desk("wait", "--text", "import math", *PATIENT)
    desk("press", "ctrl+End", *PATIENT)
    desk("type", code, *PATIENT)
    desk("save", *PATIENT)
    assert file.read_text() == "import math\n" + code
