"""One input action: its target, the ladder of routes, and the evidence for its result."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from PIL.Image import Image

from deskhand.backends.protocols import (
    Accessibility,
    Disturbance,
    FocusWatch,
    Hands,
    Input,
    InputKind,
    Traits,
    Undelivered,
    need,
)
from deskhand.engine.act.reply import Effect, in_order, outcome
from deskhand.engine.call import Call
from deskhand.engine.locate.ocr_text import explain, still_there
from deskhand.engine.locate.targets import resolve, window_of
from deskhand.engine.observe import report as changes
from deskhand.engine.observe.read import look, note_idle_changes
from deskhand.engine.observe.screenshots import attach_screenshot, differ, glance
from deskhand.engine.observe.settle import settle
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.engine.view import Element, View
from deskhand.engine.windows import blocker, current, describe_window, require_screen, top_windows
from deskhand.model.diff import changed_ids
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.node import Node
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS
from deskhand.model.selector import Target
from deskhand.model.window import Window, WindowKind
from deskhand.waiting import retry

_CLOSING_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Wrong:
    """What was read back is not what was intended."""

    why: str


# Judges the window after the action. None: no more can be said than whether anything changed.
Check = Callable[[View], Awaitable[Effect | Wrong | None]]
ByHand = Callable[[Hands], Awaitable[None]]


@dataclass(slots=True)
class Action:
    call: Call
    element: Element
    traits: Traits
    courtesy: FocusWatch
    # The window, and the app's other windows, before anything was sent.
    before: View
    earlier: list[Window]
    # The lowest rung that delivered anything, and the one that is being tried.
    route: Route | None = None
    trying: Route | None = None
    began: float = field(default_factory=time.monotonic)
    # How much longer than the toolkit's lag a wrong value may take to come right.
    read_back_seconds: float = 2.0
    # How long the app must be quiet at the end, if it has only changed elements in place. None: as long as ever.
    brief_quiet: float | None = None
    # Whether the result may have to be judged by the window's pixels.
    needs_pixels: bool = True
    # False where no change in the app could show that it did just what was asked.
    provable: bool = True
    # Whether the app's end may be what was meant, as with a Quit button. Otherwise it has crashed, for all we know.
    may_end_app: bool = False
    notes: list[str] = field(default_factory=list)
    _pixels: Image | None = None
    _disturbed: set[Disturbance] | None = None

    @property
    def node(self) -> Node:
        return self.element.node

    @property
    def window(self) -> Window:
        return self.before.window

    @property
    def accessibility(self) -> Accessibility:
        return self.call.backend.accessibility

    def allows(self, route: Route) -> bool:
        options = self.call.options
        tier = Route.BACKGROUND if options.tier == "synthetic" else options.tier
        return tier in ("auto", route) and not (options.require_background and route is Route.FOREGROUND)

    def can(self, skill: InputKind) -> bool:
        """Whether the route that is being tried can do this."""
        return (
            self.trying is Route.FOREGROUND or skill in self.traits.background or self.call.options.tier == "synthetic"
        )

    def prefers_hands(self, skill: InputKind) -> bool:
        """Whether sent events may be used for this, so that a rougher stand-in through accessibility is not needed."""
        return skill in self.traits.background and self.allows(Route.BACKGROUND)

    def input_for(self, route: Route) -> Input | None:
        if self.call.options.tier == "synthetic":
            return need(self.call.backend.input.synthetic, "the synthetic route, which is macOS's")
        return self.call.backend.input.background if route is Route.BACKGROUND else self.call.backend.input.foreground

    async def deliver(
        self,
        quietly: Callable[[], Awaitable[None]] | None = None,
        by_hand: ByHand | None = None,
        skill: InputKind = InputKind.CLICK,
    ) -> None:
        """Take the first route that delivers. The next is tried only when one did nothing at all."""
        await self.call.guard.wait_until_clear()
        self.call.guard.show_cursor(self.window, self._landing(skill))
        reasons = []
        for route in Route:
            if not self.allows(route):
                continue
            self.trying = route
            try:
                await self._take(route, quietly, by_hand, skill)
            except Undelivered as why:
                reasons.append(f"{route}: {why}")
                continue
            self.route = self.call.sent.route = max(route, self.route or route, key=list(Route).index)
            return
        what = f"{describe(self.node)}: " + "; ".join(reasons or ["no route is allowed"])
        if by_hand and self.call.backend.input.foreground and not self.allows(Route.FOREGROUND):
            raise DeskhandError(
                Code.FOREGROUND_REQUIRED, f"only the foreground can do this to {what}",
                "Leave out --require-background and --tier, or reach the same end another way.",
            )  # fmt: skip
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"nothing was sent to {what}",
            "See what it offers: get TARGET --property actions",
        )

    def _landing(self, skill: InputKind) -> Point | None:
        """Where the person is shown the action. Keys with no target go to the element that has the focus."""
        node: Node | None = self.node
        if node is self.before.tree:
            meant = self.call.session.memory(self.window).meant_focus
            node = (self.before.same(meant) if meant else self.before.focused()) if skill is InputKind.KEYS else None
        box, aimed = node.bounds if node else None, self.call.session.screen.pointer
        return self.element.point or (None if not box else aimed if aimed and box.holds(aimed) else box.center)

    async def _take(
        self, route: Route, quietly: Callable[[], Awaitable[None]] | None, by_hand: ByHand | None, skill: InputKind
    ) -> None:
        if route is Route.ACCESSIBILITY:
            if not quietly or self.before.problem:
                raise Undelivered("it has no way to do this")
            await self.mark()
            return await quietly()
        source = self.input_for(route)
        if not by_hand or not source:
            raise Undelivered("it has no way to do this")
        if not self.can(skill):
            raise Undelivered(f"{self.traits.toolkit} takes no {skill} events in the background")
        if route is Route.FOREGROUND:
            await require_screen(self.call)
        async with source.visit(self.window, max(self.call.deadline.left, 1)) as hands:
            if self.element.text and not self.route:
                await still_there(self.call, self.before, self.element.text)
            await self.mark()
            try:
                return await by_hand(hands)
            finally:
                self.call.sent.characters += hands.written

    async def before_menu(self) -> None:
        """An open menu gets the keyboard, and would take what the person is typing for commands."""
        if not self.before.popups and not await self.call.backend.input.seat.wait_for_rest(
            max(self.call.deadline.left, 1)
        ):
            raise DeskhandError(
                Code.TIMEOUT,
                "this opens a menu, and the person did not pause; nothing was sent",
                "Wait for the person, or give a longer --timeout.",
            )

    async def mark(self) -> None:
        """What changes from here on is the action's doing."""
        self._pixels = await glance(self.call, self.window) if self.needs_pixels else None
        self.began = time.monotonic()

    async def rebase(self, view: View | None = None) -> None:
        """Set aside what a preparing step has changed, such as scrolling or opening a menu."""
        view = view or await look(self.call, self.window)
        memory = self.call.session.memory(self.window)
        if memory.baseline is None:
            changes.since_baseline(self.call, self.before)
        self.before = view

    async def look(self) -> View | None:
        """The window now, or None if it has closed."""
        # A closing window loses its tree before it goes.
        async for _ in retry("WHAT", at_least=_CLOSING_SECONDS if not self.before.blind else 0):
            window = await current(self.call, self.window.id)
            view = await look(self.call, window) if window else None
            if not view or not view.blind:
                return view
        return view if await current(self.call, self.window.id) else None

    async def settle(self) -> bool:
        return await settle(self.call, self.window, self.began)

    async def finish(self, check: Check | None = None, **extra: Any) -> Result:
        """Wait for the effect, put the person's things back, and say what happened."""
        try:
            effect, after = await self._judge(check)
            lines = await changes.report(self.call, self.before, after, self.earlier)
        except DeskhandError as error:
            if error.code is not Code.APP_NOT_RESPONDING:
                raise
            effect, lines, after = Effect.UNCONFIRMED, [], None
            self.notes.append(f"it was delivered, but {error.message}. Do not send it again before a snapshot")
        # Something changed that is no proof of this action, and may be its doing all the same.
        if effect is Effect.NO_CHANGE and after and changed_ids(self.before.tree, after.tree):
            effect = Effect.UNCONFIRMED
        if effect is Effect.CONFIRMED and not self.provable:
            effect = Effect.UNCONFIRMED
        if isinstance(effect, Wrong) and self.window.minimized and after and after.window.minimized:
            self.notes.append(f"a minimized window's tree may lag. So far: {effect.why}")
            effect = Effect.UNCONFIRMED
        if isinstance(effect, Wrong):
            seen = "".join(f"\n{line}" for line in lines[:20])
            raise DeskhandError(Code.ACTION_FAILED, effect.why + seen, "Take a snapshot, and correct it from there.")
        return await self.result(effect, lines, **extra)

    async def _judge(self, check: Check | None) -> tuple[Effect | Wrong, View | None]:
        if not await settle(self.call, self.window, self.began, self.brief_quiet):
            raise DeskhandError(Code.APP_NOT_RESPONDING, "the app has not taken it in yet", "Wait.")
        began = time.monotonic()
        async for _ in retry("WHAT", at_least=self.traits.lag + self.read_back_seconds):
            after = await self.look()
            if check and not after and not self.may_end_app and not await changes.family(self.call, self.window):
                self.notes.append("the app ended before the change was read back")
                return Effect.UNCONFIRMED, None
            verdict = await check(after) if check and after else None
            if verdict is None and await self._something_happened(after):
                verdict = Effect.CONFIRMED
            # A dialog may do its work before it goes.
            grace = _CLOSING_SECONDS if verdict is None and self.window.kind is WindowKind.DIALOG else 0
            waited = time.monotonic() - began > self.traits.lag + grace
            if verdict is Effect.CONFIRMED or (waited and not isinstance(verdict, Wrong)):
                break
        if verdict is None:
            verdict = Effect.UNCONFIRMED if await self._may_have_changed() else Effect.NO_CHANGE
        return verdict, after

    async def windows_changed(self) -> bool:
        now = await changes.family(self.call, self.window)
        return {window.id for window in now} != {window.id for window in self.earlier}

    async def _something_happened(self, after: View | None) -> bool:
        return after is None or await self.windows_changed() or changes.shows_effect(self.call, self.before, after)

    async def _may_have_changed(self) -> bool:
        """The tree shows nothing. Whether the pixels do, or cannot be seen."""
        box = self.window.bounds
        own = self.node.bounds if self.node.role in CONTROLS else None  # a button draws its own press
        ignored = own.grown(4, 4, 4, 4).moved(-box.x, -box.y) if own else None
        return self._pixels is None or differ(self._pixels, await glance(self.call, self.window), ignored)

    async def put_back(self) -> set[Disturbance]:
        if self._disturbed is None:
            self._disturbed = await self.courtesy.finish()
        return self._disturbed

    async def result(self, effect: Effect, lines: list[str], **extra: Any) -> Result:
        extra |= {"note": "; ".join(dict.fromkeys(self.notes))} if self.notes else {}
        result = outcome(effect, self.route or Route.ACCESSIBILITY, lines, await self.put_back(), **extra)
        if self.call.options.screenshot and (window := await _still_open(self.call, self.window)):
            await attach_screenshot(self.call, window, result)
        return result


async def _still_open(call: Call, window: Window) -> Window | None:
    last = call.session.last_window or window
    return await current(call, last.id) or await current(call, last.owner or window.id)


@asynccontextmanager
async def acting(call: Call, target: Target | None, *, on_frame: bool = False) -> AsyncIterator[Action]:
    """Take the app's turn, wait for the target, and watch over the person until the end.

    What is done `on_frame`, such as moving a window, is not kept out by a modal dialog.
    """
    async with call.desktop.input_lock((await window_of(call, target)).pid):
        call.deadline.restart()  # time in the queue is not time spent waiting for the target
        element = await resolve(call, target, to_act=True)
        window = element.view.window
        if not on_frame and (dialog := blocker(window, await top_windows(call))):
            raise DeskhandError(
                Code.ACTION_FAILED,
                f"{describe_window(dialog)} keeps input from {describe_window(window)}; nothing was sent",
                f"Finish or cancel the dialog first: snapshot --window {dialog.id}",
            )
        call.session.refs.reserve()
        note_idle_changes(call, element.view)
        await call.backend.activity.follow(window)
        traits, earlier = await call.backend.apps.traits(window), await changes.family(call, window)
        action = Action(call, element, traits, await call.backend.input.seat.protect(window), element.view, earlier)
        try:
            if call.tracer:
                meant = call.session.memory(window).meant_focus
                view = element.view
                await call.tracer.acting(
                    element, (view.same(meant) if meant and not view.popups else None) or view.focused()
                )
            yield action
        except DeskhandError as error:
            if element.text:
                explain(error, element.text, element.node)
            if disturbed := await action.put_back():
                error.message += f"\ndisturbed: {', '.join(in_order(disturbed))}"
            raise
        finally:
            await action.put_back()
