"""Where real keys and clicks go while the person has a window in front."""

import time

import pytest

from deskhand.backends.protocols import Rest
from deskhand.backends.windows import api, handles
from deskhand.model.geometry import Rect
from deskhand.model.keys import Button
from tests.support.desk import until
from tests.windows.form_window import user32
from tests.windows.metadata import constant
from tests.windows.screen import person_taps


def test_a_pop_up_does_not_send_keys_to_the_person(app, person):
    app = app()
    app.form.popup(Rect(1020, 100, 200, 100))
    person = person()
    app("press", keys="x y", tier="foreground")
    assert (app.last("name"), person.text) == ("xy", "")


def test_a_glowing_border_is_no_menu(app, person):
    app = app()
    box = app.window().bounds
    for side in (Rect(box.x - 9, box.y - 9, 9, box.height + 18), Rect(box.x, box.bottom, box.width, 9)):
        app.form.popup(side, constant("WS_EX_LAYERED"))
    person = person()
    assert app("check", target="Paid")["disturbed"] == []
    app("press", keys="x", tier="foreground")
    assert until(lambda: person.is_in_front) and (app.last("name"), person.text) == ("x", "")


@pytest.fixture
def start(person, monkeypatch):
    """A window that EnumWindows leaves out, as it does Start and Search."""
    start, showing = person(), handles.showing
    monkeypatch.setattr(handles, "showing", lambda parent=None: [h for h in showing(parent) if h != start.handle])
    return start


def test_no_key_follows_into_start(start, app):
    app = app()
    app.form.popup(Rect(1020, 100, 200, 100))
    user32.SetForegroundWindow(app.form.handle)
    app.model.listeners.append(lambda _: user32.SetForegroundWindow(start.handle))
    answer = app.answer("press", keys="a c m d Return", tier="foreground")
    assert (start.text, answer.code) == ("", "ACTION_FAILED")


def test_no_click_lands_on_start(start, app):
    app = app()
    user32.SetWindowPos(start.handle, api.HWND(-1), 0, 0, 0, 0, constant("SWP_NOSIZE") | constant("SWP_NOMOVE"))
    assert "stays on top" in app.answer("click", target="canvas", tier="foreground").message
    user32.MoveWindow(start.handle, 1000, 0, 200, 200, True)
    app("click", target="canvas", tier="foreground")
    assert len(app.all("down")) == 1


def test_start_is_listed_while_it_has_the_keyboard(start, app):
    app = app()
    start.come_to_front()
    assert app.run(app.backend.windows.windows())[0].id == handles.id_of(start.handle)


@pytest.mark.parametrize("keys", ["ctrl+Escape", "ctrl+shift+Escape"])
def test_the_keys_for_start_and_task_manager_are_not_pressed_for_an_app(app, keys):
    assert "shortcut of the desktop" in app().answer("press", keys=keys).message


def test_two_clicks_are_further_apart_than_the_persons_double_click(app, monkeypatch):
    app, times = app(), []
    monkeypatch.setattr(api, "GetDoubleClickTime", lambda: 2500, raising=False)
    monkeypatch.setattr(app.model, "button", lambda _, down, *rest: down and times.append(time.monotonic()))
    pad = app.model.place(app.model.pad)

    async def click(x):
        async with app.backend.input.foreground.visit(window, 30) as hands:
            await hands.move(pad.center._replace(x=x))
            for down in (True, False):
                await hands.button(Button.LEFT, down)

    window = app.window()
    for x in (pad.x + 50, pad.x + 51):
        app.run(click(x))
    assert until(lambda: len(times) == 2) and times[1] - times[0] > 2.4


def test_the_persons_keys_are_told_from_their_pointer_and_by_their_window(app, person):
    app, person = app(), person()
    seat = app.backend.input.seat
    assert app.run(seat.wait_for_rest(Rest.TYPING, 30))
    before = app.run(seat.last_key())
    user32.mouse_event(constant("MOUSEEVENTF_MOVE"), 9, 9, 0, 0)
    assert app.run(seat.last_key()) < before + 1
    person_taps(constant("VK_F24"))
    assert until(lambda: app.run(seat.last_key()) > before + 1) and app.run(seat.typed_in_focused_window())
    user32.SetForegroundWindow(app.form.handle)
    assert not app.run(seat.typed_in_focused_window())


def test_a_window_is_raised_over_the_one_in_front_for_a_drop(app, person, monkeypatch):
    app, person, place = app(), person(), api.SetWindowPos
    # Windows ignores HWND_TOP from a process that may not take the foreground.
    monkeypatch.setattr(api, "SetWindowPos", lambda window, after, *rest: after and place(window, after, *rest))
    app.run(app.backend.input.seat.raise_window(app.window()))
    order = handles.showing()
    assert order.index(app.form.handle) < order.index(person.handle) and person.is_in_front
    assert not handles.style(app.form.handle, handles.GWL_EXSTYLE) & constant("WS_EX_TOPMOST")
