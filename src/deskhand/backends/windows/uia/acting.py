"""What to call for each action. Each function here only prepares that call, and so does nothing if it fails."""

import contextlib
import functools
from collections.abc import Callable

from deskhand.backends.protocols import TextState, Undelivered
from deskhand.backends.windows import handles
from deskhand.backends.windows.com import Bstr
from deskhand.backends.windows.uia import codes, controls, text
from deskhand.backends.windows.uia import interfaces as uia
from deskhand.backends.windows.uia.client import Element, optional
from deskhand.backends.windows.uia.codes import Property
from deskhand.model import Node, Role, State
from deskhand.model.roles import CONTROLS

Action = Callable[[], object]

_ACTIONS: dict[str, tuple[type[uia.Pattern], str]] = {
    "invoke": (uia.IUIAutomationInvokePattern, "Invoke"),
    "toggle": (uia.IUIAutomationTogglePattern, "Toggle"),
    "select": (uia.IUIAutomationSelectionItemPattern, "Select"),
    "expand": (uia.IUIAutomationExpandCollapsePattern, "Expand"),
    "collapse": (uia.IUIAutomationExpandCollapsePattern, "Collapse"),
    "scroll into view": (uia.IUIAutomationScrollItemPattern, "ScrollIntoView"),
    "close": (uia.IUIAutomationWindowPattern, "Close"),
}
# What a click does, first choice first. Invoking a list's item is a double click, and a field's does nothing.
_CLICKS = {
    **dict.fromkeys((Role.LISTITEM, Role.TREEITEM, Role.CELL, Role.ROW, Role.TAB, Role.RADIOBUTTON), ("select",)),
    **dict.fromkeys((Role.CHECKBOX, Role.TOGGLEBUTTON), ("toggle", "invoke")),
    **dict.fromkeys((Role.TEXTFIELD, Role.DOCUMENT, Role.CANVAS, Role.SLIDER, Role.INCREMENTOR), ()),
    Role.MENUITEM: ("expand", "invoke", "toggle", "select"),
}
_LINES_PER_NOTCH = 3


def available(element: Element) -> list[str]:
    return [name for name, (kind, _) in _ACTIONS.items() if element.pattern(kind)]


def perform(element: Element, action: str) -> Action:
    kind, method = _ACTIONS[action]
    run: Action = getattr(element.need(kind), method)
    return run


def press(element: Element, node: Node) -> Action:
    if node.role in CONTROLS and controls.is_a(element.handle, "button") and handles.is_from_forms(element.handle):
        return functools.partial(controls.click_in_forms, element.handle)
    if controls.is_push_button(element.handle):
        return functools.partial(controls.push, element.handle)
    opening = "collapse" if State.EXPANDED in node.states else "expand"
    leaf = element[Property.ExpandCollapseExpandCollapseState] == codes.ExpandCollapseState_LeafNode
    for action in _CLICKS.get(node.role, ("invoke", opening)):
        if not (leaf and action in ("expand", "collapse")) and element.pattern(_ACTIONS[action][0]):
            return perform(element, action)
    if node.role in (Role.CELL, Role.ROW) and (row := element.parent()):
        return perform(row, "select")
    raise Undelivered("it has no pattern that does what a click does")


def reveal(element: Element) -> Action:
    def run() -> None:
        if placeholder := element.pattern(uia.IUIAutomationVirtualizedItemPattern):
            placeholder.Realize()
        perform(element, "scroll into view")()

    return run


def scroll(element: Element, dx: int, dy: int) -> Action:
    pattern = element.need(uia.IUIAutomationScrollPattern)

    def amount(notches: int, step: int) -> int:
        if step >= abs(notches) * _LINES_PER_NOTCH:
            return codes.ScrollAmount_NoAmount
        return codes.ScrollAmount_SmallIncrement if notches > 0 else codes.ScrollAmount_SmallDecrement

    def run() -> None:
        pattern.Scroll(amount(dx, 0), amount(dy, 0))
        with optional():  # some refuse at the edge, and by now they have scrolled
            for step in range(1, max(abs(dx), abs(dy)) * _LINES_PER_NOTCH):
                pattern.Scroll(amount(dx, step), amount(dy, step))

    return run


def text_state(element: Element) -> TextState | None:
    if element[Property.IsPassword]:
        return None
    return controls.text(element.handle) if controls.is_a(element.handle, "edit") else text.state(element)


def select_text(element: Element, start: int, end: int) -> Action:
    if controls.is_a(element.handle, "edit"):
        return functools.partial(controls.select, element.handle, start, end)
    run: Action = text.range_of(element, start, end).Select
    return run


def replace_text(element: Element, node: Node, start: int, end: int, new: str) -> Action:
    handle, everything = element.handle, (start, end) == (0, -1)
    if element[Property.IsPassword] and not everything:
        raise Undelivered("part of a password cannot be replaced without reading it")
    rich = bool(handle) and handles.base_class(handle).startswith("richedit")
    if rich or controls.is_a(handle, "edit"):
        # A rich editor counts its line ends in another way, so it is never given a numeric offset.
        by_number = functools.partial(controls.select, handle, start, end)
        select = select_text(element, start, end) if rich and not everything else by_number

        def by_messages() -> None:
            select()
            controls.replace_selection(handle, new)

        return by_messages
    pattern, old = element.need(uia.IUIAutomationValuePattern), "" if everything else text.content(element)
    if old is None or (old and (State.MULTILINE in node.states or node.role is Role.DOCUMENT)):
        raise Undelivered("setting all of its text would lose its formatting and its undo")
    caret = start + len(new)

    def run() -> None:
        pattern.SetValue(Bstr.of(old[:start] + new + (old[end:] if end >= 0 else "")))
        if not element[Property.IsPassword] and text.selection(element) not in (None, (caret, caret)):
            with optional(), contextlib.suppress(Undelivered):
                select_text(element, caret, caret)()

    return run
