"""Why input was not sent, or not all of it, in the same words on every platform."""

from collections.abc import Callable, Sequence

from deskhand.backends.protocols import Undelivered
from deskhand.model import Chord, failed, invalid
from deskhand.model.text import quote, shorten


def check_names(chords: Sequence[Chord], knows: Callable[[str], object]) -> None:
    for chord in chords:
        if chord.key and not knows(chord.key):
            raise invalid(
                f"no key is named {quote(shorten(chord.key, 40))}",
                "Use names such as Return, Tab, Escape, Page_Down, F5 or ctrl+s. For text, use type.",
            )


def cannot_go_on(why: str, advice: str, *, pressed_any: bool) -> Exception:
    """Once anything was pressed, another route would do that twice."""
    partly = failed(f"only a part was sent: {why}", advice)
    return partly if pressed_any else Undelivered(why)


def out_of_reach(*, pressed_any: bool) -> Exception:
    why = "another window stays on top of that point, or it is off the screen"
    return cannot_go_on(why, "Move the window: window move X Y", pressed_any=pressed_any)
