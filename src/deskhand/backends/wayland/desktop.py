"""A Wayland desktop's parts, put together."""

import functools
from collections.abc import Mapping

from deskhand.backends.atspi.events import Events
from deskhand.backends.atspi.reader import Reader
from deskhand.backends.common.input.routes import ForegroundInput
from deskhand.backends.common.transfer import formats_of
from deskhand.backends.linux.apps import LinuxApps
from deskhand.backends.linux.attachable import attachable
from deskhand.backends.linux.input_method import InputMethod
from deskhand.backends.linux.instances import own_window_flags
from deskhand.backends.linux.notices.desktop import with_notices
from deskhand.backends.linux.notices.drawn import DrawnTrees
from deskhand.backends.linux.portal_choosers import PortalChoosers
from deskhand.backends.linux.programs import Program
from deskhand.backends.linux.session import SessionBus
from deskhand.backends.linux.toolkits.webkit import has_web_view
from deskhand.backends.protocols import Backend, Extras, InputKind, Lifetime, Pixels, Routes, Traits
from deskhand.backends.wayland.accessibility import WaylandAccessibility
from deskhand.backends.wayland.activity import WaylandActivity
from deskhand.backends.wayland.app_calls import AppCalls
from deskhand.backends.wayland.capture import WaylandCapture
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.cursors import add_cursors
from deskhand.backends.wayland.gnome import offers as gnome
from deskhand.backends.wayland.gnome.shell import GnomeShell
from deskhand.backends.wayland.kde import offers as kde
from deskhand.backends.wayland.kde.shell import KWinShell
from deskhand.backends.wayland.menus import Menus
from deskhand.backends.wayland.parts import Parts
from deskhand.backends.wayland.placing import WaylandMatcher
from deskhand.backends.wayland.relay.boards import RelayedBoard
from deskhand.backends.wayland.relay.client import Relays
from deskhand.backends.wayland.relay.devices import RelayedInput
from deskhand.backends.wayland.relay.windows import RelayedWindows
from deskhand.backends.wayland.scaled import ScaledCapture
from deskhand.backends.wayland.seat import WaylandSeat
from deskhand.backends.wayland.standard import offers as standard
from deskhand.backends.wayland.windows import WaylandWindows
from deskhand.backends.wayland.wlroots import offers as wlroots
from deskhand.backends.wayland.wlroots.ipc import IpcShell
from deskhand.backends.wayland.xwayland import XWayland
from deskhand.backends.x11.keyboard import check_keys
from deskhand.model import Window

_PARTS = (
    *("shell", "pixels", "devices", "clipboard", "boards", "copies"),
    *("idle", "notices", "hold", "keep_unfocused", "drawn", "intercepts", "is_down", "stop_shortcut", "layer"),
    *("is_persons_choice", "blinks"),
)
# A relay needs a compositor that names each window's process. These are the ones on which whole tasks are tested.
_RELAYS_LAUNCHES = IpcShell, GnomeShell, KWinShell
# On these, an X app's menu takes the keyboard from other X apps alone, and the app cannot take the focus unnoticed.
_CONFINES_X = IpcShell, GnomeShell, KWinShell
_ADVICE = (
    "This app takes keys and clicks only in the foreground. It takes them in the background if `launch` starts it,"
    " or if the person starts it after running: deskhand setup --relay APP"
)


async def gather(environment: Mapping[str, str], compositor: Compositor) -> Parts:
    """The first of each part that any source offers, and why each that none offers is missing."""
    # The wlroots protocols ask the person nothing, so they come first. Asking a portal starts it.
    offers = [await wlroots.offers(environment, compositor)]
    if kde.is_kwin(compositor):
        offers[0].lacking.clear()  # what KWin lacks of wlroots is no reason that would help the person
        offers.insert(0, await kde.offers(environment, compositor, has_clipboard=bool(offers[0].clipboard)))
    elif offers[0].missing():
        offers.append(await gnome.offers(environment, compositor))
    parts = Parts(
        alive=lambda: all(offer.alive() for offer in offers),
        menus_need_input=any(offer.menus_need_input for offer in offers),
        obstacles=[each for offer in offers for each in offer.obstacles],
        owned=[each for offer in offers for each in offer.owned],
    )
    for name in _PARTS:
        setattr(parts, name, next(filter(None, (getattr(offer, name) for offer in offers)), None))
        if not getattr(parts, name) and (reasons := [offer.lacking[name] for offer in offers if name in offer.lacking]):
            parts.lacking[name] = "; ".join(reasons)
    return parts


class _Apps(LinuxApps):
    def __init__(
        self, environment: Mapping[str, str], trees: WaylandAccessibility, xwayland: XWayland, relayed: RelayedWindows
    ) -> None:
        super().__init__(environment, trees.toolkit)
        self._xwayland = xwayland
        self._relayed = relayed

    async def display_for(self, program: Program) -> dict[str, str]:
        """A compositor knows a sandbox by the process that connects, so a relay would let an app out of it."""
        if program.bundle:
            return {}
        display = await self._relayed.relays.display()
        return {"WAYLAND_DISPLAY": display} if display else {}

    async def traits(self, window: Window) -> Traits:
        traits = await super().traits(window)
        native = traits._replace(toolkit=f"{traits.toolkit} on Wayland", background=frozenset())
        if self._relayed.twin(window):
            return native._replace(background=frozenset(InputKind), has_own_seat=True)
        if self._relayed.relays.could_relay(window.pid):
            native = native._replace(background_advice=_ADVICE)
        return traits if self._xwayland.twin(window) else native


async def open_desktop(environment: Mapping[str, str]) -> Backend:
    compositor = await Compositor.open(environment)
    parts, session = await gather(environment, compositor), SessionBus(environment)
    cursors = add_cursors(parts, compositor)
    input_method = InputMethod(environment, session)
    bus, app_calls = await session.accessibility_bus(), AppCalls()
    xwayland = XWayland(environment, input_method.composes)
    relays = Relays(environment, bus.sockets, can_start=isinstance(parts.shell, _RELAYS_LAUNCHES))
    shell = parts.shell or standard.complete(parts, bus, compositor, xwayland, app_calls)
    relayed = RelayedWindows(shell, relays)
    matcher = WaylandMatcher(bus, relayed, xwayland)
    events = Events(bus, matcher)
    xwayland.events = events
    windows = WaylandWindows(shell, relayed, matcher, Menus(events, app_calls), xwayland, app_calls)
    activity = WaylandActivity(windows, matcher, events, xwayland, app_calls, parts.drawn, parts.repaints)
    # Reading a tree must never ask the person for the screen, so the reader gets X's pixels alone.
    reader = Reader(bus, events, activity, WaylandCapture(None, windows, xwayland))
    accessibility = WaylandAccessibility(bus, matcher, reader, windows, menus_need_input=parts.menus_need_input)
    seat = WaylandSeat(windows, shell, parts, session.locked, confines_x=isinstance(shell, _CONFINES_X))
    await seat.last_key()  # some compositors tell of the person only from now on
    foreground = (
        ForegroundInput(seat, activity, parts.devices, check_keys, input_method.composes, locate=parts.locate)
        if parts.devices
        else None
    )
    boards = {name: RelayedBoard(name, board, relays) for name, board in (parts.boards or {}).items()}
    background = RelayedInput(relayed, activity, input_method.composes, xwayland, list(boards.values()))

    async def release_unused(in_use: set[str]) -> None:
        await relayed.release_unused(in_use)
        await xwayland.release_unused(in_use)

    capture = WaylandCapture(parts.pixels, windows, xwayland)
    backend = Backend(
        name="wayland",
        windows=PortalChoosers(windows, matcher, session, knows_owners=shell.lists_popups),
        apps=_Apps(environment, accessibility, xwayland, relayed),
        accessibility=accessibility.parts(),
        activity=activity,
        input=Routes(
            seat,
            background,
            foreground,
            finds_windows=bool(parts.locate),
            hears_keys=bool(parts.is_down),
            stop_shortcut=parts.stop_shortcut,
        ),
        pixels=Pixels(
            ScaledCapture(capture),
            is_cheap=lambda: not parts.pixels or parts.pixels.is_cheap,
            hides_cursor=bool(cursors),
            overlay=cursors,
            sharp_capture=ScaledCapture(capture, sharp=True),
        ),
        clipboard=parts.clipboard,
        boards=boards,
        lifetime=Lifetime(
            (*filter(None, [foreground]), seat, relays, xwayland, *parts.owned, input_method, bus, session, compositor),
            lambda: not compositor.lost and parts.alive(),
            release_unused,
        ),
        extras=Extras(
            change_events=events.changes,
            animates=activity.animates,
            own_window_flags=own_window_flags,
            text_formats=formats_of,
            has_web_view=has_web_view,
            attachable=functools.partial(attachable, environment),
        ),
        missing=parts.missing(),
    )
    return await with_notices(backend, environment, DrawnTrees(bus, reader))
