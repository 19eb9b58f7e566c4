"""The AT-SPI calls that are made in many places."""

from typing import Any

from deskhand.backends.atspi.codes import ACCESSIBLE, ACTION, NULL, TABLE, TEXT
from deskhand.backends.atspi.dbus import PROPERTIES, Request


def role(path: str) -> Request:
    return Request(path, ACCESSIBLE, "GetRole")


def state(path: str) -> Request:
    return Request(path, ACCESSIBLE, "GetState")


def name(path: str) -> Request:
    return Request(path, PROPERTIES, "Get", "ss", (ACCESSIBLE, "Name"))


def count(path: str) -> Request:
    return Request(path, PROPERTIES, "Get", "ss", (ACCESSIBLE, "ChildCount"))


def identifier(path: str) -> Request:
    return Request(path, PROPERTIES, "Get", "ss", (ACCESSIBLE, "AccessibleId"))


def attributes(path: str) -> Request:
    return Request(path, ACCESSIBLE, "GetAttributes")


def relations(path: str) -> Request:
    return Request(path, ACCESSIBLE, "GetRelationSet")


def first_action(path: str) -> Request:
    return Request(path, ACTION, "GetName", "i", (0,))


def children(path: str) -> Request:
    return Request(path, ACCESSIBLE, "GetChildren")


def child(path: str, index: int) -> Request:
    return Request(path, ACCESSIBLE, "GetChildAtIndex", "i", (index,))


def cell(table: str, row: int, column: int) -> Request:
    return Request(table, TABLE, "GetAccessibleAt", "ii", (row, column))


def text(path: str, start: int = 0, end: int = -1) -> Request:
    return Request(path, TEXT, "GetText", "ii", (start, end))


def path_of(reply: Any) -> str | None:
    """The element that a reply refers to, if any."""
    return reply[1] if reply and reply[1] != NULL else None
