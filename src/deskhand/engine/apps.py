"""Starting and ending apps, and opening one from macOS's Dock."""

import asyncio
import contextlib
import functools
import math
import re
import time
from dataclasses import replace
from pathlib import Path

import psutil

from deskhand.backends.protocols import Arrangement, Automation, Disturbance, Launched, Rest
from deskhand.engine.act.clipboard import own_clipboard
from deskhand.engine.act.reply import conclude
from deskhand.engine.act.sharing import focused_window, wait_for_app, wait_for_rest, wait_while_typing_in
from deskhand.engine.act.verdict import INTENDED, UNCHANGED, UNKNOWN, Evidence, Found, ReadBack
from deskhand.engine.browser.starting import adopt, cdp_url, tabs_before, with_devtools, with_new_profile
from deskhand.engine.call import Call
from deskhand.engine.documents.record import before_launch, note_launch
from deskhand.engine.files import admit_hidden, files_in_arguments
from deskhand.engine.guard import Sensitive
from deskhand.engine.observe.late import expect_late_changes
from deskhand.engine.observe.pages import is_loading
from deskhand.engine.observe.read import read_window
from deskhand.engine.observe.report import new_window_lines, open_too, read_new_window, sibling_windows
from deskhand.engine.observe.screenshots import attach_screenshot
from deskhand.engine.observe.settle import settle
from deskhand.engine.on_disk import holds_open
from deskhand.engine.options import Route
from deskhand.engine.own import Own
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import (
    app_names,
    class_names,
    current,
    describe_window,
    notices,
    require_screen,
    top_windows,
    use,
    window_data,
)
from deskhand.model import (
    Code,
    DeskhandError,
    InstalledApp,
    Role,
    Window,
    WindowKind,
    failed,
    invalid,
    timed_out,
    unsupported,
)
from deskhand.model.documents import mentions, plain
from deskhand.model.errors import not_responding
from deskhand.model.roles import CONTROLS, FIELDS
from deskhand.model.text import bare, fold, quote, shorten
from deskhand.waiting import retry

# How long the running copy of an app gets to open a window, once the second copy has handed over to it and left.
_HANDOVER_SECONDS = 1.5
# The same, if it was given a file and no title shows that yet.
_OPENING_SECONDS = 5
# It may be blank, or out of view.
_WEB_VIEW_SECONDS = 4
_TREE_SECONDS = _SPLASH_SECONDS = 10
_JAVA_SPLASH_SECONDS = 25
# Java numbers its windows that can have no title.
_NUMBERED = re.compile(r"win\d+")
# These have the app among their arguments.
_STARTERS = {"env", "nice", "nohup", "setsid"}
# These open a file in whichever app is set for its kind.
_OPENERS = {"xdg-open", "gio", "kde-open", "exo-open", "open"}


async def launch(
    call: Call, app: str, args: list[str], *, env: list[str], wait: bool, activate: bool, cdp: bool
) -> Result:
    variables = tuple(map(_variable, env))
    entry = replace(await _installed(call, app), environment=variables)
    call.guard.admit_urls(args)
    await call.guard.admit(entry)
    files = list(files_in_arguments(call.folder, args))
    await admit_hidden(call, files)
    if activate:
        await wait_for_rest(call, "--activate takes the focus", Rest.TYPING)
    apart = [] if cdp else await _keep_out_of_persons_window(call, entry, args)
    way = None if cdp else await asyncio.to_thread(call.backend.extras.attachable, entry, args, call.folder)
    await call.guard.wait_until_clear()
    earlier = await top_windows(call)
    running = [window for window in earlier if _is_copy(window, entry, args)]
    held = await before_launch(call, running)
    starting = contextlib.ExitStack()
    if cdp:  # with a profile of its own, it hands over to no copy that runs
        way, running = with_new_profile(call, entry, args), []
    earlier_tabs = await tabs_before(call, running) if way else set()
    entry = starting.enter_context(with_devtools(call, entry, way)) if way else entry
    # Part of the command, since a confined caller's arguments may only be files.
    entry = replace(entry, command=(*entry.command, *apart))
    watch = await call.backend.input.seat.protect(None)
    try:
        async with own_clipboard(call, None) as clipboard:
            started = await call.backend.apps.launch(entry, args, call.folder)
            clipboard.started = started.owns
            call.sent.record(Route.FOREGROUND if activate else Route.BACKGROUND)
            for file in files:
                call.session.state(Own).files.add(file)
            # In place, since a confined call has a shallow copy of the desktop.
            for pid in [pid for pid in call.desktop.started if not psutil.pid_exists(pid)]:
                del call.desktop.started[pid]
            call.desktop.started[started.pid] = started
            if not activate:
                watch.include(lambda pid: started.owns(pid) or any(window.pid == pid for window in running))
            window = await _first_window(call, entry, started, earlier, running, files) if wait else None
            call.desktop.started[started.pid] = started  # it may have had to start again
            call.session.notice = "\n".join(filter(None, [call.session.notice, started.notice])) or None
            clipboard.window = window if window and await call.guard.shows(window) else None
            tab = await adopt(call, window, way, earlier_tabs, must=cdp) if way and window else None
            shown = tab if tab and not call.desktop.tabs.needs_window(tab) else window
            lines = await _lines_once_loaded(call, shown) if shown else []
            if window and not tab:
                lines += await _windows_beside(call, window, earlier)
            if window:
                await note_launch(call, window, earlier, held)
            if window and call.options.screen:
                call.session.screen.clicked = window
            if window and activate and await call.guard.shows(window):
                await call.backend.windows.activate(window)
    finally:
        starting.close()
        disturbed = await watch.finish()
    if window and any(each.id == window.id and each.focused and each.title != window.title for each in earlier):
        disturbed |= {Disturbance.FOCUS}  # it opened in the window that has the focus
    if activate and any(each.focused for each in earlier):
        disturbed |= {Disturbance.FOCUS, Disturbance.STACKING}
    result = await conclude(
        call,
        Evidence(response="its window showed") if window else Evidence(UNKNOWN),
        lines,
        disturbed,
        pid=window.pid if window else started.pid,
        window=window_data(window) if window else None,
        **({"cdp_url": cdp_url(call, tab)} if tab else {}),
    )
    if shown and call.options.screenshot and await call.guard.shows(shown):
        await attach_screenshot(call, shown, result)
    return result


def _note_names(call: Call, entry: InstalledApp, window: Window) -> None:
    launched_as = call.desktop.launched_as
    for key in [key for key in launched_as if not psutil.pid_exists(key[0])]:
        del launched_as[key]
    if window.pid and not app_names(entry) & (_STARTERS | _OPENERS):
        launched_as[window.pid, window.app_name] = app_names(entry)


async def _windows_beside(call: Call, window: Window, earlier: list[Window]) -> list[str]:
    """Such as a first run's tips. An app at rest is not waited for: what it opens later leads the next reply."""
    known = {(each.id, each.pid) for each in (window, *earlier)}
    if not (await call.backend.apps.traits(window)).web and await call.backend.activity.busy(window):
        await settle(call, window, time.monotonic())
    lines = []
    for other in await _new_siblings(call, window, known):
        try:
            lines += await new_window_lines(call, other) if other.modal else [f"+ {open_too(call, other)}"]
        except DeskhandError:  # the launch has worked, even if the app is too busy to say what this holds
            lines.append(f"+ {open_too(call, other)}")
    use(call, window)
    expect_late_changes(call, functools.partial(_late_windows, window, known))
    return lines


async def _late_windows(window: Window, known: set[tuple[str, int]], call: Call) -> list[str]:
    return [f"+ {open_too(call, other)}" for other in await _new_siblings(call, window, known)]


async def _new_siblings(call: Call, window: Window, known: set[tuple[str, int]]) -> list[Window]:
    """Back to front. They are known from now on."""
    siblings = await sibling_windows(call, window) if window.pid else []
    found = [each for each in reversed(siblings) if (each.id, each.pid) not in known]
    known |= {(each.id, each.pid) for each in found}
    return found


def _variable(setting: str) -> tuple[str, str]:
    name, equals, value = setting.partition("=")
    if not name or not equals or "\0" in setting:
        raise invalid(f"{quote(shorten(name, 60))} sets no variable", "Write it as --env NAME=VALUE")
    return name, value


def _is_copy(window: Window, entry: InstalledApp, args: list[str]) -> bool:
    """Whether a window is of the app that is to be launched."""
    names = app_names(entry)
    names = {fold(Path(word).name) for word in args} if names & _STARTERS else names
    # A script may start the real program, which is named after it.
    names |= {name + ending for name in names for ending in (".bin", "-bin")}
    return bool(names & {*map(fold, (window.app_name, *window.aliases)), *class_names(window)})


async def _keep_out_of_persons_window(call: Call, entry: InstalledApp, args: list[str]) -> list[str]:
    """A running app may open a file in the window where the person is. Returns flags against that, or else waits."""
    seat = call.backend.input.seat

    def may_get_it(window: Window) -> bool:
        return _is_copy(window, entry, args) or bool(app_names(entry) & _OPENERS)

    focused = await focused_window(call) if await seat.is_attended() else None
    if not focused or not may_get_it(focused):
        return []
    is_persons = focused.pid not in call.desktop.started or await seat.typed_in_focused_window()
    if is_persons and (flags := call.backend.extras.own_window_flags(entry, args)):
        return [flag for flag in flags if flag not in args]
    await wait_while_typing_in(call, may_get_it)
    return []


async def _installed(call: Call, name: str) -> InstalledApp:
    entries, wanted = await call.backend.apps.installed(), fold(name.removesuffix(".desktop"))
    exact = [entry for entry in entries if wanted in (fold(entry.id), fold(entry.name))]
    found = exact[0] if exact else await call.backend.apps.program(name, call.folder)
    near = [entry for entry in entries if wanted in app_names(entry)]
    near = near or [entry for entry in entries if wanted and wanted in fold(entry.name).split()]
    if found or len(near) == 1:
        return found or near[0]
    near = near or [entry for entry in entries if wanted and any(wanted in each for each in app_names(entry))]
    raise DeskhandError(
        Code.APP_NOT_FOUND,
        f"no installed app or program is named {quote(shorten(name, 100))}",
        f"Use one of: {', '.join(bare(entry.id) for entry in near[:10])}"
        if near
        else "See them: list-apps --installed",
    )


async def _first_window(
    call: Call, entry: InstalledApp, started: Launched, earlier: list[Window], running: list[Window], files: list[Path]
) -> Window:
    known, pids = {(window.id, window.pid) for window in earlier}, {window.pid for window in running}
    last_alive, first_seen, has_shown = time.monotonic(), dict[str, float](), False
    async for is_last in retry("its first window"):
        for window in await top_windows(call):
            # Where only an app's tree tells whose a window is, that comes a moment after the window.
            age = time.monotonic() - first_seen.setdefault(window.id, time.monotonic())
            if not window.pid and age < _TREE_SECONDS and not is_last:
                continue
            if (
                not (known & {(window.id, window.pid), (window.id, 0)})  # an app that ends leaves its ids free
                and window.kind is not WindowKind.SHELL
                and (window.pid in pids or started.owns(window.pid) or _other_taker([window], earlier, files))
            ):
                has_shown = True
                if started.owns(window.pid):
                    _note_names(call, entry, window)
                await call.backend.activity.follow(window)
                await settle(call, window, time.monotonic())
                try:
                    if await call.guard.shows(window):
                        view = await _wait_for_content(call, window)
                        if age < _splash_seconds(view) and not is_last:
                            continue
                except DeskhandError as error:
                    if error.code is not Code.APP_NOT_RESPONDING:
                        raise
                    continue  # it is still starting
                if still := await current(call, window.id):  # or it was a splash screen
                    return use(call, still)
        if started.running():
            last_alive = time.monotonic()
        elif failure := started.failure():
            raise failed(f"{entry.name} ended: {quote(failure)}", "Check its arguments.")
        elif (waited := time.monotonic() - last_alive) > _HANDOVER_SECONDS:
            titles = {window.id: window.title for window in running}
            windows = await top_windows(call)
            left = [window for window in windows if window.id in titles]
            if taker := _taker(left, titles, files) if left else _other_taker(windows, earlier, files):
                return use(call, taker)
            if not files or waited > _OPENING_SECONDS or call.deadline.left < _HANDOVER_SECONDS:
                left = left or [each for each in await notices(call) if started.owns(each.pid)]
                if not left:
                    raise failed(f"{entry.name} ended without a window", "Launch an app that has one.")
                return use(call, left[0])
    lack = "is still starting after" if has_shown else "showed no window in"
    message = f"{entry.name} runs as pid {started.pid}, but {lack} {call.deadline.elapsed_ms} ms"
    raise timed_out(message, "Do not launch it again. Wait for it: wait --app NAME")


async def _wait_for_content(call: Call, window: Window) -> View:
    # What is likely a splash screen may never get a tree, and must not hold up the window that follows it.
    view = await read_new_window(call, window, 0 if _NUMBERED.fullmatch(window.title) else _TREE_SECONDS)
    async for _ in retry("its page", _TREE_SECONDS):
        if not await is_loading(call, view):
            break
        view = await read_window(call, window)
    if window.kind is WindowKind.NORMAL and not view.no_tree and call.backend.extras.has_web_view(window):
        async for _ in retry("its web view", _WEB_VIEW_SECONDS):
            if any(node.role is Role.DOCUMENT and node.children for node in view.whole.walk()):
                break
            view = await read_window(call, window)
    return view


def _splash_seconds(view: View) -> float:
    """How long to take a window for a splash screen, which has no title of its own and nothing to operate."""
    if any(node.role in CONTROLS | FIELDS for node in view.tree.walk()):
        return 0
    if _NUMBERED.fullmatch(view.window.title):
        return _JAVA_SPLASH_SECONDS
    return 0 if view.window.title.strip() or view.no_tree else _SPLASH_SECONDS


async def _lines_once_loaded(call: Call, window: Window) -> list[str]:
    """An app may answer once, and only then begin to load."""
    async for is_last in retry("the app to load"):
        try:
            return await new_window_lines(call, window)
        except DeskhandError as error:
            if is_last or error.code is not Code.APP_NOT_RESPONDING:
                raise
    raise not_responding("the app has not finished loading")


def _taker(windows: list[Window], old_titles: dict[str, str], files: list[Path]) -> Window | None:
    """The window in which a running app has opened what it was handed. That need not be its front one."""
    changed = [each for each in windows if plain(each.title) != plain(old_titles[each.id])]
    named = (each for each in (*changed, *windows) for file in files if mentions(plain(each.title), fold(file.name)))
    return next(named, changed[0] if changed else None)


def _other_taker(windows: list[Window], earlier: list[Window], files: list[Path]) -> Window | None:
    """The same, where a starter has handed over to an app of another name. The title must be new, or the file open."""
    old_titles = {each.id: plain(each.title) for each in earlier}

    def has_opened(window: Window, file: Path) -> bool:
        name = fold(file.name)
        is_new = not mentions(old_titles.get(window.id, ""), name)
        return mentions(plain(window.title), name) and (is_new or holds_open(window, file))

    return next((each for each in windows for file in files if has_opened(each, file)), None)


async def close(call: Call, first: Window, *, force: bool) -> Result:
    earlier = await sibling_windows(call, first)
    # One process may hold the windows of several apps, and all of them would go.
    for window in earlier:
        if window.app_pid == first.app_pid:
            await call.guard.admit(window)
    if force:
        titles = ", ".join(quote(shorten(window.title, 200)) for window in earlier if window.title)
        detail = f"Work that is not saved in {first.app_name} would be lost." + f" It has open: {titles}" * bool(titles)
        await call.guard.confirm(Sensitive.FORCE_CLOSE, detail)
    await wait_for_app(call, first)
    watch = await call.backend.input.seat.protect(first)
    try:
        call.sent.record(Route.BACKGROUND)
        if force:
            with contextlib.suppress(psutil.NoSuchProcess):
                _process(first).kill()
        for window in [] if force else [each for each in earlier if not each.owner or each.modal]:
            await call.backend.windows.arrange(window, Arrangement.CLOSE)
        async for _ in retry("its windows to close"):
            left = await sibling_windows(call, first)
            asking = [window for window in left if all(window.id != old.id for old in earlier)]
            if asking or not left:
                break
        lines = [f"- {describe_window(window)}" for window in earlier if all(window.id != each.id for each in left)]
        own = call.session.state(Own)
        own.windows |= {window.id for window in asking}
        own.closing |= {window.id: True for window in asking}
        for window in asking:
            lines += await new_window_lines(call, window)
    finally:
        disturbed = await watch.finish()
    if left and not asking:
        raise failed(
            f"{bare(first.app_name)} was asked to close, and is still open after {call.deadline.elapsed_ms} ms",
            "Take a snapshot to see why, and save or answer what it waits for. --force would lose its unsaved work.",
        )
    asks = Evidence(ReadBack(Found.UNKNOWN, "it is still open, and asks a question"))
    evidence = asks if left else Evidence(response="its windows closed")
    return await conclude(call, evidence, lines, disturbed, closed=not left)


def _process(window: Window) -> psutil.Process:
    if window.app_pid <= 1:
        raise unsupported("the window's process is not known", "Close it without --force.")
    return psutil.Process(window.app_pid)


async def click_dock(call: Call, automation: Automation, name: str) -> Result:
    if not call.options.allows(Route.FOREGROUND):
        raise DeskhandError(Code.FOREGROUND_REQUIRED, "a click in the Dock is the foreground", "Use launch.")
    items = await automation.dock()
    item = next((each for each in items if fold(each.name) == fold(name)), None)
    if not item or not item.app:
        raise DeskhandError(
            Code.ELEMENT_NOT_FOUND,
            f"the Dock has no item named {quote(shorten(name, 100))} that opens an installed app",
            f"Use one of: {', '.join(bare(each.name, ',') for each in items if each.app)}",
        )
    await call.guard.admit(item.app)
    await require_screen(call)
    await wait_for_rest(call, "this needs the foreground")
    # This ends any watch that would hand the focus back.
    await (await call.backend.input.seat.protect(None)).finish(put_back=False)
    before = next((window for window in await top_windows(call) if window.focused), None)
    await call.guard.wait_until_clear()
    await automation.click_dock(item)
    call.sent.record(Route.FOREGROUND)
    # A folder opens as a stack, in the Dock itself.
    async for _ in retry("its app to come to the front", 0 if item.kind == "folder" else math.inf):
        now = next((window for window in await top_windows(call) if window.focused), None)
        if now and app_names(item.app) & {*map(fold, (now.app_name, *now.aliases))}:
            moved = not before or before.id != now.id
            disturbed = {Disturbance.FOCUS, Disturbance.STACKING} if moved else set()
            evidence = Evidence(INTENDED if moved else UNCHANGED)
            return await conclude(call, evidence, await new_window_lines(call, now), disturbed)
    return await conclude(call, Evidence(UNKNOWN), [], {Disturbance.FOCUS})
