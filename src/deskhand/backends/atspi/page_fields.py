"""A page's fields that a browser does not call fields: rich editors with no role, and inputs for dates and times.

It also misses the options and the label of a drop-down that a page draws in place of a hidden one.
"""

from collections.abc import Iterator

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.codes import Kind
from deskhand.backends.atspi.items import Batch, Item
from deskhand.model import Role

_SEGMENTS = (Role.INCREMENTOR, Role.TEXTFIELD)
_MAX_WRAPPERS = 3


def recognize(item: Item, batch: Batch) -> None:
    """Make such an item a text field. Its parent has been through here already."""
    if item.role not in (Role.GROUP, Role.TEXT, Role.HEADING) or not item.parent:
        return
    editable, focusable = item.has(codes.EDITABLE), item.has(codes.FOCUSABLE)
    # One for a time may be a plain panel, which is editable though only its parts take the focus.
    has_parts = editable and not focusable and any(child.role is Role.INCREMENTOR for child in item.children)
    if item.kind == Kind.LABEL:
        _label_drawn_box(item, item.parent)
    elif focusable and not editable and _is_in_list_box(item.parent):
        item.role = Role.LISTITEM  # an option in a wrapper loses its role
    elif item.kind == Kind.DATE_EDITOR or has_parts:
        item.role, item.segmented = Role.TEXTFIELD, True
        item.flags = (item.flags or 0) | codes.EDITABLE
        for segment in _segments(item):
            batch.add(calls.attributes(segment.path), segment, "attributes")
        batch.add(calls.text(_holder(item).path), item, "text")
    elif editable and focusable and not item.parent.has(codes.EDITABLE):
        item.role, item.flags = Role.TEXTFIELD, (item.flags or 0) | codes.MULTILINE


def _is_in_list_box(parent: Item) -> bool:
    holder = parent.parent if parent.role is Role.GROUP and parent.parent else parent
    return holder.kind == Kind.LIST_BOX


def _label_drawn_box(label: Item, parent: Item) -> None:
    """The label is for the hidden drop-down, which the drawn one follows."""
    if any(child.role not in (Role.TEXT, Role.GROUP) for child in label.children):
        return
    following = parent.children[parent.children.index(label) + 1 :]
    for _ in range(_MAX_WRAPPERS):
        if following and following[0].role is Role.GROUP:
            following = following[0].children
    if following and following[0].role is Role.COMBOBOX:
        following[0].label, label.is_label = label.path, True


def join_segments(field: Item) -> None:
    """Give the field its value as it shows, such as 12/24/2031. An empty part shows a placeholder, or says 0."""
    shown, filled = [], False
    for segment in _segments(field):
        attributes = segment.attributes or {}
        value = attributes.get("valuetext", segment.text or "")
        blank = attributes.get("placeholder") or segment.text or "--"
        segment.text = value if value != "0" and value.strip("-") else ""
        shown.append(segment.text or blank)
        filled |= bool(segment.text)
    first, *gaps = (field.text or "").split(codes.EMBEDDED)
    joined = first + "".join(value + gap for value, gap in zip(shown, gaps, strict=False))
    field.text = " ".join(joined.split()) if filled else ""


def _segments(item: Item) -> Iterator[Item]:
    for child in item.children:
        yield from [child] if child.role in _SEGMENTS else _segments(child)


def _holder(field: Item) -> Item:
    """The element whose text has the signs between the parts."""
    return next((segment.parent for segment in _segments(field) if segment.parent), field)
