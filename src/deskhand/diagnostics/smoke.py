"""Trying each part of a desktop live."""

import time
from collections.abc import Awaitable, Callable

from deskhand.backends.protocols import Finding, need
from deskhand.diagnostics import system_apps
from deskhand.diagnostics.demo import run_demo
from deskhand.engine.call import Call
from deskhand.engine.coordinates import screen_area
from deskhand.engine.observe.read import look
from deskhand.engine.windows import require_screen, top_windows
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.keys import Chord
from deskhand.model.text import count
from deskhand.model.window import WindowKind
from deskhand.system.current import system


async def smoke_test(call: Call, *, full: bool, input: bool) -> list[Finding]:
    backend = call.backend

    async def windows() -> str:
        found, displays = await top_windows(call), await backend.windows.displays()
        return f"{count(len(found), 'window')}, {count(len(displays), 'display')}"

    async def tree() -> str:
        found = [each for each in await top_windows(call) if each.kind is not WindowKind.SHELL]
        found = [each for each in found if await call.guard.shows(each)][:5]
        views = [await look(call, window) for window in found]
        if views and all(view.problem for view in views):
            raise DeskhandError(Code.ACTION_FAILED, f"no window has one: {views[0].problem}", "deskhand setup")
        return (
            f"{sum(not view.problem for view in views)} of the front {len(views)} have one"
            if views
            else "no window to try"
        )

    async def capture() -> str:
        await require_screen(call)
        image = await need(backend.pixels.capture, "screenshots").screen(await screen_area(call))
        return f"{image.width}x{image.height}"

    async def keys() -> str:
        need(backend.input.background or backend.input.foreground, "input").check_keys([Chord("Return")])
        try:
            return f"key names load; the pointer is at {await backend.input.seat.pointer()}"
        except DeskhandError as error:
            if error.code is not Code.PLATFORM_NOT_SUPPORTED:
                raise
            return f"key names load; {error.message}"

    async def job() -> str:
        return await run_demo(lambda line: None, None, call)

    parts = {"windows": windows, "tree": tree, "screenshot": capture, "input": keys}
    if system.SHOWCASE.trials:
        parts |= {"calculator": lambda: system_apps.calculate(call)} if input else {}
        parts |= {"editing": lambda: system_apps.edit(call)} if full else {}
    elif full:
        parts["editing"] = job
    return [await _try(part, attempt) for part, attempt in parts.items()]


async def _try(part: str, attempt: Callable[[], Awaitable[str]]) -> Finding:
    began = time.monotonic()
    try:
        return Finding(part, True, f"{await attempt()} ({round((time.monotonic() - began) * 1000)} ms)")
    except DeskhandError as error:
        return Finding(part, False, error.message, error.suggestion)
