"""Displays, and what the window server shows on them. Its coordinates start at the primary display's top left."""

from typing import Any, NamedTuple

import AppKit
import CoreFoundation as CF
import objc
import Quartz

from deskhand.model import Display, Point, Rect

_MAX_DISPLAYS, _MAX_SOURCES = 32, 100


class Surface(NamedTuple):
    """A window as the window server knows it."""

    number: int
    pid: int
    owner: str
    # None without the Screen Recording grant.
    title: str | None
    bounds: Rect
    layer: int
    showing: bool


def rect(box: Any) -> Rect:
    return Rect(round(box.origin.x), round(box.origin.y), round(box.size.width), round(box.size.height))


def surfaces(*, showing: bool) -> list[Surface]:
    """Only those that are `showing` come front first."""
    which = Quartz.kCGWindowListOptionOnScreenOnly if showing else Quartz.kCGWindowListOptionAll
    with objc.autorelease_pool():
        rows = Quartz.CGWindowListCopyWindowInfo(
            which | Quartz.kCGWindowListExcludeDesktopElements, Quartz.kCGNullWindowID
        )
        return [_surface(row) for row in rows or () if row.get(Quartz.kCGWindowAlpha, 1) > 0]


def _surface(row: Any) -> Surface:
    box, title = row[Quartz.kCGWindowBounds], row.get(Quartz.kCGWindowName)
    return Surface(
        int(row[Quartz.kCGWindowNumber]),
        int(row[Quartz.kCGWindowOwnerPID]),
        str(row.get(Quartz.kCGWindowOwnerName) or ""),
        None if title is None else title.encode(errors="replace").decode(),
        Rect(*(round(box[side]) for side in ("X", "Y", "Width", "Height"))),
        int(row[Quartz.kCGWindowLayer]),
        bool(row.get(Quartz.kCGWindowIsOnscreen)),
    )


def areas() -> dict[int, Rect]:
    """The list of active displays is empty while they sleep. That of those online holds mirrors too."""
    _, numbers, found = Quartz.CGGetOnlineDisplayList(_MAX_DISPLAYS, None, None)
    own = (number for number in (numbers or ())[:found] if not Quartz.CGDisplayMirrorsDisplay(number))
    return {int(number): rect(Quartz.CGDisplayBounds(number)) for number in own}


def displays() -> list[Display]:
    run_main_loop()
    return [
        Display(str(number), area, _scale(number), number == Quartz.CGMainDisplayID())
        for number, area in areas().items()
    ]


def _scale(display: int) -> float:
    mode = Quartz.CGDisplayCopyDisplayMode(display)
    return float(Quartz.CGDisplayModeGetPixelWidth(mode) / Quartz.CGDisplayModeGetWidth(mode)) if mode else 1.0


def run_main_loop() -> None:
    """A process learns of changes to displays and running apps only when its main run loop runs."""
    with objc.autorelease_pool():
        # Each pass serves one source, however many are ready.
        for _ in range(_MAX_SOURCES):
            if CF.CFRunLoopRunInMode(CF.kCFRunLoopDefaultMode, 0, True) != CF.kCFRunLoopRunHandledSource:
                break


def _height() -> int:
    """AppKit counts upwards from the primary display's bottom."""
    return rect(Quartz.CGDisplayBounds(Quartz.CGMainDisplayID())).height


def work_areas() -> list[Rect]:
    """Each display less the menu bar and the Dock."""
    with objc.autorelease_pool():
        frames = [rect(screen.visibleFrame()) for screen in AppKit.NSScreen.screens()]
    return [frame._replace(y=_height() - frame.bottom) for frame in frames]


def hit(point: Point) -> int:
    """The number of the window that a click would reach. Overlays that let clicks through do not count."""
    return int(AppKit.NSWindow.windowNumberAtPoint_belowWindowWithWindowNumber_((point.x, _height() - point.y), 0))


def lock() -> str | None:
    """Why the person cannot use the session, if so. Apps then list no windows."""
    session = Quartz.CGSessionCopyCurrentDictionary()
    if session is None or not session.get("kCGSSessionOnConsoleKey"):
        return "this user's session is not the one on the screen"
    return "the screen is locked" if session.get("CGSSessionScreenIsLocked") else None


def obstacle() -> str | None:
    return lock() or ("the screen is asleep" if Quartz.CGDisplayIsAsleep(Quartz.CGMainDisplayID()) else None)
