"""Saving what the person has on the clipboard, and putting it back after an action has replaced it.

No system keeps the old content once an app has copied, and any click may copy. So the content is saved before each
action, which costs nothing unless it has changed since the last. A change is an action's if its app made it, and
not at the person's bidding. Any other change is the person's, and replaces what was saved.
"""

import asyncio
import contextlib
import contextvars
import math
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass

from PIL.Image import DecompressionBombError

from deskhand.backends.protocols import Board, Selection
from deskhand.backends.protocols.clipboard import Data, Exclusive, Formats, Version
from deskhand.model import DeskhandError
from deskhand.waiting import note, retry

# An app makes each format only when asked, and may need seconds for a large image. So before an action that is not
# known to copy, the less common formats are saved only for as long as this.
BRIEFLY, IN_FULL = 0.5, 10.0
_COMMON_FIRST = ("text/plain;charset=utf-8", "UTF8_STRING", "text/uri-list", "image/png", "text/html")
_MAX_BYTES = 200_000_000
# An app may copy, or fetch what it pastes, some time after the action has returned.
_LINGER_SECONDS = 3.0
# How long an app may keep a selection, if taking it away would deselect text for good or spoil copied formulas.
_KEPT_SECONDS = 60.0
# The same, where all other programs get the person's content meanwhile.
_EXCLUSIVE_SECONDS = 600.0
_SET_SECONDS = 1.0
_INTERVAL, _IDLE_INTERVAL = 0.05, 0.25


@dataclass(eq=False, slots=True)
class Borrower:
    """One action, as far as the clipboard is concerned."""

    # Its session's own content.
    own: dict[Selection, Formats]
    is_app: Callable[[int], bool]
    # Whether the person is using the keyboard or the pointer now, and whether in this very app.
    person_is_active: Callable[[], Awaitable[bool]]
    person_is_in_app: Callable[[], Awaitable[bool]]
    # Whether a text that the app copied is a password, or part of one.
    is_secret: Callable[[str], bool]
    on_private_desktop: Callable[[], bool]
    # Whether the app deselects its text when it loses the primary selection.
    deselects: bool = False
    # Whether its window has a sheet. A spreadsheet adjusts pasted formulas only while it believes that its own copy is
    # still on the clipboard. So it is left in that belief for as long as the person cannot notice.
    has_sheet: Callable[[], bool] = lambda: False
    # Whether it has sent input that could copy, and input that is meant to.
    may_copy: bool = False
    means_to_copy: bool = False
    ended: float = math.inf

    @property
    def is_acting(self) -> bool:
        return self.ended == math.inf


class SavedSelection:
    """The person's content of one selection. A failure to save or restore it never fails an action."""

    def __init__(self, selection: Selection, board: Board) -> None:
        self.selection = selection
        self.board = board
        # The action whose app has replaced the person's content, and the one whose own content is in its place.
        self.taken_by: Borrower | None = None
        self._lent_to: Borrower | None = None
        # Whether the latest loan went straight to its app, and left the person's content in place.
        self.was_bypassed = False
        self._version: Version | None = None
        self._saved: dict[str, Data] = {}
        # The formats that are yet to be saved, and the order of all. None until they have been listed.
        self._unsaved: list[str] | None = None
        self._order: list[str] = []
        self._seconds_spent = 0.0
        # What a session left in place, because that replaced nothing of the person's.
        self._left: Formats | None = None
        self._is_collected = self._is_blank = False
        # Whether that action's spreadsheet still takes the clipboard for its own.
        self._is_linked = False
        self._borrowers: list[Borrower] = []
        self._lock = asyncio.Lock()
        self._watcher: asyncio.Task[None] | None = None

    @contextlib.asynccontextmanager
    async def _updated(self) -> AsyncIterator[None]:
        async with self._lock:
            await self._update()
            yield

    async def _update(self) -> bool:
        """Find out who has changed the selection. True if anyone has."""
        old, now = self._version, await self.board.version()
        if now == old:
            return False
        if not old or now.number != old.number:
            self.taken_by, self._is_collected = await self._author(now), False
        self._version, self._lent_to, self._is_linked = now, None, False
        if not self.taken_by:
            self._saved, self._order, self._left, self._seconds_spent = {}, [], None, 0.0
            self._unsaved = [] if now.is_empty else None
        return True

    async def _author(self, version: Version) -> Borrower | None:
        for each in sorted(self._borrowers, key=lambda each: (not each.is_acting, not each.means_to_copy, -each.ended)):
            is_meant = each.means_to_copy and each.is_acting
            if version.pid:
                is_app = version.pid != os.getpid() and each.is_app(version.pid)
                if is_app and (is_meant or not (await each.person_is_in_app() and await each.person_is_active())):
                    return each
                continue
            could = each.is_acting and (each.may_copy or self.selection is Selection.PRIMARY)
            if could and ((is_meant and not self.taken_by) or not await each.person_is_active()):
                return each
        return None

    async def _save(self, seconds: float) -> None:
        if self.taken_by or self._lent_to or (seconds < IN_FULL and not self.board.reads_freely):
            return
        while self._unsaved != [] and self._seconds_spent < seconds:
            began = time.monotonic()
            try:
                if self._unsaved is None:
                    names = await self.board.formats()
                    if not await self._update():
                        self._order, self._unsaved = names, _common_first(names)
                else:
                    found = await self.board.read(name := self._unsaved[0])
                    if not await self._update():
                        del self._unsaved[0]
                        self._saved |= {name: found} if found and _size(self._saved) < _MAX_BYTES else {}
            except DeskhandError as error:
                note(f"the {self.selection} was not saved in full: {error.message}")
                self._unsaved = self._unsaved[1:] if self._unsaved else None
                self._seconds_spent += max(BRIEFLY, time.monotonic() - began)
                return
            self._seconds_spent += time.monotonic() - began
            if self.taken_by:
                return

    @property
    def _theirs(self) -> Formats:
        return {name: self._saved[name] for name in self._order if name in self._saved}

    @property
    def _was_empty(self) -> bool:
        return not self._order and self._unsaved == []

    @property
    def has_text(self) -> bool:
        return _text(self.board, self._saved) is not None

    @property
    def is_vacant(self) -> bool:
        """Whether it holds nothing now. An app may go on owning the primary selection with no text selected."""
        return bool(self._version and self._version.is_empty) or bool(
            self.taken_by and self._is_collected and self._is_blank
        )

    async def _write(self, exclusive: Exclusive | None = None) -> None:
        await self.board.write(self._theirs, exclusive)
        self._version, self.taken_by, self._unsaved = await self.board.version(), None, []
        self._is_linked = False

    async def _collect(self) -> None:
        """Make what the app has copied its session's own."""
        author, is_primary = self.taken_by, self.selection is Selection.PRIMARY
        if not author or self._is_collected or self.is_vacant:
            return
        formats, end = dict[str, Data](), time.monotonic() + IN_FULL
        names = await self.board.formats()
        # Many actions select something on their way, and nearly none of that is ever pasted.
        wanted = [name for name in names if name in _COMMON_FIRST[:2]] if is_primary else _common_first(names)
        for name in wanted:
            if time.monotonic() < end and _size(formats) < _MAX_BYTES and (found := await self.board.read(name)):
                formats[name] = found
        if await self._update():
            await self._collect()
            return
        self._is_collected, self._is_blank = True, not _size(formats)
        is_secret = author.is_secret(_text(self.board, formats) or "")
        own = {name: formats[name] for name in names if name in formats}
        if not self._is_blank and not is_secret:
            author.own[self.selection] = own
        is_free = self._was_empty or self._left is not None
        if is_free and (is_primary or (not is_secret and author.on_private_desktop())):
            self._leave(own)

    def _leave(self, formats: Formats) -> None:
        self._saved, self._order, self._unsaved = dict(formats), list(formats), []
        self._left, self.taken_by = formats, None

    async def _put_back(self) -> None:
        with contextlib.suppress(DeskhandError, OSError):
            await self._collect()
        await self._update()
        if self._lent_to or (self.taken_by and (self._saved or self._was_empty)):
            await self._write()
            self._lent_to = None
        elif self.taken_by:
            note(f"the {self.selection} could not be put back")
            self._saved, self._order, self._unsaved, self.taken_by = {}, [], None, None

    async def begin(self, borrower: Borrower, pid: int) -> None:
        with contextlib.suppress(DeskhandError):
            async with self._updated():
                lent_to = self._lent_to
                may_stay = self._is_linked and lent_to and (lent_to.own is borrower.own or not lent_to.is_app(pid))
                if lent_to and not lent_to.is_acting and not may_stay:
                    await self._put_back()
                await self._save(BRIEFLY)
        self._borrowers.append(borrower)
        if not self._watcher or self._watcher.done():
            self._watcher = contextvars.Context().run(asyncio.create_task, self._watch())

    async def save_in_full(self) -> None:
        with contextlib.suppress(DeskhandError):
            async with self._updated():
                await self._save(IN_FULL)

    async def collect(self) -> Borrower | None:
        """The action whose app has the selection now in the person's place, if any."""
        with contextlib.suppress(DeskhandError, OSError):
            async with self._updated():
                await self._collect()
        return self.taken_by

    @contextlib.asynccontextmanager
    async def replacing(self, own: dict[Selection, Formats], *, on_private_desktop: bool) -> AsyncIterator[None]:
        """Surrounds a session's setting it for good."""
        async with self._updated():
            yield
            async for _ in retry("the clipboard to change", 0, at_least=_SET_SECONDS):
                if (version := await self.board.version()) != self._version and not version.is_empty:
                    break
            self._version, self.taken_by, self._lent_to, self._is_linked = version, None, None, False
            self._saved, self._order, self._unsaved, self._seconds_spent = {}, [], None, 0.0
            await self._save(IN_FULL)
            own[self.selection] = self._theirs
            self._left = own[self.selection] if on_private_desktop else None

    async def is_empty(self) -> bool:
        """Whether there is nothing of anyone else's to paste."""
        await self.save_in_full()
        return self._was_empty

    async def lend(self, borrower: Borrower, pid: int) -> bool:
        """Put a session's own content in place for its paste. False if it is there already."""
        async with self._updated():
            await self._save(IN_FULL)
            own = borrower.own[self.selection]
            is_there = self._is_collected if self.taken_by else not self._lent_to and own == self._theirs
            is_lent = self._lent_to and self._lent_to.own is borrower.own and self._lent_to.is_app(pid)
            if is_lent or (is_there and (not self.taken_by or self.taken_by.own is borrower.own)):
                return False
            self.was_bypassed = False
            await self._write(Exclusive(own, borrower.is_app, on_bypass=lambda: setattr(self, "was_bypassed", True)))
            self._lent_to = borrower
            return True

    async def withhold(self, borrower: Borrower, on_read: Callable[[], None]) -> bool:
        """Offer an action's app the same formats with nothing in them. False if there is nothing to keep from it."""
        async with self._updated():
            if self._lent_to is not borrower:
                await self._put_back()
                if not self._saved:
                    return False
                blanks = {name: found._replace(content=b"") for name, found in self._theirs.items()}
                await self._write(Exclusive(blanks, borrower.is_app, on_read))
                self._lent_to = borrower
            return True

    async def put_back(self) -> None:
        with contextlib.suppress(DeskhandError):
            async with self._updated():
                await self._put_back()

    async def after_copy(self) -> None:
        """Put the person's content back, without a spreadsheet noticing."""
        with contextlib.suppress(DeskhandError):
            async with self._updated():
                author = self.taken_by
                if not (author and self._is_collected and self.selection in author.own and author.has_sheet()):
                    await self._put_back()
                    return
                if self.board.knows_readers and (self._saved or self._was_empty):
                    await self._write(Exclusive(author.own[self.selection], author.is_app))
                    self._lent_to = author
                self._is_linked = True

    async def end_loan(self, borrower: Borrower) -> None:
        """Where only the app gets the session's content, that stays for a moment, in case the app is slow."""
        if (
            self._lent_to is borrower
            and not self._is_linked
            and (not self.board.knows_readers or await borrower.person_is_in_app())
        ):
            await self.put_back()

    async def _watch(self) -> None:
        """Save what the person copies during an action, and put theirs back after what comes late."""
        while self._borrowers or self.taken_by or self._lent_to:
            await asyncio.sleep(_INTERVAL if self._borrowers or self._is_linked else _IDLE_INTERVAL)
            now = time.monotonic()
            self._borrowers = [each for each in self._borrowers if now < each.ended + _LINGER_SECONDS]
            try:
                async with self._updated():
                    if await self._is_due():
                        await self._put_back()
                    elif any(each.is_acting for each in self._borrowers):
                        await self._save(BRIEFLY)
            except DeskhandError:  # the desktop has gone
                self.taken_by = self._lent_to = None

    async def _is_due(self) -> bool:
        if self._is_linked and (holder := self._lent_to or self.taken_by):
            if time.monotonic() > holder.ended + (_EXCLUSIVE_SECONDS if self._lent_to else _KEPT_SECONDS):
                return True
            could_paste = not self._lent_to or await holder.person_is_in_app()
            return could_paste and await holder.person_is_active()
        if lent_to := self._lent_to:
            return not lent_to.is_acting and (lent_to not in self._borrowers or await lent_to.person_is_in_app())
        if not (author := self.taken_by) or author.is_acting:
            return False
        is_selected = self.selection is Selection.PRIMARY and not self.is_vacant
        return not (is_selected and author.deselects) or time.monotonic() > author.ended + _KEPT_SECONDS


def _common_first(names: list[str]) -> list[str]:
    return sorted(names, key=lambda name: name not in _COMMON_FIRST)


def _text(board: Board, formats: Formats) -> str | None:
    with contextlib.suppress(OSError, DecompressionBombError):  # an image that cannot be opened
        return content if isinstance(content := board.decode(formats), str) else None
    return None


def _size(formats: Formats) -> int:
    return sum(len(each.content) for each in formats.values())
