"""Frozen values and pure functions. The types and errors that every layer uses are imported from here."""

from deskhand.model.errors import Code, DeskhandError, failed, invalid, timed_out, too_much, unsupported
from deskhand.model.geometry import Point, Rect
from deskhand.model.keys import Button, Chord, Modifier
from deskhand.model.node import Grid, Node
from deskhand.model.roles import Role, State
from deskhand.model.window import Display, InstalledApp, Space, Window, WindowKind
