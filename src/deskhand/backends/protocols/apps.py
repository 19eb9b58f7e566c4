"""Finding and starting apps, and what each of them takes."""

from collections.abc import Sequence
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple, Protocol

from deskhand.model import InstalledApp, Point, Window


class InputKind(StrEnum):
    """What an app takes without the foreground."""

    KEYS = auto()
    CLICK = auto()
    WHEEL = auto()
    DRAG = auto()


class FileDialog(NamedTuple):
    """The keys of an Open or Save dialog. Each string is a sequence of keys, as `press` takes it."""

    # Shows and focuses a field for the path, where the dialog has none at first. Empty if it always has one.
    show_path: str = "ctrl+l"
    # How long the accept button may stay disabled after the path has changed.
    enable_seconds: float = 0.5
    # Comes first if a folder is to be chosen. GTK 3 takes none while it shows the recent files.
    before_folder: str = ""
    select_all: str = "mod+a"
    # For a dialog with no tree in which Return cancels: where on the screen its accept button is.
    accept_at: Point | None = None
    # For a dialog whose path only leads to a place: the action that shows its field for the name, if it saves.
    show_name: str = ""


class Habits(NamedTuple):
    """How a toolkit's fields, lists, menus and dialogs take input."""

    # Whether an edit through accessibility goes unheard by an app that waits for the field to be left.
    needs_leaving: bool = False
    # Whether such an edit also passes by a field's validator, and by what listens for a person's typing.
    needs_typing: bool = False
    # Whether a window's shortcuts get a key before its focused field does, so that ctrl+a may select a list's rows.
    shortcuts_come_first: bool = False
    # A field that an app has put together itself never says that it has the focus. Then nothing does.
    hides_focus: bool = False
    # Whether a cell's editor stores its value when it loses the focus. Others cancel then.
    editors_store_when_left: bool = False
    # Whether a cell's editor opens at a click on the current row, and not at F2.
    edits_at_second_click: bool = False
    # Whether a click in a drop-down's list chooses the highlighted option, which need not be the one under it.
    lists_choose_highlight: bool = False
    # Whether a list's row may open at a click, which its selection through accessibility does not bring about.
    rows_open_at_click: bool = False
    # Whether a tree's row has its arrow just left of its rectangle.
    arrows_precede_rows: bool = False
    # For how long after a click on the menu bar it takes one in the menu for the end of that one, and ignores it.
    deaf_menu_seconds: float = 0
    # Whether its apps commonly bring a menu up to date only as it opens.
    fills_menus_late: bool = False
    # Whether a dialog is gone before the app builds the one that follows it.
    chains_dialogs: bool = False


class Traits(NamedTuple):
    toolkit: str
    background: frozenset[InputKind]
    # How long after an action the app's tree may still show nothing of it, in seconds.
    lag: float
    # Whether it has a tree, once it has started with accessibility on.
    has_tree: bool = True
    # Whether it is a browser, or has been seen to hold a web page.
    web: bool = False
    # Whether items of its menu bar are disabled just because it is in the background.
    menus_need_focus: bool = False
    file_dialog: FileDialog = FileDialog()
    # Whether the blank part of a row may count as the background of its list.
    rows_need_label: bool = False
    # Whether it may deselect its text when another program takes the primary selection.
    deselects: bool = False
    habits: Habits = Habits()
    # Whether a command goes to the window that had the focus last, and not to the one whose control was pressed.
    acts_in_active_window: bool = False
    # Whether so many of its drop-downs do not say their value that each snapshot should read it from their pixels.
    hides_choices: bool = False
    # Whether its background input has a seat to itself: menus grab nothing, and drag and drop needs no real pointer.
    has_own_seat: bool = False
    # What would let it take input in the background, if it takes none.
    background_advice: str = ""


class Launched(Protocol):
    # What the caller must be told of how it was started, if anything.
    notice: str

    @property
    def pid(self) -> int: ...

    def owns(self, pid: int) -> bool:
        """Whether a process is the one that was started, or was started by it."""

    def running(self) -> bool:
        """Whether any process that it owns is left."""

    def failure(self) -> str | None:
        """What the program said, if it has ended with an error."""


class Apps(Protocol):
    async def installed(self) -> list[InstalledApp]: ...

    async def program(self, name: str, folder: Path) -> InstalledApp | None:
        """A program that is not listed as an app, by its path or by its name on the search path."""

    async def launch(self, app: InstalledApp, arguments: Sequence[str], folder: Path) -> Launched:
        """Start an app with accessibility on."""

    async def traits(self, window: Window) -> Traits: ...
