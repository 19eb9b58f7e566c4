"""Focusing, placing and closing windows."""

import dataclasses
import functools
import re
from collections.abc import Callable
from typing import Annotated

from deskhand.backends.protocols import Arrangement
from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Plan
from deskhand.engine.operations.arrange import Arrange, bring_to_front
from deskhand.engine.options import Route
from deskhand.engine.windows import choose_window, current, window_data
from deskhand.model import Code, DeskhandError, Rect, Window, invalid
from deskhand.registry import About, Call, Kind, Result, command

Title = Annotated[str | None, About("The same as --window.")]


@command(Kind.INPUT, aliases=("activate",))
async def focus_window(call: Call, *, title: Title = None) -> Result:
    """Bring a window to the front, and give it the person's focus. No other command needs this."""
    if not call.options.allows(Route.FOREGROUND):
        raise DeskhandError(Code.FOREGROUND_REQUIRED, "focusing a window is the foreground", "Act on it where it is.")
    call.avoids_tabs = True
    return await bring_to_front(call, await choose_window(call, title))


async def _manage(call: Call, title: str | None, change: Arrange) -> Result:
    call.options = dataclasses.replace(call.options, window=title or call.options.window)
    call.avoids_tabs = not change.closes
    window = await choose_window(call)
    result = await perform(call, Plan(None, change, ignores_dialog=True, is_harmless=True, closes=change.closes))
    now = await current(call, window.id)
    result.data["window"] = window_data(now) if now else None
    return result


def _pair(words: list[str], example: str) -> tuple[int, int]:
    found = re.fullmatch(r"(-?[0-9]{1,4})\s*[,x ]\s*(-?[0-9]{1,4})", " ".join(words).strip())
    if not found:
        raise invalid("that is not two whole numbers", f"Write it as: {example}")
    return int(found[1]), int(found[2])


@command(Kind.INPUT, "window move")
async def window_move(
    call: Call,
    position: Annotated[list[str], About("X Y of its content's top left, in screen points.")],
    *,
    title: Title = None,
) -> Result:
    """Move a window."""
    x, y = _pair(position, "window move 100 50")

    async def ask(window: Window) -> None:
        await call.backend.windows.place(window, window.bounds._replace(x=x, y=y))

    return await _manage(call, title, Arrange(ask, lambda window: window.placed and window.bounds[:2] == (x, y)))


@command(Kind.INPUT, "window resize")
async def window_resize(
    call: Call, size: Annotated[list[str], About("WIDTH HEIGHT, in screen points.")], *, title: Title = None
) -> Result:
    """Resize a window."""
    width, height = _pair(size, "window resize 800 600")
    if min(width, height) < 1:
        raise invalid("a size is at least 1 by 1", "Write it as: window resize 800 600")

    async def ask(window: Window) -> None:
        await call.backend.windows.place(window, Rect(window.bounds.x, window.bounds.y, width, height))

    return await _manage(call, title, Arrange(ask, lambda window: window.bounds[2:] == (width, height)))


async def _arrange(call: Call, title: str | None, how: Arrangement, holds: Callable[[Window], bool]) -> Result:
    ask = functools.partial(call.backend.windows.arrange, how=how)
    return await _manage(call, title, Arrange(ask, holds, closes=how is Arrangement.CLOSE))


@command(Kind.INPUT, "window minimize")
async def window_minimize(call: Call, *, title: Title = None) -> Result:
    """Minimize a window. It can still be read and acted on, but has no pixels."""
    return await _arrange(call, title, Arrangement.MINIMIZE, lambda window: window.minimized)


@command(Kind.INPUT, "window maximize")
async def window_maximize(call: Call, *, title: Title = None) -> Result:
    """Maximize a window."""
    return await _arrange(call, title, Arrangement.MAXIMIZE, lambda window: window.maximized and not window.minimized)


@command(Kind.INPUT, "window restore")
async def window_restore(call: Call, *, title: Title = None) -> Result:
    """Bring back a minimized window, or give a maximized one its own size."""
    call.avoids_tabs = True
    minimized = (await choose_window(call, title)).minimized
    return await _arrange(
        call, title, Arrangement.RESTORE, lambda now: not now.minimized and (minimized or not now.maximized)
    )


@command(Kind.INPUT, "window close")
async def window_close(call: Call, *, title: Title = None) -> Result:
    """Ask a window to close. If the app asks a question instead, that is returned."""
    return await _arrange(call, title, Arrangement.CLOSE, lambda window: False)
