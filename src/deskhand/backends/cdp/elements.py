"""A tab's tree, and reading and editing its elements. Each method stands for the platform's one of the same name."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from deskhand.backends.cdp.connection import Refused
from deskhand.backends.cdp.hands import MAX_KEYS, TabHands
from deskhand.backends.cdp.nodes import DIALOG, Address, Builder, dialog_node
from deskhand.backends.cdp.page import Halted, Page
from deskhand.backends.cdp.tab import Frame
from deskhand.backends.cdp.tabs import BrowserTabs
from deskhand.backends.protocols import Position, Reach, TextState, Undelivered
from deskhand.model import Chord, Node, Point, Rect, Role, State, Window, invalid, unsupported
from deskhand.model.errors import not_responding
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry

_FORMATS = {"time": "18:30", "datetime-local": "2031-12-24T18:30", "month": "2031-12", "week": "2031-W52"}
_LOADING_SECONDS = 2.5


class Elements:
    def __init__(self, tabs: BrowserTabs, hints: Callable[[int], object]) -> None:
        self._tabs, self._hints = tabs, hints

    async def read(self, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        page = await self._tabs.page(window)
        tab = page.tab
        async for last in retry("the page to load", at_least=_LOADING_SECONDS):
            with contextlib.suppress(Halted):
                if document := await self._document(page, reach):
                    break
            if tab.halted.is_set():
                document = tab.document
                break
            if last:
                raise not_responding("the tab keeps loading other pages")
        if tab.crashed:
            raise page.halted_error()
        shown = [document] if document and not tab.closed else []
        bounds = Rect(0, 0, *tab.size) if tab.size else window.bounds
        children = (*shown, *([dialog_node(tab)] if tab.dialog else []))
        title = next((each.name for each in shown if each.name), window.title)
        return Node(str(Address(tab.id, "", "")), Role.WINDOW, title, bounds=bounds, children=children)

    async def _document(self, page: Page, reach: Reach) -> Node | None:
        asked = "tree", reach.offscreen, self._hints(page.browser.pid)
        # Most pages have the one frame that they had last time, so both are asked for at once.
        known = [each for each in page.tab.frames if each.helper and len(page.tab.frames) == 1]
        frames, read = await asyncio.gather(page.frames(), page.call_each(known, *asked))
        if frames != list(read):
            read = await page.call_each(frames, *asked)
        if not frames or frames[0] not in read:
            return None
        for frame, facts in read.items():
            frame.token = facts["token"]
            await page.owner(frame)
        width, height = page.tab.size = max(1, read[frames[0]]["size"][0]), max(1, read[frames[0]]["size"][1])
        frames[0].clip = Rect(0, 0, width, height)
        document = Builder(page.tab, read).document(frames[0])
        page.tab.document = page.tab.document if reach.offscreen else document
        return document

    def _place(self, node: Node) -> tuple[Page, Frame | None, str]:
        address = Address.of(node)
        if not (page := self._tabs.attached(address.tab)):
            raise Undelivered("its tab has closed")
        return page, next((each for each in page.tab.frames if each.token == address.token), None), address.element

    async def _ask(self, node: Node, name: str, *values: Any) -> Any:
        """None if the element has gone, or its page cannot answer."""
        with contextlib.suppress(Halted, Refused, Undelivered):
            page, frame, element = self._place(node)
            return await page.call(frame, name, element, *values) if frame else None
        return None

    async def _do(self, node: Node, name: str, *values: Any) -> Any:
        page, frame, element = self._place(node)
        if page.tab.halted.is_set():
            raise page.halted_error()
        try:
            done = frame and await page.call(frame, name, element, *values)
        except Halted:  # by what this has set off
            return True
        except Refused:
            done = None
        if not done:
            raise Undelivered("it has gone" if done is None else "the page does not let it be done so")
        return done

    def _in_dialog(self, node: Node) -> Page | None:
        page, _, element = self._place(node)
        if Address.of(node).token != DIALOG:
            return None
        if not page.tab.dialog or not element.startswith(f"{page.tab.dialogs_seen}."):
            raise Undelivered("the dialog has closed")
        return page

    async def address(self, node: Node) -> str:
        with contextlib.suppress(Undelivered):
            page, frame, _ = self._place(node)
            return page.tab.dialog.url if self._in_dialog(node) and page.tab.dialog else frame.url if frame else ""
        return ""

    async def is_focused(self, node: Node) -> bool:
        if not await self._ask(node, "isFocused"):
            return False
        page, frame, _ = self._place(node)
        with contextlib.suppress(Halted, Refused):
            while frame and (outer := frame.parent) and await page.call(outer, "isFocused", frame.owner or ""):
                frame = outer
        return bool(frame and not frame.parent)

    async def cover(self, window: Window, path: Sequence[Node], point: Point) -> Node | None:
        page, frame, element = self._place(path[-1])
        known = {each.id: each for each in path[0].walk()}
        with page.explaining_failures(), contextlib.suppress(Refused):
            while frame:
                if hits := await page.call(frame, "cover", element, *frame.inner(point)):
                    names = [str(Address(page.tab.id, frame.token, each)) for each in hits]
                    return next((known[name] for name in names if name in known), Node(names[0], Role.GROUP))
                element, frame = frame.owner or "", frame.parent
        return None

    async def text(self, node: Node) -> TextState | None:
        if Address.of(node).token == DIALOG:
            page = self._tabs.attached(Address.of(node).tab)
            # As in the browser's own prompt, what it offers is selected.
            return TextState(page.tab.answer, 0, len(page.tab.answer)) if page and node.value is not None else None
        return TextState(*found) if (found := await self._ask(node, "text")) else None

    async def length(self, node: Node) -> int | None:
        length: int | None = await self._ask(node, "length")
        return length

    async def select_text(self, node: Node, start: int, end: int) -> None:
        await self._do(node, "select", start, end)

    async def replace_text(self, node: Node, start: int, end: int, text: str) -> None:
        """A field that is given all its text is then left, since only that tells the page of the change."""
        if page := self._in_dialog(node):
            page.tab.answer = text
            return
        if State.SEGMENTED in node.states:
            if (kind := await self._do(node, "setValue", text)) is not True:
                example = _FORMATS.get(kind, "#ff8800" if kind == "color" else "2031-12-24")
                raise invalid(f"that field cannot hold {quote(shorten(text, 100))}", f"Write it as {example}")
            return
        if State.DRAWN in node.states:
            raise Undelivered("its text area does not hold its text")
        is_short = len(text) <= MAX_KEYS and not {"\n", "\r", "\t"} & set(text)
        if end >= 0 and (is_short or State.PASSWORD in node.states):
            raise Undelivered("a page may listen for the keys")
        page = self._place(node)[0]
        if text and State.PASSWORD in node.states and State.REVEALED not in node.states:
            await self._do(node, "fill", text)
        else:
            await self._do(node, "select", start, end)
            with contextlib.suppress(Halted, Refused):
                if text:
                    await page.send("Input.insertText", text=text)
                    await self._ask(node, "keyUp", text[-1])
                elif await self.length(node):
                    await (hands := TabHands(page)).key(Chord("BackSpace"), True)
                    hands.release_keys()
        if end < 0 and node.role is not Role.COMBOBOX:  # whose suggestions would close
            await self._ask(node, "blur")

    async def press(self, node: Node) -> None:
        if page := self._in_dialog(node):
            seen = page.tab.dialogs_seen
            if node.role is not Role.BUTTON:
                raise Undelivered("only its buttons take a click")
            with page.explaining_failures():
                answer = {"accept": node.id.endswith("ok"), "promptText": page.tab.answer}
                await page.send("Page.handleJavaScriptDialog", None, halted=True, **answer)
            async for _ in retry("the dialog to close", at_least=_LOADING_SECONDS):
                if not page.tab.dialog or page.tab.dialogs_seen != seen:
                    return
        if node.role is Role.COMBOBOX and await self._ask(node, "isSelect"):
            offered = ", ".join(quote(shorten(each.name, 80)) for each in (await self.options(node))[:30])
            raise unsupported("its list would open on the person's screen", f"Use select, with one of: {offered}")
        raise Undelivered("a click does this better")

    async def options(self, node: Node) -> list[Node]:
        page, frame, _ = self._place(node)
        found = await self._ask(node, "options")
        return [Builder(page.tab, {}).node(frame, each) for each in found] if found and frame else []

    async def choose(self, container: Node, option: Node) -> None:
        await self._do(option, "choose")

    async def number_range(self, node: Node) -> tuple[float, float] | None:
        return (span[0], span[1]) if (span := await self._ask(node, "range")) else None

    async def set_number(self, node: Node, number: float) -> None:
        if node.role is not Role.SLIDER:
            raise Undelivered("it must be typed")
        with contextlib.suppress(Undelivered):  # one that the page draws is then moved by keys
            await self._do(node, "setValue", f"{number:.15g}")

    async def focus(self, node: Node, *, in_front: bool = False) -> None:
        await self._do(node, "giveBack" if in_front else "focus")

    async def actions(self, node: Node) -> list[str]:
        return []

    async def reveal(self, node: Node) -> None:
        await self._do(node, "reveal")

    async def scroll(self, node: Node, dx: int, dy: int) -> None:
        raise Undelivered("only the wheel scrolls a tab")

    async def position(self, node: Node) -> Position | None:
        return Position(*found) if (found := await self._ask(node, "position")) else None

    async def search(self, table: Node, wanted: str) -> list[Node]:
        """The tree itself holds every row."""
        return []
