"""What every kind of tray icon and notification has in common: a window's id, its app's names, and a small tree."""

import contextlib
import html
import itertools
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence

import psutil

from deskhand.backends.protocols import Reach, Undelivered
from deskhand.model import Node, Rect, Role, State, Window, WindowKind

# The elements of a notice have ids that start so.
PREFIX = "notice:"
NOWHERE = Rect(0, 0, 0, 0)
# X11's window ids end at 2**29. The clock keeps a later host from giving an id to another notice.
_numbers = itertools.count(600_000_000 + int(time.time()) % 1_000_000 * 300)
# Programs that run other people's code, or speak on the bus for others. Their names say nothing of the app.
_GO_BETWEEN = re.compile(
    r"(python|perl|ruby|node|gjs|java|mono|electron)[\d.]*|notify-send|dunstify|gdbus|dbus-send|busctl|xdg-d.*"
)
_TAG = re.compile(r"</?(?:a|b|i|u|p|img|span|font|html|body|qt)\b[^<>]*>", re.IGNORECASE)
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)


def new_id() -> str:
    return f"w-{next(_numbers)}"


def plain(markup: str) -> str:
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", markup))).strip()


def app_names(pid: int, *claimed: str) -> tuple[str, ...]:
    """The names of a process that may have no window: its program's, and those that it gives itself."""
    program = script = ""
    with contextlib.suppress(psutil.Error, ValueError):
        process = psutil.Process(pid) if pid else None
        program, words = (process.name(), process.cmdline()) if process else ("", [])
        script = next((os.path.basename(word) for word in words[1:2] if os.path.isfile(word)), "")
    names = (*claimed, script) if _GO_BETWEEN.fullmatch(program) else (program, *claimed)
    return tuple(dict.fromkeys(filter(None, names))) or (program or "unknown",)


class Notice(ABC):
    def __init__(self, kind: WindowKind, pid: int, names: Sequence[str], window_id: str = "") -> None:
        self.id, self.kind, self.pid, self.names = window_id or new_id(), kind, pid, tuple(names)
        self.title, self.bounds = "", NOWHERE
        self.is_deskhands = "deskhand" in map(str.casefold, names)

    @property
    def window(self) -> Window:
        name, *aliases = self.names
        box = self.bounds
        return Window(self.id, self.title, name, self.pid, box, self.kind, tuple(aliases), outlines=(box,))

    def node(self, key: str, role: Role, name: str, *states: State, children: Sequence[Node] = ()) -> Node:
        return Node(f"{PREFIX}{self.id}:{key}", role, name, states=frozenset(states), children=tuple(children))

    @abstractmethod
    async def content(self, popups: Sequence[Window], reach: Reach) -> list[Node]: ...

    async def press(self, key: str) -> None:
        raise Undelivered("it takes only the pointer")

    async def show_menu(self) -> None:
        raise Undelivered("it has no menu but what its snapshot shows")

    async def dismiss(self) -> None:
        raise Undelivered("a tray icon goes only with its app")
