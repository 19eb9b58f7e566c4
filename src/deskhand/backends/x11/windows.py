"""Windows, monitors and workspaces, by the EWMH conventions that window managers share."""

import asyncio
import contextlib
import dataclasses
import struct
import time
from typing import Any

import xcffib
from xcffib import randr, res, xproto

from deskhand.backends.common.launching import program_name
from deskhand.backends.protocols import Arrangement
from deskhand.backends.x11 import compound
from deskhand.backends.x11.connection import FRESH_SECONDS, Connection, clock, data, numbers, reply, take_events
from deskhand.model import Display, Rect, Space, Window, WindowKind

_MASK = xproto.EventMask
_TEXTS = ("_NET_WM_NAME", "WM_NAME", "WM_CLASS", "_GTK_APPLICATION_ID", "WM_WINDOW_ROLE")
_NUMBERS = (
    *("_NET_WM_STATE", "_NET_WM_WINDOW_TYPE", "_NET_WM_PID", "_NET_WM_DESKTOP", "WM_TRANSIENT_FOR"),
    *("_NET_FRAME_EXTENTS", "_GTK_FRAME_EXTENTS"),
)
_OF_ROOT = ("_NET_CLIENT_LIST", "_NET_CLIENT_LIST_STACKING", "_NET_ACTIVE_WINDOW", "_NET_CURRENT_DESKTOP")
_PLACING = (xproto.ConfigureNotifyEvent, xproto.FocusInEvent, xproto.FocusOutEvent)
_STRUCTURE = (
    xproto.MapNotifyEvent,
    xproto.UnmapNotifyEvent,
    xproto.DestroyNotifyEvent,
    xproto.ReparentNotifyEvent,
    *_PLACING,
)
_LISTEN_SECONDS = 30
# After this many events about other properties, they go to a connection that is read only when the list is asked for.
_NOISE = 100
# PropertyNotify's type, window and atom.
_PROPERTY_EVENT, _PROPERTY_NOTIFY = struct.Struct("=B3xII"), 28
_EVERY_SPACE = 0xFFFFFFFF
# A request that says it comes from a pager is taken for the person's wish, and escapes focus-stealing prevention.
PAGER = 2
_ICONIC = 3
_TK_CHOOSERS = frozenset({"TkFDialog", "TkChooseDir"})
_OWN_CLASS = b"\0deskhand\0"


def xid(window: Window) -> int:
    return int(window.id.removeprefix("w-"))


class X11Windows:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self._resources = x.extension(res, 1, 2)
        self._randr = x.extension(randr, 1, 5)
        self._cache: list[Window] | None = None
        # What each window says of itself, for as long as we listen for a change to that.
        self._said: dict[int, Window] = {}
        self._listened_to: list[int] = []
        # The root's children that are not mapped. Most are toolkits' helpers, which never will be.
        self._unmapped: set[int] = set()
        self._in_tray: set[int] = set()
        self._used = 0.0
        self._noise = 0
        # That connection, once there is one, whether it is in use, and when it was last read.
        self._aside: xcffib.Connection | None = None
        self._is_aside, self._aside_read = False, 0.0
        self._idle_timer: asyncio.TimerHandle | None = None
        self._watched = {x.atom(name) for name in _TEXTS + _NUMBERS + _OF_ROOT}
        # Toolkits answer a ping to those who select either StructureNotify or SubstructureNotify on the root.
        x.listen(x.root, _MASK.SubstructureNotify | _MASK.StructureNotify | _MASK.PropertyChange)
        x.listeners.append(self._on_event)

    def _on_event(self, event: Any) -> None:
        if isinstance(event, _STRUCTURE):
            self._cache = None
            if not isinstance(event, _PLACING):
                self._said.pop(event.window, None)
                self._unmapped.discard(event.window)
        elif isinstance(event, xproto.PropertyNotifyEvent) and event.atom in self._watched:
            self._forget(event.window)
        elif isinstance(event, xproto.PropertyNotifyEvent) and event.window in self._listened_to:
            self._noise += 1
            if self._noise == _NOISE:
                self._stop_listening()

    def _forget(self, number: int) -> None:
        self._cache = None
        self._said.pop(number, None)

    async def windows(self) -> list[Window]:
        return self.now()

    def now(self) -> list[Window]:
        self._x.refresh()
        if self._is_aside and time.monotonic() - self._aside_read > FRESH_SECONDS:
            self._read_aside()
        if self._cache is None:
            self._cache = self._read()
        self._used = time.monotonic()
        if not self._idle_timer:
            self._idle_timer = asyncio.get_running_loop().call_later(_LISTEN_SECONDS, self._expire)
        return self._cache

    def _expire(self) -> None:
        left = self._used + _LISTEN_SECONDS - time.monotonic()
        self._idle_timer = asyncio.get_running_loop().call_later(left, self._expire) if left > 0 else None
        if left <= 0:
            self._stop_listening()
            self._noise = 0

    def _stop_listening(self) -> None:
        """Some toolkits set a property for each frame that they draw, which would keep an idle host awake."""
        self._cache, self._said = None, {}
        if self._is_aside:
            self._listen_aside(0)
        if not self._x.lost:
            for number in self._listened_to:
                self._x.listen(number, _MASK.StructureNotify | _MASK.FocusChange)
            self._x.raw.flush()

    def _listen(self) -> None:
        is_noisy = self._noise >= _NOISE
        if is_noisy:
            self._aside = self._aside or self._x.another()
            self._listen_aside(_MASK.PropertyChange)
        for number in self._listened_to:
            self._x.listen(
                number, _MASK.StructureNotify | _MASK.FocusChange | (0 if is_noisy else _MASK.PropertyChange)
            )

    def _listen_aside(self, mask: int) -> None:
        assert self._aside
        with contextlib.suppress(xcffib.XcffibException):
            for number in self._listened_to:
                self._aside.core.ChangeWindowAttributes(number, xproto.CW.EventMask, [mask])
        self._read_aside()
        self._is_aside = bool(mask)

    def _read_aside(self) -> None:
        assert self._aside
        events, self._aside_read = take_events(self._aside, _PROPERTY_EVENT), time.monotonic()
        for kind, number, atom in events:
            if kind == _PROPERTY_NOTIFY and atom in self._watched:
                self._forget(number)

    def find(self, number: int) -> Window | None:
        return next((window for window in self.now() if xid(window) == number), None)

    def popups(self, pid: int) -> list[Window]:
        return [window for window in self.now() if window.kind is WindowKind.POPUP and window.pid == pid]

    def count_as_apps(self, pids: set[int]) -> None:
        """List the pop-ups of these processes, which have a tray icon and perhaps no window."""
        if pids != self._in_tray:
            self._in_tray, self._cache = pids, None

    def ancestry(self, number: int) -> list[int]:
        """A window and its parents, up to the frame that the window manager gave it."""
        chain = []
        while number > 1 and number != self._x.root and (tree := reply(self._x.core.QueryTree(number))):
            chain.append(number)
            number = tree.parent
        return chain

    def pid(self, number: int) -> int:
        """Who made a window, as the server saw it: true across pid namespaces, and for apps that do not say."""
        if not self._resources:
            return 0
        spec = res.ClientIdSpec.synthetic(number, res.ClientIdMask.LocalClientPID)
        found = reply(self._resources.QueryClientIds(1, [spec]))
        return int(found.ids[0].value[0]) if found and len(found.ids) and len(found.ids[0].value) else 0

    def _has_manager(self) -> bool:
        """One that has died leaves its properties on the root, but not the window that they point to."""
        x, name = self._x, "_NET_SUPPORTING_WM_CHECK"
        check = numbers(x.property(x.root, name))
        return bool(check) and numbers(x.property(check[0], name)) == check

    def _old_title(self, number: int, title: bytes) -> str:
        if title.isascii() and b"\x1b" not in title:
            return title.decode()
        found = reply(self._x.core.GetProperty(False, number, xproto.Atom.WM_NAME, xproto.Atom.Any, 0, 0))
        if found and found.type == self._x.atom("UTF8_STRING"):
            return title.decode(errors="replace")
        return compound.decode(title)  # Latin-1 is Compound Text with no escapes

    def _read(self) -> list[Window]:
        x = self._x
        managed = numbers(x.property(x.root, "_NET_CLIENT_LIST_STACKING"))
        # xfwm4 leaves a window out of that list until it is first restacked.
        managed += [number for number in numbers(x.property(x.root, "_NET_CLIENT_LIST")) if number not in managed]
        if not (has_manager := self._has_manager()):
            managed = []
        children = list(x.core.QueryTree(x.root).reply().children)
        self._unmapped.intersection_update(children)
        cookies = [(child, x.core.GetWindowAttributes(child)) for child in children if child not in self._unmapped]
        unmanaged = []
        for child, cookie in cookies:
            facts = reply(cookie)
            if facts and facts.map_state == xproto.MapState.Unmapped:
                self._unmapped.add(child)
            elif facts and facts._class == xproto.WindowClass.InputOutput:
                if facts.override_redirect:
                    unmanaged.append(child)
                elif not has_manager:
                    managed.append(child)
        self._listened_to = managed
        if self._said.keys() != set(managed):
            self._listen()
        focus = self.ancestry(x.core.GetInputFocus().reply().focus)
        said = {number: self._placed(number, focus, popup=False) for number in reversed(managed)}
        self._said = {number: window for number, window in said.items() if window}
        windows = list(self._said.values())
        owners = {window.pid for window in windows} | self._in_tray
        # The tray's menu belongs to no window.
        unmanaged = [
            each for each in unmanaged if self.pid(each) in owners or _OWN_CLASS in data(x.property(each, "WM_CLASS"))
        ]
        popups = [self._placed(number, focus, popup=True) for number in reversed(unmanaged)]
        return [*filter(None, popups), *windows]

    def _placed(self, number: int, focus: list[int], *, popup: bool) -> Window | None:
        """A window moves with its frame, of which no event of its own need tell. So its place is always asked."""
        if not (whole := self._outline(number)):
            return None
        known = self._said.get(number)
        if known and known.outlines[0] == whole and not popup:
            return dataclasses.replace(known, focused=number in focus)
        window = self._describe(number, whole, focus, popup=popup)
        return window if self._outline(number) else None  # one that has gone meanwhile gave no properties

    def _outline(self, number: int) -> Rect | None:
        x = self._x
        size, origin = map(reply, (x.core.GetGeometry(number), x.core.TranslateCoordinates(number, x.root, 0, 0)))
        return Rect(origin.dst_x, origin.dst_y, size.width, size.height) if size and origin else None

    def _describe(self, number: int, whole: Rect, focus: list[int], *, popup: bool) -> Window | None:
        x = self._x
        cookies = {name: x.property(number, name) for name in _TEXTS + _NUMBERS}
        title, old_title, classes, app_id, role = (data(cookies[name]) for name in _TEXTS)
        states, types, pids, spaces, owners, frame, shadow = (numbers(cookies[name]) for name in _NUMBERS)

        def has_type(*names: str) -> bool:
            return any(x.atom(f"_NET_WM_WINDOW_TYPE_{name}") in types for name in names)

        def has_state(name: str) -> bool:
            return x.atom(f"_NET_WM_STATE_{name}") in states

        if popup and (has_type("TOOLTIP", "DND", "NOTIFICATION", "SPLASH") or min(whole.width, whole.height) < 12):
            return None
        pid = self.pid(number) or (pids[0] if pids else 0)
        # To keep them under a modal dialog, Java makes each frame that it blocks transient for the next (seen in 17).
        if owners and has_type("NORMAL") and program_name(pid) == "java":
            owners = []
        owner = f"w-{owners[0]}" if owners and owners[0] not in (0, x.root) else None
        # One that is transient for the root belongs to its whole group, and has no one owner.
        kind = WindowKind.DIALOG if owner or has_type("DIALOG") or (owners and not types) else WindowKind.NORMAL
        names = [name for name in (*reversed(classes.decode(errors="replace").split("\0")), program_name(pid)) if name]
        return Window(
            id=f"w-{number}",
            title=title.decode(errors="replace") or self._old_title(number, old_title),
            app_name=names[0] if names else "unknown",
            pid=pid,
            bounds=whole.grown(*(-side for side in shadow)) if len(shadow) == 4 else whole,
            kind=WindowKind.POPUP if popup else WindowKind.SHELL if has_type("DOCK", "DESKTOP", "SPLASH") else kind,
            aliases=tuple(filter(None, [*names[1:], app_id.decode(errors="replace")])),
            owner=owner,
            focused=number in focus,
            modal=has_state("MODAL"),
            minimized=has_state("HIDDEN"),
            maximized=has_state("MAXIMIZED_VERT") and has_state("MAXIMIZED_HORZ"),
            space=spaces[0] if spaces and spaces[0] != _EVERY_SPACE else None,
            outlines=(whole, whole.grown(*frame) if len(frame) == 4 else whole),
            is_file_chooser=role == b"GtkFileChooserDialog" or not _TK_CHOOSERS.isdisjoint(names),
        )

    async def activate(self, window: Window) -> None:
        x, number = self._x, xid(window)
        if not self._has_manager():
            x.core.ConfigureWindow(number, xproto.ConfigWindow.StackMode, [xproto.StackMode.Above])
            x.core.SetInputFocus(xproto.InputFocus.Parent, number, xproto.Time.CurrentTime)
            x.sync()
            return
        space = numbers(x.property(number, "_NET_WM_DESKTOP"))
        if space not in ([], [_EVERY_SPACE], numbers(x.property(x.root, "_NET_CURRENT_DESKTOP"))):
            x.message(x.root, "_NET_CURRENT_DESKTOP", space[0], clock())
        x.message(number, "_NET_ACTIVE_WINDOW", PAGER, clock())

    async def place(self, window: Window, bounds: Rect) -> None:
        # Static gravity makes the numbers those of the app's own window, whatever frame is round it.
        flags = xproto.Gravity.Static | 0xF00 | PAGER << 12
        whole, seen = window.outlines[0], window.bounds
        goal = bounds.grown(seen.x - whole.x, whole.right - seen.right, seen.y - whole.y, whole.bottom - seen.bottom)
        self._x.message(xid(window), "_NET_MOVERESIZE_WINDOW", flags, *goal)

    async def arrange(self, window: Window, how: Arrangement) -> None:
        x, number = self._x, xid(window)
        both = x.atom("_NET_WM_STATE_MAXIMIZED_VERT"), x.atom("_NET_WM_STATE_MAXIMIZED_HORZ")
        if how is Arrangement.CLOSE:
            x.message(number, "_NET_CLOSE_WINDOW", clock(), PAGER)
        elif how is Arrangement.MINIMIZE:
            x.message(number, "WM_CHANGE_STATE", _ICONIC)
        else:
            if window.minimized:
                x.core.MapWindow(number)
            if how is Arrangement.MAXIMIZE or not window.minimized:
                x.message(number, "_NET_WM_STATE", how is Arrangement.MAXIMIZE, *both, PAGER)
        x.sync()

    async def displays(self) -> list[Display]:
        x = self._x
        x.sync()
        listed = self._randr and reply(self._randr.GetMonitors(x.root, True))  # refused before RandR 1.5
        monitors = listed.monitors if listed else []
        found = [
            Display(
                x.core.GetAtomName(monitor.name).reply().name.to_string(),
                Rect(monitor.x, monitor.y, monitor.width, monitor.height),
                primary=bool(monitor.primary) or len(monitors) == 1,
            )
            for monitor in monitors
        ]
        size = x.core.GetGeometry(x.root).reply()
        return found or [Display("screen", Rect(0, 0, size.width, size.height), primary=True)]

    async def spaces(self) -> list[Space]:
        x = self._x
        x.sync()
        (total,) = numbers(x.property(x.root, "_NET_NUMBER_OF_DESKTOPS")) or [1]
        current = numbers(x.property(x.root, "_NET_CURRENT_DESKTOP")) or [0]
        names = data(x.property(x.root, "_NET_DESKTOP_NAMES")).decode(errors="replace").split("\0") + [""] * total
        return [Space(index, names[index], index == current[0]) for index in range(total)]
