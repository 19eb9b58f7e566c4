"""A module for each toolkit, with all that is particular to it. See docs/internals/architecture.md."""

import functools
import re
from pathlib import Path

from deskhand.backends.atspi.hooks import UNKNOWN, Toolkit
from deskhand.backends.linux.toolkits import chromium, firefox, gtk2, gtk3, gtk4, libreoffice, qt, swing, tk, webkit
from deskhand.backends.protocols import InputKind, Traits
from deskhand.model import Window

# The first match wins. A browser and LibreOffice load GTK too, and Qt and Swing may for their themes.
KNOWN = (
    *(firefox.Firefox(), chromium.Chromium(), libreoffice.LibreOffice(), qt.Qt(), swing.Swing()),
    *(gtk4.Gtk4(), gtk2.Gtk2(), gtk3.Gtk3(), tk.Tk(), webkit.WebKit()),
)


def _libraries(pid: int) -> bytes:
    try:
        return Path(f"/proc/{pid}/maps").read_bytes()
    except OSError:
        return b""


def by_libraries(pid: int) -> Toolkit:
    loaded = _libraries(pid)
    return next((toolkit for toolkit in KNOWN if re.search(toolkit.library, loaded)), UNKNOWN)


def by_name(name: str, version: str, app: str) -> Toolkit:
    return next((toolkit for toolkit in KNOWN if toolkit.matches(name, version, app)), UNKNOWN)


@functools.lru_cache(maxsize=64)
def _background_input(toolkit: Toolkit, pid: int, window: str) -> frozenset[InputKind]:
    """It may read the process's environment. The window's id tells a reused pid apart."""
    return toolkit.background_input(pid)


def traits(toolkit: Toolkit, window: Window) -> Traits:
    background, has_tree = _background_input(toolkit, window.pid, window.id), bool(toolkit.how_to_enable)
    has_tree = has_tree and (not toolkit.bridge or bool(re.search(toolkit.bridge, _libraries(window.pid))))
    known = Traits(toolkit.name, background, toolkit.lag, has_tree, toolkit.web, deselects=toolkit.deselects)
    known = known._replace(habits=toolkit.habits, acts_in_active_window=toolkit.acts_in_active_window)
    known = known._replace(hides_choices=toolkit.hides_choices)
    return known._replace(file_dialog=toolkit.file_dialog(window), rows_need_label=toolkit.rows_need_label)
