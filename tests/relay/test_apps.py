"""Real apps through the relay, under a person's window. The app, the compositor and that window are the judges."""

import json
import os
import random
import signal
import subprocess
import time

import psutil
import pytest

from tests.commands.test_drags import open_list
from tests.commands.test_pictures import pad_in, picture
from tests.support.desk import until
from tests.support.marks import slow

QUIETLY = ("--tier", "background")
MIXED = "Zoë <世界> 🙂"
NAME = 'textfield "Name"'


def titles(desk, app):
    return {window["title"] for window in desk.windows() if window["pid"] == app.pid}


def keys_down(app):
    events = map(json.loads, app.path.read_text().split("\n")[:-1])
    latest = {key: event for event, key in events if event in ("held", "released")}
    return [key for key, event in latest.items() if event == "held"]


def asked(desk, app):
    reply = app("click", 'button "Ask"', *QUIETLY)
    assert '+ dialog "Question"' in reply["changes"] and not reply["disturbed"]
    assert "Question" not in titles(desk, app)


@pytest.mark.parametrize("toolkit", ["gtk3", *map(slow, ["gtk4", "qt5", "qt6", "chromium", "firefox"])])
def test_a_covered_app_takes_keys_clicks_and_menus_while_the_person_types(desk, form, person, toolkit):
    app = form(toolkit)
    at_work = person()
    with at_work.typing(words=6) as typed:
        replies = [
            app("type", NAME, MIXED, *QUIETLY),
            app("press", "ctrl+k", *QUIETLY),
            app("double-click", "Pad", *QUIETLY),
            app("menu", "--context", "Pad", "Stamp", *QUIETLY),
        ]
    assert app.got("name", MIXED) and app.got("shortcut") and app.got("double") and app.got("context")
    assert (at_work.received(), at_work.lost()) == ("".join(typed), set())
    assert not any(reply["disturbed"] for reply in replies)
    assert pad_in(picture(app("screenshot")))
    assert app.pid not in desk.relays() and app.pid in desk.relays().values()


@pytest.mark.slow
def test_a_submenu_that_opens_for_the_first_time_is_in_the_tree(form, person):
    app = form()
    person()
    app("click", '"File"', *QUIETLY)
    app("click", 'menuitem "More"', *QUIETLY)
    assert until(lambda: '"Deep"' in app.text("snapshot"))
    app("click", 'menuitem "Deep"', *QUIETLY)
    assert app.got("deep")


@pytest.mark.slow
def test_a_launch_tells_if_it_took_the_focus_for_an_instant(form, person):
    at_work = person()
    assert not at_work.untold(set(form().launched["disturbed"]))


def test_a_dialog_stays_out_of_the_way_until_the_person_wants_it(desk, form, person):
    app = form()
    at_work = person()
    asked(desk, app)
    desk("click", 'button "Yes"', *QUIETLY)
    assert app.got("answer", True) and not at_work.lost()
    endings = [
        lambda: desk.focus(app.pid),
        lambda: desk("pause"),
        lambda: desk("stop"),
        lambda: os.kill(desk("status")["pid"], signal.SIGKILL),
    ]
    for number, end in enumerate(endings):
        at_work.sit_down()
        asked(desk, app)
        end()
        assert until(lambda: "Question" in titles(desk, app)), number
        (desk.folder / "deskhand/state/paused").unlink(missing_ok=True)
        app.forget()
        desk("click", 'button "No"', "--window", "Question", *QUIETLY)
        assert app.got("answer", False)


@pytest.mark.parametrize("button", ["Press", slow("Ask")])
def test_a_person_who_turns_to_the_app_right_after_an_action_stays_there(desk, form, person, button):
    app = form()
    person()
    app("click", f'button "{button}"', *QUIETLY)
    desk.focus(app.pid)
    assert until(lambda: any(each["focused"] and each["pid"] == app.pid for each in desk.windows()))
    assert not until(lambda: any(each["focused"] and each["pid"] != app.pid for each in desk.windows()), 2)


def test_a_copy_and_a_paste_never_touch_the_persons_clipboard(desk, form, person):
    source, goal = form(), form()
    desk.copy("their words")
    assert until(lambda: desk.paste() == "their words")
    at_work = person()
    source("type", NAME, MIXED, *QUIETLY)
    source("press", "ctrl+a ctrl+x", *QUIETLY)
    assert source.got("name", "")
    goal("click", NAME, *QUIETLY)
    assert goal("press", "ctrl+v", *QUIETLY)["disturbed"] == []
    assert goal.got("name", MIXED) and not at_work.lost()
    assert desk.paste() == "their words"


@pytest.mark.slow
@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "chromium", "firefox"])
def test_a_long_text_arrives_in_one_piece(form, person, toolkit):
    app, text = form(toolkit), "".join(chr(0x4E00 + 7 * n) + "a é🙂"[n % 4] for n in range(600))
    at_work = person()
    for count in (1, 2):
        assert app("type", NAME, text, *QUIETLY, "--timeout", 60_000)["effect"] == "confirmed"
        assert app.got("name", text * count)
    assert len(app.all("name")) <= 4
    app("press", "ctrl+a x", *QUIETLY)
    assert app.got("name", "x") and not at_work.lost()


@pytest.mark.parametrize("kills", [2, slow(100)])
def test_an_app_outlives_hosts_that_are_killed_as_it_acts(desk, form, person, kills):
    app, chance = form(), random.Random(0)
    person()
    actions = [("hold-key", "ctrl+j", "--ms", 30_000), ("type", NAME, "é世a" * 3000), ("press", "shift+Left " * 500)]
    for number in range(kills):
        app("set-value", NAME, "", "--tier", "accessibility")
        app.forget()
        words = desk.argv(*actions[number % len(actions)], "--window", app.window, *QUIETLY, "--timeout", 60_000)
        host = desk("status")["pid"]
        with subprocess.Popen(words, env=desk.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            assert until(lambda: app.all("held") or app.last("name"), 60)
            time.sleep(chance.uniform(0, 0.05))
            os.kill(host, signal.SIGKILL)
        until(lambda: not keys_down(app))
        assert psutil.Process(app.pid).status() != psutil.STATUS_ZOMBIE, number
        assert not keys_down(app), (number, app.path.read_text()[-900:])
    app("set-value", NAME, "")
    app("click", NAME, *QUIETLY)
    desk.focus(app.pid)
    assert until(lambda: desk.window(app.pid)["focused"])
    desk.person_types("mine")
    assert app.got("name", "mine"), app.last("name")


@pytest.mark.slow
def test_an_app_that_the_person_starts_is_relayed_once_they_choose_so(desk, person):
    def started(*starter):
        pid = desk.spawn(*starter, "mousepad")
        assert until(lambda: desk.window(pid), 60)
        return pid

    pid = started()
    told = [desk.raw("press", "F5", "--app", f"pid:{pid}") for _ in range(2)]
    assert [b"setup --relay" in each.stdout + each.stderr for each in told] == [True, False]
    desk.end([pid])
    desk("setup", "--relay", "mousepad")
    (entry,) = desk.home.glob(".local/share/applications/*.desktop")
    pid = started(entry.read_text().partition("\nExec=")[2].split('"')[1])
    at_work = person()
    assert desk("type", "textfield", MIXED, "--app", f"pid:{pid}", *QUIETLY)["effect"] == "confirmed"
    assert not at_work.lost()
    desk("setup", "--no-relay", "mousepad")
    assert not list(entry.parent.iterdir())


@pytest.mark.parametrize("toolkit", ["gtk3", *map(slow, ["qt5", "qt6"])])
def test_a_row_is_dragged_and_dropped_in_a_covered_list(desk, person, toolkit):
    log = open_list(desk, toolkit, "Fruit", "Apple Pear Plum Fig")
    at_work = person()
    for words, order in [(("Apple", "Fig"), "Pear Plum Apple Fig"), (("Fig", "Pear"), "Fig Pear Plum Apple")]:
        desk("drag", *words, "--drop", "before", *QUIETLY)
        assert log.got("Fruit", order.split()), log.last("Fruit")
    assert not at_work.lost()


@pytest.mark.slow
def test_a_row_is_dragged_from_one_covered_app_to_another(desk, person):
    basket, shelf = open_list(desk, "qt6", "Basket", "Egg Ham"), open_list(desk, "qt6", "Shelf", "Apple Pear")
    at_work = person()
    across = ("--window", "Shelf", "--to-window", "Basket", "--drop", "before", *QUIETLY)
    copied = desk("drag", "Pear", "Ham", *across)
    assert basket.got("Basket", ["Egg", "Pear", "Ham"])
    desk("drag", "Apple", "Egg", *across, "--modifiers", "shift")
    assert basket.got("Basket", ["Apple", "Egg", "Pear", "Ham"]) and shelf.got("Shelf", ["Pear"]), shelf.all("Shelf")
    assert (copied["effect"], copied["disturbed"], at_work.lost()) == ("confirmed", [], set())
