"""What a session knows to be its own, and where it was at work. All else is the person's."""

import glob
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from deskhand.model import Node, Window
from deskhand.model.documents import Document, Documents, mentions, plain
from deskhand.model.text import fold


@dataclass(slots=True)
class OwnFiles:
    """The files that a session opened or made, by their real paths."""

    paths: set[Path] = field(default_factory=set)
    # An app may add an ending to the name of a new file. By that name, the files that had it with an ending already.
    _namesakes: dict[Path, set[Path]] = field(default_factory=dict)
    # The hidden files that the session was allowed.
    hidden: set[Path] = field(default_factory=set)
    # By a file dialog's id, what `choose-file` gave it. A dialog without a tree cannot be asked.
    chosen: dict[str, Path] = field(default_factory=dict)

    def add(self, file: Path) -> None:
        real = Path(os.path.realpath(file))
        self.paths.add(real)
        if not os.path.exists(real) and os.path.isdir(real.parent):
            self._namesakes.setdefault(real, set(real.parent.glob(f"{glob.escape(real.name)}.*")))

    def __contains__(self, file: Path) -> bool:
        real = Path(os.path.realpath(file))
        return real in self.paths or real not in self._namesakes.get(real.parent / real.stem, {real})

    def named_in(self, title: str) -> bool:
        return any(mentions(plain(title), fold(path.name)) for path in self.paths)


@dataclass(slots=True)
class Place:
    """The document that a session or a handle was in, and how things stood when it left off."""

    window: Window
    documents: Documents
    # The ids of all windows at that time.
    others: frozenset[str]
    # False if the session has only read it.
    acted: bool
    # Whether the last action may yet open a document, as a click may and typing does not.
    may_open: bool = False
    at: float = field(default_factory=time.monotonic)
    # Whether `documents` come from an earlier read of the window under the same title, and may be out of date.
    is_assumed: bool = False

    @property
    def document(self) -> Document:
        return self.documents.showing


@dataclass(slots=True)
class Binding:
    """What one handle belongs to."""

    # The latest comes last. When its window closes, the one before it counts again.
    places: list[Place] = field(default_factory=list)
    # The id of the window that it used last, which may be a dialog.
    window: str | None = None
    # For a handle that was made for a window: the name that it gave for that, and the window's id.
    made_for: tuple[str, str] | None = None


@dataclass(frozen=True, slots=True)
class Focus:
    """Where a session's last action left a window's keyboard focus."""

    # None if the app did not say.
    node: Node | None
    # Whether the session put it there on purpose. Otherwise the app may still be on its way to another field.
    is_chosen: bool
    at: float = field(default_factory=time.monotonic)


@dataclass(slots=True)
class Own:
    """A session's state. What is kept by window has the window's id as its key."""

    files: OwnFiles = field(default_factory=OwnFiles)
    # The windows that it opened, dialogs too, and the documents that it opened in any window.
    windows: set[str] = field(default_factory=set)
    documents: dict[str, list[Document]] = field(default_factory=dict)
    # The dialogs that answered its closing something, and whether that was a whole window.
    closing: dict[str, bool] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)
    # By pid, the last place that it acted in. It stays when its window closes.
    latest: dict[int, Place] = field(default_factory=dict)
    focus: dict[str, Focus] = field(default_factory=dict)
    # The title that a window had when the session last read it, if that was after its last action there.
    seen: dict[str, str] = field(default_factory=dict)
    # The password managers that it was allowed in a browser, by the start of their address.
    password_managers: set[str] = field(default_factory=set)
    # The tabs that it opened, the pid of the browser that it used last, and by pid its last tab in each.
    tabs: set[str] = field(default_factory=set)
    browser: int | None = None
    last_tabs: dict[int, Window] = field(default_factory=dict)
    # By the pid of each app that it has been in, whether it is at work in that tab, or in one of the app's windows.
    in_tabs: dict[int, bool] = field(default_factory=dict)
    # By the name that `--handle` gives.
    handles: dict[str, Binding] = field(default_factory=dict)

    def opened(self, window: Window, document: Document) -> bool:
        return any(each.is_same(document) for each in self.documents.get(window.id, ()))

    def add_documents(self, window: Window, documents: Iterable[Document]) -> None:
        self.documents.setdefault(window.id, []).extend(documents)

    def forget_all_but(self, windows: list[Window]) -> None:
        ids = {window.id for window in windows}
        self.windows &= ids
        for kept in (self.documents, self.closing, self.places, self.focus, self.seen, self.files.chosen):
            for name in kept.keys() - ids:
                del kept[name]
        for pid in self.latest.keys() - {window.pid for window in windows}:
            del self.latest[pid]
