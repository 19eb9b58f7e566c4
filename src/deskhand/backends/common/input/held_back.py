"""When the person's keys are held back, so that none reaches an app that an agent is acting on."""

import time
from collections.abc import Awaitable, Callable
from typing import Protocol

from deskhand.backends.common.input.focus_keeper import menu_open
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.model import Window

# How long an action that is under way may keep a key waiting.
_LONGEST_HOLD = 5.0
# A list of completions comes up as an agent types, and mostly goes again with its next key.
_PASSING_MENU_SECONDS = 1.5


class Hold(Protocol):
    """A platform's way to take the person's keys, and not ours."""

    # When the first and the latest key that wait were pressed.
    first_key: float | None
    last_key: float

    async def begin(self) -> None: ...

    async def end(self) -> None:
        """Pass the keys on to whatever has the focus now."""


class HeldBackKeys:
    def __init__(
        self,
        seat: BaseSeat,
        hold: Hold,
        menu_has_keyboard: Callable[[list[Window], set[int]], bool],
        close_menus: Callable[[int], Awaitable[None]],
    ) -> None:
        # The processes in which an action has opened a menu that is still open.
        self.menus: set[int] = set()
        self._seat = seat
        self._hold = hold
        self._menu_has_keyboard = menu_has_keyboard
        self._close_menus = close_menus
        self._giving_back = False

    async def update(self, windows: list[Window]) -> None:
        if self._giving_back:
            return
        seat, hold = self._seat, self._hold
        acting = [each for each in seat.keepers if each.acting]
        menus = {pid for pid in self.menus.union(*(each.pids for each in acting)) if menu_open(windows, pid)}
        for keeper in acting:
            if keeper.persons_window and keeper.pids & (self.menus - menus):  # it was borrowed for that menu
                keeper.borrows_keyboard = False
        self.menus = menus
        in_menu = bool(menus) and self._menu_has_keyboard(windows, menus)
        needed = in_menu or bool(seat.visit) or any(each.borrows_keyboard for each in acting)
        if hold.first_key is None:
            if not needed:
                await hold.end()
            elif (not acting and (in_menu or seat.held.buttons)) or await seat.is_attended():
                await hold.begin()
            return
        waited = time.monotonic() - hold.first_key
        # A visit ends by itself at the first key. An action may be about to close its menu, or to end.
        is_passing = in_menu and bool(acting) and waited < _PASSING_MENU_SECONDS
        if seat.visit or is_passing or (any(each.borrows_keyboard for each in acting) and waited < _LONGEST_HOLD):
            if waited > _LONGEST_HOLD:
                await hold.end()  # the app hangs, and the person needs their keyboard more than these keys
            return
        self._giving_back = True
        try:
            for keeper in acting:
                keeper.borrows_keyboard = False
            for pid in menus:
                await self._close_menus(pid)
        finally:
            self._giving_back = False
            await hold.end()
