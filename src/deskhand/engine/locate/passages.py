"""The text of documents whose tree holds only the part that shows, and finding words in it."""

import contextlib
import itertools
import sys
from collections.abc import Iterator
from typing import NamedTuple

from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.documents import Pages, Paragraph
from deskhand.engine.call import Call
from deskhand.engine.view import Element, View
from deskhand.model import Node, Role, State
from deskhand.model.documents import outside_documents
from deskhand.model.selector import Step

EVERY_PAGE = range(sys.maxsize)
PROSE = (Role.TEXT, Role.HEADING)


class Passage(NamedTuple):
    """A paragraph, or a line of a page. Its node's name is its text, and its `place` says where it is."""

    node: Node
    document: Node
    # The id of the element that has this text, and perhaps more. Without one, only the app's API knows it.
    holder: str | None
    paragraph: int | None = None
    page: int | None = None
    # Whether the tree may have it, under another id.
    may_show: bool = True


def documents_in(tree: Node) -> list[Node]:
    return [node for node in outside_documents(tree) if node.role is Role.DOCUMENT]


def as_lines(paragraphs: list[Paragraph]) -> list[list[Paragraph]]:
    """A table's row is one line."""
    rows = itertools.groupby(enumerate(paragraphs), lambda each: each[1].row or each[0])
    return [[paragraph for _, paragraph in row] for _, row in rows]


async def passages_of(call: Call, document: Node) -> list[Passage] | None:
    """None if the tree has all that can be had."""
    documents = call.backend.accessibility.documents
    with contextlib.suppress(Undelivered):
        if documents and (paragraphs := await documents.paragraphs(document)) is not None:
            return list(_numbered(document, paragraphs))
        if documents and (pages := await documents.pages(document, EVERY_PAGE)):
            return list(_on_pages(document, pages))
    return None


def _far_node(document: Node, index: int, text: str, place: str) -> Node:
    states = frozenset({State.OFFSCREEN})
    return Node(f"{document.id}~{index}", Role.TEXT, text, states=states, row=index, context=text, place=place)


def _numbered(document: Node, paragraphs: list[Paragraph]) -> Iterator[Passage]:
    """By the lines of `read`, where a line break inside a paragraph counts too."""
    number, indexes = 1, itertools.count()
    for line in as_lines(paragraphs):
        for each, index in zip(line, indexes, strict=False):
            yield Passage(_far_node(document, index, each.text, f"at line {number}"), document, each.holder, index)
            number += 0 if each.row else each.text.count("\n")
        number += 1


def _on_pages(document: Node, found: Pages) -> Iterator[Passage]:
    indexes = itertools.count()
    for page in found.pages:
        parts = (page.text, f"on {found.unit} {page.number}"), (page.notes, f"in the notes of slide {page.number}")
        for line, place in ((line, place) for text, place in parts for line in text.splitlines() if line.strip()):
            node = _far_node(document, next(indexes), line.strip(), place)
            yield Passage(node, document, page.holder, page=page.number, may_show=page.number == found.showing)


async def text_out_of_view(call: Call, view: View, step: Step) -> list[Element]:
    """The passages that fit a step, and that the tree lacks."""
    if not step.name or step.role not in (None, Role.TEXT):
        return []
    found = []
    for document in documents_in(view.tree):
        shown = [text for text in document.words()[1:] if step.fits(Node("", Role.TEXT, text))]
        for passage in await passages_of(call, document) or ():
            if step.fits(node := passage.node._replace(name=passage.node.name.strip())):
                # What shows may have a list's number before it.
                twin = next((text for text in shown if passage.may_show and text.endswith(node.name)), None)
                if twin:
                    shown.remove(twin)
                else:
                    found.append(Element(view, node))
    return found
