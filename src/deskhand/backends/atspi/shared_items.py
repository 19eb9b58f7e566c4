"""Menus in a toolkit that has one element for an action, however many menus offer it.

The element belongs to the menu whose items a client asked for first, and has that menu's place and visibility in every
other. Once that menu is destroyed, as most context menus are when they close, the element is gone for good.

So the menu bar is asked first, since it lasts. Then the gaps in an open menu are filled: a hit test names the items
that belong elsewhere, and those that are gone get a stand-in with no name, for the engine to read from the pixels.
"""

import itertools

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Peer
from deskhand.backends.atspi.items import Item
from deskhand.backends.atspi.walk import Walk
from deskhand.model import Point, Rect, Role

# No item is lower than this, and no margin higher.
_LOWEST, _USUAL_HEIGHT = 14, 25
_STEP = 3
_MAX_LEVELS = 8


async def claim_for_menu_bar(peer: Peer, window: str) -> None:
    """List every menu of a window's bar, even one that is hidden."""
    if window in peer.listed_bars:
        return
    peer.listed_bars |= {window}
    paths = await _children(peer, [window])
    kinds = await peer.many([*map(calls.role, paths)])
    level = [path for path, kind in zip(paths, kinds, strict=True) if codes.role(kind) is Role.MENUBAR]
    for _ in range(_MAX_LEVELS):
        level = await _children(peer, level)


async def _children(peer: Peer, paths: list[str]) -> list[str]:
    listed = await peer.many([*map(calls.children, paths)])
    return [path for children in listed for _, path in children or () if path != codes.NULL]


async def fill_gaps(walk: Walk, popups: list[Rect]) -> None:
    # A submenu that is found meanwhile is added to `items`, and so has its turn too.
    for menu in walk.items:
        if menu.role is Role.MENU and not menu.offscreen and (box := menu.box) and _is_open(box, popups):
            own = [
                child for child in menu.children if child.box and box.holds(child.box.center) and not child.offscreen
            ]
            if gaps := _gaps(box, own):
                menu.children = own + [item for gap in gaps for item in await _hit_items(walk, menu, gap)]
                menu.children += _stand_ins(menu, box)
                menu.children.sort(key=lambda child: child.box.y if child.box else 0)


def _is_open(menu: Rect, popups: list[Rect]) -> bool:
    return any(popup.holds(menu.center) for popup in popups)


def _gaps(menu: Rect, items: list[Item]) -> list[Rect]:
    spans = sorted((item.box.y, item.box.bottom) for item in items if item.box)
    edges = itertools.pairwise([(menu.y, menu.y), *spans, (menu.bottom, menu.bottom)])
    return [Rect(menu.x, top, menu.width, bottom - top) for (_, top), (bottom, _) in edges if bottom - top >= _LOWEST]


async def _hit_items(walk: Walk, menu: Item, gap: Rect) -> list[Item]:
    peer, heights = walk.peer, range(gap.y + 1, gap.bottom, _STEP)
    hits = await peer.many([walk.plane.at(menu.path, Point(gap.center.x, y)) for y in heights])
    found = []
    for path, group in itertools.groupby(zip(heights, map(calls.path_of, hits), strict=True), lambda hit: hit[1]):
        rows = [y for y, _ in group]
        if path and path in (menu.paths or ()):
            found.append(item := walk.item(path, menu))
            item.box = Rect(gap.x, rows[0] - 1, gap.width, rows[-1] - rows[0] + _STEP).overlap(gap)
            for call, target in ((calls.role, "kind"), (calls.name, "name")):
                walk.batch.add(call(path), item, target)
            walk.batch.add(calls.state(path), item, Item.set_flags)
    await walk.batch.send()
    for item in found:
        item.role, item.clip = codes.role(item.kind), gap
        walk.items.append(item)
        # Its submenu may have been found already, as a pop-up of its own.
        below = set(await _children(peer, [item.path])) - {each.path for each in walk.items}
        await walk.descend([walk.item(path, item) for path in below])
    return found


def _stand_ins(menu: Item, box: Rect) -> list[Item]:
    """Only where the menu lists an item that is gone. Any other gap is a title, a widget or a scroll arrow."""
    if not menu.lost:
        return []
    heights = [child.box.height for child in menu.children if child.box and child.role is Role.MENUITEM]
    usual, made = min(heights, default=_USUAL_HEIGHT), []
    for gap in _gaps(box, menu.children):
        rows = max(1, round(gap.height / usual))
        for top in (gap.y + row * gap.height // rows for row in range(rows)):
            place = Rect(gap.x, top, gap.width, gap.height // rows)
            path = f"{menu.path}~{top - box.y}"
            made.append(Item(path, menu, codes.ENABLED, name="", role=Role.MENUITEM, box=place, opaque=True))
    return made
