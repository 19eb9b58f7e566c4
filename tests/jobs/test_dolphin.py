"""Jobs in Dolphin, judged by the files."""

import pytest

from tests.support.desk import until
from tests.support.forms import fresh

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 30_000)


def test_file_a_letter_in_a_folder(desk):
    folder = fresh(desk, "letters")
    (folder / "Sent").mkdir()
    (folder / "letter.txt").write_text("Dear all")
    desk.launch("dolphin", folder)
    for view in ("ctrl+1", "ctrl+3"):
        desk("press", view, *PATIENT)
        desk("wait", "--element", "letter.txt", *PATIENT)
    desk("drag", "letter.txt", "Sent", *PATIENT)
    desk("click", 'menuitem ~"Move Here"', *PATIENT)
    assert until((folder / "Sent/letter.txt").exists)
    assert until(lambda: not (folder / "letter.txt").exists())


def test_copy_a_file_from_another_file_manager(desk):
    source, goal = fresh(desk, "camera"), fresh(desk, "album")
    (source / "beach.txt").write_text("sand")
    (goal / "Summer").mkdir()
    desk.launch("dolphin", goal)
    desk("press", "ctrl+3", *PATIENT)
    desk.launch("thunar", source)
    desk("press", "ctrl+2", *PATIENT)
    desk("drag", "beach.txt", "Summer", "--to-app", "dolphin", *PATIENT)
    desk("click", 'menuitem ~"Copy Here"', *PATIENT)
    assert until((goal / "Summer/beach.txt").exists) and (source / "beach.txt").exists()
