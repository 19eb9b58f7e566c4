"""Values, options and menus' items go in as a person's would, and nothing else happens on the way."""

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON
from tests.support.forms import BROWSERS, Log, browser_command, fresh, serve

pytestmark = pytest.mark.slow
WITH_TABLES = ("gtk3", "qt5", "qt6")
SIZE = 'combobox "Size"'


@pytest.fixture
def entries(desk):
    """Starts the program or the page, and gives its log. At the end, nothing may have been submitted."""
    log = Log(fresh(desk, "entries") / "log")

    def start(toolkit, *arguments):
        if toolkit in BROWSERS:
            desk.launch(*browser_command(desk, toolkit, serve((APPS / "entries.html").read_text(), log.path)))
            desk("wait", "--element", 'button "Send"', "--timeout", 60_000)
        else:
            desk.launch(SYSTEM_PYTHON, APPS / f"entries_{toolkit[:-1]}.py", log.path, toolkit[-1], *arguments)
        return log

    yield start
    assert not log.all("submitted")


def enter(desk, log, label, value, stored=None, role=""):
    assert desk("set-value", f'{role} "{label}"', "-", input=value.encode())["effect"] == "confirmed"
    assert log.got(label, value if stored is None else stored)


@pytest.mark.parametrize("toolkit", [*WITH_TABLES, "gtk4"])
def test_a_field_that_stores_when_it_is_left(desk, entries, person, toolkit):
    log = entries(toolkit)
    at_work = person()
    enter(desk, log, "Finished", "Zoë 世界")
    enter(desk, log, "Port", "8080\n", "8080")
    enter(desk, log, "Notes", "one\n\ttwo\n")
    desk.fails("INVALID_ARGS", "set-value", "Finished", "two\nlines")
    assert at_work.has_all_back()


@pytest.mark.parametrize("toolkit", WITH_TABLES)
def test_what_a_validator_leaves_of_a_value_is_not_stored(desk, entries, toolkit):
    log = entries(toolkit)
    assert "put back" in desk.fails("ACTION_FAILED", "set-value", "Port", "12ab").message
    enter(desk, log, "Finished", "on")
    assert desk("get", "Port")["value"] == "80"
    assert set(log.all("Port")) <= {"80"}


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_qt_hears_typing_and_its_suggestions_are_not_taken(desk, entries, toolkit):
    log = entries(toolkit)
    for label, value in {"Edited": "fresh", "Town": "Ber", "Fruit": "Pine"}.items():
        enter(desk, log, label, value)
    assert not any(window["kind"] == "popup" for window in desk("list-windows")["windows"])


@pytest.mark.parametrize(
    ("toolkit", "locale", "thousands"), [("gtk3", "", "1,500"), ("qt5", "en_US", "1,500"), ("qt6", "de_DE", "1 500")]
)
def test_numbers_keep_their_value(desk, entries, toolkit, locale, thousands):
    log = entries(toolkit, locale)
    assert "1.5 or 1500" in desk.fails("INVALID_ARGS", "set-value", "Count", "1,500").message
    enter(desk, log, "Price", thousands, 1500)
    enter(desk, log, "Price", "2.25", 2.25)
    enter(desk, log, "Price", "1.234,5", 1234.5)
    if locale:
        enter(desk, log, "Width", "2.5", 2.5)
    assert not log.all("Count")


@pytest.mark.parametrize(("toolkit", "locale"), [("qt5", "en_US"), ("qt6", "en_GB")])
def test_dates_and_times_in_qt(desk, entries, toolkit, locale):
    log = entries(toolkit, locale)
    for label in ("Local", "Day first", "Worded"):
        enter(desk, log, label, "2031-12-24")
    assert set(log.all("passed")) == {"2031-12-24"}
    enter(desk, log, "Day first", "2032-03-04")
    enter(desk, log, "Day first", "2033-05-06")
    enter(desk, log, "Time", "18:30")
    enter(desk, log, "Moment", "2031-12-24T00:05:09")
    desk.fails("INVALID_ARGS", "set-value", "Time", "2031-12-24")


def test_a_plain_field_that_rewrites_a_date_in_its_own_format(desk, entries):
    log = entries("gtk3")
    enter(desk, log, "Due", "2031-11-05", "11/05/31")
    # Now nothing tells the day from the month.
    assert desk("set-value", "Due", "2031-03-04")["effect"] == "unconfirmed"
    desk.fails("ACTION_FAILED", "set-value", "Due", "2032-12-24")
    assert log.got("Due", "12/24/31")


@pytest.mark.parametrize("browser", BROWSERS)
def test_dates_and_times_in_a_page(desk, entries, browser):
    log = entries(browser)
    values = {
        "Day": "2031-12-24",
        "Time": "18:30",
        "Moment": "2031-03-04T00:05",
        "Month": "2031-12",
        "Week": "2031-W07",
    }
    for label, value in values.items():
        enter(desk, log, label, value, role="textfield")
    enter(desk, log, "Day", "1999-01-02", role="textfield")
    enter(desk, log, "Day", "", role="textfield")
    assert not [day for day in log.all("Day") if day.startswith("0")]
    desk.fails("INVALID_ARGS", "set-value", 'textfield "Day"', "tomorrow")


@pytest.mark.parametrize("browser", BROWSERS)
def test_lines_stay_one_draft_in_a_page(desk, entries, browser):
    log = entries(browser)
    enter(desk, log, "Chat", "one\ntwo")
    enter(desk, log, "Reply", "one\ntwo")
    enter(desk, log, "Notes", "one\n")
    enter(desk, log, "Title", "one\n", "one")
    enter(desk, log, "Count", "1,500.25", "1500.25")
    desk.fails("INVALID_ARGS", "set-value", "Title", "one\ntwo")


@pytest.mark.parametrize("toolkit", [*WITH_TABLES, *BROWSERS])
def test_only_the_option_that_was_named_is_ever_chosen(desk, entries, toolkit):
    log = entries(toolkit)
    for disabled in ("Medium", "Size 70"):
        assert "disabled" in desk.fails("ACTION_FAILED", "select", SIZE, disabled).message
    for option in ("Size 80", "Large"):
        assert desk("select", SIZE, option)["effect"] == "confirmed"
    assert log.got("Size", "Large")
    assert [size for size in log.all("Size") if size != "Small"] == ["Size 80", "Large"]


@pytest.mark.parametrize("browser", BROWSERS)
def test_groups_of_options_in_a_page(desk, entries, browser):
    log = entries(browser)
    assert desk("select", "Home", "West")["effect"] == "confirmed"
    assert 'combobox "Home" value="West"' in desk.text("snapshot")
    assert '"Italy > North"' in desk.fails("AMBIGUOUS_TARGET", "select", "Home", "North").suggestion
    assert desk("select", "Home", "Italy > North")["effect"] == "confirmed"
    desk.fails("ACTION_FAILED", "select", "Home", "East")
    desk.fails("ACTION_FAILED", "select", "Days", "Tuesday")
    assert log.got("Home", "it-n")
    assert (log.all("Home"), log.all("Days")) == (["it-w", "it-n"], [])
    for option, shown in (("South", "South"), ("France > North", "North"), ("West", "West")):
        assert desk("select", "Home", option)["effect"] == "confirmed"
        assert desk("get", "Home")["value"] == shown


@pytest.mark.parametrize("toolkit", WITH_TABLES)
def test_a_path_down_a_tree(desk, entries, toolkit):
    log = entries(toolkit)
    paths = [["Italy", "North", "Turin"], ["France", "North"], ["Italy", "North"]]
    for path in paths:
        assert desk("select", "Places", " > ".join(path))["effect"] == "confirmed"
    desk.fails("ELEMENT_NOT_FOUND", "select", "Places", "France > Turin")
    assert log.all("place") == paths
    if toolkit == "gtk3":
        assert desk("select", "Home", "Italy > North > Turin")["effect"] == "confirmed"
        assert log.all("Home") == paths[:1]


@pytest.mark.parametrize("toolkit", WITH_TABLES)
def test_cells_of_a_table(desk, entries, person, toolkit):
    log = entries(toolkit)
    person()
    edits = [("Part 1", [1, 1, "Bolt é"]), ("103", [3, 2, "7"]), ("Part 50", [50, 1, "Far"])]
    edits += [("false", [4, 2, "true"])] * (toolkit != "gtk3")
    desk.fails("ACTION_NOT_SUPPORTED", "set-value", 'cell "C2"', "read-only")
    for old, (*_, new) in edits:
        assert desk("set-value", f'cell "{old}"', new, *desk.quietly)["effect"] == "confirmed"
    assert log.all("cell") == [edit for _, edit in edits]


@pytest.fixture(params=["5", "6"])
def crowded(desk, request):
    log = Log(fresh(desk, "crowded") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "crowded_qt.py", log.path, request.param)
    return log


def test_controls_that_stay_in_their_cells(desk, crowded):
    kind, order, width = (f'row "price" > cell #{place}' for place in (2, 3, 4))
    desk.fails("ELEMENT_NOT_FOUND", "select", kind, "Blob")
    desk.fails("ACTION_FAILED", "select", order, "Random")
    desk.fails("ACTION_NOT_SUPPORTED", "select", width, "7")
    for step in (("select", kind, "text"), ("select", order, "Falling"), ("set-value", width, "7")):
        assert desk(*step)["effect"] == "confirmed"
    assert crowded.all("Type")[-1] == ["price", "Text"]
    assert crowded.all("Order") == [["price", "Falling"]]
    assert crowded.all("Width") == [["price", 7]]


def test_a_drop_down_that_shows_a_branch_of_its_model(desk, crowded):
    assert desk("select", "combobox", "sales")["effect"] == "confirmed"
    assert crowded.all("Table") == ["sales"]


def test_items_for_which_a_toolbar_has_no_room(desk, crowded):
    assert (
        "menu NAME" in desk.fails("ELEMENT_NOT_FOUND", "click", 'button "Delete Record"', "--timeout", 300).suggestion
    )
    chosen = ["Delete Record", "Delete Project", "Share Project"]
    for name in chosen:
        desk("menu", name)
    assert crowded.got("tool", chosen[-1])
    assert crowded.all("tool") == chosen


@pytest.mark.slow
def test_a_row_is_filled_in_by_the_refs_that_it_had(desk, entries):
    log = entries("gtk3")
    name, count = (desk("find", f'cell "{each}"')["matches"][0]["ref"] for each in ("Part 3", "103"))
    desk("set-value", name, "Bolt")
    desk("set-value", count, "7")
    assert log.all("cell") == [[3, 1, "Bolt"], [3, 2, "7"]]


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4"])
def test_a_popover_is_a_menu(desk, entries, toolkit):
    log = entries(toolkit)
    assert [item["name"] for item in desk("menu", "More")["items"]] == ["Print", "Erase", "Export"]
    desk.fails("ACTION_FAILED", "menu", "More > Erase")
    assert "Erase" not in desk.text("snapshot")
    desk("menu", "More > Export > As Text")
    desk("menu", "Print")
    assert log.got("menu", "Print")
    assert log.all("menu") == ["As Text", "Print"]
    log.forget()
    desk("click", "More")
    assert "effect" in desk("menu", "Print")
    assert log.got("menu", "Print")


@pytest.mark.slow
def test_a_checkbox_that_shares_its_cell_with_a_name(desk, entries):
    log = entries("gtk3")
    assert desk("check", 'checkbox "Gasket"')["effect"] == "confirmed"
    assert log.all("ticked") == [True]


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_a_cell_whose_empty_box_may_be_only_drawn(desk, entries, toolkit):
    log = entries(toolkit, "en_US", "boxes")
    desk.fails("ACTION_NOT_SUPPORTED", "check", '"C0"')
    effects = [desk(command, '"C1"')["effect"] for command in ("uncheck", "check", "uncheck", "check")]
    assert effects == ["no_change", "confirmed", "confirmed", "confirmed"]
    assert log.all("ticked") == [True, False, True]


@pytest.mark.slow
@pytest.mark.parametrize("opener", ["More", 'combobox "Size"'])
def test_a_click_beside_an_open_popover_or_menu_reaches_its_target(desk, entries, opener):
    log = entries("gtk3")
    desk("click", opener)
    desk("click", 'cell "Italy"', "--raw")
    assert log.got("place", ["Italy"])
    assert not log.all("menu") and not log.all("Size")


def test_a_menu_left_open_in_another_app_does_not_take_a_real_click(desk, form, entries):
    other = form("gtk3")
    log = entries("gtk3")
    cell = desk("find", 'cell "Italy"')["matches"][0]["ref"]
    other("right-click", "Pad")
    desk("click", cell, "--tier", "foreground")
    assert log.got("place", ["Italy"])
    assert not other.all("context")


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_an_item_by_its_last_name_and_without_its_shortcut(desk, entries, toolkit):
    log = entries(toolkit)
    assert "Ctrl" not in desk.text("menu")
    assert '"View > Options"' in desk.fails("AMBIGUOUS_TARGET", "menu", "Options").suggestion
    for path in ("Print", "As Text", "Recent > Monday"):
        desk("menu", path)
    assert log.got("menu", "Monday")
    assert log.all("menu") == ["&Print\tCtrl+P", "As &Text", "Monday"]


def test_a_field_with_no_tree(desk):
    log = Log(fresh(desk, "depot") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "depot_tk.py", log.path, 1, "light")
    for label, value in (("Customer", "Ada"), ("City", "Paris"), ("Customer", "Bo Berg")):
        assert desk("set-value", label, value, "--timeout", 30_000)["effect"] == "confirmed"
    desk("set-value", "City", "東京")
    desk("click", "Dispatch")
    assert log.got("dispatched", ["Bo Berg", "東京", False])


@pytest.mark.parametrize("mode", ["MultiSelection", "ExtendedSelection"])
def test_select_leaves_no_other_row_selected(desk, mode):
    log = Log(fresh(desk, "entries") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "toggling_list_qt.py", log.path, mode)
    for name in ("orders", "parts"):
        assert desk("select", "list", name)["effect"] == "confirmed"
        assert log.all("selected")[-1] == [name]


@pytest.mark.slow
def test_rows_of_settings_are_read_and_filled_in(desk):
    log = Log(fresh(desk, "entries") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "rows_adwaita.py", log.path)
    desk("wait", "--element", 'combobox value="1 minute"', "--timeout", 30_000)
    desk("set-value", "textfield", "Gym", "--timeout", 30_000)
    assert log.got("name", "Gym")
    desk("select", "combobox", "5 minutes", "--timeout", 30_000)
    assert log.got("snooze", "5 minutes")


def test_only_the_front_page_of_a_libadwaita_stack_shows(desk):
    desk.launch(SYSTEM_PYTHON, APPS / "rows_adwaita.py", fresh(desk, "entries") / "log")
    desk("click", 'tab "Timer"', "--timeout", 30_000)
    shown = desk.text("snapshot")
    assert "Start" in shown and "Paused" in shown and "Snooze" not in shown
    assert "GtkLabel" not in shown
    desk("click", 'tab "Alarm"', "--timeout", 30_000)
    shown = desk.text("snapshot")
    assert "Snooze" in shown and "Start" not in shown
