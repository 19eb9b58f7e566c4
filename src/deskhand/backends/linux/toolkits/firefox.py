"""Firefox. All of this was seen in ESR 153.

Handled for all apps:
- A label's name includes the value of the field inside it. A closed drop-down's list says that it shows.
- It reports a new page's elements before their bounds. The engine allows for that.
"""

import re

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.codes import COMPONENT, MULTILINE, Kind
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.elements import PRESSES, Element
from deskhand.backends.atspi.endpoint import Endpoint
from deskhand.backends.atspi.hooks import NOTCH_PIXELS
from deskhand.backends.atspi.items import Batch, Item
from deskhand.backends.linux.toolkits.browser import ProseBrowser
from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.model import Node, Role, State
from deskhand.waiting import retry

_MAX_ASKED = 50


class Firefox(ProseBrowser):
    name, bus_name = "Firefox", "Gecko"
    library = rb"/libxul\.so"
    environment = ("GNOME_ACCESSIBILITY=1",)
    how_to_enable = "with GNOME_ACCESSIBILITY=1"
    background = (InputKind.KEYS,)
    utf16 = late_actions = boxless_is_hidden = True

    async def prepare_page(self, peer: Endpoint, items: list[Item]) -> None:
        """It fetches ids, classes and actions from the page's process at the first request, and says none meanwhile."""
        app = getattr(peer, "real", peer)  # the live tree must not keep these replies
        shown = [item for item in items if item.kind != Kind.WEB_DOCUMENT]
        if app.has_asked_for_actions or not shown:
            return
        sure = [item for item in shown if item.role in (Role.BUTTON, Role.CHECKBOX, Role.TEXTFIELD)]
        asked = [calls.first_action(item.path) for item in (sure or shown)[:_MAX_ASKED]]
        await app.one(calls.attributes(shown[0].path))
        async for _ in retry("the page's actions", 0, at_least=self.tree_lag if sure else self.lag):
            if any(await app.many(asked)):
                break
        app.has_asked_for_actions = True

    def read_field(self, field: Item, batch: Batch) -> None:
        """A rich editor with the role `textbox` says that it has one line, unless the page says otherwise."""

        def on_attributes(field: Item, attributes: dict[str, str] | None) -> None:
            if attributes and attributes.get("tag", "input") != "input":
                field.flags = (field.flags or 0) | MULTILINE

        if not field.has(MULTILINE):
            batch.add(calls.attributes(field.path), field, on_attributes)

    async def field_text(self, peer: Endpoint, path: str, text: str) -> str:
        """Only a rich editor has the further line break."""
        is_plain = (await peer.one(calls.attributes(path)) or {}).get("tag") == "textarea"
        return text if is_plain else await super().field_text(peer, path, text)

    def clean_text(self, text: str) -> str:
        """Each character beyond U+FFFF is followed by a U+FEFF, so that offsets are those of UTF-16."""
        return re.sub("(?<=[\U00010000-\U0010ffff])\ufeff", "", text) if "\ufeff" in text else text

    async def prepare_hit_test(self, peer: Endpoint, request: Request) -> None:
        """It starts to track what is on top at the first request. It does not see a layer that has no element."""
        if not peer.has_hit_tested:
            peer.has_hit_tested = True
            async for _ in retry("the page's first hit test", 0, at_least=self.lag):
                if calls.path_of(await peer.one(request)) not in (None, request.path):
                    break

    async def press(self, element: Element, node: Node) -> None:
        """It takes no sent clicks, but almost any element has an action."""
        if node.role in (Role.TEXTFIELD, Role.INCREMENTOR, Role.DOCUMENT):
            await super().press(element, node)
        elif {State.CLICKABLE, State.CHECKABLE} <= node.states and (drawn := await element.parent()):
            await drawn.perform(PRESSES)
        else:
            await element.perform([*PRESSES, "click ancestor", "clickAncestor"])

    async def choose(self, combo: Element | None, option: Element) -> None:
        raise Undelivered("Firefox would change the value without telling the page")

    async def scroll(self, element: Element, dx: int, dy: int) -> None:
        """A page has no scroll bars in the tree, but can be told to move an element to a point."""
        if not (first := calls.path_of(await element.peer.one(calls.child(element.path, 0)))):
            raise Undelivered("only the wheel scrolls a text area")
        rows = await _overflowing(element) if await element.role() is Role.TABLE else None
        anchor = rows or Element(element.peer, first)
        box = await anchor.call(COMPONENT, "GetExtents", "u", 0)
        if not box or box[2] < 0:
            raise Undelivered("nothing in it has a place to scroll from")
        await anchor.act(COMPONENT, "ScrollToPoint", "uii", 0, box[0] - dx * NOTCH_PIXELS, box[1] - dy * NOTCH_PIXELS)


async def _overflowing(grid: Element) -> Element | None:
    """What holds the rows of a grid whose header stays put: the first part that is taller than the grid."""
    part, outer = grid, await grid.box()
    while outer and (parts := (await part.children())[:_MAX_ASKED]):
        boxes = await grid.peer.many([Request(each.path, COMPONENT, "GetExtents", "u", (0,)) for each in parts])
        heights = [box[3] if box else 0 for box in boxes]
        part = parts[heights.index(max(heights))]
        if max(heights) > outer.height:
            return part
    return None
