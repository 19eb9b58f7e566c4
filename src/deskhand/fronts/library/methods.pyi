# Written by `make reference` from the commands' declarations.

from collections.abc import Coroutine, Sequence
from typing import Any, Generic, Literal, TypeAlias, TypedDict, TypeVar, Unpack

from deskhand.fronts.library.base import BaseHandle, Facts, File

Target: TypeAlias = str | Sequence[int] | Facts
Keys: TypeAlias = str | Sequence[str]
Button: TypeAlias = Literal["left", "right", "middle", "back", "forward"]

class Options(TypedDict, total=False):
    emit: bool
    app: str
    window: str
    handle: str
    session: str
    display: str
    screen: bool
    coord: Literal["image", "screen"]
    policy: str
    timeout: int
    verbose: bool
    tier: Literal["auto", "accessibility", "background", "foreground", "synthetic"]
    expect: str
    require_background: bool
    screenshot: bool
    no_overlay: bool

_Data = TypeVar("_Data")
_Text = TypeVar("_Text")
_MaybeText = TypeVar("_MaybeText")
_Bool = TypeVar("_Bool")
_Value = TypeVar("_Value")
_Listing = TypeVar("_Listing")
_Elements = TypeVar("_Elements")
_Found = TypeVar("_Found")

class _App(BaseHandle, Generic[_Data, _Text, _MaybeText, _Bool, _Value, _Listing, _Elements]):
    def snapshot(
        self,
        target: Target = ...,
        *,
        interactive_only: bool = ...,
        diff: bool = ...,
        all: bool = ...,
        menus: bool = ...,
        include_bounds: bool = ...,
        include_ids: bool = ...,
        max_depth: int = ...,
        max_nodes: int = ...,
        compact: bool = ...,
        **options: Unpack[Options],
    ) -> _Text:
        """Show a window, or one element of it, as a tree of text with refs."""
    tree = snapshot
    def find_all(
        self, selector: str = ..., *, role: str = ..., name: str = ..., value: str = ..., **options: Unpack[Options]
    ) -> _Elements:
        """List the elements that match, with refs. Searches out of view and in closed menus too."""
    def get(
        self,
        target: Target,
        property: Literal[
            "text", "value", "title", "bounds", "center", "role", "states", "actions", "id", "formula", "format"
        ] = ...,
        **options: Unpack[Options],
    ) -> _Value:
        """Get one property of an element."""
    def is_(
        self,
        target: Target,
        property: Literal["visible", "enabled", "checked", "focused", "expanded", "selected"] = ...,
        **options: Unpack[Options],
    ) -> _Bool:
        """Say whether an element has a state. One that is not there is not visible."""
    def read(
        self,
        target: Target = ...,
        *,
        rows: str = ...,
        range: str = ...,
        formulas: bool = ...,
        pages: str = ...,
        whole: bool = ...,
        **options: Unpack[Options],
    ) -> _Value:
        """Read a document or a presentation as text, or a table, list or sheet as rows, out of view too."""
    def screenshot(
        self,
        path: File = ...,
        *,
        region: str | Sequence[int] | dict[str, int] = ...,
        format: Literal["png", "jpeg", "jpg", "webp"] = ...,
        quality: int = ...,
        max_width: int = ...,
        canvas: str = ...,
        base64: bool = ...,
        marks: bool = ...,
        full_page: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Take a picture of a window, covered or not, or of the screen. Later points are pixels of this picture."""
    def zoom(
        self,
        region: str | Sequence[int] | dict[str, int],
        path: File = ...,
        *,
        format: Literal["png", "jpeg", "jpg", "webp"] = ...,
        quality: int = ...,
        max_width: int = ...,
        base64: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Take an enlarged picture of a region. Later points are still pixels of the latest screenshot."""
    def ocr(self, *, force: bool = ..., **options: Unpack[Options]) -> _Data:
        """Read the text in a window's pixels, as lines with boxes and refs (@o3) that can be clicked."""
    def list_apps(self, *, installed: bool = ..., all: bool = ..., **options: Unpack[Options]) -> _Listing:
        """List the apps that have a window."""
    def list_windows(self, **options: Unpack[Options]) -> _Listing:
        """List windows, front first, then notifications, tray icons and tabs: all, or those of --app or --display."""
    def displays(self, **options: Unpack[Options]) -> _Listing:
        """List the monitors, with their places and scales."""
    def spaces(self, **options: Unpack[Options]) -> _Listing:
        """List the workspaces, each with its windows."""
    def cursor_position(self, **options: Unpack[Options]) -> _Data:
        """Say where the person's pointer is, in pixels of the screen's screenshot. With --screen: the session's."""
    def get_state(self, **options: Unpack[Options]) -> _Data:
        """Give the displays, workspaces, windows and pointer, and the front window's tree, in one call."""
    def wait(
        self,
        ms: int = ...,
        *,
        element: Target = ...,
        gone: Target = ...,
        text: str = ...,
        change: bool = ...,
        settle: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Wait for an element, a text, a change or quiet. With --window or --app alone, until that exists."""
    def click(
        self,
        target: Target,
        *,
        button: Button = ...,
        count: int = ...,
        modifiers: Keys = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Click an element or a point."""
    def double_click(
        self,
        target: Target,
        *,
        button: Button = ...,
        count: int = ...,
        modifiers: Keys = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Click twice."""
    def triple_click(
        self,
        target: Target,
        *,
        button: Button = ...,
        count: int = ...,
        modifiers: Keys = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Click three times, which selects a line of text."""
    def right_click(
        self,
        target: Target,
        *,
        button: Button = ...,
        count: int = ...,
        modifiers: Keys = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Click with the right button. An open menu holds the person's keyboard, so prefer `menu --context`."""
    def move(self, target: Target, *, modifiers: Keys = ..., **options: Unpack[Options]) -> _Data:
        """Move the pointer onto an element or a point, as the app sees it."""
    hover = move
    def drag(
        self,
        *targets: Target,
        drop: Literal["on", "before", "after"] = ...,
        to_app: str = ...,
        to_window: str = ...,
        button: Button = ...,
        modifiers: Keys = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Drag from one element or point through others. The last may be in another window or app."""
    def mouse_down(
        self, target: Target, *, button: Button = ..., modifiers: Keys = ..., **options: Unpack[Options]
    ) -> _Data:
        """Press a button and keep it down, until `mouse-up` or the end of the session."""
    def mouse_up(
        self, target: Target = ..., *, button: Button = ..., modifiers: Keys = ..., **options: Unpack[Options]
    ) -> _Data:
        """Release a button, at a target or where the pointer is."""
    def scroll(
        self,
        target: Target = ...,
        *,
        direction: Literal["up", "down", "left", "right"] = ...,
        amount: int = ...,
        dx: int = ...,
        dy: int = ...,
        modifiers: Keys = ...,
        until: str = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Scroll an element, or the largest thing in the window that scrolls."""
    def scroll_to(self, target: Target, **options: Unpack[Options]) -> _Data:
        """Scroll until an element is in view."""
    def type(self, target: Target = ..., text: str = ..., *, secret: str = ..., **options: Unpack[Options]) -> _Data:
        """Type text at the caret of an element, or of the focused one."""
    def press(self, keys: Keys, *, repeat: int = ..., **options: Unpack[Options]) -> _Data:
        """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    key = press
    def hold_key(self, keys: Keys, *, ms: int = ..., **options: Unpack[Options]) -> _Data:
        """Hold keys down together for a time."""
    def focus(self, target: Target, **options: Unpack[Options]) -> _Data:
        """Put a window's keyboard focus on an element. The person's focus stays where it is."""
    def select_text(
        self,
        target: Target = ...,
        *,
        text: str = ...,
        nth: int = ...,
        start: int = ...,
        end: int = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Select text in a field or a document. With --start and --end equal, places the caret."""
    def save(self, path: File = ..., **options: Unpack[Options]) -> _Data:
        """Save the document, complete the dialogs on the way, and wait until the file is on disk."""
    def set_value(self, target: Target, value: str | float | bool, **options: Unpack[Options]) -> _Data:
        """Replace the value of a field, slider, cell, combo box or checkbox, and commit the edit."""
    def select(self, target: Target, option: str, **options: Unpack[Options]) -> _Data:
        """Choose an option of a combo box, an item of a list or table, a tab, or cells: `select table A1:B3`."""
    def check(self, target: Target, **options: Unpack[Options]) -> _Data:
        """Turn a checkbox, switch or radio button on. Does nothing if it is on already."""
    def uncheck(self, target: Target, **options: Unpack[Options]) -> _Data:
        """Turn a checkbox or switch off. Does nothing if it is off already."""
    def toggle(self, target: Target, **options: Unpack[Options]) -> _Data:
        """Turn a checkbox or switch the other way."""
    def expand(self, target: Target, **options: Unpack[Options]) -> _Data:
        """Open a tree's item or a section. Does nothing if it is open already."""
    def collapse(self, target: Target, **options: Unpack[Options]) -> _Data:
        """Close a tree's item or a section. Does nothing if it is closed already."""
    def perform_action(self, target: Target, name: str, **options: Unpack[Options]) -> _Data:
        """Run one of an element's own accessibility actions."""
    def write(
        self,
        target: Target = ...,
        rows: str | Sequence[Sequence[str | float | bool | None]] = ...,
        *,
        range: str = ...,
        formulas: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Put a block of cells into a sheet, or into a table in a text, exactly and as one step of Undo."""
    def menu(self, path: str = ..., *, context: Target = ..., depth: int = ..., **options: Unpack[Options]) -> _Data:
        """Choose an item of a menu. With no path, or the path of a submenu, list the items."""
    def choose_file(self, path: File, **options: Unpack[Options]) -> _Data:
        """Complete the Open or Save dialog that is showing. If the app then asks a question, that is returned."""
    def close_app(self, app: str = ..., *, force: bool = ..., **options: Any) -> _Data:
        """Ask an app to close its windows. If it asks a question instead, that is returned."""
    quit = close_app
    def focus_window(self, *, title: str = ..., **options: Unpack[Options]) -> _Data:
        """Bring a window to the front, and give it the person's focus. No other command needs this."""
    activate = focus_window
    def window_move(self, *position: str | int, title: str = ..., **options: Unpack[Options]) -> _Data:
        """Move a window."""
    def window_resize(self, *size: str | int, title: str = ..., **options: Unpack[Options]) -> _Data:
        """Resize a window."""
    def window_minimize(self, *, title: str = ..., **options: Unpack[Options]) -> _Data:
        """Minimize a window. It can still be read and acted on, but has no pixels."""
    def window_maximize(self, *, title: str = ..., **options: Unpack[Options]) -> _Data:
        """Maximize a window."""
    def window_restore(self, *, title: str = ..., **options: Unpack[Options]) -> _Data:
        """Bring back a minimized window, or give a maximized one its own size."""
    def window_close(self, *, title: str = ..., **options: Unpack[Options]) -> _Data:
        """Ask a window to close. If the app asks a question instead, that is returned."""
    def clipboard_get(self, path: File = ..., *, shared: bool = ..., **options: Unpack[Options]) -> _MaybeText:
        """Get the text that this session copied, or else the person's clipboard. An image is saved as PNG."""
    def clipboard_set(self, text: str = ..., *, image: File = ..., **options: Unpack[Options]) -> _Data:
        """Put text or an image on the clipboard, in place of what the person had there."""
    def browser_tabs(self, *, cdp_url: str = ..., **options: Unpack[Options]) -> _Listing:
        """List a browser's tabs, the one in front first."""
    def browser_text(
        self,
        selector: str = ...,
        *,
        rows: str = ...,
        target_id: str = ...,
        cdp_url: str = ...,
        **options: Unpack[Options],
    ) -> _Text:
        """Read an element's text or value. With no selector, read the page, with a selector for each control."""
    def browser_activate(
        self, tab: str = ..., *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> _Data:
        """Show a tab in its window. The other browser commands need no tab to show."""
    def browser_navigate(
        self, url: str, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> _Data:
        """Load an address in a tab, and show the start of its page. The default timeout is 30,000 ms."""
    def browser_open(self, url: str, *, cdp_url: str = ..., **options: Unpack[Options]) -> _Data:
        """Load an address in a new tab behind the others, and go on there. The default timeout is 30,000 ms."""
    def browser_close(self, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]) -> _Data:
        """Close a tab. If its page asks a question instead, that is returned."""
    def browser_back(self, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]) -> _Data:
        """Go to a tab's previous page. The default timeout is 30,000 ms."""
    def browser_forward(self, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]) -> _Data:
        """Go to the page that `browser back` left. The default timeout is 30,000 ms."""
    def browser_reload(self, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]) -> _Data:
        """Load a tab's page again. The default timeout is 30,000 ms."""
    def browser_errors(self, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]) -> _Data:
        """List the errors in a page's console, its uncaught exceptions and its failed requests: the last 50."""
    def browser_pdf(
        self, path: File = ..., *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> _Data:
        """Save a page as a PDF file, as it would be printed. The default timeout is 30,000 ms."""
    def browser_click(
        self, selector: str, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> _Data:
        """Click a page's element, once it is visible, enabled and uncovered."""
    def browser_type(
        self,
        selector: str,
        text: str = ...,
        *,
        replace: bool = ...,
        secret: str = ...,
        target_id: str = ...,
        cdp_url: str = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Type into a page's field, at its caret or else its end, and read it back."""
    def browser_eval(
        self, code: str, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> _Value:
        """Run JavaScript in a tab's main frame, and return its value. A promise is waited for. A sensitive action."""
    def dock_list(self, **options: Unpack[Options]) -> _Data:
        """macOS: list the apps, folders and trash in the Dock."""
    def dock_click(self, name: str, **options: Unpack[Options]) -> _Data:
        """macOS: click an item of the Dock, which brings its app to the front. `launch` does not."""
    def shortcuts_run(self, name: str, text: str = ..., **options: Unpack[Options]) -> _Data:
        """macOS: run a shortcut, and give its output. The default timeout is 60,000 ms."""
    def apple_event(
        self, code: str, *args: File, language: Literal["applescript", "javascript"] = ..., **options: Unpack[Options]
    ) -> _Data:
        """macOS: run an AppleScript or JavaScript for Automation, and give its result. The default timeout is
        60,000 ms."""
    def safety_check(self, question: str, **options: Unpack[Options]) -> _Data:
        """Put a model vendor's safety check to the person, or to the policy's confirm_cmd. Fails unless they agree."""

class AppMethods(_App[dict[str, Any], str, str | None, bool, Any, list[dict[str, Any]], list[_Found]]): ...
class AsyncAppMethods(
    _App[
        Coroutine[Any, Any, dict[str, Any]],
        Coroutine[Any, Any, str],
        Coroutine[Any, Any, str | None],
        Coroutine[Any, Any, bool],
        Coroutine[Any, Any, Any],
        Coroutine[Any, Any, list[dict[str, Any]]],
        Coroutine[Any, Any, list[_Found]],
    ]
): ...

class _Desktop(_App[_Data, _Text, _MaybeText, _Bool, _Value, _Listing, _Elements]):
    def launch(
        self,
        app: str,
        *args: File,
        wait: bool = ...,
        activate: bool = ...,
        env: Sequence[str] = ...,
        cdp: bool = ...,
        **options: Any,
    ) -> _Data:
        """Start an app with accessibility on, without taking the focus. The default timeout is 30,000 ms."""

class DesktopMethods(_Desktop[dict[str, Any], str, str | None, bool, Any, list[dict[str, Any]], list[_Found]]): ...
class AsyncDesktopMethods(
    _Desktop[
        Coroutine[Any, Any, dict[str, Any]],
        Coroutine[Any, Any, str],
        Coroutine[Any, Any, str | None],
        Coroutine[Any, Any, bool],
        Coroutine[Any, Any, Any],
        Coroutine[Any, Any, list[dict[str, Any]]],
        Coroutine[Any, Any, list[_Found]],
    ]
): ...

class _Element(BaseHandle, Generic[_Data, _Text, _MaybeText, _Bool, _Value, _Listing, _Elements]):
    def snapshot(
        self,
        *,
        interactive_only: bool = ...,
        diff: bool = ...,
        all: bool = ...,
        menus: bool = ...,
        include_bounds: bool = ...,
        include_ids: bool = ...,
        max_depth: int = ...,
        max_nodes: int = ...,
        compact: bool = ...,
        **options: Unpack[Options],
    ) -> _Text:
        """Show a window, or one element of it, as a tree of text with refs."""
    tree = snapshot
    def get(
        self,
        property: Literal[
            "text", "value", "title", "bounds", "center", "role", "states", "actions", "id", "formula", "format"
        ] = ...,
        **options: Unpack[Options],
    ) -> _Value:
        """Get one property of an element."""
    def is_(
        self,
        property: Literal["visible", "enabled", "checked", "focused", "expanded", "selected"] = ...,
        **options: Unpack[Options],
    ) -> _Bool:
        """Say whether an element has a state. One that is not there is not visible."""
    def read(
        self,
        *,
        rows: str = ...,
        range: str = ...,
        formulas: bool = ...,
        pages: str = ...,
        whole: bool = ...,
        **options: Unpack[Options],
    ) -> _Value:
        """Read a document or a presentation as text, or a table, list or sheet as rows, out of view too."""
    def click(
        self,
        *,
        button: Button = ...,
        count: int = ...,
        modifiers: Keys = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Click an element or a point."""
    def double_click(
        self,
        *,
        button: Button = ...,
        count: int = ...,
        modifiers: Keys = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Click twice."""
    def triple_click(
        self,
        *,
        button: Button = ...,
        count: int = ...,
        modifiers: Keys = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Click three times, which selects a line of text."""
    def right_click(
        self,
        *,
        button: Button = ...,
        count: int = ...,
        modifiers: Keys = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Click with the right button. An open menu holds the person's keyboard, so prefer `menu --context`."""
    def move(self, *, modifiers: Keys = ..., **options: Unpack[Options]) -> _Data:
        """Move the pointer onto an element or a point, as the app sees it."""
    hover = move
    def drag(
        self,
        *targets: Target,
        drop: Literal["on", "before", "after"] = ...,
        to_app: str = ...,
        to_window: str = ...,
        button: Button = ...,
        modifiers: Keys = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Drag from one element or point through others. The last may be in another window or app."""
    def mouse_down(self, *, button: Button = ..., modifiers: Keys = ..., **options: Unpack[Options]) -> _Data:
        """Press a button and keep it down, until `mouse-up` or the end of the session."""
    def mouse_up(self, *, button: Button = ..., modifiers: Keys = ..., **options: Unpack[Options]) -> _Data:
        """Release a button, at a target or where the pointer is."""
    def scroll(
        self,
        *,
        direction: Literal["up", "down", "left", "right"] = ...,
        amount: int = ...,
        dx: int = ...,
        dy: int = ...,
        modifiers: Keys = ...,
        until: str = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Scroll an element, or the largest thing in the window that scrolls."""
    def scroll_to(self, **options: Unpack[Options]) -> _Data:
        """Scroll until an element is in view."""
    def type(self, text: str = ..., *, secret: str = ..., **options: Unpack[Options]) -> _Data:
        """Type text at the caret of an element, or of the focused one."""
    def press(self, keys: Keys, *, repeat: int = ..., **options: Unpack[Options]) -> _Data:
        """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    key = press
    def focus(self, **options: Unpack[Options]) -> _Data:
        """Put a window's keyboard focus on an element. The person's focus stays where it is."""
    def select_text(
        self, *, text: str = ..., nth: int = ..., start: int = ..., end: int = ..., **options: Unpack[Options]
    ) -> _Data:
        """Select text in a field or a document. With --start and --end equal, places the caret."""
    def set_value(self, value: str | float | bool, **options: Unpack[Options]) -> _Data:
        """Replace the value of a field, slider, cell, combo box or checkbox, and commit the edit."""
    def select(self, option: str, **options: Unpack[Options]) -> _Data:
        """Choose an option of a combo box, an item of a list or table, a tab, or cells: `select table A1:B3`."""
    def check(self, **options: Unpack[Options]) -> _Data:
        """Turn a checkbox, switch or radio button on. Does nothing if it is on already."""
    def uncheck(self, **options: Unpack[Options]) -> _Data:
        """Turn a checkbox or switch off. Does nothing if it is off already."""
    def toggle(self, **options: Unpack[Options]) -> _Data:
        """Turn a checkbox or switch the other way."""
    def expand(self, **options: Unpack[Options]) -> _Data:
        """Open a tree's item or a section. Does nothing if it is open already."""
    def collapse(self, **options: Unpack[Options]) -> _Data:
        """Close a tree's item or a section. Does nothing if it is closed already."""
    def perform_action(self, name: str, **options: Unpack[Options]) -> _Data:
        """Run one of an element's own accessibility actions."""
    def write(
        self,
        rows: str | Sequence[Sequence[str | float | bool | None]] = ...,
        *,
        range: str = ...,
        formulas: bool = ...,
        **options: Unpack[Options],
    ) -> _Data:
        """Put a block of cells into a sheet, or into a table in a text, exactly and as one step of Undo."""
    def menu(self, path: str = ..., *, depth: int = ..., **options: Unpack[Options]) -> _Data:
        """Choose an item of a menu. With no path, or the path of a submenu, list the items."""

class ElementMethods(_Element[dict[str, Any], str, str | None, bool, Any, list[dict[str, Any]], list[_Found]]): ...
class AsyncElementMethods(
    _Element[
        Coroutine[Any, Any, dict[str, Any]],
        Coroutine[Any, Any, str],
        Coroutine[Any, Any, str | None],
        Coroutine[Any, Any, bool],
        Coroutine[Any, Any, Any],
        Coroutine[Any, Any, list[dict[str, Any]]],
        Coroutine[Any, Any, list[_Found]],
    ]
): ...
