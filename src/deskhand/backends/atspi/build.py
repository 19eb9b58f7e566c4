"""From the items of a walk to the model's nodes."""

from collections.abc import Sequence

from deskhand.backends.atspi import codes
from deskhand.backends.atspi.bus import Peer
from deskhand.backends.atspi.codes import Kind
from deskhand.backends.atspi.items import Item, is_icon_row
from deskhand.backends.atspi.reading_order import in_reading_order
from deskhand.model import Node, Role, State
from deskhand.model.hints import without_glyphs
from deskhand.model.roles import CONTROLS, FIELDS

_VALUED = FIELDS | {Role.TERMINAL}
_ACTIVE = CONTROLS | FIELDS
_DROP_DOWNS = frozenset({Role.COMBOBOX, Role.TOGGLEBUTTON})
_CAPTIONED = frozenset({Role.BUTTON, Role.MENUITEM, Role.LISTITEM, Role.TREEITEM, Role.TAB, Role.COLUMNHEADER})
_ICON = 24
_OFFSCREEN = frozenset({State.OFFSCREEN})


def build(item: Item, peer: Peer) -> Node:
    item.built = item.ready or item.built or _node(item, peer)
    return item.built


def _node(item: Item, peer: Peer) -> Node:
    role, name, value, toolkit, node_id = item.role, item.name or "", None, peer.toolkit, peer.name + item.path
    children = [build(child, peer) for child in item.children]
    item.text = item.text and toolkit.clean_text(item.text)
    if item.in_page:
        children = toolkit.page_children(item, node_id, children)
    elif role in (Role.LIST, Role.TREE):
        children = toolkit.list_children(item, node_id, children)
    if role in _VALUED:
        value = item.text
        if item.in_page and role is Role.TEXTFIELD:  # its text has all that its parts say
            children, item.omitted = _controls(children), 0
        if role is Role.COMBOBOX:
            value, children = _combo(item, children)
            if item.in_page and item.label and name == value:
                name = ""  # it is named after its choice, and the label says more
    elif item.text is not None:
        name, children = toolkit.place_text(item, node_id, children)
    if item.in_page:
        if role is Role.TEXT and (children or item.kind != Kind.STATIC):
            role, name = Role.GROUP, ""  # a label's name may include the value of the field inside it
        children, name = _joined(children), without_glyphs(name)
        if role in _CAPTIONED:
            name = _without_icons(name, children)
        if item.clickable and role in (Role.GROUP, Role.TEXT):
            role = Role.LINK if (item.attributes or {}).get("display") == "inline" else Role.GROUP
        elif item.kind == Kind.DOCUMENT_FRAME and (item.name or "") == "":
            role = Role.GROUP  # a drawing
    elif role in (Role.GROUP, Role.WINDOW, Role.DIALOG) and len(children) > 1 and not toolkit.web:
        children = in_reading_order(item, children)
    if item.kind == Kind.ICON and item.has(codes.SELECTABLE):
        role = Role.LISTITEM
    elif item.kind == Kind.MENU and item.parent and item.parent.role in (Role.MENUBAR, Role.MENU) and not item.in_page:
        role = Role.MENUITEM  # one element is both a submenu and the item that opens it
    elif role is Role.MENUITEM and len(children) == 1 and children[0].role is Role.MENU:
        children = list(children[0].children)
    elif role in (Role.WINDOW, Role.DIALOG) and item.parent and not item.in_page:
        role = Role.GROUP
    acts = role in CONTROLS or role in FIELDS or item.clickable or is_icon_row(item)
    if not name and not item.label and acts and not _has_words(children):
        # A slider's description may be its value.
        name = toolkit.clean_description(item.description) if item.description and role is not Role.SLIDER else ""
    states = codes.states(item.kind or 0, role, item.flags or 0)
    if role is Role.GROUP and State.FOCUSABLE in states and not item.paths and not children and not item.in_page:
        role = Role.CANVAS  # it takes input and has no parts, so it draws them itself
    if role in _DROP_DOWNS and toolkit.is_opaque_drop_down(item, name, value):
        role, states, item.opaque = Role.COMBOBOX, states - {State.CHECKABLE, State.CHECKED}, True
    if item.kind == Kind.PANEL and item.parent and item.has(codes.MODAL) and not toolkit.web:
        states |= {State.MODAL}  # a popover
    if item.opaque:
        states |= {State.OPAQUE}
    if item.clickable:
        states |= {State.CLICKABLE}
    if item.segmented:
        states = states - {State.MULTILINE} | {State.SEGMENTED}
    if item.drawn:
        states |= {State.DRAWN}
    if item.virtual:
        states |= {State.VIRTUAL}
    return Node(
        node_id,
        role,
        name,
        value,
        states | _OFFSCREEN if item.offscreen else states,
        None if item.offscreen else item.visible,
        tuple(children),
        item.label and peer.name + item.label,
        omitted=item.omitted,
        cut=item.cut,
        hint=item.hint,
    )


def _without_icons(name: str, children: list[Node]) -> str:
    """A name that is made from the content begins or ends with what its icons are called: `Asia right`."""
    for icon in (node for child in children for node in child.walk() if node.role is Role.IMAGE and node.name):
        if not icon.bounds or max(icon.bounds[2:]) <= _ICON:
            name = name.removeprefix(f"{icon.name} ").removesuffix(f" {icon.name}")
    return name


def _has_words(nodes: list[Node]) -> bool:
    return any(below.role is Role.TEXT and below.name.strip() for node in nodes for below in node.walk())


def _controls(nodes: Sequence[Node]) -> list[Node]:
    return [each for node in nodes for each in ([node] if node.role in _ACTIVE else _controls(node.children))]


def _combo(item: Item, children: list[Node]) -> tuple[str | None, list[Node]]:
    """A combo box's value, and its open list."""
    lists = [child for child in children if child.role in (Role.MENU, Role.LIST)]
    inside = [node for child in children if child not in lists for node in child.walk()]
    typed = next((node.value for node in inside if node.role is Role.TEXTFIELD), None)
    shown = next((node.name for node in inside if node.role is Role.TEXT and node.bounds), None)
    wrapped = [node for node in inside if node.role in (Role.MENU, Role.LIST)]
    if not item.in_page and wrapped and _is_display(wrapped[0], item):
        shown = next(iter(wrapped.pop(0).words()), shown)
    # A page's box may have one list of what is chosen, and another of what it offers.
    lists += [node for node in wrapped if not any(up.path_to(node.id)[1:] for up in wrapped)][: 1 + item.in_page]
    if item.in_page and not lists and item.children and not item.has(codes.EDITABLE):
        # Several choices lie side by side. A sign among them is the button that removes one.
        chips = [node.name for node in inside if node.role is Role.TEXT and any(map(str.isalnum, node.name))]
        shown = ", ".join(chips) or shown
    return typed if typed is not None else item.text or shown, [each for each in lists if each.children]


def _is_display(inner: Node, combo: Item) -> bool:
    """A row of settings has its title first, and shows its choice as a list of one."""
    box = inner.bounds
    return len(inner.children) == 1 and bool(box and combo.visible and combo.visible.holds(box.center))


def _joined(children: list[Node]) -> list[Node]:
    """One text for the runs of a sentence, which a page splits wherever its style changes."""
    joined: list[Node] = []
    for node in children:
        last = joined[-1] if joined else None
        if last and last.role is Role.TEXT and node.role is Role.TEXT and _continues(last, node):
            bounds = last.bounds.union(node.bounds) if last.bounds and node.bounds else None
            joined[-1] = last._replace(name=last.name + node.name, bounds=bounds)
        else:
            joined.append(node)
    return joined


def _continues(first: Node, second: Node) -> bool:
    one, other = first.bounds, second.bounds
    if first.children or second.children:
        return False
    reads_on = first.name[-1:] == " " or second.name[:1] in " .,;:!?)"
    if not one or not other:
        return one is other and reads_on
    wraps = reads_on and abs(other.y - one.bottom) < other.height // 2 and other.x <= one.x + 2
    return wraps or (other.y < one.bottom - 2 and other.x <= one.right + 2)
