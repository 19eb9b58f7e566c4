"""A page's fields that a browser does not call fields: rich editors with no role, and inputs for dates and times.

It also misses the options and the label of a drop-down that a page draws in place of a hidden one.
"""

from collections.abc import Iterator

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.codes import Kind
from deskhand.backends.atspi.items import Batch, Item
from deskhand.model import Role
from deskhand.model.hints import without_glyphs

_SEGMENTS = (Role.INCREMENTOR, Role.TEXTFIELD)
_MAX_WRAPPERS = 3
_CLIPPED, _LINE_HEIGHT = 2, 64


def recognize(item: Item, batch: Batch) -> None:
    """Make such an item a text field. Its parent has been through here already."""
    if any(map(_is_clipped_away, item.children)):
        item.children = [each for each in item.children if not _is_clipped_away(each)]
    if item.role is Role.COMBOBOX and not item.name and any(each.role is Role.COMBOBOX for each in item.below()):
        item.role = Role.GROUP  # the frame round the true one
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


def _is_clipped_away(item: Item) -> bool:
    """A page keeps the real drop-down for its form, and a list for screen readers, beside those that it draws."""
    is_list = item.role in (Role.COMBOBOX, Role.LIST) and item.kind != Kind.LIST and not item.has(codes.EDITABLE)
    # The input of a box that takes no typing is as narrow, and has no list below it.
    return bool(is_list and item.paths and item.box and item.box.width <= _CLIPPED < item.box.height)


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


def complete_switch(item: Item) -> None:
    """A checkbox or a switch with no name takes the words on its line, if it is the only control there."""
    is_switch = item.role in (Role.CHECKBOX, Role.RADIOBUTTON) or (
        item.role is Role.TOGGLEBUTTON and (not item.paths or (item.attributes or {}).get("xml-roles") == "switch")
    )
    line = item.parent
    if not is_switch or not line:
        return
    # What draws it takes the click, and may undo one on the hidden control itself.
    item.clickable |= line.clickable and line.box == item.box and not item.has(codes.SHOWING)
    if item.name or item.description:
        return
    while line and line.role is Role.GROUP and line.box and line.box.height <= _LINE_HEIGHT:
        parts = [line, *(each for each in line.below() if each is not item)]
        if any(each.role not in (Role.GROUP, Role.TEXT, Role.IMAGE) for each in parts):
            return
        texts = (each.text or (each.name if each.kind == Kind.STATIC else "") or "" for each in parts)
        if words := without_glyphs(" ".join(texts)).replace(codes.EMBEDDED, " ").split():
            item.name = " ".join(words)
            return
        line = line.parent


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
