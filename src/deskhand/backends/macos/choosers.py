"""Choices that take several steps here: in a pop-up button's menu, and in an Open or Save panel."""

import contextlib
from collections import deque
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import HIServices as AX

from deskhand.backends.macos import ax
from deskhand.backends.macos.accessibility import MacAccessibility
from deskhand.backends.macos.elements import Entry
from deskhand.backends.macos.threads import Threads
from deskhand.backends.macos.walk import Walk
from deskhand.backends.macos.windows import MacWindows
from deskhand.backends.protocols import Hands, Reach, Undelivered
from deskhand.model import Chord, DeskhandError, Modifier, Node, Role, State, Window, failed
from deskhand.model.text import quote
from deskhand.waiting import retry

T = TypeVar("T")
_STEP_TIMEOUT = 3.0
_GO_TO_FOLDER = Chord("g", (Modifier.SUPER, Modifier.SHIFT))
# A panel's parts have these identifiers in every language.
_PATH_FIELD, _NAME_FIELD, _OK_BUTTON = "PathTextField", "saveAsNameTextField", "OKButton"
_LISTINGS = (AX.kAXOutlineRole, AX.kAXTableRole, AX.kAXBrowserRole, AX.kAXListRole)
_MAX_PARTS = 500


async def _wait_until(probe: Callable[[], Awaitable[T]], failure: str) -> T:
    async for _ in retry("a menu or panel to change", _STEP_TIMEOUT, at_least=_STEP_TIMEOUT, interval=0.03):
        if found := await probe():
            return found
    raise failed(failure, "Take a snapshot, and go on from there.")


def _find(panel: ax.Element, identifier: str) -> ax.Element | None:
    waiting = deque([panel])
    for _ in range(_MAX_PARTS):
        if not waiting:
            break
        with contextlib.suppress(ax.Gone):
            element = waiting.popleft()
            role, name = ax.several(element, AX.kAXRoleAttribute, AX.kAXIdentifierAttribute)
            if name == identifier:
                return element
            waiting += [] if role in _LISTINGS else ax.children(element)
    return None


class MacChoosers:
    def __init__(self, threads: Threads, windows: MacWindows, accessibility: MacAccessibility) -> None:
        self._threads = threads
        self._windows = windows
        self._accessibility = accessibility

    async def option(self, combo: Node, pick: Callable[[list[Node]], Node]) -> None:
        accessibility = self._accessibility

        def opened(entry: Entry) -> Node | None:
            for child in ax.children(entry.element):
                if ax.get(child, AX.kAXRoleAttribute) == AX.kAXMenuRole:
                    menu = Walk(accessibility.elements_of(combo), Reach(offscreen=True)).menu(child, None)
                    return menu if menu.children else None
            return None

        def open_it(entry: Entry) -> None:
            if entry.kind != AX.kAXPopUpButtonRole or entry.placement.web:
                raise Undelivered("its list opens only to the pointer or a key")
            if not opened(entry):
                ax.perform(entry.element, AX.kAXPressAction)

        await accessibility.run(combo, open_it)
        menu = await _wait_until(lambda: accessibility.run(combo, opened), "it was pressed, and showed no menu")
        assert menu
        try:
            item = pick([each for each in menu.children if each.role is Role.MENUITEM and each.name])
            if State.DISABLED in item.states:
                raise failed(f"{quote(item.name)} is disabled", "Choose another.")
            await accessibility.press(item)
        except BaseException:
            # An open menu holds the person's keyboard.
            with contextlib.suppress(Undelivered, DeskhandError):
                await accessibility.run(menu, lambda entry: ax.perform(entry.element, AX.kAXCancelAction))
            raise

    def is_file_dialog(self, window: Window) -> bool:
        return bool((facts := self._windows.facts(window)) and facts.file_panel)

    async def file(self, dialog: Window, path: Path, hands: Hands) -> None:
        """A panel takes a path only in its Go to Folder sheet. In the name field, slashes become part of the name."""
        if not (facts := self._windows.facts(dialog)):
            raise Undelivered("the panel has closed")

        async def request(work: Callable[[], T]) -> T | None:
            try:
                return await self._threads.call(dialog.pid, dialog.app_name, work)
            except ax.Gone:
                return None
            except Undelivered as why:  # keys have been sent, so no other route may be tried
                raise failed(f"the panel refused: {why}", "Take a snapshot.") from None

        async def find(identifier: str) -> ax.Element | None:
            return await request(lambda: _find(facts.element, identifier))

        async def fill(identifier: str, text: str, failure: str) -> None:
            """A panel recreates its fields as it changes. Going on without the text would choose another file."""

            def write() -> bool:
                if field := _find(facts.element, identifier):
                    ax.put(field, AX.kAXValueAttribute, text)
                return bool(field)

            await _wait_until(lambda: request(write), failure)

        async def tap(chord: Chord) -> None:
            await hands.key(chord, True)
            await hands.key(chord, False)

        async def has_left() -> bool:
            return not await find(_PATH_FIELD)

        saving = await find(_NAME_FIELD)
        if not saving and not path.exists():
            raise failed(f"{quote(str(path))} does not exist", "Name a file that does.")
        await tap(_GO_TO_FOLDER)
        await fill(_PATH_FIELD, str(path.parent if saving else path), "the panel did not ask for a folder")
        await tap(Chord("Return"))
        await _wait_until(has_left, "the panel did not take that path")
        if saving:
            await fill(_NAME_FIELD, path.name, "the panel did not take the name")

        def confirm() -> bool:
            button = _find(facts.element, _OK_BUTTON) or ax.get(facts.element, AX.kAXDefaultButtonAttribute)
            if ready := bool(button and ax.get(button, AX.kAXEnabledAttribute)):
                ax.perform(button, AX.kAXPressAction)
            return ready

        async def confirmed() -> bool:
            return await request(confirm) is not False  # Return may have completed the panel already

        await _wait_until(confirmed, "the panel does not accept that file")
