"""Windows and workspaces, by the i3 protocol. No Wayland protocol tells where a window is, or whose."""

import json
import os
import re
import struct
from collections.abc import Iterator, Mapping
from typing import Any

from deskhand.backends.common.launching import program_name
from deskhand.backends.protocols import Arrangement
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.wlroots.pointer import find_pointer
from deskhand.backends.wayland.wlroots.shells import app_names, connected, served_by
from deskhand.model import Point, Rect, Space, Window

_HEAD = struct.Struct("=6sII")
_COMMAND, _WORKSPACES, _OUTPUTS, _TREE, _INPUTS, _SEATS = 0, 1, 3, 4, 100, 101
_SCRATCHPAD = "__i3_scratch"
Node = dict[str, Any]


def find_socket(environment: Mapping[str, str], compositor: Compositor) -> str | None:
    usual = os.path.join(os.path.dirname(compositor.path), f"sway-ipc.{compositor.user}.{compositor.pid}.sock")
    return served_by(compositor.pid, filter(None, (environment.get("SWAYSOCK"), usual)))


def _rect(fields: Node) -> Rect:
    return Rect(fields["x"], fields["y"], fields["width"], fields["height"])


def _views(node: Node) -> Iterator[Node]:
    """Floating windows lie over tiled ones, the last on top."""
    if "pid" in node:
        yield node
    for child in (*reversed(node["floating_nodes"]), *node["nodes"]):
        yield from _views(child)


class IpcShell:
    lists_popups = False

    def __init__(self, path: str, compositor: Compositor) -> None:
        self._path = path
        self._compositor = compositor
        self.displays = compositor.displays
        self._nodes: dict[str, Node] = {}
        self._programs: dict[int, str] = {}

    async def _request(self, kind: int, words: str = "") -> Any:
        async with connected(self._path, _HEAD.pack(b"i3-ipc", len(words), kind) + words.encode()) as reader:
            length = _HEAD.unpack(await reader.readexactly(_HEAD.size))[1]
            return json.loads((await reader.readexactly(length)).decode(errors="replace"))

    async def run(self, command: str) -> None:
        await self._request(_COMMAND, command)

    async def _command(self, window: Window, words: str) -> None:
        """What is refused shows in the next list of windows."""
        await self._request(_COMMAND, f"[con_id={int(window.id.removeprefix('w-'))}] {words}")

    async def windows(self) -> list[Window]:
        outputs = (await self._request(_TREE))["nodes"]
        spaces = [(output, space) for output in outputs for space in output["nodes"]]
        numbers = [space["id"] for _, space in spaces if space["name"] != _SCRATCHPAD]
        found = []
        for output, space in spaces:
            hidden = space["name"] == _SCRATCHPAD
            views = list(_views(space))
            # Each output shows a workspace, but only one can be the current one.
            beside = output.get("current_workspace") == space["name"] and not any(each["focused"] for each in views)
            number = None if hidden or beside else numbers.index(space["id"])
            found += [(node, self._describe(node, number, hidden)) for node in views]
        self._nodes = {window.id: node for node, window in found}
        self._programs = {window.pid: self._programs[window.pid] for _, window in found}
        found.sort(key=lambda pair: (not pair[0].get("visible"), not pair[1].maximized))
        return [window for _, window in found]

    def _describe(self, node: Node, space: int | None, hidden: bool) -> Window:
        outer, pid, classes = _rect(node["rect"]), node["pid"], node.get("window_properties", {})
        bounds = _rect(node["window_rect"]).moved(outer.x, outer.y)
        if pid not in self._programs:
            self._programs[pid] = program_name(pid)
        name, *aliases = app_names(
            node.get("app_id") or "", classes.get("class"), classes.get("instance"), self._programs[pid]
        )
        return Window(
            id=f"w-{node['id']}",
            title=node["name"] or "",
            app_name=name,
            pid=pid,
            bounds=bounds._replace(width=max(1, bounds.width), height=max(1, bounds.height)),
            aliases=tuple(aliases),
            focused=node["focused"],
            minimized=hidden,
            maximized=bool(node["fullscreen_mode"]),
            space=None if node["sticky"] else space,
            outlines=(bounds, outer.grown(0, 0, node["deco_rect"]["height"], 0)),
        )

    def x11_id(self, window: Window) -> int | None:
        return self._nodes.get(window.id, {}).get("window")

    async def pointer(self) -> Point | None:
        try:
            return await find_pointer(self._compositor)
        finally:
            # Until the pointer moves, sway does not tell the window under it that it is back, and a click is lost.
            await self._request(_COMMAND, "seat - cursor move 0 0")

    async def activate(self, window: Window) -> None:
        await self._command(window, "focus")

    async def place(self, window: Window, bounds: Rect) -> None:
        # A tiled window has no place of its own. Floating, it may get another frame, which the numbers include.
        await self._command(window, "fullscreen disable, floating enable")
        now = next((each for each in await self.windows() if each.id == window.id), window)
        seen, whole = now.bounds, now.outlines[-1]
        goal = bounds.grown(seen.x - whole.x, whole.right - seen.right, seen.y - whole.y, whole.bottom - seen.bottom)
        await self._command(
            window, f"resize set {goal.width} px {goal.height} px, move absolute position {goal.x} px {goal.y} px"
        )

    async def arrange(self, window: Window, how: Arrangement) -> None:
        """The scratchpad stands in for minimizing, and the full screen for maximizing."""
        if how is Arrangement.CLOSE:
            await self._command(window, "kill")
        elif how is Arrangement.MINIMIZE:
            await self._command(window, "move scratchpad")
        else:
            if window.minimized:
                await self._command(window, "scratchpad show")
            await self._command(window, "fullscreen enable" if how is Arrangement.MAXIMIZE else "fullscreen disable")

    async def spaces(self) -> list[Space]:
        listed = await self._request(_WORKSPACES)
        return [Space(index, each["name"], each["focused"]) for index, each in enumerate(listed)]

    async def restore_keyboard(self) -> None:
        """Once the keyboard that was used last has gone, sway sends new apps no keymap, which crashes some toolkits.

        Setting a keyboard to what it is already makes it the seat's again.
        """
        for device in await self._request(_INPUTS):
            enabled = device.get("libinput", {}).get("send_events", "enabled") == "enabled"
            if device["type"] == "keyboard" and enabled and re.fullmatch(r"[\w:.-]+", device["identifier"], re.ASCII):
                await self._request(_COMMAND, f"input {device['identifier']} events enabled")
                return

    async def obstacle(self) -> str | None:
        if not any(each.get("power", each.get("dpms")) for each in await self._request(_OUTPUTS)):
            return "the screen is asleep"
        # Otherwise a window or an empty workspace always has the focus.
        if not any(seat["focus"] for seat in await self._request(_SEATS)):
            return "the screen is locked, or a launcher over it holds the keyboard"
        return None
