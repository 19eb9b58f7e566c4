"""Jobs in Thunar, judged by the files."""

import pytest

from tests.support.desk import until
from tests.support.forms import fresh

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 30_000)


def open_folder(desk, folder):
    pid = desk.launch("thunar", folder)["pid"]
    desk("press", "ctrl+2", "--window", folder.name, *PATIENT)
    return pid


def test_move_a_file_to_another_window(desk):
    inbox, archive = fresh(desk, "inbox"), fresh(desk, "archive")
    (inbox / "bill.txt").write_text("42")
    (archive / "Paid").mkdir()
    open_folder(desk, archive)
    open_folder(desk, inbox)
    desk("drag", "bill.txt", "Paid", "--window", inbox.name, "--to-window", archive.name, *PATIENT)
    assert until((archive / "Paid/bill.txt").exists)
    assert until(lambda: not (inbox / "bill.txt").exists())


def test_open_a_file_by_dropping_it_on_an_editor(desk):
    folder = fresh(desk, "notes")
    (file := folder / "todo.txt").write_text("milk")
    open_folder(desk, folder)
    script = f"""
editor = desktop.app("mousepad")
desktop.drag("todo.txt", editor.find("textfield"), window={folder.name!r})
editor.wait(window="todo.txt")
editor.type("oat ", window="todo.txt")
editor.menu("File > Save")
"""
    desk("run", script, "--timeout", 90_000)
    assert until(lambda: "oat " in file.read_text()) and "milk" in file.read_text()
