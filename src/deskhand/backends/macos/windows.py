"""The windows: the window server's list, with what each app says of its own."""

import contextlib
import dataclasses
import time
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

import AppKit
import HIServices as AX
import objc
import Quartz

from deskhand.backends.macos import ax, browser_trees, private, processes, screens
from deskhand.backends.macos.grants import ACCESSIBILITY
from deskhand.backends.macos.processes import Process
from deskhand.backends.macos.screens import Surface
from deskhand.backends.macos.threads import Threads
from deskhand.backends.macos.window_cache import AppState, WindowCache, WindowInfo
from deskhand.backends.protocols import Arrangement, Undelivered, need
from deskhand.model import Code, DeskhandError, Display, Rect, Space, Window, WindowKind, failed, unsupported

T = TypeVar("T")
_MODAL_LAYER = AppKit.NSModalPanelWindowLevel
_MENU_LAYER = AppKit.NSPopUpMenuWindowLevel
_STATUS_LAYER = AppKit.NSStatusWindowLevel
# Apps keep surfaces smaller than the first for purposes of their own. A thumbnail may be as small as the second.
_SMALLEST, _SMALLEST_THUMBNAIL = 40, 16
# macOS gives an app a window of this size while it is captured, to mark that.
_SHARING_MARK = 66, 20
# The window server's own numbers stay far below this.
_THUMBNAILS = 500_000_000
# An action lists the windows many times, and looking up every app each time would be most of its cost.
_PROCESS_SECONDS = 1.0
_TAKE_FOCUS = (WindowKind.NORMAL, WindowKind.DIALOG)


def number_of(window: Window) -> int:
    return int(window.id.removeprefix("w-"))


class MacWindows:
    def __init__(self, threads: Threads, cache: WindowCache) -> None:
        self._threads = threads
        self._cache = cache
        self._processes: dict[int, Process] = {}
        self._described = 0.0
        # From the last full listing.
        self._hidden: list[Surface] = []
        self._spaces: list[tuple[int, bool]] = []
        self._work_areas: list[Rect] = []
        self._before_maximizing: dict[str, Rect] = {}
        # By window, whether its app was hidden when it was last activated.
        self._was_hidden: dict[str, bool] = {}
        # The windows that were off the stage when they were last out of sight.
        self._off_stage: set[str] = set()

    def process(self, pid: int) -> Process:
        return self._processes.get(pid) or Process("")

    def describe(self, pid: int, name: str) -> Process:
        """For an app that may have no window."""
        if pid not in self._processes:
            self._processes[pid] = processes.describe(pid, name)
        return self._processes[pid]

    def require_on_stage(self, window: Window) -> None:
        if window.minimized and window.id in self._off_stage:
            raise failed("Stage Manager shows only a thumbnail of it", "Use snapshot, or bring it out: focus-window")

    def facts(self, window: Window) -> WindowInfo | None:
        return self._cache.of(window.pid).windows.get(number_of(window))

    def sheets(self, window: Window) -> list[ax.Element]:
        return [each.element for each in self._cache.of(window.pid).windows.values() if each.owner]

    def layers_of(self, window: Window) -> list[int]:
        """The surfaces that show as one window: its own, its popovers, and what another process draws inside it."""
        showing, claims = screens.surfaces(showing=True), self._cache.claims()
        if all(each.number != number_of(window) for each in showing):
            return []
        is_panel = bool((facts := self.facts(window)) and facts.file_panel)
        return [number_of(window)] + [
            each.number
            for each in showing
            if each.number not in claims and each.layer == 0 and each.bounds.overlap(window.bounds)
            if (facts and each.pid == window.pid) or (is_panel and self.process(each.pid).is_panel_service)
        ]

    async def windows(self) -> list[Window]:
        screens.run_main_loop()
        showing = screens.surfaces(showing=True)
        shown = {each.number for each in showing}
        hidden = [each for each in screens.surfaces(showing=False) if each.layer == 0 and each.number not in shown]
        self._hidden = [each._replace(showing=False) for each in hidden if min(each.bounds[2:]) >= _SMALLEST_THUMBNAIL]
        self._describe(showing)
        with objc.autorelease_pool():
            self._spaces = [] if private.lacking(private.FOR_SPACES) else private.spaces()
        self._work_areas = screens.work_areas()
        await self._cache.refresh(self._by_app(showing))
        return self._listed(showing)

    def now(self) -> list[Window]:
        """Without waiting for any app, so a window that has just opened may lack its kind and title."""
        showing = screens.surfaces(showing=True)
        self._describe(showing)
        return self._listed(showing, guess_focus=True)

    def _describe(self, showing: list[Surface]) -> None:
        if time.monotonic() - self._described > _PROCESS_SECONDS:
            self._processes, self._described = {}, time.monotonic()
        with objc.autorelease_pool():
            for each in (*self._hidden, *showing):
                self.describe(each.pid, each.owner)

    def _all(self, showing: list[Surface]) -> list[Surface]:
        shown = {each.number for each in showing}
        hidden = [each for each in self._hidden if each.number not in shown and self.process(each.pid).regular]
        # A menu-bar item is no window. The guard would take deskhand's own for a prompt that never closes.
        # Nor is the picture of what is being dragged, which would seem to cover the place of the drop.
        unlisted = _STATUS_LAYER, Quartz.kCGDraggingWindowLevel
        return [each for each in showing if each.layer not in unlisted and not self._is_cursor(each)] + hidden

    def _is_cursor(self, surface: Surface) -> bool:
        """To Qt, an agent cursor is a tooltip, which lies above menus."""
        return surface.layer > _MENU_LAYER and self.process(surface.pid).own

    def cursors(self) -> list[int]:
        showing = screens.surfaces(showing=True)
        self._describe(showing)
        return [each.number for each in showing if self._is_cursor(each)]

    def _by_app(self, showing: list[Surface]) -> dict[int, list[Surface]]:
        apps: defaultdict[int, list[Surface]] = defaultdict(list)
        for each in self._all(showing):
            if each.layer != _MENU_LAYER:
                apps[each.pid].append(each)
        panels = [each for pid in list(apps) if self.process(pid).is_panel_service for each in apps.pop(pid)]
        return {pid: surfaces + panels for pid, surfaces in apps.items()}

    def _listed(self, showing: list[Surface], *, guess_focus: bool = False) -> list[Window]:
        claims, front, displays = self._cache.claims(), processes.front_pid(), screens.areas().values()
        owned: list[tuple[Surface, int, WindowKind]] = []
        surfaces = self._all(showing)
        for surface in surfaces:
            pid = claims.get(surface.number, surface.pid)
            if self.process(pid).is_panel_service:
                # The inside of another app's panel, or a menu that it opened.
                hosts = (each for each in surfaces if each.number in claims and each.bounds.overlap(surface.bounds))
                if surface.layer != _MENU_LAYER or not (host := next(hosts, None)):
                    continue
                pid = claims[host.number]
            kind = self._kind(surface, pid, new=guess_focus)
            # The Dock and Notification Center each lay a clear window over the whole display.
            if kind and not (kind is WindowKind.SHELL and surface.bounds in displays):
                owned.append((surface, pid, kind))
        own = [each.number for each, pid, kind in owned if pid == front and each.showing and kind in _TAKE_FOCUS]
        reported = self._cache.of(front).focused if front else None
        ordinary = {each.number for each in showing if each.layer in (0, _MODAL_LAYER)}
        # An app's key window is its foremost, floating palettes aside.
        guessed = next((number for number in own if number in ordinary), own[0] if own else None)
        focused = reported if reported in own and not (guess_focus and reported in ordinary) else guessed
        windows = [
            (surface, self._window(surface, pid, kind, surface.number == focused)) for surface, pid, kind in owned
        ]
        return [each for surface, window in windows for each in self._staged(surface, window)]

    def _staged(self, surface: Surface, window: Window) -> list[Window]:
        """Off the stage a window counts as minimized. Its thumbnail is listed too, so that it can be painted over."""
        facts = self.facts(window)
        if not facts or not facts.frame or facts.minimized or not facts.is_off_stage(surface):
            if window.minimized:
                self._off_stage.discard(window.id)
            return [window]
        self._off_stage.add(window.id)
        own = dataclasses.replace(window, bounds=facts.frame, minimized=True, focused=False)
        thumbnail = Window(
            f"w-{_THUMBNAILS + surface.number}", window.title, window.app_name, window.pid, surface.bounds
        )
        return [own, *[dataclasses.replace(thumbnail, kind=WindowKind.SHELL, aliases=window.aliases)] * surface.showing]

    def _kind(self, surface: Surface, pid: int, *, new: bool) -> WindowKind | None:
        state, process = self._cache.of(pid), self.process(pid)
        if surface.layer == _MENU_LAYER:
            return WindowKind.POPUP
        if surface.layer == 0 and surface.bounds[2:] == _SHARING_MARK:
            return None
        # A prompt floats. It must count from its first moment, whatever its process has reported yet.
        if surface.showing and (process.own or process.regular) and surface.layer == _MODAL_LAYER:
            return WindowKind.DIALOG
        if facts := state.windows.get(surface.number):
            return WindowKind.DIALOG if facts.dialog else WindowKind.NORMAL
        if not surface.showing:
            elsewhere = {space for space, current in self._spaces if not current}
            is_elsewhere = elsewhere.intersection(state.spaces.get(surface.number, ()))
            return WindowKind.NORMAL if is_elsewhere and min(surface.bounds[2:]) >= _SMALLEST else None
        unread = not state.windows or (new and surface.number not in state.spaces)
        if surface.layer == 0 and unread and min(surface.bounds[2:]) >= _SMALLEST:
            return WindowKind.NORMAL
        # Popovers, tips and the system's own parts. deskhand's tips would be taken for prompts.
        return None if process.own else WindowKind.SHELL

    def _window(self, surface: Surface, pid: int, kind: WindowKind, focused: bool) -> Window:
        process, state = self.process(pid), self._cache.of(pid)
        facts = state.windows.get(surface.number)
        return Window(
            f"w-{surface.number}",
            (facts and facts.title) or surface.title or "",
            process.name or surface.owner,
            pid,
            surface.bounds,
            kind,
            process.aliases,
            owner=f"w-{facts.owner}" if facts and facts.owner else None,
            focused=focused,
            modal=bool(facts and facts.modal),
            minimized=bool(facts and (facts.minimized or state.hidden) and not surface.showing),
            maximized=bool(facts and facts.full_screen) or surface.bounds in self._work_areas,
            space=self._space(state, surface.number),
            is_file_chooser=bool(facts and facts.file_panel),
        )

    def _space(self, state: AppState, number: int) -> int | None:
        own, ids = state.spaces.get(number, []), [space for space, _ in self._spaces]
        return ids.index(own[0]) if len(own) == 1 and own[0] in ids else None

    async def _change(self, window: Window, change: Callable[[WindowInfo], T]) -> T:
        ACCESSIBILITY.require()
        try:
            if window.is_notice:
                raise Undelivered(f"it is only a {window.noun}")
            if not (facts := self.facts(window)):
                raise Undelivered("it is on another Space, or its app has no accessibility")
            return await self._threads.call(window.pid, window.app_name, lambda: change(facts))
        except ax.Gone:
            raise DeskhandError(Code.WINDOW_NOT_FOUND, "that window has closed", "See them: list-windows") from None
        except Undelivered as why:
            raise unsupported(f"the window cannot do that: {why}", "Use its own buttons or menus.") from None
        finally:
            self._cache.invalidate(window.pid)

    async def activate(self, window: Window) -> None:
        def bring(facts: WindowInfo) -> None:
            self._was_hidden[window.id] = _bring_out(window, facts)
            main = ax.ancestor(facts.element, AX.kAXWindowRole) or facts.element
            ax.force(main, AX.kAXMainAttribute, True)
            with contextlib.suppress(Undelivered):
                ax.perform(main, AX.kAXRaiseAction)
            to_front()

        def to_front() -> None:
            ax.force(ax.application(window.pid), AX.kAXFrontmostAttribute, True)

        if self.facts(window) or window.is_notice:
            await self._change(window, bring)
            return
        # This needs nothing of the app. But since macOS 14 it is only a request, which the front app may ignore.
        if app := AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(window.pid):
            app.activateWithOptions_(0)
        await self._threads.call(window.pid, window.app_name, to_front)

    async def put_away(self, window: Window) -> None:
        """Hide or minimize it, as it was before it was activated. Stage Manager clears its stage by itself."""
        if self._was_hidden.pop(window.id, False):
            await self._change(window, lambda _: ax.put(ax.application(window.pid), AX.kAXHiddenAttribute, True))
        elif window.id not in self._off_stage:
            await self.arrange(window, Arrangement.MINIMIZE)

    async def raise_window(self, window: Window) -> None:
        await self._change(window, lambda facts: ax.perform(facts.element, AX.kAXRaiseAction))

    async def place(self, window: Window, bounds: Rect) -> None:
        def move(facts: WindowInfo) -> None:
            with browser_trees.unanimated(window.pid):
                ax.place(facts.element, bounds)

        await self._change(window, move)

    async def arrange(self, window: Window, how: Arrangement) -> None:
        facts = self.facts(window)
        if how is Arrangement.CLOSE and window.kind is WindowKind.MENUBAR:
            if app := AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(window.pid):
                app.terminate()  # as its Quit does
        elif how is Arrangement.CLOSE:
            await self._change(window, _close)
        elif how is Arrangement.MINIMIZE:
            await self._change(window, lambda facts: ax.put(facts.element, AX.kAXMinimizedAttribute, True))
        elif window.minimized:
            self.require_on_stage(window)
            await self._change(window, lambda facts: _bring_out(window, facts))
        elif how is Arrangement.RESTORE and facts and facts.full_screen:
            await self._change(window, lambda facts: ax.put(facts.element, "AXFullScreen", False))
        elif how is Arrangement.RESTORE and window.maximized:
            inset = [-side // 8 for side in (window.bounds.width,) * 2 + (window.bounds.height,) * 2]
            await self.place(window, self._before_maximizing.pop(window.id, window.bounds.grown(*inset)))
        if how is Arrangement.MAXIMIZE and not window.maximized and (areas := screens.work_areas()):
            # The green button would make a Space of it, and take the person there.
            self._before_maximizing[window.id] = window.bounds
            await self.place(window, next((each for each in areas if each.holds(window.bounds.center)), areas[0]))

    async def displays(self) -> list[Display]:
        return screens.displays()

    async def spaces(self) -> list[Space]:
        with objc.autorelease_pool():
            found = need(None if private.lacking(private.FOR_SPACES) else private.spaces(), "a list of its Spaces")
        return [Space(index, f"Space {index + 1}", current) for index, (_, current) in enumerate(found)]


def _bring_out(window: Window, facts: WindowInfo) -> bool:
    """True if its whole app was hidden."""
    app = ax.application(window.pid)
    if hidden := bool(ax.get(app, AX.kAXHiddenAttribute)):
        ax.put(app, AX.kAXHiddenAttribute, False)
    if ax.get(facts.element, AX.kAXMinimizedAttribute):
        ax.put(facts.element, AX.kAXMinimizedAttribute, False)
    return hidden


def _close(facts: WindowInfo) -> None:
    buttons = ax.several(facts.element, AX.kAXCloseButtonAttribute, AX.kAXCancelButtonAttribute)
    if not (button := next(filter(None, buttons), None)):
        raise Undelivered("it has neither a close button nor a Cancel button")
    ax.perform(button, AX.kAXPressAction)
