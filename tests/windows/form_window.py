"""The test form as a real window on a thread of its own. One control draws the model, and three are Windows' own."""

import contextlib
import ctypes
import threading
import uuid
from ctypes import byref, c_ssize_t, c_void_p, wintypes
from unittest import mock

from deskhand.backends.windows import com
from deskhand.model.geometry import Point, Rect
from tests.support.form_model import BLUE, COLOURS, FormModel, Widget
from tests.windows import fake_com
from tests.windows.fake_uia import Automation, Provider
from tests.windows.metadata import constant as c

user32, gdi32 = ctypes.WinDLL("user32"), ctypes.WinDLL("gdi32")
Procedure = ctypes.WINFUNCTYPE(c_ssize_t, c_void_p, wintypes.UINT, wintypes.WPARAM, wintypes.LPARAM)
user32.DefWindowProcW.argtypes = Procedure._argtypes_
user32.SetWindowLongPtrW.argtypes = c_void_p, ctypes.c_int, Procedure
user32.CreateWindowExW.argtypes = [
    wintypes.DWORD,
    *[wintypes.LPCWSTR] * 2,
    wintypes.DWORD,
    *[ctypes.c_int] * 4,
    *[c_void_p] * 4,
]
_MESSAGES = """WM_COMMAND WM_MENUCOMMAND WM_INITMENU WM_DESTROY WM_WINDOWPOSCHANGED WM_SETFOCUS WM_PAINT WM_MOUSEMOVE
    WM_LBUTTONDOWN WM_LBUTTONDBLCLK WM_LBUTTONUP WM_MOUSEWHEEL WM_KEYDOWN WM_KEYUP WM_CHAR WM_APP
    WM_GETOBJECT BM_CLICK"""
_NAMES = {c(name): name for name in _MESSAGES.split()}
_KEYS = {c("VK_CONTROL"): "Control_L", c("VK_BACK"): "BackSpace", c("VK_RETURN"): "Return"}
_EDIT, _BUTTON, _COMBO, _MARK, _DEEP, _GREY = range(101, 107)

FORMS_BUTTON = "WindowsForms10.BUTTON.app.0.141b42a_r6_ad1"


class _Class(ctypes.Structure):
    _fields_ = (
        *(("style", wintypes.UINT), ("procedure", c_void_p), ("extra", ctypes.c_int * 2), ("handles", c_void_p * 5)),
        ("name", wintypes.LPCWSTR),
    )


def registered(name):
    """A window class that has nothing but its name, unless Windows has one of that name."""
    if name not in ("Static", "Button", "Edit", "ComboBox"):
        user32.RegisterClassW(byref(_Class(procedure=ctypes.cast(user32.DefWindowProcW, c_void_p), name=name)))
    return name


def window_at(point):
    return user32.WindowFromPoint(wintypes.POINT(*point))


class FormWindow:
    """`frame` and `surface` are the classes of the window, and of the control that draws the model."""

    def __init__(self, log, frame="Static", surface="Button", **options):
        self._classes, self._jobs = (registered(frame), registered(surface)), []
        self._is_packet = self.is_woken = False
        self.model = FormModel(log, "Form fake", **options)
        self._procedures = [Procedure(self._on_frame), Procedure(self._on_surface)]
        self._units, self._ready = b"", threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        assert self._ready.wait(60)

    def _child(self, kind, style, box, number=0):
        style |= c("WS_CHILD") | c("WS_VISIBLE") | c("WS_CLIPSIBLINGS")
        return user32.CreateWindowExW(0, kind, "", style, *box, self.handle, number, None, None)

    def _own(self, widget, kind, style, number):
        widget.handle = self._child(
            kind, style, widget.box._replace(height=100) if kind == "ComboBox" else widget.box, number
        )
        return self.model.root.add(widget)

    def call(self, work):
        """On the window's own thread."""
        self._jobs.append(work)
        return user32.SendMessageW(self.handle, c("WM_APP"), 0, 0)

    def popup(self, box, extended=0):
        """A window with no frame that this one owns."""
        style, extended = c("WS_POPUP"), c("WS_EX_TOOLWINDOW") | extended
        made = self.call(
            lambda: user32.CreateWindowExW(extended, "Static", "", style, *box, self.handle, 0, None, None)
        )
        user32.ShowWindow(made, c("SW_SHOWNOACTIVATE"))
        return made

    def forms_button(self, widget):
        """As Windows Forms has it: drawn by its owner, deaf to BN_CLICKED, and not clicked while it is covered."""

        def procedure(window, message, first, second):
            name = _NAMES.get(message)
            if name == "BM_CLICK" or (name == "WM_LBUTTONUP" and window_at(self.model.place(widget).center) == window):
                widget.does()
            return user32.DefWindowProcW(window, message, first, second)

        def make():
            self._own(widget, registered(FORMS_BUTTON), c("BS_OWNERDRAW"), 0)
            user32.SetWindowLongPtrW(widget.handle, c("GWLP_WNDPROC"), self._procedures[-1])
            return user32.SetWindowPos(
                widget.handle, 0, 0, 0, 0, 0, c("SWP_NOSIZE") | c("SWP_NOMOVE") | c("SWP_NOACTIVATE")
            )

        self._procedures.append(Procedure(procedure))
        self.call(make)

    def _menu(self):
        bar, file, more = user32.CreateMenu(), user32.CreatePopupMenu(), user32.CreatePopupMenu()
        user32.AppendMenuW(more, 0, _DEEP, "&Deep")
        user32.AppendMenuW(file, 0, _MARK, "&Mark\tCtrl+M")
        user32.AppendMenuW(file, c("MF_SEPARATOR"), 0, None)
        user32.AppendMenuW(file, c("MF_GRAYED") | c("MF_CHECKED"), _GREY, "This && that")
        user32.AppendMenuW(file, c("MF_POPUP"), more, "Mo&re")
        user32.AppendMenuW(bar, c("MF_POPUP"), file, "&File")
        return bar

    def _run(self):
        model = self.model
        self.handle = model.root.handle = user32.CreateWindowExW(
            0,
            self._classes[0],
            model.title,
            c("WS_OVERLAPPEDWINDOW"),
            100,
            80,
            660,
            590,
            None,
            self._menu(),
            None,
            None,
        )
        options = [Widget("option", name) for name in COLOURS]
        self.edit = self._own(Widget("area", "Memo", Rect(530, 40, 100, 50), ""), "Edit", c("ES_MULTILINE"), _EDIT)
        self._own(Widget("button", "Native", Rect(530, 100, 100, 24)), "Button", 0, _BUTTON)
        shade = Widget("choice", "Shade", Rect(530, 130, 100, 24), "", "shade", children=options)
        self.shade = self._own(shade, "ComboBox", c("CBS_DROPDOWNLIST"), _COMBO)
        for name in COLOURS:
            user32.SendMessageW(shade.handle, c("CB_ADDSTRING"), 0, name)
        self.surface = self._child(self._classes[1], 0, Rect(0, 0, 2000, 2000))
        for window, procedure in zip((self.handle, self.surface), self._procedures, strict=True):
            user32.SetWindowLongPtrW(window, c("GWLP_WNDPROC"), procedure)
        model.menubar.box, model.menubar.children[0].box = Rect(0, -18, 600, 18), Rect(0, -18, 40, 18)
        model.listeners.append(
            lambda widget: user32.NotifyWinEvent(
                c("EVENT_OBJECT_VALUECHANGE"), self.handle, c("OBJID_CLIENT"), widget.number
            )
        )
        user32.ShowWindow(self.handle, c("SW_SHOWNOACTIVATE"))
        self._placed()
        self._ready.set()
        message = byref(wintypes.MSG())
        while user32.GetMessageW(message, None, 0, 0) > 0:
            user32.TranslateMessage(message)
            user32.DispatchMessageW(message)

    def _placed(self):
        corner, box = wintypes.POINT(), wintypes.RECT()
        user32.ClientToScreen(self.handle, byref(corner))
        user32.GetClientRect(self.handle, byref(box))
        self.model.bounds = Rect(corner.x, corner.y, box.right, box.bottom)

    def _on_frame(self, window, message, first, second):
        match _NAMES.get(message):
            case "WM_WINDOWPOSCHANGED":
                self._placed()
            case "WM_SETFOCUS":
                user32.SetFocus(self.surface)
            case "WM_DESTROY":
                user32.PostQuitMessage(0)
            case "WM_COMMAND":
                self._command(first & 0xFFFF, first >> 16)
            case "WM_MENUCOMMAND":
                self.model.report("by position", user32.GetMenuItemID(c_void_p(second), first) == _DEEP)
            case "WM_APP":
                return self._jobs.pop()()
            case "WM_INITMENU":
                self.model.report("menus prepared")
        return user32.DefWindowProcW(window, message, first, second)

    def _command(self, number, what):
        if number == _EDIT and what == c("EN_CHANGE"):
            text = ctypes.create_unicode_buffer(1000)
            user32.GetWindowTextW(self.edit.handle, text, len(text))
            self.edit.value = text.value
            self.model.report("memo", text.value)
        elif number == _COMBO and what == c("CBN_SELCHANGE"):
            self.model.set(self.shade, COLOURS[user32.SendMessageW(self.shade.handle, c("CB_GETCURSEL"), 0, 0)])
        elif event := {_BUTTON: "native", _MARK: "menu", _DEEP: "deep", _GREY: "grey"}.get(number):
            self.model.report(event)

    def _on_surface(self, window, message, first, second):
        model, name = self.model, _NAMES.get(message)
        given = Point(ctypes.c_short(second).value, ctypes.c_short(second >> 16).value)
        point = Point(given.x + model.bounds.x, given.y + model.bounds.y)
        match name:
            case "WM_PAINT":
                self._paint()
            case "WM_MOUSEMOVE":
                model.move(point)
            case "WM_LBUTTONDOWN" | "WM_LBUTTONDBLCLK" | "WM_LBUTTONUP":
                clicks = 1 + (name == "WM_LBUTTONDBLCLK")
                model.button(point, name != "WM_LBUTTONUP", 1, clicks, bool(first & c("MK_CONTROL")))
            case "WM_MOUSEWHEEL":
                model.wheel(given, -3 * ctypes.c_short(first >> 16).value // 120)
            case "WM_GETOBJECT" if second == 1:
                self.is_woken = True
            case "WM_KEYDOWN" if first == c("VK_PACKET"):
                self._is_packet = True
            case "WM_CHAR" if self._is_packet and self._classes[1] == "RichEditD2DPT" and model.focus.value:
                # Windows 11's Notepad gets round to injected characters late, and takes one for another.
                self._is_packet = False
                model.text(model.focus.value[-1])
            case "WM_KEYDOWN" | "WM_KEYUP":
                ctrl = bool(user32.GetKeyState(c("VK_CONTROL")) & 0x8000)
                model.key(_KEYS.get(first) or chr(first).lower(), name == "WM_KEYDOWN", ctrl)
            case "WM_CHAR" if first >= 32:
                self._units += first.to_bytes(2, "little")
                if not 0xD800 <= first < 0xDC00:
                    text, self._units = self._units.decode("utf-16-le"), b""
                    model.text(text)
            case _:
                return user32.DefWindowProcW(window, message, first, second)
        return 0

    def _paint(self):
        painting = ctypes.create_string_buffer(128)
        canvas = user32.BeginPaint(self.surface, painting)
        for box, colour in ((Rect(0, 0, 2000, 2000), (255, 255, 255)), (self.model.pad.box, BLUE)):
            brush = gdi32.CreateSolidBrush(int.from_bytes(bytes(colour), "little"))
            user32.FillRect(canvas, byref(wintypes.RECT(*box.corners)), brush)
            gdi32.DeleteObject(brush)
        user32.EndPaint(self.surface, painting)

    def close(self):
        user32.PostMessageW(self.handle, c("WM_CLOSE"), 0, 0)
        self._thread.join(60)


@contextlib.contextmanager
def faked_form(log, rows=200, frame="Static", surface="Button", **behaviour):
    """The window, and the provider that the back end finds in the place of UI Automation."""
    form = FormWindow(log, frame, surface, rows=rows)
    provider = Provider(form.model, **behaviour)
    if frame.startswith("Chrome_WidgetWin"):
        provider.is_awake = lambda: form.is_woken
    fake_com.faults.clear()
    automation, real = Automation(provider), com.CoCreateInstance

    def create(class_id, *rest):
        return (
            automation.create_instance(*rest)
            if class_id == uuid.UUID(c("CUIAutomation8")).bytes_le
            else real(class_id, *rest)
        )

    try:
        with mock.patch.object(com, "CoCreateInstance", create):
            yield form, provider
    finally:
        form.close()
    assert fake_com.faults == []
