"""Telling the person's real input from ours."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from xcffib import xinput

from deskhand.backends.x11.connection import Connection
from deskhand.model import Point

_ALL_MASTERS = 1
_RAW = xinput.XIEventMask.RawKeyPress | xinput.XIEventMask.RawButtonPress | xinput.XIEventMask.RawMotion
# A hand that rests on a mouse moves it this far.
_TREMOR = 4


class RawInput:
    """Raw events report each press, even during a grab.

    Their device proves nothing: a person on VNC arrives by XTEST, as we do. So ours are counted off.
    """

    def __init__(self, x: Connection) -> None:
        self._x = x
        self._input = x.extension(xinput)
        if self._input:
            self._input.XIQueryVersion(2, 2).reply()
        self._ours: Counter[tuple[bool, int]] = Counter()
        self._pointer: Point | None = None
        self._acted = False
        # Whether what the person did was to press a key.
        self.typed = False
        self._motions = 0
        x.listeners.append(self._on_event)

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        self._x.sync()
        self._ours.clear()
        self._acted, self.typed, self._pointer = False, False, self._x.pointer()
        self._select(_RAW)
        try:
            yield
        finally:
            if not self._x.lost:
                self._select(0)

    def _select(self, mask: int) -> None:
        if self._input:
            self._input.XISelectEvents(self._x.root, 1, [xinput.EventMask.synthetic(_ALL_MASTERS, 1, [mask])])

    def _on_event(self, event: Any) -> None:
        if isinstance(event, xinput.RawKeyPressEvent | xinput.RawButtonPressEvent):
            press = isinstance(event, xinput.RawKeyPressEvent), event.detail
            self._acted |= self._ours[press] < 1
            self.typed |= press[0] and self._ours[press] < 1
            self._ours[press] -= 1
        elif isinstance(event, xinput.RawMotionEvent):
            self._motions += 1

    async def passes(self, motion: Callable[[], None], seconds: float) -> bool:
        """Make a motion, and wait until the server has let it through."""
        self._x.sync()
        before = self._motions
        motion()
        return not self._input or await self._x.until("the pointer to be free", lambda: self._motions > before, seconds)

    def own_press(self, detail: int, *, key: bool) -> None:
        self._ours[key, detail] += 1

    @contextlib.contextmanager
    def own_motion(self) -> Iterator[None]:
        self.person_acted()
        yield
        self._pointer = self._x.pointer()

    def person_acted(self) -> bool:
        """Whether the person has pressed anything, or moved the pointer, since watching began."""
        now = self._x.pointer()
        self._x.pump()
        if self._pointer and max(abs(now.x - self._pointer.x), abs(now.y - self._pointer.y)) > _TREMOR:
            self._acted = True
        return self._acted
