"""What `smoke` does in the system's own apps. Each step passes the guard as the caller's."""

import contextlib
import secrets
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

from deskhand.engine.call import Call
from deskhand.model.errors import Code, DeskhandError
from deskhand.system.current import system

_LINES = "".join(f"line {number:03} of a file that deskhand made to try the pointer\n" for number in range(300))
_MARK = "Ω"


class _App:
    def __init__(self, call: Call, window: str | None = None) -> None:
        self._call = call
        self._window = {"window": window} if window else {}

    async def do(self, name: str, /, **arguments: Any) -> dict[str, Any]:
        answer = await self._call.origin.perform(name, self._window | arguments)
        if isinstance(answer, DeskhandError):
            answer.message = f"{name}: {answer.message}"
            raise answer
        return answer.data


@contextlib.asynccontextmanager
async def _opened(call: Call, app: str, file: Path | None = None) -> AsyncIterator[_App]:
    earlier = {window.id for window in await call.backend.windows.windows()}
    window = (await _App(call).do("launch", app=app, args=[str(file)] if file else []))["window"]["id"]
    if file:  # the editor may bring back the person's own documents as well
        await _App(call).do("wait", window=file.stem)
    opened = _App(call, file.stem if file else window)
    try:
        yield opened
    finally:
        if file or window not in earlier:
            with contextlib.suppress(DeskhandError):
                await opened.do("window close")


async def calculate(call: Call) -> str:
    assert system.SHOWCASE.calculator
    factor = 2 + secrets.randbelow(8)  # the display keeps the last run's result
    async with _opened(call, system.SHOWCASE.calculator) as app:
        await app.do("press", keys="Escape Escape")
        route = (await app.do("press", keys=f"1 1 1 * {factor} ="))["route"]
        await app.do("wait", text=str(111 * factor))
    return f"111 times {factor} is {111 * factor}, via {route}"


async def edit(call: Call) -> str:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"deskhand-{secrets.token_hex(3)}.txt")
        file.write_text(_LINES)
        async with _opened(call, system.SHOWCASE.editor, file) as app:
            field = max((await app.do("find", role="textfield"))["matches"], key=lambda each: len(each["value"] or ""))
            return await _point_in(app, field["ref"])


async def _point_in(app: _App, field: str) -> str:
    box = (await app.do("get", target=field, property="bounds", coord="screen"))["value"]
    start, end = ([box["x"] + across, box["y"] + 60] for across in (40, 160))

    async def replaced() -> tuple[int, int]:
        """Where a mark that is typed now lands, and how many characters it takes the place of."""
        await app.do("type", target=field, text=_MARK)
        text = (await app.do("get", target=field, property="text"))["value"]
        await app.do("set-value", target=field, value=_LINES)
        await app.do("select-text", target=field, start=0, end=0)
        await app.do("scroll", target=field, direction="up", amount=1000, tier="accessibility")
        return text.find(_MARK), len(_LINES) + 1 - len(text)

    async def click(tier: str) -> bool:
        await app.do("click", target=start, coord="screen", tier=tier)
        return 0 < (await replaced())[0] < len(_LINES)  # the caret was at one end

    async def drag(tier: str) -> bool:
        await app.do("drag", targets=[start, end], coord="screen", tier=tier)
        return (await replaced())[1] > 0

    async def scroll(tier: str) -> bool:
        return bool((await app.do("scroll", target=field, tier=tier))["scrolled"])

    return ", ".join(
        [
            await _in_background(name, attempt)
            for name, attempt in (("click", click), ("drag", drag), ("scroll", scroll))
        ]
    )


async def _in_background(name: str, attempt: Callable[[str], Awaitable[bool]]) -> str:
    for tier in ("background", "synthetic"):
        if await attempt(tier):
            return f"{name} with --tier {tier}"
    raise DeskhandError(Code.ACTION_FAILED, f"the editor took no {name} in the background", "Use --tier foreground.")
