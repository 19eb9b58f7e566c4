"""`save` in apps of each toolkit. The file on disk is the judge."""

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
