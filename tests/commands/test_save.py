"""`save` in apps of each toolkit. The file on disk is the judge."""

import zipfile

import pytest

from tests.support.forms import fresh

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("program", ["mousepad", "featherpad", "kate"])
def test_an_editor_saves_in_place_and_under_a_new_name(desk, program):
    file = fresh(desk, "notes") / "to do - (old).txt"
    file.write_text("")
    copy, taken = file.with_name("copy.txt"), file.with_name("taken.txt")
    taken.write_text("to be replaced")
    desk.launch(program, file)
    desk.session += "-other"  # which has not opened the file, and must find it
    desk("type", "milk", "--app", f"pid:{desk.pids[-1]}")
    saved = desk("save")
    assert (saved["effect"], saved["path"]) == ("confirmed", str(file))
    assert file.read_text().strip() == "milk"
    desk("type", " tea")
    for each in (copy, taken):
        assert desk("save", each)["effect"] == "confirmed"
        assert each.read_text().split() == ["milk", "tea"]
    assert file.read_text().strip() == "milk"
    assert len(desk("list-windows")["windows"]) == 1


def test_the_first_save_makes_the_file_that_an_editor_was_started_with(desk):
    file = fresh(desk, "notes") / "greeting.txt"
    desk.launch("mousepad", file)
    desk("type", "Hello")
    saved = desk("save")
    assert (saved["effect"], saved["path"], file.read_text()) == ("confirmed", str(file), "Hello")


def test_a_new_document_needs_a_path_and_an_unchanged_one_is_not_written(desk):
    file = fresh(desk, "notes") / "new.txt"
    desk.launch("mousepad")
    desk("type", "milk")
    assert "save PATH" in desk.fails("INVALID_ARGS", "save").suggestion
    assert len(desk("list-windows")["windows"]) == 1
    desk.fails("INVALID_ARGS", "save", file.parent)
    desk("menu", "File > Save As")  # a dialog that is open already is completed
    assert desk("save", file)["effect"] == "confirmed" and file.read_text() == "milk"
    written = file.stat().st_mtime_ns
    effect = desk("save")["effect"]
    assert effect == ("no_change" if file.stat().st_mtime_ns == written else "confirmed")


def test_a_file_that_cannot_be_written_is_an_error(desk):
    desk.launch("mousepad")
    desk("type", "milk")
    assert "not saved" in desk.fails("ACTION_FAILED", "save", "/proc/milk.txt").message


@pytest.mark.parametrize(("ending", "part"), [(".xlsx", "xl/workbook.xml"), (".ods", "content.xml")])
def test_the_file_type_is_chosen_where_the_ending_does_not_decide(desk, ending, part):
    """The sheet's tab has the old file's name, and the handle must outlast the new title."""
    file = fresh(desk, "sheets") / "sales.csv"
    file.write_text("Bolt,4\nNut,10\n")
    desk.launch("gnumeric", file)
    copy = file.with_suffix(ending)
    desk("run", input=b"app = desktop.app('gnumeric')\napp.press('Down')")
    assert desk("save", copy)["effect"] == "confirmed"
    desk("run", input=b"app.press('Down')")
    with zipfile.ZipFile(copy) as saved:
        assert part in saved.namelist()


def test_an_apps_own_script_is_not_taken_for_its_document(desk):
    folder = fresh(desk, "compared")
    left, right = folder / "a.txt", folder / "b.txt"
    left.write_text("one\n")
    right.write_text("two\n")
    desk.launch("meld", left, right)
    desk("type", "textfield #2", "more")
    assert desk("save")["path"] == str(right)
    assert "more" in right.read_text()
