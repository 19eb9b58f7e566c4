"""Tray icons of the older kind: small windows that their apps have handed to the tray by XEmbed."""

from collections.abc import Sequence

from xcffib import xproto

from deskhand.backends.common.launching import program_name
from deskhand.backends.linux.notices.drawn import DrawnTrees
from deskhand.backends.linux.notices.notice import Notice
from deskhand.backends.protocols import Reach
from deskhand.backends.x11.connection import Connection, data, reply
from deskhand.backends.x11.windows import X11Windows
from deskhand.model import Node, Rect, Role, Window, WindowKind

_MAX_DEPTH = 8


class _Icon(Notice):
    def __init__(self, number: int, pid: int, names: Sequence[str], drawn: DrawnTrees) -> None:
        super().__init__(WindowKind.TRAY, pid, names, f"w-{number}")
        self._drawn = drawn

    async def content(self, popups: Sequence[Window], reach: Reach) -> list[Node]:
        icon = self.node("icon", Role.BUTTON, self.title)._replace(bounds=self.bounds)
        return [icon, *await self._drawn.menus(popups)]


class EmbeddedIcons:
    def __init__(self, x: Connection, windows: X11Windows, drawn: DrawnTrees) -> None:
        self._x, self._windows, self._drawn = x, windows, drawn
        self._icons: dict[int, _Icon] = {}

    def __call__(self) -> list[Notice]:
        x = self._x
        tray = x.core.GetSelectionOwner(x.atom(f"_NET_SYSTEM_TRAY_S{x.raw.pref_screen}")).reply().owner
        found = {number: self._describe(number) for number in self._embedded(tray)} if tray else {}
        self._icons = {number: icon for number, icon in found.items() if icon}
        self._windows.count_as_apps({icon.pid for icon in self._icons.values()})
        return list(self._icons.values())

    def _embedded(self, tray: int) -> list[int]:
        """No list has them. They lie somewhere inside the windows of the tray's program, and are not its own."""
        x, pid, found = self._x, self._windows.pid(tray), list[int]()
        level = [x.root]
        for _ in range(_MAX_DEPTH):
            trees = [(number, reply(cookie)) for number, cookie in [(each, x.core.QueryTree(each)) for each in level]]
            inside = [(parent, child) for parent, tree in trees if tree for child in tree.children]
            marks = [data(cookie) for cookie in [x.property(child, "_XEMBED_INFO") for _, child in inside]]
            for (parent, child), mark in zip(inside, marks, strict=True):
                if mark and parent != x.root and self._is_in_tray(parent, child, pid):
                    found.append(child)
            level = [child for _, child in inside if child not in found]
        return found

    def _is_in_tray(self, parent: int, child: int, tray_pid: int) -> bool:
        pid = self._windows.pid
        return pid(parent) == tray_pid and pid(child) != tray_pid

    def _describe(self, number: int) -> _Icon | None:
        x = self._x
        texts = [x.property(number, name) for name in ("WM_CLASS", "_NET_WM_NAME", "WM_NAME")]
        asked = x.core.GetWindowAttributes(number), x.core.GetGeometry(number)
        facts, size, origin = map(reply, (*asked, x.core.TranslateCoordinates(number, x.root, 0, 0)))
        classes, title, old_title = (data(cookie).decode(errors="replace") for cookie in texts)
        if not facts or not size or not origin or facts.map_state != xproto.MapState.Viewable:
            return None
        if not (icon := self._icons.get(number)):
            pid = self._windows.pid(number)
            names = [name for name in (*reversed(classes.split("\0")), program_name(pid)) if name]
            icon = _Icon(number, pid, names or ["unknown"], self._drawn)
        icon.title = title or old_title or icon.names[0]
        icon.bounds = Rect(origin.dst_x, origin.dst_y, size.width, size.height)
        return icon
