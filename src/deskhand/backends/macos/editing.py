"""Text and numbers. AX counts text in UTF-16 units, and deskhand in characters."""

import HIServices as AX

from deskhand.backends.macos import ax
from deskhand.backends.macos.elements import Entry
from deskhand.backends.protocols import TextState, Undelivered

_MAX_STEPS = 500


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def _characters(text: str, offset: int) -> int:
    return len(text.encode("utf-16-le")[: 2 * offset].decode("utf-16-le", "ignore"))


def text(element: ax.Element) -> TextState | None:
    value, selection = ax.several(element, AX.kAXValueAttribute, AX.kAXSelectedTextRangeAttribute)
    if not isinstance(value, str):
        return None
    start, length = selection or (units(value), 0)
    return TextState(value, _characters(value, start), _characters(value, start + length))


def length(element: ax.Element) -> int | None:
    found = ax.get(element, AX.kAXNumberOfCharactersAttribute)
    return found if isinstance(found, int) else None


def focus(element: ax.Element) -> None:
    """Within its window. The app is not activated."""
    if not ax.get(element, AX.kAXFocusedAttribute):
        ax.put(element, AX.kAXFocusedAttribute, True)


def select(element: ax.Element, start: int, end: int) -> None:
    if not (now := text(element)):
        raise Undelivered("it holds no text")
    # A field has a selection only while the window's field editor is in it.
    if ax.settable(element, AX.kAXFocusedAttribute):
        focus(element)
    chosen = now.text[start : None if end < 0 else end]
    ax.put(element, AX.kAXSelectedTextRangeAttribute, ax.span(units(now.text[:start]), units(chosen)))


def replace(entry: Entry, start: int, end: int, new: str, *, secure: bool) -> None:
    element = entry.element
    if entry.placement.web:
        raise Undelivered("a page's scripts react only to keys")
    if entry.kind not in (AX.kAXTextFieldRole, AX.kAXTextAreaRole, AX.kAXComboBoxRole) and not secure:
        raise Undelivered("it is no text field")
    if secure:
        if (start, end) != (0, -1) and length(element) != 0:
            raise Undelivered("a password can be set only as a whole")
        return ax.put(element, AX.kAXValueAttribute, new)
    try:
        # As with typing, the app is notified and can undo it. Setting the value does neither.
        select(element, start, end)
        return ax.put(element, AX.kAXSelectedTextAttribute, new)
    except Undelivered:
        now = text(element)
        whole = start == 0 and (end < 0 or (now is not None and end >= len(now.text)))
        # A new value would strip a document of its styles.
        if not now or (entry.kind == AX.kAXTextAreaRole and not whole):
            raise
        return ax.put(element, AX.kAXValueAttribute, now.text[:start] + new + (now.text[end:] if end >= 0 else ""))


def number_range(element: ax.Element) -> tuple[float, float] | None:
    low, high = ax.several(element, AX.kAXMinValueAttribute, AX.kAXMaxValueAttribute)
    numbers = isinstance(low, int | float) and isinstance(high, int | float)
    return (float(low), float(high)) if numbers and low < high else None


def set_number(entry: Entry, number: float) -> None:
    element = entry.element
    if entry.placement.web and entry.kind == AX.kAXIncrementorRole:
        raise Undelivered("a page's scripts react only to keys")
    if ax.settable(element, AX.kAXValueAttribute):
        return ax.put(element, AX.kAXValueAttribute, number)
    # A stepper can only be stepped.
    now = ax.get(element, AX.kAXValueAttribute)
    if not isinstance(now, int | float):
        raise Undelivered("it holds no number")
    way = 1 if number > now else -1
    for _ in range(_MAX_STEPS):
        if (number - now) * way <= 0:
            break
        ax.perform(element, AX.kAXIncrementAction if way > 0 else AX.kAXDecrementAction)
        before, now = now, ax.get(element, AX.kAXValueAttribute)
        if not isinstance(now, int | float) or (now - before) * way <= 0:
            break
    return None
