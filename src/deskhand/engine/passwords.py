"""Remembering password fields, since "Show password" turns one into an ordinary field, or puts one in its place."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from deskhand.model import Node, Rect, Role, State, Window
from deskhand.model.passwords import PASSWORD_LABEL
from deskhand.model.text import fold


class Field(NamedTuple):
    node: Node
    # The id of the page, or else of the window, that it is in, and that one's title.
    holder: str
    title: str


class _Known(NamedTuple):
    field: Field
    # From the window's corner.
    place: Rect | None
    # The ids of the fields that were seen beside it or after it, and did not come in its place.
    others: frozenset[str]


def line_fields(node: Node, holder: str, title: str = "") -> Iterator[Field]:
    """The fields of one line in a tree."""
    takes_text = node.role is Role.TEXTFIELD or (node.role is Role.COMBOBOX and State.EDITABLE in node.states)
    if State.PASSWORD in node.states or (takes_text and State.MULTILINE not in node.states):
        yield Field(node, holder, title)
    if node.role is Role.DOCUMENT:
        holder, title = node.id, node.name
    for child in node.children:
        if child.children or child.states or child.role is Role.TEXTFIELD:  # a sheet's cells are most of its window
            yield from line_fields(child, holder, title)


@dataclass(slots=True)
class PasswordFields:
    """Shared by all sessions, so that one cannot read what another has revealed."""

    # By pid, then by the element's id.
    _known: dict[int, dict[str, _Known]] = field(default_factory=dict)
    # The latest text of each that was on show.
    _shown: dict[tuple[int, str], str] = field(default_factory=dict)

    def in_app(self, pid: int) -> list[Node]:
        """Each as it was last seen. They may be out of view by now, or gone."""
        return [each.field.node for each in self._known.get(pid, {}).values()]

    def hints(self, pid: int) -> list[dict[str, str | int]]:
        """What a page's own elements can be known by, with no password in it."""
        return [
            {"title": each.field.title, "name": each.field.node.name, "length": len(self._shown.get((pid, name), ""))}
            for name, each in self._known.get(pid, {}).items()
        ]

    def shows(self, text: str) -> bool:
        """Whether a text is all or part of a password that has been on show."""
        return bool(text) and any(text in each for each in self._shown.values())

    def forget_all_but(self, pids: set[int]) -> None:
        for pid in self._known.keys() - pids:
            del self._known[pid]
            self._shown = {key: text for key, text in self._shown.items() if key[0] != pid}

    async def revealed(
        self, window: Window, fields: list[Field], holds_text: Callable[[Node], Awaitable[bool]]
    ) -> list[Node]:
        """Note the password fields among a window's fields. Returns those that no longer say that they are."""
        known, found = self._known.setdefault(window.pid, {}), []
        present = frozenset(each.node.id for each in fields)
        absent = [each for name, each in known.items() if name not in present]
        for each in fields:
            node = each.node
            place = node.bounds and node.bounds.moved(-window.bounds.x, -window.bounds.y)
            if State.PASSWORD not in node.states:
                is_known = node.id in known or PASSWORD_LABEL.fullmatch(fold(node.name))
                if not is_known and not any([await _replaces(each, place, old, holds_text) for old in absent]):
                    continue
                found.append(node)
                self._shown |= {(window.pid, node.id): node.value} if node.value else {}
            known[node.id] = _Known(each._replace(node=masked(node)), place, present)
        for old in absent:
            known[old.field.node.id] = old._replace(others=old.others | present)
        return found


async def _replaces(new: Field, place: Rect | None, old: _Known, holds_text: Callable[[Node], Awaitable[bool]]) -> bool:
    node, was = new.node, old.field.node
    if new.holder != old.field.holder or node.id in old.others:
        return False
    if node.name and node.name == was.name:
        return True
    if not (place and old.place and (place.holds(old.place.center) or old.place.holds(place.center))):
        return False
    # Under another name it may be the next step of a form, which starts empty, or have scrolled there.
    return node.name == was.name or (bool(node.value or not node.name) and not await holds_text(was))


def masked(node: Node) -> Node:
    if State.PASSWORD in node.states:
        return node
    return node._replace(value=None, cut=0, children=(), states=node.states | {State.PASSWORD, State.REVEALED})
