"""The agent cursor: on the screen, and in nothing that the agent has.

Each of two back ends leaves only its own cursors out, so one's picture is the witness of what the other shows.
"""

import asyncio
import time

import pytest
from PIL import Image, ImageColor

from deskhand import backends
from deskhand.backends.protocols.pixels import Sprite
from deskhand.model import Rect
from deskhand.ui.cursor import _COLOURS
from tests.commands.test_pictures import picture
from tests.support.desk import until

MAGENTA = (255, 0, 255)


def colours(image):
    return {colour for _, colour in image.getcolors(1 << 20)}


@pytest.fixture
def beside_the_host(desk, monkeypatch):
    async def run(work):
        backend = await backends.open_backend(desk.environment, private=False)
        try:
            await work(backend)
        finally:
            await backend.close()

    monkeypatch.setenv("DESKHAND_HOME", str(desk.home / "deskhand"))
    monkeypatch.setenv("XAUTHORITY", "")
    # GNOME's extension knows a host by its open lock file.
    with open(desk.home / "screen-00000000.alive", "w"):
        yield lambda work: asyncio.run(run(work))


def test_an_action_shows_it_at_its_target_for_a_moment(desk, form, beside_the_host):
    app = form()
    desk.focus(app.pid)
    x, y = app("get", 'button "Press"', "--property", "center", "--coord", "screen")["value"].values()

    async def watch(backend):
        async def becomes(shown, seconds):
            limit = time.monotonic() + seconds
            while time.monotonic() < limit:
                near = await backend.pixels.capture.screen(Rect(x - 20, y - 20, 40, 40))
                if colours(near).isdisjoint(map(ImageColor.getrgb, _COLOURS)) != shown:
                    return True
            return False

        assert await becomes(False, 60)
        # On a busy machine its two seconds may be over before it is drawn.
        for _ in range(20):
            acting = asyncio.create_task(asyncio.to_thread(app, "click", 'button "Press"'))
            seen = await becomes(True, 3)
            await acting
            if seen:
                break
        assert seen
        assert await becomes(False, 30)

    beside_the_host(watch)


def test_it_is_in_no_picture_or_list_and_clicks_pass_through(desk, form, beside_the_host):
    app = form()
    desk.focus(app.pid)
    x, y = app("get", "Pad", "--property", "center", "--coord", "screen")["value"].values()
    area, listed = Rect(x - 20, y - 10, 40, 20), desk("list-windows")["windows"]

    async def show(backend):
        async def is_on_the_screen():
            sprite = Sprite(Image.new("RGBA", (80, 40), MAGENTA), area, time.monotonic() + 60)
            backend.pixels.overlay.show("agent", sprite)
            shot = picture(await asyncio.to_thread(desk, "screenshot", "--screen", "--max-width", 0))
            around = area.grown(1, 1, 1, 1)
            return {colour: count for count, colour in shot.crop(around.corners).getcolors()}.get(MAGENTA) == 40 * 20

        async def appears():
            for _ in range(20):
                if await is_on_the_screen():
                    return True
            return False

        for _ in range(3):
            assert await appears()
            assert MAGENTA not in colours(await backend.pixels.capture.screen(area))
        assert await appears()
        assert (await asyncio.to_thread(desk, "list-windows"))["windows"] == listed
        await asyncio.to_thread(app, "click", "Pad", "--tier", "foreground", "--timeout", 30_000)
        assert until(lambda: app.all("down"))

    beside_the_host(show)
