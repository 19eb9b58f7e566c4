"""What apps commonly do, and a plain form does not."""

import re

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Log, fresh

pytestmark = pytest.mark.slow
PATIENCE = ("--timeout", 60_000)


@pytest.fixture
def log(desk):
    return Log(fresh(desk, "habits") / "log")


@pytest.fixture
def notes(desk, log):
    """Started as the person would, so that its exit status is not known."""
    pid = desk.spawn(SYSTEM_PYTHON, APPS / "notes_gtk3.py", log.path)
    desk("wait", "--app", f"pid:{pid}", "--window", "Tip of the day", *PATIENCE)
    desk("wait", "--window", "Tip of the day", "--element", 'button "Next tip"', *PATIENCE)


def test_a_row_whose_title_is_only_drawn_is_read_and_opens_by_two_clicks_at_most(desk, log):
    desk.launch(SYSTEM_PYTHON, APPS / "sidebar_gtk4.py", log.path)
    if "click it again" in desk.text("click", 'listitem "Holiday"', *PATIENCE):  # somebody has used this desktop
        desk("click", 'listitem "Holiday"', *PATIENCE)
    assert log.got("opened", "Holiday")


def test_an_option_far_down_in_a_slightly_scaled_app_with_hidden_columns(desk, log):
    desk.launch(SYSTEM_PYTHON, APPS / "styles_qt.py", log.path)
    assert desk("select", "combobox", "Style 22", *PATIENCE)["effect"] == "confirmed"
    assert log.all("style") == ["Style 22"]


def test_a_menu_is_found_behind_a_tip_and_a_button_that_acts_on_another_window_is_not_called_idle(desk, notes):
    desk("menu", "File > Replace", "--expect", 'button "Replace All"', *PATIENCE)
    assert desk("click", "Replace All", *PATIENCE)["effect"] != "no_change"
    assert 'text "color"' in desk.text("snapshot", "--window", "Notes")


def test_a_step_waits_for_a_dialog_that_only_shows_progress(desk, log, notes):
    for _ in range(2):
        desk("menu", "File > Export", *PATIENCE)
    desk("click", "Add sheet", *PATIENCE)
    desk("press", "Return", *PATIENCE)
    assert log.got("sheet", "Untitled")


def test_all_of_a_pane_is_read_by_its_ref(desk, notes):
    shown = desk.text("snapshot", "--window", "Notes")
    assert "Draft 8" not in shown
    whole = desk.text("snapshot", re.search(r"snapshot (@e\d+) --all", shown)[1], "--all")
    assert "Draft 0" in whole and "Draft 8" in whole and "Add sheet" not in whole


def test_an_app_that_ends_at_dont_save_has_not_crashed(desk, log, notes):
    desk("menu", "File > Quit", "--expect", 'button "Cancel"', *PATIENCE)
    reply = desk.text("click", "Don't Save", *PATIENCE)
    assert log.got("answer", 1)
    assert reply.startswith("confirmed") and "crashed" not in reply


def test_icons_go_by_their_tooltips_and_a_page_without_a_tab_keeps_its_text(desk, notes):
    shown = desk.text("snapshot", "--window", "Notes")
    assert all(line in shown for line in ('listitem "Eraser"', 'text "colour"', '"Menu" hint="Downloads"'))
    assert len(desk("find", 'togglebutton "Menu" hint="Bookmarks"')["matches"]) == 1


def test_the_editor_of_a_new_row_is_told_of_and_can_be_filled(desk, log, notes):
    desk("focus-window", "--window", "Notes")
    assert "an editor is open on" in desk.text("click", "Add sheet", *PATIENCE)
    desk("set-value", 'cell "Untitled"', "Costs", *PATIENCE)
    assert log.got("sheet", "Costs")


def test_a_click_selects_one_icon_and_fields_out_of_view_have_their_own_labels(desk, log):
    desk.launch(SYSTEM_PYTHON, APPS / "album_gtk3.py", log.path)
    for name in ("Cover", "Index"):
        desk("click", f'listitem "{name}"', *PATIENCE)
    assert until(lambda: log.all("selected")[-1:] == [["Index"]])
    names = [*(f"Line {number}" for number in range(12)), "Phone", "Mail"]
    assert re.findall(r'textfield "(.*?)"', desk.text("snapshot", "--all")) == names
    for name in ("Line 10", "Mail", "Line 0"):
        desk("set-value", f'textfield "{name}"', name.lower(), *PATIENCE)
        assert log.got(name, name.lower())


def test_a_menu_that_fills_as_it_opens_is_listed_and_a_rows_editor_is_told_of(desk, log):
    desk.launch(SYSTEM_PYTHON, APPS / "marks_qt.py", log.path)
    assert [item["name"] for item in desk("menu", "Marks > Recent", *PATIENCE)["items"]] == ["Harbour"]
    assert "Rename" not in desk.text("snapshot")
    desk.launch(SYSTEM_PYTHON, APPS / "marks_qt.py", log.path)
    listed = desk.text("menu", "Marks", *PATIENCE)
    assert "Harbour" in listed or "may add items" in listed  # the latter if somebody has used this desktop
    assert not log.all("chose")

    assert "an editor" not in desk.text("click", 'listitem "Work"', *PATIENCE)
    assert re.search(r'an editor is open on @e\d+ listitem "Work"', desk("menu", "Rename", *PATIENCE)["note"])
    assert "an editor" not in desk.text("set-value", 'listitem "Work"', "Office", *PATIENCE)
    assert log.got("renamed", "Office")


def test_a_script_shows_the_message_that_follows_a_save(desk, log):
    desk.launch(SYSTEM_PYTHON, APPS / "marks_qt.py", log.path)
    script = f'desktop.app("pid:{desk.pids[-1]}").save("{log.path}.txt")'
    assert "The icons were left out" in desk("run", *PATIENCE, input=script.encode())["changes"]


def test_editing_sets_off_neither_the_windows_shortcut_nor_a_fields_icon(desk, log):
    desk.launch(SYSTEM_PYTHON, APPS / "tags_gtk3.py", log.path)
    desk("set-value", 'cell "Overture"', "Finale", *PATIENCE)
    assert log.got("song", "Finale")
    desk("set-value", 'textfield "Year"', "1999", *PATIENCE)
    assert log.got("year", "1999")
    assert not log.all("all") and not log.all("icon")


def test_return_goes_to_the_field_whose_suggestions_show(desk, log):
    desk.launch(SYSTEM_PYTHON, APPS / "tags_gtk3.py", log.path)
    assert "Bartók" in desk.text("type", 'textfield "Artist"', "Bar", *PATIENCE)
    desk("press", "Return", *PATIENCE)
    assert log.got("artist", "Bar")


def test_words_in_a_tabs_text_are_found_once(desk, log):
    desk.launch(SYSTEM_PYTHON, APPS / "tags_gtk3.py", log.path)
    desk("select-text", "--text", "hills", *PATIENCE)
    desk("type", "sea", *PATIENCE)
    assert log.got("lyrics", "Over the sea")


def test_a_field_in_a_group_box_goes_by_the_label_beside_it(desk):
    desk.launch(SYSTEM_PYTHON, APPS / "boxes_qt.py")
    names = re.findall(r'(?:textfield|incrementor|combobox) "(.*?)"', desk.text("snapshot", *PATIENCE))
    assert names == ["Text", "Size", "Font", "Margin"]
