"""Shortcuts that belong to the desktop, and not to an app.

Sent in the background, they never pass the window manager, and the app may take super+d for a d. Pressed for real,
they can start programs or end the login, whichever apps are allowed.
"""

from collections.abc import Sequence

from deskhand.engine.call import Call
from deskhand.engine.guard import Sensitive
from deskhand.engine.windows import attach_own, choose_window, use
from deskhand.model import Chord, Modifier, unsupported
from deskhand.model.keys import parse_keys


def _without_shift(chord: Chord) -> tuple[str | None, frozenset[Modifier]]:
    return chord.key, frozenset(chord.modifiers) - {Modifier.SHIFT}


def _listed(keys: str) -> set[tuple[str | None, frozenset[Modifier]]]:
    return set(map(_without_shift, parse_keys(keys)))


_CONSOLES = " ".join(f"ctrl+alt+F{number}" for number in range(1, 13))
_ALWAYS = _listed(f"alt+Tab alt+Escape ctrl+alt+Tab ctrl+alt+Delete ctrl+alt+BackSpace {_CONSOLES}")
# An app may have these too, so they are its own unless the call means the whole screen.
_ON_SCREEN = _listed(
    "alt+F1 alt+F2 alt+space ctrl+Escape Print alt+Print ctrl+alt+t ctrl+alt+l ctrl+alt+d"
    " ctrl+alt+Left ctrl+alt+Right ctrl+alt+Up ctrl+alt+Down"
)
# Where Cmd is the apps' modifier.
_BESIDE_CMD = _listed("cmd+Tab cmd+space cmd+alt+space cmd+alt+Escape ctrl+cmd+q ctrl+Up ctrl+Down")
# A browser acts on these itself, which it does not for keys that are sent to a tab.
_OF_BROWSERS = _listed(
    " ".join(f"{held}+{key}" for held in ("ctrl", "cmd") for key in [*"lntwrq123456789", "Tab", "Page_Up", "Page_Down"])
    + " alt+Left alt+Right alt+Home alt+d F5 F6 F11"
)
_CLOSE = Chord("F4", (Modifier.ALT,))


def _apps_use_super(call: Call) -> bool:
    return call.backend.input.primary_modifier is Modifier.SUPER


def _is_desktops(call: Call, chord: Chord) -> bool:
    key = _without_shift(chord)
    if call.backend.input.is_system_key(chord):
        return True
    if _apps_use_super(call):
        return key in _BESIDE_CMD
    return Modifier.SUPER in chord.modifiers or key in _ALWAYS or (call.options.screen and key in _ON_SCREEN)


def closes_window(call: Call, keys: Sequence[Chord]) -> bool:
    return list(keys) == [_CLOSE] and call.options.tier == "auto" and not _apps_use_super(call)


async def check_desktop_keys(call: Call, keys: Sequence[Chord]) -> None:
    """Only a route that the caller names says who is meant."""
    chord = next((each for each in keys if _is_desktops(call, each)), None)
    if not chord or call.options.tier in ("background", "synthetic"):
        return
    name = str(chord).replace(" ", "space")
    if call.options.tier != "foreground":
        raise unsupported(
            f"{name} is a shortcut of the desktop, and not of an app; nothing was sent",
            "Use launch, focus-window, window minimize or window close. If the app itself has this shortcut, add "
            "--tier background.",
        )
    await call.guard.confirm(Sensitive.DESKTOP_KEY, f"It would press {name}, which may act outside any app.")


async def leave_tab_for(call: Call, keys: Sequence[Chord]) -> None:
    """Turn the session to the browser's own window for its shortcuts, unless the caller has named the tab."""
    if call.options.window is not None or _without_shift(keys[0]) not in _OF_BROWSERS:
        return
    await attach_own(call)
    if call.desktop.tabs.browsers:
        call.avoids_tabs = True
        window = await choose_window(call)
        call.avoids_tabs = False
        use(call, window)
