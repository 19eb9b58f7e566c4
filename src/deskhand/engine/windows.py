"""Listing the windows that a call may see, and choosing the app and window that it means."""

import contextlib
import dataclasses
import os
import re
import time
from collections.abc import Iterable
from typing import Any

import psutil

from deskhand.engine.call import Call
from deskhand.engine.own import Own
from deskhand.model import Code, DeskhandError, InstalledApp, Window, WindowKind, failed, invalid
from deskhand.model.errors import ambiguous, no_display
from deskhand.model.page import TAB_PREFIX
from deskhand.model.text import bare, fold, quote, shorten
from deskhand.model.window import NOTICE_KINDS, related

_FRESH_SECONDS = 0.003
_MAIN_CLASS = re.compile(r"(?:[a-z][a-z0-9_]*-){2,}([a-z]*[A-Z]\w*)")


def describe_window(window: Window) -> str:
    return f"{window.noun} {quote(shorten(window.title, 300))} {window.id}"


def window_data(window: Window) -> dict[str, Any]:
    plain = ("id", "title", "app_name", "pid", "focused", "modal", "minimized", "maximized", "space", "placed")
    return {name: getattr(window, name) for name in plain} | {
        "kind": str(window.kind),
        "bounds": window.bounds._asdict(),
    }


def listing(windows: Iterable[Window]) -> str:
    return "".join(f"\n  {describe_window(window)} of {bare(window.app_name)}" for window in list(windows)[:20])


async def all_windows(call: Call) -> list[Window]:
    """One read asks for these several times on end, and a compositor takes milliseconds to list them."""
    if not (call.only_reads and call.listed and time.monotonic() - call.listed[1] < _FRESH_SECONDS):
        call.listed = await call.backend.windows.windows(), time.monotonic()
    return call.listed[0]


async def top_windows(call: Call) -> list[Window]:
    """Front first, without pop-ups. Those of an app that the caller may not see have no title."""
    return [await _as_shown(call, window) for window in await all_windows(call) if window.kind is not WindowKind.POPUP]


async def _as_shown(call: Call, window: Window) -> Window:
    return window if await call.guard.shows(window) else dataclasses.replace(window, title="")


async def notices(call: Call, app: str | None = None) -> list[Window]:
    """Tray icons and notifications. They are kept apart, so that an action never lands on one that was not named."""
    source = call.backend.extras.notices
    found = [await _as_shown(call, window) for window in await source.current()] if source else []
    return await windows_of(call, app, found) if app and found else found


def known_notices(call: Call) -> list[Window]:
    return source.known() if (source := call.backend.extras.notices) else []


async def tabs_of(call: Call, pid: int | None = None) -> list[Window]:
    """Those of the browsers that deskhand is attached to. One that shows a blocked page has no title."""
    source = call.desktop.tabs
    return [
        dataclasses.replace(tab, title="") if call.guard.blocks(source.address(tab)) else await _as_shown(call, tab)
        for tab in await source.current(pid)
    ]


async def attach_own(call: Call) -> None:
    await call.desktop.tabs.attach(each.pid for each in await call.backend.windows.windows())


async def tab_shown_in(call: Call, window: Window) -> Window | None:
    """In a window of a browser that deskhand has started."""
    source = call.desktop.tabs
    await source.attach([window.pid])
    if window.pid not in source.browsers or source.is_persons(window.pid):
        return None
    with contextlib.suppress(DeskhandError):
        return next((tab for tab in await tabs_of(call, window.pid) if tab.id == source.shown_in(window)), None)
    return None


async def admitted(call: Call, window: Window) -> Window:
    """The window with its title, once the guard lets this call touch it."""
    await call.guard.admit(window)
    return window if window.title else await current(call, window.id) or window


async def _search_hidden_titles(call: Call, among: list[Window], wanted: str) -> list[Window]:
    """Hidden titles are searched only where a match leads to a prompt, or they could be spelled out bit by bit."""
    hidden = {window.id: window for window in among if not window.title}
    found = [
        window
        for window in await call.backend.windows.windows()
        if window.id in hidden and (fold(window.title) == fold(wanted) or not await call.guard.refuses(window))
    ]
    return [hidden[window.id] for window in titled(found, wanted)[:1]]


async def current(call: Call, window_id: str) -> Window | None:
    if window_id.startswith(TAB_PREFIX):
        known = next((tab for tab in call.desktop.tabs.known() if tab.id == window_id), None)
        return next((tab for tab in await tabs_of(call, known.pid) if tab.id == window_id), None) if known else None
    found = next((window for window in await top_windows(call) if window.id == window_id), None)
    if not found and any(window.id == window_id for window in known_notices(call)):
        return next((window for window in await notices(call) if window.id == window_id), None)
    return found


def _names(window: Window) -> set[str]:
    return {fold(name) for name in (window.app_name, *window.aliases)}


def class_names(window: Window) -> set[str]:
    """A Java app's window is named after its main class, with the package: org-gjt-sp-jedit-jEdit."""
    found = (_MAIN_CLASS.fullmatch(name) for name in (window.app_name, *window.aliases))
    return {fold(each[1]) for each in found if each}


def app_names(app: InstalledApp) -> set[str]:
    return {fold(name) for name in (app.id, app.name, *app.aliases)}


def _runs(window: Window, path: str) -> bool:
    with contextlib.suppress(psutil.Error, OSError):
        process = psutil.Process(window.app_pid)
        return os.path.realpath(path) in (process.exe(), *map(os.path.realpath, process.cmdline()[:2]))
    return False


async def windows_of(call: Call, app: str, among: list[Window] | None = None) -> list[Window]:
    """The windows of every running app that answers to a name. Empty if there is none."""
    windows = await top_windows(call) if among is None else among
    wanted = fold(app.removesuffix(".desktop"))
    if not wanted:
        raise invalid("the app's name is empty", "See what is running: list-apps")
    if app.startswith("pid:"):
        return [window for window in windows if app == f"pid:{window.app_pid}"]
    if os.path.dirname(app):
        found = [window for window in windows if _runs(window, os.path.join(call.folder, os.path.expanduser(app)))]
    else:
        found = [window for window in windows if wanted in _names(window)]
    if not found and not os.path.dirname(app):
        entries = [entry for entry in await call.backend.apps.installed() if wanted in app_names(entry)]
        others = {name for entry in entries for name in app_names(entry)}
        found = [window for window in windows if others & (_names(window) | class_names(window))]
        launched_as = call.desktop.launched_as
        found = found or [each for each in windows if wanted in launched_as.get((each.pid, each.app_name), ())]
        if not found and not entries:
            found = [window for window in windows if any(wanted in name for name in _names(window))]
    # One process may name its windows differently, as an office suite does its dialogs.
    pids, ids = {window.app_pid for window in found}, {window.id for window in found}
    return [each for each in windows if each.id in ids or (each.app_pid in pids and each.kind is WindowKind.DIALOG)]


def main_window(window: Window, windows: list[Window]) -> Window:
    """The window that a dialog belongs to, through any other dialogs. One with no owner is its own."""
    by_id = {each.id: each for each in windows}
    while (window.kind is WindowKind.DIALOG or window.modal) and window.owner in by_id:
        window = by_id.pop(window.owner or "")
    return window


def _last_window(call: Call, windows: list[Window]) -> Window | None:
    """The one that the call's handle used last, or else its session. It may have closed."""
    binding, by_id = call.session.state(Own).handles.get(call.options.handle or ""), {each.id: each for each in windows}
    if not binding or not binding.places:
        return call.session.last_window
    main = next((by_id[each.window.id] for each in reversed(binding.places) if each.window.id in by_id), None)
    used = by_id.get(binding.window or "")
    return used if used and main and related(used, main, windows) else main or binding.places[-1].window


async def app_windows(call: Call, app: str | None = None) -> list[Window]:
    """The windows of the one app that a call means."""
    app, windows = app or call.options.app, await top_windows(call)
    last = _last_window(call, windows)
    if last and not last.pid and not last.placed:  # its process may have become known since, with its tree
        last = next((each for each in windows if each.id == last.id), last)
    if app is not None:
        found = await windows_of(call, app, windows)
        if not found:
            running = ", ".join(dict.fromkeys(bare(window.app_name, ",") for window in windows)) or "none"
            message = f"no running app is named {quote(shorten(app, 100))} (running: {running})"
            raise DeskhandError(Code.APP_NOT_FOUND, message, "Name one of those, or start it: launch APP")
        pids = {window.app_pid for window in found}
        if len(pids) > 1 and call.options.window is None and not (last and last.app_pid in pids):
            raise ambiguous(
                f"{len(pids)} running apps answer to {quote(app)}{listing(found)}",
                f"Name one by its window or its pid: --window {found[0].id}, or --app pid:{found[0].app_pid}",
            )
        narrow = last and last.app_pid in pids and call.options.window is None
        return [window for window in found if not narrow or (last and window.app_pid == last.app_pid)]
    usable = [window for window in windows if window.kind is not WindowKind.SHELL]
    chosen = last or next((window for window in usable if window.focused), usable[0] if len(usable) == 1 else None)
    found = [window for window in windows if chosen and window.app_pid == chosen.app_pid]
    if chosen and not chosen.app_pid:  # windows whose process is not known may be of any app
        found = [window for window in found if window.id == chosen.id or window.app_name == chosen.app_name]
    if not found:
        # Never the focused app in place of one that has ended: that is where the person is typing.
        why = f"{bare(last.app_name)}, which this session used last, has no window" if last else "no app has the focus"
        message = why + listing(usable)
        raise DeskhandError(Code.APP_NOT_FOUND, message, "Name an app with --app, or start one: launch APP")
    return found


def titled(windows: list[Window], wanted: str) -> list[Window]:
    return (
        [window for window in windows if window.id in (wanted, f"w-{wanted}")]
        or [window for window in windows if fold(window.title) == fold(wanted)]
        or [window for window in windows if fold(wanted) in fold(window.title)]
    )


def kept_from(window: Window, dialog: Window) -> DeskhandError:
    message = f"{describe_window(dialog)} keeps input from {describe_window(window)}; nothing was sent"
    return failed(message, f"Finish or cancel the dialog first: snapshot --window {dialog.id}")


def blocker(window: Window, windows: list[Window]) -> Window | None:
    """The modal dialog that keeps input from a window."""
    for other in windows:
        blocks = other.owner == window.id or (other.pid == window.pid and not other.owner and not window.owner)
        if other.modal and other.id != window.id and blocks and not (window.modal and not other.owner):
            return blocker(other, [each for each in windows if each.id != window.id]) or other
    return None


async def _handles_windows(call: Call) -> list[Window]:
    """For a handle that was made for a window, that window and then its dialogs. Its title may have changed since."""
    binding = call.session.state(Own).handles.get(call.options.handle or "")
    if not binding or not binding.made_for or binding.made_for[0] != call.options.window:
        return []
    windows = await top_windows(call)
    found = [window for window in windows if window.id == binding.made_for[1]]
    for owner in found:
        found += [each for each in windows if each not in found and _is_dialog_of(each, owner, binding.window)]
    return found


def _is_dialog_of(window: Window, owner: Window, used: str | None) -> bool:
    """One that names no owner counts if the handle has brought it up."""
    is_owned = window.owner == owner.id or (not window.owner and window.pid == owner.pid and window.id == used)
    return is_owned and (window.kind is WindowKind.DIALOG or window.modal)


async def windows_in_reach(call: Call) -> list[Window]:
    """Where else a call may look, if the window that was chosen for it lacks what it needs."""
    return await app_windows(call) if call.options.window is None else await _handles_windows(call)


async def choose_window(call: Call, title: str | None = None) -> Window:
    wanted, last = title or call.options.window, call.session.last_window
    if tab := await _choose_tab(call, wanted):
        return use(call, await admitted(call, await _tab_or_window(call, tab)))
    if not title and (own := await _handles_windows(call)):
        used_last = call.window.id if call.window else call.session.state(Own).handles[call.options.handle or ""].window
        followed = next((window for window in own if window.id == used_last), own[0])
        return use(call, await admitted(call, blocker(followed, await top_windows(call)) or followed))
    if wanted in NOTICE_KINDS and (notice := await _choose_notice(call, wanted)):
        return notice
    goes_on = last and last.is_notice and wanted is None and not (call.options.app or call.options.handle)
    if last and goes_on and (notice := await current(call, last.id)):
        return use(call, await admitted(call, notice))
    try:
        return await _window_or_its_tab(call, wanted)
    except DeskhandError as error:
        is_missing = error.code in (Code.WINDOW_NOT_FOUND, Code.APP_NOT_FOUND) and (wanted or call.options.app)
        for name in ([wanted] if wanted else [WindowKind.MENUBAR, WindowKind.TRAY]) if is_missing else ():
            if notice := await _choose_notice(call, name):
                return notice
        raise


async def _window_or_its_tab(call: Call, wanted: str | None) -> Window:
    """A session that comes to a browser starts in the tab that shows, unless it names the window."""
    own = call.session.state(Own)
    been_in = set(own.in_tabs)
    window = await _choose_top_window(call, wanted)
    stays = wanted is not None or window.pid in been_in or call.options.screen
    tab = None if stays or _avoids_tabs(call) else await tab_shown_in(call, window)
    return use(call, await admitted(call, tab)) if tab and not call.desktop.tabs.needs_window(tab) else window


def _avoids_tabs(call: Call) -> bool:
    """A tab has no place on the screen, and takes no real input."""
    call.avoids_tabs |= call.options.tier == "foreground" or call.options.coord == "screen"
    return call.avoids_tabs


async def _choose_tab(call: Call, wanted: str | None) -> Window | None:
    own = call.session.state(Own)
    if wanted is None:
        return await _tab_in_use(call) if any(own.in_tabs.values()) and not call.options.screen else None
    binding = own.handles.get(call.options.handle or "")
    wanted = binding.made_for[1] if binding and binding.made_for and binding.made_for[0] == wanted else wanted
    if wanted.startswith("w-"):
        return None
    if wanted.startswith(TAB_PREFIX) and (tab := await current(call, wanted)):
        return tab
    await attach_own(call)
    if not call.desktop.tabs.browsers:
        return None
    tabs, windows = await tabs_of(call), await top_windows(call)
    if by_id := [tab for tab in tabs if tab.id.lower() in (wanted.lower(), TAB_PREFIX + wanted.lower())]:
        return by_id[0]
    among = [*windows, *(tab for tab in tabs if tab.id in own.tabs or not call.desktop.tabs.is_persons(tab.pid))]
    found = titled(await windows_of(call, call.options.app, among) if call.options.app else among, wanted)
    tabs = [each for each in found if each.is_tab]
    # A browser's window is named after its tab, and gives way to it. Any other window comes first.
    if any(
        not it.is_tab and (it.kind is not WindowKind.NORMAL or all(it.pid != tab.pid for tab in tabs)) for it in found
    ):
        return None
    if len(tabs) > 1:
        message = f"{len(tabs)} tabs match {quote(wanted)}{listing(tabs)}"
        raise ambiguous(message, f"Name one by its id: --window {tabs[0].id}")
    return tabs[0] if tabs else None


async def _tab_in_use(call: Call) -> Window | None:
    """The session's last tab in the app that a call means, unless a dialog of the browser's own has come up."""
    own, windows = call.session.state(Own), await top_windows(call)
    last = _last_window(call, windows)
    pids = {last.pid} if last else set()
    if call.options.app:
        named = {each.pid for each in await windows_of(call, call.options.app, [*windows, *own.last_tabs.values()])}
        pids = pids & named or named
    if len(pids) != 1 or not own.in_tabs.get(pid := pids.pop()):
        return None
    if any(it.app_pid == pid and (it.modal or (last and it.id == last.id and it.owner)) for it in windows):
        return None
    if tab := await current(call, own.last_tabs[pid].id):
        return tab
    if not (others := await tabs_of(call, pid)):
        return None
    # Never another in its place: that may be where the person is reading.
    message = f"{describe_window(own.last_tabs[pid])} has been closed{listing(others)}"
    raise DeskhandError(Code.WINDOW_NOT_FOUND, message, "Name another with --window, or open one: browser open URL")


async def _tab_or_window(call: Call, tab: Window) -> Window:
    source = call.desktop.tabs
    if call.options.window is None and source.needs_window(tab) and await source.window_round(tab, showing=True):
        call.avoids_tabs = True
    if not _avoids_tabs(call):
        return tab
    if not (window := await source.window_round(tab, showing=True)):
        message = f"this needs the browser's own window, which does not show {describe_window(tab)}"
        raise failed(message, "Show the tab first: browser activate. Or name a window: list-windows")
    return await _as_shown(call, window)


async def leave_dialog(call: Call) -> None:
    """Turn a call from a dialog to the window behind it, unless the caller has named the dialog."""
    window = await choose_window(call)
    if not window.owner or not await windows_in_reach(call):
        return
    windows = await top_windows(call)
    main = main_window(window, windows)
    if dialog := blocker(main, windows):
        message = f"{describe_window(dialog)} is in front of {describe_window(main)}; nothing was done"
        raise failed(message, f"Finish or cancel the dialog first: snapshot --window {dialog.id}")
    use(call, await admitted(call, main))
    if binding := call.session.state(Own).handles.get(call.options.handle or ""):
        binding.window = main.id


async def _choose_notice(call: Call, wanted: str) -> Window | None:
    """By its id, its title, or its kind. The title of one that the caller may not see matches nothing."""
    among = await notices(call, call.options.app)
    found = [each for each in among if each.kind == wanted] if wanted in NOTICE_KINDS else titled(among, wanted)
    if len(found) > 1:
        message = f"{len(found)} match {quote(wanted)}{listing(found)}"
        raise ambiguous(message, f"Name one by its id: --window {found[0].id}")
    return use(call, await admitted(call, found[0])) if found else None


async def _choose_top_window(call: Call, wanted: str | None) -> Window:
    if wanted is not None:
        among = await app_windows(call) if call.options.app else await top_windows(call)
        found = titled(among, wanted)
        if not found and (
            hidden := among[:1] if call.options.app else await _search_hidden_titles(call, among, wanted)
        ):
            await call.guard.admit(hidden[0])
            ids = {window.id for window in among}
            among = [window for window in await top_windows(call) if window.id in ids]
            found = titled(among, wanted)
        if len(found) > 1:
            message = f"{len(found)} windows match {quote(wanted)}{listing(found)}"
            raise ambiguous(message, f"Name one by its id: --window {found[0].id}")
        if not found:
            raise DeskhandError(
                Code.WINDOW_NOT_FOUND,
                f"no window matches {quote(shorten(wanted, 100))}{listing(among)}",
                "Name one that is open, or wait for it: wait --window TITLE",
            )
        return use(call, await admitted(call, found[0]))
    windows, everything = await app_windows(call), await top_windows(call)
    last = _last_window(call, everything)
    usable = [window for window in windows if window.kind is not WindowKind.SHELL] or windows
    used = next((window for window in usable if last and window.id == last.id), None)
    # The person may be at work in another window of the same app.
    focused = next((window for window in usable if window.focused), None)
    latest = call.session.state(Own).latest.get(usable[0].pid)
    at_work = next((window for window in usable if latest and window.id == latest.window.id), None)
    is_beside = at_work and focused and main_window(focused, everything).id == at_work.id
    chosen = used or (focused if is_beside else at_work or focused)
    chosen = chosen or next((window for window in usable if last and window.id == last.owner), usable[0])
    return use(call, await admitted(call, blocker(chosen, everything) or chosen))


def use(call: Call, window: Window) -> Window:
    call.session.last_window = call.window = window
    own = call.session.state(Own)
    if window.is_tab:
        own.browser, own.last_tabs[window.pid] = window.pid, window
        own.in_tabs[window.pid] = True
    elif window.kind is WindowKind.NORMAL and not call.avoids_tabs:
        own.in_tabs[window.pid] = False
    if not any((each.id, each.title) == (window.id, window.title) for each in call.session.used_windows):
        call.session.used_windows.append(window)
    return window


async def require_screen(call: Call) -> None:
    if obstacle := await call.backend.input.seat.obstacle():
        raise no_display(
            obstacle,
            "Wait for the person to come back. Snapshots, and actions that need no foreground, may still work.",
        )
