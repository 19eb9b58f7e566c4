"""Where real keys go, and which are the system's."""

import time

import pytest

from deskhand.backends.protocols import Rest
from deskhand.model.geometry import Rect
from tests.macos.fake.apps import MENU_LAYER, App, Surface


def test_no_key_follows_into_spotlight(mac, host, form):
    spotlight = App(mac, "Spotlight", "com.apple.Spotlight", regular=False)
    # The person has given it a shortcut of their own.
    form.key = lambda name, down, *_: name == "k" and setattr(mac, "key_thief", spotlight)
    error = host.fails("ACTION_FAILED", "press", keys="cmd+k t e r m Return", app="Form")
    assert ("another app" in error.message, spotlight.typed, spotlight.pressed) == (True, "", [])


def test_a_pop_up_that_is_no_menu_does_not_send_keys_to_the_person(mac, host, form, person, log):
    mac.surfaces.insert(0, Surface(form, Rect(800, 100, 200, 100), layer=MENU_LAYER))
    host("press", keys="x Escape", tier="foreground", app="Form")
    assert (log.last("name"), person.typed, person.pressed) == ("x", "", [])


def test_fn_turns_the_keys_that_the_keyboard_would(mac, host, form):
    form.key = lambda name, down, *_: form.pressed.extend([name] * down)
    host("press", keys="fn+Left fn+BackSpace Left", app="Form")
    assert [name for name in form.pressed if name != "fn"] == ["Home", "Delete", "Left"]


@pytest.mark.parametrize("keys", ["fn", "fn+shift+a", "ctrl+F3", "cmd+shift+q", "cmd+shift+4"])
def test_the_systems_shortcuts_are_not_pressed_for_an_app(mac, host, form, keys):
    assert "shortcut of the desktop" in host.fails("ACTION_NOT_SUPPORTED", "press", keys=keys, app="Form").message
    assert mac.real_events == []


def test_a_person_who_only_points_is_not_typing(mac, host, form):
    host("list-windows")
    seat = host.server._desktop.backend.input.seat
    mac.last_input = time.monotonic()
    assert host.runner.run(seat.wait_for_rest(Rest.TYPING, 0))
    assert not host.runner.run(seat.typed_in_focused_window())
    mac.person_presses(0, False)
    assert host.runner.run(seat.typed_in_focused_window())
    mac.activate(form)
    assert not host.runner.run(seat.typed_in_focused_window())


def test_the_persons_key_in_the_same_app_ends_posted_typing(mac, host, form, log):
    mac.activate(form)
    typed = form.text
    form.text = lambda text: [typed(text), mac.person_presses(0, False), time.sleep(0.01)]
    host.fails("PAUSED", "type", text="x" * 5000, tier="background", app="Form")
    assert len(log.last("name")) < 5000
