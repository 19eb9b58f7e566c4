"""Starting a browser so that its tabs are windows."""

import asyncio
import contextlib
from collections.abc import Iterator
from pathlib import Path

from deskhand import desktops, places
from deskhand.backends.cdp import profiles
from deskhand.backends.protocols import Attachable
from deskhand.engine.browser.tabs import PIPE
from deskhand.engine.call import Call
from deskhand.engine.own import Own
from deskhand.engine.windows import tab_shown_in, tabs_of
from deskhand.folders import state_folder
from deskhand.model import Code, DeskhandError, InstalledApp, Window, failed, invalid
from deskhand.model.errors import not_on_this_platform
from deskhand.model.text import bare, quote
from deskhand.waiting import retry

_START_SECONDS = 30
# For an app that is no browser, and may have been built to ignore the pipe.
_TRY_SECONDS = 3


def with_new_profile(call: Call, app: InstalledApp, arguments: list[str]) -> Attachable:
    """For `launch --cdp`. A private desktop's profiles go when it does."""
    if clash := next((each for each in arguments if profiles.OWN_FLAGS.match(each)), None):
        raise invalid(
            f"--cdp sets {quote(clash.partition('=')[0])} itself",
            "Leave one out. Without --cdp, give it --remote-debugging-port=9222, and use --cdp-url 127.0.0.1:9222",
        )
    if profiles.speaks_bidi(app) and not profiles.has_pipes(call.backend.name):
        raise not_on_this_platform("--cdp takes that browser only on Linux", "Leave it out, and use snapshot.")
    call.session.state(Own).browser = None
    private = call.host and call.host.facts()["desktop"]
    return Attachable(
        profiles.make((Path(desktops.require(private).folder) if private else state_folder()) / "browsers")
    )


@contextlib.contextmanager
def with_devtools(call: Call, app: InstalledApp, way: Attachable) -> Iterator[InstalledApp]:
    lock = f"{places.host_key(call.host.facts()['desktop'] if call.host else None)}.alive"
    with contextlib.ExitStack() as stack:
        try:
            app = stack.enter_context(
                profiles.opened(app, way, lock if profiles.has_pipes(call.backend.name) else None)
            )
        except OSError as error:
            raise failed(f"its profile cannot be made: {error}", "Name a folder that can be written.") from None
        yield app


async def tabs_before(call: Call, running: list[Window]) -> set[str]:
    await call.desktop.tabs.attach(each.pid for each in running)
    return {tab.id for pid in {each.pid for each in running} for tab in await tabs_of(call, pid)}


async def adopt(call: Call, window: Window, way: Attachable, earlier: set[str], *, must: bool) -> Window | None:
    """Make the tabs that a launch has opened the session's own. Returns the one that shows."""
    seconds, source = _START_SECONDS if way.profile else _TRY_SECONDS, call.desktop.tabs
    # A copy that the person started has taken it over.
    if not must and not profiles.was_opened(window.pid):
        return None
    with contextlib.suppress(TimeoutError, *() if must else (DeskhandError,)):
        async with asyncio.timeout(seconds):
            async for _ in retry("its first tab", at_least=seconds):
                if endpoint := profiles.endpoint(window.pid):
                    await source.browser(window.pid, endpoint).connect()
                    if tabs := await tabs_of(call, window.pid):
                        new = [tab for tab in tabs if tab.id not in earlier]
                        call.session.state(Own).tabs |= {tab.id for tab in new}
                        # An app that is no browser may have pages that never show.
                        return new[0] if new and way.profile else await tab_shown_in(call, window)
    if not must:
        return None
    raise DeskhandError(
        Code.CDP_UNAVAILABLE,
        f"{bare(window.app_name)} runs as pid {window.pid}, but does not answer over DevTools",
        "Only an app that speaks that protocol does. Do not launch it again: use snapshot.",
    )


def cdp_url(call: Call, tab: Window) -> str:
    endpoint = call.desktop.tabs.browsers[tab.pid].endpoint
    return f"{PIPE}{tab.pid}" if isinstance(endpoint, Path) else f"http://{endpoint}"
