"""WebKitGTK, as seen in 2.50 with GNOME Web 43. Each page is a process, whose tree is a plug in the app's own."""

import contextlib
from collections.abc import Sequence

import psutil

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.codes import EDITABLE, FOCUSABLE, TEXT, VISIBLE, Kind
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.elements import PRESSES, Element
from deskhand.backends.atspi.endpoint import Endpoint
from deskhand.backends.atspi.items import Item, Plane
from deskhand.backends.linux.toolkits.browser import ProseBrowser
from deskhand.model import Node, Rect, Role, Window
from deskhand.model.roles import FIELDS

_LINE = 3  # a granularity of GetStringAtOffset


def has_web_view(window: Window) -> bool:
    """Whether an app has started a process for a page, whose tree comes well after the app's own."""
    with contextlib.suppress(psutil.Error, ValueError):
        helpers = psutil.Process(window.pid).children(recursive=True) if window.pid > 1 else []
        return any(each.name().startswith("WebKitWebProces") for each in helpers)
    return False


class WebKit(ProseBrowser):
    name = bus_name = "WebKitGTK"
    # Its bulk reply has only what was read before. On Wayland it does not know where its view is.
    has_socket = bulk = False
    coordinates = 1

    def shows_unmarked(self, item: Item, parent: Item) -> bool:
        """A frame's scroll pane never says that it shows, nor does the page in it once it has scrolled."""
        if parent.kind == Kind.SCROLL_PANE:
            return item.has(VISIBLE)
        is_alone = len(parent.paths or ()) == 1 and parent.role is Role.GROUP
        return is_alone and item.has(FOCUSABLE) and not item.has(VISIBLE)

    def fix_box(self, item: Item, parent: Item, box: Rect, plane: Plane, popups: Sequence[Rect]) -> Rect:
        """That pane moves as it scrolls."""
        return parent.box if item.kind == Kind.SCROLL_PANE and parent.box else box

    def fix_item(self, item: Item) -> None:
        if item.kind == Kind.TEXT and not item.has(EDITABLE):  # a list's bullet
            item.role, item.name = Role.SEPARATOR, ""

    async def field_text(self, peer: Endpoint, path: str, text: str) -> str:
        """A text area has no further line break, and a rich editor's is padding."""
        return text

    async def padding(self, peer: Endpoint, path: str, text: str) -> list[int]:
        """A rich editor's last block ends in a newline too, and a margin adds one, which is on no line of its own."""
        if "\n" not in text or (await peer.one(calls.attributes(path)) or {}).get("tag") == "textarea":
            return []
        seconds = [at for at in range(1, len(text)) if text[at - 1] == text[at] == "\n"]
        lines = await peer.many([Request(path, TEXT, "GetStringAtOffset", "iu", (at, _LINE)) for at in seconds])
        margins = [at for at, line in zip(seconds, lines, strict=True) if line and line[1] < at]
        last = len(text) - 1 - (len(text) - 1 in margins)
        return sorted([*margins, last]) if text[last] == "\n" else margins

    def page_children(self, item: Item, node_id: str, children: list[Node]) -> list[Node]:
        """A field inside its label may have its own value at the end of its name."""
        return [
            node._replace(name=node.name.removesuffix(f" {node.value}"))
            if item.kind == Kind.LABEL and node.role in FIELDS and node.value
            else node
            for node in children
        ]

    async def choose(self, combo: Element | None, option: Element) -> None:
        await option.perform(PRESSES)
