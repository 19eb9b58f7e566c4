"""Why input was not sent, or not all of it, in the same words on every platform."""

from collections.abc import Callable, Sequence

from deskhand.backends.protocols import Undelivered
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.keys import Chord
from deskhand.model.text import quote, shorten
from deskhand.model.window import Window

_WAIT_FOR_PERSON = "Wait for the person, then take a snapshot to see what arrived."


def check_names(chords: Sequence[Chord], knows: Callable[[str], object]) -> None:
    for chord in chords:
        if chord.key and not knows(chord.key):
            raise invalid(
                f"no key is named {quote(shorten(chord.key, 40))}",
                "Use names such as Return, Tab, Escape, Page_Down, F5 or ctrl+s. For text, use type.",
            )


def no_pause() -> DeskhandError:
    return DeskhandError(
        Code.TIMEOUT,
        "this needs the foreground, and the person did not pause; nothing was sent",
        "Wait for the person, or give a longer --timeout.",
    )


def taken_over() -> DeskhandError:
    why = "the person used the keyboard or the pointer, which ends a visit to the foreground"
    return DeskhandError(Code.PAUSED, why, _WAIT_FOR_PERSON)


def focus_lost() -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED, "the focus went to another app, so the rest was not typed", _WAIT_FOR_PERSON
    )


def stalled(window: Window) -> DeskhandError:
    return DeskhandError(
        Code.APP_NOT_RESPONDING,
        f"{window.app_name} stopped taking input; what was sent may still arrive",
        "Wait, then take a snapshot before you send more.",
    )


def cannot_go_on(why: str, advice: str, *, pressed_any: bool) -> Exception:
    """Once anything was pressed, another route would do that twice."""
    return (
        DeskhandError(Code.ACTION_FAILED, f"only a part was sent: {why}", advice) if pressed_any else Undelivered(why)
    )


def out_of_reach(*, pressed_any: bool) -> Exception:
    why = "another window stays on top of that point, or it is off the screen"
    return cannot_go_on(why, "Move the window: window move X Y", pressed_any=pressed_any)
