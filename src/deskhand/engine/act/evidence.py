"""Watching a window after input, and gathering the evidence for the judge."""

import contextlib
import time
from dataclasses import replace

import psutil

from deskhand.engine.act.caret import give_back
from deskhand.engine.act.deliver import RESERVE_SECONDS
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.responses import WATCH_SECONDS, Responses, caret_line, editor_note
from deskhand.engine.act.verdict import DRAWS_LATE, NO_READ_BACK, Ending, Evidence, Found, ReadBack
from deskhand.engine.observe.read import read_until_same, read_window
from deskhand.engine.observe.report import report, sibling_windows
from deskhand.engine.observe.screenshots import differ, try_capture
from deskhand.engine.observe.settle import settle
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.engine.windows import current, describe_window, main_window
from deskhand.model import Code, DeskhandError, Role, Window, WindowKind
from deskhand.model.dialogs import declines, discards, questions_in
from deskhand.model.errors import not_responding
from deskhand.model.roles import CONTROLS
from deskhand.waiting import retry, wait_for

_CLOSING_SECONDS = 0.5
_NEXT_DIALOG_SECONDS = 10
# A browser takes keys in at once, and its page works through them later.
_SECONDS_PER_KEY = 0.02


async def observe(delivery: Delivery, *, briefly: bool = False) -> tuple[Evidence, list[str]]:
    """The evidence, and what changed as lines for the caller. `briefly` waits only for a value to be read back."""
    scene = delivery.scene
    try:
        evidence, after = await _watch(delivery, briefly)
        if scene.traits.habits.chains_dialogs:
            await _wait_for_next_dialog(scene)
        scene.call.deadline.reserve(RESERVE_SECONDS)
        lines = await report(scene.call, scene.view, after, scene.app_windows)
        stillness = scene.call.session.window_state(scene.window).history.stillness
        stillness.action_ended(delivery.since, answered=evidence.is_final)
        # As a note, since a script's reply has no line of a single step's.
        if after and (editor := await editor_note(scene, after)):
            detail = "; ".join(filter(None, [evidence.read_back.detail, editor]))
            evidence = replace(evidence, read_back=replace(evidence.read_back, detail=detail))
        return evidence, lines + (await caret_line(delivery) if after else [])
    except DeskhandError as error:
        if error.code is not Code.APP_NOT_RESPONDING:
            raise
        return Evidence(unresponsive=f"{error.message}. Do not send it again before a snapshot"), []


async def _watch(delivery: Delivery, briefly: bool) -> tuple[Evidence, View | None]:
    scene, expected, call = delivery.scene, delivery.expected, delivery.scene.call
    responses = Responses(delivery)
    if not await settle(call, scene.window, delivery.since, expected.quiet_seconds):
        raise not_responding("the app has not taken it in yet")
    for_value = scene.traits.lag + expected.seconds + call.sent.characters * _SECONDS_PER_KEY
    call.deadline.reserve(max(for_value, responses.attribution.longest) + _CLOSING_SECONDS)
    began, too_early, holds_foreground = time.monotonic(), "", call.sent.route is Route.FOREGROUND
    async for _ in retry("the effect"):
        after = await read_again(scene)
        if after is None:
            return await _closed(delivery), None
        read_back = await expected.check(after) if expected.check else NO_READ_BACK
        found, waited = read_back.found, time.monotonic() - began
        evidence = Evidence(read_back, response=await responses.find(after) if found is None else "")
        if evidence.is_final:
            finished = await _finished_view(delivery, after)
            if not finished or responses.still_shows(finished):
                return evidence, finished
            evidence, after = Evidence(read_back), finished
        if found is None:
            is_over = briefly or responses.attribution.is_over
        else:
            is_over = waited > (for_value if found is Found.WRONG else scene.traits.lag)
        if is_over:
            break
        if holds_foreground and found is None and waited > WATCH_SECONDS + scene.traits.lag / 2:
            # All that is left is to see whether a part stays still, and the person need not wait for that.
            holds_foreground = False
            await give_back(scene)
    else:
        too_early = "the timeout ended the watch"
    assert after
    if found is Found.WRONG and scene.window.minimized and after.window.minimized:
        too_early = "a minimized window's tree may lag"
    if scene.window.is_tab and found in (Found.WRONG, None) and await call.desktop.tabs.draws_late(scene.window):
        too_early = DRAWS_LATE
    if found is None and (owner := _repainted_owner(delivery)):
        note = f"nothing changed here, but {describe_window(owner)} was drawn again. Take a snapshot of that"
        return Evidence(ReadBack(Found.UNKNOWN, note)), after
    return replace(
        evidence,
        content_changed=responses.attribution.saw_change or bool(after.changes_since(scene.view)),
        maybe_hidden=found is None and (_changed_out_of_view(delivery, after) or await _pixels_may_differ(delivery)),
        too_early=too_early,
    ), after


def _repainted_owner(delivery: Delivery) -> Window | None:
    """A button of a dialog that stays open, such as Replace All, acts on the window behind it."""
    scene = delivery.scene
    owner = next((each for each in scene.app_windows if each.id == scene.window.owner), None)
    is_button = scene.node.role is Role.BUTTON and not scene.window.modal
    return owner if owner and is_button and scene.call.backend.extras.repaints(owner, delivery.since) else None


async def _wait_for_next_dialog(scene: Scene) -> None:
    """After a dialog has closed, until the app rests. Or the next action would go to the window behind the next one."""
    call, main = scene.call, main_window(scene.window, scene.app_windows)
    if main.id == scene.window.id or await current(call, scene.window.id):
        return
    known, worked_at = {each.id for each in scene.app_windows}, time.monotonic()
    async for _ in retry("the next dialog", _NEXT_DIALOG_SECONDS, interval=0.02):
        if not await call.backend.activity.catch_up(main, _CLOSING_SECONDS) or await call.backend.activity.busy(main):
            worked_at = time.monotonic()
        now = {each.id for each in await sibling_windows(call, main)}
        if now - known or main.id not in now or time.monotonic() - worked_at > scene.traits.lag:
            return


async def _finished_view(delivery: Delivery, view: View) -> View | None:
    """The view was read before the evidence was, and may show keys half-way in."""
    scene = delivery.scene
    if scene.call.sent.route is Route.ACCESSIBILITY and not scene.traits.web:
        return view
    return await read_until_same(view, lambda: read_again(scene))


async def _closed(delivery: Delivery) -> Evidence:
    scene, check = delivery.scene, delivery.expected.check_closed
    read_back = await check() if check else NO_READ_BACK
    # A notification's sender often lives no longer than the notification.
    is_left = scene.window.kind is WindowKind.NOTIFICATION or await sibling_windows(scene.call, scene.window)
    ending = None if is_left else await _ending(scene)
    if not is_left and not ending and scene.window.kind is WindowKind.DIALOG:
        await _wait_for_main_window(scene)
    return Evidence(read_back, response="" if check else "the window closed", ending=ending)


async def _wait_for_main_window(scene: Scene) -> None:
    """An app that begins with a dialog, such as its licence, builds its window only once that is answered."""
    call, worked_at = scene.call, time.monotonic()
    async for _ in retry("the app's next window", _NEXT_DIALOG_SECONDS, interval=0.02):
        if await call.backend.activity.busy(scene.window):
            worked_at = time.monotonic()
        if await sibling_windows(call, scene.window) or time.monotonic() - worked_at > _CLOSING_SECONDS:
            return


async def _ending(scene: Scene) -> Ending | None:
    """How an app that has no window left has ended. None if it still runs."""
    pid = scene.window.pid

    def is_gone() -> bool:
        with contextlib.suppress(psutil.NoSuchProcess):
            return pid > 1 and psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        return True

    if not await wait_for("the app to end", is_gone, 0, at_least=_CLOSING_SECONDS):
        return None
    started = scene.call.desktop.started.get(pid)
    if not started:
        is_asked = any(each.is_about_closing for each in questions_in(scene.window, scene.view.tree))
        return Ending.QUIT if is_asked and (declines(scene.node) or discards(scene.node)) else Ending.UNKNOWN
    is_reaped = await wait_for("its exit status", lambda: started.failure() or not started.running(), _CLOSING_SECONDS)
    return Ending.CRASH if started.failure() else Ending.QUIT if is_reaped else Ending.UNKNOWN


async def read_again(scene: Scene) -> View | None:
    """The window now, or None if it has closed."""
    call = scene.call
    # A closing window loses its tree before it goes.
    async for _ in retry("an emptied window to close", 0 if scene.view.is_empty else _CLOSING_SECONDS):
        window = await current(call, scene.window.id)
        view = await read_window(call, window) if window else None
        if not view or not view.is_empty:
            return view
    return view if await current(call, scene.window.id) else None


def _changed_out_of_view(delivery: Delivery, after: View) -> bool:
    """Whether an element that does not show all that it holds has announced a change."""
    events = delivery.scene.call.backend.extras.change_events(after.window, delivery.since)
    senders = {element for _, element in events} - {delivery.scene.node.id}
    return any(node.id in senders and any(each.omitted for each in node.walk()) for node in after.whole.walk())


async def _pixels_may_differ(delivery: Delivery) -> bool:
    scene = delivery.scene
    if scene.window.is_tab:
        return (await scene.call.desktop.tabs.happened(scene.window)).maybe_hidden
    box = scene.window.bounds
    own = scene.node.bounds if scene.node.role in CONTROLS else None  # a button draws its own press
    ignored = own.grown(4, 4, 4, 4).moved(-box.x, -box.y) if own else None
    return delivery.pixels is None or differ(delivery.pixels, await try_capture(scene.call, scene.window), ignored)
