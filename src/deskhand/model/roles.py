"""The roles and states that every platform is mapped to."""

from enum import StrEnum, auto


class Role(StrEnum):
    WINDOW = auto()
    DIALOG = auto()
    ALERT = auto()
    GROUP = auto()
    DOCUMENT = auto()
    SCROLLAREA = auto()
    SCROLLBAR = auto()
    TOOLBAR = auto()
    STATUSBAR = auto()
    SEPARATOR = auto()
    TEXT = auto()
    HEADING = auto()
    IMAGE = auto()
    CANVAS = auto()
    TOOLTIP = auto()
    PROGRESSBAR = auto()
    BUTTON = auto()
    TOGGLEBUTTON = auto()
    CHECKBOX = auto()
    RADIOBUTTON = auto()
    LINK = auto()
    TEXTFIELD = auto()
    COMBOBOX = auto()
    SLIDER = auto()
    INCREMENTOR = auto()
    MENUBAR = auto()
    MENU = auto()
    MENUITEM = auto()
    TABLIST = auto()
    TAB = auto()
    LIST = auto()
    LISTITEM = auto()
    TREE = auto()
    TREEITEM = auto()
    TABLE = auto()
    ROW = auto()
    CELL = auto()
    COLUMNHEADER = auto()
    TERMINAL = auto()


class State(StrEnum):
    FOCUSED = auto()
    CHECKED = auto()
    MIXED = auto()
    SELECTED = auto()
    EXPANDED = auto()
    COLLAPSED = auto()
    DISABLED = auto()
    READONLY = auto()
    PASSWORD = auto()
    REQUIRED = auto()
    INVALID = auto()
    BUSY = auto()
    MODAL = auto()
    OFFSCREEN = auto()
    # The toolkit does not say what this shows. A screenshot does.
    OPAQUE = auto()
    # A terminal that the policy does not allow.
    BLOCKED = auto()
    # The rest say what an element can do. A person does not see them, so a snapshot does not print them.
    CHECKABLE = auto()
    EDITABLE = auto()
    FOCUSABLE = auto()
    MULTILINE = auto()
    SELECTABLE = auto()
    MULTISELECTABLE = auto()
    HORIZONTAL = auto()
    # It takes a click, though the app gives it no role that says so.
    CLICKABLE = auto()
    # Only a tab says so.
    DRAGGABLE = auto()
    # A field for a date or a time, whose children each hold a part of it.
    SEGMENTED = auto()
    # A code editor that only draws its text. It has no caret or selection that can be read.
    DRAWN = auto()
    # A list that has elements for only some of the rows that are out of view.
    VIRTUAL = auto()
    # A password field that the app shows as an ordinary one. No back end knows this.
    REVEALED = auto()
    # Text that OCR read. No back end knows such an element.
    RECOGNIZED = auto()


PRINTED_STATES = tuple(State)[: tuple(State).index(State.CHECKABLE)]

# Those that hold a value, and are named by a label beside them.
FIELDS = frozenset({Role.TEXTFIELD, Role.COMBOBOX, Role.SLIDER, Role.INCREMENTOR, Role.PROGRESSBAR})
# Those that are one thing to a person, whatever parts the toolkit builds them from.
CONTROLS = frozenset(
    {Role.BUTTON, Role.TOGGLEBUTTON, Role.CHECKBOX, Role.RADIOBUTTON, Role.LINK, Role.MENUITEM, Role.COLUMNHEADER}
)
# Those that a toolkit may reuse for other data as a list scrolls or changes.
ITEMS = frozenset({Role.LISTITEM, Role.TREEITEM, Role.ROW})
COLLECTIONS = frozenset({Role.LIST, Role.TREE, Role.TABLE})
INTERACTIVE = (
    CONTROLS
    | (FIELDS - {Role.PROGRESSBAR})
    | COLLECTIONS
    | {Role.MENUBAR, Role.MENU, Role.TAB, Role.LISTITEM, Role.TREEITEM, Role.CANVAS, Role.TERMINAL}
)

# What other tools and ARIA call the same things.
ROLE_ALIASES = {
    "textbox": Role.TEXTFIELD,
    "textarea": Role.TEXTFIELD,
    "entry": Role.TEXTFIELD,
    "label": Role.TEXT,
    "statictext": Role.TEXT,
    "radio": Role.RADIOBUTTON,
    "switch": Role.CHECKBOX,
    "spinbutton": Role.INCREMENTOR,
    "listbox": Role.LIST,
    "option": Role.LISTITEM,
    "img": Role.IMAGE,
}


def role_named(word: str) -> Role | None:
    return Role.__members__.get(word.upper()) or ROLE_ALIASES.get(word.lower())
