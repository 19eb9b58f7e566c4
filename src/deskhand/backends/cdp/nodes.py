"""What `tree.js` says of a page's frames, as one tree of nodes."""

from typing import NamedTuple

from deskhand.backends.cdp.connection import Json
from deskhand.backends.cdp.tab import Frame, Tab
from deskhand.model import Node, Rect, Role, State
from deskhand.model.hints import hint_from, names_purpose, without_glyphs

PREFIX = "tab:"
# In the place of a document's token.
DIALOG = "dialog"
_LEAVING = "Leave this page? Changes may be lost."
_OFFSCREEN = frozenset({State.OFFSCREEN})


class Address(NamedTuple):
    """The parts of a node's id."""

    tab: str
    token: str
    element: str

    @classmethod
    def of(cls, node: Node) -> "Address":
        tab, token, element = node.id.removeprefix(PREFIX).split(":", 2)
        return cls(tab, token, element)

    def __str__(self) -> str:
        return f"{PREFIX}{self.tab}:{self.token}:{self.element}"


class Builder:
    """`read` has each frame's own tree. It notes in each frame where that lies."""

    def __init__(self, tab: Tab, read: dict[Frame, Json]) -> None:
        self._tab, self._read = tab, read
        self._held = {(frame.parent, frame.owner): frame for frame in read}

    def document(self, frame: Frame, *, has_focus: bool = True) -> Node:
        facts = self._read[frame]
        states = frozenset([State.FOCUSED] * (has_focus and facts["hasFocus"]) + [State.BUSY] * facts["isLoading"])
        return Node(
            str(Address(self._tab.id, frame.token, facts["id"])),
            Role.DOCUMENT,
            facts["title"],
            states=states if frame.clip else states | _OFFSCREEN,
            bounds=frame.clip,
            children=self._children(frame, facts, has_focus),
            omitted=facts["omitted"],
        )

    def _children(self, frame: Frame, facts: Json, has_focus: bool) -> tuple[Node, ...]:
        """An icon that the page hides from screen readers is a decoration, unless its words say what it does."""
        built = ((each, self.node(frame, each, has_focus=has_focus)) for each in facts.get("children", ()))
        return tuple(node for each, node in built if "isHidden" not in each or names_purpose(node.hint))

    def node(self, frame: Frame, facts: Json, *, has_focus: bool = True) -> Node:
        states, bounds = frozenset(map(State, facts.get("states", ()))), _placed(frame, facts.get("bounds"))
        if not has_focus:  # each frame has an element that would get it
            states -= {State.FOCUSED}
        if not bounds and "bounds" in facts:
            states |= _OFFSCREEN
        role, name = Role(facts["role"]), without_glyphs(facts.get("name", ""))
        if "frame" in facts:
            if inner := self._held.get((frame, facts["id"])):
                x, y, scale = facts["frame"]
                inner.corner = frame.corner[0] + x * frame.scale, frame.corner[1] + y * frame.scale
                inner.scale, inner.clip = scale * frame.scale, bounds
                document = self.document(inner, has_focus=State.FOCUSED in states)
                return document._replace(name=document.name or name)
            role = Role.GROUP
        return Node(
            f"{PREFIX}{self._tab.id}:{frame.token}:{facts['id']}",
            role,
            name,
            facts.get("value"),
            states,
            bounds,
            self._children(frame, facts, has_focus),
            omitted=facts.get("omitted", 0),
            cut=facts.get("cut", 0),
            # A run of text has only its place for an id.
            context=name if role is Role.TEXT else "",
            identifier=facts.get("identifier", ""),
            hint=hint_from(facts.get("identifier", ""), facts["classes"]) if "classes" in facts else "",
        )


def _placed(frame: Frame, box: list[int] | None) -> Rect | None:
    if not box or not frame.parent:
        return Rect(*box) if box else None
    x, y, width, height = (side * frame.scale for side in box)
    there = Rect(round(x + frame.corner[0]), round(y + frame.corner[1]), round(width), round(height))
    return frame.clip.overlap(there) if frame.clip else None


def dialog_node(tab: Tab) -> Node:
    """An alert, a confirm or a prompt. The browser draws it, so it has no place in the page."""
    dialog = tab.dialog
    assert dialog

    def part(element: str, role: Role, name: str = "") -> Node:
        return Node(str(Address(tab.id, DIALOG, f"{tab.dialogs_seen}.{element}")), role, name)

    field = part("answer", Role.TEXTFIELD)._replace(value=tab.answer, states=frozenset({State.EDITABLE, State.FOCUSED}))
    children = [field] * (dialog.kind == "prompt") + [part("ok", Role.BUTTON, "OK")]
    children += [part("cancel", Role.BUTTON, "Cancel")] * (dialog.kind != "alert")
    node = part("box", Role.DIALOG, _LEAVING if dialog.kind == "beforeunload" else dialog.message)
    return node._replace(states=frozenset({State.MODAL}), children=tuple(children))
