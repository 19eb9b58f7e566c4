"""What an agent leaves half done must still be there after it has thought for a while."""

import asyncio

import pytest

from deskhand import backends
from deskhand.model.geometry import Point
from deskhand.model.keys import Button
from tests.support.desk import until
from tests.support.forms import Form


@pytest.fixture
def desk(new_desk):
    return new_desk()


@pytest.fixture
def form(desk, monkeypatch):
    monkeypatch.setenv("XAUTHORITY", desk.environment["XAUTHORITY"])
    return Form(desk, "gtk3")


def test_a_held_button_keeps_the_foreground_until_the_person_returns(desk, form):
    pad = form("get", "Pad", "--property", "bounds", "--coord", "screen")["value"]
    point, person = Point(pad["x"] + 20, pad["y"] + 20), desk.person()

    async def hold():
        backend = await backends.open_backend(desk.environment, private=desk.private)
        try:
            (window,) = [each for each in await backend.windows.windows() if each.id == form.window]
            watch = await backend.input.seat.protect(window)
            async with backend.input.foreground.visit(window, 30) as hands:
                await hands.move(point)
                await hands.button(Button.LEFT, True)
            await watch.finish()
            await asyncio.sleep(2)
            assert desk.tool("xdotool", "getmouselocation").startswith(f"x:{point.x} y:{point.y} ")
            assert not person.state()["focused"]

            def person_is_served():
                desk.tool("xdotool", "mousemove_relative", 1, 0)
                return person.state()["focused"]

            assert await asyncio.to_thread(until, person_is_served)
        finally:
            await backend.close()

    asyncio.run(hold())
    assert until(lambda: form.all("up"))


def test_a_background_window_keeps_its_focus_until_the_session_ends(desk, form):
    def has_focus():
        return "focused" in form("get", "Name", "--property", "states", "--session", "witness")["value"]

    desk.person()
    form("type", "Name", "a", "--tier", "background")
    assert has_focus()
    desk("session", "end")
    assert has_focus()  # the other session still uses the window
    desk("--session", "witness", "session", "end")
    assert until(lambda: not has_focus())
