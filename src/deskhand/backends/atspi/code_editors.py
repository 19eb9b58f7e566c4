"""A page's code editor that draws its lines, and takes keys in a hidden text area which holds little or none of them.

The text area becomes the editor: it gets the place of the whole, and the drawn lines for its text.
"""

import itertools
from typing import NamedTuple

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Peer
from deskhand.backends.atspi.codes import EMBEDDED, TEXT, Kind
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.items import Item, Plane
from deskhand.model import Rect, Role
from deskhand.model.render import LONGEST_VALUE

_SLIVER, _LOWEST = 4, 18
_MAX_LEVELS, _MAX_PARTS, _MAX_LINES = 8, 1000, 1000
_LINE = 3  # a granularity of GetStringAtOffset
_WITHOUT_FILLERS = str.maketrans("\xa0", " ", f"\u200b\ufeff{EMBEDDED}")


class _Row(NamedTuple):
    path: str
    text: str
    box: Rect


def recognize(field: Item) -> Item | None:
    """Returns the pane with the lines, and takes that out of the tree."""
    is_hidden = not field.has(codes.SHOWING) or bool(field.box and min(field.box[2:]) <= _SLIVER)
    if field.role is not Role.TEXTFIELD or not field.has(codes.MULTILINE) or not is_hidden or not field.parent:
        return None
    own = field.parent if len(field.parent.paths or ()) == 1 else field
    editor = own.parent
    if not editor or not editor.box or editor.box.height < _LOWEST or editor.kind == Kind.WEB_DOCUMENT:
        return None
    pane = next((each for each in editor.children if each is not own and _fills(each, editor.box)), None)
    if not pane or not field.box or not pane.box or not pane.box.x - _LOWEST <= field.box.x <= pane.box.right:
        return None
    editor.children, editor.omitted, own.omitted = [each for each in editor.children if each is not pane], 0, 0
    field.box, field.clip, field.offscreen, field.drawn = editor.box, editor.clip, editor.offscreen, True
    own.box, own.offscreen = editor.box, editor.offscreen
    siblings = editor.parent.children if editor.parent else []
    # The label is for the text area that the editor has replaced.
    for label, following in itertools.pairwise(siblings):
        if following is editor and label.kind == Kind.LABEL:
            field.label, label.clickable = label.path, False
    return pane


def _fills(pane: Item, area: Rect) -> bool:
    shared = pane.box.overlap(area) if pane.box and pane.role is Role.GROUP else None
    return bool(shared and 3 * shared.width * shared.height > 2 * area.width * area.height)


async def read_lines(peer: Peer, plane: Plane, field: Item, pane: Item) -> None:
    rows = sorted(await _rows(peer, plane, pane.path), key=lambda row: row.box.y)
    height = max(1, min((row.box.height for row in rows), default=1))
    lines: list[str] = []
    if len(rows) == 1 and not peer.toolkit.text_has_elements:
        lines = await _split(peer, rows[0])
        height = _LOWEST
    else:
        for last, row in zip([None, *rows], rows, strict=False):
            # A blank line may have no element, and shows only as a gap.
            lines += [""] * (round((row.box.y - last.box.bottom) / height) if last else 0)
            lines.append(row.text)
    text = peer.toolkit.clean_text("\n".join(lines)).translate(_WITHOUT_FILLERS)
    field.text, field.cut = text[:LONGEST_VALUE], max(0, len(text) - LONGEST_VALUE)
    # An editor that is full draws only the lines near its view.
    field.virtual = bool(field.box and (len(lines) + 1) * height > field.box.height > 2 * height)


async def _rows(peer: Peer, plane: Plane, pane: str) -> list[_Row]:
    """Firefox says that what ignores the pointer does not show, so this goes by no state."""
    rows: list[_Row] = []
    level = [pane]
    for _ in range(_MAX_LEVELS):
        asked = (calls.role, calls.text, plane.extents, calls.children)
        replies = await peer.many([call(path) for path in level for call in asked])
        below: list[str] = []
        for path, kind, text, extents, children in zip(level, *(replies[at::4] for at in range(4)), strict=True):
            box = plane.rect(extents)
            if kind != Kind.STATIC and box and (text or "").translate(_WITHOUT_FILLERS).strip():
                rows.append(_Row(path, text, box))
            elif EMBEDDED in (text or ""):
                below += [child for _, child in children or ()]
        if not (level := below[:_MAX_PARTS]):
            break
    return rows


async def _split(peer: Peer, row: _Row) -> list[str]:
    """Firefox gives lines that have no role as one text, with nothing between them."""
    lines: list[str] = []
    offset = 0
    while offset < len(row.text) and len(lines) < _MAX_LINES:
        line = await peer.one(Request(row.path, TEXT, "GetStringAtOffset", "iu", (offset, _LINE)))
        if not line or line[2] <= offset:
            break
        # The caret is drawn as a line that holds a no-break space.
        lines += [line[0].rstrip("\n")] * bool(line[0].strip(f"\xa0{EMBEDDED}"))
        offset = line[2]
    return lines or [row.text]
