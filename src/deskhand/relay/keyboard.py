"""The agent's keys, on the app's own `wl_keyboard`."""

import os
from collections.abc import Callable
from typing import Any

from deskhand.relay.agent import Agent, now_ms
from deskhand.relay.link import Link, Object
from deskhand.relay.windows import Window, Windows
from deskhand.relay.wire import File

_XKB = 1


class _Real:
    """What the compositor last told one `wl_keyboard`."""

    def __init__(self) -> None:
        self.keymap: tuple[int, File, int] | None = None
        self.repeat: tuple[int, int] | None = None
        self.modifiers = 0, 0, 0, 0
        self.focus: Object | None = None
        self.serial = 0


class Keyboard:
    """While the agent has it, the app has the agent's keymap, so the person's layout and locks play no part."""

    def __init__(self, link: Link, agent: Agent, windows: Windows, on_person: Callable[[bool], None]) -> None:
        """`on_person` is told whether they pressed a key, or only came with the focus."""
        self._link = link
        self._agent = agent
        self._windows = windows
        self._on_person = on_person
        self.devices: list[Object] = []
        self._keymap: tuple[File, int] | None = None
        self._keymap_text = b""
        # The window that has the agent's focus, and the devices that have been told so.
        self._focus: Window | None = None
        self._taken: list[Object] = []
        self._down: list[int] = []
        self._mask = 0
        link.on_event(
            "wl_keyboard",
            keymap=lambda own, kind, file, size: self._note(own, keymap=(kind, File(file), size)),
            repeat_info=lambda own, *repeat: self._note(own, repeat=repeat),
            modifiers=lambda own, _, *modifiers: self._note(own, modifiers=modifiers),
            enter=self._on_enter,
            leave=self._on_leave,
            key=self._on_key,
        )
        # The compositor need not say that the focus has left what is destroyed.
        link.on_request("wl_keyboard", release=self._note_focus)
        link.on_request("wl_surface", destroy=self._note_focus)

    def add(self, device: Object, *, is_steered: bool) -> None:
        device.data = _Real()
        self.devices = [each for each in self.devices if each.is_live] + [device] * is_steered

    def _note(self, own: Object, **facts: Any) -> bool:
        vars(own.data).update(facts)
        return own in self._taken

    def _on_enter(self, own: Object, serial: int, surface: int, _: bytes) -> None:
        self.give_back()
        self._on_person(False)
        own.data.focus, own.data.serial = self._link.objects.get(surface), serial
        self._agent.set_focus(True)

    def _on_leave(self, own: Object, serial: int, surface: int) -> bool:
        own.data.focus, own.data.modifiers = None, (0, 0, *own.data.modifiers[2:])
        self._note_focus()
        return own in self._taken

    def _note_focus(self, gone: Object | None = None) -> None:
        devices = [each for each in self._link.live("wl_keyboard") if each is not gone]
        self._agent.set_focus(any(each.data.focus not in (None, gone) and each.data.focus.is_live for each in devices))

    def _on_key(self, own: Object, serial: int, time: int, key: int, state: int) -> bool:
        own.data.serial = serial
        if state:
            self._on_person(True)
        return own in self._taken

    def set_keymap(self, file: File, size: int) -> None:
        content = os.pread(file.fd, size, 0)
        is_new, self._keymap, self._keymap_text = content != self._keymap_text, (file, size), content
        for device in self._taken if is_new else ():
            self._send_keymap(device)

    def _send_keymap(self, device: Object) -> None:
        if self._keymap:
            self._link.event(device, "keymap", _XKB, self._keymap[0].fd, self._keymap[1])
            if device in self._taken:
                self._link.event(device, "modifiers", self._agent.serial(), self._mask, 0, 0, 0)

    @property
    def _entered(self) -> Object | None:
        return self._focus.surface.object if self._focus else None

    def take(self, window: Window) -> bool:
        if window is self._focus and self._taken == self.devices:
            return False
        link, serial, earlier, self._focus = self._link, self._agent.serial, self._entered, window
        self._windows.set_active(window)
        surface = self._entered
        for device in self.devices:
            was = earlier if device in self._taken else device.data.focus
            if device not in self._taken:
                self._send_keymap(device)
                # An app repeats a key by itself, which it must not do just because the machine is busy.
                link.event(device, "repeat_info", 0, 0)
            if was is not surface:
                self._move_focus(device, was, surface, serial())
            link.event(device, "modifiers", serial(), self._mask, 0, 0, 0)
        self._taken = list(self.devices)
        return True

    def _move_focus(self, device: Object, old: Object | None, new: Object | None, serial: int) -> None:
        if old and old.is_live:
            self._link.event(device, "leave", serial, old.id)
        if new and new.is_live:
            self._link.event(device, "enter", serial, new.id, b"")

    def key(self, key: int, down: bool) -> None:
        if down == (key in self._down):
            return
        self._down = [each for each in self._down if each != key] + [key] * down
        for device in self._taken:
            self._link.event(device, "key", self._agent.serial(), now_ms(), key, int(down))

    def modifiers(self, mask: int) -> None:
        changed, self._mask = mask != self._mask, mask
        for device in self._taken if changed else ():
            self._link.event(device, "modifiers", self._agent.serial(), mask, 0, 0, 0)

    def give_back(self) -> None:
        if not self._taken:
            return
        for key in self._down[::-1]:
            self.key(key, False)
        self.modifiers(0)
        link, surface, self._focus = self._link, self._entered, None
        for device in self._taken:
            real: _Real = device.data
            if real.keymap:
                link.event(device, "keymap", real.keymap[0], real.keymap[1].fd, real.keymap[2])
            if real.repeat:
                link.event(device, "repeat_info", *real.repeat)
            if real.focus is not surface:
                self._move_focus(device, surface, real.focus, real.serial or self._agent.serial())
            if real.focus and real.focus.is_live:
                link.event(device, "modifiers", real.serial, *real.modifiers)
        self._taken = []
        self._windows.set_active(None)
