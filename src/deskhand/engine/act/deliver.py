"""Sending one step of input by the first route that can take it."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from deskhand.backends.cdp.hands import TabHands
from deskhand.backends.protocols import Hands, Input, InputKind, Rest, Undelivered, need
from deskhand.engine.act.active import as_active_window
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.polling import DOWN_SECONDS, UP_SECONDS, may_poll_button
from deskhand.engine.act.sharing import until_person_types, wait_for_app, wait_for_rest
from deskhand.engine.act.through_page import through_page
from deskhand.engine.call import Call
from deskhand.engine.documents.stay import require_same_document
from deskhand.engine.locate.ocr_text import require_unmoved
from deskhand.engine.observe.read import read_until_same, read_window
from deskhand.engine.observe.screenshots import try_capture
from deskhand.engine.observe.settle import settle
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.engine.windows import require_screen
from deskhand.model import (
    Button,
    Chord,
    Code,
    DeskhandError,
    Modifier,
    Point,
    Role,
    State,
    Window,
    timed_out,
    unsupported,
)
from deskhand.model.keys import parse_keys
from deskhand.model.render import describe
from deskhand.waiting import note, retry, time_left

# Input that was begun is finished and checked, even if the call's time has run out.
RESERVE_SECONDS = 2.5
# The person must be seen to rest for a moment, however short the timeout.
_MIN_REST_WAIT = 1.0
_WITH_CARET = (Role.TEXTFIELD, Role.INCREMENTOR, Role.COMBOBOX, Role.TEXT, Role.HEADING, Role.TERMINAL)


def chords(call: Call, keys: str) -> list[Chord]:
    routes = call.backend.input
    found = parse_keys(keys, routes.primary_modifier)
    if source := routes.background or routes.foreground:
        source.check_keys(found)
    return found


@dataclass(frozen=True, slots=True)
class Sender:
    """Keys and pointer on the route that is being tried."""

    scene: Scene
    route: Route
    source: Input
    hands: Hands
    since: float

    def can(self, kind: InputKind) -> bool:
        return _can(self.scene, self.route, kind)

    async def settle(self) -> None:
        await settle(self.scene.call, self.scene.window, self.since)

    async def click(self, point: Point, button: Button = Button.LEFT, count: int = 1) -> None:
        await self.hands.move(point)
        if count > 1 and isinstance(self.hands, TabHands):
            await self.hands.click(button, count)
            return
        # Sent events make a double click only if nothing comes between them.
        slowly = may_poll_button(self.scene) and (count == 1 or self.route is Route.FOREGROUND)
        for index in range(count):
            if slowly and index:
                await asyncio.sleep(UP_SECONDS)
            await self.hands.button(button, True)
            if slowly:
                await asyncio.sleep(DOWN_SECONDS)
            await self.hands.button(button, False)

    async def press(self, keys: Sequence[Chord] | str, *, slowly: bool = False) -> None:
        keys = chords(self.scene.call, keys) if isinstance(keys, str) else keys
        for index, chord in enumerate(keys):
            # An app may apply a shortcut after the key that follows it, and a key may open what takes the next.
            if index and chord != keys[index - 1]:
                await self.settle()
            await self.hands.key(chord, True)
            if slowly:
                await asyncio.sleep(DOWN_SECONDS)
            await self.hands.key(chord, False)
            if slowly:
                await asyncio.sleep(UP_SECONDS)

    @contextlib.asynccontextmanager
    async def holding(self, modifiers: tuple[Modifier, ...]) -> AsyncIterator[None]:
        if modifiers:
            await self.hands.key(Chord(None, modifiers), True)
        yield  # after an error, the route releases the keys
        if modifiers:
            await self.hands.key(Chord(None, modifiers), False)


ByInput = Callable[[Sender], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Step:
    """What each route would do. A function raises `Undelivered` if it did nothing at all."""

    kind: InputKind
    # For the background route, and then the foreground.
    by_input: ByInput | None = None
    by_accessibility: Callable[[], Awaitable[None]] | None = None
    # Runs before `by_input`. What it changes is no evidence of the step.
    prepare: ByInput | None = None
    # False where the result is sure to be read back, which saves a picture.
    needs_pixels: bool = True
    # Whether it only leads up to the action, as scrolling to the target does. To repeat it would do no harm.
    is_preparation: bool = False
    # Whether it undoes a preparation, and so is sent even when the time is up.
    is_cleanup: bool = False
    # All the places that the pointer goes to, if the step needs nothing else. A browser may take it by its protocol.
    points: Sequence[Point] = ()


async def deliver(scene: Scene, step: Step) -> Delivery:
    """The next route is tried only when one did nothing at all, so nothing happens twice."""
    call, reasons = scene.call, []
    if call.deadline.is_overdue and call.sent.route and not call.sent.delivered and not step.is_cleanup:
        message = f"the time ran out after {call.deadline.elapsed_ms} ms, while the action was being prepared"
        raise timed_out(message, "Take a snapshot, or give a longer --timeout.")
    if not call.sent.route:  # a target or a prompt may have taken a while
        await wait_for_app(call, scene.window)
    await call.guard.wait_until_clear()
    if not call.sent.route:
        await require_same_document(call, scene.view)
    call.guard.show_cursor(scene.window, _cursor_point(scene, step.kind))
    for route in Route:
        if not call.options.allows(route):
            note(f"{route} skipped: {'--require-background' if call.options.tier == 'auto' else '--tier'} rules it out")
            continue
        try:
            async with as_active_window(scene, step.kind, route):
                delivery = await _send(scene, step, route)
        except Undelivered as why:
            note(f"{route} skipped: {why}")
            reasons.append(f"{route}: {why}")
            continue
        note(f"delivered via {route}: {step.kind}" + ", to prepare" * step.is_preparation)
        call.sent.record(route, is_preparation=step.is_preparation)
        return delivery
    what = f"{describe(scene.node)}: " + "; ".join(reasons or ["no route is allowed"])
    if step.by_input and source_for(call, scene.window, Route.FOREGROUND) and not call.options.allows(Route.FOREGROUND):
        needed = "the foreground" if call.options.allows(Route.BACKGROUND) else "keys or the pointer"
        raise DeskhandError(
            Code.FOREGROUND_REQUIRED,
            f"only {needed} can do this to {what}",
            "Leave out --require-background and --tier, or reach the same end another way.",
        )
    raise unsupported(f"nothing was sent to {what}", "See what it offers: get TARGET --property actions")


async def _send(scene: Scene, step: Step, route: Route) -> Delivery:
    call = scene.call
    if route is Route.ACCESSIBILITY:
        if not step.by_accessibility or scene.view.no_tree:
            raise Undelivered("it has no way to do this")
        delivery = await _begin(scene, step)
        await step.by_accessibility()
        return delivery
    by_page = None if _can(scene, route, step.kind) else await through_page(scene, step.points)
    source = by_page or source_for(call, scene.window, route)
    if not step.by_input or not source:
        raise Undelivered("it has no way to do this")
    if not by_page and not _can(scene, route, step.kind):
        _advise_once(call, scene.traits.background_advice)
        raise Undelivered(f"{scene.traits.toolkit} takes no {step.kind} events in the background")
    if route is Route.FOREGROUND:
        await require_screen(call)
        if not await call.backend.input.seat.wait_for_rest(Rest.FULL, 0):
            await scene.focus_watch.borrow_keyboard(borrows=False)
            await wait_for_rest(call, "this needs the foreground")
            await call.guard.wait_until_clear()
    async with (
        until_person_types(scene, route),
        source.visit(scene.window, time_left(at_least=_MIN_REST_WAIT)) as hands,
    ):
        if scene.element.text and not call.sent.route:
            await require_unmoved(call, scene.view, scene.element.text)
        if route is Route.FOREGROUND and not call.sent.route:
            await require_same_document(call, scene.view)
        sender = Sender(scene, route, source, hands, time.monotonic())
        try:
            if step.prepare:
                call.deadline.reserve(RESERVE_SECONDS)
                await step.prepare(sender)
                scene = scene.rebased(await _read_when_still(sender))
            delivery = await _begin(scene, step)
            await step.by_input(replace(sender, since=delivery.since))
        finally:
            call.sent.characters += hands.written
            if hands.pressed_any:
                call.sent.record(route, is_preparation=step.is_preparation)
    return delivery


class _Advised(set[str]):
    """A session's state: the advice that it has had."""


def _advise_once(call: Call, advice: str) -> None:
    if advice and advice not in (given := call.session.state(_Advised)):
        given.add(advice)
        call.session.notice = "\n".join(filter(None, [call.session.notice, advice]))


async def _read_when_still(sender: Sender) -> View:
    scene = sender.scene
    await sender.settle()
    # A page's tree follows its pixels by a moment, and nothing says whether there is anything to follow.
    async for _ in retry("the page's tree", 0, at_least=scene.traits.lag / 3 if scene.traits.web else 0):
        view = await read_window(scene.call, scene.window)
    return await read_until_same(view, lambda: read_window(scene.call, scene.window))


async def _begin(scene: Scene, step: Step) -> Delivery:
    pixels = caret = None
    if step.needs_pixels and not step.is_preparation:
        pixels = await try_capture(scene.call, scene.window)
        node = scene.node if scene.node is not scene.view.tree else scene.view.focused()
        has_text = node and node.role in _WITH_CARET and State.RECOGNIZED not in node.states
        if node and has_text and (state := await scene.accessibility.texts.text(node)):
            caret = node, state
    if scene.window.is_tab:
        await scene.call.desktop.tabs.begin(scene.window)
    scene.call.deadline.reserve(RESERVE_SECONDS)
    return Delivery(scene, time.monotonic(), pixels, caret)


def source_for(call: Call, window: Window, route: Route) -> Input | None:
    routes = call.backend.input
    if window.is_tab:
        return call.desktop.tabs if route is Route.BACKGROUND else None
    if call.options.tier == "synthetic":
        return need(routes.synthetic, "the synthetic route, which is macOS's")
    return routes.background if route is Route.BACKGROUND else routes.foreground


def _can(scene: Scene, route: Route, kind: InputKind) -> bool:
    return route is Route.FOREGROUND or kind in scene.traits.background or scene.call.options.tier == "synthetic"


def _cursor_point(scene: Scene, kind: InputKind) -> Point | None:
    """Where the person is shown the action. Keys with no target go to the element that has the focus."""
    session, view = scene.call.session, scene.view
    node = scene.node if scene.node is not view.tree else None
    if not node and kind is InputKind.KEYS:
        pending = session.window_state(scene.window).pending_focus
        node = view.same(pending) if pending else view.focused()
    box, aimed = node.bounds if node else None, session.screen.pointer
    return scene.element.point or (None if not box else aimed if aimed and box.holds(aimed) else box.center)
