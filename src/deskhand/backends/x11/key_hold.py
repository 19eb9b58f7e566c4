"""Holding back the person's keys while an agent's app has their keyboard, and passing them on afterwards.

An open menu grabs the master keyboard, so nobody else can. But each physical keyboard can be grabbed by itself, which
detaches it from the master: its keys then come to us alone. They are sent again through XTEST once the person has the
focus back. The grabs end with our connection, so a killed host leaves no keyboard detached.
"""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

from xcffib import xinput, xproto, xtest

from deskhand.backends.x11.connection import Connection, data

_KEY_PRESS, _KEY_RELEASE = 2, 3
_KEYS = xinput.XIEventMask.KeyPress | xinput.XIEventMask.KeyRelease
_MASTER_KEYBOARD = 3


class KeyHold:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self._input, self._xtest = x.extension(xinput), x.extension(xtest)
        self.available = bool(self._input and self._xtest)
        self._devices: list[int] = []
        # XTEST's keyboard. A person on VNC types through it, as we do.
        self._shared: list[int] = []
        # Each keycode, with whether it went down.
        self._events: list[tuple[int, bool]] = []
        # By keycode, the keyboard that it was last pressed on.
        self._sources: dict[int, int] = {}
        # The keys that were passed on while the person had them down, and that we must release when they do.
        self.still_down: set[int] = set()
        # When the first and the latest key that wait were pressed.
        self.first_key: float | None = None
        self.last_key = 0.0
        x.listeners.append(self._on_event)

    @property
    def keys_down(self) -> list[int]:
        return [keycode for keycode, down in dict(self._events).items() if down]

    async def begin(self) -> None:
        if self._devices or not self.available:
            return
        listed = self._input.XIQueryDevice(xinput.Device.All).reply().infos
        keyboards = [
            each
            for each in listed
            if each.type == xinput.DeviceType.SlaveKeyboard and each.attachment == _MASTER_KEYBOARD and each.enabled
        ]
        self._devices = [each.deviceid for each in keyboards]
        self._shared = [each.deviceid for each in keyboards if b"XTEST" in each.name.buf()]
        self._grab(self._devices)
        self._x.raw.flush()

    def _grab(self, devices: list[int]) -> None:
        mode = xproto.GrabMode.Async
        for device in devices:
            self._input.XIGrabDevice(self._x.root, 0, 0, device, mode, mode, False, 1, [_KEYS]).discard_reply()

    def _ungrab(self, devices: list[int]) -> None:
        for device in devices:
            self._input.XIUngrabDevice(xproto.Time.CurrentTime, device)

    @contextlib.contextmanager
    def letting_through(self) -> Iterator[None]:
        """For keys of our own. Nothing may wait inside it."""
        if not self._devices:
            yield
            return
        self._x.core.GrabServer()  # or another client's key could slip in
        self._ungrab(self._shared)
        try:
            yield
        finally:
            self._grab(self._shared)
            self._x.core.UngrabServer()
            self._x.raw.flush()

    def fake(self, keycode: int, down: bool) -> None:
        self._xtest.FakeInput(_KEY_PRESS if down else _KEY_RELEASE, keycode, 0, 0, 0, 0, 0)

    def _on_event(self, event: Any) -> None:
        if not isinstance(event, xinput.KeyPressEvent | xinput.KeyReleaseEvent):
            return
        down = isinstance(event, xinput.KeyPressEvent)
        if event.flags & xinput.KeyEventFlags.KeyRepeat:
            return
        if down or event.detail in self.keys_down:
            self._events.append((event.detail, down))
            self._sources[event.detail] = event.sourceid
            self.last_key = time.monotonic()
            self.first_key = self.first_key or self.last_key
        else:  # it went down before the hold began, and would repeat
            with self.letting_through():
                self.fake(event.detail, False)

    def follow_releases(self) -> None:
        for keycode in list(self.still_down):
            # The keys are the first class of a device's state, after a header of four bytes.
            keys = data(self._input.QueryDeviceState(self._sources[keycode]))[4:36]
            if not int.from_bytes(keys, "little") >> keycode & 1:
                self.still_down.remove(keycode)
                with self.letting_through():
                    self.fake(keycode, False)
                self._x.raw.flush()

    async def end(self) -> None:
        """Pass the keys on to whatever has the focus now."""
        if not self._devices or self._x.lost:
            return
        x = self._x
        x.core.GrabServer()
        try:
            devices, self._devices = self._devices, []
            self._ungrab(devices)
            x.sync()  # brings the last of the keys
            for keycode in self.keys_down:
                self.fake(keycode, False)  # or XTEST's keyboard may take the press for a repeat
            for keycode, down in self._events:
                self.fake(keycode, down)
            self.still_down |= {keycode for keycode in self.keys_down if self._sources[keycode] not in self._shared}
        finally:
            self._events, self.first_key = [], None
            x.core.UngrabServer()
            x.raw.flush()
