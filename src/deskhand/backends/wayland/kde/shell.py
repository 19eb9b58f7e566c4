"""KWin's windows, as the script tells them."""

import contextlib
import time
from collections.abc import Mapping
from typing import Any

from deskhand.backends.common.launching import program_name
from deskhand.backends.protocols import Arrangement
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.kde.script import Script
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.windows import X11Windows, xid
from deskhand.model import DeskhandError, Point, Rect, Space, Window, WindowKind

_SMALLEST_POPUP = 12


def _name(uuid: str) -> str:
    """Short, and the same in every host. The first 32 bits of KWin's ids are random."""
    return f"w-{int(uuid.strip('{}')[:8], 16)}"


def _window(reply: Mapping[str, Any], *, grabbed: bool) -> Window:
    pid = max(reply["pid"], 0)
    names = [name for name in (*reply["names"], program_name(pid)) if name]
    frame, client = Rect(*reply["frame"]), Rect(*reply["client"])
    return Window(
        id=_name(reply["id"]),
        title=reply["title"],
        app_name=names[0] if names else "unknown",
        pid=pid,
        bounds=client,
        kind=WindowKind(reply["kind"]),
        aliases=tuple(dict.fromkeys(names[1:])),
        owner=reply["owner"] and _name(reply["owner"]),
        focused=reply["focused"] and not grabbed,
        modal=reply["modal"],
        minimized=reply["minimized"],
        maximized=reply["maximized"],
        space=reply["space"],
        outlines=(Rect(*reply["surface"]) if client == frame else client, frame),
    )


class KWinShell:
    lists_popups = True
    # GTK 3 and Qt 5 do not tell KWin that a dialog is modal, so the app is asked.
    misses_modality = True

    def __init__(self, script: Script, compositor: Compositor, environment: Mapping[str, str]) -> None:
        self._script = script
        self._compositor = compositor
        self._environment = environment
        self.displays = compositor.displays
        self._uuids: dict[str, str] = {}
        self._x11: dict[str, int | None] = {}

    async def windows(self) -> list[Window]:
        state = await self._script("state")
        replies, grabbed = state["windows"], state["grabbed"] and Rect(*state["grabbed"])
        self._uuids = {_name(reply["id"]): reply["id"] for reply in replies}
        of_x = {_name(reply["id"]): reply for reply in replies if reply["ofX"]}
        if not of_x.keys() <= self._x11.keys():
            self._x11 = dict.fromkeys(of_x) | await self._x11_ids(of_x)
        found = [_window(reply, grabbed=bool(grabbed)) for reply in replies]
        shown = [each for each in found if min(each.bounds[2:]) >= (_SMALLEST_POPUP if each.kind == "popup" else 1)]
        if grabbed:  # listed, so that it gets no input that was meant for an app
            pid = self._compositor.pid
            shown.insert(0, Window("w-1", "Overview", "kwin", pid, grabbed, WindowKind.SHELL, focused=True))
        return shown

    async def _x11_ids(self, replies: Mapping[str, Any]) -> dict[str, int]:
        """A script cannot ask a window for its id in X. It can look one up by that, unless it is a menu."""
        twins: list[Window] = []
        with contextlib.suppress(DeskhandError):
            async with contextlib.AsyncExitStack() as stack:
                x = Connection(self._environment)
                stack.push_async_callback(x.close)
                twins = X11Windows(x).now()
        uuids = await self._script("ofX", numbers=list(map(xid, twins)))
        menus = {each.bounds: xid(each) for each in twins if each.kind is WindowKind.POPUP}
        by_place = {name: menus[box] for name, reply in replies.items() if (box := Rect(*reply["client"])) in menus}
        return by_place | {_name(uuid): xid(each) for uuid, each in zip(uuids, twins, strict=True) if uuid}

    def x11_id(self, window: Window) -> int | None:
        return self._x11.get(window.id)

    def uuid(self, window: Window) -> str:
        return self._uuids.get(window.id, "")

    async def _about(self, window: Window, method: str, **given: Any) -> Any:
        return await self._script(method, id=self.uuid(window), **given)

    async def is_animating(self) -> bool:
        return bool(await self._script("animating"))

    async def drawn(self, window: Window) -> float:
        with contextlib.suppress(DeskhandError):
            if (quiet := await self._about(window, "quiet")) is not None:
                return time.monotonic() - float(quiet) / 1000
        return 0

    async def keep_unfocused(self, pids: set[int]) -> None:
        await self._script("keepUnfocused", pids=sorted(pids))

    async def pointer(self) -> Point:
        return Point(*await self._script("pointer"))

    async def activate(self, window: Window) -> None:
        await self._about(window, "activate")

    async def place(self, window: Window, bounds: Rect) -> None:
        frame, seen = window.outlines[1], window.bounds
        margins = seen.x - frame.x, frame.right - seen.right, seen.y - frame.y, frame.bottom - seen.bottom
        await self._about(window, "place", frame=bounds.grown(*margins))

    async def arrange(self, window: Window, how: Arrangement) -> None:
        await self._about(window, "arrange", how=how)

    async def spaces(self) -> list[Space]:
        return [Space(index, name, current) for index, (name, current) in enumerate(await self._script("spaces"))]
