"""The options that commands share, and how a parameter is described."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field


class About:
    """A parameter's line of help, and its other spellings."""

    def __init__(self, text: str, *aliases: str) -> None:
        self.text = text
        self.aliases = aliases


class Route(StrEnum):
    ACCESSIBILITY = auto()
    BACKGROUND = auto()
    FOREGROUND = auto()


_TIERS = {"ax": "accessibility", "event": "background", "activate": "foreground"}
Tier = Annotated[
    Literal["auto", "accessibility", "background", "foreground", "synthetic"],
    BeforeValidator(lambda word: _TIERS.get(word, word) if isinstance(word, str) else word),
]
Milliseconds = Annotated[int, Field(ge=0, le=3_600_000)]


@dataclass(frozen=True, slots=True)
class Options:
    app: Annotated[
        str | None,
        About("The app: a name, desktop id, path or pid:123. Default: the one used last, else the focused one."),
    ] = None
    window: Annotated[
        str | None,
        About(
            "The window: an id, a title or a unique part of one. Default: the app's modal dialog, "
            "else the one used last, else its focused one.",
            "--window-id",
        ),
    ] = None
    handle: Annotated[
        str | None,
        Field(min_length=1, max_length=64),
        About("Any name. Calls that give it stay in the document of its `launch`, or of its first read."),
    ] = None
    session: Annotated[str | None, About("A named session. Default: one for each calling agent.")] = None
    desktop: Annotated[str | None, About("A private desktop. Default: the person's, or `default` with no screen.")] = (
        None
    )
    display: Annotated[str | None, About("A monitor's id. Points and regions outside it are refused.")] = None
    screen: Annotated[
        bool,
        About(
            "With no app named, mean the whole screen: for pictures and points, and for keys the window "
            "last clicked or launched this way, else the focused one."
        ),
    ] = False
    coord: Annotated[
        Literal["image", "screen"],
        About("What points and bounds count: pixels of the latest screenshot, or points on the screen."),
    ] = "image"
    policy: Annotated[str | None, About("A further policy file, which can only tighten the user's.")] = None
    timeout: Annotated[
        Milliseconds | None,
        About(
            "The most that the call may take, in ms, but for typing that makes progress. "
            "Default: wait 5000 for the target, unless stated. 0: do not wait for it."
        ),
    ] = None
    verbose: Annotated[bool, About("Add the call's log: what it waited for, and which routes it tried.")] = False
    tier: Annotated[
        Tier, About("Use only this route. Also: ax, event, activate. `synthetic` is macOS's private one.")
    ] = "auto"
    expect: Annotated[
        str | None,
        Field(min_length=1),
        About("A selector. Wait until that element shows: the effect is then `confirmed`, else it fails."),
    ] = None
    require_background: Annotated[bool, About("Fail rather than take the foreground.")] = False
    screenshot: Annotated[bool, About("Add a screenshot of the window afterwards.")] = False
    no_overlay: Annotated[bool, About("Do not show the agent cursor.")] = False

    def allows(self, route: Route) -> bool:
        tier = Route.BACKGROUND if self.tier == "synthetic" else self.tier
        return tier in ("auto", route) and not (self.require_background and route is Route.FOREGROUND)


INPUT_OPTIONS = ("tier", "expect", "require_background", "screenshot", "no_overlay")
