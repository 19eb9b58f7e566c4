"""An action, one way through its stages: locate, aim, deliver, observe, judge."""

import asyncio
import functools
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from deskhand.backends.protocols import FocusWatch
from deskhand.engine.act.aim import aim
from deskhand.engine.act.caret import give_back, persons_field
from deskhand.engine.act.clipboard import own_clipboard
from deskhand.engine.act.confirm import confirm_action, leaves_content, note_answer
from deskhand.engine.act.evidence import observe
from deskhand.engine.act.expect import shows_expected, wait_for_expected, with_expected
from deskhand.engine.act.focus import note_suggestions
from deskhand.engine.act.hover import note_stop, retrace, trail_to
from deskhand.engine.act.in_tab import acting_in, explaining_late_drawing, note_passwords, tab_notes
from deskhand.engine.act.own_focus import keep_focus, note_focus
from deskhand.engine.act.plan import Already, Delivery, Plan, Scene
from deskhand.engine.act.progress import closes_by_itself
from deskhand.engine.act.reply import in_order, reply, require_success
from deskhand.engine.act.sharing import wait_for_app
from deskhand.engine.act.verdict import ANY_RESPONSE, Evidence, Found, ReadBack, judge
from deskhand.engine.call import Call
from deskhand.engine.documents.record import note_action
from deskhand.engine.locate.ocr_text import explain
from deskhand.engine.locate.targets import resolve, window_of
from deskhand.engine.observe.conceal import require_no_terminal
from deskhand.engine.observe.late import changes_in_window, expect_late_changes
from deskhand.engine.observe.read import disclosed, pending_focus, track_self_changes
from deskhand.engine.observe.report import sibling_windows
from deskhand.engine.observe.screenshots import attach_screenshot
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.engine.windows import blocker, current, kept_from, top_windows, use
from deskhand.model import DeskhandError, Window
from deskhand.waiting import note, retry

_LEARN_SECONDS = 2


async def perform(call: Call, plan: Plan) -> Result:
    meant = await window_of(call, plan.target)
    async with _turn(call, meant), own_clipboard(call, meant, plan.target) as clipboard, acting_in(call, meant):
        scene = await _locate_hovering(call, plan, meant)
        clipboard.view = scene.view
        await note_passwords(call, scene.view)
        async with _giving_back_on_error(scene), _checking_ownership(scene, plan):
            # What shows already can prove nothing.
            expects = bool(call.options.expect) and not await shows_expected(call, scene.window)
            async with explaining_late_drawing(call, scene.window):
                done = await plan.do(aimed := await aim(scene, plan.aim))
            await note_stop(aimed)
            if isinstance(done, Result):
                done.data["disturbed"] = in_order(await give_back(scene))
                return done
            expected = ANY_RESPONSE if isinstance(done, Already) else done.expected
            evidence, changes = await _observe(scene, done, expects)
            if plan.text is not None:
                note_suggestions(scene)
            remarks, facts = await tab_notes(call, scene.window)
            verdict = judge(expected, evidence)
            require_success(verdict, changes)
        seen = call.session.window_state(scene.window).history.latest if evidence.is_final else None
        disturbed = await give_back(scene, seen) | clipboard.disturbed
        notes = [f"{call.options.expect} showed before the action"] if call.options.expect and not expects else []
        notes += remarks + await clipboard.notes()
        data = {**facts, **done.data, **evidence.read_back.data}
        result = reply(call, verdict, changes, disturbed, notes, default_route=Route.ACCESSIBILITY, **data)
        last = call.session.last_window or scene.window
        if call.options.screenshot and (
            window := await current(call, last.id) or await current(call, last.owner or scene.window.id)
        ):
            await attach_screenshot(call, window, result)
        return result


@asynccontextmanager
async def _turn(call: Call, window: Window) -> AsyncIterator[None]:
    """After other agents' input to the app, and the person's."""
    async with call.desktop.input_turn(window.pid, call.deadline):
        await wait_for_app(call, window)
        yield


async def _observe(scene: Scene, done: Delivery | Already, expects: bool) -> tuple[Evidence, list[str]]:
    call = scene.call
    showed = expects and bool(await wait_for_expected(call, scene.window))
    if isinstance(done, Already):
        evidence, changes = Evidence(ReadBack(Found.UNCHANGED, done.note), delivered=False), list[str]()
    else:
        evidence, changes = await observe(done, briefly=expects)
        _follow_menu(scene, done.scene.window)
        last = call.session.last_window or scene.window
        if window := await current(call, last.id) or await current(call, last.owner or scene.window.id):
            expect_late_changes(call, functools.partial(changes_in_window, window))
    return with_expected(call, evidence, showed) if expects else evidence, changes


def _follow_menu(scene: Scene, ended_in: Window) -> None:
    """A menu that a drop opens in another window is where the session goes on, unless a dialog has opened too."""
    call = scene.call
    seen, last = call.session.window_state(ended_in).history.latest, call.session.last_window
    if ended_in.id != scene.window.id and seen and seen.popups and last and last.id == scene.window.id:
        use(call, ended_in)


async def _locate_hovering(call: Call, plan: Plan, window: Window) -> Scene:
    if not (stops := trail_to(call, window, plan.target)):
        return await locate(call, plan)
    scene = await locate(call, replace(plan, target=None))
    async with _giving_back_on_error(scene):
        await retrace(scene, stops)
        return await locate(call, plan, scene.focus_watch)


async def locate(call: Call, plan: Plan, watch: FocusWatch | None = None) -> Scene:
    """Wait for the target, and start to watch over the person's focus unless the action has a `watch` already."""
    # What is disabled can still be scrolled, and may have a tooltip.
    target = functools.partial(
        resolve, call, plan.target, to_act=True, any_document=plan.ignores_dialog, if_disabled=plan.is_harmless
    )
    element = await target()
    traits = await call.backend.apps.traits(element.view.window)
    if element.view.withheld and not leaves_content(plan, element, web=traits.web):
        await disclosed(call, element.view)
        element = await resolve(call, plan.target, to_act=True, any_document=plan.ignores_dialog)
    if traits.web and call.session.window_state(element.view.window).history.stillness.awaits_answer:
        # A page's tree lags. The last action's answer may have come already, and must not pass for this one's.
        async for _ in retry("the page's tree", 0, at_least=traits.lag / 3):
            element = await target()
    view, window = element.view, element.view.window
    require_no_terminal(window, element.node)
    if not plan.ignores_dialog and (dialog := blocker(window, await top_windows(call))):
        if await closes_by_itself(call, dialog):
            return await locate(call, plan, watch)
        raise kept_from(window, dialog)
    call.session.refs.reserve()
    call.session.window_state(window).was_scrolled = plan.may_scroll
    track_self_changes(call, view)
    await call.backend.activity.follow(window)
    windows = await sibling_windows(call, window)
    note(f"found the {element.node.role} in {window.id} ({traits.toolkit})")
    if call.tracer:
        await call.tracer.acting(element, pending_focus(call, view) or view.focused())
    field = await persons_field(call, view)
    watch = watch or await call.backend.input.seat.protect(window)
    watch.exclude(lambda pid: any(each.owns(pid) for each in call.desktop.started.values()))
    return Scene(call, element, traits, windows, watch, persons_field=field)


@asynccontextmanager
async def _checking_ownership(scene: Scene, plan: Plan) -> AsyncIterator[None]:
    """Keep the action from what is the person's, and afterwards learn what it has made the session's."""
    call = scene.call
    if plan.target is None and (plan.keys or plan.text is not None):
        await keep_focus(scene)
    opening, since = await confirm_action(scene, plan), time.monotonic()

    async def learn(*, has_failed: bool) -> None:
        with suppress(DeskhandError, TimeoutError):  # the action's own result tells of an app that hangs
            if call.sent.route and (plan.may_open or not plan.ignores_dialog):
                note_focus(scene, plan, has_failed=has_failed)
                async with asyncio.timeout(_LEARN_SECONDS):
                    await note_answer(scene, plan, opening)
                    await note_action(call, scene.element, scene.app_windows, since, may_open=plan.may_open)

    try:
        yield
    except DeskhandError:
        await learn(has_failed=True)
        raise
    await learn(has_failed=False)


@asynccontextmanager
async def _giving_back_on_error(scene: Scene) -> AsyncIterator[None]:
    """Give the person back their focus and pointer, and say in the error what they lost."""
    try:
        yield
    except BaseException as error:
        disturbed = await give_back(scene)
        if isinstance(error, DeskhandError):
            if scene.element.text:
                explain(error, scene.element.text, scene.node)
            error.message += f"\ndisturbed: {', '.join(in_order(disturbed))}" if disturbed else ""
        raise
