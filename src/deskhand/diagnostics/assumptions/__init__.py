"""What the back ends assume of a real system, each as a trial for `smoke --full`."""

from collections.abc import Awaitable, Callable

from deskhand.diagnostics.assumptions import browser, editor, on_macos, on_windows
from deskhand.diagnostics.trial import NotTried, Trial

Attempt = Callable[[Trial], Awaitable[str]]


def _by_hand(how: str) -> Attempt:
    async def attempt(trial: Trial) -> str:
        raise NotTried(f"it needs you. {how}")

    return attempt


_EVERYWHERE: dict[str, Attempt] = {
    "typing with no ref": editor.typing,
    "pop-up": editor.pop_up,
    "two clicks": editor.two_clicks,
    "move and resize": editor.move_and_resize,
    "full-size picture": editor.full_size_picture,
    "save as": editor.save_as,
    "covered browser": browser.covered,
    "drag between windows": browser.drag_between_windows,
}
_OWN: dict[str, dict[str, Attempt]] = {
    "win32": {
        "WinForms dialog": on_windows.winforms_dialog,
        "Explorer": on_windows.explorer,
        "Start": _by_hand('`deskhand press "super a" --tier foreground` must open Start and refuse the a.'),
        "installer's shortcut": _by_hand("`deskhand launch` must open an app that an MSI has installed."),
    },
    "darwin": {
        "fn key": on_macos.fn_key,
        "Stage Manager": on_macos.stage_manager,
        "app with no window": on_macos.app_with_no_window,
        "click by point": on_macos.click_by_point,
        "Spotlight": _by_hand('`deskhand press "cmd+space a" --tier foreground` must open it and refuse the a.'),
        "App Nap": _by_hand("Leave deskhand idle for a minute. The stop key must then still pause it."),
        "capture consent": _by_hand("After `deskhand setup`, no screenshot may have brought up a prompt of macOS's."),
    },
}


def of(platform: str) -> dict[str, Attempt]:
    return _EVERYWHERE | _OWN.get(platform, {})
