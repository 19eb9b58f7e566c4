"""AT-SPI's numbers and names, and what they are in the shared model."""

import functools
from enum import IntEnum
from typing import Any

from deskhand.model import Role, State

ACCESSIBLE, ACTION, APPLICATION, COMPONENT, DOCUMENT, EDITABLE_TEXT, SELECTION, TABLE, TEXT, VALUE = (
    f"org.a11y.atspi.{name}"
    for name in "Accessible Action Application Component Document EditableText Selection Table Text Value".split()  # noqa: SIM905
)
ROOT = "/org/a11y/atspi/accessible/root"
NULL = "/org/a11y/atspi/null"
LABEL_FOR, LABELLED_BY, FLOWS_TO, FLOWS_FROM = 1, 2, 10, 11
# In a text, this stands for a child.
EMBEDDED = "\ufffc"


class Kind(IntEnum):
    """The roles that need more than a look-up."""

    DATE_EDITOR = 12
    FILLER = 20
    ICON = 26
    LABEL = 29
    LIST = 31
    MENU = 33
    PANEL = 39
    PASSWORD = 40
    POPUP_MENU = 41
    SCROLL_PANE = 49
    TEXT = 61
    VIEWPORT = 68
    WINDOW = 69
    PARAGRAPH = 73
    DOCUMENT_FRAME = 82
    PAGE = 84
    SPREADSHEET = 92
    PRESENTATION = 93
    TEXT_DOCUMENT = 94
    WEB_DOCUMENT = 95
    LIST_BOX = 98
    STATIC = 116


ROLES = {
    number: role
    for role, numbers in {
        Role.ALERT: (2, 101, 102),
        Role.CANVAS: (6, 18),
        Role.CHECKBOX: (7, 130),
        Role.COLUMNHEADER: (10, 57),
        Role.COMBOBOX: (11,),
        Role.DIALOG: (9, 16, 19, 22),
        Role.WINDOW: (23,),
        Role.IMAGE: (3, 26, 27),
        Role.TEXT: (1, Kind.LABEL, Kind.PARAGRAPH, 81, Kind.STATIC),
        Role.LIST: (Kind.LIST, Kind.LIST_BOX),
        Role.LISTITEM: (32,),
        Role.MENU: (Kind.MENU, Kind.POPUP_MENU),
        Role.MENUBAR: (34,),
        Role.MENUITEM: (8, 35, 45, 59),
        Role.TAB: (37,),
        Role.TABLIST: (38,),
        Role.TEXTFIELD: (Kind.PASSWORD, Kind.TEXT, 77, 79),
        Role.PROGRESSBAR: (42, 103),
        Role.BUTTON: (43, 129),
        Role.RADIOBUTTON: (44,),
        Role.SCROLLBAR: (48,),
        Role.SCROLLAREA: (Kind.SCROLL_PANE,),
        Role.SEPARATOR: (50,),
        Role.SLIDER: (15, 51),
        Role.INCREMENTOR: (52,),
        Role.STATUSBAR: (54,),
        Role.TABLE: (55, 66),
        Role.CELL: (47, 56, 58),
        Role.TERMINAL: (60,),
        Role.TOGGLEBUTTON: (62,),
        Role.TOOLBAR: (63,),
        Role.TOOLTIP: (64,),
        Role.TREE: (65,),
        Role.DOCUMENT: (
            Kind.DOCUMENT_FRAME,
            Kind.SPREADSHEET,
            Kind.PRESENTATION,
            Kind.TEXT_DOCUMENT,
            Kind.WEB_DOCUMENT,
            96,
        ),
        Role.HEADING: (83,),
        Role.LINK: (88,),
        Role.ROW: (90,),
        Role.TREEITEM: (91,),
    }.items()
    for number in numbers
}
_CHECKABLE_ROLES = frozenset({7, 8, 44, 45, 62, 130})

CHECKED, DEFUNCT, EDITABLE, ENABLED, EXPANDABLE, EXPANDED, FOCUSED = (1 << n for n in (4, 6, 7, 8, 9, 10, 12))
PRESSED, SELECTED, SENSITIVE, SHOWING, VISIBLE, MANAGES_DESCENDANTS = (1 << n for n in (20, 23, 24, 25, 30, 31))
FOCUSABLE, MODAL, MULTILINE = 1 << 11, 1 << 16, 1 << 17
HORIZONTAL, SELECTABLE, CHECKABLE, READ_ONLY = 1 << 14, 1 << 22, 1 << 41, 1 << 43
MULTISELECTABLE = 1 << 18
_STATES = {
    1 << 3: State.BUSY,
    CHECKED: State.CHECKED,
    EDITABLE: State.EDITABLE,
    EXPANDED: State.EXPANDED,
    FOCUSABLE: State.FOCUSABLE,
    FOCUSED: State.FOCUSED,
    HORIZONTAL: State.HORIZONTAL,
    MULTILINE: State.MULTILINE,
    SELECTABLE: State.SELECTABLE,
    MULTISELECTABLE: State.MULTISELECTABLE,
    SELECTED: State.SELECTED,
    1 << 32: State.MIXED,
    1 << 33: State.REQUIRED,
    1 << 36: State.INVALID,
}
_OPENS_ANYWAY = frozenset({Role.MENU, Role.MENUITEM, Role.COMBOBOX})
_TYPED_IN = frozenset(
    {Role.TEXTFIELD, Role.INCREMENTOR, Role.COMBOBOX, Role.DOCUMENT, Role.TEXT, Role.GROUP, Role.CELL}
)


def role(kind: int | None) -> Role:
    return ROLES.get(kind or 0, Role.GROUP)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def related(relations: Any, wanted: int) -> str | None:
    return next((targets[0][1] for kind, targets in relations or () if kind == wanted and targets), None)


def bits(words: list[int] | None) -> int:
    return words[0] | words[1] << 32 if words and len(words) > 1 else DEFUNCT


@functools.lru_cache(maxsize=4096)
def states(kind: int, role: Role, flags: int) -> frozenset[State]:
    found = {state for bit, state in _STATES.items() if flags & bit}
    has_box = role is Role.CHECKBOX or (role in (Role.LISTITEM, Role.TREEITEM) and flags & CHECKABLE)
    if has_box or (kind in _CHECKABLE_ROLES and not flags & EXPANDABLE):
        found.add(State.CHECKABLE)
        if flags & PRESSED and role is Role.TOGGLEBUTTON:
            found.add(State.CHECKED)
    elif flags & EXPANDABLE:
        found.discard(State.CHECKED)  # an expander may be a toggle button that is checked while open
    if flags & EXPANDABLE and not flags & EXPANDED and role not in _OPENS_ANYWAY:
        found.add(State.COLLAPSED)
    # Some toolkits set only one of the two.
    if not flags & (ENABLED | SENSITIVE) and role not in (Role.TEXT, Role.GROUP, Role.IMAGE):
        found.add(State.DISABLED)
    if role is Role.TEXTFIELD and (flags & READ_ONLY or not flags & EDITABLE):
        found = found - {State.EDITABLE} | {State.READONLY}
    if role not in _TYPED_IN:
        found.discard(State.EDITABLE)
    if role is Role.TAB:
        found.discard(State.MULTILINE)  # GTK 3 gives a tab the states of its label
    if kind == Kind.PASSWORD:
        found.add(State.PASSWORD)
    if role is Role.BUTTON and flags & PRESSED:
        found.add(State.CHECKED)  # a toggle button without a role of its own
    if not has_box and role is not Role.RADIOBUTTON:
        found.discard(State.MIXED)
    return frozenset(found)
