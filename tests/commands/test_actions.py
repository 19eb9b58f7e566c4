"""Actions do what they say, once, and report it truly."""

import re
import subprocess

import pytest

from tests.support.desk import SYSTEM_PYTHON, until
from tests.support.documents import read_sheet, write_sheet
from tests.support.forms import NATIVE, browser_command, fresh, open_office, serve
from tests.support.marks import slow


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt5", "chromium"])
def test_an_old_ref_is_the_same_row_or_stale_and_never_its_neighbour(form, toolkit):
    app = form(toolkit)
    row = app.ref('listitem "• Item 3"' if toolkit == "chromium" else '"Item 3"')
    app("click", "Insert")
    done = app.desk.raw("click", row)
    if done.returncode:
        assert done.stderr.startswith(b"STALE_REF")
        app("click", done.stderr.decode().splitlines()[1].split()[0])  # the candidate that it offers
    assert app.got("item", "Item 3")
    assert "Item 2" not in app.all("item")


@pytest.mark.parametrize("toolkit", [*NATIVE, slow("firefox")])
def test_a_button_that_does_nothing_is_not_confirmed_and_is_pressed_once(form, toolkit):
    app = form(toolkit)
    assert app("click", "Inert")["effect"] != "confirmed"
    assert until(lambda: app.all("inert")) == [True]
    assert app("set-value", "Amount", 7)["effect"] == "confirmed"
    assert app.got("amount", 7)
    app.fails("INVALID_ARGS", "set-value", "Amount", 700)
    assert [app(command, "Paid")["effect"] for command in ("check", "check", "toggle")] == [
        "confirmed",
        "no_change",
        "confirmed",
    ]
    assert until(lambda: app.all("paid") == [True, False])
    assert '"Green"' in app.fails("ELEMENT_NOT_FOUND", "select", "Colour", "Mauve").suggestion
    assert "keyboard" not in app("click", "Press")["disturbed"]


def test_a_clock_is_no_evidence(desk):
    page = """<button>Idle</button><p id=count></p><p id=clock></p><progress id=bar max=100></progress><script>
      let n = 0;
      setInterval(() => { count.innerText = ++n; clock.innerText = `12:00:${10 + n % 50}`; bar.value = n % 100 }, 50)
    </script>"""
    desk.launch(*browser_command(desk, "chromium", serve(page)))
    desk("wait", "--element", "Idle", "--timeout", 60_000)
    # A browser updates its tree in batches, so two looks in a row may well see the same count.
    assert until(lambda: re.search(r'~ text "\d+"', desk("wait", "--change")["changes"]))
    assert not desk("wait", "--settle", "--timeout", 600)["stable"]
    assert desk("click", "Idle")["effect"] == "unconfirmed"


_CRASHES = """
import gi, os
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, field = Gtk.Window(title="Frail"), Gtk.Entry()
field.connect("key-release-event", lambda *_: os._exit(1))
window.add(field)
window.show_all()
Gtk.main()
"""


def test_an_app_that_dies_has_not_confirmed_the_text(desk):
    desk.launch(SYSTEM_PYTHON, "-c", _CRASHES)
    typed = desk("type", "textfield", "a", "--tier", "background", "--timeout", 60_000)
    assert typed["effect"] == "unconfirmed" and "the app crashed" in typed["note"]


def test_five_quick_clicks_on_a_gtk4_button_are_five_presses(form):
    app = form("gtk4")
    clients = [subprocess.Popen(app.desk.argv("click", "Press"), stdout=subprocess.DEVNULL) for _ in range(5)]
    assert [client.wait() for client in clients] == [0] * 5
    assert app.all("pressed") == [1, 2, 3, 4, 5]


def test_two_clicks_on_one_spot_are_no_double_click(form):
    app = form()
    app("set-value", "Name", "word")
    for _ in range(2):
        app("click", "Name", "--raw")
    app("type", "s")
    assert app.got("name", "words")


@pytest.mark.slow
def test_each_double_click_in_chromium_is_one(form):
    app = form("chromium")
    for tier in ["background"] * 4 + ["foreground"] * 4:
        app("double-click", "Pad", "--tier", tier)
    assert until(lambda: len(app.all("double")) == 8)


def test_each_kind_of_click_takes_a_button_and_a_count(form):
    app = form()
    for done, kind in enumerate(("double-click", "triple-click", "right-click"), 1):
        app(kind, "Pad", "--button", "left", "--count", 1)
        assert until(lambda done=done: len(app.all("down")) == done)
    assert not app.all("double")


def test_a_click_on_a_gtk4_text_view_only_places_the_caret(form):
    app = form("gtk4")
    app("set-value", "Notes", "one\ntwo")
    assert app("click", "Notes")["effect"] == "confirmed"
    app.desk.tool("xdotool", "type", "!")
    assert app.got("notes", "one\ntwo!")


def test_a_click_under_an_always_on_top_window_reaches_the_target_or_nothing(form, person):
    old, new = form("gtk3"), form("gtk4")
    above = person()
    old.desk.tool("wmctrl", "-i", "-r", above.window, "-b", "add,above")
    old("click", "Pad")
    assert until(lambda: old.last("down"))
    assert "on top" in new.fails("ACTION_NOT_SUPPORTED", "click", "Pad").message
    assert above.has_all_back()
    assert (above.log.all("click"), new.all("down")) == ([], [])


@pytest.mark.parametrize("toolkit", ["gtk3", "qt5"])
def test_a_dialog_is_returned_and_the_focus_that_it_takes_goes_back(form, person, toolkit):
    app = form(toolkit)
    at_work = person()
    asked = app("click", "Ask")
    assert '+ dialog "Question"' in asked["changes"]
    assert at_work.has_all_back()
    assert at_work.lost() <= set(asked["disturbed"])
    assert toolkit != "qt5" or "focus" in asked["disturbed"]
    assert "Question" in app.fails("ACTION_FAILED", "click", "Press").message
    assert '- dialog "Question"' in app.desk("click", "Yes")["changes"]
    assert app.got("answer", True)


@pytest.mark.slow
def test_a_person_who_switches_to_the_app_right_after_an_action_stays_there(desk, form, person):
    app = form()
    at_work = person()
    app("click", "Press")
    desk.tool("xdotool", "keydown", "alt", "key", "Tab", "sleep", 0.1, "keyup", "alt")
    assert until(lambda: not at_work.state()["focused"])
    assert not until(lambda: at_work.state()["focused"], 2)


def test_tiers_hold(form):
    old, new = form("gtk3"), form("gtk4")
    for count, (tier, route) in enumerate(
        [("ax", "accessibility"), ("event", "background"), ("activate", "foreground")], 1
    ):
        assert old("click", "Press", "--tier", tier)["route"] == route
        assert old.all("pressed") == list(range(1, count + 1))
    new.fails("FOREGROUND_REQUIRED", "press", "ctrl+k", "--require-background")
    new.fails("FOREGROUND_REQUIRED", "click", "Press", "--tier", "background")
    assert new.all("shortcut") == new.all("pressed") == []


def test_the_foreground_waits_for_the_person_and_the_background_does_not(form, person):
    old, new = form("gtk3"), form("gtk4")
    at_work = person()
    with at_work.typing() as typed:
        new.fails("TIMEOUT", "press", "ctrl+k", "--timeout", 1000)
        old("type", "Name", "Zoë 世界", "--tier", "background")
    assert old.got("name", "Zoë 世界")
    assert new.all("shortcut") == []
    assert (at_work.received(), at_work.lost()) == ("".join(typed), set())


@pytest.mark.parametrize("toolkit", ["gtk3", "qt6"])
def test_a_minimized_window_takes_keys_clicks_and_the_wheel(form, toolkit):
    app = form(toolkit)
    app("window minimize")
    for words in (["type", "Name", "abc"], ["click", "Press"], ["scroll", "Items"]):
        app(*words, "--tier", "background")
    assert app.got("name", "abc")
    assert app.got("pressed", 1)
    assert app.last("scrolled")
    assert app.desk("list-windows")["windows"][0]["minimized"]


def test_buttons_modifiers_and_a_held_button(form):
    app = form()
    x, y, *_ = app("get", "Pad", "--property", "bounds")["value"].values()
    app("click", "Pad", "--button", "back", "--modifiers", "ctrl")
    assert app.got("button", [8, True])
    app("hover", f"{x + 5},{y + 6}")
    assert app.got("hover", [5, 6])
    app("mouse-down", f"{x + 10},{y + 10}")
    app("move", f"{x + 60},{y + 20}")
    assert app.got("dragged", [60, 20])
    app("mouse-up", f"{x + 70},{y + 30}")
    assert app.got("up", [70, 30])
    app("mouse-down", f"{x + 11},{y + 11}")
    app.desk("session", "end")
    assert app.got("up", [11, 11])


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6", "chromium", slow("firefox")])
def test_scrolling_is_read_back_to_the_edge(form, toolkit):
    app = form(toolkit)
    stuck = app("scroll", "Items", "--direction", "up")
    assert (stuck["effect"], stuck["scrolled"], stuck["edge"]) == ("no_change", False, "top")
    moved = app("scroll", "Items", "--dy", 2)
    assert moved["before"] == 0 < moved["after"] < 1
    assert until(lambda: app.last("scrolled"))
    assert app("scroll-to", '~"Item 120"')["scrolled"]
    assert "Item 120" in app.text("snapshot")
    assert app("scroll", "Items", "--amount", 100)["edge"] == "bottom"


def test_menus_sections_lists_and_named_actions(form):
    app = form()
    assert app.text("menu", "--depth", 3).splitlines() == [
        "File",
        "  Mark",
        "  Open…",
        "  Save As…",
        "  More",
        "    Deep",
    ]
    assert app.text("menu", "--context", "Pad") == "Stamp\n"
    assert '"Mark"' in app.fails("ELEMENT_NOT_FOUND", "menu", "File > Nothing").suggestion
    app("menu", "file > more > deep")
    assert app.got("deep")
    assert '+ text "Small print"' in app("expand", "Details")["changes"]
    app("collapse", "Details")
    assert app.all("details") == [True, False]
    assert app("select", "Items", "Item 77")["effect"] == "confirmed"
    assert app.got("item", "Item 77")
    app.fails("ACTION_NOT_SUPPORTED", "perform-action", "Press", "0")
    app("perform-action", "Press", "click")
    app("press", app.ref('button "Press"'))
    assert app.all("pressed") == [1, 2]


@pytest.mark.parametrize("toolkit", NATIVE[:3])
def test_choose_file(form, toolkit):
    app = form(toolkit)
    folder = fresh(app.desk, "files")
    (folder / "old one.txt").touch()
    app.fails("WINDOW_NOT_FOUND", "choose-file", folder / "old one.txt")
    # The window that a dialog belongs to stands for it.
    for item, name, ask in [("Open", "old one.txt", app.desk), ("Save As", "né w.txt", app)]:
        app("menu", f"File > {item}")
        # The form neither writes the file nor shows its name, and a dialog closes on Cancel too.
        assert ask("choose-file", name, cwd=folder)["effect"] == "unconfirmed"
        assert app.got("file", str(folder / name))


@pytest.mark.slow
def test_choose_file_in_libreoffice(desk):
    file = fresh(desk, "office") / "né w.odt"
    open_office(desk, "--writer")
    desk("menu", "File > Save As", "--timeout", 30_000)
    desk("choose-file", file)
    assert until(file.exists)


def test_a_target_that_is_not_one_element_gets_a_next_step(form):
    app = form()
    error = app.fails("AMBIGUOUS_TARGET", "click", "button")
    assert error.message.count("\n  @e") == 5
    assert 'button "Press"' in app.fails("ELEMENT_NOT_FOUND", "click", 'button "Pres"', "--timeout", 0).message
    app.fails("STALE_REF", "click", "@e99999")
    app.fails("INVALID_ARGS", "press", "ctrl+nokey")
    app.desk.fails("APP_NOT_FOUND", "snapshot", "--app", "nothing-like-it")
    app.desk.fails("WINDOW_NOT_FOUND", "snapshot", "--window", "nothing like it")
    ref = app.ref('button "Press"')
    app.close()
    app.desk.fails("STALE_REF", "click", ref)
    assert app.all("pressed") == []


def test_choose_file_never_completes_a_dialog_for_another_file(desk):
    folder = fresh(desk, "two")
    for name in ("a.txt", "q.txt"):
        (folder / name).write_text(name)
    desk.launch("featherpad", folder / "q.txt")
    desk("type", "textfield #1", "new ")
    desk("menu", "File > Save As")
    assert "a.txt already exists" in desk("choose-file", folder / "a.txt")["changes"]
    desk("click", "Yes")
    assert until(lambda: "new" in (folder / "a.txt").read_text())
    assert (folder / "q.txt").read_text() == "q.txt"


@pytest.mark.slow
def test_cells_are_reached_in_every_direction_typed_literally_and_cleared(desk):
    file = write_sheet(fresh(desk, "calc") / "fruit.fods", [["Pear", "Qty"], ["Plum", 3]])
    open_office(desk, file)
    desk("set-value", 'cell "AZ900"', "far", "--timeout", 60_000)
    assert desk("set-value", 'cell "B2"', "")["effect"] == "confirmed"
    assert desk("type", 'cell "A3"', "p\tq\n")["effect"] == "confirmed"
    desk("click", 'cell "Z40"')
    desk("type", "here\n")
    desk("press", "ctrl+s")
    assert until(lambda: "here" in file.read_text() and file.read_text().rstrip().endswith("</office:document>"))
    cells = {place: text.lower() for place, text in read_sheet(file).items() if place[0]}
    assert cells == {(1, 0): "plum", (2, 0): "p", (2, 1): "q", (39, 25): "here", (899, 51): "far"}
    assert "select" in desk.fails("ELEMENT_NOT_FOUND", "click", 'cell "A2:B3"', "--timeout", 0).suggestion
    assert desk("select", "table", "A2:B3", "--require-background")["effect"] == "confirmed"
    desk("press", "Delete")
    desk("menu", "Format > Page Style")
    assert 'combobox "Page layout" (opaque)' in desk("click", 'tab "Page"')["changes"]
    desk("select", "Page layout", "Only left")
    desk("click", "button OK")
    desk("press", "ctrl+s")
    assert until(
        lambda: 'page-usage="left"' in (now := file.read_text()) and now.rstrip().endswith("</office:document>")
    )
    assert sorted(read_sheet(file)) == [(0, 0), (0, 1), (39, 25), (899, 51)]
