"""What each toolkit can take, and how it bends AT-SPI. `make matrix` checks the skills against real programs."""

import contextlib
import re
from pathlib import Path
from typing import NamedTuple

import psutil

from deskhand.backends.protocols import InputKind, Traits

KEYS, CLICK, WHEEL, DRAG = InputKind


class Toolkit(NamedTuple):
    name: str
    # Which sent events it takes.
    skills: tuple[InputKind, ...] = ()
    lag: float = 0.15
    # How long after it has drawn a change its tree may still follow without a word, at the worst.
    trail: float = 0.1
    # Whether it does all that input leads to on one thread and at once, so that it is done when it sleeps again.
    prompt: bool = False
    # Whether its bulk reply is worth asking for: Qt's is empty, GTK 4's is short, LibreOffice's is all closed menus.
    bulk: bool = False
    # Whether it really takes text through EditableText. Firefox says yes and does nothing.
    edits: bool = True
    # Whether GrabFocus leaves the person's focus alone.
    quiet_focus: bool = False
    # How long a button stays drawn as pressed before it acts. A second press in that time is lost.
    press_seconds: float = 0.0
    web: bool = False
    # Whether it reads keys at once and queues them for a child process, so that typing must wait for its children.
    queues_keys: bool = False
    # Whether a character beyond U+FFFF must be typed as ctrl+shift+u and its number, not as a key.
    needs_unicode_entry: bool = False
    # How to get a tree from it.
    waking: str = ""


GTK3 = Toolkit("GTK 3", (KEYS, CLICK, WHEEL, DRAG), trail=0, prompt=True, bulk=True, waking="without NO_AT_BRIDGE=1")
GTK4 = Toolkit("GTK 4", lag=0.3, trail=0, prompt=True, press_seconds=0.252, waking="without GTK_A11Y=none")
QT = Toolkit(
    "Qt", (KEYS, CLICK, WHEEL, DRAG), trail=0, prompt=True, quiet_focus=True, press_seconds=0.106,
    waking="with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
)  # fmt: skip
CHROMIUM = Toolkit(
    "Chromium", (KEYS, CLICK, WHEEL), lag=0.6, trail=3, bulk=True, edits=False, quiet_focus=True, web=True,
    queues_keys=True, needs_unicode_entry=True,
    waking="with ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility",
)  # fmt: skip
FIREFOX = Toolkit(
    "Firefox",
    (KEYS,),
    lag=0.6,
    trail=3,
    bulk=True,
    edits=False,
    quiet_focus=True,
    web=True,
    queues_keys=True,
    waking="with GNOME_ACCESSIBILITY=1",
)
LIBREOFFICE = Toolkit("LibreOffice", (KEYS, CLICK), lag=0.5, trail=0.5, waking="with SAL_USE_VCLPLUGIN=gtk3")
TK = Toolkit("Tk", (KEYS, CLICK, WHEEL, DRAG))
# Some, such as xterm, ignore sent events on purpose.
UNKNOWN = Toolkit("an unknown toolkit")

# In order: a browser and LibreOffice load GTK too, and Qt may for its theme.
_LIBRARIES = (
    (FIREFOX, rb"/libxul\.so"),
    (CHROMIUM, rb"/(?:chrome_\d+_percent|resources)\.pak"),
    (LIBREOFFICE, rb"/libuno_sal\.so"),
    (QT, rb"/libQt[56]Gui\b"),
    (GTK4, rb"/libgtk-4\.so"),
    (GTK3, rb"/libgtk-3\.so"),
    (TK, rb"/libtk\d"),
)


def by_libraries(pid: int) -> Toolkit:
    with contextlib.suppress(OSError):
        loaded = Path(f"/proc/{pid}/maps").read_bytes()
        return next((toolkit for toolkit, library in _LIBRARIES if re.search(library, loaded)), UNKNOWN)
    return UNKNOWN


def by_name(name: str, version: str, app: str) -> Toolkit:
    """From what an app says of itself on the accessibility bus."""
    if app == "soffice":
        return LIBREOFFICE
    if name.lower() == "gtk":
        return GTK4 if version.startswith("4") else GTK3
    return {"Qt": QT, "Chromium": CHROMIUM, "Gecko": FIREFOX}.get(name, UNKNOWN)


def traits(toolkit: Toolkit, pid: int) -> Traits:
    skills = set(toolkit.skills)
    if toolkit is QT:
        # With XInput 2, Qt takes the wheel and the state of the buttons from the real devices alone.
        skills -= {WHEEL, DRAG}
        with contextlib.suppress(psutil.Error):
            skills |= {WHEEL, DRAG} if "QT_XCB_NO_XI2" in psutil.Process(pid).environ() else set()
    return Traits(toolkit.name, frozenset(skills), toolkit.lag, has_tree=bool(toolkit.waking), web=toolkit.web)
