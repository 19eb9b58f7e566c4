"""Finding what takes a click in a page though its role does not say so, and hints for what has no name.

A browser gives an element that listens for clicks the action `click`, and all inside it `clickAncestor`. Many pages
listen once, far up, and then look at what was hit. So `clickAncestor` alone proves little, and counts only for what
looks like a control: an icon that is named after an action, a tile among others of its size, or what takes the focus.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.codes import ACCESSIBLE, Kind
from deskhand.backends.atspi.dbus import Request, get
from deskhand.backends.atspi.items import Batch, Item
from deskhand.model import Role
from deskhand.model.hints import hint_from, names_purpose, without_glyphs
from deskhand.model.roles import CONTROLS, FIELDS

_OWN, _INHERITED = "click", "clickAncestor"
_HYPERLINK = "org.a11y.atspi.Hyperlink"
_PLAIN = frozenset({Role.GROUP, Role.TEXT, Role.IMAGE, Role.HEADING, Role.CELL, Role.ROW, Role.TABLE})
_WHOLES = CONTROLS | FIELDS | {Role.TAB}
_SHAPES = ("circle", "ellipse", "rect", "polygon", "path", "line")
_SMALLEST, _LARGEST = 6, 160
_DIVIDER = 10
_MIN_TILES = 3
_ICON_PARTS = 4
# An element that holds more than this listens on behalf of its parts.
_MAX_PARTS = 60


def request(item: Item, batch: Batch, *, text_has_elements: bool) -> None:
    """Ask what `mark` needs. The item's text must have been asked for already."""
    is_run = text_has_elements and item.kind == Kind.STATIC and not item.children
    if is_run:
        return
    if item.role in _WHOLES and not without_glyphs(item.name or "").strip():
        for each in islice(_walk(item), _ICON_PARTS):
            batch.add(calls.attributes(each.path), each, "attributes")
        if item.role is Role.LINK:
            batch.add(Request(item.path, _HYPERLINK, "GetURI", "i", (0,)), item, _on_address)
    elif (
        item.role in _PLAIN and not item.has(codes.EDITABLE) and all(up.role not in _WHOLES for up in _ancestors(item))
    ):
        batch.add(calls.first_action(item.path), item, lambda item, action: _on_action(batch, item, action))


def _on_address(link: Item, address: Any) -> None:
    if (address or "").startswith(("http:", "https:")):
        link.hint = hint_from("", [_last_name(address)])


def _last_name(address: str) -> str:
    return PurePosixPath(address.partition("?")[0].partition("#")[0]).stem


def _on_action(batch: Batch, item: Item, action: Any) -> None:
    item.action = action
    is_icon = action == _INHERITED and _is_small(item) and len(item.children) < 2 and not _has_words(item)
    if action == _OWN or is_icon:
        batch.add(calls.attributes(item.path), item, "attributes")
        if item.description is None:
            batch.add(get(item.path, ACCESSIBLE, "Description"), item, "description")
    if action == _OWN and item.kind == Kind.LABEL:
        batch.add(calls.relations(item.path), item, _on_label_for)


def _on_label_for(label: Item, relations: Any) -> None:
    """A label needs no ref beside that of its control. But a page may hide a checkbox, and draw it in the label."""
    if codes.related(relations, codes.LABEL_FOR) or any(each.role in _WHOLES for each in _walk(label)):
        label.action = None


def mark(items: list[Item]) -> None:
    """Set `clickable` and `hint`. Parents come before their children."""
    sizes: dict[Item, Counter[tuple[int, int]]] = {}
    for item in items:
        if item.action == _OWN:
            item.clickable = not (
                item.role is Role.TABLE or item.is_label or _is_divider(item) or _listens_for_parts(item)
            )
        elif item.action == _INHERITED and item.parent and item.role is not Role.ROW and _is_small(item):
            if item.parent not in sizes:
                # Where tiles listen for themselves, one that does not is a blank.
                listen = any(each.action == _OWN for each in item.parent.children)
                sizes[item.parent] = Counter(() if listen else map(_size, item.parent.children))
            (width, height), near = _size(item), (-1, 0, 1)  # a layout's fractions make tiles differ by a pixel
            alike = sum(sizes[item.parent][width + across, height + down] for across in near for down in near)
            item.clickable = _looks_like_control(item, alike)
    for item in items:
        if item.clickable or (item.attributes and item.role in _WHOLES):
            item.hint = _hint(item) or item.hint or _glyph(item)


def _is_divider(item: Item) -> bool:
    """The thin handle between two cells, by which a column is resized."""
    in_row = item.parent and item.parent.role is Role.ROW and item.role is Role.GROUP
    return bool(in_row and not item.children and _size(item)[0] <= _DIVIDER)


def _fills_cell(item: Item) -> bool:
    """An icon that has a cell to itself is the row's button, where the table listens for all its rows."""
    cell = item.parent
    if item.role is not Role.IMAGE or not cell or cell.role is not Role.CELL or cell.clickable or _has_words(cell):
        return False
    return any(each.role is Role.TABLE and each.action == _OWN for each in _ancestors(cell))


def _listens_for_parts(item: Item) -> bool:
    parts = list(islice(_walk(item), _MAX_PARTS + 1))
    page = next((each for each in _ancestors(item) if each.kind == Kind.WEB_DOCUMENT), None)
    if len(parts) > _MAX_PARTS or (item.attributes or {}).get("tag") in ("body", "html"):
        return True
    if len(parts) < 3 or not page or not page.box or not item.box:
        return False
    is_all = item.parent is page and len(page.paths or ()) == 1 and len(parts) > 3
    return is_all or 2 * item.box.width * item.box.height > page.box.width * page.box.height


def _looks_like_control(item: Item, alike: int) -> bool:
    width, height = _size(item)
    if any(each.action == _OWN or each.role in _WHOLES for each in _walk(item)):
        return False
    if item.has(codes.FOCUSABLE) or _fills_cell(item):
        return True
    is_tile = alike >= _MIN_TILES and max(width, height) <= 2 * min(width, height)
    if _has_words(item) and item.role is not Role.IMAGE:
        return is_tile and any(each.action == _OWN for each in islice(_ancestors(item), 3))
    if is_tile:
        return True
    # The only icon of something that takes a click is a part of that.
    owner = next((each for each in _ancestors(item) if each.clickable), None)
    if owner and sum(not each.children for each in _walk(owner)) <= 2:
        return False
    return bool(item.description) or names_purpose(_hint(item))


def _hint(item: Item) -> str:
    """From its own attributes or, where those say less, from those of the icon inside it."""
    parts = list(islice(_walk(item), _ICON_PARTS))
    is_icon = not _has_words(item) and not any(each.clickable for each in parts[1:])
    described = [each.attributes for each in (parts if is_icon else [item]) if each.attributes]
    if item.role in FIELDS and (own := hint_from((item.attributes or {}).get("id", ""))):
        return own  # a field's classes say how it looks, or whether it is valid
    hints = [hint for attributes in described if (hint := _hint_in(attributes))]
    return next(filter(names_purpose, hints), hints[0] if hints else "")


def _hint_in(attributes: dict[str, str]) -> str:
    source, tag = attributes.get("src", ""), attributes.get("tag", "")
    picture = [] if source.startswith("data:") else [_last_name(source)]
    names = [*attributes.get("class", "").split(), *picture, attributes.get("html-input-name", "")]
    return hint_from(attributes.get("id", ""), names) or tag * (tag in _SHAPES)


def _glyph(item: Item) -> str:
    """Its number at least tells one icon of a font from another."""
    drawn = "".join(text for each in islice(_walk(item), _ICON_PARTS) for text in (each.name, each.text) if text)
    return next((f"glyph {ord(each):x}" for each in drawn if not without_glyphs(each)), "")


def _size(item: Item) -> tuple[int, int]:
    return (item.box.width, item.box.height) if item.box else (0, 0)


def _is_small(item: Item) -> bool:
    return bool(item.box and min(item.box[2:]) >= _SMALLEST and max(item.box[2:]) <= _LARGEST)


def _has_words(item: Item) -> bool:
    texts = (text for each in _walk(item) for text in (each.name, each.text) if text)
    return any(without_glyphs(text).replace(codes.EMBEDDED, "").strip() for text in texts)


def _walk(item: Item) -> Iterator[Item]:
    yield item
    for child in item.children:
        yield from _walk(child)


def _ancestors(item: Item) -> Iterator[Item]:
    """Those within the page."""
    while item.parent and item.parent.in_page:
        item = item.parent
        yield item
