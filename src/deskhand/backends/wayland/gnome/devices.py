"""The portal's input, made exact by what the extension knows and can do."""

import contextlib
from collections.abc import Mapping, Sequence

from deskhand.backends.atspi.dbus import get
from deskhand.backends.common.input.device import Barrier
from deskhand.backends.common.input.held import Held
from deskhand.backends.protocols import Undelivered
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.gnome.extension_client import Extension
from deskhand.backends.wayland.gnome.keymap import LayoutFile, assign
from deskhand.backends.wayland.portals.bus import CallFailed
from deskhand.backends.wayland.portals.devices import PortalDevices
from deskhand.backends.wayland.portals.session import PATH, Session
from deskhand.backends.x11.xkb import keysym
from deskhand.model import Point, failed
from deskhand.waiting import retry

_PORTAL_BACK_END = "org.freedesktop.impl.portal.desktop.gnome"
_ARRIVAL_SECONDS, _IBUS_SECONDS = 2, 5
_MODIFIER_KEYSYMS = range(0xFFE1, 0xFFEF)  # Shift_L to Hyper_R


class GnomeDevices(PortalDevices):
    def __init__(
        self, session: Session, compositor: Compositor, extension: Extension, environment: Mapping[str, str]
    ) -> None:
        super().__init__(session, compositor, advice="Run: deskhand doctor")
        self._extension = extension
        self._file = LayoutFile(environment)
        # The keycodes of the layout that stands in for the person's, if one does.
        self._borrowed: dict[str, int] | None = None
        # Keys pressed since the last `flush`, not counting modifiers.
        self._presses = 0

    async def flush(self) -> None:
        # The portal answers before its back end has passed an event on, and that one answers in order.
        with contextlib.suppress(CallFailed):
            await self._session.bus.call(
                _PORTAL_BACK_END, get(PATH, "org.freedesktop.impl.portal.RemoteDesktop", "version")
            )
        presses, self._presses = self._presses, 0
        state = await self._extension("keyboard", presses=presses, timeout=_IBUS_SECONDS * 1000)
        # Releasing keys and returning the keymap must go on. An extension from an older release does not say.
        if presses and state.get("stalled"):
            raise failed(
                "the input method (IBus) does not answer; keys may still arrive, without their modifiers",
                "Wait, then take a snapshot before you send more. If it goes on, ask the person to run: ibus restart",
            )

    async def _pointer(self) -> Point:
        return Point(*(await self._extension("state"))["pointer"])

    async def move(self, point: Point, held: Held) -> None:
        assert self._grant
        display = next((each for each in self._grant.layout if each.bounds.holds(point)), None)
        if display and display.scale == 1:
            await super().move(point, held)
        elif self._grant.stream_at(point):
            here = await self._pointer()
            await self.notify("PointerMotion", "dd", float(point.x - here.x), float(point.y - here.y))
        else:
            raise Undelivered("that point is on no display that the person shares")
        async for _ in retry("the pointer", 0, at_least=_ARRIVAL_SECONDS, interval=0.005):
            if await self._pointer() == point:
                return
        raise Undelivered("the pointer did not go to that point")

    async def prepare(self, keys: Sequence[str], barrier: Barrier) -> int:
        if not keys:
            return 0
        groups = await self.groups()
        if self._borrowed is None:
            state = await self._extension("keyboard")
            own = groups[state["group"] % len(groups)] if groups else {}
            if all(keysym(key) in own and not (state["caps"] and len(key) == 1) for key in keys):
                return len(keys)
        if self._borrowed is None or not self._ready(keys[0]):
            await barrier()
            await self._borrow(assign(key for key in keys if not _on_every_layout(key)))
        return next((index for index, key in enumerate(keys) if not self._ready(key)), len(keys))

    def _ready(self, key: str) -> bool:
        return key in (self._borrowed or ()) or _on_every_layout(key)

    async def _borrow(self, keycodes: dict[str, int]) -> None:
        self._borrowed = {}
        self._file.write(keycodes)
        try:
            await self._extension("borrowKeymap", layout=self._file.name)
        finally:
            self._file.remove()
        self._borrowed = keycodes

    def needs_modifier(self, key: str) -> bool:
        return self._borrowed is None and super().needs_modifier(key)

    async def strike(self, key: str, down: bool) -> None:
        self._presses += down and keysym(key) not in _MODIFIER_KEYSYMS
        if self._borrowed and key in self._borrowed:
            await self.notify("KeyboardKeycode", "iu", self._borrowed[key], int(down))
        else:
            await super().strike(key, down)

    async def finish(self, held: Held, barrier: Barrier) -> None:
        if self._borrowed is not None:
            try:
                await barrier()
            finally:
                self._borrowed = None
                await self._extension("returnKeymap")


def _on_every_layout(key: str) -> bool:
    return key in (" ", "Return", "Tab", "BackSpace", "Escape")
