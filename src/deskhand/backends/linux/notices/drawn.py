"""The trees of what has no window of its app behind it: a tray icon's menu, and a daemon's bubbles."""

import contextlib
from collections.abc import Sequence

from deskhand.backends.atspi.bus import Bus, Peer
from deskhand.backends.atspi.controls import AtspiControls
from deskhand.backends.atspi.items import Plane
from deskhand.backends.atspi.matching import Match, Top, fit, top_paths, tops
from deskhand.backends.atspi.reader import Reader
from deskhand.backends.protocols import NoTree, Reach
from deskhand.model import Node, Role, State, Window
from deskhand.model.prune import prune
from deskhand.model.text import fold

# Any reach but the plain one is read afresh, and not from what is kept for a window.
_AFRESH = Reach(menus=True)
_MAX_MISFIT = 30


def _open_part(node: Node) -> Node:
    return node._replace(
        children=tuple(_open_part(each) for each in node.children if State.OFFSCREEN not in each.states)
    )


class DrawnTrees:
    def __init__(self, bus: Bus, reader: Reader) -> None:
        self._bus, self._reader = bus, reader

    async def _tops(self, pid: int) -> list[tuple[Peer, Top]]:
        found: list[tuple[Peer, Top]] = []
        with contextlib.suppress(NoTree):
            for peer in await self._bus.peers():
                if peer.pid == pid:
                    await peer.identify(self._bus.detector)
                    found += [(peer, top) for top in await tops(peer, await top_paths(peer))]
        return found

    async def menus(self, popups: Sequence[Window]) -> list[Node]:
        elements, found = await self._tops(popups[0].pid) if popups else [], dict[str, Node]()
        for popup in reversed(popups):
            for peer, top in elements:
                misfit, plane = fit(top, popup, peer.toolkit.coordinates)
                if misfit < _MAX_MISFIT:
                    tree = _open_part(await self._reader.window(Match(peer, top.path, plane), popup, (), _AFRESH))
                    # An open submenu is a window of its own, and is in its parent's tree too.
                    known = {node.id for menu in found.values() for node in menu.walk()}
                    if not any(node.id in known for node in tree.walk() if node.role is Role.MENUITEM):
                        is_wrapper = [each.role for each in tree.children] == [Role.MENU]
                        found[tree.id] = tree.children[0] if is_wrapper else tree._replace(role=Role.MENU, name="")
        return list(found.values())

    async def press(self, pid: int, title: str, label: str) -> bool:
        """Press a button in the bubble with this title, if the daemon shows just one such."""
        buttons: list[Node] = []
        for peer, top in await self._tops(pid):
            window = Window("w-0", "", "", pid, top.extents, outlines=(top.extents,))
            tree = await self._reader.window(
                Match(peer, top.path, Plane(peer.toolkit.coordinates)), window, (), _AFRESH
            )
            if fold(title) in map(fold, (top.name, *tree.words())):
                buttons += [each for each in prune(tree).walk() if each.role is Role.BUTTON and each.name == label]
        if len(buttons) == 1:
            await AtspiControls(self._bus).press(buttons[0])
        return len(buttons) == 1
