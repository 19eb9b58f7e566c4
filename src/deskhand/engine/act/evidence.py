"""Watching a window after input, and gathering the evidence for the judge."""

import re
import time
from dataclasses import replace

from deskhand.engine.act.deliver import RESERVE_SECONDS
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import NO_READ_BACK, Evidence, Found
from deskhand.engine.observe.read import look
from deskhand.engine.observe.report import report, sibling_windows
from deskhand.engine.observe.screenshots import differ, try_capture
from deskhand.engine.observe.settle import settle
from deskhand.engine.view import View
from deskhand.engine.windows import current
from deskhand.model import Code, DeskhandError, Role, WindowKind
from deskhand.model.diff import changed_ids
from deskhand.model.errors import not_responding
from deskhand.model.roles import CONTROLS
from deskhand.waiting import retry

_CLOSING_SECONDS = 0.5
# A browser takes keys in at once, and its page works through them later.
_SECONDS_PER_KEY = 0.02
_TIME_OF_DAY = re.compile(r"\d?\d:\d\d(:\d\d)?")


async def observe(delivery: Delivery) -> tuple[Evidence, list[str]]:
    """The evidence, and what changed as lines for the caller."""
    scene = delivery.scene
    try:
        evidence, after = await _watch(delivery)
        scene.call.deadline.reserve(RESERVE_SECONDS)
        return evidence, await report(scene.call, scene.view, after, scene.app_windows)
    except DeskhandError as error:
        if error.code is not Code.APP_NOT_RESPONDING:
            raise
        return Evidence(unresponsive=f"{error.message}. Do not send it again before a snapshot"), []


async def _watch(delivery: Delivery) -> tuple[Evidence, View | None]:
    scene, expected, call = delivery.scene, delivery.expected, delivery.scene.call
    if not await settle(call, scene.window, delivery.since, expected.quiet_seconds):
        raise not_responding("the app has not taken it in yet")
    seconds = scene.traits.lag + expected.seconds + call.sent.characters * _SECONDS_PER_KEY
    call.deadline.reserve(seconds + _CLOSING_SECONDS)
    began = time.monotonic()
    async for _ in retry("the effect", seconds):
        after = await read_again(scene)
        if after is None:
            return Evidence(responded=True, app_ended=not await sibling_windows(call, scene.window)), None
        read_back = await expected.check(after) if expected.check else NO_READ_BACK
        found = read_back.found
        evidence = Evidence(read_back, responded=found is None and await _responded(scene, after))
        # A dialog may do its work before it closes.
        grace = _CLOSING_SECONDS if found is None and scene.window.kind is WindowKind.DIALOG else 0
        if evidence.is_final:
            return evidence, after
        if found is not Found.WRONG and time.monotonic() - began > scene.traits.lag + grace:
            break
    assert after
    return replace(
        evidence,
        content_changed=bool(changed_ids(scene.view.tree, after.tree)),
        maybe_hidden=found is None and await _pixels_may_differ(delivery),
        tree_may_lag=scene.window.minimized and after.window.minimized,
    ), after


async def read_again(scene: Scene) -> View | None:
    """The window now, or None if it has closed."""
    call = scene.call
    # A closing window loses its tree before it goes.
    async for _ in retry("an emptied window to close", 0 if scene.view.is_empty else _CLOSING_SECONDS):
        window = await current(call, scene.window.id)
        view = await look(call, window) if window else None
        if not view or not view.is_empty:
            return view
    return view if await current(call, scene.window.id) else None


async def windows_changed(scene: Scene) -> bool:
    now = await sibling_windows(scene.call, scene.window)
    return {window.id for window in now} != {window.id for window in scene.app_windows}


async def _responded(scene: Scene, after: View) -> bool:
    """Whether the app changed in a way that it would not have by itself."""
    before = scene.view
    if await windows_changed(scene) or [each.id for each in before.popups] != [each.id for each in after.popups]:
        return True
    if bool(before.problem) != bool(after.problem) or (before.is_empty and bool(before.ocr) != bool(after.ocr)):
        return False
    changed = changed_ids(before.tree, after.tree) - scene.call.session.window_state(before.window).self_changing.keys()
    old, new = ({node.id: node for node in view.tree.walk()} for view in (before, after))
    for name in changed:
        was, now = old.get(name), new.get(name)
        if not was or not now:
            return True
        ticked = was.name != now.name and _TIME_OF_DAY.sub("", was.name) == _TIME_OF_DAY.sub("", now.name)
        if now.role is not Role.PROGRESSBAR and not ticked:
            return True
    return False


async def _pixels_may_differ(delivery: Delivery) -> bool:
    scene = delivery.scene
    box = scene.window.bounds
    own = scene.node.bounds if scene.node.role in CONTROLS else None  # a button draws its own press
    ignored = own.grown(4, 4, 4, 4).moved(-box.x, -box.y) if own else None
    return delivery.pixels is None or differ(delivery.pixels, await try_capture(scene.call, scene.window), ignored)
