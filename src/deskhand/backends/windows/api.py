"""The Win32 functions and structures that this back end uses, under Microsoft's names."""

import ctypes
from ctypes import c_int, c_short, c_size_t, c_ssize_t, c_void_p
from ctypes.wintypes import (
    BOOL,
    DWORD,
    HANDLE,
    HWND,
    LONG,
    LPARAM,
    LPCWSTR,
    LPWSTR,
    POINT,
    RECT,
    UINT,
    WCHAR,
    WORD,
    WPARAM,
)

from deskhand.system.win32 import Library


class GUITHREADINFO(ctypes.Structure):
    _fields_ = (
        *(("cbSize", DWORD), ("flags", DWORD), ("hwndActive", HWND), ("hwndFocus", HWND), ("hwndCapture", HWND)),
        *(("hwndMenuOwner", HWND), ("hwndMoveSize", HWND), ("hwndCaret", HWND), ("rcCaret", RECT)),
    )


class MONITORINFO(ctypes.Structure):
    _fields_ = (("cbSize", DWORD), ("rcMonitor", RECT), ("rcWork", RECT), ("dwFlags", DWORD))


class MENUINFO(ctypes.Structure):
    _fields_ = (
        *(("cbSize", DWORD), ("fMask", DWORD), ("dwStyle", DWORD), ("cyMax", UINT), ("hbrBack", HANDLE)),
        *(("dwContextHelpID", DWORD), ("dwMenuData", c_size_t)),
    )


class MENUITEMINFOW(ctypes.Structure):
    _fields_ = (
        *(("cbSize", UINT), ("fMask", UINT), ("fType", UINT), ("fState", UINT), ("wID", UINT), ("hSubMenu", HANDLE)),
        *(("hbmpChecked", HANDLE), ("hbmpUnchecked", HANDLE), ("dwItemData", c_size_t), ("dwTypeData", c_void_p)),
        *(("cch", UINT), ("hbmpItem", HANDLE)),
    )


class MOUSEINPUT(ctypes.Structure):
    _fields_ = (
        *(("dx", LONG), ("dy", LONG), ("mouseData", DWORD), ("dwFlags", DWORD)),
        *(("time", DWORD), ("dwExtraInfo", c_size_t)),
    )


class KEYBDINPUT(ctypes.Structure):
    _fields_ = (("wVk", WORD), ("wScan", WORD), ("dwFlags", DWORD), ("time", DWORD), ("dwExtraInfo", c_size_t))


class _Event(ctypes.Union):
    _fields_ = (("mi", MOUSEINPUT), ("ki", KEYBDINPUT))


class INPUT(ctypes.Structure):
    _fields_ = (("type", DWORD), ("Anonymous", _Event))


class KBDLLHOOKSTRUCT(ctypes.Structure):
    _fields_ = (("vkCode", DWORD), ("scanCode", DWORD), ("flags", DWORD), ("time", DWORD), ("dwExtraInfo", c_size_t))


class MSLLHOOKSTRUCT(ctypes.Structure):
    _fields_ = (("pt", POINT), ("mouseData", DWORD), ("flags", DWORD), ("time", DWORD), ("dwExtraInfo", c_size_t))


class LASTINPUTINFO(ctypes.Structure):
    _fields_ = (("cbSize", UINT), ("dwTime", DWORD))


EachWindow = ctypes.WINFUNCTYPE(BOOL, HWND, LPARAM)
EachMonitor = ctypes.WINFUNCTYPE(BOOL, HANDLE, HANDLE, c_void_p, LPARAM)
OnInput = ctypes.WINFUNCTYPE(c_ssize_t, c_int, WPARAM, LPARAM)
OnEvent = ctypes.WINFUNCTYPE(None, HANDLE, DWORD, HWND, LONG, LONG, DWORD, DWORD)

_user, _kernel, _dwm, _scaling = Library("user32"), Library("kernel32"), Library("dwmapi"), Library("shcore")

# Windows and monitors
EnumWindows = _user("EnumWindows", BOOL, EachWindow, LPARAM)
EnumChildWindows = _user("EnumChildWindows", BOOL, HWND, EachWindow, LPARAM)
IsWindow = _user("IsWindow", BOOL, HWND)
IsWindowVisible = _user("IsWindowVisible", BOOL, HWND)
IsWindowEnabled = _user("IsWindowEnabled", BOOL, HWND)
IsIconic = _user("IsIconic", BOOL, HWND)
IsZoomed = _user("IsZoomed", BOOL, HWND)
GetWindow = _user("GetWindow", HWND, HWND, UINT)
GetAncestor = _user("GetAncestor", HWND, HWND, UINT)
GetDlgItem = _user("GetDlgItem", HWND, HWND, c_int)
GetDlgCtrlID = _user("GetDlgCtrlID", c_int, HWND)
GetWindowLong = _user("GetWindowLongW", LONG, HWND, c_int)
GetWindowRect = _user("GetWindowRect", BOOL, HWND, c_void_p)
GetWindowThreadProcessId = _user("GetWindowThreadProcessId", DWORD, HWND, c_void_p)
GetClassName = _user("GetClassNameW", c_int, HWND, LPWSTR, c_int)
RealGetWindowClass = _user("RealGetWindowClassW", UINT, HWND, LPWSTR, UINT)
InternalGetWindowText = _user("InternalGetWindowText", c_int, HWND, LPWSTR, c_int)
RealChildWindowFromPoint = _user("RealChildWindowFromPoint", HWND, HWND, POINT)
WindowFromPoint = _user("WindowFromPoint", HWND, POINT)
ScreenToClient = _user("ScreenToClient", BOOL, HWND, c_void_p)
GetForegroundWindow = _user("GetForegroundWindow", HWND)
SetForegroundWindow = _user("SetForegroundWindow", BOOL, HWND)
SetWindowPos = _user("SetWindowPos", BOOL, HWND, HWND, c_int, c_int, c_int, c_int, UINT)
ShowWindow = _user("ShowWindow", BOOL, HWND, c_int)
CreateWindowEx = _user("CreateWindowExW", HWND, DWORD, LPCWSTR, LPCWSTR, DWORD, *[c_int] * 4, *[c_void_p] * 4)
DestroyWindow = _user("DestroyWindow", BOOL, HWND)
DwmGetWindowAttribute = _dwm("DwmGetWindowAttribute", LONG, HWND, DWORD, c_void_p, DWORD)
EnumDisplayMonitors = _user("EnumDisplayMonitors", BOOL, HANDLE, c_void_p, EachMonitor, LPARAM)
GetMonitorInfo = _user("GetMonitorInfoW", BOOL, HANDLE, c_void_p)
GetDpiForMonitor = _scaling("GetDpiForMonitor", LONG, HANDLE, c_int, c_void_p, c_void_p)
GetSystemMetrics = _user("GetSystemMetrics", c_int, c_int)
SetProcessDpiAwarenessContext = _user("SetProcessDpiAwarenessContext", BOOL, HANDLE)
SetThreadDpiAwarenessContext = _user("SetThreadDpiAwarenessContext", HANDLE, HANDLE)

# Menus
GetMenu = _user("GetMenu", HANDLE, HWND)
GetMenuInfo = _user("GetMenuInfo", BOOL, HANDLE, c_void_p)
GetMenuItemCount = _user("GetMenuItemCount", c_int, HANDLE)
GetMenuItemInfo = _user("GetMenuItemInfoW", BOOL, HANDLE, UINT, BOOL, c_void_p)

# Messages and hooks
PostMessage = _user("PostMessageW", BOOL, HWND, UINT, WPARAM, LPARAM)
PostThreadMessage = _user("PostThreadMessageW", BOOL, DWORD, UINT, WPARAM, LPARAM)
SendMessageTimeout = _user("SendMessageTimeoutW", c_ssize_t, HWND, UINT, WPARAM, LPARAM, UINT, UINT, c_void_p)
GetMessage = _user("GetMessageW", BOOL, c_void_p, HWND, UINT, UINT)
PeekMessage = _user("PeekMessageW", BOOL, c_void_p, HWND, UINT, UINT, UINT)
SetWindowsHookEx = _user("SetWindowsHookExW", HANDLE, c_int, OnInput, HANDLE, DWORD)
UnhookWindowsHookEx = _user("UnhookWindowsHookEx", BOOL, HANDLE)
CallNextHookEx = _user("CallNextHookEx", c_ssize_t, HANDLE, c_int, WPARAM, LPARAM)
SetWinEventHook = _user("SetWinEventHook", HANDLE, DWORD, DWORD, HANDLE, OnEvent, DWORD, DWORD, DWORD)
UnhookWinEvent = _user("UnhookWinEvent", BOOL, HANDLE)
GetModuleHandle = _kernel("GetModuleHandleW", HANDLE, LPCWSTR)
GetCurrentThreadId = _kernel("GetCurrentThreadId", DWORD)

# Keys and the pointer
SendInput = _user("SendInput", UINT, UINT, c_void_p, c_int)
GetCursorPos = _user("GetCursorPos", BOOL, c_void_p)
SetCursorPos = _user("SetCursorPos", BOOL, c_int, c_int)
GetDoubleClickTime = _user("GetDoubleClickTime", UINT)
GetAsyncKeyState = _user("GetAsyncKeyState", c_short, c_int)
GetKeyboardState = _user("GetKeyboardState", BOOL, c_void_p)
SetKeyboardState = _user("SetKeyboardState", BOOL, c_void_p)
GetKeyboardLayout = _user("GetKeyboardLayout", HANDLE, DWORD)
VkKeyScanEx = _user("VkKeyScanExW", c_short, WCHAR, HANDLE)
MapVirtualKey = _user("MapVirtualKeyW", UINT, UINT, UINT)
AttachThreadInput = _user("AttachThreadInput", BOOL, DWORD, DWORD, BOOL)
GetGUIThreadInfo = _user("GetGUIThreadInfo", BOOL, DWORD, c_void_p)
GetLastInputInfo = _user("GetLastInputInfo", BOOL, c_void_p)
GetTickCount = _kernel("GetTickCount", DWORD)

# Desktops
OpenInputDesktop = _user("OpenInputDesktop", HANDLE, DWORD, BOOL, DWORD)
CloseDesktop = _user("CloseDesktop", BOOL, HANDLE)
GetThreadDesktop = _user("GetThreadDesktop", HANDLE, DWORD)
GetUserObjectInformation = _user("GetUserObjectInformationW", BOOL, HANDLE, c_int, c_void_p, DWORD, c_void_p)

# The clipboard
OpenClipboard = _user("OpenClipboard", BOOL, HWND)
CloseClipboard = _user("CloseClipboard", BOOL)
EmptyClipboard = _user("EmptyClipboard", BOOL)
GetClipboardData = _user("GetClipboardData", HANDLE, UINT)
SetClipboardData = _user("SetClipboardData", HANDLE, UINT, HANDLE)
RegisterClipboardFormat = _user("RegisterClipboardFormatW", UINT, LPCWSTR)
EnumClipboardFormats = _user("EnumClipboardFormats", UINT, UINT)
GetClipboardOwner = _user("GetClipboardOwner", HWND)
GetClipboardSequenceNumber = _user("GetClipboardSequenceNumber", DWORD)
GlobalAlloc = _kernel("GlobalAlloc", HANDLE, UINT, c_size_t)
GlobalFree = _kernel("GlobalFree", HANDLE, HANDLE)
GlobalLock = _kernel("GlobalLock", c_void_p, HANDLE)
GlobalUnlock = _kernel("GlobalUnlock", BOOL, HANDLE)
GlobalSize = _kernel("GlobalSize", c_size_t, HANDLE)
