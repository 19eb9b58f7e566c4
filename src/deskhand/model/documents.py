"""Telling which document a window shows, from its title, its tabs and its main text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deskhand.model.node import Node
from deskhand.model.roles import Role, State
from deskhand.model.text import fold
from deskhand.model.window import Window

# The share of a window that its main text, or a notebook of documents, takes at least.
_MAIN_PART = 0.2
_FILE_NAME = re.compile(r"[\w+~-][\w.+~-]*\.[^\W\d_]\w{0,7}(?![\w./\\])")
# What a title or a tab gains while there is something to save.
_UNSAVED = re.compile(r"[*•●]|[\[(](modified|edited)[\])]| [—–-] edited$", re.IGNORECASE)


class Page(NamedTuple):
    """What a browser has loaded. Unlike the title, this stays as it is until there is a navigation."""

    id: str
    # What the address bar shows.
    address: str


class Document(NamedTuple):
    # The window's title. Empty for a tab that does not show.
    title: str
    # The ids of the elements that hold its text. A web page has none, since each navigation makes new ones.
    texts: frozenset[str] = frozenset()
    tab: Node | None = None
    page: Page | None = None
    # If no tab is known to be its own, the ids of the selected ones. One may have been, under another title.
    other_tabs: frozenset[str] = frozenset()

    @property
    def label(self) -> str:
        return plain(self.tab.name if self.tab else self.title)

    def is_same(self, other: "Document") -> bool:
        """Whether both are one tab or one text. What that holds may have been replaced: see `is_retitled`."""
        if self.texts and other.texts:
            # An app without tabs may build its text anew.
            return bool(self.texts & other.texts) or not (self.tab or other.tab or self.is_retitled(other))
        if self.tab and other.tab:
            # Some toolkits identify a tab by its position.
            return self.tab.id == other.tab.id and not ((self.texts or other.texts) and self.names_other_file(other))
        # Many apps hide their tabs while there is only one.
        tabbed, alone = (self, other) if self.tab else (other, self)
        return not tabbed.tab or tabbed.tab.id in alone.other_tabs or mentions(plain(alone.title), tabbed.label)

    def is_retitled(self, other: "Document") -> bool:
        """Whether the titles differ by more than a counter, a clock or an added word, and the page is not the same."""
        if self.page and self.page == other.page:
            return False
        ours, theirs = ({*re.findall(r"\w*[^\W\d]\w*", plain(each.title))} for each in (self, other))
        return bool(ours - theirs and theirs - ours) or self.names_other_file(other)

    def is_other_page(self, other: "Document") -> bool:
        return bool(
            self.page and other.page and self.page.id != other.page.id and self.page.address != other.page.address
        )

    @property
    def file_names(self) -> set[str]:
        return set(_FILE_NAME.findall(plain(self.title) or self.label))

    def names_other_file(self, other: "Document") -> bool:
        return bool(self.file_names and other.file_names and self.file_names.isdisjoint(other.file_names))


class Documents(NamedTuple):
    """All that one window holds."""

    showing: Document
    # Empty if it has no tabs.
    tabs: tuple[Document, ...] = ()

    @property
    def all(self) -> tuple[Document, ...]:
        return self.tabs or (self.showing,)

    def find(self, wanted: Document) -> Document | None:
        """A document of an earlier time, as it is now."""
        if self.showing.is_same(wanted):
            return self.showing
        hidden = [each for each in self.tabs if each is not self.showing]
        found = [each for each in hidden if each.is_same(wanted)]
        return next(iter(found or [each for each in hidden if wanted.texts and each.label == wanted.label]), None)


def plain(title: str) -> str:
    return _UNSAVED.sub("", fold(title)).strip()


def unmarked(title: str) -> str:
    """As it is spelled, without the mark of unsaved changes."""
    return _UNSAVED.sub("", title).strip()


def shows_unsaved(title: str) -> bool:
    return bool(_UNSAVED.search(title))


def mentions(text: str, name: str) -> bool:
    """Whether a name stands in a text, and not as part of a longer one."""
    return bool(name and re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text))


def outside_documents(node: Node) -> Iterator[Node]:
    """What shows of the app itself. A page's own tabs and dialogs are part of its content."""
    if State.OFFSCREEN not in node.states:
        yield node
        for child in node.children if node.role is not Role.DOCUMENT else ():
            yield from outside_documents(child)


def is_line_field(node: Node) -> bool:
    is_field = node.role in (Role.TEXTFIELD, Role.COMBOBOX) and State.EDITABLE in node.states
    return is_field and State.MULTILINE not in node.states


def documents_in(window: Window, tree: Node, *, web: bool) -> Documents:
    nodes, title = list(outside_documents(tree)), plain(window.title)

    def is_large(node: Node) -> bool:
        area = window.bounds.width * window.bounds.height
        return bool(node.bounds and node.bounds.width * node.bounds.height >= _MAIN_PART * area)

    def is_text(node: Node) -> bool:
        return node.role is Role.DOCUMENT or (node.role is Role.TEXTFIELD and State.MULTILINE in node.states)

    def is_in_title(tab: Node) -> bool:
        # A browser adds to a tab's name, as in "Inbox - Audio playing", and an editor shortens a long one.
        start = re.split(r" [—–-] |…|\.\.\.", plain(tab.name))[0]
        return bool(start) and start in title

    texts = frozenset(node.id for node in nodes if not web and is_text(node) and is_large(node))
    rows = [
        (node, tabs, selected)
        for node in nodes
        if node.role is Role.TABLIST and (tabs := _tabs(node))
        if (selected := next((tab for tab in tabs if tab.states & {State.SELECTED, State.CHECKED}), None))
    ]
    selected_tabs = frozenset(row[2].id for row in rows)
    # Ribbons and side bars have tabs too.
    rows = [row for row in rows if is_in_title(row[2])] or [row for row in rows if web or is_large(row[0])]
    loaded = next((node for node in nodes if web and node.role is Role.DOCUMENT and is_large(node)), None)
    address = next((node.value for node in nodes if is_line_field(node) and node.value), None)
    page = Page(loaded.id, address) if loaded and address else None
    if not rows:
        return Documents(Document(window.title, texts, page=page, other_tabs=selected_tabs))
    _, tabs, selected = rows[0]
    showing = Document(window.title, texts, selected._replace(children=()), page)
    return Documents(
        showing, tuple(showing if tab is selected else Document("", tab=tab._replace(children=())) for tab in tabs)
    )


def _tabs(holder: Node) -> list[Node]:
    return [tab for child in holder.children for tab in ([child] if child.role is Role.TAB else _tabs(child))]
