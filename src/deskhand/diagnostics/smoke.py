"""Trying each part of a desktop live. Each step in the system's own apps passes the guard as the caller's."""

import contextlib
import functools
import secrets
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

from deskhand.backends.protocols import Finding, need
from deskhand.diagnostics.demo import run_demo
from deskhand.engine.call import Call
from deskhand.engine.coordinates import screen_area
from deskhand.engine.observe.read import read_window
from deskhand.engine.windows import require_screen, top_windows
from deskhand.model import Chord, Code, DeskhandError, WindowKind, failed
from deskhand.model.text import count
from deskhand.system.current import system

_LINES = "".join(f"line {number:03} of a file that deskhand made to try the pointer\n" for number in range(300))
_MARK = "Ω"
# Runs a command in one window, and returns its data.
_Do = Callable[..., Awaitable[dict[str, Any]]]


async def smoke_test(call: Call, *, full: bool, input: bool) -> list[Finding]:
    backend = call.backend

    async def windows() -> str:
        found, displays = await top_windows(call), await backend.windows.displays()
        return f"{count(len(found), 'window')}, {count(len(displays), 'display')}"

    async def tree() -> str:
        found = [each for each in await top_windows(call) if each.kind is not WindowKind.SHELL]
        found = [each for each in found if await call.guard.shows(each)][:5]
        views = [await read_window(call, window) for window in found]
        if views and all(view.no_tree for view in views):
            raise failed(f"no window has one: {views[0].no_tree}", "deskhand setup")
        working = sum(not view.no_tree for view in views)
        return f"{working} of the front {len(views)} have one" if views else "no window to try"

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

    parts: dict[str, Callable[[], Awaitable[str]]]
    parts = {"windows": windows, "tree": tree, "screenshot": capture, "input": keys}
    if system.SHOWCASE.trials:
        parts |= {"calculator": lambda: _calculate(call)} if input else {}
        parts |= {"editing": lambda: _edit(call)} if full else {}
    elif full:
        parts["editing"] = lambda: run_demo(lambda line: None, None, call)
    return [await _try(part, attempt) for part, attempt in parts.items()]


async def _try(part: str, attempt: Callable[[], Awaitable[str]]) -> Finding:
    began = time.monotonic()
    try:
        return Finding(part, True, f"{await attempt()} ({round((time.monotonic() - began) * 1000)} ms)")
    except DeskhandError as error:
        return Finding(part, False, error.message, error.suggestion)


async def _do(call: Call, name: str, /, **arguments: Any) -> dict[str, Any]:
    answer = await call.origin.perform(name, arguments)
    if isinstance(answer, DeskhandError):
        answer.message = f"{name}: {answer.message}"
        raise answer
    return answer.data


@contextlib.asynccontextmanager
async def _opened(call: Call, app: str, file: Path | None = None) -> AsyncIterator[_Do]:
    earlier = {window.id for window in await call.backend.windows.windows()}
    window = (await _do(call, "launch", app=app, args=[str(file)] if file else []))["window"]["id"]
    if file:  # the editor may bring back the person's own documents as well
        await _do(call, "wait", window=file.stem)
    do = functools.partial(_do, call, window=file.stem if file else window)
    try:
        yield do
    finally:
        if file or window not in earlier:
            with contextlib.suppress(DeskhandError):
                await do("window close")


async def _calculate(call: Call) -> str:
    assert system.SHOWCASE.calculator
    factor = 2 + secrets.randbelow(8)  # the display keeps the last run's result
    async with _opened(call, system.SHOWCASE.calculator) as do:
        await do("press", keys="Escape Escape")
        route = (await do("press", keys=f"1 1 1 * {factor} ="))["route"]
        await do("wait", text=str(111 * factor))
    return f"111 times {factor} is {111 * factor}, via {route}"


async def _edit(call: Call) -> str:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"deskhand-{secrets.token_hex(3)}.txt")
        file.write_text(_LINES)
        async with _opened(call, system.SHOWCASE.editor, file) as do:
            field = max((await do("find", role="textfield"))["matches"], key=lambda each: len(each["value"] or ""))
            return await _point_in(do, field["ref"])


async def _point_in(do: _Do, field: str) -> str:
    box = (await do("get", target=field, property="bounds", coord="screen"))["value"]
    start, end = ([box["x"] + across, box["y"] + 60] for across in (40, 160))

    async def replaced() -> tuple[int, int]:
        """Where a mark that is typed now lands, and how many characters it takes the place of."""
        await do("type", target=field, text=_MARK)
        text = (await do("get", target=field, property="text"))["value"]
        await do("set-value", target=field, value=_LINES)
        await do("select-text", target=field, start=0, end=0)
        await do("scroll", target=field, direction="up", amount=1000, tier="accessibility")
        return text.find(_MARK), len(_LINES) + 1 - len(text)

    async def click(tier: str) -> bool:
        await do("click", target=start, coord="screen", tier=tier)
        return 0 < (await replaced())[0] < len(_LINES)  # the caret was at one end

    async def drag(tier: str) -> bool:
        await do("drag", targets=[start, end], coord="screen", tier=tier)
        return (await replaced())[1] > 0

    async def scroll(tier: str) -> bool:
        return bool((await do("scroll", target=field, tier=tier))["scrolled"])

    return ", ".join([await _in_background(attempt.__name__, attempt) for attempt in (click, drag, scroll)])


async def _in_background(name: str, attempt: Callable[[str], Awaitable[bool]]) -> str:
    for tier in ("background", "synthetic"):
        if await attempt(tier):
            return f"{name} with --tier {tier}"
    raise failed(f"the editor took no {name} in the background", "Use --tier foreground.")
