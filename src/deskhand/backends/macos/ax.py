"""The AX API in plain values. Every call here waits for the app, so it belongs on a worker thread."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import CoreFoundation as CF
import HIServices as AX

from deskhand.backends.macos.grants import ACCESSIBILITY
from deskhand.backends.protocols import Undelivered
from deskhand.model import Point, Rect

Element = Any

TIMEOUT = 2.0
# An action that opens a menu or a modal dialog is answered only once that closes.
_ACTION_TIMEOUT = 0.3
_REFUSALS = (AX.kAXErrorActionUnsupported, AX.kAXErrorNotImplemented, AX.kAXErrorIllegalArgument)
_MAX_ANCESTORS = 200
FRAME = (AX.kAXPositionAttribute, AX.kAXSizeAttribute)


class Gone(Exception):
    """The element was destroyed, or its app takes no accessibility requests."""


class Hung(Exception):
    """The app did not answer in time."""


def set_timeout() -> None:
    """On the system-wide element, the timeout holds for the whole process. The default is 6 s."""
    AX.AXUIElementSetMessagingTimeout(AX.AXUIElementCreateSystemWide(), TIMEOUT)


def application(pid: int) -> Element:
    return AX.AXUIElementCreateApplication(pid)


@contextlib.contextmanager
def timeout(element: Element, seconds: float) -> Iterator[None]:
    AX.AXUIElementSetMessagingTimeout(element, seconds)
    try:
        yield
    finally:
        AX.AXUIElementSetMessagingTimeout(element, 0)


def _request(call: Callable[[], tuple[int, Any]]) -> Any:
    """None for what the element does not have."""
    began = time.monotonic()
    error, value = call()
    if error == AX.kAXErrorAPIDisabled:
        raise ACCESSIBILITY.missing()
    # The same code comes at once from a process that has ended, is starting, or has no accessibility.
    if error == AX.kAXErrorCannotComplete and time.monotonic() - began > TIMEOUT / 2:
        raise Hung
    if error in (AX.kAXErrorInvalidUIElement, AX.kAXErrorCannotComplete):
        raise Gone
    return _plain(value) if error == AX.kAXErrorSuccess else None


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # an NSString may hold half a surrogate pair
    kind = CF.CFGetTypeID(value)
    if kind == AX.AXUIElementGetTypeID():
        return value
    if kind == CF.CFArrayGetTypeID():
        return [_plain(each) for each in value]
    if kind == CF.CFAttributedStringGetTypeID():
        return _plain(CF.CFAttributedStringGetString(value))
    if kind == CF.CFURLGetTypeID():
        return str(value.absoluteString())
    if kind == CF.CFDateGetTypeID():
        return str(value)
    return _unwrapped(value) if kind == AX.AXValueGetTypeID() else None


def _unwrapped(value: Any) -> tuple[int, int] | None:
    """A point, a size or a range as a pair. In a reply of several attributes, a missing one is a wrapped error."""
    kind = AX.AXValueGetType(value)
    if kind not in (AX.kAXValueTypeCGPoint, AX.kAXValueTypeCGSize, AX.kAXValueTypeCFRange):
        return None
    _, (first, second) = AX.AXValueGetValue(value, kind, None)
    # What is not laid out lies at infinity.
    return (round(first), round(second)) if abs(first) < 1 << 40 and abs(second) < 1 << 40 else None


def get(element: Element, name: str) -> Any:
    return _request(lambda: AX.AXUIElementCopyAttributeValue(element, name, None))


def several(element: Element, *names: str) -> list[Any]:
    """In one round trip."""
    values = _request(lambda: AX.AXUIElementCopyMultipleAttributeValues(element, list(names), 0, None))
    return values if values and len(values) == len(names) else [get(element, name) for name in names]


def count(element: Element, name: str) -> int:
    return int(_request(lambda: AX.AXUIElementGetAttributeValueCount(element, name, None)) or 0)


def part(element: Element, name: str, start: int, most: int) -> list[Element]:
    """A slice of an array, so that the app need not build the rest."""
    return _request(lambda: AX.AXUIElementCopyAttributeValues(element, name, start, most, None)) or []


def children(element: Element) -> list[Element]:
    return get(element, AX.kAXChildrenAttribute) or []


def string_for(element: Element, start: int, length: int) -> str | None:
    name = AX.kAXStringForRangeParameterizedAttribute
    text = _request(lambda: AX.AXUIElementCopyParameterizedAttributeValue(element, name, span(start, length), None))
    return text if isinstance(text, str) else None


def settable(element: Element, name: str) -> bool:
    return bool(_request(lambda: AX.AXUIElementIsAttributeSettable(element, name, None)))


def actions(element: Element) -> list[str]:
    return _request(lambda: AX.AXUIElementCopyActionNames(element, None)) or []


def at(app: Element, point: Point) -> Element | None:
    """Among one app's elements, whatever other apps cover them."""
    return _request(lambda: AX.AXUIElementCopyElementAtPosition(app, point.x, point.y, None))


def hit(pid: int, point: Point) -> list[Element]:
    """An app's element at a point, and all that hold it."""
    at(application(pid), point)  # Chromium guesses at first, and asks its page meanwhile
    element, found = at(application(pid), point), list[Element]()
    while element is not None and len(found) < _MAX_ANCESTORS:
        found.append(element)
        element = get(element, AX.kAXParentAttribute)
    return found


def keyboard_pid() -> int | None:
    """The process that gets the keys. None if it does not say, as Chromium does not, or if a menu has them."""
    with contextlib.suppress(Gone):
        if app := get(AX.AXUIElementCreateSystemWide(), AX.kAXFocusedApplicationAttribute):
            error, pid = AX.AXUIElementGetPid(app, None)
            return None if error else int(pid)
    return None


def ancestor(element: Element | None, role: str) -> Element | None:
    """The nearest with a role, which may be the element itself."""
    for _ in range(_MAX_ANCESTORS):
        if element is None:
            break
        found, parent = several(element, AX.kAXRoleAttribute, AX.kAXParentAttribute)
        if found == role:
            return element
        element = parent
    return None


def rect(position: Any, size: Any) -> Rect | None:
    return Rect(*position, *size) if isinstance(position, tuple) and isinstance(size, tuple) else None


def frame(element: Element) -> Rect | None:
    return rect(*several(element, *FRAME))


def span(start: int, length: int) -> Any:
    return AX.AXValueCreate(AX.kAXValueTypeCFRange, (start, length))


def place(element: Element, bounds: Rect) -> None:
    # The size first and last: a window is kept on its display, so either may limit the other.
    size = AX.AXValueCreate(AX.kAXValueTypeCGSize, (bounds.width, bounds.height))
    position = AX.AXValueCreate(AX.kAXValueTypeCGPoint, (bounds.x, bounds.y))
    resizable = settable(element, AX.kAXSizeAttribute)
    if resizable:
        put(element, AX.kAXSizeAttribute, size)
    put(element, AX.kAXPositionAttribute, position)
    if resizable:
        put(element, AX.kAXSizeAttribute, size)
        if get(element, AX.kAXPositionAttribute) != bounds[:2]:  # some apps move a window as they resize it
            put(element, AX.kAXPositionAttribute, position)


def force(element: Element, name: str, value: Any) -> int:
    """Set an attribute that the element may take without listing it."""
    return int(AX.AXUIElementSetAttributeValue(element, name, value))


def put(element: Element, name: str, value: Any) -> None:
    # An app may answer success for an attribute that it cannot set.
    if not settable(element, name):
        raise Undelivered(f"its {name} cannot be set")
    _check(force(element, name, value), name, (*_REFUSALS, AX.kAXErrorAttributeUnsupported))


def perform(element: Element, action: str) -> None:
    if action not in actions(element):
        raise Undelivered(f"it has no {action} action")
    with timeout(element, _ACTION_TIMEOUT):
        _check(AX.AXUIElementPerformAction(element, action), action, _REFUSALS)


def _check(error: int, what: str, refusals: tuple[int, ...]) -> None:
    """Any other error may come after the app has acted: a timeout, or a button that closed its own window."""
    if error == AX.kAXErrorAPIDisabled:
        raise ACCESSIBILITY.missing()
    if error in refusals:
        raise Undelivered(f"the app refused {what} (AXError {error})")


def answers(pid: int, seconds: float) -> bool:
    """An app serves requests on its main thread, between events. One that has ended counts as answering."""
    app, began = application(pid), time.monotonic()
    with timeout(app, seconds):
        error, _ = AX.AXUIElementCopyAttributeValue(app, AX.kAXRoleAttribute, None)
    return error != AX.kAXErrorCannotComplete or time.monotonic() - began < seconds / 2
