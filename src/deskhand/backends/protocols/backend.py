"""All the parts of one desktop."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from deskhand.backends.protocols.accessibility import Accessibility
from deskhand.backends.protocols.activity import Activity, QuickSettle
from deskhand.backends.protocols.apps import Apps
from deskhand.backends.protocols.clipboard import Board, Clipboard, Formats, Selection
from deskhand.backends.protocols.extras import Automation, Choosers, Notices
from deskhand.backends.protocols.input import Input, Seat, StopShortcut
from deskhand.backends.protocols.pixels import Capture, Overlay, Recognizer
from deskhand.backends.protocols.windows import Windows
from deskhand.model import Chord, InstalledApp, Modifier, Rect, Window
from deskhand.model.errors import not_on_this_platform


class Closing(Protocol):
    async def close(self) -> None: ...


Part = TypeVar("Part")


def need(part: Part | None, what: str) -> Part:
    if part is None:
        raise not_on_this_platform(f"this desktop does not offer {what}", "See what it offers: deskhand doctor")
    return part


@dataclass(frozen=True, slots=True)
class Routes:
    """The ways to send keys and clicks."""

    seat: Seat
    background: Input | None = None
    foreground: Input | None = None
    # A second background route, used only when a call names it.
    synthetic: Input | None = None
    primary_modifier: Modifier = Modifier.CTRL
    # Whether the pointer can reach a point of a window that has no known place.
    finds_windows: bool = False
    # Whether the seat is told of keys that the person holds in any app.
    hears_keys: bool = True
    stop_shortcut: StopShortcut | None = None
    # Whether the system takes a chord before any app, beyond those that all desktops do.
    is_system_key: Callable[[Chord], bool] = lambda chord: False

    @property
    def stop_prefix(self) -> str | None:
        """What is pressed with the stop key. Empty if that is held alone, and None if it is not heard."""
        if self.stop_shortcut and self.stop_shortcut.is_bound:
            return self.stop_shortcut.prefix
        return "" if self.hears_keys else None


@dataclass(frozen=True, slots=True)
class Pixels:
    capture: Capture | None = None
    # The system's own OCR. None: use RapidOCR.
    recognizer: Recognizer | None = None
    # False while a capture would be slow or would prompt the person. No picture is then taken just as evidence.
    is_cheap: Callable[[], bool] = lambda: True
    # Whether the agent cursor is kept out of captures, listings and activity. Only then is it shown.
    hides_cursor: bool = False
    # Shows it where it cannot be a window of its own.
    overlay: Overlay | None = None
    # Where a point has several pixels, this gives them all, and says how many under `PICTURE_DENSITY`.
    sharp_capture: Capture | None = None

    def source(self, *, sharp: bool) -> Capture:
        return need((self.sharp_capture if sharp else None) or self.capture, "screenshots")


@dataclass(frozen=True, slots=True)
class Attachable:
    """An app that can be started so that its tabs are windows."""

    # None for one that is no browser, and keeps its own.
    profile: Path | None
    # Whether the command names that profile already.
    is_named: bool = False


@dataclass(frozen=True, slots=True)
class Extras:
    """Parts that only some platforms have."""

    quick_settle: QuickSettle | None = None
    # When an app's elements announced a change of content after a given time, by node id, oldest first.
    change_events: Callable[[Window, float], list[tuple[float, str]]] = lambda window, since: []
    # When and where a window drew after a given time, if its app does not announce all elements that come and go.
    silent_repaints: Callable[[Window, float], list[tuple[float, Rect]]] = lambda window, since: []
    # The flags with which an app that is running opens a window of its own, and not a tab in one that is there.
    own_window_flags: Callable[[InstalledApp, Sequence[str]], list[str]] = lambda app, arguments: []
    # Within this, a window that has the focus, or was told that it has, believes that it has lost it.
    unfocused: Callable[[Window], AbstractAsyncContextManager[None]] | None = None
    # A text as the clipboard's formats. Without it, text is never entered by a paste.
    text_formats: Callable[[str], Formats] | None = None
    choosers: Choosers | None = None
    automation: Automation | None = None
    notices: Notices | None = None
    # Where a window drew after a given time. None if some of that may have gone unseen.
    repaints: Callable[[Window, float], list[Rect] | None] = lambda window, since: None
    # Whether an app that is no browser has a page on its way into its tree.
    has_web_view: Callable[[Window], bool] = lambda window: False
    # For an app, its arguments and the working folder. It blocks.
    attachable: Callable[[InstalledApp, Sequence[str], Path], Attachable | None] = lambda app, arguments, folder: None
    # Whether an animation that ran before a given time has just drawn a frame.
    animates: Callable[[Window, float], Awaitable[bool]] | None = None


@dataclass(frozen=True, slots=True)
class Lifetime:
    # Closed in this order with the back end.
    owned: Sequence[Closing] = ()
    # False once the connection to the desktop is lost.
    alive: Callable[[], bool] = lambda: True
    # Called when a session ends, with the ids of the windows still in use. It undoes what was done to read the others.
    release_unused: Callable[[set[str]], Awaitable[None]] | None = None


@dataclass(frozen=True, slots=True)
class Backend:
    """One desktop's parts. What a platform lacks is None."""

    name: str
    windows: Windows
    apps: Apps
    accessibility: Accessibility
    activity: Activity
    input: Routes
    pixels: Pixels
    clipboard: Clipboard | None
    lifetime: Lifetime
    extras: Extras = Extras()
    # The selections that can be saved and put back.
    boards: Mapping[Selection, Board] = field(default_factory=dict)
    # Maps each feature that is missing on this desktop to the reason.
    missing: Mapping[str, str] = field(default_factory=dict)

    @property
    def holds_clipboard(self) -> bool:
        """Whether this process serves what is on the clipboard."""
        return any(each.holding for each in (self.clipboard, *self.boards.values()) if each)

    async def close(self) -> None:
        for part in self.lifetime.owned:
            await part.close()
