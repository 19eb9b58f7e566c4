"""What only sway can be made to show."""

from pathlib import Path

import pytest

from tests.commands.test_pictures import assert_all_agree
from tests.support.desk import until
from tests.support.forms import Form
from tests.support.marks import slow

KEY_A = 30


def test_the_persons_layout_and_caps_lock_are_as_they_were(desk, form, layout):
    app = form()
    layout("us,ru", 1, True)
    app("type", "Name", "a世", "--tier", "foreground")
    desk.person_presses(KEY_A)
    assert app.got("name", "a世Ф")


def test_asking_where_the_pointer_is_costs_the_person_no_click(desk, person):
    at_work = person()
    desk.command("seat - cursor set 321 234")
    found = desk("cursor-position", "--coord", "screen")
    assert (found["x"], found["y"]) == (321, 234)
    desk.person_clicks()
    x, y, *_ = desk.window(at_work.pid)["bounds"]
    assert at_work.log.got("click", [321 - x, 234 - y])


def test_a_locked_screen(desk, form):
    app = form()
    with desk.locked():
        for words in (["screenshot"], ["press", "a", "--tier", "foreground"]):
            assert "locked" in app.fails("DISPLAY_UNAVAILABLE", *words).message
    assert app.all("held") == []
    assert_all_agree(app)


def test_tiles_and_workspaces(desk, form):
    app, other = form(environment=desk.unrelayed), form("qt6")
    desk.command('[title="^Form"] floating disable')
    assert until(lambda: desk.window(app.pid)["bounds"][3] > 700)
    for each in (app, other):
        assert_all_agree(each)
    desk.command(f"[pid={app.pid}] move workspace 2")
    desk.focus(other.pid)
    assert "not on screen" in app.fails("ACTION_FAILED", "screenshot").message
    app("double-click", "Pad")
    assert app.got("double")
    assert desk.window(other.pid)["focused"]


@pytest.mark.parametrize("transform", ["90", slow("flipped-270")])
def test_a_turned_monitor_left_of_the_origin(new_desk, transform):
    desk = new_desk()
    desk.set_outputs([(0, 0, 1280, 800, 1), (-800, 0, 1280, 800, 1)])
    desk.command(f"output {desk.ask('get_outputs')[1]['name']} transform {transform}")
    app = Form(desk, "gtk3")
    app("window move", "--", "-750,100")
    assert_all_agree(app)


def test_without_a_list_of_windows_trees_and_keys_work_and_points_are_refused(new_desk):
    """As on a compositor that has the wlroots protocols alone."""
    desk = new_desk()
    Path(desk.environment["SWAYSOCK"]).rename(desk.folder / "sway/hidden")
    app = Form(desk, "gtk3")
    assert app("type", "Name", "Zoë")["route"] == "accessibility"
    app("press", "ctrl+k")
    assert app.got("shortcut") and app.got("name", "Zoë")
    for words in (["click", "20,20"], ["screenshot"], ["window", "move", 5, 5]):
        app.fails("PLATFORM_NOT_SUPPORTED", *words)
    assert "where the window is" in app.fails("ACTION_NOT_SUPPORTED", "double-click", "Pad").message
    assert app.all("down") == []
    assert "+ dialog" in app("click", 'button "Ask"')["changes"]
    desk("click", 'button "No"')
    assert app.got("answer", False)
    of_x = Form(desk, "gtk3", "Of X", environment=["GDK_BACKEND=x11"])
    of_x("double-click", "Pad", "--require-background")
    assert of_x.got("double")
