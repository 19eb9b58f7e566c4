"""What a compositor may offer. Each source fills in the parts that it has, and the first of each is used.

Coordinates are the compositor's logical points. No part may show a dialog before it is first used.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol

from PIL.Image import Image

from deskhand.backends.common.input.device import Device
from deskhand.backends.common.input.held_back import Hold
from deskhand.backends.common.input.routes import Locate
from deskhand.backends.protocols import Board, Clipboard, Closing, Selection, StopShortcut, Windows
from deskhand.model import Point, Rect, Window

# Maps each part that a caller would miss to what `doctor` and `status` call it.
USES = {"shell": "window positions", "pixels": "screenshots", "devices": "real input", "clipboard": "clipboard"}


class Shell(Windows, Protocol):
    """The compositor's own list of windows.

    A window's `bounds` leave out shadows and a title bar that the compositor draws. Where they are known, its
    `outlines` are the surface with its shadows, and then the window with that title bar.
    """

    @property
    def lists_popups(self) -> bool:
        """Whether menus are listed, and dialogs have their kind, owner and modality. If not, the apps are asked."""

    def x11_id(self, window: Window) -> int | None:
        """The X window of an XWayland app's window."""

    async def pointer(self) -> Point | None: ...


class Pixels(Protocol):
    async def screen(self, area: Rect) -> Image:
        """An RGB picture of the area, with as many pixels as its monitor has there."""

    async def window(self, window: Window) -> Image | None:
        """A window's own pixels, whatever covers it, within its bounds. None if only the screen can be had."""

    @property
    def is_cheap(self) -> bool:
        """Whether a picture is quick and asks the person nothing, so that it can serve as evidence for any action."""


class Layer(Protocol):
    """Named RGBA pictures over all windows. They take no input, and are in no list of windows."""

    async def put(self, name: str, picture: Image, area: Rect) -> None: ...

    async def remove(self, name: str) -> None:
        """Once this returns, it is in no picture of the screen."""


class InputNotices(Protocol):
    """Word of each input as it happens, by which the person's can be told from ours."""

    is_ours: Callable[[], bool]
    # When the person's latest input began, on the monotonic clock.
    last_began: float

    def listening_closely(self) -> AbstractContextManager[None]:
        """Within this, input is noticed even if it follows ours at once."""


class Repaints(Protocol):
    async def follow(self, window: Window) -> None:
        """Keep a window drawing for a minute, even while it is covered, and wait for word of all that it has drawn."""

    def drawn(self, window: Window) -> dict[Rect, float] | None:
        """Where and when it drew since this was last asked. None if some of that went unseen."""


@dataclass(slots=True)
class Parts:
    shell: Shell | None = None
    pixels: Pixels | None = None
    devices: Device | None = None
    clipboard: Clipboard | None = None
    boards: Mapping[Selection, Board] | None = None
    # A number that changes whenever the clipboard does.
    copies: Callable[[], Awaitable[int]] | None = None
    # Seconds since the seat's last input, ours included unless there are `notices`.
    idle: Callable[[], Awaitable[float]] | None = None
    notices: InputNotices | None = None
    hold: Hold | None = None
    # Whether a key is down, whichever window has the focus.
    is_down: Callable[[str], Awaitable[bool]] | None = None
    stop_shortcut: StopShortcut | None = None
    layer: Layer | None = None
    # Has the compositor give no focus to the new windows of just these processes.
    keep_unfocused: Callable[[set[int]], Awaitable[None]] | None = None
    # Whether the person's key or click gave a window the focus. For a compositor on which an X app can take it too.
    is_persons_choice: Callable[[Window], bool] | None = None
    # How often, up to the latest list of windows, an app has taken the focus and lost it again too soon to be listed.
    blinks: Callable[[], int] | None = None
    # When a window last drew, on the monotonic clock. Asking keeps it drawing for a minute, even while it is covered.
    drawn: Callable[[Window], Awaitable[float]] | None = None
    repaints: Repaints | None = None
    locate: Locate | None = None
    # Whether a part of the shell that is in no list of windows would take a click. It waits for animations to end.
    intercepts: Callable[[Point], Awaitable[bool]] | None = None
    # Whether a menu is dismissed unless its app has just had a real click or key.
    menus_need_input: bool = False
    # False once a connection that these parts use is lost.
    alive: Callable[[], bool] = lambda: True
    # Each says why the screen can be neither seen nor reached, if so.
    obstacles: Sequence[Callable[[], Awaitable[str | None]]] = ()
    owned: Sequence[Closing] = ()
    # Maps the name of each part that is None to the reason.
    lacking: dict[str, str] = field(default_factory=dict)

    def missing(self) -> dict[str, str]:
        absent = {name: use for name, use in USES.items() if not getattr(self, name)}
        return {use: self.lacking.get(name, "the compositor does not offer it") for name, use in absent.items()}
