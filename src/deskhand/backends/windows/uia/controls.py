"""Windows' standard controls, where their own messages do better than UI Automation's stand-ins for them.

Its Invoke on a button waits for the dialog that this opens, and holds up all reads meanwhile. Its SetValue empties
an editor's undo and clears its mark of unsaved changes. Its Select in a combo box does not tell the app.
"""

import ctypes
import re
from ctypes.wintypes import DWORD

from deskhand.backends.protocols import TextState, Undelivered
from deskhand.backends.windows import api, com, handles
from deskhand.backends.windows.threads import not_responding
from deskhand.backends.windows.uia.text import plain

WM_GETTEXT, WM_GETTEXTLENGTH = 0xD, 0xE
EM_GETSEL, EM_SETSEL, EM_SCROLLCARET, EM_REPLACESEL = 0xB0, 0xB1, 0xB7, 0xC2
CB_SETCURSEL, CBN_SELCHANGE, CBN_SELENDOK = 0x14E, 1, 9
DM_GETDEFID, DC_HASDEFID, BN_CLICKED, BM_CLICK = 0x400, 0x534B, 0, 0xF5
BS_PUSHBUTTON, BS_DEFPUSHBUTTON, BS_TYPEMASK, ES_READONLY, GA_PARENT = 0, 1, 0xF, 0x800, 1


def _send(control: int, message: int, first: int = 0, second: int = 0) -> int:
    if (answer := handles.send(control, message, first, second)) is not None:
        return answer
    if api.IsWindow(control):
        raise not_responding("the app")
    raise Undelivered("it has gone")


def _notify(control: int, what: int) -> None:
    number = api.GetDlgCtrlID(control) & 0xFFFF
    if not api.PostMessage(api.GetAncestor(control, GA_PARENT), handles.WM_COMMAND, number | what << 16, control):
        raise Undelivered("Windows refused the message")


def is_a(control: int, name: str) -> bool:
    return bool(control) and handles.base_class(control) == name


def is_push_button(control: int) -> bool:
    return is_a(control, "button") and handles.style(control) & BS_TYPEMASK in (BS_PUSHBUTTON, BS_DEFPUSHBUTTON)


def push(button: int) -> None:
    if not api.IsWindowEnabled(button):
        raise Undelivered("it is disabled")
    _notify(button, BN_CLICKED)


def click_in_forms(button: int) -> None:
    """Windows Forms draws its buttons itself and ignores BN_CLICKED. To this message it clicks with no pointer."""
    if not api.IsWindowEnabled(button):
        raise Undelivered("it is disabled")
    if not api.PostMessage(button, BM_CLICK, 0, 0):
        raise Undelivered("Windows refused the message")


def accept(dialog: int) -> None:
    answer = _send(dialog, DM_GETDEFID) if handles.class_of(dialog) == "#32770" else 0
    if answer >> 16 & 0xFFFF != DC_HASDEFID or not (button := api.GetDlgItem(dialog, answer & 0xFFFF)):
        raise Undelivered("it names no default button")
    push(button)


def choose(combo: int, index: int) -> None:
    _send(combo, CB_SETCURSEL, index)
    for what in (CBN_SELENDOK, CBN_SELCHANGE):
        _notify(combo, what)


def length(edit: int) -> int:
    return _send(edit, WM_GETTEXTLENGTH)


def _units(edit: int) -> bytes:
    buffer = ctypes.create_unicode_buffer(length(edit) + 1)
    return ctypes.string_at(buffer, 2 * _send(edit, WM_GETTEXT, len(buffer), ctypes.addressof(buffer)))


def text(edit: int) -> TextState:
    units, ends = _units(edit), (DWORD(), DWORD())
    _send(edit, EM_GETSEL, *map(ctypes.addressof, ends))
    start, end = (len(plain(com.from_utf16(units[: 2 * each.value]))) for each in ends)
    return TextState(plain(com.from_utf16(units)), start, end)


def select(edit: int, start: int, end: int) -> None:
    if (start, end) != (0, -1):
        characters = re.findall(r"\r\n|.", com.from_utf16(_units(edit)), re.DOTALL)
        start, end = (len(com.utf16("".join(characters[: None if at < 0 else at]))) // 2 for at in (start, end))
    _send(edit, EM_SETSEL, start, end)


def replace_selection(edit: int, new: str) -> None:
    if handles.style(edit) & ES_READONLY:
        raise Undelivered("it is read-only")
    buffer = ctypes.create_string_buffer(com.utf16(plain(new).replace("\n", "\r\n") + "\0"))
    _send(edit, EM_REPLACESEL, True, ctypes.addressof(buffer))
    _send(edit, EM_SCROLLCARET)
