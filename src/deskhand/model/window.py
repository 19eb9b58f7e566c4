"""Windows, apps and monitors."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TYPE_CHECKING

from deskhand.model.geometry import Rect

if TYPE_CHECKING:
    import socket

# The title of the agent cursor's windows.
CURSOR_TITLE = "deskhand cursor"
# How long it stays after an action.
CURSOR_SECONDS = 2


class WindowKind(StrEnum):
    NORMAL = auto()
    DIALOG = auto()
    # Menus and drop-downs, which are read and captured as part of the window that opened them.
    POPUP = auto()
    # Panels, the desktop background and splash screens.
    SHELL = auto()
    # These three are notices: an app's, but in no list of a back end's windows. `Extras.notices` has them.
    TRAY = auto()
    NOTIFICATION = auto()
    # What is left of a Mac's app that has no window.
    MENUBAR = auto()
    # A page of a browser that deskhand is attached to. It is in no such list either: `Desktop.tabs` has them.
    TAB = auto()


NOTICE_KINDS = (WindowKind.TRAY, WindowKind.NOTIFICATION, WindowKind.MENUBAR)
_NOUNS = {
    WindowKind.DIALOG: "dialog",
    WindowKind.TRAY: "tray icon",
    WindowKind.NOTIFICATION: "notification",
    WindowKind.MENUBAR: "menu bar",
    WindowKind.TAB: "tab",
}


@dataclass(frozen=True, slots=True)
class Window:
    id: str
    title: str
    app_name: str
    pid: int
    # What the app draws, less shadows. Where `placed` is false, only the size is known.
    bounds: Rect
    kind: WindowKind = WindowKind.NORMAL
    # Other names that the app goes by: its desktop or bundle id, and its program.
    aliases: tuple[str, ...] = ()
    owner: str | None = None
    focused: bool = False
    modal: bool = False
    minimized: bool = False
    maximized: bool = False
    placed: bool = True
    # None where the window is on every workspace.
    space: int | None = None
    # Other rectangles that a toolkit may take for the window's own: with its shadows, and with its title bar.
    outlines: tuple[Rect, ...] = ()
    # Whether it declares itself a file dialog, whose keys the back end knows even where it has no tree.
    is_file_chooser: bool = False
    # If a desktop portal shows it for the app that its owner belongs to, that app's pid.
    opener: int = 0

    @property
    def app_pid(self) -> int:
        return self.opener or self.pid

    @property
    def noun(self) -> str:
        return _NOUNS.get(self.kind, "window")

    @property
    def is_notice(self) -> bool:
        return self.kind in NOTICE_KINDS

    @property
    def is_tab(self) -> bool:
        return self.kind is WindowKind.TAB

    @property
    def is_drawn(self) -> bool:
        """False for a notice that its app only describes, and leaves to the desktop to draw. It has no place."""
        return not self.is_notice or self.bounds.width > 0


@dataclass(frozen=True, slots=True)
class InstalledApp:
    id: str
    name: str
    command: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    # Variables that the caller sets for it, over all that deskhand does.
    environment: tuple[tuple[str, str], ...] = ()
    # The working folder that its entry asks for, if any.
    folder: str = ""
    # What it is to speak the DevTools protocol on.
    pipe: "socket.socket | None" = None


@dataclass(frozen=True, slots=True)
class Display:
    id: str
    bounds: Rect
    scale: float = 1.0
    primary: bool = False


@dataclass(frozen=True, slots=True)
class Space:
    index: int
    name: str
    current: bool


def related(one: Window, other: Window, windows: list[Window]) -> bool:
    """Whether two windows are one main window, or that and its dialogs."""
    owners = {window.id: window.owner for window in [*windows, one, other]}

    def main(name: str) -> str:
        for _ in owners:
            name = owners.get(name) or name
        return name

    ownerless_dialog = any(window.kind is WindowKind.DIALOG and not window.owner for window in (one, other))
    return main(one.id) == main(other.id) or (one.pid == other.pid and ownerless_dialog)
