"""A window manager holds the pointer from a press until it has dealt with it. On a busy machine that takes a while."""

import asyncio
import contextlib
import threading
import time

import pytest
import xcffib
from xcffib import xproto

from deskhand import backends
from deskhand.model.geometry import Point
from deskhand.model.keys import Button
from tests.support.desk import until
from tests.support.forms import Form


@pytest.fixture
def form(desk, monkeypatch):
    monkeypatch.setenv("XAUTHORITY", desk.environment["XAUTHORITY"])
    return Form(desk, "gtk3")


def corner(form):
    bounds = form("get", "Pad", "--property", "bounds")["value"]
    return bounds["x"], bounds["y"]


@contextlib.contextmanager
def first_press_held(desk, seconds):
    x = xcffib.Connection(desk.environment["DISPLAY"])
    root, mode, presses = x.get_setup().roots[0].root, xproto.GrabMode, []
    x.core.GrabButton(
        False, root, xproto.EventMask.ButtonPress, mode.Sync, mode.Async, 0, 0, 1, xproto.ModMask.Any, is_checked=True
    ).check()

    def hold():
        presses.append(until(x.poll_for_event, 60))
        time.sleep(seconds)
        x.core.UngrabButton(1, root, xproto.ModMask.Any)
        x.core.AllowEvents(xproto.Allow.ReplayPointer, 0, is_checked=True).check()

    holder = threading.Thread(target=hold)
    holder.start()
    try:
        yield
    finally:
        holder.join()
        x.disconnect()
    assert isinstance(presses[0], xproto.ButtonPressEvent)


@pytest.mark.parametrize("turns", [1, 20], ids=["shorter than the hold", "longer"])
def test_a_drag_arrives_and_the_pointer_is_put_back(desk, form, turns):
    x, y = corner(form)
    path = [f"{x + across},{y + 20}" for across in [20, 180] * turns]
    desk.tool("xdotool", "mousemove", 5, 5)
    with first_press_held(desk, 0.5):
        form("drag", *path, "--tier", "foreground")
    assert form.got("up", [180, 20])
    assert desk.tool("xdotool", "getmouselocation").startswith("x:5 y:5 ")


def test_a_click_lands_before_the_pointer_is_put_back(desk, form):
    x, y = corner(form)
    desk.tool("xdotool", "mousemove", 5, 5)
    with first_press_held(desk, 1):
        form("click", f"{x + 20},{y + 20}", "--tier", "foreground")
    assert form.got("up", [20, 20])


def test_a_second_click_waits_for_the_pointer(desk, form, monkeypatch):
    x, y = corner(form)
    monkeypatch.setenv("DESKHAND_HOME", str(desk.home / "deskhand"))

    async def click_twice():
        backend = await backends.open_backend(desk.environment, private=desk.private)
        try:
            (window,) = [each for each in await backend.windows.windows() if each.id == form.window]
            await backend.input.seat.protect(window)
            async with backend.input.foreground.visit(window, 30) as hands:
                for across in (20, 180):
                    await hands.move(Point(window.bounds.x + x + across, window.bounds.y + y + 20))
                    await backend.activity.catch_up(window, 10)
                    for down in (True, False):
                        await hands.button(Button.LEFT, down)
        finally:
            await backend.close()

    with first_press_held(desk, 0.5):
        asyncio.run(click_twice())
    assert until(lambda: form.all("up") == [[20, 20], [180, 20]])
