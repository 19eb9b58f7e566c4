"""Turning chords, text and clicks into a device's single events."""

import asyncio
import contextlib
import itertools
import math
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from typing import ClassVar, NamedTuple

from deskhand.backends.common.input import errors
from deskhand.backends.common.input.device import Device
from deskhand.backends.common.input.held import Held, Pressed
from deskhand.backends.protocols import Activity, Undelivered
from deskhand.model import Button, Chord, Code, DeskhandError, Modifier, Point, Window

# Characters sent before waiting for the app, so that a cancelled call stops soon and no queue overflows. A browser on
# a busy machine needs 50 ms for each, and must get through them within the timeout.
_BURST = 40
# For a slower app the bursts shrink, down to the first of these, so that each takes it about the second.
_SHORTEST_BURST, _BURST_SECONDS = 8, 0.4
_BARRIER_SECONDS = 10
# How long the pointer waits for a page, which may never rest.
_PAGE_SECONDS = 2
# Two clicks that are no further apart may count as a double click.
_DOUBLE_CLICK_PIXELS = 5
_KEYS = {"\r\n": "Return", "\r": "Return", "\n": "Return", "\t": "Tab"}
_BEYOND_16_BITS = re.compile("([\U00010000-\U0010ffff])")
_PLAIN_RUN = re.compile("[^\x00-\x1f\x7f\ud800-\udfff]+")
_UNICODE_ENTRY = Chord("u", (Modifier.CTRL, Modifier.SHIFT))
_UNICODE_KEYSYMS = 0x1000000

# Whether an input method is on that would make other characters of the keys, as Pinyin does.
Composes = Callable[[], Awaitable[bool]]
# The key to press for a character. None leaves that to the device.
_KeyFor = Callable[[str], str | None]


class _Click(NamedTuple):
    hands: "DeviceHands"
    spot: tuple[str, Point]
    button: Button
    in_a_row: int
    at: float


def _key_past_input_method(character: str) -> str | None:
    """A Latin letter has two keysyms: its usual one, and one that is made from its Unicode number.

    Apps read both alike, but input methods know only the first, and pass the other on. So the person's input method
    can stay as it is.
    """
    is_latin = character.isprintable() and ord(character) <= 0xFF
    return f"{_UNICODE_KEYSYMS + ord(character):#x}" if is_latin else _KEYS.get(character)


async def _send(device: Device, held: Held, pressed: Pressed, down: bool, point: Point, clicks: int = 1) -> None:
    if isinstance(pressed, Button):
        await device.button(point, pressed, down, clicks, held)
    elif isinstance(pressed, Modifier):
        await device.modifier(pressed, down, held)
    else:
        await device.key(pressed, down, held)


async def release_all(device: Device, held: Held, point: Point) -> None:
    for pressed in (*held.keys[::-1], *held.buttons[::-1], *held.modifiers[::-1]):
        await _send(device, held, pressed, False, point)
        held.note(pressed, False)


class DeviceHands:
    """One visit's keys and pointer."""

    advice = "Take a snapshot to see what arrived, and send the rest with --tier foreground."
    # Shared by all routes, as an app counts clicks however they come. GTK 4 counts them for each widget, so a click
    # elsewhere does not part two on one spot.
    _clicks: ClassVar[deque[_Click]] = deque(maxlen=16)

    def __init__(
        self, window: Window, device: Device, held: Held, activity: Activity, composes: Composes | None
    ) -> None:
        self.window = window
        self.held = held
        self.written = 0
        self.pressed_any = False
        self.has_focus = device.has_focus
        self._device = device
        self._activity = activity
        self._composes = composes
        self._chords: list[Chord] = []
        # Keys sent since the last barrier between bursts, and when that was.
        self._unread, self._burst_began = 0, 0.0
        self._burst = _BURST

    @property
    def _point(self) -> Point:
        return self.held.point or self.window.bounds.center

    async def before_keys(self) -> None:
        """Raise if keys would no longer reach the window."""

    @contextlib.contextmanager
    def sending(self) -> Iterator[None]:
        try:
            yield
        except Undelivered as why:
            raise errors.cannot_go_on(str(why), self.advice, pressed_any=self.pressed_any) from None

    async def move(self, point: Point) -> None:
        with self.sending():
            await self._device.move(point, self.held)
        self.held.point = point

    async def carry_to(self, window: Window) -> None:
        with self.sending():
            await self._device.carry_to(window)

    async def button(self, button: Button, down: bool) -> None:
        spot, clicks = (self.window.id, self._point), 0
        in_window = (each for each in reversed(self._clicks) if each.spot[0] == spot[0])
        if last := next((each for each in in_window if math.dist(each.spot[1], spot[1]) <= _DOUBLE_CLICK_PIXELS), None):
            goes_on = last is self._clicks[-1] and last.hands is self and last.button is button and last.spot == spot
            clicks = last.in_a_row if goes_on else 0
            gap = self._device.double_click_gap if last.hands is self else self._device.single_click_gap
            # Without a gap nothing may yield here, so that a device can send a double click in one write.
            if down and gap:
                await asyncio.sleep(last.at + gap - time.monotonic())
        clicks = max(1, clicks + down)
        await self._set(button, down, clicks)
        self._clicks.append(_Click(self, spot, button, clicks, time.monotonic()))

    async def wheel(self, dx: int, dy: int) -> None:
        with self.sending():
            await self._device.wheel(self._point, dx, dy, self.held)
        self.pressed_any = True

    async def key(self, chord: Chord, down: bool) -> None:
        keys = [chord.key] if chord.key else []
        if down:
            await self._keep_pace()
            self._unread += 1
            await self.before_keys()
            await self._device.prepare(keys, self._barrier)
            self._chords.append(chord)
        else:
            self._chords.remove(chord)
        parts: list[Pressed] = [*chord.modifiers, *keys]
        for part in parts if down else reversed(parts):
            if isinstance(part, Modifier):
                if down == (part in self.held) or (not down and any(part in each.modifiers for each in self._chords)):
                    continue
                if keys and self._device.modifiers_are_flags:
                    self.held.note(part, down)
                    continue
            if down or part in self.held:
                await self._set(part, down)

    async def _set(self, pressed: Pressed, down: bool, clicks: int = 1) -> None:
        if down:
            self.held.note(pressed, True)
        with self.sending():
            try:
                await _send(self._device, self.held, pressed, down, self._point, clicks)
            except (Undelivered, DeskhandError) as error:
                # A key may be down though its press failed, so that one is left for `finish` to release.
                if isinstance(error, Undelivered) or isinstance(pressed, Button) or not down:
                    self.held.note(pressed, False)
                raise
        # A modifier does nothing by itself, so another route may still be tried after it.
        self.pressed_any |= not isinstance(pressed, Modifier)
        if not down:
            self.held.note(pressed, False)

    async def write(self, text: str) -> None:
        key_for = _key_past_input_method if self._composes and text and await self._composes() else _KEYS.get
        start = 0
        # Short text goes as keys, which fields that complete, mask or move on by themselves listen for.
        for run in _PLAIN_RUN.finditer(text) if self._device.inserts else ():
            if len(run[0]) > _BURST or (_BEYOND_16_BITS.search(run[0]) and self._device.needs_unicode_entry()):
                await self._write(text[start : run.start()], key_for)
                start = run.start() + await self._insert(run[0])
        await self._write(text[start:], key_for)

    async def _insert(self, text: str) -> int:
        done = 0
        while done < len(text):
            piece = text[done : done + self._device.inserts]
            with self.sending():
                if not await self._device.begin_insert():
                    break
                await self._barrier()  # the field must ask for text, and the keys before it must be handled
                self.written += len(piece)  # counted first, as in `_type_piece`
                try:
                    is_taken = await self._device.insert(piece)
                except (Undelivered, DeskhandError):
                    self.written -= len(piece)
                    raise
            if not is_taken:
                self.written -= len(piece)
                break
            self.pressed_any, done = True, done + len(piece)
        return done

    async def _write(self, text: str, key_for: _KeyFor) -> None:
        by_number = _BEYOND_16_BITS.search(text) and self._device.needs_unicode_entry()
        for index, run in enumerate(_BEYOND_16_BITS.split(text) if by_number else [text]):
            if index % 2:
                await self.key(_UNICODE_ENTRY, True)
                await self.key(_UNICODE_ENTRY, False)
                await self._type(f"{ord(run):x} ", _KEYS.get, counts=False)
                self.written += 1
            else:
                await self._type(run, key_for, counts=True)

    async def _type(self, text: str, key_for: _KeyFor, *, counts: bool) -> None:
        units = re.findall(r"\r\n|.", text, re.DOTALL)
        while units:
            await self._keep_pace()
            keys = [key_for(unit) or unit for unit in units[: self._burst - self._unread]]
            ready = await self._device.prepare(keys, self._barrier)
            for key, group in itertools.groupby(units[:ready], key_for):
                for piece in list(group) if key else ["".join(group)]:
                    await self._type_piece(piece, key, len(piece) * counts)
            self._unread += ready
            del units[:ready]

    async def _keep_pace(self) -> None:
        """After a full burst, wait until the app has handled it."""
        if self._unread >= self._burst:
            await asyncio.sleep(0)  # an app that answers at once must not keep a pause from being noticed
            await self._barrier()
            await self._device.pace(_BARRIER_SECONDS)
            per_key = max(time.monotonic() - self._burst_began, 0.001) / self._unread
            self._burst, self._unread = max(_SHORTEST_BURST, min(_BURST, int(_BURST_SECONDS / per_key))), 0
        if not self._unread:
            self._burst_began = time.monotonic()

    async def _type_piece(self, piece: str, key: str | None, count: int) -> None:
        await self.before_keys()
        # Counted first: a call is mostly cancelled while the device waits, after it has sent the piece.
        self.written += count
        try:
            if key:
                await self._set(key, True)
                await self._set(key, False)
            else:
                with self.sending():
                    await self._device.text(piece, self.held)
        except (Undelivered, DeskhandError):
            self.written -= count
            raise
        self.pressed_any = True

    async def catch_up(self) -> None:
        await self._barrier()
        await self._device.pace(_PAGE_SECONDS)

    async def _catch_up(self) -> bool:
        await self._device.drain(_BARRIER_SECONDS)
        return await self._activity.catch_up(self.window, _BARRIER_SECONDS)

    async def _barrier(self) -> None:
        if not await self._catch_up():
            why = f"{self.window.app_name} stopped taking input; what was sent may still arrive"
            raise DeskhandError(Code.APP_NOT_RESPONDING, why, "Wait, then take a snapshot before you send more.")

    async def finish(self) -> None:
        """Release the keys, but not the buttons."""
        async with contextlib.AsyncExitStack() as steps:  # runs them all, last first, even if one fails
            steps.push_async_callback(self._device.finish, self.held, self._catch_up)
            steps.push_async_callback(self._release_stray_keys)
            for chord in self._chords:
                steps.push_async_callback(self.key, chord, False)

    async def _release_stray_keys(self) -> None:
        """These are left if a call was cancelled, or failed, in the middle of a key."""
        for pressed in (*self.held.keys[::-1], *self.held.modifiers[::-1]):
            await self._set(pressed, False)
