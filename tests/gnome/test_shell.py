"""What the shell itself shows, and the person's keyboard."""

import json
import os
import signal
import subprocess

import pytest

from tests.support.desk import until

IN_FRONT = ("--tier", "foreground", "--timeout", 30_000)


def test_keys_never_reach_the_overview(desk, form):
    app = form()
    try:
        assert "focus" in app.fails("ACTION_FAILED", "press", "super t e r m", *IN_FRONT).message
        assert desk.evaluate("Main.overview.searchEntry.text") == ""
        desk.evaluate("Main.overview.show()")
        desk.fails("POLICY_DENIED", "click", "640,60", "--coord", "screen", "--screen")
        app("type", 'textfield "Name"', "x", *IN_FRONT)
        assert app.got("name", "x")
    finally:
        desk.evaluate("Main.overview.hide()")


@pytest.mark.parametrize("away", ["minimized", "on another workspace"])
def test_a_click_waits_for_a_window_that_is_flying_in(desk, form, person, away):
    app = form()
    app("screenshot")
    person()
    if away == "minimized":
        app("window minimize")
    else:
        desk.send_to_next_workspace(app.pid)
    with desk.animated(slower=4):
        app("click", "Pad", *IN_FRONT)
        assert app.got("up", [320, 40]), app.all("up")


def test_a_click_never_lands_on_a_dock_that_lies_over_the_window(desk, form):
    app = form()
    box = app("get", "Pad", "--property", "bounds", "--coord", "screen")["value"]
    desk.evaluate(
        f"""globalThis.dock = new imports.gi.St.Button({json.dumps(box | {"toggle_mode": True})});
        Main.layoutManager.addChrome(dock)"""
    )
    try:
        assert until(lambda: desk.evaluate("dock.has_allocation()"))
        app.fails("ACTION_NOT_SUPPORTED", "click", "Pad", *IN_FRONT)
        app("click", 'button "Press"', *IN_FRONT)
        assert app.got("pressed", 1)
        assert (desk.evaluate("dock.checked"), app.all("down")) == (False, [])
    finally:
        desk.evaluate("dock.destroy()")


def test_a_killed_host_leaves_the_keyboard_as_it_was(desk, form):
    app = form()
    app("type", 'textfield "Name"', "é", *IN_FRONT)
    words = desk.argv("hold-key", "ctrl+é", "--ms", 30_000, "--window", app.window, *IN_FRONT)
    with subprocess.Popen(words, env=desk.environment, stderr=subprocess.DEVNULL):
        assert until(lambda: desk.evaluate("global.get_pointer()[2]") & 4, 60)
        os.kill(desk("status")["pid"], signal.SIGKILL)
    assert until(lambda: not desk.is_shared() and not desk.evaluate("global.get_pointer()[2]"))
    desk.focus(app.pid)
    # The key that stood for é.
    desk.person_types("1")
    assert until(lambda: app.last("name").endswith("1"))
    assert list((desk.home / ".config/xkb/symbols").iterdir()) == []


@pytest.mark.parametrize("text", ["héllo 世界 🙂", "x" * 300_000], ids=["short", "long"])
def test_the_clipboard_goes_both_ways(desk, text):
    desk("clipboard-set", "-", input=text.encode())
    assert desk.paste() == text
    assert desk("clipboard-get")["text"] == text
    desk.copy("theirs ß")
    assert until(lambda: desk("clipboard-get")["text"] == "theirs ß")


def test_doctor_tries_what_the_extension_does_and_names_what_fails(desk, form):
    def finding():
        return next(each for each in desk.data("permissions")["checks"] if each["part"] == "GNOME Shell extension")

    form()
    assert finding()["ok"], finding()
    # As if a later GNOME had dropped the calls.
    desk.evaluate("global.backend.set_keymap = global.backend.set_keymap_async = null")
    try:
        assert not (broken := finding())["ok"]
        assert "characters that the layout lacks" in broken["detail"] and "clipboard" not in broken["detail"]
    finally:
        desk.evaluate("delete global.backend.set_keymap, delete global.backend.set_keymap_async")
    assert finding()["ok"]
