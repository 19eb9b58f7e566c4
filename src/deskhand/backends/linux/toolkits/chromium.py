"""Chromium, and what is built on it. All of this was seen in 156.

Handled for all apps:
- It drops a second button press with the same timestamp, and a key that no real keyboard has.
- It exits if a Wayland compositor sends it no keymap. It adds its profile to a window's name.
- Its file dialog is GTK 3's, with no tree and with Cancel as the default button: see `gtk3.file_dialog`.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.codes import (
    ACCESSIBLE,
    ENABLED,
    FOCUSABLE,
    READ_ONLY,
    ROOT,
    SELECTED,
    SELECTION,
    Kind,
    bits,
    role,
    utf16_length,
)
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.elements import PRESSES, Element
from deskhand.backends.atspi.endpoint import Endpoint, has_running_thread
from deskhand.backends.atspi.items import Item, Plane
from deskhand.backends.linux.toolkits import gtk3
from deskhand.backends.linux.toolkits.browser import Browser
from deskhand.backends.protocols import FileDialog, InputKind, NoTree, Undelivered
from deskhand.model import Node, Rect, Role, State, Window
from deskhand.waiting import retry

# Every browser and Electron app that is built on it has one of these beside its program.
_OWN_FILES = ("resources.pak", "chrome_100_percent.pak", "resources/app.asar")
# A page that animates never rests.
_HIT_TEST_SECONDS = 0.15
_NO_ALT_TEXT = "To get missing image descriptions"
_MEMORY_USE = re.compile(r" - [^-]+ - [0-9][0-9.,]*\s[KMG]B$")


class Chromium(Browser):
    name = bus_name = "Chromium"
    library = rb"/(?:chrome_\d+_percent|resources)\.pak"
    environment = ("ACCESSIBILITY_ENABLED=1",)
    how_to_enable = "with ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility"
    background = (InputKind.KEYS, InputKind.CLICK, InputKind.WHEEL)
    needs_unicode_entry = True  # on Wayland it cuts a key's character to 16 bits
    doubles_last_newline = unscaled_pages = text_has_elements = knows_menu_position = True

    def file_dialog(self, window: Window) -> FileDialog:
        """It makes Cancel the default, so that a page cannot have a held Return choose a file."""
        keys = super().file_dialog(window)
        return keys._replace(accept_at=gtk3.accept_button(window)) if window.is_file_chooser else keys

    def launch_flags(self, folders: Sequence[Path]) -> list[str]:
        found = any(os.path.exists(folder / name) for folder in folders for name in _OWN_FILES)
        return ["--force-renderer-accessibility"] if found else []

    def why_no_tree(self, window: Window) -> str:
        if window.is_file_chooser:
            return "Chromium gives its file dialog none. `choose-file` completes it"
        return super().why_no_tree(window)

    def fix_box(self, item: Item, parent: Item, box: Rect, plane: Plane, popups: Sequence[Rect]) -> Rect:
        """On a scaled Wayland monitor a page counts in the monitor's pixels, and the window round it does not."""
        if item.in_page and not parent.in_page and parent.box and box.width > 1.2 * parent.box.width > 0:
            item.density = round(box.width / parent.box.width * 20) / 20
        if item.density == 1:
            return box
        x, y = round(plane.x), round(plane.y)
        return Rect(*(round(side / item.density) for side in box.moved(-x, -y))).moved(x, y)

    def fix_item(self, item: Item) -> None:
        if item.role is Role.TAB and item.name and not item.in_page:
            item.name = _MEMORY_USE.sub("", item.name)  # it does not show, and changes by itself
        elif item.role is Role.IMAGE and item.name and item.name.startswith(_NO_ALT_TEXT):
            item.name = ""
        # It takes ENABLED from what is read-only too. What is really disabled takes no focus.
        if item.has(READ_ONLY) and item.has(FOCUSABLE):
            item.flags = (item.flags or 0) | ENABLED

    async def fix_choices(self, peer: Endpoint, combos: list[Item]) -> None:
        """In a list with groups, the first choice stays selected too. The box's position is that of the true one."""
        replies = await peer.many([ask for c in combos for ask in (calls.attributes(c.path), calls.child(c.path, 0))])
        lists = [
            (combo, menu, int(attributes["posinset"]) - 1)
            for combo, attributes, child in zip(combos, replies[::2], replies[1::2], strict=True)
            if attributes and "posinset" in attributes and (menu := calls.path_of(child))
        ]
        at_position = await peer.many([calls.child(menu, index) for _, menu, index in lists])
        selected = await peer.many([Request(menu, SELECTION, "GetSelectedChild", "i", (0,)) for _, menu, _ in lists])
        for (combo, menu, index), expected, found in zip(lists, at_position, selected, strict=True):
            option = expected != found and await _option_at(peer, menu, index)
            if option and bits(await peer.one(calls.state(option))) & SELECTED:
                combo.text = await peer.one(calls.name(option)) or combo.text

    def page_children(self, item: Item, node_id: str, children: list[Node]) -> list[Node]:
        """A run of text gets a new element whenever it changes. With its place for an id, it is seen to change."""
        places = {path: index for index, path in enumerate(item.paths or ())}
        return [
            node._replace(id=f"{node_id}~{places.get(child.path)}", context=node.name)
            if child.kind == Kind.STATIC and not node.children
            else node
            for child, node in zip(item.children, children, strict=True)
        ]

    async def wake(self, peer: Endpoint, items: list[Item]) -> None:
        """Without its flag it shows a few nodes, until a client makes the calls that only a screen reader would."""
        if len(items) < 8:
            paths, members = [ROOT, *(item.path for item in items)], ("GetAttributes", "GetRelationSet")
            await peer.many([Request(path, ACCESSIBLE, member) for path in paths for member in members])

    def check_tree(self, root: Node) -> None:
        if not any(node.name for child in root.children for node in child.walk()):
            raise NoTree(f"this Chromium app is still building its tree. Try again, or start it {self.how_to_enable}")

    async def prepare_hit_test(self, peer: Endpoint, request: Request) -> None:
        """It answers with a guess, or with the last hit, and only then asks the page's process."""
        await peer.one(request)
        async for _ in retry("the page's hit test", 0, at_least=_HIT_TEST_SECONDS, interval=0.002):
            if not has_running_thread(peer.pid):
                break

    def fix_selection(self, text: str, ends: list[int]) -> list[int]:
        """It converts these from UTF-16 units to characters twice."""
        return [utf16_length(text[:end]) for end in ends]

    async def press(self, element: Element, node: Node) -> None:
        """Its action makes up the events of a click, with no pointer over the element first."""
        if State.CLICKABLE in node.states:
            raise Undelivered("a click does this better")
        await super().press(element, node)

    async def choose(self, combo: Element | None, option: Element) -> None:
        await option.perform([*PRESSES, "doDefault"])


async def _option_at(peer: Endpoint, menu: str, index: int) -> str | None:
    """Counted through all groups."""
    paths = [path for _, path in await peer.one(calls.children(menu)) or ()]
    kinds = await peer.many([calls.role(path) for path in paths])
    groups = [path for path, kind in zip(paths, kinds, strict=True) if role(kind) is Role.GROUP]
    inside = dict(zip(groups, await peer.many([calls.children(path) for path in groups]), strict=True))
    options = [option for path in paths for _, option in (inside[path] or () if path in inside else [("", path)])]
    return options[index] if index < len(options) else None
