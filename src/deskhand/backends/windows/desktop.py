"""A Windows desktop's parts, put together."""

import contextlib
from collections.abc import Mapping

from deskhand import places
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.routes import BackgroundInput, ForegroundInput
from deskhand.backends.protocols import Backend, Lifetime, Pixels, Routes
from deskhand.backends.windows import keys, ocr, processes
from deskhand.backends.windows.activity import WinEventActivity
from deskhand.backends.windows.apps import WindowsApps
from deskhand.backends.windows.background import Posting
from deskhand.backends.windows.capture import WindowsCapture, goes_unseen
from deskhand.backends.windows.clipboard import Win32Clipboard
from deskhand.backends.windows.foreground import RealDevice
from deskhand.backends.windows.seat import Win32Seat
from deskhand.backends.windows.threads import Pump, Threads, prepare_process
from deskhand.backends.windows.uia.accessibility import UiaAccessibility
from deskhand.backends.windows.windows import Win32Windows
from deskhand.folders import run_folder
from deskhand.model.errors import DeskhandError
from deskhand.model.window import Window


def _admit(window: Window) -> None:
    processes.require_reach(window.pid, window.app_name)


async def open_desktop(environment: Mapping[str, str]) -> Backend:
    prepare_process()
    threads, pump = Threads(), Pump()
    windows, held = Win32Windows(threads), Held(run_folder() / f"{places.host_key(None)}.held")
    activity, seat, posting = WinEventActivity(threads, pump), Win32Seat(windows, pump, held), Posting(threads, windows)
    background = BackgroundInput(activity, posting.device_for, keys.check_keys)
    foreground = ForegroundInput(seat, activity, RealDevice(threads), keys.check_keys, held, _admit)
    with contextlib.suppress(DeskhandError):  # the screen is locked
        await foreground.release()
    accessibility, reader = UiaAccessibility(threads, posting), ocr.engine()
    return Backend(
        name="windows",
        windows=windows,
        apps=WindowsApps(environment, threads, posting.traits),
        accessibility=accessibility.parts(),
        activity=activity,
        input=Routes(seat, background, foreground),
        pixels=Pixels(
            WindowsCapture(threads, windows), ocr.WindowsRecognizer(threads, reader) if reader else None, goes_unseen
        ),
        clipboard=Win32Clipboard(threads),
        lifetime=Lifetime((background, foreground, seat, activity, pump, threads)),
    )
