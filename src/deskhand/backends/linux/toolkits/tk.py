"""Tk, as seen in 8.6. It has no tree. Handled for all apps: it answers no ping, and each widget is an X window."""

from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.protocols import InputKind


class Tk(Toolkit):
    name = "Tk"
    library = rb"/libtk\d"
    background = tuple(InputKind)
