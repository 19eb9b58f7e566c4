"""Sending keys and clicks, and looking after the person meanwhile."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from enum import Enum, StrEnum, auto
from typing import Protocol

from deskhand.model import Button, Chord, Point, Window


class Undelivered(Exception):
    """A way of acting did nothing at all, so that the next may be tried. The text says why."""


class Hands(Protocol):
    """Keys and pointer, aimed at one window."""

    @property
    def written(self) -> int:
        """How many characters `write` has sent, which is what arrives even if it is cancelled."""

    @property
    def pressed_any(self) -> bool: ...

    @property
    def has_focus(self) -> bool:
        """Whether the window takes itself to have the focus. If not, none of its elements says that it has."""

    async def move(self, point: Point) -> None: ...

    async def carry_to(self, window: Window) -> None:
        """The drag that is under way goes on in this window, where both apps have a seat of their own."""

    async def button(self, button: Button, down: bool) -> None:
        """Press or release where the pointer was last moved."""

    async def wheel(self, dx: int, dy: int) -> None: ...

    async def key(self, chord: Chord, down: bool) -> None:
        """Press a chord's modifiers and then its key, or release them the other way round."""

    async def write(self, text: str) -> None:
        """Type any characters, whatever the layout. Newline and tab are keys."""

    async def catch_up(self) -> None:
        """Wait until the app, and the page in a browser, has handled all that was sent."""


class Input(Protocol):
    def visit(self, window: Window, seconds: float) -> AbstractAsyncContextManager[Hands]:
        """Get ready to send input, waiting at most `seconds`. Leaving releases keys, but not buttons.

        A visit that takes the person's keyboard and pointer ends with `PAUSED` once they use either.
        """

    async def release(self) -> None:
        """Release all keys and buttons that are held."""

    def check_keys(self, chords: Sequence[Chord]) -> None:
        """Raise `INVALID_ARGS` for a key that has no such name."""


class Disturbance(StrEnum):
    FOCUS = auto()
    KEYBOARD = auto()
    POINTER = auto()
    STACKING = auto()
    CLIPBOARD = auto()


class Rest(Enum):
    """How much of a pause by the person a step needs."""

    # Their hands are still right now.
    MOMENT = auto()
    # For a menu that is opened and closed within one call.
    MENU = auto()
    # They have stopped typing, whatever they do with the pointer.
    TYPING = auto()
    # For taking their focus.
    FULL = auto()


class FocusWatch(Protocol):
    """Watches over the person's focus, stacking and pointer during one action."""

    def include(self, owns: Callable[[int], bool]) -> None:
        """Count as the app that is acted on each process whose pid passes this test."""

    def exclude(self, is_launched: Callable[[int], bool]) -> None:
        """Where nobody is at the desktop, a process whose pid passes this test is not the person's."""

    async def borrow_keyboard(self, *, borrows: bool = True) -> None:
        """Until the action ends, the person's keys would go astray. Where the platform can, it holds them back."""

    def note(self, lost: Disturbance) -> None:
        """Add a loss that only the engine can see."""

    async def copied(self) -> bool:
        """Whether the app has put something on the clipboard."""

    async def finish(self, *, put_back: bool = True) -> set[Disturbance]: ...


class Seat(Protocol):
    async def protect(self, window: Window | None) -> FocusWatch:
        """With no window, as during a launch, the app is whatever is included later."""

    def series(self) -> AbstractAsyncContextManager[None]:
        """Within this, foreground actions that follow each other closely share one visit, if nobody is there."""

    async def pointer(self) -> Point: ...

    async def raise_window(self, window: Window) -> None:
        """Without giving it the focus."""

    async def wait_for_rest(self, rest: Rest, seconds: float) -> bool: ...

    async def last_key(self) -> float:
        """When the person last typed, on the monotonic clock. Where keys are not told apart, any input counts."""

    async def typed_in_focused_window(self) -> bool:
        """Whether the person is known to have typed there since it got the focus."""

    async def is_attended(self) -> bool:
        """False for a private desktop that no person has touched."""

    async def person_idle(self) -> float:
        """Seconds since the person's last input, not counting ours."""

    async def person_holds(self, key: str) -> bool:
        """Whether a key is down, and not by our doing."""

    async def obstacle(self) -> str | None:
        """Why the screen can be neither seen nor reached, if it is locked or asleep."""


class StopShortcut(Protocol):
    """Stands in for the stop key on a desktop that tells only of its own shortcuts."""

    # What is pressed with the stop key, such as "Shift+".
    prefix: str
    # False once the desktop has refused the shortcut.
    is_bound: bool

    async def last_press(self, key: str) -> float | None:
        """On the monotonic clock. The first call for a key makes its shortcut."""
