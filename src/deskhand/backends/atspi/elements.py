"""One element of an app, called one request at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from dbus_fast import Variant

from deskhand.backends.atspi import codes
from deskhand.backends.atspi.codes import ACCESSIBLE, ACTION, NULL, ROOT, SELECTION, VALUE, Kind
from deskhand.backends.atspi.dbus import Request, get, put
from deskhand.backends.atspi.endpoint import Endpoint
from deskhand.backends.atspi.items import Plane
from deskhand.backends.protocols import Undelivered
from deskhand.model import Rect, Role
from deskhand.model.node import MAX_DEPTH
from deskhand.waiting import retry

PRESSES = ("click", "press", "jump", "check", "uncheck", "toggle", "select", "switch", "open", "showMenu", "activate")


class Element(NamedTuple):
    peer: Endpoint
    path: str

    async def call(self, interface: str, member: str, signature: str = "", *body: Any) -> Any:
        return await self.peer.one(Request(self.path, interface, member, signature, body))

    async def get(self, interface: str, name: str) -> Any:
        return await self.peer.one(get(self.path, interface, name))

    async def act(self, interface: str, member: str, signature: str = "", *body: Any) -> None:
        if not await self.peer.act(Request(self.path, interface, member, signature, body)):
            raise Undelivered(f"{self.peer.toolkit.name} refused {member}")

    async def offers(self, interface: str) -> bool:
        """Checked first where a wrong guess would make the app log a warning."""
        return interface in (await self.call(ACCESSIBLE, "GetInterfaces") or ())

    async def kind(self) -> int:
        return await self.call(ACCESSIBLE, "GetRole") or 0

    async def role(self) -> Role:
        return codes.role(await self.kind())

    async def flags(self) -> int:
        return codes.bits(await self.call(ACCESSIBLE, "GetState"))

    async def box(self) -> Rect | None:
        """In the app's own coordinates."""
        plane = Plane(self.peer.toolkit.coordinates)
        return plane.rect(await self.peer.one(plane.extents(self.path)))

    async def position(self) -> Any:
        return await self.call(ACCESSIBLE, "GetIndexInParent")

    async def parent(self) -> "Element | None":
        found = await self.get(ACCESSIBLE, "Parent")
        return Element(self.peer, found[1]) if found and found[1] not in (NULL, ROOT) else None

    async def children(self) -> "list[Element]":
        found = await self.call(ACCESSIBLE, "GetChildren") or ()
        return [Element(self.peer, path) for name, path in found if name == self.peer.name]

    async def first_child(self) -> "Element | None":
        return next(iter(await self.children()), None)

    async def page(self) -> "Element | None":
        """The innermost web page round it. In a tree too deep to tell, the ancestor at which the search stopped."""
        at: Element | None = self
        for _ in range(MAX_DEPTH):
            if not at or await at.kind() == Kind.WEB_DOCUMENT:
                break
            at = await at.parent()
        return at

    async def actions(self) -> list[str]:
        peer = self.peer
        if peer.toolkit.late_actions and not peer.has_asked_for_actions:
            peer.has_asked_for_actions = True
            async for _ in retry("the app's first list of actions", 0, at_least=peer.toolkit.lag):
                if await self.get(ACTION, "NActions"):
                    break
        # GetActions would give the names translated.
        count = await self.get(ACTION, "NActions") if await self.offers(ACTION) else 0
        names = await self.peer.many(
            [Request(self.path, ACTION, "GetName", "i", (index,)) for index in range(count or 0)]
        )
        return [name or "" for name in names]

    async def perform(self, wanted: Sequence[str]) -> None:
        """Run the first of these actions that the element has. Never by number: number 0 may delete a line."""
        offered = [name.lower() for name in await self.actions()]
        for name in wanted:
            if name.lower() in offered:
                return await self.act(ACTION, "DoAction", "i", offered.index(name.lower()))
        raise Undelivered("it has no such accessibility action")

    async def select_in_parent(self, *, alone: bool = False) -> None:
        """Where several may be selected, it joins them, unless it is to be `alone`, as after a click."""
        parent, index = await self.parent(), await self.position()
        if not parent or index is None or index < 0 or not await parent.offers(SELECTION):
            raise Undelivered("its parent offers no selection")
        await parent.act(SELECTION, "SelectChild", "i", index)
        if alone and (await parent.get(SELECTION, "NSelectedChildren") or 0) > 1:
            await parent.act(SELECTION, "ClearSelection")
            await parent.act(SELECTION, "SelectChild", "i", index)

    async def values(self) -> tuple[float, float, float] | None:
        names = ("MinimumValue", "CurrentValue", "MaximumValue")
        low, now, high = await self.peer.many([get(self.path, VALUE, name) for name in names])
        return None if None in (low, now, high) else (low, now, high)

    async def set_value(self, number: float) -> None:
        if not await self.peer.act(put(self.path, VALUE, "CurrentValue", Variant("d", float(number)))):
            raise Undelivered("it takes no value")
