"""Holding back the person's keys while an agent's app has their keyboard, and passing them on afterwards.

An input method may grab the keyboard, ahead of any window or menu. It then gets the keys of every keyboard but its own
virtual one. So deskhand is the seat's input method for as long as a hold lasts. The grab ends with our connection, so
a killed host leaves the keyboard free. A seat has one input method: if the person runs their own, nothing is held.
"""

import asyncio
import os
import time
from typing import Any

from deskhand.backends.wayland.compositor import Compositor, add_handlers
from deskhand.backends.wayland.wlroots.devices import Keystroke, VirtualDevices
from deskhand.backends.wayland.wlroots.interfaces import INPUT_METHODS


class KeyHold:
    def __init__(self, compositor: Compositor, devices: VirtualDevices) -> None:
        self.first_key: float | None = None
        self.last_key = 0.0
        self._compositor = compositor
        self._devices = devices
        self._method: Any = None
        self._grab: Any = None
        self._is_refused = False
        self._lock = asyncio.Lock()
        self._keymap, self._modifiers = b"", (0, 0, 0, 0)
        self._waiting: list[Keystroke] = []

    async def begin(self) -> None:
        compositor = self._compositor
        async with self._lock:
            if self._grab or self._is_refused or compositor.lost:
                return
            if not self._method:
                self._method = compositor.bind(INPUT_METHODS).get_input_method(compositor.seat)
                add_handlers(self._method, unavailable=lambda: setattr(self, "_is_refused", True))
            # An input method that was refused gets no grab, and to release that would end our connection.
            await compositor.sync()
            if not self._is_refused:
                self._grab = self._method.grab_keyboard()
                add_handlers(self._grab, keymap=self._on_keymap, modifiers=self._on_modifiers, key=self._on_key)
                compositor.flush()

    def _on_keymap(self, kind: int, descriptor: int, size: int) -> None:
        self._keymap = os.pread(descriptor, size, 0)
        os.close(descriptor)

    def _on_modifiers(self, serial: int, depressed: int, latched: int, locked: int, group: int) -> None:
        self._modifiers = depressed, latched, locked, group

    def _on_key(self, serial: int, at: int, key: int, down: int) -> None:
        if down:
            self._waiting.append(Keystroke(self._keymap, self._modifiers, key))
            self.last_key = time.monotonic()
            self.first_key = self.first_key or self.last_key

    def _pass_on(self) -> None:
        waiting, self._waiting, self.first_key = self._waiting, [], None
        self._devices.replay(waiting)

    async def end(self) -> None:
        async with self._lock:
            objects = [each for each in (self._grab, self._method) if each]
            self._grab, self._method, self._is_refused = None, None, False
            if not objects or self._compositor.lost:
                return
            self._pass_on()
            for each in objects:
                each.end()
            try:
                await self._compositor.sync()  # brings the keys that were on their way to us
            finally:
                self._pass_on()
                for each in objects:
                    each.destroy()
