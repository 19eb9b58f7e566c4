"""An action on a page: taking the browser's turn, and noting how things stood before the input."""

import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from deskhand.backends.cdp.connection import Json, Refused
from deskhand.backends.cdp.page import Frame, Halted, Page
from deskhand.backends.protocols import Disturbance, FocusWatch, Rest
from deskhand.engine.act.clipboard import ClipboardUse, own_clipboard
from deskhand.engine.act.deliver import RESERVE_SECONDS
from deskhand.engine.act.sharing import focused_window, has_persons_caret, wait_while_typing_in
from deskhand.engine.browser.read import outline
from deskhand.engine.browser.tabs import BrowserAccess
from deskhand.engine.call import Call
from deskhand.engine.documents.record import note_page_action
from deskhand.engine.observe.conceal import covers
from deskhand.engine.observe.report import sibling_windows
from deskhand.engine.options import Route
from deskhand.engine.stillness import Seen, Stillness
from deskhand.model import Code, DeskhandError, Window, failed, invalid, unsupported
from deskhand.model.page import Control, Item, TabInfo, split_nth
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry


@dataclass(frozen=True, slots=True)
class PageScene:
    access: BrowserAccess
    page: Page
    # None for a headless browser.
    focus_watch: FocusWatch | None
    clipboard: ClipboardUse | None
    # The blocked addresses that were requested, by frame.
    stopped: dict[str, str]
    # What to undo when the action ends.
    cleanup: contextlib.ExitStack
    # The frames that have noted where the person was typing.
    with_caret: list[Frame] = field(default_factory=list)

    @property
    def call(self) -> Call:
        return self.access.call

    async def give_back(self) -> set[Disturbance]:
        moved = False
        try:
            with contextlib.suppress(Halted, DeskhandError):
                moved = bool(self.with_caret) and any(
                    (await self.page.call_each(self.with_caret, "returnCaret")).values()
                )
        finally:
            disturbed = await self.focus_watch.finish() if self.focus_watch else set()
        disturbed |= self.clipboard.disturbed if self.clipboard else set()
        return disturbed | {Disturbance.KEYBOARD} if moved else disturbed


@dataclass(frozen=True, slots=True)
class Before:
    """How things stood just before the input. What changes from here on may be its doing."""

    scene: PageScene
    tabs: list[TabInfo]
    windows: list[Window]
    frames: list[Frame]
    items: list[Item]
    stillness: Stillness
    # What `--expect` names can prove nothing if it shows already.
    expected_showed: bool
    at: float = field(default_factory=time.monotonic)


class _StillnessByTab(dict[str, Stillness]):
    """A session's state."""


def unprompted_changes(frames: Iterable[Json]) -> list[Seen]:
    """Oldest first. Each frame gives its times as seconds ago."""
    now, changes = time.monotonic(), sorted((each for frame in frames for each in frame["unprompted"]), reverse=True)
    return [Seen(frozenset({element}), now - watched, now - ago) for ago, element, watched in changes]


@contextlib.asynccontextmanager
async def acting_on_page(
    access: BrowserAccess, target_id: str | None, *, leaving: bool = False, route: Route = Route.BACKGROUND
) -> AsyncIterator[PageScene]:
    """Take the browser's turn, keep it from blocked pages, and watch over the person's focus until the end."""
    call = access.call
    if route is Route.FOREGROUND and not call.options.allows(route):
        message = "the browser takes the focus for a moment when it shows a tab"
        raise DeskhandError(Code.FOREGROUND_REQUIRED, message, "Leave the tab where it is: all else works there too.")
    if call.options.tier not in ("auto", route):
        raise unsupported(f"this has only the {route} route", "Leave out --tier.")
    async with call.desktop.input_turn(access.browser.pid, call.deadline):
        page = await access.page(target_id, leaving=leaving)
        await _wait_for_tab(access, page)
        blocks = call.guard.blocks if call.guard.blocks_some else None
        keeping = own_clipboard(call, access.window) if access.window else contextlib.nullcontext()
        async with access.browser.block_urls(blocks, access.timeout()) as stopped, keeping as clipboard:
            watch = await call.backend.input.seat.protect(access.window) if access.window else None
            scene = PageScene(access, page, watch, clipboard, stopped, contextlib.ExitStack())
            try:
                with scene.cleanup, explaining_failures(page):
                    yield scene
            except BaseException:
                await scene.give_back()
                raise
            if access.window and call.sent.route:
                await note_page_action(call, access.window)


async def _wait_for_tab(access: BrowserAccess, page: Page) -> None:
    """The person may go on typing in another tab, since input over DevTools moves no focus there."""
    if access.window and not await access.call.backend.input.seat.wait_for_rest(Rest.TYPING, 0):
        tabs = await access.tabs()
        await wait_while_typing_in(access.call, lambda window: _may_show(window, access, page, tabs))


def _may_show(window: Window, access: BrowserAccess, page: Page, tabs: list[TabInfo]) -> bool:
    """A window is named after the tab that it shows. Where that tells nothing, it may be any."""
    named = [tab.id for tab in tabs if tab.title and window.title.startswith(tab.title)]
    return window.pid == access.browser.pid and (page.tab.id in named or not named)


async def _keep_persons_caret(scene: PageScene, frames: list[Frame]) -> None:
    call = scene.call
    window = await focused_window(call) if scene.focus_watch and await call.backend.input.seat.is_attended() else None
    if not window or not await has_persons_caret(call, window):
        return
    if scene.focus_watch and _may_show(window, scene.access, scene.page, await scene.access.tabs()):
        await scene.focus_watch.borrow_keyboard()
        scene.with_caret.extend(
            frame for frame, kept in (await scene.page.call_each(frames, "keepCaret")).items() if kept
        )


async def begin(scene: PageScene, *, read: bool = True) -> Before:
    """A page that is halted or being left is not `read`."""
    call, page, window = scene.call, scene.page, scene.access.window
    await _wait_for_tab(scene.access, page)  # finding the element may have taken a while
    await call.guard.wait_until_clear()
    if window:
        call.guard.show_cursor(window, None)
    tabs, windows = await scene.access.tabs(), await sibling_windows(call, window) if window else []
    frames, items = list[Frame](), page.tab.before_dialog if page.tab.dialog else []
    stillness = call.session.state(_StillnessByTab).setdefault(page.tab.id, Stillness())
    expected_showed = read and await shows_expected(scene, 0)
    if read:
        frames, _ = await scene.access.frames(page)
        items, _ = await outline(page, frames)
        if window and any(isinstance(each, Control) and "password" in each.states for each in items):
            await covers(call, window)  # so the window's tree and pictures know the field, should this reveal it
        await _keep_persons_caret(scene, frames)
        for frame in frames:
            scene.cleanup.callback(page.post, frame, "end")
        for change in unprompted_changes((await page.call_each(frames, "begin")).values()):
            stillness.changed_by_itself(change)
    scene.cleanup.callback(page.stop_listening)
    await page.listen(frames)
    call.deadline.reserve(RESERVE_SECONDS)
    return Before(scene, tabs, windows, frames, items, stillness, expected_showed)


async def shows_expected(scene: PageScene, seconds: float) -> bool:
    """On a page, `--expect` takes a selector as the browser commands do."""
    if not scene.call.options.expect:
        return False
    css, nth = split_nth(scene.call.options.expect)
    async for _ in retry("the expected element", seconds):
        with contextlib.suppress(Halted, Refused):
            found = await scene.page.call_each((await scene.access.frames(scene.page))[0], "find", css)
            if any("fault" in each for each in found.values()):
                message = f"--expect {quote(shorten(css, 200))} is not a selector"
                raise invalid(message, 'Write it as #id or text "Saved".')
            if sum(each["count"] for each in found.values()) >= (nth or 1):
                return True
    return False


async def send(scene: PageScene, sending: Awaitable[Any]) -> Any:
    """Input that opens a dialog, or closes the tab, has arrived though it is never answered."""
    scene.call.sent.record(Route.BACKGROUND)
    try:
        return await sending
    except (Halted, Refused):
        return None
    except DeskhandError as error:
        if error.code is Code.CDP_UNAVAILABLE:
            return None
        raise


@contextlib.contextmanager
def explaining_failures(page: Page) -> Iterator[None]:
    """Say why a page would not answer."""
    try:
        yield
    except Halted:
        raise page.halted_error() from None
    except Refused as why:
        message = f"the browser refused: {quote(shorten(str(why), 300))}"
        raise failed(message, "See the page as it is now: browser text") from None
