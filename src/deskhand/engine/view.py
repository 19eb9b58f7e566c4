"""A window as it was read at one moment, with any text that OCR found, and an element in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from PIL.Image import Image

from deskhand.model import DeskhandError, Node, Point, Rect, Role, State, Window
from deskhand.model.changes import Change, find_changes
from deskhand.model.documents import outside_documents
from deskhand.model.geometry import Projection
from deskhand.model.phrases import Phrase


class OcrText(NamedTuple):
    node: Node
    # In pixels of the picture, which is of the window or of one of its pop-ups.
    phrase: Phrase
    source: Window
    picture: Image
    # Where all the text in the picture lies.
    boxes: Sequence[Rect]

    @property
    def projection(self) -> Projection:
        return Projection(self.source.bounds, Rect(0, 0, *self.picture.size))


@dataclass(frozen=True, slots=True)
class OcrResult:
    # By the element's id, in reading order.
    texts: dict[str, OcrText] = field(default_factory=dict)
    # Why the pixels could not be read.
    failure: DeskhandError | None = None

    @property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(text.node for text in self.texts.values())


@dataclass(frozen=True, slots=True)
class View:
    window: Window
    popups: list[Window]
    tree: Node
    # Before pruning, with the wrappers that scroll.
    whole: Node
    # Why there is no tree, if there is none.
    no_tree: str | None = None
    # What was read from pixels, if anything was. Its elements are in `tree` too.
    ocr: OcrResult | None = None
    # What it shows and the session was not allowed, as `observe/withheld.py` finds it. The trees lack that.
    withheld: tuple[Path | str, ...] = ()

    @property
    def is_empty(self) -> bool:
        """Whether the tree has nothing below the window itself, but for OCR text."""
        return not self.tree.omitted and all(State.RECOGNIZED in node.states for node in self.tree.children)

    def same(self, node: Node) -> Node | None:
        """An element of an earlier view, as it is in this one."""
        return next((each for each in self.tree.walk() if each.id == node.id and each.role is node.role), None)

    def same_or_unwrapped(self, node: Node) -> Node | None:
        """A pane is pruned away once nothing in it is left out. This puts it back round its content."""
        if (same := self.same(node)) or not (path := self.whole.path_to(node.id)):
            return same
        inside = {each.id for each in path[-1].walk()}

        def content(holder: Node) -> list[Node]:
            return [each for child in holder.children for each in ([child] if child.id in inside else content(child))]

        return node._replace(children=tuple(content(self.tree)), omitted=0)

    def same_or_rebuilt(self, node: Node) -> Node | None:
        """A page may draw a row anew when it opens or closes."""
        alike = (each for each in self.tree.walk() if node.name and (each.role, each.name) == (node.role, node.name))
        in_place = (each for each in alike if each.bounds and node.bounds and each.bounds.holds(node.bounds.center))
        return self.same(node) or next(in_place, None)

    def changes_since(self, earlier: "View") -> list[Change]:
        """None between a tree and pixels, which cannot be compared."""
        if bool(earlier.no_tree) != bool(self.no_tree) or (earlier.is_empty and bool(earlier.ocr) != bool(self.ocr)):
            return []
        return find_changes(earlier.tree, self.tree, earlier.whole, self.whole)

    def focused(self) -> Node | None:
        # An empty paragraph is pruned away, and takes keys all the same.
        found = next((node for node in reversed(list(self.whole.walk())) if State.FOCUSED in node.states), None)
        if found and found.role is Role.BUTTON:
            # A button that passes its focus on to the main text may claim it too, as in Kate's status bar.
            texts = (node for node in outside_documents(self.whole) if node.role is Role.TEXTFIELD)
            found = next((node for node in texts if {State.FOCUSED, State.MULTILINE} <= node.states), found)
        if found and found.role not in (Role.TEXT, Role.HEADING, Role.CELL):
            # A page keeps its claim while the address bar has the focus, and so does that bar's list of suggestions.
            outside = [node for node in outside_documents(self.whole) if State.FOCUSED in node.states]
            if found.role is Role.DOCUMENT or all(node.id != found.id for node in outside):
                found = next((node for node in outside if node.role is Role.TEXTFIELD), found)
        return found and (self.same(found) or found)


@dataclass(frozen=True, slots=True)
class Element:
    view: View
    # The window's own node where a point has nothing more exact under it.
    node: Node
    point: Point | None = None
    # For a cell that was found out of view, its table.
    table: Node | None = None
    # For text that OCR read. An action takes it as a point, and `node` is what the tree has at that point.
    text: OcrText | None = None
