"""What the engine relies on, asked of a back end through the protocols alone. It imports nothing of any platform.

A platform's test opens its back end, launches the test form, and runs each of `CASES` with a `Rig`.
"""

import asyncio
import contextlib
import time
from dataclasses import dataclass
from typing import Any

import pytest

from deskhand.backends.protocols import Arrangement, Disturbance, NoTree, Reach, TextState, Undelivered
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Rect
from deskhand.model.keys import Button, Chord
from deskhand.model.prune import prune
from deskhand.model.roles import State
from deskhand.model.selector import parse_selector
from deskhand.model.window import WindowKind

BLUE = (0, 102, 204)
CASES = []


def case(check):
    CASES.append(check)
    return check


async def eventually(probe):
    async with asyncio.timeout(60):
        while not (found := await probe()):
            await asyncio.sleep(0.02)
    return found


@dataclass
class Rig:
    """`log` has the form's `got`, `last`, `all` and `forget`. What follows `title` says how this form differs."""

    backend: Any
    log: Any
    launched: Any = None
    title: str = "Form gtk3"
    # Which routes deliver to it.
    routes: tuple = ("background", "foreground")
    # Whether it takes text through accessibility, and a press on a checkbox.
    edits: bool = True
    presses: bool = True
    # Whether its list is a table whose far rows can be asked for.
    far_rows: bool = True
    # By route, the last key that it says was released after the shortcut. None if it does not say.
    released: Any = (("background", "k"), ("foreground", "Control_L"))
    # Whether the clipboard's content lives in the process that set it.
    holds_clipboard: bool = True
    # Whether the desktop says where a window is, and lets it be moved.
    placed: bool = True

    async def window(self):
        windows = [each for each in await self.backend.windows.windows() if each.kind is not WindowKind.POPUP]
        return next((each for each in windows if self.launched.owns(each.pid)), None)

    async def becomes(self, holds):
        async def probe():
            return holds(await self.window())

        return await eventually(probe)

    async def tree(self):
        with contextlib.suppress(NoTree):
            return prune(await self.backend.accessibility.trees.read(await self.window(), [], Reach()))

    async def node(self, selector, holds=lambda node: node.bounds):
        async def probe():
            tree = await self.tree()
            return tree and [node for node in parse_selector(selector).matches(tree) if holds(node)]

        (found,) = await eventually(probe)
        return found

    async def got(self, event, value):
        return await asyncio.to_thread(self.log.got, event, value)


@case
async def a_tree_has_the_shared_roles_lasting_ids_and_true_bounds(backend, rig):
    await rig.node('"Pad"')
    await rig.becomes(lambda window: window.title == rig.title)
    await backend.windows.activate(await rig.window())

    async def steady():
        first, second = await rig.tree(), await rig.tree()
        return first if [node.id for node in first.walk()] == [node.id for node in second.walk()] else None

    first, window = await eventually(steady), await rig.window()
    assert rig.launched.owns(window.pid)
    ids = [node.id for node in first.walk()]
    assert len(set(ids)) == len(ids)
    assert all(window.bounds.overlap(node.bounds) == node.bounds for node in first.walk() if node.bounds)
    await backend.activity.follow(window)

    async def drawn_where_it_is_said_to_be():
        now, pad = await rig.window(), (await rig.node('"Pad"')).bounds
        image, box = await backend.pixels.capture.window(now), pad.moved(-now.bounds.x, -now.bounds.y)
        assert image.size == now.bounds[2:]
        inside = [(box.x, box.y), (box.right - 1, box.bottom - 1)]
        outside = [(box.x + 5, box.y - 1), (box.x + 5, box.bottom)]
        on_screen = (await backend.pixels.capture.screen(Rect(pad.x + 1, pad.y + 1, 1, 1))).getpixel((0, 0))
        found = [image.getpixel(point) == BLUE for point in inside + outside]
        return (on_screen == BLUE or not now.placed) and found == [True, True, False, False]

    await eventually(drawn_where_it_is_said_to_be)


@case
async def accessibility_acts_or_says_that_it_did_nothing(backend, rig):
    tree, name = backend.accessibility, await rig.node('textfield "Name"')
    if rig.edits:
        await tree.texts.replace_text(name, 0, -1, "a🙂c")
        await tree.texts.replace_text(name, 2, 3, "é")
        assert await rig.got("name", "a🙂é")
        assert await tree.texts.text(name) == TextState("a🙂é", 3, 3)
        secret = await rig.node('textfield "Password"')
        await tree.texts.replace_text(secret, 0, -1, "hidden")
        assert (await tree.texts.text(secret), (await rig.node("textfield (password)")).value) == (None, None)
    else:
        with pytest.raises(Undelivered):
            await tree.texts.replace_text(name, 0, -1, "a")
    await tree.controls.press(await rig.node('button "Press"'))
    assert await rig.got("pressed", 1)
    if rig.presses:
        await tree.controls.press(await rig.node("checkbox"))
        assert await rig.got("paid", True)
        await rig.node("checkbox", lambda node: State.CHECKED in node.states)
    with pytest.raises(Undelivered):
        await tree.controls.press(await rig.node('"Pad"'))
    assert rig.log.all("down") == []
    if rig.far_rows:
        far = await tree.tables.rows(await rig.node("table"), range(198, 300), None)
        assert far == (["Item", "Price"], [["Item 199", "1990"], ["Item 200", "2000"]], 200)


@case
async def each_route_delivers_or_refuses_and_only_the_foreground_moves_the_pointer(backend, rig):
    await rig.node('"Pad"')
    for name in ("background", "foreground"):
        route, window = getattr(backend.input, name), await rig.window()
        if name not in rig.routes:
            assert not (await backend.apps.traits(window)).background
            with pytest.raises(Undelivered) if route else contextlib.nullcontext():
                async with route.visit(window, 5) if route else contextlib.nullcontext():
                    pass
            continue
        rig.log.forget()
        resting, watch, began = (
            await backend.input.seat.pointer(),
            await backend.input.seat.protect(window),
            time.monotonic(),
        )
        await backend.activity.follow(window)
        async with route.visit(window, 30) as hands:

            async def click(point, hands=hands):
                await hands.move(point)
                for down in (True, False):
                    await hands.button(Button.LEFT, down)

            field = await rig.node('textfield "Name"')
            await click(field.bounds.center)
            await eventually(lambda field=field: backend.accessibility.trees.is_focused(field))
            await hands.write("é")
            # Asked at once too, since a back end forgets a change after a moment.
            assert await backend.activity.catch_up(window, 10)
            changed = await backend.activity.last_change(window, began)
            pad = (await rig.node('"Pad"')).bounds
            await click(pad.center._replace(x=pad.x + 7))
            await hands.key(Chord("k", (backend.input.primary_modifier,)), True)
        assert await backend.activity.catch_up(window, 10)
        assert await rig.got("up", [7, 40]), rig.log.all("up")
        assert await rig.got("shortcut", True)
        assert rig.log.last("name")[-1] == "é"
        if rig.released:
            assert await rig.got("released", dict(rig.released)[name])
            assert "k" in rig.log.all("released")
        assert max(changed, await backend.activity.last_change(window, began)) > began
        assert (Disturbance.POINTER in await watch.finish()) == (name == "foreground")
        assert await backend.input.seat.pointer() == resting
        with pytest.raises(DeskhandError, match="INVALID_ARGS"):
            route.check_keys([Chord("NoSuchKey")])


@case
async def windows_are_placed_hidden_and_closed(backend, rig):
    await rig.node('"Pad"')
    goal = Rect(50, 80, 700, 600)
    if rig.placed:
        await backend.windows.place(await rig.window(), goal)
        await rig.becomes(lambda window: window.bounds == goal and window.placed)
    else:
        with pytest.raises(DeskhandError, match="PLATFORM_NOT_SUPPORTED"):
            await backend.windows.place(await rig.window(), goal)
    assert any(display.bounds.overlap(goal) for display in await backend.windows.displays())
    assert sum(space.current for space in await backend.windows.spaces()) == 1
    await backend.windows.arrange(await rig.window(), Arrangement.MINIMIZE)
    await rig.becomes(lambda window: window.minimized)
    with pytest.raises(DeskhandError):
        await backend.pixels.capture.window(await rig.window())
    await backend.windows.activate(await rig.window())
    await rig.becomes(lambda window: window.focused and not window.minimized)
    await backend.windows.arrange(await rig.window(), Arrangement.CLOSE)
    await rig.becomes(lambda window: window is None)
    await backend.clipboard.set("世界")
    assert (await backend.clipboard.get(), backend.clipboard.holding) == ("世界", rig.holds_clipboard)
