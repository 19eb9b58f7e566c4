"""The compositor's list of windows, with each one's process from its app and its size from its picture."""

import asyncio
import time
import zlib
from dataclasses import replace

from deskhand.backends.atspi.bus import Bus, Peer
from deskhand.backends.common.launching import program_name
from deskhand.backends.protocols import Arrangement
from deskhand.backends.wayland.app_calls import AppCalls
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.standard.pairing import Pairing
from deskhand.backends.wayland.standard.pictures import SharedPictures, WindowPictures
from deskhand.backends.wayland.unplaced import AppsOwnWindows
from deskhand.backends.wayland.wlroots import image_copy
from deskhand.backends.wayland.wlroots.pointer import find_pointer
from deskhand.backends.wayland.wlroots.shells import app_names
from deskhand.backends.wayland.wlroots.toplevels import ACTIVATED, FULLSCREEN, MAXIMIZED, MINIMIZED, Toplevel, Toplevels
from deskhand.backends.wayland.xwayland import XWayland
from deskhand.model import Point, Rect, Window, WindowKind

# Windows are listed many times a second. The apps are asked only this often, unless the list has just changed.
_ASK_INTERVAL, _EAGER_SECONDS = 0.25, 0.5


class StandardShell(AppsOwnWindows):
    def __init__(self, bus: Bus, compositor: Compositor, xwayland: XWayland, app_calls: AppCalls) -> None:
        super().__init__(bus, compositor, xwayland, app_calls)
        self._toplevels = Toplevels(compositor)
        self._pairing = Pairing()
        self._lock = asyncio.Lock()
        self._listed: dict[str, Toplevel] = {}
        self._told: dict[Toplevel, Window] = {}
        self._pictures: dict[Toplevel, WindowPictures] = {}
        self._latest: dict[Toplevel, Window] = {}
        self._seen: object = None
        self._asked = self._changed = 0.0

    async def windows(self) -> list[Window]:
        async with self._lock:
            listed = await self._toplevels.current()
            seen = [(each, each.title, each.states) for each in listed]
            if seen != self._seen:
                self._seen, self._changed = seen, time.monotonic()
            if time.monotonic() - self._asked > _ASK_INTERVAL or self._asked < self._changed + _EAGER_SECONDS:
                await self._ask_apps(listed)
            self._latest = {each: self._describe(each) for each in listed}
            self._listed = {window.id: each for each, window in self._latest.items()}
            return [self._latest[each] for each in sorted(listed, key=_height, reverse=True)]

    async def _ask_apps(self, listed: list[Toplevel]) -> None:
        of_x = [each for each in await super().windows() if each.id in self._of_x]
        told = [*sorted(of_x, key=lambda each: int(each.id[2:])), *(each for each, _, _ in super().elements())]
        self._told = self._pairing.pair(listed, told)
        for gone in self._pictures.keys() - set(listed):
            await self._pictures.pop(gone).stream.stop()
        for toplevel in listed if image_copy.offered(self._compositor) else ():
            window = self._told.get(toplevel)
            if toplevel.standard and not (window and window.placed):
                stream = image_copy.Stream(self._compositor, toplevel.standard.handle)
                pictures = self._pictures.setdefault(toplevel, WindowPictures(stream))
                await pictures.measure((window.bounds.width, window.bounds.height) if window else None)
        self._asked = time.monotonic()

    def _describe(self, toplevel: Toplevel) -> Window:
        told, pid = self._told.get(toplevel), self._pairing.pid(toplevel)
        window = told or Window("", "", "", pid, Rect(0, 0, 1, 1), placed=False)
        own = self._pictures.get(toplevel)
        if not window.placed and own and own.outlines and (own.fits_tree or not self._dialog_over(toplevel)):
            window = replace(window, bounds=own.outlines[1], outlines=own.outlines)
        name, *aliases = app_names(toplevel.app_id, *((told.app_name, *told.aliases) if told else [program_name(pid)]))
        # The standard list's identifier outlasts this host.
        key = toplevel.standard.identifier if toplevel.standard else f"{self._compositor.pid} {id(toplevel)}"
        is_active = window.focused if toplevel.states is None else toplevel.has(ACTIVATED)
        return replace(
            window,
            id=self._latest[toplevel].id if toplevel in self._latest else f"w-{zlib.crc32(key.encode())}",
            title=toplevel.title,
            app_name=name,
            aliases=tuple(aliases),
            kind=WindowKind.DIALOG if toplevel.parent and not told else window.kind,
            owner=None,
            focused=is_active and not toplevel.has(MINIMIZED) and not self._pairing.is_in_doubt(toplevel),
            minimized=toplevel.has(MINIMIZED),
            maximized=toplevel.has(MAXIMIZED) or toplevel.has(FULLSCREEN),
            space=None,
        )

    def elements(self) -> list[tuple[Window, Peer, str]]:
        listed = {told.id: self._latest[each] for each, told in self._told.items() if each in self._latest}
        return [(listed[told.id], peer, path) for told, peer, path in super().elements() if told.id in listed]

    def x11_id(self, window: Window) -> int | None:
        told = self._told.get(self._listed[window.id]) if window.id in self._listed else None
        return super().x11_id(told) if told else None

    def _dialog_over(self, toplevel: Toplevel) -> Toplevel | None:
        """The newest dialog of a window's main one that has no frames of its own."""
        unfit = [each for each, own in self._pictures.items() if each.parent and not own.fits_tree]
        return max((each for each in unfit if each.main is toplevel.main), key=lambda each: each.born, default=None)

    def pictures(self, window: Window) -> WindowPictures | SharedPictures | None:
        if not (toplevel := self._listed.get(window.id)):
            return None
        if not (dialog := self._dialog_over(toplevel)) or not (main := self._pictures.get(toplevel.main)):
            return self._pictures.get(toplevel)
        peer = next((peer for each, peer, _ in self.elements() if each.id == window.id), None)
        box = window.bounds
        # A toolkit that leaves its shadow out knows the corner without looking.
        counts_shadow = not (peer and peer.toolkit.window_corner(box, box))
        return SharedPictures(main, box[2:] if peer and dialog is toplevel else None, counts_shadow=counts_shadow)

    async def pointer(self) -> Point | None:
        return await find_pointer(self._compositor)

    async def _request(self, window: Window, *requests: str) -> None:
        """What is refused shows in the next list of windows."""
        toplevel = self._listed.get(window.id)
        if toplevel and not toplevel.handle.destroyed:
            for request in requests:
                getattr(toplevel.handle, request)(*[self._compositor.seat] * (request == "activate"))
        await self._compositor.sync()

    async def activate(self, window: Window) -> None:
        if not self._toplevels.takes_requests:
            await super().activate(window)
        await self._request(window, *["unset_minimized"] * window.minimized, "activate")

    async def arrange(self, window: Window, how: Arrangement) -> None:
        if not self._toplevels.takes_requests:
            await super().arrange(window, how)
        shown = ["unset_minimized"] * window.minimized
        requests = {
            Arrangement.CLOSE: ["close"],
            Arrangement.MINIMIZE: ["set_minimized"],
            Arrangement.MAXIMIZE: [*shown, "set_maximized"],
            Arrangement.RESTORE: shown or ["unset_fullscreen", "unset_maximized"],
        }
        await self._request(window, *requests[how])

    async def close(self) -> None:
        for pictures in self._pictures.values():
            await pictures.stream.stop()


def _height(toplevel: Toplevel) -> tuple[bool, int]:
    """The stacking order is not told. A window is mostly raised when it gets the focus."""
    return not toplevel.has(MINIMIZED), toplevel.raised
