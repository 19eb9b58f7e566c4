"""Trying each part of a desktop live. Each step in the system's own apps passes the guard as the caller's."""

import json
import platform
import secrets
import sys
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path

from deskhand import places
from deskhand.backends.protocols import Finding, need
from deskhand.diagnostics import assumptions
from deskhand.diagnostics.demo import run_demo
from deskhand.diagnostics.doctor import report
from deskhand.diagnostics.trial import Data, Do, Trial
from deskhand.engine.call import Call
from deskhand.engine.coordinates import screen_area
from deskhand.engine.observe.read import read_window
from deskhand.engine.result import Result
from deskhand.engine.windows import require_screen, top_windows
from deskhand.folders import state_folder
from deskhand.model import Chord, Code, DeskhandError, WindowKind, failed
from deskhand.model.text import count
from deskhand.registry.replies import error_from
from deskhand.system.current import system
from deskhand.system.files import write_whole

_LINES = "".join(f"line {number:03} of a file that deskhand made to try the pointer\n" for number in range(300))
_MARK = "Ω"


async def smoke_test(call: Call, *, full: bool, input: bool) -> Result:
    parts = _reads(call)
    if system.SHOWCASE.trials:
        parts |= {"calculator": _calculate} if input else {}
        parts |= {"editing": _edit} if full else {}
    elif full:
        parts["editing"] = lambda _: run_demo(lambda line: None, None, call)
    done = [await _try(call, part, attempt) for part, attempt in parts.items()]
    if not full:
        return report([finding for finding, _ in done])
    done += await _try_assumptions(call)
    result = report([finding for finding, _ in done])
    result.data["report"] = str(await _write_report(call, [record for _, record in done]))
    result.text += f"\nA report with nothing personal in it, to attach to a bug: {result.data['report']}"
    return result


async def _try(call: Call, part: str, attempt: assumptions.Attempt, desktop: str | None = None) -> tuple[Finding, Data]:
    # On Windows, a folder cannot be removed while it is an app's working folder.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        trial = Trial(call, Path(folder).resolve(), desktop)
        return await trial.run(part, attempt), trial.record


async def _try_assumptions(call: Call) -> list[tuple[Finding, Data]]:
    desktop = f"smoke-{secrets.token_hex(3)}" if system.SHOWCASE.private else None
    manager = Trial(call, state_folder(), desktop)
    try:
        if desktop and not (started := await manager.command_line("desktop", "start"))["ok"]:
            error = error_from(started["error"])
            record = {"part": "private desktop", "outcome": "failed", "code": str(error.code)}
            return [(Finding("private desktop", False, error.message, error.suggestion), record)]
        return [await _try(call, part, attempt, desktop) for part, attempt in assumptions.of(sys.platform).items()]
    finally:
        if desktop:
            await manager.command_line("desktop", "stop")


async def _write_report(call: Call, records: list[Data]) -> Path:
    try:
        displays = [{"size": each.bounds[2:], "scale": each.scale} for each in await call.backend.windows.displays()]
    except DeskhandError:
        displays = []
    facts = {
        "version": 1,
        "deskhand": places.build_id(),
        "python": platform.python_version(),
        # Not a Linux kernel's release, to which its builder may have added any name.
        "system": f"{platform.system()} {platform.mac_ver()[0] or platform.win32_ver()[1]}".strip(),
        "processor": platform.machine(),
        "displays": displays,
        "trials": records,
    }
    write_whole(file := state_folder() / "smoke-report.json", json.dumps(facts, indent=1).encode())
    return file


def _reads(call: Call) -> dict[str, assumptions.Attempt]:
    backend = call.backend

    async def windows(_: Trial) -> str:
        found, displays = await top_windows(call), await backend.windows.displays()
        return f"{count(len(found), 'window')}, {count(len(displays), 'display')}"

    async def tree(_: Trial) -> str:
        found = [each for each in await top_windows(call) if each.kind is not WindowKind.SHELL]
        found = [each for each in found if await call.guard.shows(each)][:5]
        views = [await read_window(call, window) for window in found]
        if views and all(view.no_tree for view in views):
            raise failed(f"no window has one: {views[0].no_tree}", "deskhand setup")
        working = sum(not view.no_tree for view in views)
        return f"{working} of the front {len(views)} have one" if views else "no window to try"

    async def capture(_: Trial) -> str:
        await require_screen(call)
        image = await need(backend.pixels.capture, "screenshots").screen(await screen_area(call))
        return f"{image.width}x{image.height}"

    async def keys(_: Trial) -> str:
        need(backend.input.background or backend.input.foreground, "input").check_keys([Chord("Return")])
        try:
            return f"key names load; the pointer is at {await backend.input.seat.pointer()}"
        except DeskhandError as error:
            if error.code is not Code.PLATFORM_NOT_SUPPORTED:
                raise
            return "key names load; this desktop does not say where the pointer is"

    return {"windows": windows, "tree": tree, "screenshot": capture, "input": keys}


async def _calculate(trial: Trial) -> str:
    assert system.SHOWCASE.calculator
    factor = 2 + secrets.randbelow(8)  # the display keeps the last run's result
    async with trial.opened(system.SHOWCASE.calculator) as do:
        await do("press", keys="Escape Escape")
        route = (await do("press", keys=f"1 1 1 * {factor} ="))["route"]
        await do("wait", text=str(111 * factor))
    return f"111 times {factor} is {111 * factor}, via {route}"


async def _edit(trial: Trial) -> str:
    async with trial.opened(system.SHOWCASE.editor, trial.file(".txt", _LINES)) as do:
        field = max((await do("find", role="textfield"))["matches"], key=lambda each: len(each["value"] or ""))
        return await _point_in(do, field["ref"])


async def _point_in(do: Do, field: str) -> str:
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
