"""GNOME's windows, as the extension tells them."""

import contextlib
import time
from collections.abc import Mapping
from typing import Any

from deskhand.backends.common.launching import program_name
from deskhand.backends.protocols import Arrangement
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.gnome.extension_client import Extension
from deskhand.model import DeskhandError, Point, Rect, Space, Window, WindowKind

_SMALLEST_POPUP = 12


def number(window: Window) -> int:
    return int(window.id.removeprefix("w-"))


def _window(reply: Mapping[str, Any], shell: int, *, grabbed: bool) -> Window:
    # An app that the shell made the connection for, such as the portal, has the shell's pid.
    pid = 0 if reply["pid"] == shell else max(reply["pid"], 0)
    names = [name for name in (*reply["names"], program_name(pid)) if name]
    kind, frame, client = WindowKind(reply["kind"]), Rect(*reply["frame"]), Rect(*reply["client"])
    return Window(
        id=f"w-{reply['id']}",
        title=reply["title"],
        app_name=names[0] if names else "unknown",
        pid=pid,
        bounds=client,
        kind=WindowKind.DIALOG if kind is WindowKind.NORMAL and reply["owner"] else kind,
        aliases=tuple(dict.fromkeys(names[1:])),
        owner=reply["owner"] and f"w-{reply['owner']}",
        focused=reply["focused"] and not grabbed,
        modal=reply["modal"],
        minimized=reply["minimized"],
        maximized=reply["maximized"],
        space=reply["space"],
        outlines=(Rect(*reply["surface"]) if client == frame else client, frame),
    )


class GnomeShell:
    lists_popups = True

    def __init__(self, extension: Extension, compositor: Compositor) -> None:
        self._extension = extension
        self._compositor = compositor
        self.displays = compositor.displays
        self._x11: dict[str, int | None] = {}
        self._chosen: int | None = None
        self.blinks = 0

    async def windows(self) -> list[Window]:
        state = await self._extension("state")
        self._chosen, self.blinks = state.get("chosen"), state.get("blinks", 0)
        self._x11 = {f"w-{reply['id']}": reply["x11"] for reply in state["windows"]}
        found = [_window(reply, self._compositor.pid, grabbed=bool(state["grabbed"])) for reply in state["windows"]]
        # What the shell itself shows is listed too, so that it gets no input that was meant for an app.
        own = [
            Window(
                f"w-{index}",
                title,
                "gnome-shell",
                self._compositor.pid,
                Rect(*state[part]),
                WindowKind.SHELL,
                focused=part == "grabbed",
                outlines=(Rect(*state[part]),) * 2,
            )
            for index, (part, title) in enumerate((("grabbed", "GNOME Shell"), ("banner", "Notification")), 1)
            if state[part]
        ]
        shown = [each for each in found if min(each.bounds[2:]) >= (_SMALLEST_POPUP if each.kind == "popup" else 1)]
        return own + sorted(shown, key=lambda window: window.kind is not WindowKind.POPUP)

    async def drawn(self, window: Window) -> float:
        with contextlib.suppress(DeskhandError):
            quiet: float = await self._extension("wake", id=number(window))
            return time.monotonic() - quiet / 1000
        return 0

    async def keep_unfocused(self, pids: set[int]) -> None:
        await self._extension("keepUnfocused", pids=sorted(pids))

    def is_persons_choice(self, window: Window) -> bool:
        return number(window) == self._chosen

    def x11_id(self, window: Window) -> int | None:
        return self._x11.get(window.id)

    async def pointer(self) -> Point:
        return Point(*(await self._extension("state"))["pointer"])

    async def intercepts(self, point: Point) -> bool:
        return bool(await self._extension("intercepts", x=point.x, y=point.y))

    async def activate(self, window: Window) -> None:
        await self._extension("activate", id=number(window))

    async def place(self, window: Window, bounds: Rect) -> None:
        frame, seen = window.outlines[1], window.bounds
        goal = bounds.grown(seen.x - frame.x, frame.right - seen.right, seen.y - frame.y, frame.bottom - seen.bottom)
        await self._extension("place", id=number(window), frame=goal)

    async def arrange(self, window: Window, how: Arrangement) -> None:
        await self._extension("arrange", id=number(window), how=how)

    async def spaces(self) -> list[Space]:
        state = await self._extension("state")
        return [Space(index, name, index == state["space"]) for index, name in enumerate(state["spaces"])]
