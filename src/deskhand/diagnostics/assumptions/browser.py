"""Trials in a Chromium browser, with a new profile and a page of deskhand's own."""

import contextlib
import functools
import os
import sys
from collections.abc import AsyncIterator

from PIL import Image

from deskhand.diagnostics.assumptions.editor import editing
from deskhand.diagnostics.trial import PATIENT, Do, NotTried, Trial, finds, require
from deskhand.model import DeskhandError

_BROWSERS = ("google chrome", "microsoft edge", "chromium", "chromium web browser")
_PAGE = """<!doctype html><meta charset=utf-8><title>TITLE</title>
<button onclick="document.body.style.background = '#00c800'; said.textContent = 'Painted'">Paint</button>
<input aria-label=Words oninput="said.textContent = 'Got ' + value">
<button onclick="open('#second', '', 'popup,width=300,height=200')">Second</button>
<p><button draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'parcel')">Parcel</button>
<button ondragover="event.preventDefault()" style="padding: 30px"
  ondrop="event.preventDefault(); said.textContent = 'Took ' + event.dataTransfer.getData('text/plain')">Tray</button>
<h1 id=said></h1><script>if (location.hash) document.title = 'TITLE'.replace('deskhand', 'second')</script>
"""


@contextlib.asynccontextmanager
async def _browsing(trial: Trial) -> AsyncIterator[tuple[Do, str]]:
    """The page's window, and its title."""
    installed = {each["name"].lower(): each["id"] for each in (await trial.do("list-apps", installed=True))["apps"]}
    if not (browser := next((installed[name] for name in _BROWSERS if name in installed), None)):
        raise NotTried("none of Chrome, Edge and Chromium is installed")
    page = trial.file(".html")
    page.write_text(_PAGE.replace("TITLE", page.stem), encoding="utf-8")
    # Chromium does not start for root otherwise, as in a container.
    flags = ["--no-sandbox"] if sys.platform == "linux" and os.getuid() == 0 else []
    earlier = {window["pid"] for window in await trial.windows()}
    launched = await trial.do("launch", app=browser, args=[*flags, page.as_uri()], cdp=True, timeout=2 * PATIENT)
    # By its id, since its title would mean the tab.
    pid, do = launched["pid"], functools.partial(trial.do, window=launched["window"]["id"])
    try:
        await do("wait", element='button "Paint"', timeout=PATIENT)
        yield do, page.stem
    finally:
        with contextlib.suppress(DeskhandError):
            await (do("window close") if pid in earlier else trial.do("close-app", app=f"pid:{pid}"))


async def covered(trial: Trial) -> str:
    async with _browsing(trial) as (do, _), editing(trial) as cover:
        for window, margin in ((do, 0), (cover.do, 30)):
            await window("window move", position=[100 - margin, 120 - margin])
            await window("window resize", size=[640 + 2 * margin, 480 + 2 * margin])
        await cover.do("focus-window", timeout=PATIENT)
        await do("wait", ms=1500)  # Chromium takes about a second to notice that it is covered, and to go to sleep
        require(await finds(do, "document"), "the tree has no document")
        center = (await do("get", target='button "Paint"', property="center", coord="screen"))["value"]
        clicked = await do("click", target=center, coord="screen", raw=True, timeout=PATIENT)
        require(await finds(do, 'heading "Painted"'), "the tree does not show what a click changed")
        typed = await do("type", target='textfield "Words"', text="Zoë 7", timeout=PATIENT)
        require(await finds(do, 'heading "Got Zoë 7"'), "the page did not get the text")
        await do("screenshot", path=str(file := trial.file(".png")))
        with Image.open(file) as picture:
            red, green, _ = picture.convert("RGB").crop(_low_middle(*picture.size)).tobytes()
        require(green > red + 60, "the picture does not show what a click changed")
        is_front = any(each["focused"] for each in await trial.windows() if each["id"] == cover.window)
        require(is_front, "the window in front lost the focus")
    return f"its tree and picture follow a click via {clicked['route']} and text via {typed['route']}"


def _low_middle(width: int, height: int) -> tuple[int, int, int, int]:
    x, y = width // 2, height * 7 // 8
    return x, y, x + 1, y + 1


async def drag_between_windows(trial: Trial) -> str:
    async with _browsing(trial) as (do, title):
        await do("window move", position=[20, 60])
        await do("window resize", size=[560, 480])
        await do("click", target='button "Second"', timeout=PATIENT)
        second = functools.partial(trial.do, window=(other := title.replace("deskhand", "second")))
        await second("wait", element='button "Tray"', timeout=PATIENT)
        await second("window move", position=[620, 100])
        dragged = await do("drag", targets=['button "Parcel"', 'button "Tray"'], to_window=other, timeout=PATIENT)
        require(await finds(second, 'heading "Took parcel"'), "the second window took no drop")
    return f"the second window took the drop, via {dragged['route']}"
