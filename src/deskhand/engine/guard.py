"""What the engine asks of the guard, for one call."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from deskhand.model import Code, DeskhandError, InstalledApp, Node, Point, Window

GIVE_UP = "Do not look for another way in. Tell the person what you needed."


class Sensitive(StrEnum):
    """Each value ends the question "Let the agent ...?"."""

    FORCE_CLOSE = "end an app by force"
    CLIPBOARD_GET = "read the clipboard"
    CLIPBOARD_SET = "replace the clipboard"
    CLIPBOARD_PASTE = "paste from the clipboard"
    OVERWRITE_FILE = "overwrite a file"
    HIDDEN_FILE = "use a hidden file"
    CLOSE_QUESTION = "decide what happens to unsaved work"
    PASSWORD_FIELD = "type into a password field"
    PASSWORD_MANAGER = "use a password manager"
    DESKTOP_KEY = "press a shortcut of the desktop"
    PAGE_SCRIPT = "run a script in a web page"
    WHOLE_SCREEN = "see the whole screen"
    APPLE_EVENT = "run a script that can control any app"
    SHORTCUT = "run a shortcut"
    SAFETY_CHECK = "pass its vendor's safety check"


def blocked(what: str) -> DeskhandError:
    return DeskhandError(Code.BLOCKED_URL, f"the policy blocks {what}", GIVE_UP)


class Guard(Protocol):
    @property
    def shows_unknown(self) -> bool:
        """Whether a picture may show what belongs to no known window."""

    async def shows(self, window: Window) -> bool:
        """Whether the caller may see a window's title and content now. Never prompts."""

    async def refuses(self, window: Window) -> bool:
        """Whether `admit` would refuse without asking."""

    async def allows_terminals(self, window: Window) -> bool:
        """Whether the caller may use a terminal inside a window that it may use."""

    async def admit(self, subject: Window | InstalledApp) -> None:
        """Return only if this call may touch an app, asking the person if need be."""

    async def admit_app(self, subject: Window | InstalledApp) -> None:
        """The same, whatever page its window shows."""

    def admit_urls(self, words: Sequence[str]) -> None: ...

    @property
    def blocks_some(self) -> bool:
        """Whether the policy blocks any address at all."""

    def blocks(self, url: str) -> bool: ...

    async def blocks_page(self, window: Window, tree: Node | None = None) -> bool:
        """Whether a window shows a page or a frame that the policy blocks."""

    async def secret_for(self, name: str, subject: Window | InstalledApp, url: str | None) -> str:
        """A secret's value for a password field in this app, and in the frame at this address."""

    async def confirm(self, kind: Sensitive, detail: str, *, file: Path | None = None) -> None:
        """Return only if a sensitive action may go ahead.

        `detail` is a sentence or two for the person. If the action is about a `file`, it should name that too.
        """

    def would_ask(self, kind: Sensitive) -> bool:
        """Whether `confirm` would put the question to the person or to a `confirm_cmd`."""

    async def wait_until_clear(self) -> None:
        """Return only when input may be sent: there is no pause, and no prompt is open."""

    def show_cursor(self, window: Window, point: Point | None) -> None:
        """Show the person where input is going. With no point, it is for the window as a whole."""

    def mask_ocr(self, recognized: str) -> str:
        """Text that OCR read, or a mask if it may be a secret. One misread letter gets past the usual mask."""

    async def secret(self, name: str, window: Window, field: Node) -> str:
        """A secret's value, if this is the place that it was stored for."""
