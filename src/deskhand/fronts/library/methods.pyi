# Written by `make reference` from the commands' declarations.

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from deskhand.fronts.library.awaited import AsyncElement
from deskhand.fronts.library.base import Facts, File, Held
from deskhand.fronts.library.blocking import Element

Target: TypeAlias = str | Sequence[int] | Facts

class Options(TypedDict, total=False):
    emit: bool
    app: str
    window: str
    session: str
    display: str
    screen: bool
    coord: Literal["image", "screen"]
    policy: str
    timeout: int
    verbose: bool
    tier: Literal["auto", "accessibility", "background", "foreground", "synthetic"]
    require_background: bool
    screenshot: bool
    no_overlay: bool

class AppMethods(Held):
    def snapshot(
        self,
        target: Target = ...,
        *,
        interactive_only: bool = ...,
        diff: bool = ...,
        all: bool = ...,
        menus: bool = ...,
        include_bounds: bool = ...,
        max_depth: int = ...,
        max_nodes: int = ...,
        compact: bool = ...,
        **options: Unpack[Options],
    ) -> str:
        """Show a window, or one element of it, as a tree of text with refs."""
    def tree(
        self,
        target: Target = ...,
        *,
        interactive_only: bool = ...,
        diff: bool = ...,
        all: bool = ...,
        menus: bool = ...,
        include_bounds: bool = ...,
        max_depth: int = ...,
        max_nodes: int = ...,
        compact: bool = ...,
        **options: Unpack[Options],
    ) -> str:
        """Show a window, or one element of it, as a tree of text with refs."""
    def find_all(
        self, selector: str = ..., *, role: str = ..., name: str = ..., value: str = ..., **options: Unpack[Options]
    ) -> list[Element]:
        """List the elements that match, with refs. Searches out of view and in closed menus too."""
    def get(
        self,
        target: Target,
        property: Literal["text", "value", "title", "bounds", "center", "role", "states", "actions"] = ...,
        **options: Unpack[Options],
    ) -> Any:
        """Get one property of an element."""
    def is_(
        self,
        target: Target,
        property: Literal["visible", "enabled", "checked", "focused", "expanded", "selected"] = ...,
        **options: Unpack[Options],
    ) -> bool:
        """Say whether an element has a state. One that is not there is not visible."""
    def read(self, target: Target = ..., *, rows: str = ..., range: str = ..., **options: Unpack[Options]) -> Any:
        """Read a document as text, or a table, list or sheet as rows, out of view too."""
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
        **options: Unpack[Options],
    ) -> dict[str, Any]:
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
    ) -> dict[str, Any]:
        """Take an enlarged picture of a region. Later points are still pixels of the latest screenshot."""
    def ocr(self, *, force: bool = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Read the text in a window's pixels, as lines with boxes and refs (@o3) that can be clicked."""
    def list_apps(self, *, installed: bool = ..., all: bool = ..., **options: Unpack[Options]) -> list[dict[str, Any]]:
        """List the apps that have a window."""
    def list_windows(self, **options: Unpack[Options]) -> list[dict[str, Any]]:
        """List windows, front first: all of them, or those of --app or --display."""
    def displays(self, **options: Unpack[Options]) -> list[dict[str, Any]]:
        """List the monitors, with their places and scales."""
    def spaces(self, **options: Unpack[Options]) -> list[dict[str, Any]]:
        """List the workspaces, each with its windows."""
    def cursor_position(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Say where the person's pointer is, in pixels of the screen's screenshot. With --screen: the session's."""
    def get_state(self, **options: Unpack[Options]) -> dict[str, Any]:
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
    ) -> dict[str, Any]:
        """Wait for an element, a text, a change or quiet. With --window or --app alone, until that exists."""
    def click(
        self,
        target: Target,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click an element or a point."""
    def double_click(
        self,
        target: Target,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click twice."""
    def triple_click(
        self,
        target: Target,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click three times, which selects a line of text."""
    def right_click(
        self,
        target: Target,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click with the right button. An open menu holds the person's keyboard, so prefer `menu --context`."""
    def move(
        self, target: Target, *, modifiers: str | Sequence[str] = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Move the pointer onto an element or a point, as the app sees it."""
    def hover(
        self, target: Target, *, modifiers: str | Sequence[str] = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Move the pointer onto an element or a point, as the app sees it."""
    def drag(
        self,
        *targets: Target,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Drag from one element or point through others, within one window."""
    def mouse_down(
        self,
        target: Target,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Press a button and keep it down, until `mouse-up` or the end of the session."""
    def mouse_up(
        self,
        target: Target = ...,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Release a button, at a target or where the pointer is."""
    def scroll(
        self,
        target: Target = ...,
        *,
        direction: Literal["up", "down", "left", "right"] = ...,
        amount: int = ...,
        dx: int = ...,
        dy: int = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Scroll an element, or the largest thing in the window that scrolls."""
    def scroll_to(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Scroll until an element is in view."""
    def type(
        self, target: Target = ..., text: str = ..., *, secret: str = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Type text at the caret of an element, or of the focused one."""
    def press(self, keys: str | Sequence[str], *, repeat: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    def key(self, keys: str | Sequence[str], *, repeat: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    def hold_key(self, keys: str | Sequence[str], *, ms: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Hold keys down together for a time."""
    def focus(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Put a window's keyboard focus on an element. The person's focus stays where it is."""
    def select_text(
        self, target: Target, *, start: int = ..., end: int = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Select part of a field's text. With --start and --end equal, places the caret."""
    def set_value(self, target: Target, value: str | float | bool, **options: Unpack[Options]) -> dict[str, Any]:
        """Replace the value of a field, slider, cell, combo box or checkbox, and commit the edit."""
    def select(self, target: Target, option: str, **options: Unpack[Options]) -> dict[str, Any]:
        """Choose an option of a combo box, an item of a list or table, a tab, or cells: `select table A1:B3`."""
    def check(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox, switch or radio button on. Does nothing if it is on already."""
    def uncheck(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox or switch off. Does nothing if it is off already."""
    def toggle(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox or switch the other way."""
    def expand(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Open a tree's item or a section. Does nothing if it is open already."""
    def collapse(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Close a tree's item or a section. Does nothing if it is closed already."""
    def perform_action(self, target: Target, name: str, **options: Unpack[Options]) -> dict[str, Any]:
        """Run one of an element's own accessibility actions."""
    def menu(
        self, path: str = ..., *, context: Target = ..., depth: int = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Choose an item of a menu. With no path, or the path of a submenu, list the items."""
    def choose_file(self, path: File, **options: Unpack[Options]) -> dict[str, Any]:
        """Complete the Open or Save dialog that is showing. If the app then asks a question, that is returned."""
    def close_app(self, app: str = ..., *, force: bool = ..., **options: Any) -> dict[str, Any]:
        """Ask an app to close its windows. If it asks a question instead, that is returned."""
    def quit(self, app: str = ..., *, force: bool = ..., **options: Any) -> dict[str, Any]:
        """Ask an app to close its windows. If it asks a question instead, that is returned."""
    def focus_window(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Bring a window to the front, and give it the person's focus. No other command needs this."""
    def activate(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Bring a window to the front, and give it the person's focus. No other command needs this."""
    def window_move(self, *position: str | int, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Move a window."""
    def window_resize(self, *size: str | int, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Resize a window."""
    def window_minimize(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Minimize a window. It can still be read and acted on, but has no pixels."""
    def window_maximize(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Maximize a window."""
    def window_restore(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Bring back a minimized window, or give a maximized one its own size."""
    def window_close(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Ask a window to close. If the app asks a question instead, that is returned."""
    def clipboard_get(self, path: File = ..., **options: Unpack[Options]) -> str | None:
        """Get the clipboard's text, or save its image as PNG."""
    def clipboard_set(self, text: str = ..., *, image: File = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Put text or an image on the clipboard, in place of what the person had there."""
    def browser_tabs(self, *, cdp_url: str = ..., **options: Unpack[Options]) -> list[dict[str, Any]]:
        """List a browser's tabs, the one in front first."""
    def browser_text(
        self,
        selector: str = ...,
        *,
        rows: str = ...,
        target_id: str = ...,
        cdp_url: str = ...,
        **options: Unpack[Options],
    ) -> str:
        """Read an element's text or value. With no selector, read the page, with a selector for each control."""
    def browser_activate(
        self, tab: str = ..., *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Show a tab in its window. The other browser commands need no tab to show."""
    def browser_navigate(
        self, url: str, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Load an address in a tab, and show the start of its page. The default timeout is 30,000 ms."""
    def browser_click(
        self, selector: str, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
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
    ) -> dict[str, Any]:
        """Type into a page's field, at its caret or else its end, and read it back."""
    def browser_eval(self, code: str, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]) -> Any:
        """Run JavaScript in a tab's main frame, and return its value. A promise is waited for. A sensitive action."""
    def dock_list(self, **options: Unpack[Options]) -> dict[str, Any]:
        """macOS: list the apps, folders and trash in the Dock."""
    def dock_click(self, name: str, **options: Unpack[Options]) -> dict[str, Any]:
        """macOS: click an item of the Dock, which brings its app to the front. `launch` does not."""
    def shortcuts_run(self, name: str, text: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """macOS: run a shortcut, and give its output. The default timeout is 60,000 ms."""
    def apple_event(
        self, code: str, *args: File, language: Literal["applescript", "javascript"] = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """macOS: run an AppleScript or JavaScript for Automation, and give its result. The default timeout is
        60,000 ms."""
    def safety_check(self, question: str, **options: Unpack[Options]) -> dict[str, Any]:
        """Put a model vendor's safety check to the person, or to the policy's confirm_cmd. Fails unless they agree."""

class DesktopMethods(AppMethods):
    def launch(
        self, app: str, *args: File, wait: bool = ..., activate: bool = ..., cdp: bool = ..., **options: Any
    ) -> dict[str, Any]:
        """Start an app with accessibility on, without taking the focus. The default timeout is 30,000 ms."""

class ElementMethods(Held):
    def snapshot(
        self,
        *,
        interactive_only: bool = ...,
        diff: bool = ...,
        all: bool = ...,
        menus: bool = ...,
        include_bounds: bool = ...,
        max_depth: int = ...,
        max_nodes: int = ...,
        compact: bool = ...,
        **options: Unpack[Options],
    ) -> str:
        """Show a window, or one element of it, as a tree of text with refs."""
    def tree(
        self,
        *,
        interactive_only: bool = ...,
        diff: bool = ...,
        all: bool = ...,
        menus: bool = ...,
        include_bounds: bool = ...,
        max_depth: int = ...,
        max_nodes: int = ...,
        compact: bool = ...,
        **options: Unpack[Options],
    ) -> str:
        """Show a window, or one element of it, as a tree of text with refs."""
    def get(
        self,
        property: Literal["text", "value", "title", "bounds", "center", "role", "states", "actions"] = ...,
        **options: Unpack[Options],
    ) -> Any:
        """Get one property of an element."""
    def is_(
        self,
        property: Literal["visible", "enabled", "checked", "focused", "expanded", "selected"] = ...,
        **options: Unpack[Options],
    ) -> bool:
        """Say whether an element has a state. One that is not there is not visible."""
    def read(self, *, rows: str = ..., range: str = ..., **options: Unpack[Options]) -> Any:
        """Read a document as text, or a table, list or sheet as rows, out of view too."""
    def click(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click an element or a point."""
    def double_click(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click twice."""
    def triple_click(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click three times, which selects a line of text."""
    def right_click(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click with the right button. An open menu holds the person's keyboard, so prefer `menu --context`."""
    def move(self, *, modifiers: str | Sequence[str] = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Move the pointer onto an element or a point, as the app sees it."""
    def hover(self, *, modifiers: str | Sequence[str] = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Move the pointer onto an element or a point, as the app sees it."""
    def drag(
        self,
        *targets: Target,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Drag from one element or point through others, within one window."""
    def mouse_down(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Press a button and keep it down, until `mouse-up` or the end of the session."""
    def mouse_up(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Release a button, at a target or where the pointer is."""
    def scroll(
        self,
        *,
        direction: Literal["up", "down", "left", "right"] = ...,
        amount: int = ...,
        dx: int = ...,
        dy: int = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Scroll an element, or the largest thing in the window that scrolls."""
    def scroll_to(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Scroll until an element is in view."""
    def type(self, text: str = ..., *, secret: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Type text at the caret of an element, or of the focused one."""
    def press(self, keys: str | Sequence[str], *, repeat: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    def key(self, keys: str | Sequence[str], *, repeat: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    def focus(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Put a window's keyboard focus on an element. The person's focus stays where it is."""
    def select_text(self, *, start: int = ..., end: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Select part of a field's text. With --start and --end equal, places the caret."""
    def set_value(self, value: str | float | bool, **options: Unpack[Options]) -> dict[str, Any]:
        """Replace the value of a field, slider, cell, combo box or checkbox, and commit the edit."""
    def select(self, option: str, **options: Unpack[Options]) -> dict[str, Any]:
        """Choose an option of a combo box, an item of a list or table, a tab, or cells: `select table A1:B3`."""
    def check(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox, switch or radio button on. Does nothing if it is on already."""
    def uncheck(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox or switch off. Does nothing if it is off already."""
    def toggle(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox or switch the other way."""
    def expand(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Open a tree's item or a section. Does nothing if it is open already."""
    def collapse(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Close a tree's item or a section. Does nothing if it is closed already."""
    def perform_action(self, name: str, **options: Unpack[Options]) -> dict[str, Any]:
        """Run one of an element's own accessibility actions."""
    def menu(self, path: str = ..., *, depth: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Choose an item of a menu. With no path, or the path of a submenu, list the items."""

class AsyncAppMethods(Held):
    async def snapshot(
        self,
        target: Target = ...,
        *,
        interactive_only: bool = ...,
        diff: bool = ...,
        all: bool = ...,
        menus: bool = ...,
        include_bounds: bool = ...,
        max_depth: int = ...,
        max_nodes: int = ...,
        compact: bool = ...,
        **options: Unpack[Options],
    ) -> str:
        """Show a window, or one element of it, as a tree of text with refs."""
    async def tree(
        self,
        target: Target = ...,
        *,
        interactive_only: bool = ...,
        diff: bool = ...,
        all: bool = ...,
        menus: bool = ...,
        include_bounds: bool = ...,
        max_depth: int = ...,
        max_nodes: int = ...,
        compact: bool = ...,
        **options: Unpack[Options],
    ) -> str:
        """Show a window, or one element of it, as a tree of text with refs."""
    async def find_all(
        self, selector: str = ..., *, role: str = ..., name: str = ..., value: str = ..., **options: Unpack[Options]
    ) -> list[AsyncElement]:
        """List the elements that match, with refs. Searches out of view and in closed menus too."""
    async def get(
        self,
        target: Target,
        property: Literal["text", "value", "title", "bounds", "center", "role", "states", "actions"] = ...,
        **options: Unpack[Options],
    ) -> Any:
        """Get one property of an element."""
    async def is_(
        self,
        target: Target,
        property: Literal["visible", "enabled", "checked", "focused", "expanded", "selected"] = ...,
        **options: Unpack[Options],
    ) -> bool:
        """Say whether an element has a state. One that is not there is not visible."""
    async def read(self, target: Target = ..., *, rows: str = ..., range: str = ..., **options: Unpack[Options]) -> Any:
        """Read a document as text, or a table, list or sheet as rows, out of view too."""
    async def screenshot(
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
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Take a picture of a window, covered or not, or of the screen. Later points are pixels of this picture."""
    async def zoom(
        self,
        region: str | Sequence[int] | dict[str, int],
        path: File = ...,
        *,
        format: Literal["png", "jpeg", "jpg", "webp"] = ...,
        quality: int = ...,
        max_width: int = ...,
        base64: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Take an enlarged picture of a region. Later points are still pixels of the latest screenshot."""
    async def ocr(self, *, force: bool = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Read the text in a window's pixels, as lines with boxes and refs (@o3) that can be clicked."""
    async def list_apps(
        self, *, installed: bool = ..., all: bool = ..., **options: Unpack[Options]
    ) -> list[dict[str, Any]]:
        """List the apps that have a window."""
    async def list_windows(self, **options: Unpack[Options]) -> list[dict[str, Any]]:
        """List windows, front first: all of them, or those of --app or --display."""
    async def displays(self, **options: Unpack[Options]) -> list[dict[str, Any]]:
        """List the monitors, with their places and scales."""
    async def spaces(self, **options: Unpack[Options]) -> list[dict[str, Any]]:
        """List the workspaces, each with its windows."""
    async def cursor_position(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Say where the person's pointer is, in pixels of the screen's screenshot. With --screen: the session's."""
    async def get_state(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Give the displays, workspaces, windows and pointer, and the front window's tree, in one call."""
    async def wait(
        self,
        ms: int = ...,
        *,
        element: Target = ...,
        gone: Target = ...,
        text: str = ...,
        change: bool = ...,
        settle: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Wait for an element, a text, a change or quiet. With --window or --app alone, until that exists."""
    async def click(
        self,
        target: Target,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click an element or a point."""
    async def double_click(
        self,
        target: Target,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click twice."""
    async def triple_click(
        self,
        target: Target,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click three times, which selects a line of text."""
    async def right_click(
        self,
        target: Target,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click with the right button. An open menu holds the person's keyboard, so prefer `menu --context`."""
    async def move(
        self, target: Target, *, modifiers: str | Sequence[str] = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Move the pointer onto an element or a point, as the app sees it."""
    async def hover(
        self, target: Target, *, modifiers: str | Sequence[str] = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Move the pointer onto an element or a point, as the app sees it."""
    async def drag(
        self,
        *targets: Target,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Drag from one element or point through others, within one window."""
    async def mouse_down(
        self,
        target: Target,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Press a button and keep it down, until `mouse-up` or the end of the session."""
    async def mouse_up(
        self,
        target: Target = ...,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Release a button, at a target or where the pointer is."""
    async def scroll(
        self,
        target: Target = ...,
        *,
        direction: Literal["up", "down", "left", "right"] = ...,
        amount: int = ...,
        dx: int = ...,
        dy: int = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Scroll an element, or the largest thing in the window that scrolls."""
    async def scroll_to(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Scroll until an element is in view."""
    async def type(
        self, target: Target = ..., text: str = ..., *, secret: str = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Type text at the caret of an element, or of the focused one."""
    async def press(
        self, keys: str | Sequence[str], *, repeat: int = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    async def key(self, keys: str | Sequence[str], *, repeat: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    async def hold_key(self, keys: str | Sequence[str], *, ms: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Hold keys down together for a time."""
    async def focus(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Put a window's keyboard focus on an element. The person's focus stays where it is."""
    async def select_text(
        self, target: Target, *, start: int = ..., end: int = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Select part of a field's text. With --start and --end equal, places the caret."""
    async def set_value(self, target: Target, value: str | float | bool, **options: Unpack[Options]) -> dict[str, Any]:
        """Replace the value of a field, slider, cell, combo box or checkbox, and commit the edit."""
    async def select(self, target: Target, option: str, **options: Unpack[Options]) -> dict[str, Any]:
        """Choose an option of a combo box, an item of a list or table, a tab, or cells: `select table A1:B3`."""
    async def check(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox, switch or radio button on. Does nothing if it is on already."""
    async def uncheck(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox or switch off. Does nothing if it is off already."""
    async def toggle(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox or switch the other way."""
    async def expand(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Open a tree's item or a section. Does nothing if it is open already."""
    async def collapse(self, target: Target, **options: Unpack[Options]) -> dict[str, Any]:
        """Close a tree's item or a section. Does nothing if it is closed already."""
    async def perform_action(self, target: Target, name: str, **options: Unpack[Options]) -> dict[str, Any]:
        """Run one of an element's own accessibility actions."""
    async def menu(
        self, path: str = ..., *, context: Target = ..., depth: int = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Choose an item of a menu. With no path, or the path of a submenu, list the items."""
    async def choose_file(self, path: File, **options: Unpack[Options]) -> dict[str, Any]:
        """Complete the Open or Save dialog that is showing. If the app then asks a question, that is returned."""
    async def close_app(self, app: str = ..., *, force: bool = ..., **options: Any) -> dict[str, Any]:
        """Ask an app to close its windows. If it asks a question instead, that is returned."""
    async def quit(self, app: str = ..., *, force: bool = ..., **options: Any) -> dict[str, Any]:
        """Ask an app to close its windows. If it asks a question instead, that is returned."""
    async def focus_window(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Bring a window to the front, and give it the person's focus. No other command needs this."""
    async def activate(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Bring a window to the front, and give it the person's focus. No other command needs this."""
    async def window_move(self, *position: str | int, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Move a window."""
    async def window_resize(self, *size: str | int, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Resize a window."""
    async def window_minimize(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Minimize a window. It can still be read and acted on, but has no pixels."""
    async def window_maximize(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Maximize a window."""
    async def window_restore(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Bring back a minimized window, or give a maximized one its own size."""
    async def window_close(self, *, title: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Ask a window to close. If the app asks a question instead, that is returned."""
    async def clipboard_get(self, path: File = ..., **options: Unpack[Options]) -> str | None:
        """Get the clipboard's text, or save its image as PNG."""
    async def clipboard_set(self, text: str = ..., *, image: File = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Put text or an image on the clipboard, in place of what the person had there."""
    async def browser_tabs(self, *, cdp_url: str = ..., **options: Unpack[Options]) -> list[dict[str, Any]]:
        """List a browser's tabs, the one in front first."""
    async def browser_text(
        self,
        selector: str = ...,
        *,
        rows: str = ...,
        target_id: str = ...,
        cdp_url: str = ...,
        **options: Unpack[Options],
    ) -> str:
        """Read an element's text or value. With no selector, read the page, with a selector for each control."""
    async def browser_activate(
        self, tab: str = ..., *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Show a tab in its window. The other browser commands need no tab to show."""
    async def browser_navigate(
        self, url: str, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Load an address in a tab, and show the start of its page. The default timeout is 30,000 ms."""
    async def browser_click(
        self, selector: str, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Click a page's element, once it is visible, enabled and uncovered."""
    async def browser_type(
        self,
        selector: str,
        text: str = ...,
        *,
        replace: bool = ...,
        secret: str = ...,
        target_id: str = ...,
        cdp_url: str = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Type into a page's field, at its caret or else its end, and read it back."""
    async def browser_eval(
        self, code: str, *, target_id: str = ..., cdp_url: str = ..., **options: Unpack[Options]
    ) -> Any:
        """Run JavaScript in a tab's main frame, and return its value. A promise is waited for. A sensitive action."""
    async def dock_list(self, **options: Unpack[Options]) -> dict[str, Any]:
        """macOS: list the apps, folders and trash in the Dock."""
    async def dock_click(self, name: str, **options: Unpack[Options]) -> dict[str, Any]:
        """macOS: click an item of the Dock, which brings its app to the front. `launch` does not."""
    async def shortcuts_run(self, name: str, text: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """macOS: run a shortcut, and give its output. The default timeout is 60,000 ms."""
    async def apple_event(
        self, code: str, *args: File, language: Literal["applescript", "javascript"] = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """macOS: run an AppleScript or JavaScript for Automation, and give its result. The default timeout is
        60,000 ms."""
    async def safety_check(self, question: str, **options: Unpack[Options]) -> dict[str, Any]:
        """Put a model vendor's safety check to the person, or to the policy's confirm_cmd. Fails unless they agree."""

class AsyncDesktopMethods(AsyncAppMethods):
    async def launch(
        self, app: str, *args: File, wait: bool = ..., activate: bool = ..., cdp: bool = ..., **options: Any
    ) -> dict[str, Any]:
        """Start an app with accessibility on, without taking the focus. The default timeout is 30,000 ms."""

class AsyncElementMethods(Held):
    async def snapshot(
        self,
        *,
        interactive_only: bool = ...,
        diff: bool = ...,
        all: bool = ...,
        menus: bool = ...,
        include_bounds: bool = ...,
        max_depth: int = ...,
        max_nodes: int = ...,
        compact: bool = ...,
        **options: Unpack[Options],
    ) -> str:
        """Show a window, or one element of it, as a tree of text with refs."""
    async def tree(
        self,
        *,
        interactive_only: bool = ...,
        diff: bool = ...,
        all: bool = ...,
        menus: bool = ...,
        include_bounds: bool = ...,
        max_depth: int = ...,
        max_nodes: int = ...,
        compact: bool = ...,
        **options: Unpack[Options],
    ) -> str:
        """Show a window, or one element of it, as a tree of text with refs."""
    async def get(
        self,
        property: Literal["text", "value", "title", "bounds", "center", "role", "states", "actions"] = ...,
        **options: Unpack[Options],
    ) -> Any:
        """Get one property of an element."""
    async def is_(
        self,
        property: Literal["visible", "enabled", "checked", "focused", "expanded", "selected"] = ...,
        **options: Unpack[Options],
    ) -> bool:
        """Say whether an element has a state. One that is not there is not visible."""
    async def read(self, *, rows: str = ..., range: str = ..., **options: Unpack[Options]) -> Any:
        """Read a document as text, or a table, list or sheet as rows, out of view too."""
    async def click(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click an element or a point."""
    async def double_click(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click twice."""
    async def triple_click(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click three times, which selects a line of text."""
    async def right_click(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        count: int = ...,
        modifiers: str | Sequence[str] = ...,
        raw: bool = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Click with the right button. An open menu holds the person's keyboard, so prefer `menu --context`."""
    async def move(self, *, modifiers: str | Sequence[str] = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Move the pointer onto an element or a point, as the app sees it."""
    async def hover(self, *, modifiers: str | Sequence[str] = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Move the pointer onto an element or a point, as the app sees it."""
    async def drag(
        self,
        *targets: Target,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Drag from one element or point through others, within one window."""
    async def mouse_down(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Press a button and keep it down, until `mouse-up` or the end of the session."""
    async def mouse_up(
        self,
        *,
        button: Literal["left", "right", "middle", "back", "forward"] = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Release a button, at a target or where the pointer is."""
    async def scroll(
        self,
        *,
        direction: Literal["up", "down", "left", "right"] = ...,
        amount: int = ...,
        dx: int = ...,
        dy: int = ...,
        modifiers: str | Sequence[str] = ...,
        **options: Unpack[Options],
    ) -> dict[str, Any]:
        """Scroll an element, or the largest thing in the window that scrolls."""
    async def scroll_to(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Scroll until an element is in view."""
    async def type(self, text: str = ..., *, secret: str = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Type text at the caret of an element, or of the focused one."""
    async def press(
        self, keys: str | Sequence[str], *, repeat: int = ..., **options: Unpack[Options]
    ) -> dict[str, Any]:
        """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    async def key(self, keys: str | Sequence[str], *, repeat: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    async def focus(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Put a window's keyboard focus on an element. The person's focus stays where it is."""
    async def select_text(self, *, start: int = ..., end: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Select part of a field's text. With --start and --end equal, places the caret."""
    async def set_value(self, value: str | float | bool, **options: Unpack[Options]) -> dict[str, Any]:
        """Replace the value of a field, slider, cell, combo box or checkbox, and commit the edit."""
    async def select(self, option: str, **options: Unpack[Options]) -> dict[str, Any]:
        """Choose an option of a combo box, an item of a list or table, a tab, or cells: `select table A1:B3`."""
    async def check(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox, switch or radio button on. Does nothing if it is on already."""
    async def uncheck(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox or switch off. Does nothing if it is off already."""
    async def toggle(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Turn a checkbox or switch the other way."""
    async def expand(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Open a tree's item or a section. Does nothing if it is open already."""
    async def collapse(self, **options: Unpack[Options]) -> dict[str, Any]:
        """Close a tree's item or a section. Does nothing if it is closed already."""
    async def perform_action(self, name: str, **options: Unpack[Options]) -> dict[str, Any]:
        """Run one of an element's own accessibility actions."""
    async def menu(self, path: str = ..., *, depth: int = ..., **options: Unpack[Options]) -> dict[str, Any]:
        """Choose an item of a menu. With no path, or the path of a submenu, list the items."""
