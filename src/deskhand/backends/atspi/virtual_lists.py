"""A page's lists that build only the rows near the view, and keep blank room for the rest."""

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.codes import EMBEDDED, Kind
from deskhand.backends.atspi.items import Batch, Item
from deskhand.model import Role
from deskhand.model.roles import COLLECTIONS, ITEMS

_MIN_ROWS = 3
# Rows that take up less than this share of their room are not all there.
_FILLED = 0.7
_MAX_WRAPPERS = 3


def request(item: Item, batch: Batch) -> None:
    """A careful page says how many rows there are: on a table, or on each item of a list."""

    def on_attributes(rows: list[Item], key: str, attributes: dict[str, str] | None) -> None:
        total = (attributes or {}).get(key, "")
        # A table's count may include its header, and -1 is for a count that is not known.
        item.virtual |= total == "-1" or (total.isdecimal() and int(total) > len(rows) + (key == "rowcount"))

    if item.role in COLLECTIONS and (rows := [each for each in item.below() if each.role in ITEMS]):
        asked, key = (item, "rowcount") if item.role is Role.TABLE else (rows[0], "setsize")
        batch.add(calls.attributes(asked.path), item, lambda _, reply: on_attributes(rows, key, reply))


def mark(items: list[Item]) -> None:
    """The items must have been read out of view too."""
    for room in items:
        pane = room.parent
        if not room.box or not pane or not pane.box or pane.kind == Kind.WEB_DOCUMENT:
            continue
        if not 0 < 1.5 * pane.box.height < room.box.height:
            continue
        inside = list(room.below())
        rows = [each.box for each in inside if each.box and each.box.height < pane.box.height and _has_text(each)]
        if len({box.y for box in rows}) < _MIN_ROWS:
            continue
        if max(box.bottom for box in rows) - min(box.y for box in rows) < _FILLED * room.box.height:
            around = [room]
            while len(around) <= _MAX_WRAPPERS and around[-1].parent:
                around.append(around[-1].parent)
            next((each for each in (*around, *inside) if each.role in COLLECTIONS), pane).virtual = True


def _has_text(item: Item) -> bool:
    return bool((item.name or item.text or "").replace(EMBEDDED, "").strip())
