"""Sent events, which only X apps take."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager

from deskhand.backends.protocols import Hands, Undelivered
from deskhand.backends.wayland.xwayland import XWayland
from deskhand.backends.x11.keyboard import check_keys
from deskhand.model.keys import Chord
from deskhand.model.window import Window


class XWaylandInput:
    def __init__(self, xwayland: XWayland) -> None:
        self._xwayland = xwayland

    def check_keys(self, chords: Sequence[Chord]) -> None:
        check_keys(chords)

    def visit(self, window: Window, seconds: float) -> AbstractAsyncContextManager[Hands]:
        twin, x = self._xwayland.twin(window), self._xwayland.x
        if not twin or not x:
            raise Undelivered("a Wayland app takes input from the person's seat alone")
        if twin.bounds != window.bounds:
            raise Undelivered("X and the compositor do not agree on where the window is")
        return x.sent.route.visit(twin, seconds)

    async def release(self) -> None:
        if x := self._xwayland.x:
            await x.sent.route.release()
