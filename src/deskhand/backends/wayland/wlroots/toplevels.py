"""The compositor's two lists of windows. Neither tells a window's place, size or process.

The wlroots list has states, and takes requests. The standard one has neither, but only its handles name a window to
take a picture of. Nothing links the two, so their entries are paired by title, app and order.
"""

import array
import itertools
from dataclasses import dataclass
from typing import Any

from pywayland.protocol.ext_foreign_toplevel_list_v1 import ExtForeignToplevelListV1

from deskhand.backends.wayland.compositor import Compositor, add_handlers
from deskhand.backends.wayland.wlroots.interfaces import TOPLEVELS

MAXIMIZED, MINIMIZED, ACTIVATED, FULLSCREEN = range(4)


@dataclass(eq=False, slots=True)
class Toplevel:
    handle: Any
    # Rises with each new window, and again when it gets the focus.
    born: int
    raised: int
    title: str = ""
    app_id: str = ""
    # None in the standard list.
    states: frozenset[int] | None = None
    parent: "Toplevel | None" = None
    # Only in the standard list. It is the same for every client.
    identifier: str = ""
    # Its entry in the standard list.
    standard: "Toplevel | None" = None
    is_complete: bool = False

    @property
    def main(self) -> "Toplevel":
        return self.parent.main if self.parent else self

    def has(self, state: int) -> bool:
        return state in (self.states or ())


class Toplevels:
    def __init__(self, compositor: Compositor) -> None:
        self._compositor = compositor
        self._clock = itertools.count()
        self._managed: dict[Any, Toplevel] = {}
        self._standard: dict[Any, Toplevel] = {}
        self._is_listening = False
        self.takes_requests = TOPLEVELS.name in compositor.globals

    @staticmethod
    def offered(compositor: Compositor) -> bool:
        return bool({TOPLEVELS.name, ExtForeignToplevelListV1.name} & compositor.globals.keys())

    async def current(self) -> list[Toplevel]:
        """Oldest first."""
        await (self._compositor.sync() if self._is_listening else self._listen())
        standard = [each for each in self._standard.values() if each.is_complete]
        listed = [each for each in self._managed.values() if each.is_complete] if self.takes_requests else standard
        free = [each for each in standard if all(other.standard is not each for other in listed)]
        for toplevel in listed:
            alike = (each for each in free if (each.title, each.app_id) == (toplevel.title, toplevel.app_id))
            if toplevel.standard not in standard:
                toplevel.standard = next(alike, None)
                free = [each for each in free if each is not toplevel.standard]
        return sorted(listed, key=lambda each: each.born)

    async def _listen(self) -> None:
        self._is_listening = True
        for interface, entries in ((TOPLEVELS, self._managed), (ExtForeignToplevelListV1, self._standard)):
            if manager := self._compositor.bind(interface, interface.version):
                add_handlers(manager, toplevel=lambda handle, entries=entries: self._add(entries, handle))
        await self._compositor.sync()
        # wlroots sends the windows that are there already newest first.
        for each in (*self._managed.values(), *self._standard.values()):
            each.born = -each.born
            each.raised = each.raised if each.has(ACTIVATED) else each.born

    def _add(self, entries: dict[Any, Toplevel], handle: Any) -> None:
        self._compositor.adopt(handle)
        now = next(self._clock)
        toplevel = entries[handle] = Toplevel(handle, now, now)

        def on_state(states: bytes) -> None:
            was_active, toplevel.states = toplevel.has(ACTIVATED), frozenset(array.array("I", states))
            if toplevel.has(ACTIVATED) and not was_active:
                toplevel.raised = next(self._clock)

        def on_closed() -> None:
            del entries[handle]
            handle.destroy()

        add_handlers(
            handle,
            title=lambda title: setattr(toplevel, "title", title),
            app_id=lambda app_id: setattr(toplevel, "app_id", app_id),
            done=lambda: setattr(toplevel, "is_complete", True),
            closed=on_closed,
        )
        if entries is self._managed:
            add_handlers(handle, state=on_state, parent=lambda other: setattr(toplevel, "parent", entries.get(other)))
        else:
            add_handlers(handle, identifier=lambda text: setattr(toplevel, "identifier", text))
