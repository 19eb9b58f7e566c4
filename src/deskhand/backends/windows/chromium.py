"""Chromium and Electron, which build a tree only for a client that they know of, and stop work when covered."""

import contextlib
import re
from pathlib import Path

from deskhand.backends.windows import handles
from deskhand.model import Node, Role

WM_GETOBJECT = 0x3D
# Chromium takes a request for this made-up object as the sign of a screen reader.
_PROBE = 1
_FLAGS = (
    "--force-renderer-accessibility",
    "--disable-features=CalculateNativeWinOcclusion",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
)
# Browsers and Electron's installers keep all but the program in a folder that is named after the version.
_VERSION = re.compile(r"(app-)?\d+(\.\d+)+|[0-9a-f]{10}")
_MOST_CAPTION_BUTTONS = 4


def launch_flags(program: Path) -> tuple[str, ...]:
    """None for any other program. Squirrel's Update.exe lies beside such a folder too, and takes no flags."""
    with contextlib.suppress(OSError):
        folders = [program.parent, *(each for each in program.parent.iterdir() if _VERSION.fullmatch(each.name))]
        if program.stem.lower() != "update" and any((each / "resources.pak").exists() for each in folders):
            return _FLAGS
    return ()


def wake(window: int) -> bool:
    """Ask each page that shows in a window for its tree. False if there is none."""
    pages = [each for each in handles.showing(window) if handles.class_of(each) == "Chrome_RenderWidgetHostHWND"]
    for page in pages:
        handles.send(page, WM_GETOBJECT, 0, _PROBE, seconds=0.5)
    return bool(pages)


def is_asleep(window: int, tree: Node) -> bool:
    """Whether the tree has only the buttons of a title bar that the app draws itself."""
    if not handles.class_of(window).startswith("Chrome_WidgetWin"):
        return False
    parts = [each for each in tree.walk() if each is not tree and each.role is not Role.GROUP]
    return len(parts) <= _MOST_CAPTION_BUTTONS and all(each.role in (Role.BUTTON, Role.CANVAS) for each in parts)
