"""Focusing, placing and closing windows."""

import dataclasses
import re
from collections.abc import Awaitable, Callable
from typing import Annotated

from deskhand.backends.protocols import Arrangement, Disturbance
from deskhand.commands.listings import window_facts
from deskhand.commands.registry import Kind, command
from deskhand.engine.act.action import Wrong, acting
from deskhand.engine.act.reply import Effect, outcome
from deskhand.engine.call import Call
from deskhand.engine.observe.screenshots import attach_screenshot
from deskhand.engine.options import About, Route
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import choose_window, current, describe_window, require_screen, top_windows
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.geometry import Rect
from deskhand.model.window import Window
from deskhand.waiting import retry

Title = Annotated[str | None, About("The same as --window.")]
# A window manager answers at once or never.
_MANAGER_SECONDS = 2


@command(Kind.INPUT, aliases=("activate",))
async def focus_window(call: Call, *, title: Title = None) -> Result:
    """Bring a window to the front, and give it the person's focus. No other command needs this."""
    if call.options.require_background or call.options.tier not in ("auto", "foreground"):
        raise DeskhandError(Code.FOREGROUND_REQUIRED, "focusing a window is the foreground", "Act on it where it is.")
    window = await choose_window(call, title)
    await require_screen(call)
    # This ends any watch that would hand the focus back.
    await (await call.backend.input.seat.protect(window)).finish(put_back=False)
    before = await top_windows(call)
    await call.backend.windows.activate(window)
    call.session.screen.clicked = window if call.options.screen else None
    async for _ in retry("WHAT", at_least=_MANAGER_SECONDS):
        after = await top_windows(call)
        if now := next((each for each in after if each.focused and window.id in (each.id, each.owner)), None):
            break
    if not now:
        raise DeskhandError(
            Code.ACTION_FAILED, "the window manager did not give it the focus", "Act on it where it is."
        )
    disturbed = {Disturbance.FOCUS} if any(each.focused and each.id != now.id for each in before) else set()
    disturbed |= {Disturbance.STACKING} if [each.id for each in before] != [each.id for each in after] else set()
    effect = Effect.NO_CHANGE if window.focused and not disturbed else Effect.CONFIRMED
    result = outcome(effect, Route.FOREGROUND, [], disturbed, window=window_facts(now))
    if call.options.screenshot:
        await attach_screenshot(call, now, result)
    return result


async def _manage(
    call: Call,
    title: str | None,
    ask: Callable[[Window], Awaitable[None]],
    holds: Callable[[Window], bool],
    *,
    closes: bool = False,
) -> Result:
    call.options = dataclasses.replace(call.options, window=title or call.options.window)
    async with acting(call, None, on_frame=True) as action:
        if holds(action.window):
            return await action.result(Effect.NO_CHANGE, [], window=window_facts(action.window))
        action.route, action.may_end_app = Route.BACKGROUND, closes
        await ask(action.window)

        async def check(after: View) -> Effect | Wrong:
            if holds(after.window):
                return Effect.CONFIRMED
            if await action.windows_changed():
                return Effect.UNCONFIRMED
            return Wrong(f"the app or the window manager kept {describe_window(after.window)} at {after.window.bounds}")

        result = await action.finish(check)
        now = await current(call, action.window.id)
        result.data["window"] = window_facts(now) if now else None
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

    return await _manage(call, title, ask, lambda window: window.placed and window.bounds[:2] == (x, y))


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

    return await _manage(call, title, ask, lambda window: window.bounds[2:] == (width, height))


async def _arrange(call: Call, title: str | None, how: Arrangement, holds: Callable[[Window], bool]) -> Result:
    closes = how is Arrangement.CLOSE
    return await _manage(call, title, lambda window: call.backend.windows.arrange(window, how), holds, closes=closes)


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
    minimized = (await choose_window(call, title)).minimized
    return await _arrange(
        call, title, Arrangement.RESTORE, lambda now: not now.minimized and (minimized or not now.maximized)
    )


@command(Kind.INPUT, "window close")
async def window_close(call: Call, *, title: Title = None) -> Result:
    """Ask a window to close. If the app asks a question instead, that is returned."""
    return await _arrange(call, title, Arrangement.CLOSE, lambda window: False)
