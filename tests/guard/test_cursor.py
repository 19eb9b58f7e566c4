"""The agent cursor: seen by the person, and by nothing that the agent has."""

import asyncio
import contextlib
import time

import pytest
from PIL import Image, ImageChops

from deskhand.backends import open_backend
from tests.support.desk import until
from tests.support.person import Person
from tests.support.screen import Screen


@pytest.fixture
def form(screen):
    screen.set_policy('approval = "allow-all"')
    return screen.form()


@contextlib.contextmanager
def frozen_cursor(screen, *words):
    """Act until the cursor is caught showing, and hold its process still. Yields its box."""

    def caught():
        screen(*words)
        until(screen.cursors, 2)
        for process in screen.processes("deskhand.ui"):
            process.suspend()
        return (screen.cursors() and painted()) or resume()

    def painted():
        shell = screen.tool("xdotool", "getwindowgeometry", "--shell", screen.cursors()[0])
        x, y, width, height = (int(line.partition("=")[2]) for line in shell.split()[1:5])
        box = x, y, x + width, y + height
        return any(max(colour) - min(colour) > 60 for _, colour in screen.grab().crop(box).getcolors(1 << 16)) and box

    def resume():
        for process in screen.processes("deskhand.ui"):
            process.resume()

    try:
        box = until(caught, 60)
        assert box
        yield box
    finally:
        resume()


def shot(screen, box, *words):
    with Image.open(screen("screenshot", "--max-width", 0, *words)["path"]) as image:
        return image.crop(box).convert("RGB")


def same(one, other):
    return ImageChops.difference(one, other).getbbox() is None


def assert_seen_by_the_person_alone(screen, form):
    point = screen("get", "Pad", "--property", "center", "--coord", "screen", "--window", form.window)["value"]
    focus, listed = screen.tool("xdotool", "getwindowfocus"), screen("list-windows")["windows"]
    with frozen_cursor(screen, "hover", "Pad") as box:
        assert abs(box[0] - point["x"]) <= 6 and abs(box[1] - point["y"]) <= 6
        seen, taken = screen.grab().crop(box), shot(screen, box, "--screen")
        assert screen("list-windows")["windows"] == listed
        assert screen.tool("xdotool", "getwindowfocus") == focus
        # With the cursor's process stopped, nothing can be waiting for it.
        assert screen("check", "Paid", "--window", form.window)["effect"] == "confirmed"
        screen.tool("xdotool", "mousemove", point["x"] + 3, point["y"] + 10, "click", 1)
        assert until(lambda: form.all("down"))
    assert not same(seen, taken)
    assert until(lambda: not screen.cursors() and same(screen.grab().crop(box), taken))


def test_the_person_sees_it_and_the_agent_does_not(screen, form):
    assert_seen_by_the_person_alone(screen, form)


@pytest.mark.slow
def test_under_a_compositor_and_at_twice_the_scale(own_home):
    screen = Screen("composited")
    try:
        screen.use_compositor()
        screen.environment["QT_SCALE_FACTOR"] = "2"
        screen.set_policy('approval = "allow-all"')
        assert_seen_by_the_person_alone(screen, screen.form())
    finally:
        screen.stop()


@pytest.mark.slow
def test_its_coming_and_going_is_no_activity_of_the_app(screen, form):
    async def watch(cursor):
        backend = await open_backend(screen.environment, private=False)
        try:
            (window,) = [each for each in await backend.windows.windows() if each.id == form.window]
            await backend.pixels.capture.window(window)
            since = time.monotonic()
            screen.tool("xdotool", "windowunmap", "--sync", cursor, "windowmap", "--sync", cursor)
            await backend.windows.windows()  # this back end opened after the cursor came, and knows it from here on
            unheard = time.monotonic()
            screen.tool("xdotool", "windowunmap", "--sync", cursor, "windowmap", "--sync", cursor)
            await backend.activity.catch_up(window, 5)
            return await backend.activity.last_change(window, since) < unheard
        finally:
            await backend.close()

    with frozen_cursor(screen, "hover", "Pad", "--window", form.window), screen.inside():
        assert asyncio.run(watch(screen.cursors()[0]))


@pytest.mark.slow
def test_it_is_not_shown_on_a_covered_window_nor_when_unwanted(screen, form):
    def shows(*words):
        screen(*words, "--window", form.window)
        return until(screen.cursors, 0.5)

    assert until(lambda: shows("click", "Press"), 60)
    assert until(lambda: not screen.cursors())
    assert not shows("click", "Press", "--no-overlay")
    assert not shows("run", "desktop.click('Press')", "--no-overlay")
    person = Person(screen)
    assert not shows("click", "Press")
    assert not person.lost()


@pytest.mark.slow
def test_it_is_in_no_picture_of_a_menu_that_it_lies_on(screen, form):
    """A menu may open before the cursor comes, and is otherwise read from the screen."""
    with frozen_cursor(screen, "hover", "Pad", "--window", form.window) as box:
        screen("right-click", "Pad")
        clean = shot(screen, (0, 0, 2000, 2000)), shot(screen, box, "--screen")
        screen.tool(
            "xdotool", "windowmove", screen.cursors()[0], box[0] + 1, box[1], "windowraise", screen.cursors()[0]
        )
        assert until(lambda: not same(screen.grab().crop(box), clean[1]))
        assert same(shot(screen, box, "--screen"), clean[1])
        assert same(shot(screen, (0, 0, 2000, 2000), "--window", form.window), clean[0])
        screen("press", "Escape")
