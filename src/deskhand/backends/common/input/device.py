"""What a platform implements to send input: single events, and a few optional hooks."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Sequence

from deskhand.backends.common.input.held import Held
from deskhand.model import Button, Modifier, Point, Window

# Waits until the app has read all that was sent.
Barrier = Callable[[], Awaitable[object]]


class Device:
    """`held` already includes a press when it is sent, and still includes a release.

    A method raises `Undelivered` if it sent nothing.
    """

    # Seconds between the clicks of a double click.
    double_click_gap = 0.0
    # Two calls that click one spot must not make a double click, so the second waits this long.
    single_click_gap = 0.52
    # True if a chord's modifiers are only flags on its key's event, and are not pressed as keys.
    modifiers_are_flags = False
    # False if the window is sent input without being told that it has the focus.
    has_focus = True
    # How many characters `insert` takes at most.
    inserts = 0

    @abstractmethod
    async def move(self, point: Point, held: Held) -> None: ...

    @abstractmethod
    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        """`clicks` counts the presses in a row on one spot: 2 in the second half of a double click."""

    @abstractmethod
    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        """In notches. Positive is right and down."""

    @abstractmethod
    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None: ...

    @abstractmethod
    async def key(self, key: str, down: bool, held: Held) -> None:
        """`key` is one character, or a name from `model.keys`."""

    @abstractmethod
    async def text(self, text: str, held: Held) -> None:
        """Any characters but line ends and tabs."""

    async def begin(self, window: Window) -> None:
        """Called first in a foreground visit. It may prompt the person, or refuse the window by raising."""

    async def prepare(self, keys: Sequence[str], barrier: Barrier) -> int:
        """Called before each chord or burst, to put its keys on the layout. Returns how many of the first are ready."""
        return len(keys)

    async def carry_to(self, window: Window) -> None:
        """Only a pointer that belongs to one app must be told this."""

    async def begin_insert(self) -> bool:
        """Called before each `insert`, with a barrier between them. False if the app is known to take none."""
        return False

    async def insert(self, text: str) -> bool:
        """Enter printable text in one piece, as an input method does. False if no field took it."""
        return False

    def needs_unicode_entry(self) -> bool:
        """Whether the app takes a character beyond U+FFFF only as ctrl+shift+u and its number."""
        return False

    async def drain(self, seconds: float) -> None:
        """Called at each barrier, where `Activity.catch_up` alone does not prove that the app has read its input."""

    async def pace(self, seconds: float) -> None:
        """Called between two bursts of text, for an app that reads keys faster than it handles them."""

    async def finish(self, held: Held, barrier: Barrier) -> None:
        """Called last in a visit, once the keys are up. Undo what `prepare` changed."""
