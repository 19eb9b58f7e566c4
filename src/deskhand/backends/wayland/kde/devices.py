"""The person's keyboard and pointer, through the portal and libei.

libei sends keys by their place, so it types only what a layout has. Any other character goes by the portal's
NotifyKeyboardKeysym, for which KWin swaps the keymap for one key (from 6.5). A session that uses libei may not make
that call, so it takes a second session, which the person's remembered yes also starts. Two kinds of app miss such a
key. Chromium drops it, since no real keyboard has that key, and gets the character's number. For X apps see x_keys.py.
"""

import contextlib
import itertools
from collections import ChainMap
from collections.abc import Mapping, Sequence

from deskhand.backends.atspi.dbus import get
from deskhand.backends.common.input.device import Barrier
from deskhand.backends.common.input.held import Held
from deskhand.backends.protocols import Undelivered
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.devices import BUTTONS, WaylandDevice
from deskhand.backends.wayland.kde import layouts
from deskhand.backends.wayland.kde.x_keys import XKeys
from deskhand.backends.wayland.parts import Shell
from deskhand.backends.wayland.portals.bus import CallFailed
from deskhand.backends.wayland.portals.libei import Sender
from deskhand.backends.wayland.portals.session import PATH, REMOTE, Grant, Session, withheld
from deskhand.backends.x11.keyboard import MODIFIER_KEYS
from deskhand.backends.x11.xkb import keysym
from deskhand.model import Button, DeskhandError, Modifier, Point, Window, invalid
from deskhand.model.errors import not_on_this_platform
from deskhand.model.text import quote

_BACK_END = "org.freedesktop.impl.portal.desktop.kde"
_CAPS_LOCK = 2
_UNICODE_ENTRY = ("Control_L", "Shift_L", "u")
_ADVICE = "Use set-value on the field."


async def _with_devices(session: Session) -> Grant:
    grant = await session.grant(lambda grant: grant.devices)
    if not grant.devices:
        raise withheld("remote interaction")
    return grant


class KWinDevices(WaylandDevice):
    _sender: Sender

    def __init__(
        self, session: Session, for_keysyms: Session | None, compositor: Compositor, shell: Shell, x_keys: XKeys
    ) -> None:
        self._shell = shell
        self._x_keys = x_keys
        self._is_of_x = False
        self._session = session
        self._for_keysyms = for_keysyms
        self._compositor = compositor
        self._grant: Grant | None = None
        # Within a visit: the layout that the person had, and the one in use.
        self._their_layout: int | None = None
        self._layout = 0
        self._caps_suspended = False
        # By keysym, the keys that went down for it.
        self._down: dict[int, list[int]] = {}

    async def begin(self, window: Window) -> None:
        await super().begin(window)
        self._is_of_x = bool(self._shell.x11_id(window))
        if self._grant and self._grant is self._session.current and not self._sender.connected:
            await self._session.close()  # a session gives only one socket
        grant = await _with_devices(self._session)
        if grant is not self._grant:
            self._sender = Sender(await self._session.call(grant, REMOTE, "ConnectToEIS", "a{sv}", {}))
            self._grant, self._down = grant, {}
            grant.on_end.append(self._sender.close)
        await self._sender.wait_for_devices()

    async def _flush(self) -> None:
        """KWin has one thread. By its second answer it has read what was waiting on any socket at the first."""
        await self._compositor.sync()
        await self._compositor.sync()
        self._sender.dispatch()

    async def move(self, point: Point, held: Held) -> None:
        if not self._grant or not any(each.bounds.holds(point) for each in self._grant.layout):
            raise Undelivered("that point is on no display")
        self._sender.move(point)
        await self._flush()

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        if down or self._sender.connected:
            self._sender.button(BUTTONS[button], down)
            await self._flush()

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        for (across, down), notches in (((0, 1), dy), ((1, 0), dx)):
            step = 1 if notches > 0 else -1
            for _ in range(abs(notches)):
                self._sender.wheel(across * step, down * step)
                await self._flush()

    @property
    def _layouts(self) -> list[layouts.Layout]:
        return layouts.layouts_of(self._sender.keymap)

    @property
    def _keys(self) -> Mapping[int, tuple[int, ...]]:
        return ChainMap(self._layouts[self._layout % len(self._layouts)], self._x_keys.borrowed)

    def _layout_for(self, key: str) -> int | None:
        """The one in use, if that has the key."""
        having = [index for index, layout in enumerate(self._layouts) if keysym(key) in layout]
        return self._layout if self._layout in having else next(iter(having), None)

    async def prepare(self, keys: Sequence[str], barrier: Barrier) -> int:
        if wrong := [key for key in keys if not keysym(key)]:
            raise invalid(f"{quote(wrong[0])} cannot be typed", "Leave that character out.")
        if not keys:
            return 0
        if self._their_layout is None:
            self._layout = self._their_layout = await layouts.current(self._session.bus)
        lacking = [key for key in keys if self._layout_for(key) is None]
        if lacking and self._is_of_x:
            await self._x_keys.borrow(lacking, barrier)
        if (wanted := self._layout_for(keys[0])) is not None:
            await self._switch(wanted)
        return max(1, len(list(itertools.takewhile(lambda key: keysym(key) in self._keys, keys))))

    async def _switch(self, layout: int) -> None:
        if layout != self._layout:
            await layouts.switch(self._session.bus, layout)
            self._layout = layout

    async def _suspend_caps_lock(self) -> None:
        if self._sender.locked is None:
            await self._tap("Shift_L")  # makes KWin say
        if (self._sender.locked or 0) & _CAPS_LOCK and keysym("Caps_Lock") in self._keys:
            self._caps_suspended = True
            await self._tap("Caps_Lock")

    async def _restore_caps_lock(self) -> None:
        suspended, self._caps_suspended = self._caps_suspended, False
        if suspended and self._sender.connected:
            await self._tap("Caps_Lock")

    async def _tap(self, key: str) -> None:
        self._strike(key, True)
        self._strike(key, False)
        await self._flush()

    def _strike(self, key: str, down: bool) -> None:
        symbol = keysym(key)
        if down:
            *levels, last = self._keys[symbol]
            held = set(itertools.chain(*self._down.values()))
            self._down[symbol] = [*(code for code in levels if code not in held), last]
        for code in self._down[symbol] if down else reversed(self._down.pop(symbol, [])):
            if down or self._sender.connected:
                self._sender.key(code, down)

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None:
        if keysym(MODIFIER_KEYS[modifier]) not in self._keys:
            raise Undelivered(f"the layout has no {modifier} key")
        self._strike(MODIFIER_KEYS[modifier], down)
        await self._flush()

    async def key(self, key: str, down: bool, held: Held) -> None:
        if not down:
            self._strike(key, False)
            await self._restore_caps_lock()
        elif keysym(key) in self._keys:
            if len(key) == 1:
                await self._suspend_caps_lock()
            self._strike(key, True)
        elif held.modifiers:
            raise _lacks(key, "KWin would type it without the modifiers")
        else:
            await self._suspend_caps_lock()
            await self._type_lacking(key)
        await self._flush()

    async def text(self, text: str, held: Held) -> None:
        try:
            await self._suspend_caps_lock()
            for key in text:
                if keysym(key) in self._keys:
                    self._strike(key, True)
                    self._strike(key, False)
                else:
                    await self._type_lacking(key)
        finally:
            await self._restore_caps_lock()
        await self._flush()

    async def _type_lacking(self, key: str) -> None:
        latin = self._layout_for("u")
        if len(key) > 1 or latin is None or not self.needs_unicode_entry():
            await self._type_by_keysym(key)
            return
        await self._switch(latin)
        for down, keys in ((True, _UNICODE_ENTRY), (False, _UNICODE_ENTRY[::-1])):
            for each in keys:
                self._strike(each, down)
        for each in f"{ord(key):x} ":
            self._strike(each, True)
            self._strike(each, False)

    async def _type_by_keysym(self, key: str) -> None:
        if not (session := self._for_keysyms):
            raise _lacks(key, "KWin types such keys only from version 6.5")
        grant = await _with_devices(session)
        # KWin releases the key by itself, and then loads the person's keymap anew, with its first layout in use.
        self._layout = 0
        await session.call(grant, REMOTE, "NotifyKeyboardKeysym", "a{sv}iu", {}, keysym(key), 1)
        # The portal answers before its back end has the key. That one answers in order, and sends when it is next idle.
        with contextlib.suppress(CallFailed):
            for _ in range(2):
                await session.bus.call(_BACK_END, get(PATH, "org.freedesktop.impl.portal.RemoteDesktop", "version"))
        await self._flush()

    async def finish(self, held: Held, barrier: Barrier) -> None:
        theirs, self._their_layout = self._their_layout, None
        try:
            await self._x_keys.give_back(barrier)
        finally:
            if theirs is not None:
                await self._switch(theirs)


def _lacks(key: str, why: str) -> DeskhandError:
    return not_on_this_platform(f"the keyboard layout lacks {quote(key)}, and {why}", _ADVICE)
