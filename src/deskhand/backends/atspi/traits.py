"""The facts in which toolkits differ. The defaults fit an unknown one. Code that differs is in hooks.py."""

from deskhand.backends.atspi.codes import SHOWING
from deskhand.backends.protocols import Habits, InputKind
from deskhand.model import Role


class ToolkitTraits:
    name = "an unknown toolkit"
    web = False

    # Detection and launch
    library = rb"(?!)"  # a pattern for a file in /proc/PID/maps
    bus_name: str | None = None  # its ToolkitName
    environment: tuple[str, ...] = ()  # NAME=value to set, or NAME to unset, for every app that is launched
    bridge = rb""  # a pattern for a library without which it has no tree, and none is waited for
    fatal_switch = rb"(?!)"  # a pattern for the last words of an app that ended because its tree was turned on
    how_to_enable = ""  # completes "start it ...". Empty if it never has a tree

    # Input
    background: tuple[InputKind, ...] = ()  # the sent events that it takes. Some apps ignore them on purpose
    needs_sent_focus = True  # it drops sent keys, or takes the real focus at a click, unless it is sent a FocusIn
    queues_keys = False  # a child process handles keys later, so typing must wait for that one too
    needs_unicode_entry = False  # a character beyond U+FFFF must be typed as ctrl+shift+u and its number

    # Timing, in seconds
    lag = 0.15  # how long the tree may show nothing of an action
    tree_lag = 0.1  # how long after a repaint the tree may still change without an event
    press_seconds = 0.0  # how long a button looks pressed before it acts. A second press meanwhile is lost
    synchronous = False  # it handles input at once and on one thread, so it is done when it sleeps again

    # Reading
    has_socket = True  # it may be asked for a direct connection
    bulk = False  # Cache.GetItems is worth its cost
    coordinates = 0  # the system in which its extents are right: 0 for the screen's, 1 for the window's
    showing = SHOWING  # the state that its elements have while on screen
    closed_items_visible = True  # the items of a closed menu keep VISIBLE, unless the app has hidden them
    sizeless_groups_show = True
    has_tables = True  # its tables implement Table
    miscounts_branches = False  # see branches.py
    drops_short_row = False  # a grid of icons may not count its last row unless that is full
    has_sheets = False
    named_cells_have_parts = False
    text_has_elements = False  # each run of a page's text is a child, and is in its parent's text too
    boxless_is_hidden = False  # an element with no box of its own (display: contents) says that it does not show
    finds_text_at_point = True
    needs_point_on_text = False  # it finds nothing in a field's padding, which takes Chromium 0.5 s for 5,000 letters
    unscaled_pages = False  # pages count in screen pixels even while the window's controls are scaled
    origin_moves = False  # its coordinates may shift with neither an event nor a repaint
    placed_by_content = False  # a window's own rectangle may be wrong, and its first child fills it
    shares_headers = False  # a table's headers are one element, named after the column that was last asked for
    popovers = False  # a pop-up is a child of the widget that opened it, and is found by its size
    shares_menu_items = False  # see shared_items.py
    detached_menus = False  # a context menu has no parent in the tree, and is found by its events

    # Acting
    blocks_in_dialogs = False  # a call that opens a modal dialog blocks the connection that it came on
    late_actions = False  # it starts to gather its elements' actions at the first request, and says none meanwhile
    doubles_last_newline = False  # a rich editor may make two of a newline that ends a paste
    edits = True  # EditableText works
    habits = Habits()
    sets_numbers = True  # a spin box takes a number through Value
    utf16 = False  # text offsets count UTF-16 units, and not characters
    adds_selection = True  # a first selection needs AddSelection, and not SetSelection
    caret_at_first = False  # a text view puts its caret at the first offset of a new selection, and not the second
    deselects = True  # it deselects its text when another program takes the primary selection
    hides_choices = False  # most of its drop-downs do not say their value
    acts_in_active_window = False  # a command goes to the window that had the focus last
    selects_through_parent = False  # tabs and rows have no action of their own
    announces_children = True  # there is an event whenever an element or a row comes or goes
    stacks_in_order = False  # of two siblings that overlap, the later is on top. This replaces its own hit test
    rows_need_label = False  # the blank part of a row may count as the background of its list
    quiet_focus: tuple[Role, ...] = ()  # the roles for which GrabFocus leaves the person's focus alone
    scrolls_in_pixels = False  # otherwise a scroll bar counts lines or rows
    range_includes_page = False  # a scroll bar's maximum is the end of the content, and not the last position
    wrapped_scroll_bars = False  # each lies in a filler

    # Wayland
    menus_have_extents = False  # otherwise a menu is measured by its items
    knows_menu_position = False
    shadowless_dialogs = False  # content that starts at a window's left edge means that there is no shadow
