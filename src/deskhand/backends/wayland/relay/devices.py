"""The background route: keys and a pointer that only one app hears."""

import contextlib
import functools
import os
from collections.abc import AsyncIterator, Sequence

from deskhand.backends.common.input.device import Barrier, Device
from deskhand.backends.common.input.hands import Composes
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.routes import BackgroundInput
from deskhand.backends.protocols import Activity, Hands, Input, Undelivered
from deskhand.backends.wayland.devices import BUTTONS
from deskhand.backends.wayland.own_keymap import OwnKeymapDevice
from deskhand.backends.wayland.relay.boards import RelayedBoard
from deskhand.backends.wayland.relay.client import Relay
from deskhand.backends.wayland.relay.windows import RelayedWindows, Twin
from deskhand.backends.x11.keyboard import check_keys
from deskhand.backends.x11.xkb import without_includes
from deskhand.model import Button, Point, Window, WindowKind
from deskhand.relay.orders import LONGEST_TEXT

_CATCH_UP_SECONDS = 2


@functools.lru_cache(8)
def _keymap_text(source: str) -> bytes:
    """An app may have no access to the files that a keymap includes."""
    return without_includes(source) + b"\0"


async def _begin(windows: RelayedWindows, twin: Twin) -> None:
    await windows.before_action(twin.window)
    if await twin.relay.ask("begin", windows.relays.bus_sockets()):
        # It was told of devices that it lacked, and asks for them as it reads that.
        await twin.relay.catch_up(_CATCH_UP_SECONDS)
        await twin.relay.catch_up(_CATCH_UP_SECONDS)


async def _release(relay: Relay, order: str, **arguments: object) -> None:
    """The press may have ended the app."""
    with contextlib.suppress(Undelivered):
        await relay.ask(order, (), **arguments)


class _RelayDevice(OwnKeymapDevice):
    inserts = LONGEST_TEXT // 4

    def __init__(self, windows: RelayedWindows, twin: Twin) -> None:
        super().__init__()
        self._windows = windows
        self._relay = twin.relay
        self._twin = twin
        # The window that a drag is on its way to, and the other app's relay once that has the drag.
        self._goal = twin
        self._carrier: Relay | None = None
        self._queued: list[tuple[int, bool, int]] = []

    def _targets(self, twin: Twin) -> list[Twin]:
        """The window and its pop-ups, front first. A key may have closed the window, and the rest then go on."""
        twins, own = self._windows.of_relay(twin.relay), twin.window
        own = own if any(each.window.id == own.id for each in twins) else next(iter(twins), twin).window
        found = [each for each in twins if each.window.id == own.id or each.window.kind is WindowKind.POPUP]
        return found or [twin]

    def send_keymap(self, source: str) -> None:
        with open(os.memfd_create("keymap"), "wb", buffering=0) as file:
            self._relay.tell("keymap", [file.fileno()], size=file.write(_keymap_text(source)))

    def send_key(self, key: int, down: bool, mask: int) -> None:
        self._queued.append((key, down, mask))

    async def flush(self) -> None:
        strokes, self._queued = self._queued, []
        if any(down for _, down, _ in strokes):
            await self._relay.ask("keys", window=self._targets(self._twin)[-1].number, strokes=strokes)
        elif strokes:
            await _release(self._relay, "keys", window=None, strokes=strokes)

    async def begin_insert(self) -> bool:
        *popups, own = self._targets(self._twin)
        if any(each.facts["is_menu"] for each in popups):  # keys would go to that
            return False
        return bool(await self._relay.ask("begin_text", window=own.number))

    async def insert(self, text: str) -> bool:
        return bool(await self._relay.ask("text", text=text))

    async def carry_to(self, window: Window) -> None:
        self._goal = self._windows.require(window)
        if self._carrier:
            self._carrier.tell("cancel_drag")
            self._carrier = None
        if self._goal.relay is not self._relay:
            await _begin(self._windows, self._goal)

    async def move(self, point: Point, held: Held) -> None:
        goal = self._goal
        if goal.relay is not self._relay:
            dragged = await self._relay.ask("lend_drag")
            if dragged and not self._carrier:
                await goal.relay.ask("take_drag", **dragged)
                self._carrier, goal.relay.dragged_from = goal.relay, self._relay
            goal = goal if self._carrier else self._twin
        targets = self._targets(goal)
        under = next((each for each in targets if each.window.bounds.holds(point)), targets[-1])
        places = [each.inside(point) for each in (under, *self._windows.of_relay(goal.relay))]
        is_outside = goal is not self._goal or not under.window.bounds.holds(point)
        await goal.relay.ask("move", places=places, is_outside=is_outside)

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        if down:
            await self.move(point, held)  # the person's pointer may have passed over the app
            await self._relay.ask("button", button=BUTTONS[button], down=True)
        else:
            await _release(self._carrier or self._relay, "button", button=BUTTONS[button], down=False)

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        await self.move(point, held)
        for axis, notches in enumerate((dy, dx)):
            for _ in range(abs(notches)):
                await self._relay.ask("wheel", axis=axis, step=1 if notches > 0 else -1)

    async def drain(self, seconds: float) -> None:
        for relay in filter(None, (self._carrier, self._relay)):
            await relay.catch_up(seconds)

    async def finish(self, held: Held, barrier: Barrier) -> None:
        if self._relay.state["has_focus"]:
            await barrier()  # the app is about to get the person's keymap back
        self._relay.tell("end")


class RelayedInput:
    """Apps that run without a relay are left to `other`."""

    check_keys = staticmethod(check_keys)

    def __init__(
        self,
        windows: RelayedWindows,
        activity: Activity,
        composes: Composes,
        other: Input,
        boards: Sequence[RelayedBoard],
    ) -> None:
        self._windows = windows
        self._activity = activity
        self._other = other
        self._boards = boards
        # Nothing need be saved: a relay releases all that a host held when the host goes.
        self._route = BackgroundInput(activity, self._open_device, check_keys, composes=composes)

    def visit(self, window: Window, seconds: float) -> contextlib.AbstractAsyncContextManager[Hands]:
        return (self._route if self._windows.twin(window) else self._other).visit(window, seconds)

    @contextlib.asynccontextmanager
    async def _open_device(self, window: Window, seconds: float) -> AsyncIterator[Device]:
        twin = self._windows.require(window)
        relay, device = twin.relay, _RelayDevice(self._windows, twin)
        await device.begin(window)
        await _begin(self._windows, twin)
        for board in self._boards:
            await board.show_to(relay)
        device.upload({})
        if await relay.ask("focus", window=twin.number):
            await relay.catch_up(seconds)
            await self._activity.catch_up(window, seconds)
        yield device

    async def release(self) -> None:
        await self._route.release()
        await self._other.release()
