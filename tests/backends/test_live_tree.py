"""The tree that is kept current by events and drawing is never older than a full read."""

import asyncio
import contextlib
import os
import random

import pytest

from deskhand import backends
from deskhand.backends.protocols import Reach
from deskhand.model.prune import prune
from deskhand.model.roles import Role
from deskhand.model.window import WindowKind
from tests.support.documents import write_sheet
from tests.support.forms import fresh, open_office
from tests.support.marks import slow

CHANGES = int(os.environ.get("CHANGES", 8))  # more make a longer hunt
CLICKED = {
    Role.CHECKBOX,
    Role.RADIOBUTTON,
    Role.TOGGLEBUTTON,
    Role.TEXTFIELD,
    Role.CELL,
    Role.LISTITEM,
    Role.SLIDER,
    Role.TAB,
}


def facts(tree):
    """All that is printed or acted on. Ids are left out, since some toolkits make new ones for each reader."""
    steady = (node for node in prune(tree).walk() if node.role is not Role.PROGRESSBAR)
    return [(node.role, node.name, node.value, node.states, node.bounds, node.grid, node.omitted) for node in steady]


def change(desk, chance, window, tree, inside):
    """Real input from another program, to whatever the tree shows."""
    region = next(node for node in tree.walk() if node.role is inside)
    nodes = [node for node in region.walk() if node.bounds and node.bounds.height > 6]
    targets = [node for node in nodes if node.role in CLICKED or node.name in ("Press", "Insert")]
    spot = chance.choice(targets).bounds.center
    click = "mousemove", *spot, "click"
    desk.tool(
        "xdotool",
        *chance.choice(
            [
                (*click, 1),
                (*click, 1),
                (*click, 1, "sleep", 0.05, "type", "--delay", 5, f"{chance.randrange(1000)}"),
                (*click, "--repeat", chance.randrange(1, 4), "--delay", 5, chance.choice([4, 5, 5])),
                ("key", chance.choice(["Tab", "BackSpace", "Down"])),
                ("windowsize", window.id[2:], chance.randrange(700, 900), chance.randrange(560, 700)),
            ]
        ),
    )


@pytest.mark.parametrize(
    "app", ["gtk3", "chromium", *map(slow, ["gtk4", "qt6", "firefox", "gtk3-widget-factory", "calc"])]
)
def test_after_random_changes_the_live_tree_is_what_a_full_read_gives(desk, form, monkeypatch, app):
    if app == "calc":
        name = open_office(desk, write_sheet(fresh(desk, app) / "s.fods", [[row, row * 2] for row in range(99)]))[
            "window"
        ]["id"]
        desk("window", "restore")
        desk("window", "resize", 700, 560)
    else:
        name = desk.launch(app)["window"]["id"] if "factory" in app else form(app).window
    desk("focus-window")
    desk("stop")
    monkeypatch.setenv("XAUTHORITY", "")  # a back end sets it for its process
    inside = Role.DOCUMENT if app in ("chromium", "firefox", "calc") else Role.WINDOW
    chance, seen = random.Random(app), set()

    async def run():
        async with contextlib.AsyncExitStack() as stack:
            # The second follows no drawing, and so reads all anew each time.
            live, full = [await backends.open_backend(desk.environment, private=True) for _ in range(2)]
            for backend in (live, full):
                stack.push_async_callback(backend.close)

            async def read(backend):
                window = next(each for each in await live.windows.windows() if each.id == name)
                await live.activity.follow(window)
                return window, await backend.accessibility.trees.read(window, [], Reach())

            for step in range(CHANGES):
                window, tree = await read(live)
                change(desk, chance, window, prune(tree), inside)
                await asyncio.sleep(chance.random() / 10)
                if any(each.kind is WindowKind.POPUP for each in await live.windows.windows()):
                    desk.tool("xdotool", "key", "Escape")
                # The app may still be changing. The test is a moment at which two full reads agree.
                while True:
                    before, kept, after = [facts((await read(backend))[1]) for backend in (full, live, full)]
                    if before == after:
                        break
                assert kept == after, f"step {step}: {set(kept) ^ set(after)}"
                seen.add(tuple(after))

    asyncio.run(run())
    assert len(seen) > CHANGES // 3
