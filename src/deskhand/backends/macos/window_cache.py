"""A cache of what only an app knows of its windows: which are real, which are dialogs, and which has the focus."""

import asyncio
import contextlib
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import HIServices as AX

from deskhand.backends.common.worker import Stuck
from deskhand.backends.macos import ax, private
from deskhand.backends.macos.screens import Surface
from deskhand.backends.macos.threads import Threads
from deskhand.model import DeskhandError, Rect

_MAX_AGE = 1.0
# How long a listing waits for an app whose windows have changed, and for one whose facts are merely old.
_CHANGED_WAIT, _OLD_WAIT = 1.5, 0.15
_READ_TIMEOUT = 10
_DIALOGS = (AX.kAXDialogSubrole, AX.kAXSystemDialogSubrole)
_FILE_PANELS = ("open-panel", "save-panel")
_MAX_CHILDREN, _MAX_SHEETS = 200, 4
_LARGEST_THUMBNAIL = 300


class WindowInfo(NamedTuple):
    element: ax.Element
    title: str
    dialog: bool
    modal: bool
    minimized: bool
    full_screen: bool
    file_panel: bool
    # For a sheet, the number of the window that it hangs from.
    owner: int | None
    frame: Rect | None

    def is_off_stage(self, surface: Surface) -> bool:
        """Stage Manager shrinks the surface to a thumbnail, and the app knows nothing of that."""
        shown, own = surface.bounds, self.frame or surface.bounds
        return max(shown[2:]) <= _LARGEST_THUMBNAIL and 2 * shown.width <= own.width and 2 * shown.height <= own.height


@dataclass(slots=True)
class AppState:
    windows: dict[int, WindowInfo] = field(default_factory=dict)
    focused: int | None = None
    spaces: dict[int, list[int]] = field(default_factory=dict)
    # As by Command-H.
    hidden: bool = False
    surfaces_key: object = None
    read_at: float = -math.inf
    hung: bool = False


class _Reader:
    def __init__(self, pid: int, surfaces: list[Surface]) -> None:
        self._pid = pid
        self._surfaces = surfaces
        self.found: dict[int, WindowInfo] = {}

    def add(self, element: ax.Element, owner: int | None = None, depth: int = 0) -> None:
        role, subrole, title, modal, minimized, full_screen, identifier, *frame = ax.several(
            element,
            *(AX.kAXRoleAttribute, AX.kAXSubroleAttribute, AX.kAXTitleAttribute, AX.kAXModalAttribute),
            *(AX.kAXMinimizedAttribute, "AXFullScreen", AX.kAXIdentifierAttribute, *ax.FRAME),
        )
        # The Finder lists the desktop among its windows.
        if role not in (AX.kAXWindowRole, AX.kAXSheetRole) or not (number := self._number(element, ax.rect(*frame))):
            return
        showing = any(each.showing for each in self._surfaces if each.number == number)
        sheet, panel = role == AX.kAXSheetRole, identifier in _FILE_PANELS
        # A window that is minimized, or whose app is hidden, calls itself a dialog.
        dialog = sheet or panel or bool(modal) or (subrole in _DIALOGS and showing)
        states = dialog, sheet or bool(modal), bool(minimized), bool(full_screen), panel
        self.found[number] = WindowInfo(element, str(title or ""), *states, owner, ax.rect(*frame))
        # A sheet brings a surface of its own, so most windows need not be searched for one.
        if depth < _MAX_SHEETS and any(each.showing and each.number not in self.found for each in self._surfaces):
            for child in ax.part(element, AX.kAXChildrenAttribute, 0, _MAX_CHILDREN):
                with contextlib.suppress(ax.Gone):
                    if ax.get(child, AX.kAXRoleAttribute) == AX.kAXSheetRole:
                        self.add(child, number, depth + 1)

    def _number(self, element: ax.Element, frame: Rect | None) -> int | None:
        """Falls back to matching by frame, as for a sheet that answers with its window's number."""
        free = [each for each in self._surfaces if each.number not in self.found]
        number = private.window_number(element)
        if any(each.number == number for each in free):
            return number
        alike = sorted((each for each in free if each.bounds == frame), key=lambda each: each.pid != self._pid)
        return alike[0].number if alike else None


def _read_app(pid: int, surfaces: list[Surface], earlier: AppState) -> AppState:
    reader, app = _Reader(pid, surfaces), ax.application(pid)
    spaces = {each.number: private.spaces_of(each.number) for each in surfaces if each.layer == 0}
    try:
        listed, focused, hidden = ax.several(
            app, AX.kAXWindowsAttribute, AX.kAXFocusedWindowAttribute, AX.kAXHiddenAttribute
        )
        for element in listed or ():
            with contextlib.suppress(ax.Gone):
                reader.add(element)
    except (ax.Gone, DeskhandError):  # no accessibility, or no grant: rely on the window server
        return AppState(spaces=spaces)
    # An app lists only the windows of the Spaces that show. The elements of the others go on working.
    away = {each.number for each in surfaces if not each.showing and spaces.get(each.number)}
    # Nor need it list those that are off the stage.
    away |= {each.number for each in surfaces if (old := earlier.windows.get(each.number)) and old.is_off_stage(each)}
    windows = {number: facts for number, facts in earlier.windows.items() if number in away} | reader.found
    front = next((number for number, facts in windows.items() if facts.element == focused), None)
    for number, facts in windows.items():
        front = number if front and facts.owner == front else front
    return AppState(windows, front, spaces, bool(hidden))


class WindowCache:
    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        self._known: dict[int, AppState] = {}
        self._running: dict[int, asyncio.Task[None]] = {}
        self._invalid: set[int] = set()

    def of(self, pid: int) -> AppState:
        return self._known.get(pid) or AppState()

    def claims(self) -> dict[int, int]:
        """By window number, the app whose window it is. Another process may draw it."""
        return {number: pid for pid, state in self._known.items() for number in state.windows}

    def invalidate(self, pid: int) -> None:
        """May be called from any thread."""
        self._invalid.add(pid)

    def _start(self, pid: int, surfaces: list[Surface]) -> float:
        """Begin to read an app again if it is out of date. Returns how long to wait for it."""
        known = self.of(pid)
        surfaces_key = {(each.number, each.showing, each.title, each.bounds[2:]) for each in surfaces}
        changed = surfaces_key != known.surfaces_key or pid in self._invalid
        if pid not in self._running and (changed or time.monotonic() - known.read_at > _MAX_AGE):
            self._invalid.discard(pid)
            self._running[pid] = asyncio.create_task(self._update(pid, surfaces, surfaces_key))
            return 0 if known.hung else _CHANGED_WAIT if changed else _OLD_WAIT
        return _CHANGED_WAIT if pid in self._running and changed and not known.hung else 0

    async def refresh(self, apps: dict[int, list[Surface]]) -> None:
        for pid in self._known.keys() - apps.keys():
            del self._known[pid]
        waits = {pid: self._start(pid, surfaces) for pid, surfaces in apps.items()}
        await asyncio.gather(*(self._wait(pid, seconds) for pid, seconds in waits.items() if seconds))

    async def _wait(self, pid: int, seconds: float) -> None:
        if (task := self._running.get(pid)) and (await asyncio.wait([task], timeout=seconds))[1]:
            self._known.setdefault(pid, AppState()).hung = seconds == _CHANGED_WAIT

    async def _update(self, pid: int, surfaces: list[Surface], surfaces_key: Iterable[object]) -> None:
        state = self.of(pid)
        try:
            # In a lane of its own, so that a listing never waits for a long read.
            state = await self._threads.run((pid, "state"), lambda: _read_app(pid, surfaces, state), _READ_TIMEOUT)
        except (ax.Hung, Stuck):
            state.hung = True
        finally:
            del self._running[pid]
        state.surfaces_key, state.read_at = surfaces_key, time.monotonic()
        self._known[pid] = state

    async def close(self) -> None:
        for task in list(self._running.values()):
            task.cancel()
