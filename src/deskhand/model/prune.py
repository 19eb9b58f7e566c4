"""From a toolkit's tree to what a person sees: each thing once, with no scaffolding."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice, pairwise
from math import inf

from deskhand.model.hints import names_drop_down
from deskhand.model.node import Node
from deskhand.model.roles import COLLECTIONS, CONTROLS, FIELDS, INTERACTIVE, ITEMS, Role, State
from deskhand.model.text import fold

_DROPPED = frozenset({Role.SEPARATOR, Role.SCROLLBAR})
_WRAPPERS = frozenset({Role.GROUP, Role.SCROLLAREA})
_NAMED_BY_CONTENT = CONTROLS | {Role.TAB, Role.HEADING, Role.LISTITEM, Role.TREEITEM, Role.CELL, Role.TOOLTIP}
_NEEDS_CONTENT = frozenset({Role.TOOLBAR, Role.STATUSBAR, Role.MENUBAR, Role.TABLIST, Role.ALERT, Role.HEADING})
_LABELLED = FIELDS | COLLECTIONS | {Role.CHECKBOX, Role.RADIOBUTTON}
_STEPPERS = frozenset({Role.BUTTON, Role.TOGGLEBUTTON, Role.IMAGE, Role.TEXT, Role.TEXTFIELD})
# An unnamed picture no larger than this is an icon that decorates something else.
_ICON = 64
_CONTEXT_WORDS = 12
_LONGEST_CAPTION = 120


@dataclass(slots=True)
class Pruning:
    """What one window's last pruning leaves for the next, whose tree may share most of its nodes."""

    labels: dict[str, str] = field(default_factory=dict)
    # By id: a node, and what `_prune` gave for it.
    done: dict[str, tuple[Node, tuple[list[Node], int]]] = field(default_factory=dict)


def prune(root: Node, pruning: Pruning | None = None) -> Node:
    nodes, pruning = list(root.walk()), pruning or Pruning()
    wanted = {node.label for node in nodes if node.label}
    labels = {node.id: _caption(node) for node in nodes if node.id in wanted}
    last = pruning.done if labels == pruning.labels else {}
    pruning.labels = labels
    pruning.done = {node.id: old for node in nodes if (old := last.get(node.id)) and old[0] is node}
    children, omitted = _prune_children(root, pruning)
    children = [
        inner
        for child in children
        for inner in (child.children if child.role is Role.GROUP and child.name == root.name else [child])
    ]
    return _with_context(root._replace(children=tuple(children), omitted=omitted), "")


def _caption(label: Node) -> str:
    return " ".join(node.name.strip() for node in label.walk() if node.role is Role.TEXT and node.name.strip())


def _prune_children(node: Node, pruning: Pruning) -> tuple[list[Node], int]:
    children: list[Node] = []
    omitted = node.omitted
    for child in node.children:
        if not (known := pruning.done.get(child.id)) or known[0] is not child:
            known = pruning.done[child.id] = child, _prune(child, pruning)
        kept, more = known[1]
        children += kept
        omitted += more
    if node.id in pruning.labels:
        children = _by_own_labels(children, node, pruning.labels[node.id])
    return (children if node.role is Role.ROW else _without_labels(children)), omitted


def _by_own_labels(siblings: list[Node], box: Node, caption: str) -> list[Node]:
    """A group box may label each field in it that no label is tied to. The words beside the field say more."""
    renamed = siblings[:1]
    for last, node in pairwise(siblings):
        is_borrowed = node.role in FIELDS and node.label == box.id and node.name in map(_as_name, (box.name, caption))
        has_own = is_borrowed and last.role is Role.TEXT and not last.children and _stands_before(last, node, inf)
        renamed.append(node._replace(name=_as_name(last.name), label=last.id) if has_own else node)
    return renamed


def _as_name(label: str) -> str:
    return label.strip().removesuffix(":").rstrip() or label


def _prune(node: Node, pruning: Pruning) -> tuple[list[Node], int]:
    """The nodes that replace this one, and how many omitted elements its parent must count."""
    role = node.role
    if role in _DROPPED:
        return [], 0
    if node.grid and node.grid.addressed:
        return [node], 0
    children, omitted = _prune_children(node, pruning)
    name = node.name.strip() or pruning.labels.get(node.label or "", "")
    if State.CLICKABLE in node.states and role in (Role.GROUP, Role.LINK):
        return _clickable(node._replace(name=name, children=tuple(children), omitted=omitted))
    if role in _LABELLED or role is Role.TOGGLEBUTTON:
        name = name.removesuffix(":").rstrip() or name
    if role in _NAMED_BY_CONTENT:
        name, children = _named_by_content(name, children, outside=role is Role.TAB, node=node)
    elif role in (Role.COMBOBOX, Role.INCREMENTOR, Role.SLIDER, Role.PROGRESSBAR):
        children = [child for child in children if child.role not in _STEPPERS]
    elif name and role in _WRAPPERS | {Role.TEXT}:
        children = [child for child in children if not _is_label(child, name)]

    if role is Role.BUTTON and children and children[0].role is Role.BUTTON and not children[0].children:
        return [children[0]._replace(name=name or children[0].name), *children[1:]], 0  # a menu button's wrapper
    if name and role in (Role.GROUP, Role.TOOLBAR) and 0 < len(children) <= 2 and not omitted and _needs_name(children):
        return [children[0]._replace(name=name), *children[1:]], 0
    if role in _WRAPPERS:
        if name and not children and not omitted:
            return [node._replace(name=name, children=(), role=Role.TEXT)] if _had_text(node) else [], 0
        repeats = len(children) == 1 and fold(children[0].name) == fold(name)
        if (not name or repeats) and not (role is Role.SCROLLAREA and omitted):
            return _in_place_of(node, children), omitted
    elif role is Role.CELL and not name and [child.role for child in children] == [Role.CELL]:
        return [children[0]._replace(states=node.states | children[0].states)], 0
    elif role is Role.TABLIST and [(child.role, child.name) for child in children] == [(Role.TAB, "")]:
        return list(children[0].children), omitted + children[0].omitted  # a notebook that hides its one tab
    elif role is Role.TEXT and not name:
        return children, omitted
    elif not children and not omitted and _is_blank(node, name):
        return [], 0
    elif role in COLLECTIONS and not node.grid:
        children = [_as_item(child, role) for child in children]
    elif role is Role.TEXTFIELD:
        children = [child for child in children if child.role is not Role.TEXT or State.SEGMENTED not in node.states]
    if role is Role.CELL and any(is_target(child) and child.name == name for child in children):
        node = node._replace(states=node.states - {State.CLICKABLE})  # its link stands for it
    if role in CONTROLS or role is Role.CELL:
        omitted = 0
    return [node._replace(name=name, children=tuple(children), omitted=omitted)], 0


def _clickable(node: Node) -> tuple[list[Node], int]:
    """An icon or a few words that take a click are a button or a link. What holds more stays a group."""
    children = [child for child in node.children if not _is_label(child, node.name)]
    lone = children[0] if len(children) == 1 else None
    if lone and not node.name:
        fills = lone.name or lone.role in FIELDS or lone.bounds == node.bounds
        if lone.role is Role.GROUP or (is_target(lone) and fills):
            return _in_place_of(node, children), node.omitted
        if lone.role in (Role.TEXT, Role.IMAGE) and not is_target(lone) and len(lone.name) <= _LONGEST_CAPTION:
            node, children = node._replace(name=lone.name), list(lone.children)
    if children:
        return [node._replace(role=Role.GROUP, children=tuple(children))], 0
    role = Role.LINK if node.role is Role.LINK and node.name else Role.BUTTON
    return [node._replace(role=role, children=(), omitted=0)], 0


def _in_place_of(wrapper: Node, children: list[Node]) -> list[Node]:
    """A lone child goes by the id of its wrapper, as the text in a page's status line does."""
    if wrapper.identifier and len(children) == 1 and not children[0].identifier:
        return [children[0]._replace(identifier=wrapper.identifier)]
    return children


def _as_item(node: Node, collection: Role) -> Node:
    """A grid's cell that is in no row, or a list's row, is an item to pick, as a file is."""
    is_item = node.role is Role.CELL or (node.role is Role.ROW and collection is Role.LIST)
    return node._replace(states=node.states | {State.CLICKABLE}) if is_item else node


def is_target(node: Node) -> bool:
    return node.role in INTERACTIVE or State.CLICKABLE in node.states


def is_named_after_link(item: Node, among: list[Node]) -> bool:
    """Whether one of some elements is the link or button from which a tab or a list's item has its name."""
    links = (child for child in item.children if child.role in (Role.LINK, Role.BUTTON) and child.name == item.name)
    return item.role in (Role.TAB, Role.LISTITEM) and any(link in among for link in links)


def _needs_name(children: list[Node]) -> bool:
    """A lone unnamed control, or a field with its drop-down button, goes by the name of the box round it."""
    fitting = FIELDS | CONTROLS if len(children) == 1 else FIELDS
    return children[0].role in fitting and not any(child.name for child in children)


def _had_text(node: Node) -> bool:
    return any(below.role is Role.TEXT and below.name.strip() for below in node.walk())


def _is_blank(node: Node, name: str) -> bool:
    if State.CLICKABLE in node.states or (node.role is Role.MENUITEM and State.OPAQUE in node.states):
        return False
    if node.role in (Role.IMAGE, Role.CANVAS):
        return not name and (node.bounds is None or min(node.bounds.width, node.bounds.height) <= _ICON)
    if node.role in (Role.TOOLBAR, Role.MENUBAR, Role.TABLIST):
        return True
    return (
        not name
        and (node.role in _NEEDS_CONTENT or node.role in (Role.DOCUMENT, Role.MENU, Role.MENUITEM))
        and not node.value
    )


def _is_label(node: Node, name: str) -> bool:
    plain = node.role in (Role.TEXT, Role.IMAGE) and not node.children and State.CLICKABLE not in node.states
    return plain and fold(node.name) == fold(name)


def _named_by_content(name: str, children: list[Node], outside: bool, node: Node) -> tuple[str, list[Node]]:
    """Fold the text inside a control into its name. A tab may also hold its page, which lies `outside` it."""

    def is_caption(child: Node) -> bool:
        if child.role not in (Role.TEXT, Role.IMAGE) or child.children or State.CLICKABLE in child.states:
            return False
        # A notebook that hides its tabs gives them no place.
        return not outside or not child.bounds or bool(node.bounds and node.bounds.overlap(child.bounds))

    if not name and node.role in CONTROLS and len(children) == 1 and _only_wraps_words(children[0]):
        children = list(children[0].children)
    captions = [child for child in children if is_caption(child)]
    rest = [child for child in children if not is_caption(child)]
    if not name:
        is_titled = node.role is Role.TREEITEM and len(captions) == 1  # beside its arrow, its icon and its rows
        if node.role is Role.TREEITEM and not captions and rest and (title := _title_in(rest[0])):
            return title, children
        if rest and node.role not in CONTROLS and not outside and not is_titled:
            return "", children  # text and controls alternate, and the order matters
        texts = [child.name for child in captions if child.role is Role.TEXT] or [child.name for child in captions]
        return " ".join(filter(None, texts)), rest
    known = fold(name)
    return name, [child for child in children if not (is_caption(child) and fold(child.name) in known)]


def _only_wraps_words(node: Node) -> bool:
    is_plain = node.role is Role.GROUP and not is_target(node) and bool(node.children)
    return is_plain and all(child.role is Role.TEXT for child in node.children)


def _title_in(line: Node) -> str:
    """A page's tree may wrap a row's own line, with its checkbox and its words, apart from the rows below it."""
    texts = [child.name for child in line.children if child.role is Role.TEXT]
    return texts[0] if line.role is Role.GROUP and State.CLICKABLE in line.states and len(texts) == 1 else ""


def _without_labels(siblings: list[Node]) -> list[Node]:
    """Drop each text that only names the element beside it, and give an unnamed field that name."""
    kept: list[Node] = []
    for node in siblings:
        last = kept[-1] if kept else None
        if last and last.role is node.role is Role.TEXT and node.name == ":" and not last.children:
            kept[-1] = last._replace(name=f"{last.name}:")  # a page's style sheet adds it to a label
            continue
        if last and last.role is Role.TEXT and node.role in _LABELLED and not last.children:
            if not node.name and node.role in FIELDS and _stands_before(last, node):
                node = node._replace(name=_as_name(last.name), label=last.id)
            if _is_label(last, node.name):
                kept.pop()
        elif last and node.role in _WRAPPERS and node.name and _is_label(last, node.name):
            kept.pop()
        elif last and last.role in _LABELLED and _is_label_after(last, node):
            continue
        kept.append(node)
    names = {node.label: node.name for node in kept if node.label}
    return [node for node in kept if not (node.id in names and _is_label(node, names[node.id]))] if names else kept


def _is_label_after(control: Node, node: Node) -> bool:
    if State.CLICKABLE in node.states and State.CHECKABLE in control.states and State.CHECKABLE not in node.states:
        return not node.children and bool(node.name) and node.name == control.name
    return node.role is Role.TEXT and _is_label(node, control.name)


def _stands_before(label: Node, field: Node, reach: float = 2) -> bool:
    """`reach` is the widest gap between them, in heights of the field."""
    if label.name.endswith(":"):
        return True
    text, box = label.bounds, field.bounds
    return bool(text and box and box.y <= text.center.y <= box.bottom and 0 <= box.x - text.right <= reach * box.height)


def _with_context(node: Node, context: str) -> Node:
    """Stamp everything in a row with the row's text, so that a recycled row is not taken for the old one."""
    if node.grid and node.grid.addressed:
        return node._replace(context=context)
    if not node.children:
        return node._replace(context=context + node.context) if context else node
    items = ITEMS | {Role.CELL} if node.role in COLLECTIONS else ITEMS
    # A page may build its rows from plain elements that take a click.
    cards = {child.id for child in node.children if _is_card(child)}
    texts = [
        row_text(child) if child.role in items or (len(cards) > 1 and child.id in cards) else None
        for child in node.children
    ]
    # Rows that read alike can be told apart only by position, which holds while their number stays the same.
    twins = Counter(texts)
    total = node.grid.rows if node.grid else len(texts) + node.omitted
    children = tuple(
        _with_context(child, context if text is None else text if twins[text] == 1 else f"{text}\n{total}")
        for child, text in zip(node.children, texts, strict=True)
    )
    return node._replace(children=children, context=context)


def _is_card(node: Node) -> bool:
    """The frame of a drop-down is none: its words change with the choice."""
    if node.role is not Role.GROUP or State.CLICKABLE not in node.states:
        return False
    return not (node.states & {State.COLLAPSED, State.EXPANDED} or names_drop_down(node.hint, ""))


def said_once(node: Node) -> Node:
    """For reading as text. A page names a cell or an item after all that it holds, which its parts then say again."""
    if not node.children:
        return node
    children = tuple(map(said_once, node.children))
    if node.name and node.role in _NAMED_BY_CONTENT | {Role.ROW}:
        parts = "".join(text for child in children for text in child.words())
        if "".join(node.name.split()) == "".join(parts.split()):
            return node._replace(name="", children=children)
        children = tuple(child if node.role is Role.ROW else _unsaid(child, node.name) for child in children)
    return node._replace(children=children)


def _unsaid(node: Node, said: str) -> Node:
    name, value = (text and text * (f" {text} " not in f" {said} ") for text in (node.name, node.value))
    return node._replace(name=name or "", value=value, children=tuple(_unsaid(each, said) for each in node.children))


def row_text(row: Node) -> str:
    if row.name:
        return row.name
    names = [node.name for node in islice(row.walk(), 4 * _CONTEXT_WORDS) if _is_data(node)]
    return "\n".join(list(filter(None, names))[:_CONTEXT_WORDS])


def _is_data(node: Node) -> bool:
    return node.role not in CONTROLS or node.role is Role.LINK or State.CLICKABLE in node.states


def interactive(node: Node) -> Node:
    """Only what can be acted on. Tables keep their rows."""

    def kept(child: Node) -> list[Node]:
        if child.role is Role.TABLE or State.RECOGNIZED in child.states:
            return [child]
        below = [found for grandchild in child.children for found in kept(grandchild)]
        if State.CLICKABLE in child.states:  # only its text tells it from others
            return [child]
        if child.role in INTERACTIVE or State.EDITABLE in child.states or child.omitted:
            return [child._replace(children=tuple(below))]
        return below

    return node._replace(children=tuple(found for child in node.children for found in kept(child)))
