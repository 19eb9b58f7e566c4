"""A picture of a screen whose windows have no known place. The screen is red, and so is all that must not be seen."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest
from PIL import Image

from deskhand.backends.protocols import Pixels
from deskhand.engine.observe import redact
from deskhand.engine.observe.conceal import Cover
from deskhand.model import Rect, Window, WindowKind

SCREEN, RED = Rect(0, 0, 200, 100), (255, 0, 0)
ALLOWED = Window("w-1", "", "allowed", 10, Rect(0, 0, 100, 100), placed=False)
OTHER = replace(ALLOWED, id="w-2", app_name="other", pid=20)
WITH_PASSWORD = replace(ALLOWED, title="password")


class Asked(Exception):
    pass


@pytest.fixture
def picture(monkeypatch):
    async def covers(call, window):
        return [Cover(Rect(5, 5, 50, 20), 3)] * (window.title == "password")

    def given(answer):
        return lambda *arguments: asyncio.sleep(0, answer(*arguments))

    async def confirm(kind, detail):
        raise Asked(detail)

    def take(*listings, shows_unknown):
        left = list(listings)
        guard = SimpleNamespace(shows_unknown=shows_unknown, confirm=confirm, blocks_page=given(lambda window: False))
        guard.shows = given(lambda window: window.app_name == "allowed")
        backend = SimpleNamespace(
            windows=SimpleNamespace(windows=given(lambda: left.pop(0) if left[1:] else left[0])),
            pixels=Pixels(capture=SimpleNamespace(screen=given(lambda area: Image.new("RGB", area[2:], RED)))),
        )
        return asyncio.run(redact.capture_screen(SimpleNamespace(guard=guard, backend=backend), SCREEN))

    monkeypatch.setattr(redact, "covers", covers)
    return take


@pytest.mark.parametrize(
    ("listings", "shows_unknown"),
    [
        ([[ALLOWED]], False),
        ([[ALLOWED, OTHER]], True),
        ([[ALLOWED], [OTHER, ALLOWED]], True),
        ([[WITH_PASSWORD]], True),
    ],
    ids=["what is no window", "another app", "an app that opens meanwhile", "a password"],
)
def test_what_cannot_be_painted_over_is_asked_about(picture, listings, shows_unknown):
    with pytest.raises(Asked):
        picture(*listings, shows_unknown=shows_unknown)


def test_with_nothing_to_hide_nobody_is_asked(picture):
    assert picture([ALLOWED], shows_unknown=True).getcolors() == [(200 * 100, RED)]


def test_a_menu_with_no_place_uncovers_nothing(picture):
    menu = replace(ALLOWED, id="w-3", kind=WindowKind.POPUP)
    stack = [menu, replace(OTHER, placed=True), replace(ALLOWED, placed=True)]
    covered = picture(stack, shows_unknown=True).crop(OTHER.bounds.corners)
    assert RED not in {colour for _, colour in covered.getcolors(10_000)}
