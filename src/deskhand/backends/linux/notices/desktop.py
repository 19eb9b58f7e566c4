"""Joining tray icons and notifications to a back end, whose parts then take them for windows and elements."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from deskhand.backends.atspi.dbus import Closed, Connection, NoReply
from deskhand.backends.linux.notices.drawn import DrawnTrees
from deskhand.backends.linux.notices.icons import Icons
from deskhand.backends.linux.notices.notice import PREFIX, Notice
from deskhand.backends.linux.notices.notifications import Notifications
from deskhand.backends.linux.notices.session import Session
from deskhand.backends.linux.session import bus_address
from deskhand.backends.protocols import (
    Accessibility,
    Arrangement,
    Backend,
    InputKind,
    NoTree,
    Reach,
    Traits,
    Undelivered,
    Windows,
    routing,
)
from deskhand.model import Node, Role, Window, WindowKind, unsupported

_Part = TypeVar("_Part")
_LAG = 0.2


class LinuxNotices:
    def __init__(
        self, windows: Windows, icons: Icons | None, notes: Notifications | None, embedded: Callable[[], list[Notice]]
    ) -> None:
        self._windows, self._icons, self._notes, self._embedded = windows, icons, notes, embedded
        self._drawn: list[Notice] = []

    @property
    def all(self) -> list[Notice]:
        """Never deskhand's own icon, whose menu loosens the guard."""
        found = [*(self._notes.notices if self._notes else ()), *(self._icons.notices if self._icons else ())]
        return [each for each in (*found, *self._drawn) if not each.is_deskhands]

    def known(self) -> list[Window]:
        return [each.window for each in self.all]

    async def current(self) -> list[Window]:
        if self._icons:
            await self._icons.refresh()
        self._drawn = self._embedded()
        notices = self.all
        # The guard must take it for the app whose windows it knows, also once they are hidden.
        for window in await self._windows.windows() if notices else ():
            for each in notices:
                if each.pid and each.pid == window.pid and window.kind is WindowKind.NORMAL:
                    each.names = (window.app_name, *window.aliases)
        return self.known()

    def find(self, window_id: str) -> Notice | None:
        return next((each for each in self.all if each.id == window_id), None)


class _Answers:
    """What the parts of a back end say of a notice. Each method stands in for the part's one of the same name."""

    def __init__(self, notices: LinuxNotices) -> None:
        self._notices = notices

    def _holder(self, node: Node) -> tuple[Notice, str]:
        window_id, _, key = node.id.removeprefix(PREFIX).partition(":")
        if not (notice := self._notices.find(window_id)):
            raise Undelivered("it has gone")
        return notice, key

    async def read(self, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        if not (notice := self._notices.find(window.id)):
            raise NoTree("it has gone")
        children = await notice.content(popups, reach)
        return notice.node("", Role.WINDOW, notice.title, children=children)._replace(bounds=notice.bounds)

    async def traits(self, window: Window) -> Traits:
        return Traits(window.noun, frozenset(InputKind if window.is_drawn else ()), _LAG)

    async def press(self, node: Node) -> None:
        notice, key = self._holder(node)
        await notice.press(key)

    async def perform(self, node: Node, action: str) -> None:
        await self.press(node)

    async def actions(self, node: Node) -> list[str]:
        return ["press"] * (node.role in (Role.BUTTON, Role.MENUITEM))

    async def show_menu(self, node: Node) -> None:
        await self._holder(node)[0].show_menu()

    async def arrange(self, window: Window, how: Arrangement) -> None:
        with contextlib.suppress(Undelivered):
            if how is Arrangement.CLOSE and (notice := self._notices.find(window.id)):
                return await notice.dismiss()
        return _refuse(window)

    async def catch_up(self, window: Window, seconds: float) -> bool:
        return True

    async def last_change(self, window: Window, since: float) -> float:
        return 0


def _refuse(window: Window, *_: object, **__: object) -> None:
    raise unsupported(f"that cannot be done with a {window.noun}", "Take a snapshot of it, and click what that lists.")


def _undelivered(*_: object, **__: object) -> None:
    raise Undelivered("it takes only a click on one of its elements")


def _is_notice(subject: object, *, drawn_too: bool) -> bool:
    if isinstance(subject, Window):
        return subject.is_notice and (drawn_too or not subject.is_drawn)
    return isinstance(subject, Node) and subject.id.startswith(PREFIX)


async def with_notices(
    backend: Backend,
    environment: Mapping[str, str],
    drawn: DrawnTrees,
    *,
    private: bool = False,
    embedded: Callable[[], list[Notice]] = list,
) -> Backend:
    """A private desktop has neither a tray nor a notification daemon, so there the host is both."""
    address, icons, notes, owned = bus_address(environment), None, None, backend.lifetime.owned
    with contextlib.suppress(Closed, NoReply):
        session = Session(await Connection.open(address, bus=True))
        icons, notes = Icons(session, drawn), Notifications(session, drawn)
        owned = (notes, session, *owned)
        if private:
            await icons.serve()
        if not (private and await notes.serve()):
            await notes.watch(address)
    notices = LinuxNotices(backend.windows, icons, notes, embedded)
    answers = _Answers(notices)

    def routed(part: _Part, otherwise: Callable[..., Any], *, drawn_too: bool = True) -> _Part:
        return routing.routed(part, answers, otherwise, functools.partial(_is_notice, drawn_too=drawn_too))

    trees, routes = backend.accessibility, backend.input
    reading: dict[str, Any] = {name: routed(part, routing.nothing) for name, part in trees._asdict().items()}
    reading["identifiers"] = trees.identifiers
    reading["controls"] = routed(trees.controls, _undelivered)
    return dataclasses.replace(
        backend,
        windows=routed(backend.windows, _refuse),
        apps=routed(backend.apps, routing.nothing),
        accessibility=Accessibility(**reading),
        activity=routed(backend.activity, routing.nothing, drawn_too=False),
        input=dataclasses.replace(routes, foreground=routed(routes.foreground, _undelivered)),
        pixels=dataclasses.replace(backend.pixels, capture=routed(backend.pixels.capture, _refuse, drawn_too=False)),
        lifetime=dataclasses.replace(backend.lifetime, owned=owned),
        extras=dataclasses.replace(backend.extras, notices=notices),
    )
