"""A field's text by the Text and Value patterns. Offsets count characters, and each line ends with one newline."""

from typing import Any

from deskhand.backends.protocols import TextState, Undelivered
from deskhand.backends.windows.uia import codes
from deskhand.backends.windows.uia.client import Element, optional
from deskhand.backends.windows.uia.codes import Property
from deskhand.backends.windows.uia.interfaces import IUIAutomationTextPattern

_MAX_LENGTH = 4 << 20
# The Value pattern is meant for one line, and may give only a part of a long text.
_MAX_TRUSTED_VALUE = 1000
_START, _END = codes.TextPatternRangeEndpoint_Start, codes.TextPatternRangeEndpoint_End
_MAX_STEPS = 30


def plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def value(element: Element) -> str | None:
    found = element.now(Property.ValueValue)
    return None if found is None else plain(found)


def content(element: Element) -> str | None:
    if element[Property.IsPassword]:
        return None
    short = value(element) if element[Property.IsValuePatternAvailable] else None
    if (short is None or len(short) >= _MAX_TRUSTED_VALUE) and (pattern := element.pattern(IUIAutomationTextPattern)):
        with optional():
            whole = plain(pattern.get_DocumentRange().GetText(_MAX_LENGTH))
            # A rich editor's range holds the end of its last paragraph too, which nobody typed.
            return short if whole == f"{short}\n" else whole
    return short


def _up_to(pattern: IUIAutomationTextPattern, other: Any, endpoint: int) -> Any:
    span = pattern.get_DocumentRange()
    span.MoveEndpointByRange(_END, other, endpoint)
    return span


def _length(span: Any) -> int:
    return len(plain(span.GetText(_MAX_LENGTH)))


def selection(element: Element) -> tuple[int, int] | None:
    if pattern := element.pattern(IUIAutomationTextPattern):
        with optional():
            if (selected := pattern.GetSelection()) and selected.get_Length():
                first = selected.GetElement(0)
                return _length(_up_to(pattern, first, _START)), _length(_up_to(pattern, first, _END))
    return None


def state(element: Element) -> TextState | None:
    if (text := content(element)) is None:
        return None
    start, end = selection(element) or (len(text), len(text))
    return TextState(text, min(start, len(text)), min(end, len(text)))


def _first(pattern: IUIAutomationTextPattern, count: int) -> Any:
    """A provider's character is a UTF-16 unit, a code point or a whole cluster, so each move is measured."""
    span = _up_to(pattern, pattern.get_DocumentRange(), _START)
    for _ in range(_MAX_STEPS):
        missing = count - _length(span)
        if not missing:
            return _to_boundary(span)
        if not span.MoveEndpointByUnit(_END, codes.TextUnit_Character, missing):
            break
    raise Undelivered("its text has no such place")


def _to_boundary(span: Any) -> Any:
    """An offset must not lie within a surrogate pair, or between a carriage return and its line feed."""
    before = _length(span)
    if span.MoveEndpointByUnit(_END, codes.TextUnit_Character, 1) and _length(span) != before:
        span.MoveEndpointByUnit(_END, codes.TextUnit_Character, -1)
    return span


def range_of(element: Element, start: int, end: int) -> Any:
    pattern = element.need(IUIAutomationTextPattern)
    span = _first(pattern, end)
    span.MoveEndpointByRange(_START, _first(pattern, start), _END)
    return span
