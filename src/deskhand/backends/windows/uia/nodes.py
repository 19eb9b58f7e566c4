"""What one element is, in the shared roles and states."""

from deskhand.backends.windows import handles
from deskhand.backends.windows.uia import codes, text
from deskhand.backends.windows.uia.client import Element, optional
from deskhand.backends.windows.uia.codes import Control, Property
from deskhand.backends.windows.uia.interfaces import IUIAutomationSelectionPattern
from deskhand.model import Node, Role, State
from deskhand.model.hints import hint_from
from deskhand.model.roles import CONTROLS, FIELDS

ES_MULTILINE = 0x4
_LONGEST_VALUE = 4000
_PLAIN = frozenset({Role.TEXT, Role.IMAGE, Role.GROUP, Role.SCROLLBAR, Role.SEPARATOR})
_MAY_LISTEN = frozenset({Role.GROUP, Role.IMAGE, Role.HEADING})
_FLAGS = {
    Property.HasKeyboardFocus: State.FOCUSED,
    Property.IsKeyboardFocusable: State.FOCUSABLE,
    Property.IsPassword: State.PASSWORD,
    Property.IsRequiredForForm: State.REQUIRED,
}


def is_page(element: Element) -> bool:
    return element[Property.ControlType] == Control.Document and element[Property.FrameworkId] in codes.BROWSERS


def _is_writable(element: Element) -> bool:
    return bool(element[Property.IsValuePatternAvailable] and not element[Property.ValueIsReadOnly])


def role_of(element: Element) -> Role:
    by_type = codes.ROLES.get(element[Property.ControlType], Role.GROUP)
    role = codes.ARIA_ROLES.get(element[Property.AriaRole], by_type)
    if role is Role.DOCUMENT and _is_writable(element) and not is_page(element):
        return Role.TEXTFIELD
    if role is Role.BUTTON and element[Property.IsTogglePatternAvailable]:
        return Role.TOGGLEBUTTON
    return Role.SCROLLAREA if role is Role.GROUP and element[Property.IsScrollPatternAvailable] else role


def _states(element: Element, role: Role) -> set[State]:
    states = {state for which, state in _FLAGS.items() if element[which]}
    if role in _PLAIN:
        return states
    if element[Property.IsEnabled] is False:
        states.add(State.DISABLED)
    if element[Property.IsTogglePatternAvailable]:
        turned = {codes.ToggleState_On: State.CHECKED, codes.ToggleState_Indeterminate: State.MIXED}
        states |= {State.CHECKABLE, turned.get(element[Property.ToggleToggleState], State.CHECKABLE)}
    if element[Property.IsSelectionItemPatternAvailable]:
        radio = role is Role.RADIOBUTTON
        able, chosen = (State.CHECKABLE, State.CHECKED) if radio else (State.SELECTABLE, State.SELECTED)
        states |= {able, chosen if element[Property.SelectionItemIsSelected] else able}
    if element[Property.IsExpandCollapsePatternAvailable] and role not in (Role.MENUITEM, Role.COMBOBOX):
        opening = element[Property.ExpandCollapseExpandCollapseState]
        if opening != codes.ExpandCollapseState_LeafNode:
            states.add(State.COLLAPSED if opening == codes.ExpandCollapseState_Collapsed else State.EXPANDED)
    if role in (Role.TEXTFIELD, Role.INCREMENTOR):
        fixed = element[Property.IsValuePatternAvailable] and not _is_writable(element)
        states.add(State.READONLY if fixed and State.PASSWORD not in states else State.EDITABLE)
    if "invalid=true" in (element[Property.AriaProperties] or ""):
        states.add(State.INVALID)
    return states


def _is_multiline(element: Element, value: str | None) -> bool:
    if (handle := element.handle) and handles.base_class(handle) == "edit":
        return bool(handles.style(handle) & ES_MULTILINE)
    said = "multiline=true" in (element[Property.AriaProperties] or "")
    return said or element[Property.ControlType] == Control.Document or "\n" in (value or "")


def _value(element: Element, role: Role) -> str | None:
    if role in (Role.SLIDER, Role.INCREMENTOR, Role.PROGRESSBAR) and element[Property.IsRangeValuePatternAvailable]:
        return f"{element[Property.RangeValueValue] or 0:.10g}"
    if role is Role.TEXTFIELD or (role is Role.DOCUMENT and not is_page(element)):
        return text.content(element)
    if role is Role.CELL and element[Property.FrameworkId] == "Qt":
        return None  # its text is its name, though it has a Value pattern, which is empty
    if element[Property.IsValuePatternAvailable] and (role in FIELDS or role is Role.CELL):
        return text.value(element)
    if role is Role.COMBOBOX and (selection := element.pattern(IUIAutomationSelectionPattern)):
        with optional():
            return next((each.name for each in element.fetch_all(selection.GetCurrentSelection())), "")
    return None


def describe(element: Element, role: Role) -> Node:
    """Without its id, bounds or children."""
    name, states = element.name, _states(element, role)
    value = None if State.PASSWORD in states else _value(element, role)
    if role is Role.TEXTFIELD and _is_multiline(element, value):
        states.add(State.MULTILINE)
    if role is Role.CELL:  # many grids name a cell after its column or its place
        name, value = name if value is None else value, None
    elif not name and (role in CONTROLS or role in FIELDS):
        name = element[Property.HelpText] or ""
    cut = max(0, len(value or "") - _LONGEST_VALUE)
    identifier, in_browser = element[Property.AutomationId] or "", element[Property.FrameworkId] in codes.BROWSERS
    if in_browser and role in _MAY_LISTEN and element[Property.IsInvokePatternAvailable]:
        states.add(State.CLICKABLE)
    hint = ""
    if State.CLICKABLE in states or role in CONTROLS or role in FIELDS:
        # In a page, ClassName holds the element's classes. A Win32 control's id is only a number.
        classes = (element[Property.ClassName] or "").split() if in_browser else []
        hint = "" if name else hint_from("" if identifier.isdigit() else identifier, classes)
    value = value and value[:_LONGEST_VALUE]
    return Node("", role, name, value, frozenset(states), cut=cut, identifier=identifier, hint=hint)
