"""An X11 desktop's parts, put together."""

import functools
from collections.abc import Mapping

from deskhand.backends.atspi.accessibility import AtspiAccessibility
from deskhand.backends.atspi.events import Events
from deskhand.backends.atspi.matching import Matcher
from deskhand.backends.atspi.reader import Reader
from deskhand.backends.common.input.routes import ForegroundInput
from deskhand.backends.common.input.watchdog import Watchdog
from deskhand.backends.common.transfer import BoardClipboard, formats_of
from deskhand.backends.linux.apps import LinuxApps
from deskhand.backends.linux.attachable import attachable
from deskhand.backends.linux.input_method import InputMethod
from deskhand.backends.linux.instances import own_window_flags
from deskhand.backends.linux.notices.desktop import with_notices
from deskhand.backends.linux.notices.drawn import DrawnTrees
from deskhand.backends.linux.portal_choosers import PortalChoosers
from deskhand.backends.linux.session import SessionBus
from deskhand.backends.linux.toolkits.webkit import has_web_view
from deskhand.backends.protocols import Backend, Extras, Lifetime, Pixels, Routes, Selection
from deskhand.backends.x11 import watchdog as watchdog_script
from deskhand.backends.x11.activity import X11Activity
from deskhand.backends.x11.background import SentEvents
from deskhand.backends.x11.capture import X11Capture
from deskhand.backends.x11.clipboard import X11Selection
from deskhand.backends.x11.composition import Composition
from deskhand.backends.x11.connection import Connection, data
from deskhand.backends.x11.cursors import CursorlessCapture, Cursors
from deskhand.backends.x11.devices import XTestDevice
from deskhand.backends.x11.keyboard import Keyboard, check_keys
from deskhand.backends.x11.seat import X11Seat
from deskhand.backends.x11.tray import EmbeddedIcons
from deskhand.backends.x11.windows import X11Windows
from deskhand.hiding.launcher import Hiding


async def open_desktop(environment: Mapping[str, str], *, private: bool) -> Backend:
    x = Connection(environment)
    session = SessionBus(environment)
    if private:
        # Some toolkits wait for these. On a person's desktop the second would start a screen reader.
        await session.turn_on("IsEnabled")
        await session.turn_on("ScreenReaderEnabled")
    bus = await session.accessibility_bus(lambda: data(x.property(x.root, "AT_SPI_BUS")).decode(errors="replace"))
    windows = X11Windows(x)
    matcher = Matcher(bus, windows)
    events = Events(bus, matcher)
    activity = X11Activity(x, windows, events)
    capture = X11Capture(x, activity)
    reader = Reader(bus, events, activity, capture)
    accessibility = AtspiAccessibility(bus, matcher, reader)
    keyboard = Keyboard(x)
    input_method = InputMethod(environment, session)
    watchdog = Watchdog(watchdog_script.__file__, environment={"DISPLAY": environment.get("DISPLAY", "")})
    seat = X11Seat(x, windows, keyboard, Composition(x, input_method), session.locked, private=private)
    sent = SentEvents(x, windows, activity, keyboard, input_method.composes, seat)
    device = XTestDevice(x, keyboard, seat.raw_input, seat.key_guard.hold)
    foreground = ForegroundInput(seat, activity, device, check_keys, input_method.composes, watchdog)
    await foreground.release()
    await sent.route.recover(windows.now())
    keyboard.recover()
    boards = {each: X11Selection(environment, each) for each in Selection}
    backend = Backend(
        name="x11",
        windows=PortalChoosers(windows, matcher, session),
        apps=LinuxApps(environment, accessibility.toolkit, Hiding.of(environment) if private else None),
        accessibility=accessibility.parts(),
        activity=activity,
        input=Routes(seat, sent.route, foreground),
        pixels=Pixels(CursorlessCapture(capture, windows, Cursors(x)), hides_cursor=capture.sees_covered),
        clipboard=BoardClipboard(boards[Selection.CLIPBOARD]),
        boards=boards,
        lifetime=Lifetime(
            (sent, foreground, seat, input_method, *boards.values(), bus, session, x),
            lambda: not x.lost,
            sent.release_unused,
        ),
        extras=Extras(
            activity,
            events.changes,
            activity.silent_repaints,
            own_window_flags,
            unfocused=sent.unfocused,
            repaints=activity.repaints,
            animates=activity.animates,
            text_formats=formats_of,
            has_web_view=has_web_view,
            attachable=functools.partial(attachable, environment),
        ),
    )
    drawn = DrawnTrees(bus, reader)
    return await with_notices(backend, environment, drawn, private=private, embedded=EmbeddedIcons(x, windows, drawn))
