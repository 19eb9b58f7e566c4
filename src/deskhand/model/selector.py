"""Targets: refs, points, and selectors written as the snapshot prints a line."""

import re
from typing import NamedTuple

from deskhand.model.cells import parse_address
from deskhand.model.errors import DeskhandError, invalid, too_much
from deskhand.model.geometry import Point, parse_point
from deskhand.model.node import Key, Node
from deskhand.model.render import LONGEST_NAME, LONGEST_VALUE
from deskhand.model.roles import PRINTED_STATES, Role, State, role_named
from deskhand.model.text import QUOTED, fold, quote, shorten, unquote

# A ref, the rest of its line in a snapshot, and a selector for what lies inside it.
_REF = re.compile(rf'@([eo])([0-9]{{1,12}})(?=[\s>]|$)((?:{QUOTED}|[^">])*+)(?:>(.*))?', re.DOTALL)
# What `find` and a menu bar print after an element.
_LINE_END = re.compile(rf"|in [a-z]+(?: {QUOTED})?|(?<=menubar):.*|(?<=row):.*", re.DOTALL)
_STATE = "|".join(PRINTED_STATES)
_STEP = re.compile(
    rf"""\s*(?P<role>[A-Za-z]++(?!=))?
    \s*(?:(?:name=)?(?P<partial>~)?\s*(?P<name>{QUOTED}))?
    # A shell may have eaten the quotes.
    \s*(?:hint=(?P<hint>{QUOTED}|[^"\#]*[^"\#\s]))?
    \s*(?:id=(?P<identifier>{QUOTED}|[^\s"]+))?
    \s*(?:value=(?P<value>{QUOTED}))?
    \s*(?:\((?P<states>(?:{_STATE})(?:,\ ?(?:{_STATE}))*)\))?
    # What a snapshot prints after an element, and which does not identify it.
    (?:\s*(?:\[[-0-9,]+\]|rows\ [0-9]+-[0-9]+\ of\ [0-9]+|used\ [A-Z0-9:]+
        |(?:w-[0-9]+|t-[0-9A-Fa-f]+)\ [0-9]+x[0-9]+(?:\ \([a-z,\ ]+\))?))*
    \s*(?:\#(?P<nth>[0-9]{{1,9}}))?\s*""",
    re.VERBOSE | re.DOTALL,
)
_FIELDS = ("name", "value", "identifier", "hint")
_BARE_STEP = re.compile(r'(?P<partial>~)?(?P<name>[^"]+?)(?: #(?P<nth>[0-9]{1,9}))?', re.DOTALL)
_PIECE = re.compile(rf'{QUOTED}|[^">]+|.', re.DOTALL)
CSS = "css="
_MAX_LENGTH, _MAX_STEPS = 20_000, 32
_HOW = 'Write a ref (@e12), a point (120,48) or a selector: button "Save", or dialog "Save As" > textfield ~"name" #2'
# A person calls all of these a button, or a window.
_ALSO = {Role.BUTTON: Role.TOGGLEBUTTON, Role.WINDOW: Role.DIALOG, Role.DIALOG: Role.ALERT, Role.CELL: Role.TREEITEM}
_ITEMS = frozenset({Role.LISTITEM, Role.TREEITEM, Role.TAB, Role.COLUMNHEADER})
_GUESSED = frozenset({Role.BUTTON, Role.LINK, Role.TEXT, Role.IMAGE, Role.GROUP})


class Ref(NamedTuple):
    number: int
    letter: str = "e"
    # What was written after it, which must be its own line of a snapshot.
    line: str = ""

    def __str__(self) -> str:
        return f"@{self.letter}{self.number}"

    def agrees_with(self, node: Node) -> bool:
        """Whether `line` names this element. Its value and states may have changed since."""
        # A shell may have eaten the quotes.
        if not self.line or fold(self.line) in (fold(node.name), fold(f"{node.role} {node.name}")):
            return True
        found = _STEP.match(self.line)
        if not found or found["nth"] or not _LINE_END.fullmatch(self.line, found.end()):
            return False
        role = role_named(found["role"] or "")
        step = Step(role, unquote(found["name"]) if found["name"] else None, bool(found["partial"]))
        return bool(role or not found["role"]) and step.fits(node, loosely=True)


def ref_letter(node: Node) -> str:
    return "o" if State.RECOGNIZED in node.states else "e"


class Step(NamedTuple):
    role: Role | None = None
    name: str | None = None
    partial: bool = False
    value: str | None = None
    states: frozenset[State] = frozenset()
    # From 1. The engine may ask for -1, the last.
    nth: int | None = None
    # For a step that was written as a ref, once that has been looked up.
    key: Key | None = None
    identifier: str | None = None
    hint: str | None = None

    def fits(self, node: Node, *, loosely: bool = False) -> bool:
        """`loosely`, a hint stands for a name, and an element may go by another role."""
        if self.key:
            return node.key == self.key
        if self.role and node.role not in (self.role, _ALSO.get(self.role)) and not (loosely and self._may_mean(node)):
            return False
        if self.identifier is not None and self.identifier != node.identifier:
            return False
        if self.hint is not None and not _is_hint(self.hint, node, loosely):
            return False
        if self.value is not None and self.value not in (node.value or "", shorten(node.value or "", LONGEST_VALUE)):
            return False
        if self.name is None:
            return self.states <= node.states
        wanted = fold(self.name)
        named = wanted in fold(node.name) if self.partial else wanted == fold(shorten(node.name, LONGEST_NAME))
        # A cell that is named by its address also goes by its text.
        if self.role is Role.CELL and node.value and parse_address(node.name) and not parse_address(self.name):
            named |= wanted in fold(node.value) if self.partial else wanted == fold(node.value)
        named = named or (loosely and self.role in _ITEMS and wanted in _own_names(node))
        # It goes by any of its texts. A row's own name is not printed.
        if loosely and (self.role is Role.ROW or (self.role is Role.LISTITEM and not node.name)):
            named |= any(wanted in fold(text) if self.partial else wanted == fold(text) for text in node.words())
        return (named or (loosely and _is_hint(self.name, node, loosely))) and self.states <= node.states

    def _may_mean(self, node: Node) -> bool:
        """A role may have been only guessed. And a field with a history is a combo box in some versions of an app."""
        if self.role is Role.TEXTFIELD and self.name:
            return node.role is Role.COMBOBOX and State.EDITABLE in node.states
        return State.CLICKABLE in node.states and {self.role, node.role} <= _GUESSED


def _own_names(item: Node) -> list[str]:
    """A page names an item after its buttons too, which may come and go with the pointer: `Milk ×`."""
    parts = [fold(child.name) for child in item.children if child.name and child.role not in _ITEMS]
    rest = fold(item.name)
    for part in parts:
        rest = rest.replace(part, "", 1)
    return [rest.strip()] if rest.strip() else parts[-1:]


def _is_hint(text: str, node: Node, loosely: bool) -> bool:
    """`loosely`, some of its words will do. A hint may gain one with the element's state."""
    if not node.shown_hint or not text.strip():
        return False
    return f" {fold(text)} " in f" {fold(node.hint)} " if loosely else fold(text) == fold(node.hint)


class Selector(NamedTuple):
    steps: tuple[Step, ...]
    text: str
    # The ref that it starts with. Only the engine can turn that into a first step.
    within: Ref | None = None
    # What only a page can match. The one step then fits nothing.
    css: str = ""

    def __str__(self) -> str:
        return self.text

    def matches(self, root: Node, whole: Node | None = None) -> list[Node]:
        """Every element that fits, in reading order. An id may also name a wrapper in `whole`, the unpruned tree."""
        found = [root]
        for index, step in enumerate(self.steps):
            inside = {node.id: node for outer in found for node in outer.walk() if index == 0 or node is not outer}
            outers, found = found, [node for node in inside.values() if step.fits(node)]
            if len(found) < (step.nth or 1) and (step.hint or not found):
                found = [node for node in inside.values() if step.fits(node, loosely=True)]
            if not found and whole and step.identifier:
                found = _wrappers(step, outers, root, whole)
            if step.nth:
                found = found[step.nth - 1 : step.nth] if step.nth > 0 else found[-1:]
        return found


def _wrappers(step: Step, outers: list[Node], root: Node, whole: Node) -> list[Node]:
    """What fits among the elements that pruning dropped, each with what is left of its content."""
    kept = {node.id: node for node in root.walk()}

    def content(node: Node) -> list[Node]:
        return [each for child in node.children for each in ([kept[child.id]] if child.id in kept else content(child))]

    inside = {node.id: node for outer in outers for each in whole.path_to(outer.id)[-1:] for node in each.walk()}
    dropped = [node for node in inside.values() if node.id not in kept and step.fits(node)]
    return [node._replace(children=tuple(content(node)) or node.children) for node in dropped]


Target = Ref | Point | Selector


def names_identifier(given: object) -> bool:
    """Whether a command's argument may be a selector with an id in it."""
    if isinstance(given, list):
        return any(map(names_identifier, given))
    return isinstance(given, Selector | str) and "id=" in str(given)


def parse_scoped(text: str) -> Selector:
    """A selector that may begin with a ref."""
    found = parse_target(text) if text.lstrip().startswith("@") else None
    return found if isinstance(found, Selector) else parse_selector(text)


def parse_target(text: str) -> Target:
    text = text.strip()
    if len(text) <= _MAX_LENGTH and (found := _REF.fullmatch(text)):
        ref = Ref(int(found[2]), found[1], found[3].strip())
        return ref if found[4] is None else parse_selector(found[4])._replace(text=text, within=ref)
    if re.fullmatch(r"@\w*", text):
        raise _malformed(text, "a ref is @e or @o, and a number")
    return parse_point(text) or parse_selector(text)


def parse_selector(text: str) -> Selector:
    if len(text) > _MAX_LENGTH:
        raise too_much(f"a selector is at most {_MAX_LENGTH:,} characters long", 'Give a part of the name: ~"part"')
    if (whole := text.strip()).startswith(CSS):
        if not (css := whole.removeprefix(CSS).strip()):
            raise _malformed(text, "it has no CSS")
        return Selector((Step(key=("", Role.GROUP, "")),), whole, css=css)
    parts = [""]
    for piece in _PIECE.findall(text):
        if piece == '"':
            raise _malformed(text, "a quote is not closed")
        if piece == ">":
            parts.append("")
        else:
            # Runs of spaces mean nothing outside quotes, and would make the step's pattern backtrack.
            parts[-1] += piece if piece.startswith('"') else re.sub(r"\s+", " ", piece)
    if len(parts) > _MAX_STEPS:
        raise too_much(f"a selector has at most {_MAX_STEPS} steps", "Leave out those between. `>` reaches any depth.")
    return Selector(tuple(_parse_step(part.strip(), text) for part in parts), text.strip())


def _parse_step(part: str, whole: str) -> Step:
    if not part:
        raise _malformed(whole, "a part of it is empty")
    if _REF.fullmatch(part):
        raise _malformed(whole, "a ref can only be the first of several parts")
    found = _STEP.fullmatch(part)
    role = role_named(found["role"]) if found and found["role"] else None
    # Roles are written small. `Table` and `Window` are what a button or a menu says.
    is_name = found and not any(found.group(*_FIELDS)) and is_capitalized(found["role"] or "")
    if found and (role or not found["role"]) and not is_name:
        name, value, identifier, hint = (text and _unquoted(text) for text in found.group(*_FIELDS))
        states = frozenset(State(word.strip()) for word in (found["states"] or "").split(",") if word)
        step = Step(role, name, bool(found["partial"]), value, states, identifier=identifier, hint=hint)
    elif found and found["name"]:
        raise invalid(f"{found['role']} is not a role", f"Leave the role out, or use one of: {', '.join(Role)}")
    elif found := _BARE_STEP.fullmatch(part):
        step = Step(name=found["name"], partial=bool(found["partial"]))
    else:
        raise _malformed(whole, "a step is a role, then a quoted name")
    if found["nth"] and int(found["nth"]) < 1:
        raise _malformed(whole, "matches count from #1")
    return step._replace(nth=int(found["nth"])) if found["nth"] else step


def _unquoted(text: str) -> str:
    return unquote(text) if text.startswith('"') else text


def is_capitalized(word: str) -> bool:
    return word.istitle() or word.isupper()


def _malformed(text: str, why: str) -> DeskhandError:
    return invalid(f"{quote(shorten(text, 200))} is not a target: {why}", _HOW)
