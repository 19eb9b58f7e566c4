"""Trials of what only macOS has."""

import asyncio
import contextlib
import subprocess

from deskhand.diagnostics.assumptions.editor import editing
from deskhand.diagnostics.trial import PATIENT, NotTried, Trial, require
from deskhand.model import DeskhandError
from deskhand.model.window import NOTICE_KINDS
from deskhand.system.current import system


async def fn_key(trial: Trial) -> str:
    """fn+Delete deletes forward. Without fn it would delete the character before the caret."""
    async with editing(trial, "before after") as editor:
        await editor.do("select-text", target=editor.field, start=6, end=6)
        await editor.do("press", keys="fn+BackSpace")
        require("beforeafter" in await editor.comes_to_hold("beforeafter"), "fn+Delete did not delete forward")
    return "fn+Delete deleted forward"


async def click_by_point(trial: Trial) -> str:
    assert system.SHOWCASE.calculator
    async with trial.opened(system.SHOWCASE.calculator) as do:
        await do("press", keys="Escape Escape")
        center = (await do("get", target='button "7"', property="center", coord="screen"))["value"]
        for _ in range(3):
            await do("click", target=center, coord="screen", tier="background")
        await do("wait", text="777")
    return "Calculator took clicks in the background"


async def stage_manager(trial: Trial) -> str:
    """The window server gives a window that is off the stage the bounds of its thumbnail."""
    assert system.SHOWCASE.calculator
    argv = ["/usr/bin/defaults", "read", "com.apple.WindowManager", "GloballyEnabled"]
    if (await asyncio.to_thread(subprocess.run, argv, capture_output=True, timeout=10)).stdout.strip() != b"1":
        raise NotTried("it is off. Turn it on in Control Center, and run this again")
    async with trial.opened(system.SHOWCASE.calculator) as do, editing(trial) as editor:
        await do("press", keys="Escape Escape")
        await editor.do("focus-window", timeout=PATIENT)
        await do("wait", ms=1500)  # for the window to shrink into the strip
        for _ in range(3):
            await do("click", target='button "7"')
        await do("wait", text="777")
        with contextlib.suppress(DeskhandError):  # a refusal is right too
            width = (await do("screenshot", path=str(trial.file(".png"))))["width"]
            require(width >= 190, f"its picture is a thumbnail, {width} pixels wide")
    return "a window off the stage was read and clicked"


async def app_with_no_window(trial: Trial) -> str:
    async with editing(trial) as editor:
        pid = next(each["pid"] for each in await trial.windows() if each["id"] == editor.window)

    async def windows() -> list[str]:
        return [each["id"] for each in await trial.windows() if each["pid"] == pid and each["kind"] not in NOTICE_KINDS]

    if await windows():
        raise NotTried("TextEdit has other windows open")
    await trial.do("menu", path="File > New", app=f"pid:{pid}")
    await trial.do("wait", element="textfield", app=f"pid:{pid}")
    require(opened := await windows(), "File > New opened no window")
    await trial.do("window close", window=opened[0])
    return "TextEdit's menu opened one"
