"""Sent events, which only X apps take."""

from contextlib import AbstractAsyncContextManager

from deskhand.backends.protocols import Hands, Undelivered
from deskhand.backends.wayland.xwayland import XWayland
from deskhand.backends.x11.keyboard import check_keys
from deskhand.model.window import Window


class XWaylandInput:
    def __init__(self, xwayland: XWayland) -> None:
        self.check_keys = check_keys
        self._xwayland = xwayland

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
