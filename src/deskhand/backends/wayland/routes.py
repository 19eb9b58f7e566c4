"""Real input through the person's seat, in a short visit; and sent events, which only X apps take."""

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator, Awaitable, Sequence

from deskhand.backends.common.input import refusals
from deskhand.backends.common.input.focus_keeper import Visit
from deskhand.backends.common.polling import poll
from deskhand.backends.linux import toolkits
from deskhand.backends.protocols import Hands, Undelivered
from deskhand.backends.wayland.activity import WaylandActivity, calm, pages_calm
from deskhand.backends.wayland.parts import Devices
from deskhand.backends.wayland.seat import WaylandSeat
from deskhand.backends.wayland.windows import WaylandWindows, outline
from deskhand.backends.wayland.xwayland import XWayland
from deskhand.backends.x11.keyboard import Keyboard
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.keys import Button, Chord, Modifier
from deskhand.model.window import Window, WindowKind

_ACTIVATE_SECONDS, _RAISE_SECONDS = 3, 0.3
# Characters sent before waiting for the app. A compositor ends an app that falls too far behind in reading.
_BURST = 64
_PATIENCE = 10
# Two commands that click one spot are two clicks, so the second waits this long.
_DOUBLE_CLICK_SECONDS = 0.52


class SentInput:
    def __init__(self, xwayland: XWayland) -> None:
        self._xwayland = xwayland

    def check_keys(self, chords: Sequence[Chord]) -> None:
        Keyboard.check(chords)

    def visit(self, window: Window, seconds: float) -> contextlib.AbstractAsyncContextManager[Hands]:
        twin, x = self._xwayland.twin(window), self._xwayland.x
        if not twin or not x:
            raise Undelivered("a Wayland app takes input from the person's seat alone")
        if twin.bounds != window.bounds:
            raise Undelivered("X and the compositor do not agree on where the window is")
        return x.background.visit(twin, seconds)

    async def release(self) -> None:
        if self._xwayland.x and not self._xwayland.x.connection.lost:
            await self._xwayland.x.background.release()


class SeatInput:
    def __init__(self, devices: Devices, windows: WaylandWindows, activity: WaylandActivity, seat: WaylandSeat) -> None:
        self.devices = devices
        self.windows = windows
        self.activity = activity
        self.seat = seat
        self.last_click: tuple[object, Point | None, float] | None = None
        self._turn = asyncio.Lock()

    def check_keys(self, chords: Sequence[Chord]) -> None:
        Keyboard.check(chords)

    @contextlib.asynccontextmanager
    async def visit(self, window: Window, seconds: float) -> AsyncIterator[Hands]:
        async with self._turn:
            await self.devices.ready(seconds)
            if not await self.seat.wait_for_rest(seconds):
                raise refusals.no_pause()
            hands = _RealHands(self, window, await self.seat.begin_visit(window))
            await self._enter(window)
            try:
                yield hands
            finally:
                await hands.let_go()
                await self.activity.catch_up(window, seconds)
                await self.devices.done()

    async def _enter(self, window: Window) -> None:
        async def in_front() -> bool:
            # An open menu has the keyboard and the pointer already, and would close.
            now = await self.windows.windows()
            in_app = any(each.focused and each.pid == window.pid for each in now)
            return (in_app and self.seat.menu_open(window.pid)) or any(
                each.id == window.id and each.focused and not each.minimized for each in now
            )

        if not await in_front():
            try:
                await self.windows.activate(window)
            except DeskhandError as error:
                if error.code is not Code.PLATFORM_NOT_SUPPORTED:
                    raise
                raise Undelivered(f"the window lacks the focus, and {error.message}") from None
            if not await poll(in_front, _ACTIVATE_SECONDS):
                raise Undelivered("the compositor did not give the window the focus")
            for watch in self.seat.watches:
                await watch.look()
        # It may also have new devices to take notice of.
        await self.activity.catch_up(window, _ACTIVATE_SECONDS)

    async def release(self) -> None:
        while self.seat.held:
            await self.devices.button(self.seat.held.pop(), False)

    async def close(self) -> None:
        with contextlib.suppress(DeskhandError):
            await self.release()


class _RealHands:
    def __init__(self, route: SeatInput, window: Window, visit: Visit) -> None:
        self.written = 0
        self._route = route
        self._devices = route.devices
        self._window = window
        self._visit = visit
        self._down: list[Chord] = []
        self._pressed_any = False

    async def _send(self, event: Awaitable[None], *, press: bool = True) -> None:
        self._pressed_any |= press
        try:
            await event
        finally:
            self._route.seat.last_own_input = time.monotonic()

    async def move(self, point: Point) -> None:
        if not self._window.placed:
            why = "this desktop does not say where the window is"
            raise refusals.cannot_go_on(why, "Use keys.", pressed_any=self._pressed_any)
        if not self._route.seat.held and not await poll(lambda: self._reaches(point), _RAISE_SECONDS):
            raise refusals.out_of_reach(pressed_any=self._pressed_any)
        self._visit.moved_to = point
        await self._send(self._devices.move(point), press=False)

    async def _reaches(self, point: Point) -> bool:
        if await self._route.seat.intercepts(point):
            return False
        windows, window = self._route.windows, self._window
        top = next((each for each in await windows.shown() if outline(each).holds(point)), None)
        own = top and (top.id == window.id or (top.kind is WindowKind.POPUP and top.pid == window.pid))
        return bool(own and any(display.bounds.holds(point) for display in await windows.displays()))

    async def button(self, button: Button, down: bool) -> None:
        route, point = self._route, self._visit.moved_to
        if down and route.last_click and route.last_click[0] is not self and route.last_click[1] == point:
            await asyncio.sleep(route.last_click[2] + _DOUBLE_CLICK_SECONDS - time.monotonic())
        (route.seat.held.add if down else route.seat.held.discard)(button)
        await self._send(self._devices.button(button, down))
        route.last_click = self, point, time.monotonic()

    async def wheel(self, dx: int, dy: int) -> None:
        await self._send(self._devices.wheel(dx, dy))

    async def key(self, chord: Chord, down: bool) -> None:
        if down:
            await self._require_focus()
        (self._down.append if down else self._down.remove)(chord)
        await self._send(self._devices.key(chord, down))

    async def write(self, text: str) -> None:
        paced = len(text) > _BURST and toolkits.by_libraries(self._window.pid).web
        for start in range(0, len(text), _BURST):
            if start:
                await self._taken()
                # A page that never rests is waited for only once.
                paced = paced and await pages_calm(self._window.pid, _PATIENCE)
            await self._require_focus()
            self.written += len(piece := text[start : start + _BURST])
            await self._send(self._write(piece))

    async def _write(self, text: str) -> None:
        """Chromium cuts a key's character to 16 bits, but takes any by its number after ctrl+shift+u."""
        by_number = max(text) > "\uffff" and toolkits.by_libraries(self._window.pid) is toolkits.CHROMIUM
        for index, run in enumerate(re.split("([\U00010000-\U0010ffff])", text) if by_number else [text]):
            if index % 2:
                for down in (True, False):
                    await self._devices.key(Chord("u", (Modifier.CTRL, Modifier.SHIFT)), down)
            if run:
                await self._devices.write(f"{ord(run):x} " if index % 2 else run, self._taken)

    async def _taken(self) -> None:
        window = self._window
        await calm(window.pid, _PATIENCE)
        if not await self._route.activity.catch_up(window, _PATIENCE):
            raise refusals.stalled(window)

    async def _require_focus(self) -> None:
        """The person may have taken it, or the key before may have been the compositor's."""

        async def has_it() -> bool:
            own = [each for each in await self._route.windows.windows() if each.pid == self._window.pid]
            return any(each.focused for each in own)

        if not await poll(has_it, _RAISE_SECONDS):
            raise refusals.focus_lost()

    async def let_go(self) -> None:
        for chord in self._down[::-1]:
            await self.key(chord, False)
