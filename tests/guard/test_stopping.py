"""The pause, the stop key, and the person taking the keyboard back."""

import re

import pytest
import xcffib
import xcffib.xinput
import xcffib.xproto
import xcffib.xtest

from tests.support.desk import until

TEXT = ("The Quick Brown Fox. " * 500)[:10_000]


@pytest.fixture
def form(screen):
    screen.set_policy('approval = "allow-all"')
    return screen.form()


def held(screen):
    """Whether the X server has any key or button down."""
    with screen.inside():
        x = xcffib.connect(screen.environment["DISPLAY"])
    try:
        return any(x.core.QueryKeymap().reply().keys) or bool(x.core.QueryPointer(x.setup.roots[0].root).reply().mask)
    finally:
        x.disconnect()


def start_typing(screen, form, tier):
    words = ("type", 'textfield "Notes"', TEXT, "--window", form.window, "--tier", tier)
    call = screen.later(screen.fails, "PAUSED", *words)
    assert until(lambda: call.done() or form.path.stat().st_size, 60)
    return call


def arrived(error):
    return int(re.search(r"first (\d+) of 10000 characters", error.message)[1])


@pytest.mark.parametrize("tier", ["background", "foreground"])
def test_pause_stops_typing_part_way(screen, form, tier):
    call = start_typing(screen, form, tier)
    screen("pause")
    number = arrived(call.result())
    assert 0 < number < len(TEXT) and not held(screen)
    assert form.got("notes", TEXT[:number])


def test_pause_releases_what_is_held_and_outlasts_the_host(screen, form):
    screen("mouse-down", '"Pad"', "--window", form.window, "--tier", "foreground")
    call = screen.later(screen.code, "hold-key", "shift", "--ms", 60_000, "--tier", "foreground")
    assert until(lambda: form.last("held")) and held(screen)
    screen("pause")
    assert call.result() == "PAUSED"
    assert until(lambda: not held(screen))
    screen.kill("deskhand.host")
    assert screen.code("click", 'button "Press"', "--window", form.window) == "PAUSED"
    call = screen.later(screen.code, "resume")
    screen.answer("Allow")
    assert call.result() == "ok"
    screen("click", 'button "Press"', "--window", form.window)
    assert form.got("pressed", 1)


@pytest.mark.parametrize("stir", [("key", "F9"), ("mousemove_relative", "--", -40, 40)])
def test_the_persons_input_ends_a_foreground_visit(screen, form, stir):
    call = start_typing(screen, form, "foreground")
    screen.tool("xdotool", *stir)
    error = call.result()
    assert "Wait for the person" in error.suggestion and not held(screen)
    assert arrived(error) < len(TEXT) and form.got("notes", TEXT[: arrived(error)])


def test_the_stop_key_held_cancels_a_script_and_a_tap_does_not(screen, form):
    script = f'app = desktop.app("pid:{form.pid}")\nwhile True:\n    app.click(\'button "Press"\')\n    sleep(50)'
    call = screen.later(screen.fails, "PAUSED", "run", script)
    assert until(lambda: form.last("pressed"), 60)
    screen.tool("xdotool", "key", "--delay", 100, "Escape")
    tapped = form.last("pressed")
    assert until(lambda: form.last("pressed") > tapped + 1)
    screen.tool("xdotool", "keydown", "Escape")
    try:
        assert "held Escape" in call.result().message
        presses = form.all("pressed")
        refused = screen.fails("PAUSED", "click", 'button "Press"', "--window", form.window)
        assert "has paused all input" in refused.message and form.all("pressed") == presses
    finally:
        screen.tool("xdotool", "keyup", "Escape")
    assert screen.code("click", 'button "Press"', "--window", form.window) == "PAUSED"


def test_the_stop_key_pauses_between_calls_too_and_shows_it(screen, form):
    screen("click", 'button "Press"', "--window", form.window)
    screen.tool("xdotool", "keydown", "Escape")
    try:
        assert until(lambda: screen.windows("deskhand paused"), 30)
    finally:
        screen.tool("xdotool", "keyup", "Escape")
    assert "You held Escape" in screen.words()
    assert screen.code("click", 'button "Press"', "--window", form.window) == "PAUSED"
    call = screen.later(screen.code, "resume")
    screen.answer("Allow")
    assert call.result() == "ok" and until(lambda: not screen.windows("deskhand paused"))
    screen("click", 'button "Press"', "--window", form.window)
    assert form.got("pressed", 2)


def escape_on(screen, keyboard, down):
    """Press or release Escape on one of the server's keyboards. The second stands in for a real one."""
    with screen.inside():
        x = xcffib.connect(screen.environment["DISPLAY"])
    x(xcffib.xinput.key).XIQueryVersion(2, 2).reply()
    devices = x(xcffib.xinput.key).XIQueryDevice(0).reply().infos
    (device,) = [each.deviceid for each in devices if each.name.to_string() == keyboard]
    device_key_press = x.core.QueryExtension(15, "XInputExtension").reply().first_event + 1
    x(xcffib.xtest.key).FakeInput(device_key_press + (not down), 9, 0, 0, 0, 0, device)
    x.core.GetInputFocus().reply()
    x.disconnect()


@pytest.mark.slow
@pytest.mark.parametrize("keyboard", ["Virtual core XTEST keyboard", "Xvfb keyboard"])
def test_the_stop_key_pauses_though_it_was_held_back_from_a_visit(screen, form, keyboard):
    call = start_typing(screen, form, "foreground")
    escape_on(screen, keyboard, True)
    try:
        call.result()
        assert until(lambda: screen.windows("deskhand paused"), 30)
    finally:
        escape_on(screen, keyboard, False)
    assert until(lambda: not held(screen))


def test_the_agents_own_stop_key_stops_nothing(screen, form):
    assert screen.code("hold-key", "Escape", "--ms", 1300, "--window", form.window, "--tier", "foreground") == "ok"


def test_stop_tells_a_call_that_waits_on_a_prompt(screen):
    call = screen.later(screen.fails, "PAUSED", "clipboard-get")
    assert until(screen.prompts, 30)
    screen("stop")
    assert "was stopped" in call.result().message
