"""A compositor that tells no window's place, size or process. It runs with this year's toolkits."""

import pytest

from tests.commands.test_pictures import assert_all_agree, pad_in, picture
from tests.support.desk import SYSTEM_PYTHON, until
from tests.support.forms import Form


def listed(desk):
    return {each["pid"]: each for each in desk("list-windows")["windows"]}


def test_the_screen_is_not_shown_beside_an_app_that_is_not_allowed_but_a_covered_window_is(new_desk):
    desk = new_desk()
    app = Form(desk, "gtk3")
    desk.person()
    (desk.folder / "deskhand/policy.toml").write_text('approval = "allow-all"\ndeny = ["person"]\n')
    assert "--app" in desk.fails("POLICY_DENIED", "screenshot", "--screen").suggestion
    assert pad_in(picture(app("screenshot")))
    assert " at 0,0" not in desk.text("list-windows")


def test_a_window_with_no_tree_has_its_process_its_size_and_its_picture(desk, person):
    at_work = person()
    (window,) = listed(desk).values()
    assert (window["app_name"], window["placed"], window["bounds"]["width"]) == ("person", False, 1280)
    assert window["pid"] in (at_work.pid, 0)
    assert picture(desk("screenshot", "--window", window["id"], "--max-width", 0)).size == (1280, 800)
    # It is blank, so nothing on the screen shows where it is.
    assert "not found" in desk.fails("ACTION_NOT_SUPPORTED", "click", "50,50", "--window", window["id"]).message
    assert at_work.log.all("click") == []


def test_windows_with_one_title_stay_apart_for_a_new_host(desk, form):
    apps = form(), form()
    desk("stop")
    assert {pid: each["id"] for pid, each in listed(desk).items()} == {app.pid: app.window for app in apps}
    for app, word in zip(apps, ("first", "second"), strict=True):
        app("type", "Name", word, "--tier", "foreground")
        assert_all_agree(app)
    assert [app.last("name") for app in apps] == ["first", "second"]


@pytest.mark.parametrize("toolkit", ["gtk4", pytest.param("chromium", marks=pytest.mark.slow)])
def test_a_click_lands_after_each_change_of_size_and_place(desk, form, toolkit):
    app = form(toolkit)
    for change in (lambda: app("window maximize"), lambda: app("window restore"), lambda: desk.move(app, 700, 20)):
        change()
        app.forget()
        assert_all_agree(app)


def test_a_covered_windows_tree_and_picture_follow_it(desk, form, person):
    app = form("gtk4")
    person()
    before = picture(app("screenshot")).tobytes()
    app("scroll", "Items", "--direction", "down", "--amount", 10, "--require-background")
    assert until(lambda: '"Item 1"' not in app.text("snapshot"))
    assert until(lambda: picture(app("screenshot")).tobytes() != before)


@pytest.mark.parametrize("toolkit", ["gtk3", pytest.param("gtk4", marks=pytest.mark.slow)])
def test_a_dialog_is_read_and_clicked(desk, form, toolkit):
    app = form(toolkit)
    assert 'button "Yes"' in app("click", 'button "Ask"')["changes"]
    desk("click", 'button "Yes"', "--tier", "foreground")
    assert app.got("answer", True)
    assert_all_agree(app)


def test_far_rows_of_a_gtk4_list_whose_tree_has_only_those_in_view(form):
    app = form("gtk4")
    assert "more" in app.text("snapshot")
    assert app("read", "Items", "--rows", "149-150")["rows"] == [["Item 149"], ["Item 150"]]


def test_when_a_window_of_an_unknown_process_closes_the_persons_is_not_used_in_its_place(desk, person):
    at_work = person()
    nameless = "import gi; gi.require_version('Gtk', '3.0'); from gi.repository import GLib, Gtk;"
    nameless += "GLib.set_prgname('nameless'); Gtk.Window(title='Nameless').show(); Gtk.main()"
    pid = desk.spawn(SYSTEM_PYTHON, "-c", nameless, NO_AT_BRIDGE="1")
    desk("wait", "--window", "Nameless", "--timeout", 60_000)
    desk("screenshot", "--window", "Nameless")
    desk.kill_trees([pid])
    assert until(lambda: "Nameless" not in desk.text("list-windows"))
    desk.fails("APP_NOT_FOUND", "press", "a")
    assert at_work.received() == ""
