"""One action on a page, and the evidence for its result."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from deskhand.backends.cdp.connection import Refused
from deskhand.backends.cdp.page import Frame, Halted, Page
from deskhand.backends.protocols import Disturbance, FocusWatch
from deskhand.engine.act.reply import Effect, outcome
from deskhand.engine.browser.read import outline
from deskhand.engine.browser.tabs import Visit
from deskhand.engine.guard import blocked
from deskhand.engine.observe import report as changes
from deskhand.engine.observe.screenshots import attach_screenshot
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.page import Item, TabFacts, diff
from deskhand.model.text import count, quote, shorten
from deskhand.model.window import Window, WindowKind
from deskhand.waiting import retry

_STEP, _QUIET, _LONGEST = 0.02, 0.06, 2.0
# How long a page gets to show a first sign of an answer.
_LAG = 0.5
# So long a watch tells a clock from an answer.
_TICK = 1.1


@dataclass(slots=True)
class PageAction:
    visit: Visit
    page: Page
    courtesy: FocusWatch | None
    # By frame, the blocked addresses that were asked for.
    stopped: dict[str, str]
    route: Route = Route.BACKGROUND
    notes: list[str] = field(default_factory=list)
    _frames: list[Frame] = field(default_factory=list)
    _before: list[Item] = field(default_factory=list)
    # Whether the page has stopped answering.
    _silent: bool = False
    _tabs: list[TabFacts] = field(default_factory=list)
    _windows: list[Window] = field(default_factory=list)
    _disturbed: set[Disturbance] | None = None

    async def begin(self, *, read: bool = True) -> None:
        """What changes from here on is the action's doing. A page that is halted or being left is not `read`."""
        call, page = self.visit.call, self.page
        await call.guard.wait_until_clear()
        if self.visit.window:
            call.guard.show_cursor(self.visit.window, None)
        self._tabs = await self.visit.tabs()
        self._windows = await changes.family(call, self.visit.window) if self.visit.window else []
        if read:
            self._frames, _ = await self.visit.frames(page)
            self._before, _ = await outline(page, self._frames)
            await page.call_each(self._frames, "begin")
        elif page.tab.dialog:
            self._before = page.tab.before_dialog
        await page.listen(self._frames)

    async def deliver(self, sending: Awaitable[Any]) -> Any:
        """Input that opens a dialog, or closes the tab, has arrived though it is never answered."""
        try:
            return await sending
        except (Halted, Refused):
            return None
        except DeskhandError as error:
            if error.code is Code.APP_NOT_RESPONDING:
                error.message += ". The input was sent, so do not send it again before you have looked"
            elif error.code is Code.CDP_UNAVAILABLE:
                return None
            raise

    async def settle(self, lag: float = _LAG) -> Effect:
        """Wait until the page has answered and is calm."""
        tab = self.page.tab
        try:
            effect = await self._watch(lag)
        except Halted:
            effect = Effect.UNCONFIRMED if tab.crashed else Effect.CONFIRMED
        except DeskhandError as error:
            if error.code not in (Code.APP_NOT_RESPONDING, Code.CDP_UNAVAILABLE):
                raise
            effect, self._silent = Effect.UNCONFIRMED, True
            self.notes.append(f"it was delivered, but {error.message}")
        new = self.stopped.keys() - {each.id for each in self._tabs} if tab.doings.opened_tab else set()
        if url := next((url for frame, url in self.stopped.items() if frame == tab.id or frame in new), None):
            raise blocked(f"{quote(shorten(url, 200))}, where this led. It was not loaded")
        return effect

    async def _watch(self, lag: float) -> Effect:
        tab, began = self.page.tab, time.monotonic()
        while True:
            await asyncio.sleep(_STEP)
            doings = tab.doings
            if tab.halted.is_set():
                raise Halted
            if doings.arriving:
                if not self.visit.call.deadline.left:
                    self.notes.append(f"the page is still loading after {self.visit.call.deadline.elapsed_ms} ms")
                    return Effect.CONFIRMED if doings.navigated else Effect.UNCONFIRMED
                began = time.monotonic()
                continue
            seen = [each for each in (await self.page.call_each(self._frames, "seen")).values() if each]
            if any(each["missed"] for each in seen):
                message = "the element moved from under the pointer, and the click was held back"
                raise DeskhandError(Code.ACTION_FAILED, message, "Try again once the page is still.")
            proven = (
                any(each["direct"] or (each["fresh"] and each["watched"] > _TICK) for each in seen)
                or doings.navigated
                or doings.opened_chooser
                or doings.download is not None
                or (doings.opened_tab and await self._new_tab_shows())
            )
            later = any(each["later"] for each in seen)
            wanted = _QUIET if proven or tab.id in self.stopped else _LONGEST if doings.opened_tab else lag
            calm = _TICK if later and not proven else _QUIET
            busy = doings.arriving or doings.unanswered or doings.loading or any(each["quiet"] < calm for each in seen)
            spent = time.monotonic() - began
            if not doings.arriving and (spent > _LONGEST or (spent > wanted and not busy)):
                break
        if proven or any(each["once"] and each["quiet"] >= _TICK for each in seen):
            return Effect.CONFIRMED
        lost = len(seen) < len(self._frames)
        doubtful = later or lost or doings.requested or doings.opened_tab or any(each["doubtful"] for each in seen)
        return Effect.UNCONFIRMED if doubtful else Effect.NO_CHANGE

    async def _new_tab_shows(self) -> bool:
        known = {each.id for each in self._tabs}
        new = [each for each in await self.visit.tabs() if each.id not in known]
        return bool(self.stopped.keys() - known) or any(each.url != "" and each.title != "" for each in new)

    async def finish(self, effect: Effect, *, first: Sequence[str] = (), read: bool = True, **extra: Any) -> Result:
        """Say what happened, with the lines that come `first`, and how the page has changed if it is to be `read`."""
        call, tab = self.visit.call, self.page.tab
        lines, now = [], self._tabs
        try:
            now = await self._open_tabs()
            lines = await self._page_changes() if read and not self._silent else []
        except DeskhandError as error:
            if error.code not in (Code.APP_NOT_RESPONDING, Code.CDP_UNAVAILABLE):
                raise
            if error.code is Code.CDP_UNAVAILABLE:
                now = []
            elif not self._silent:
                self.notes.append("the page is too busy to be read, so its changes are not shown")
        lines = [*first, *self._tab_changes(now), *lines]
        opened = await self._dialog_windows()
        if opened:
            effect = Effect.CONFIRMED
        elif effect is Effect.NO_CHANGE and lines:
            effect = Effect.UNCONFIRMED
        self._note_doings()
        own = next((each for each in now if each.id == tab.id), TabFacts(tab.id, None, None))
        extra |= {"target_id": tab.id, "url": own.url, "title": own.title}
        extra |= {"note": "; ".join(self.notes)} if self.notes else {}
        result = outcome(effect, self.route, lines + opened, await self.put_back(), **extra)
        if call.options.screenshot and (window := self.visit.window) and now:
            await attach_screenshot(call, window, result)
        return result

    async def _page_changes(self) -> list[str]:
        tab = self.page.tab
        if not tab.doings.arriving:
            with contextlib.suppress(Halted):
                frames, _ = await self.visit.frames(self.page)
                after, _ = await outline(self.page, frames)
                return diff([] if tab.doings.replaced else self._before, after)
        if dialog := self.page.dialog:
            tab.before_dialog = self._before
            return [f"+ {dialog}: {dialog.answers}"]
        return []

    async def _open_tabs(self) -> list[TabFacts]:
        tab = self.page.tab
        # A tab ends its session a moment before it leaves the list.
        async for _ in retry("WHAT", at_least=_LAG):
            now = await self.visit.tabs()
            if not tab.closed or all(each.id != tab.id for each in now):
                break
        return now

    def _tab_changes(self, now: list[TabFacts]) -> list[str]:
        earlier, ids, own = {each.id: each for each in self._tabs}, {each.id for each in now}, self.page.tab.id
        return [
            *(f"~ {each}" for each in now if each.id == own and each != earlier.get(own)),
            *(f"+ {each}" for each in now if each.id not in earlier),
            *(f"- {each}" for each in self._tabs if each.id not in ids),
        ]

    async def _dialog_windows(self) -> list[str]:
        """Such as a file chooser, which is for the desktop's commands."""
        call, known, lines = self.visit.call, {each.id for each in self._windows}, []
        for window in await changes.family(call, self.visit.window) if self.visit.window else []:
            if window.id not in known and window.kind is WindowKind.DIALOG:
                lines += await changes.introduce(call, window)
        return lines

    def _note_doings(self) -> None:
        doings = self.page.tab.doings
        if doings.download is not None:
            self.notes.append(f"a download of {quote(shorten(doings.download, 200))} began")
        if doings.opened_chooser:
            self.notes.append("the page asked for a file. Once its dialog shows: choose-file PATH")
        if doings.status and doings.status >= 400:
            self.notes.append(f"the server answered with status {doings.status}")
        if self.stopped:
            self.notes.append(f"the policy kept {count(len(self.stopped), 'frame')} from loading")
        if self.page.tab.crashed:
            self.notes.append("the tab has crashed")

    async def put_back(self) -> set[Disturbance]:
        if self._disturbed is None:
            self._disturbed = await self.courtesy.finish() if self.courtesy else set()
        return self._disturbed

    def leave(self) -> None:
        self.page.stop_listening()
        for frame in self._frames:
            self.page.tell(frame, "end")


@contextlib.asynccontextmanager
async def acting_on_page(
    visit: Visit, target_id: str | None, *, leaving: bool = False, route: Route = Route.BACKGROUND
) -> AsyncIterator[PageAction]:
    """Take the browser's turn, keep it from blocked pages, and watch over the person until the end."""
    call = visit.call
    if route is Route.FOREGROUND and (call.options.require_background or call.options.tier not in ("auto", route)):
        message = "the browser takes the focus for a moment when it shows a tab"
        raise DeskhandError(Code.FOREGROUND_REQUIRED, message, "Leave the tab where it is: all else works there too.")
    if call.options.tier not in ("auto", route):
        raise DeskhandError(Code.ACTION_NOT_SUPPORTED, f"this has only the {route} route", "Leave out --tier.")
    async with call.desktop.input_lock(visit.browser.pid):
        call.deadline.restart()
        page = await visit.page(target_id, leaving=leaving)
        blocks = call.guard.blocks if call.guard.blocks_some else None
        async with visit.browser.screening(blocks, visit.patience()) as stopped:
            courtesy = await call.backend.input.seat.protect(visit.window) if visit.window else None
            action = PageAction(visit, page, courtesy, stopped, route)
            try:
                with told(page):
                    yield action
            finally:
                action.leave()
                await action.put_back()


@contextlib.contextmanager
def told(page: Page) -> Iterator[None]:
    """Say why a page would not answer."""
    try:
        yield
    except Halted:
        raise page.halt() from None
    except Refused as why:
        message = f"the browser refused: {quote(shorten(str(why), 300))}"
        raise DeskhandError(Code.ACTION_FAILED, message, "See the page as it is now: browser text") from None
