"""File choosers that a desktop portal shows for an app, listed as that app's own dialogs.

A portal's windows are closed to agents, since most ask the person for consent. So a chooser must be known for certain,
and by nothing that the asking app can set, as it can a title or a button. It is known by the widget that it is built
on. One that is not known, or whose app is not, stays the portal's.
"""

import asyncio
import contextlib
import functools
import os
import re
import time
from dataclasses import dataclass, replace

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.bus import Peer
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.matching import Match, Matcher
from deskhand.backends.linux.session import SessionBus
from deskhand.backends.protocols import NoTree, Windows
from deskhand.model import DeskhandError, Window, WindowKind

_PORTALS = re.compile(r".*portal[-.](desktop\.)?(gnome|gtk|kde)", re.IGNORECASE)
# From GNOME 47, the portal leaves its chooser to this app.
_NAUTILUS = re.compile(r"org\.gnome\.nautilus", re.IGNORECASE)
_PORTAL, _REQUESTS = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop/request"
_GTK3_ROLE = 19  # ATSPI_ROLE_FILE_CHOOSER
# GTK 4's widget is known by an action. Nautilus and Qt give a widget's class in its id. For a folder, KDE's portal
# shows Qt's own dialog, or the one that Plasma's theme for Qt puts in its place.
_GTK4_ACTION = "item.toggle-show-hidden"
_CLASSES = {"NautilusFileChooser", "KFileWidget", "QFileDialog", "KDirSelectDialog"}
_LEVELS, _MAX_ELEMENTS = 5, 24
# A window's tree comes a moment after the window, and one that hangs must not hold up the list.
_NEW_SECONDS, _TIMEOUT_SECONDS = 3, 1
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 10


@dataclass(slots=True)
class _Facts:
    since: float
    # None until that is certain.
    is_chooser: bool | None = None
    retry_at: float = 0.0
    pause: float = _FIRST_PAUSE
    opener: int = 0


class PortalChoosers:
    """A desktop's `Windows`. Unless it `knows_owners`, a dialog's owner is only a guess."""

    def __init__(self, windows: Windows, matcher: Matcher, session: SessionBus, *, knows_owners: bool = True) -> None:
        self.activate, self.place, self.arrange = windows.activate, windows.place, windows.arrange
        self.displays, self.spaces = windows.displays, windows.spaces
        self._windows = windows
        self._matcher = matcher
        self._session = session
        self._knows_owners = knows_owners
        self._facts: dict[str, _Facts] = {}

    async def windows(self) -> list[Window]:
        listed = await self._windows.windows()
        theirs = [each for each in listed if _is_of(each, _PORTALS) or _is_of(each, _NAUTILUS)]
        facts = self._facts = {each.id: self._facts.get(each.id) or _Facts(time.monotonic()) for each in theirs}
        if not theirs:
            return list(listed)
        choosers = [each for each in theirs if await self._is_chooser(each, facts[each.id])]
        lent: dict[str, Window] = {}
        for chooser in choosers:
            if owner := await self._owner(chooser, facts[chooser.id], listed):
                lent[chooser.id] = _lent(replace(chooser, is_file_chooser=True), owner)
        # A chooser has menus, and asks before it replaces a file. Each consent dialog has a request of its own.
        for window in reversed(listed):
            if window.id not in lent and (owner := lent.get(window.owner or "")) and window.pid == owner.pid:
                is_sure = self._knows_owners or window.kind is WindowKind.POPUP
                if is_sure or len(await self._askers()) == len(choosers):
                    lent[window.id] = _lent(window, owner)
        return [lent.get(each.id, each) for each in listed]

    async def _is_chooser(self, window: Window, facts: _Facts) -> bool:
        if facts.is_chooser is None and (now := time.monotonic()) >= facts.retry_at:
            with contextlib.suppress(NoTree, DeskhandError, TimeoutError):
                async with asyncio.timeout(_TIMEOUT_SECONDS):
                    levels = 1 if _is_of(window, _NAUTILUS) else _LEVELS
                    found = await _has_chooser(await self._matcher.match(window), levels)
                facts.is_chooser = found if found or now - facts.since > _NEW_SECONDS else None
            facts.retry_at, facts.pause = time.monotonic() + facts.pause, min(2 * facts.pause, _LONGEST_PAUSE)
        return bool(facts.is_chooser)

    async def _owner(self, chooser: Window, facts: _Facts, listed: list[Window]) -> Window | None:
        """An app need not name a parent window, and some compositors do not pass it on."""
        others = [each for each in listed if each.pid != chooser.pid and each.kind is not WindowKind.POPUP]
        if parent := next((each for each in others if each.id == chooser.owner), None):
            return parent
        if not facts.opener and len(askers := set(await self._askers()) - {os.getpid()}) == 1:
            facts.opener = askers.pop()
        return next((each for each in others if facts.opener and each.pid == facts.opener), None)

    async def _askers(self) -> list[int]:
        """For each request that the portal has not answered yet, the process that made it."""

        async def below(path: str) -> list[str]:
            ask = Request(path, "org.freedesktop.DBus.Introspectable", "Introspect")
            return re.findall(r'<node name="(\w+)"', await self._session.call_if_running(_PORTAL, ask) or "")

        found: list[int] = []
        for sender in await below(_REQUESTS):
            pid = await self._session.pid(f":{sender.replace('_', '.')}")
            found += [pid] * len(await below(f"{_REQUESTS}/{sender}"))
        return found


def _is_of(window: Window, program: re.Pattern[str]) -> bool:
    is_named = _names_match(program, window.app_name, *window.aliases)
    return is_named and window.kind in (WindowKind.NORMAL, WindowKind.DIALOG)


@functools.lru_cache(maxsize=256)
def _names_match(program: re.Pattern[str], *names: str) -> bool:
    return any(map(program.fullmatch, names))


def _lent(window: Window, owner: Window) -> Window:
    kind = window.kind if window.kind is WindowKind.POPUP else WindowKind.DIALOG
    return replace(
        window, app_name=owner.app_name, aliases=owner.aliases, kind=kind, owner=owner.id, opener=owner.app_pid
    )


async def _has_chooser(match: Match, levels: int) -> bool:
    peer, paths = match.peer, [match.path]
    if await peer.one(calls.role(match.path)) == _GTK3_ROLE:
        return True
    for _ in range(levels):
        if any(_CLASSES & set((name or "").split(".")) for name in await peer.many(list(map(calls.identifier, paths)))):
            return True
        if levels > 1 and any(_GTK4_ACTION in each for each in await _actions(peer, paths)):
            return True
        listed = await peer.many(list(map(calls.children, paths)))
        paths = [path for children in listed for _, path in children or ()][:_MAX_ELEMENTS]
    return False


async def _actions(peer: Peer, paths: list[str]) -> list[list[str]]:
    return await asyncio.gather(*(Element(peer, path).actions() for path in paths))
