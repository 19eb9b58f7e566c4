"""Tk, as seen in 8.6. It has no tree. Handled for all apps: it answers no ping, and each widget is an X window."""

from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.protocols import FileDialog, InputKind
from deskhand.model import Window


class Tk(Toolkit):
    name = "Tk"
    library = rb"/libtk\d"
    background = tuple(InputKind)

    def file_dialog(self, window: Window) -> FileDialog:
        """In an entry, ctrl+a goes to the start."""
        return FileDialog(show_path="", enable_seconds=0, select_all="ctrl+slash")
