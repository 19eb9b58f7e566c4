"""A Windows desktop's parts, put together."""

from collections.abc import Mapping

from deskhand import places
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.journal import Journal
from deskhand.backends.common.input.routes import BackgroundInput, ForegroundInput
from deskhand.backends.common.input.watchdog import Watchdog
from deskhand.backends.protocols import Accessibility, Backend, Extras, Lifetime, Pixels, Routes, Selection
from deskhand.backends.windows import keys, ocr
from deskhand.backends.windows.activity import WinEventActivity
from deskhand.backends.windows.apps import WindowsApps, own_window_flags
from deskhand.backends.windows.background import Posting
from deskhand.backends.windows.capture import WindowsCapture, goes_unseen
from deskhand.backends.windows.clipboard import Win32Clipboard, text_formats
from deskhand.backends.windows.devices import RealDevice
from deskhand.backends.windows.seat import Win32Seat
from deskhand.backends.windows.threads import Pump, Threads, prepare_process
from deskhand.backends.windows.uia.accessibility import UiaAccessibility
from deskhand.backends.windows.windows import Win32Windows
from deskhand.folders import run_folder


async def open_desktop(environment: Mapping[str, str]) -> Backend:
    prepare_process()
    threads, pump = Threads(), Pump()
    journal = run_folder() / f"{places.host_key(None)}.held"
    windows, held = Win32Windows(threads), Held(Journal.in_file(journal))
    watchdog = Watchdog.of_journal(journal, f"{RealDevice.__module__}:RealDevice")
    activity, seat, posting = WinEventActivity(threads, pump), Win32Seat(windows, pump, held), Posting(threads, windows)
    background = BackgroundInput(activity, posting.open_device, keys.check_keys)
    foreground = ForegroundInput(seat, activity, RealDevice(threads), keys.check_keys, watchdog=watchdog)
    await foreground.release()
    accessibility, reader = UiaAccessibility(threads, posting), ocr.engine()
    return Backend(
        name="windows",
        windows=windows,
        apps=WindowsApps(environment, threads, posting.traits),
        accessibility=Accessibility(*(accessibility,) * 6, hit_test=accessibility),
        activity=activity,
        input=Routes(seat, background, foreground, is_system_key=keys.is_system_key),
        pixels=Pixels(
            WindowsCapture(threads, windows), ocr.WindowsRecognizer(threads, reader) if reader else None, goes_unseen
        ),
        clipboard=(clipboard := Win32Clipboard(threads)),
        boards={Selection.CLIPBOARD: clipboard},
        lifetime=Lifetime((background, foreground, seat, activity, pump, threads)),
        extras=Extras(own_window_flags=own_window_flags, text_formats=text_formats),
    )
