"""A Mac's parts, put together."""

from collections.abc import Mapping

import Quartz

from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.journal import Journal
from deskhand.backends.common.input.routes import BackgroundInput, ForegroundInput
from deskhand.backends.common.input.watchdog import Watchdog
from deskhand.backends.macos import ax, dock_icon, import_lock, keyboard
from deskhand.backends.macos.accessibility import MacAccessibility
from deskhand.backends.macos.activity import MacActivity
from deskhand.backends.macos.apps import MacApps
from deskhand.backends.macos.automation import MacAutomation
from deskhand.backends.macos.background import Posting
from deskhand.backends.macos.browser_trees import BrowserTrees
from deskhand.backends.macos.capture import MacCapture
from deskhand.backends.macos.choosers import MacChoosers
from deskhand.backends.macos.clipboard import MacClipboard
from deskhand.backends.macos.devices import RealEvents
from deskhand.backends.macos.doctor import MacDoctor
from deskhand.backends.macos.notices import MacNotices
from deskhand.backends.macos.seat import MacSeat, Tap
from deskhand.backends.macos.threads import RunLoop, Threads
from deskhand.backends.macos.vision import VisionRecognizer
from deskhand.backends.macos.window_cache import WindowCache
from deskhand.backends.macos.windows import MacWindows
from deskhand.backends.protocols import Accessibility, Backend, Extras, Lifetime, Pixels, Routes, Selection
from deskhand.folders import run_folder
from deskhand.model import Modifier
from deskhand.model.errors import no_display, not_on_this_platform

import_lock.allow_threads()


async def open_desktop(environment: Mapping[str, str], *, private: bool) -> Backend:
    if not (system := MacDoctor().installed(private=private)).ok:
        raise not_on_this_platform(system.detail, system.fix)
    if Quartz.CGSessionCopyCurrentDictionary() is None:
        raise no_display("this process is in no graphical session", "Run deskhand on the Mac's own screen.")
    dock_icon.hide_before_appkit()
    dock_icon.become_accessory()
    ax.set_timeout()
    calls, loop, events = Threads(), RunLoop(), RealEvents()
    cache, browsers, tap = WindowCache(calls), BrowserTrees(calls), Tap(loop)
    windows = MacWindows(calls, cache)
    accessibility = MacAccessibility(calls, windows, browsers)
    activity = MacActivity(calls, loop, cache)
    journal = run_folder() / "held.json"
    seat = MacSeat(calls, windows, Held(Journal.in_file(journal)), tap)
    watchdog = Watchdog.of_journal(journal, f"{RealEvents.__module__}:RealEvents")
    posting = Posting(calls, windows, accessibility, activity)
    background = BackgroundInput(activity, posting.as_needed, keyboard.check)
    synthetic = BackgroundInput(activity, posting.synthetically, keyboard.check)
    foreground = ForegroundInput(seat, activity, events, keyboard.check, watchdog=watchdog)
    await foreground.release()
    return Backend(
        name="macos",
        windows=windows,
        apps=MacApps(environment, windows),
        accessibility=Accessibility(*(accessibility,) * 6, hit_test=accessibility),
        activity=activity,
        input=Routes(seat, background, foreground, synthetic, Modifier.SUPER, is_system_key=keyboard.is_system_key),
        pixels=Pixels(
            MacCapture(windows), VisionRecognizer(), hides_cursor=True, sharp_capture=MacCapture(windows, sharp=True)
        ),
        clipboard=(clipboard := MacClipboard()),
        boards={Selection.CLIPBOARD: clipboard},
        lifetime=Lifetime(
            (background, synthetic, foreground, seat, browsers, activity, tap, cache, loop, calls, dock_icon.Awake()),
            release_unused=browsers.disable_unused,
        ),
        extras=Extras(
            choosers=MacChoosers(calls, windows, accessibility),
            automation=MacAutomation(calls),
            notices=MacNotices(calls, windows),
        ),
    )
