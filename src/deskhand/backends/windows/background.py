"""Posted messages, which Windows' standard controls take for input wherever their window lies."""

import contextlib
import ctypes
from collections.abc import AsyncIterator, Callable, Iterator
from ctypes.wintypes import POINT

from deskhand.backends.common.input import errors
from deskhand.backends.common.input.device import Device
from deskhand.backends.common.input.held import Held
from deskhand.backends.protocols import FileDialog, InputKind, Traits, Undelivered
from deskhand.backends.windows import api, handles, keys, processes
from deskhand.backends.windows.devices import XBUTTON1, XBUTTON2, notches, units
from deskhand.backends.windows.handles import GA_ROOT, NOTEPAD_EDITOR, WM_CHAR, WM_KEYDOWN, WM_KEYUP, handle_of
from deskhand.backends.windows.threads import Threads
from deskhand.backends.windows.windows import Win32Windows
from deskhand.model import Button, Modifier, Point, Window, WindowKind

WM_MOUSEMOVE, WM_MOUSEWHEEL, WM_MOUSEHWHEEL = 0x200, 0x20A, 0x20E
WM_LBUTTONDOWN, WM_RBUTTONDOWN, WM_MBUTTONDOWN, WM_XBUTTONDOWN = 0x201, 0x204, 0x207, 0x20B
MK_LBUTTON, MK_RBUTTON, MK_SHIFT, MK_CONTROL, MK_MBUTTON, MK_XBUTTON1, MK_XBUTTON2 = 1, 2, 4, 8, 0x10, 0x20, 0x40

_EDITORS = ("edit", "richedit20w", "richedit50w", NOTEPAD_EDITOR, "scintilla")
# Other classes draw their own controls, and ask Windows where the pointer and the focus really are.
_STANDARD_CONTROLS = (*_EDITORS, "button", "static", "listbox", "syslistview32", "systreeview32", "systabcontrol32")
# The message of a press, after which come those of a release and of a second press.
_PRESSES = {
    Button.LEFT: (WM_LBUTTONDOWN, 0),
    Button.RIGHT: (WM_RBUTTONDOWN, 0),
    Button.MIDDLE: (WM_MBUTTONDOWN, 0),
    Button.BACK: (WM_XBUTTONDOWN, XBUTTON1),
    Button.FORWARD: (WM_XBUTTONDOWN, XBUTTON2),
}
_FLAGS: dict[Button | Modifier, int] = {
    Button.LEFT: MK_LBUTTON,
    Button.RIGHT: MK_RBUTTON,
    Button.MIDDLE: MK_MBUTTON,
    Button.BACK: MK_XBUTTON1,
    Button.FORWARD: MK_XBUTTON2,
    Modifier.SHIFT: MK_SHIFT,
    Modifier.CTRL: MK_CONTROL,
}
_BROWSERS = ("Chrome_WidgetWin", "MozillaWindowClass", "MozillaDialogClass")
_DOWN = 0x80
_REPLY_SECONDS = 5


def takes_messages(control: int) -> bool:
    return handles.base_class(control) in _STANDARD_CONTROLS


def _packed(low: int, high: int) -> int:
    return low & 0xFFFF | (high & 0xFFFF) << 16


def _within(control: int, point: Point) -> POINT:
    inside = POINT(*point)
    api.ScreenToClient(control, ctypes.byref(inside))
    return inside


class Posting:
    def __init__(self, threads: Threads, windows: Win32Windows) -> None:
        self.threads = threads
        self.windows = windows
        # By window, the control that is to get keys. Windows knows of a focus only in the active window.
        self._chosen: dict[int, int] = {}

    def choose(self, control: int) -> None:
        self._chosen = {window: each for window, each in self._chosen.items() if api.IsWindow(each)}
        self._chosen[api.GetAncestor(control, GA_ROOT)] = control

    def key_taker(self, window: int) -> int | None:
        controls = [each for each in handles.showing(window) if api.IsWindowEnabled(each)]
        if (focus := handles.focus_in(window)) in controls:
            self._chosen.pop(window, None)
            return focus if takes_messages(focus) else None
        if self._chosen.get(window) in controls:
            return self._chosen[window]
        editors = [each for each in controls if handles.base_class(each) in _EDITORS]
        # A lone editor has the focus only if it is what the window is for, and not its search box.
        if len(editors) == 1 and 2 * handles.outline(editors[0]).height > handles.outline(window).height:
            return editors[0]
        return None

    def traits(self, window: Window) -> Traits:
        handle = handle_of(window)
        name = handles.class_of(handle)
        if name.startswith(_BROWSERS) or not any(map(takes_messages, handles.showing(handle))):
            return Traits(name, frozenset(), 0.4, web=name.startswith(_BROWSERS))
        # The common dialog opens with its field for a name focused, and ctrl+l would leave that.
        return Traits("Win32", frozenset(InputKind), 0.15, has_tree=False, file_dialog=FileDialog(show_path=""))

    @contextlib.asynccontextmanager
    async def open_device(self, window: Window, seconds: float) -> AsyncIterator[Device]:
        processes.require_reach(window.pid, window.app_name)
        if not self.traits(window).background:
            raise Undelivered("it has no control that takes posted messages")
        yield _PostedDevice(self, window)


class _PostedDevice(Device):
    def __init__(self, posting: Posting, window: Window) -> None:
        self._posting = posting
        self._window = window
        self._handle = handle_of(window)
        self._thread = handles.thread_and_pid(self._handle)[0]
        self._pressed: int | None = None
        self._keyed: int | None = None
        self._sent = False

    async def _do(self, work: Callable[[], object]) -> None:
        await self._posting.threads.call(("posting", self._window.pid), work, self._window.app_name, 4 * _REPLY_SECONDS)

    def _post(self, control: int, message: int, first: int, second: int) -> None:
        if not api.PostMessage(control, message, first, second) and api.IsWindow(control):
            why = f"Windows refused the message (error {ctypes.get_last_error()})"
            raise errors.cannot_go_on(why, "Send the rest with --tier foreground.", pressed_any=self._sent)
        self._sent |= message != WM_MOUSEMOVE

    @contextlib.contextmanager
    def _holding(self, modifiers: list[Modifier]) -> Iterator[None]:
        """An app asks its thread which modifiers are down, and a posted key does not change the answer."""
        if not modifiers:
            yield
            handles.answers(self._handle, _REPLY_SECONDS, 2, 0.001)
            return
        ours, before = api.GetCurrentThreadId(), (ctypes.c_ubyte * 256)()
        if not api.AttachThreadInput(ours, self._thread, True) and api.IsWindow(self._handle):
            raise Undelivered("its thread cannot be told of modifiers")
        try:
            api.GetKeyboardState(before)
            during = type(before)(*before)
            for each in modifiers:
                during[keys.MODIFIERS[each].code] |= _DOWN
            api.SetKeyboardState(during)
            yield
            handles.answers(self._handle, _REPLY_SECONDS, 6, 0.005)
        finally:
            api.SetKeyboardState(before)
            api.AttachThreadInput(ours, self._thread, False)

    def _control_at(self, point: Point) -> int:
        others = self._posting.windows.now()
        if any(each.kind is WindowKind.POPUP and each.pid == self._window.pid for each in others):
            raise Undelivered("an open menu follows the real pointer")
        control = self._handle
        while (inner := api.RealChildWindowFromPoint(control, _within(control, point))) not in (None, control):
            control = inner
        if not takes_messages(control) or not api.IsWindowEnabled(control):
            raise Undelivered("what lies at that point takes no posted messages")
        return control

    async def _point(self, point: Point, message: int, held: Held, high: int = 0, up: Button | None = None) -> int:
        control = self._pressed or self._control_at(point)
        flags = sum(
            flag for each, flag in _FLAGS.items() if each is not up and each in (*held.buttons, *held.modifiers)
        )
        at = POINT(*point) if message in (WM_MOUSEWHEEL, WM_MOUSEHWHEEL) else _within(control, point)

        def work() -> None:
            with self._holding(held.modifiers):
                self._post(control, message, _packed(flags, high), _packed(at.x, at.y))

        await self._do(work)
        return control

    async def move(self, point: Point, held: Held) -> None:
        await self._point(point, WM_MOUSEMOVE, held)

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        if down and button is Button.RIGHT:
            raise Undelivered("a menu that opens in the background takes no input")
        if down and handles.is_from_forms(control := self._control_at(point)) and handles.control_at(point) != control:
            raise Undelivered("Windows Forms ignores a click on a control that is covered")
        press, which = _PRESSES[button]
        message = press + 1 if not down else press + 2 if clicks == 2 else press
        control = await self._point(point, message, held, which, None if down else button)
        self._pressed = control if down else None
        if handles.base_class(control) != "static":
            self._posting.choose(control)

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        for message, count in ((WM_MOUSEHWHEEL, dx), (WM_MOUSEWHEEL, -dy)):
            for notch in notches(count):
                await self._point(point, message, held, notch)

    def _key_taker(self) -> int:
        if not (control := self._posting.key_taker(self._handle)):
            raise Undelivered("no control that takes posted keys has the focus")
        return control

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None:
        if modifier not in _FLAGS:
            raise Undelivered(f"{modifier} works only in the foreground")

    async def key(self, key: str, down: bool, held: Held) -> None:
        found, character = keys.find(key, self._thread), keys.character(key)
        if character and character != " " and not held.modifiers:
            return await self.text(character, held) if down else None
        if not found or Modifier.ALT in found.needs:
            raise Undelivered("the keyboard's layout has no plain key for that")
        # The press may close the window or move the focus, and its release goes where it went.
        control = self._keyed = self._key_taker() if down else self._keyed or self._handle
        if Modifier.CTRL in held.modifiers and handles.base_class(control) == NOTEPAD_EDITOR:
            raise Undelivered("Notepad's shortcuts belong to its XAML frame, which takes no posted keys")

        def work() -> None:
            with self._holding([*held.modifiers, *found.needs]):
                self._post(control, WM_KEYDOWN if down else WM_KEYUP, found.code, found.details(down))

        return await self._do(work)

    async def text(self, text: str, held: Held) -> None:
        control = self._key_taker()

        def work() -> None:
            for unit in units(text):
                self._post(control, WM_CHAR, unit, 1)
            handles.answers(control, _REPLY_SECONDS, len(text) + 1)

        await self._do(work)
