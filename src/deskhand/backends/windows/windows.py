"""Top-level windows and monitors, in physical pixels: monitors of different scales share no other unit."""

from collections.abc import Callable
from ctypes import byref, sizeof
from ctypes.wintypes import DWORD, RECT, UINT

from deskhand.backends.protocols import Arrangement
from deskhand.backends.windows import api, devices, handles, processes
from deskhand.backends.windows.handles import handle_of, id_of
from deskhand.backends.windows.threads import Threads
from deskhand.model import Display, Rect, Space, Window, WindowKind

WS_POPUP, WS_CAPTION, WS_MINIMIZEBOX = 0x80000000, 0xC00000, 0x20000
WS_EX_TOPMOST, WS_EX_TRANSPARENT, WS_EX_TOOLWINDOW, WS_EX_NOACTIVATE = 0x8, 0x20, 0x80, 0x8000000
GW_OWNER, HWND_TOPMOST, HWND_NOTOPMOST = 4, -1, -2
DWMWA_EXTENDED_FRAME_BOUNDS, DWMWA_CLOAKED = 9, 14
SW_MAXIMIZE, SW_SHOWNOACTIVATE, SW_MINIMIZE, SW_SHOWMINNOACTIVE, SW_RESTORE = 3, 4, 6, 7, 9
SWP_NOSIZE, SWP_NOMOVE, SWP_NOZORDER, SWP_NOACTIVATE = 0x1, 0x2, 0x4, 0x10
WM_CLOSE = 0x10
MDT_EFFECTIVE_DPI, MONITORINFOF_PRIMARY, USER_DEFAULT_SCREEN_DPI = 0, 1, 96

_DIALOG, _MENUS = "#32770", ("#32768", "ComboLBox")
_SHELL = ("Shell_TrayWnd", "Shell_SecondaryTrayWnd", "Progman", "WorkerW")
_UNLISTED = ("tooltips_class32", "SysShadow", "SysDragImage")
# Only an Open or Save dialog has one of these views of a folder.
_FOLDER_VIEWS = ("SHELLDLL_DefView", "DUIViewWndClassName")
_THICKEST_BORDER = 32
# The id of the field in Explorer's Run dialog, whose title depends on the language.
_RUN_FIELD = 12298
_SHOW = {Arrangement.MINIMIZE: SW_SHOWMINNOACTIVE, Arrangement.MAXIMIZE: SW_MAXIMIZE}


def _bounds(handle: int) -> Rect:
    box = RECT()
    failed = api.DwmGetWindowAttribute(handle, DWMWA_EXTENDED_FRAME_BOUNDS, byref(box), sizeof(box))
    return handles.outline(handle) if failed else handles.rect(box)


def _is_cloaked(handle: int) -> bool:
    """As those on other virtual desktops are, and suspended Store apps."""
    cloaked = DWORD()
    api.DwmGetWindowAttribute(handle, DWMWA_CLOAKED, byref(cloaked), sizeof(cloaked))
    return bool(cloaked.value)


def _is_border(handle: int, owner: int | None) -> bool:
    """Office, Visual Studio and many WPF apps draw a glow round a window with a thin pop-up along each side."""
    if not owner:
        return False
    box, framed = handles.outline(handle), _bounds(owner)
    is_upright = box.width <= _THICKEST_BORDER and 2 * box.height > framed.height
    is_level = box.height <= _THICKEST_BORDER and 2 * box.width > framed.width
    return (is_upright or is_level) and not framed.holds(box.center)


def _kind(handle: int, name: str, owner: int | None) -> WindowKind | None:
    style, extended = handles.style(handle), handles.style(handle, handles.GWL_EXSTYLE)
    if name in _UNLISTED or "ToolTip" in name or extended & WS_EX_TRANSPARENT:
        return None
    if name in _MENUS or name in _SHELL:
        return WindowKind.POPUP if name in _MENUS else WindowKind.SHELL
    if style & WS_CAPTION != WS_CAPTION and extended & (WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE):
        if _is_border(handle, owner):
            return None
        # An app's permanent helper would otherwise count as a menu that never closes.
        return WindowKind.POPUP if style & WS_POPUP and (owner or extended & WS_EX_TOPMOST) else WindowKind.SHELL
    alone = name == _DIALOG or extended & WS_EX_TOPMOST
    return WindowKind.DIALOG if owner or (alone and not style & WS_MINIMIZEBOX) else WindowKind.NORMAL


class Win32Windows:
    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        # A minimized window lies far off the screen, and a minimized Store app leaves its frame.
        self._last: dict[str, Window] = {}

    def now(self) -> list[Window]:
        front, listed = api.GetForegroundWindow(), handles.showing()
        if front and front not in listed and api.IsWindowVisible(front):  # EnumWindows omits Start and Search
            listed.insert(0, front)
        found = [window for handle in listed if (window := self._describe(handle, front))]
        self._last = {window.id: window for window in found}
        return found

    async def windows(self) -> list[Window]:
        return self.now()

    def _describe(self, handle: int, front: int | None) -> Window | None:
        name, owner, bounds = handles.class_of(handle), api.GetWindow(handle, GW_OWNER), _bounds(handle)
        owner = owner if owner and api.IsWindowVisible(owner) and handles.outline(owner).width else None
        kind, pid = _kind(handle, name, owner), handles.thread_and_pid(handle)[1]
        if not kind or not pid or min(bounds[2:]) <= 1 or _is_cloaked(handle):
            return None
        minimized, last = bool(api.IsIconic(handle)), self._last.get(id_of(handle))
        if name == "ApplicationFrameWindow":  # one process draws the frames of all Store apps
            inside = {handles.thread_and_pid(child)[1] for child in handles.showing(handle)} - {pid}
            pid = inside.pop() if inside else last.pid if last else pid
        app_name, *aliases = processes.names(pid)
        if name == "ConsoleWindowClass":  # it claims the pid of whatever runs in it
            aliases.append("conhost")
        elif name == _DIALOG and api.GetDlgItem(handle, _RUN_FIELD):
            aliases.append("run-dialog")
        return Window(
            id_of(handle),
            handles.title(handle),
            app_name,
            pid,
            last.bounds if minimized and last else bounds,
            kind,
            tuple(aliases),
            owner=id_of(owner) if owner else None,
            focused=handle == front,
            modal=kind is WindowKind.DIALOG and bool(owner) and not api.IsWindowEnabled(owner),
            minimized=minimized,
            maximized=bool(api.IsZoomed(handle)),
            space=0,
            is_file_chooser=name == _DIALOG
            and any(handles.class_of(child) in _FOLDER_VIEWS for child in handles.showing(handle)),
        )

    async def _change(self, window: Window, work: Callable[[int], object]) -> None:
        """These calls wait for the window's thread."""
        processes.require_reach(window.pid, window.app_name)
        await self._threads.call(("frame", window.pid), lambda: work(handle_of(window)), window.app_name, 3)

    async def activate(self, window: Window) -> None:
        def work() -> None:
            if api.IsIconic(handle):
                api.ShowWindow(handle, SW_RESTORE)
            if not api.SetForegroundWindow(handle):
                # Windows grants the foreground to the process that made the last input.
                devices.send([devices.mouse_event(devices.MOUSEEVENTF_MOVE)])
                api.SetForegroundWindow(handle)

        handle = handle_of(window)  # the person's own window may be elevated, and must get the focus back
        await self._threads.call(("frame", window.pid), work, window.app_name, 3)

    async def raise_window(self, window: Window) -> None:
        def work(handle: int) -> None:
            # HWND_TOP is only for a process that may take the foreground. Any may go by way of the topmost windows.
            stays_on_top = handles.style(handle, handles.GWL_EXSTYLE) & WS_EX_TOPMOST
            for place in [HWND_TOPMOST] if stays_on_top else [HWND_TOPMOST, HWND_NOTOPMOST]:
                api.SetWindowPos(handle, place, 0, 0, 0, 0, SWP_NOMOVE | SWP_NOSIZE | SWP_NOACTIVATE)

        await self._change(window, work)

    async def place(self, window: Window, bounds: Rect) -> None:
        def work(handle: int) -> None:
            if api.IsIconic(handle) or api.IsZoomed(handle):
                api.ShowWindow(handle, SW_SHOWNOACTIVATE)
            # A window that comes to a monitor of another scale resizes itself, and its border changes.
            for _ in range(2):
                seen, whole = _bounds(handle), handles.outline(handle)
                border = seen.x - whole.x, whole.right - seen.right, seen.y - whole.y, whole.bottom - seen.bottom
                if seen != bounds:
                    api.SetWindowPos(handle, None, *bounds.grown(*border), SWP_NOZORDER | SWP_NOACTIVATE)

        await self._change(window, work)

    async def arrange(self, window: Window, how: Arrangement) -> None:
        if how is Arrangement.CLOSE:
            return await self._change(window, lambda handle: api.PostMessage(handle, WM_CLOSE, 0, 0))
        state = _SHOW.get(how, SW_SHOWNOACTIVATE)
        if how is Arrangement.MINIMIZE and api.GetForegroundWindow() == handle_of(window):
            state = SW_MINIMIZE  # or it would keep the keyboard while it is out of sight
        return await self._change(window, lambda handle: api.ShowWindow(handle, state))

    async def displays(self) -> list[Display]:
        found: list[Display] = []

        def add(monitor: int, *_: object) -> bool:
            facts, across, down = api.MONITORINFO(sizeof(api.MONITORINFO)), UINT(), UINT()
            api.GetMonitorInfo(monitor, byref(facts))
            api.GetDpiForMonitor(monitor, MDT_EFFECTIVE_DPI, byref(across), byref(down))
            scale, primary = across.value / USER_DEFAULT_SCREEN_DPI, bool(facts.dwFlags & MONITORINFOF_PRIMARY)
            found.append(Display(str(len(found) + 1), handles.rect(facts.rcMonitor), scale or 1.0, primary))
            return True

        api.EnumDisplayMonitors(None, None, api.EachMonitor(add), 0)
        return found

    async def spaces(self) -> list[Space]:
        """Windows has no public way to list its virtual desktops."""
        return [Space(0, "this desktop", True)]
