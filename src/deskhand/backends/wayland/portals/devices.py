"""The person's keyboard and pointer, through the RemoteDesktop portal.

While a text field has the focus, GNOME Shell sends each key to IBus, and passes it to the app only when it comes back.
Nothing else waits for that: a change of focus or keymap, a click, and in mutter 43 a change of modifiers, all overtake
the key. Ctrl+K then arrives as K, and "aB" as "AB" (seen with GNOME Shell 43.9 and IBus 1.5.27). So `flush` also waits
for IBus, and must be called between a key's press and any of those.
"""

import contextlib
from collections.abc import Sequence
from typing import Any

from deskhand.backends.common.input.device import Barrier
from deskhand.backends.common.input.held import Held
from deskhand.backends.protocols import Undelivered
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.devices import BUTTONS, WaylandDevice
from deskhand.backends.wayland.portals.bus import CallFailed
from deskhand.backends.wayland.portals.session import REMOTE, Grant, Session, withheld
from deskhand.backends.wayland.processes import threads_idle
from deskhand.backends.x11.keyboard import MODIFIER_KEYS
from deskhand.backends.x11.xkb import first_levels, keysym
from deskhand.model import Button, Modifier, Point, Window
from deskhand.model.errors import not_on_this_platform
from deskhand.model.text import quote

_VERTICAL, _HORIZONTAL = 0, 1
# Mutter takes the first key that bears a keysym, and reaches only its plain, Shift and AltGr levels.
_LEVELS = 3
# Going to sleep is only a sign, and a key may be down meanwhile: give up before it repeats, by default after 0.5 s.
_IBUS_SECONDS = 0.3


class PortalDevices(WaylandDevice):
    def __init__(self, session: Session, compositor: Compositor, *, advice: str) -> None:
        self._session = session
        self._compositor = compositor
        self._advice = advice
        self._grant: Grant | None = None
        self._groups: list[dict[int, int]] | None = None

    async def begin(self, window: Window) -> None:
        await super().begin(window)
        grant = await self._session.grant(lambda grant: grant.devices)
        if not grant.devices:
            raise withheld("remote interaction")
        self._groups = None
        if grant is not self._grant:
            self._grant = grant
            await self._plug_in()

    async def _plug_in(self) -> None:
        """Each device is created at its first event, which is lost on a seat that had none of its kind."""
        await self.notify("PointerMotion", "dd", 0.0, 0.0)
        if not await self._compositor.keymap():
            for down in (True, False):
                await self._strike(keysym("Shift_L"), down)
        await self.flush()

    async def notify(self, what: str, signature: str, *words: Any) -> None:
        # One at a time: the portal takes each call on a thread of its own, and would mix their order.
        assert self._grant
        await self._session.call(self._grant, REMOTE, f"Notify{what}", "a{sv}" + signature, {}, *words)

    async def flush(self) -> None:
        """Wait, as far as can be known, until the compositor has passed on all that was sent."""
        await self._compositor.sync()
        # Only the shell knows which keys IBus still has. From outside, its processes going to sleep is the best sign.
        with contextlib.suppress(CallFailed):
            ibus = await self._session.bus.daemon("GetConnectionUnixProcessID", "org.freedesktop.IBus")
            await threads_idle(ibus, _IBUS_SECONDS)
            await self._compositor.sync()

    async def move(self, point: Point, held: Held) -> None:
        assert self._grant
        stream = self._grant.stream_at(point)
        if not stream:
            raise Undelivered("that point is on no display that the person shares")
        if any(each.scale != 1 and each.bounds.holds(point) for each in self._grant.layout):
            # The portal's documentation speaks of logical points, and GNOME takes them for the stream's pixels.
            raise not_on_this_platform("the portal cannot place a point on a scaled display", self._advice)
        offset = float(point.x - stream.area.x), float(point.y - stream.area.y)
        await self.notify("PointerMotionAbsolute", "udd", stream.node, *offset)
        await self.flush()

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        if down or self._session.current is self._grant:  # the end of a session releases all that it held
            await self.notify("PointerButton", "iu", BUTTONS[button], int(down))
            await self.flush()

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        for axis, notches in ((_VERTICAL, dy), (_HORIZONTAL, dx)):
            for _ in range(abs(notches)):
                await self.notify("PointerAxisDiscrete", "ui", axis, 1 if notches > 0 else -1)
        await self.flush()

    async def groups(self) -> list[dict[int, int]]:
        """By group, the keysyms that arrive as themselves, with their levels. Any other is silently dropped."""
        if self._groups is None:
            groups = first_levels(await self._compositor.keymap() or "")
            self._groups = [{symbol: level for symbol, level in each.items() if level < _LEVELS} for each in groups]
        return self._groups

    async def _strike(self, symbol: int, down: bool) -> None:
        await self.notify("KeyboardKeysym", "iu", symbol, int(down))

    async def prepare(self, keys: Sequence[str], barrier: Barrier) -> int:
        """Make the first so many keys ready for `strike`. No client is told which of the layouts is in use."""
        groups = await self.groups()
        for key in keys:
            if not groups or not all(keysym(key) in group for group in groups):
                differ = len(set(map(frozenset, groups))) > 1
                which = "one of the person's keyboard layouts" if differ else "the keyboard layout"
                raise not_on_this_platform(f"{which} lacks {quote(key)}, and the portal would drop it", self._advice)
        return len(keys)

    async def strike(self, key: str, down: bool) -> None:
        await self._strike(keysym(key), down)

    def needs_modifier(self, key: str) -> bool:
        """Whether the compositor may press Shift or AltGr along with this key."""
        return any(group.get(keysym(key)) for group in self._groups or ())

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None:
        if down or self._session.current is self._grant:
            await self.strike(MODIFIER_KEYS[modifier], down)
            if not down:  # after a press, what follows does that
                await self.flush()

    async def key(self, key: str, down: bool, held: Held) -> None:
        if down or self._session.current is self._grant:
            await self.strike(key, down)
            if down or not held.modifiers:
                await self.flush()

    async def text(self, text: str, held: Held) -> None:
        for index, key in enumerate(text):
            try:
                await self.strike(key, True)
                # The modifiers are about to change, at this key's release or at the next one's press.
                if any(map(self.needs_modifier, text[index : index + 2])):
                    await self.flush()
            finally:
                await self.strike(key, False)
        await self.flush()
