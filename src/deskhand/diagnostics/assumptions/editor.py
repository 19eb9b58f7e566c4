"""Trials in the system's own text editor, each on a new file."""

import contextlib
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass

from deskhand.diagnostics.trial import PATIENT, Data, Do, Trial, require
from deskhand.model import DeskhandError
from deskhand.system.current import system
from deskhand.waiting import retry

# One long word on each line, so that a double click anywhere on it selects something.
WORDS = ("w" * 40 + "\n") * 8
_MIXED = "The 5 Boxing Wizards jump Quickly 0123 " * 5 + "Zoë 世界"
_READ_BACK_SECONDS = 5


@dataclass
class Editor:
    do: Do
    window: str
    field: str

    async def text(self) -> str:
        return str((await self.do("get", target=self.field))["value"] or "").replace("\r\n", "\n").replace("\r", "\n")

    async def comes_to_hold(self, part: str) -> str:
        """Its text, once that holds a part or the time is up."""
        async for _ in retry("the editor's text", at_least=_READ_BACK_SECONDS):
            if part in (text := await self.text()):
                break
        return text

    async def spot(self, coord: str, scale: float = 1) -> list[int]:
        """A point within the second or third line."""
        box = (await self.do("get", target=self.field, property="bounds", coord=coord))["value"]
        return [box["x"] + round(80 * scale), box["y"] + round(40 * scale)]

    async def mark(self) -> tuple[int, int]:
        """Where a character that is typed now lands, and how many of `WORDS` it takes the place of."""
        await self.do("press", keys="7")
        text = await self.comes_to_hold("7")
        require("7" in text, "a key did not arrive")
        return text.find("7"), WORDS.count("w") - text.count("w")


@contextlib.asynccontextmanager
async def editing(trial: Trial, content: str = WORDS) -> AsyncIterator[Editor]:
    # Notepad may be set to save in another encoding, unless the file says that it is UTF-8.
    file = trial.file(".txt", "\ufeff" * (sys.platform == "win32") + content)
    async with trial.opened(system.SHOWCASE.editor, file, edits=True) as do:
        fields = (await do("find", role="textfield"))["matches"]
        require(fields, "the editor's tree has no text field")
        field = max(fields, key=lambda each: len(each["value"] or ""))["ref"]
        yield Editor(do, (await trial.windows(file.stem))[0]["id"], field)


async def _bounds(trial: Trial, editor: Editor) -> Data:
    bounds: Data = next(each["bounds"] for each in await trial.windows() if each["id"] == editor.window)
    return bounds


async def typing(trial: Trial) -> str:
    routes = []
    for tier in ("auto", "foreground"):
        async with editing(trial) as editor:
            pressed = await editor.do("press", keys="h i space", tier=tier, timeout=PATIENT)
            typed = await editor.do("type", text=_MIXED, tier=tier, timeout=PATIENT)
            text = (await editor.comes_to_hold(_MIXED)).lower()  # TextEdit may give the first word a capital
            require(f"hi {_MIXED}".lower() in text, f"with --tier {tier} the text did not arrive whole")
            routes.append(f"keys via {pressed['route']} and text via {typed['route']}")
    return f"{len(_MIXED)} characters arrived whole: {'; then '.join(routes)}"


async def pop_up(trial: Trial) -> str:
    """With another window in front, a key for an open menu must reach the menu."""
    async with editing(trial) as editor:

        async def has_more_items(than: int, wanted: bool) -> bool:
            async for _ in retry("the menu", at_least=_READ_BACK_SECONDS):
                if (more := str((await trial.do("snapshot"))["text"]).count("menuitem") > than) == wanted:
                    break
            return more

        usual = (await editor.do("snapshot"))["text"].count("menuitem")
        await editor.do("right-click", target=await editor.spot("screen"), coord="screen", timeout=PATIENT)
        try:
            require(await has_more_items(usual, True), "no menu showed after a right click")
        finally:
            await trial.do("press", keys="Escape", tier="foreground", timeout=PATIENT)
        require(not await has_more_items(usual, False), "Escape did not reach the menu")
        await editor.mark()
    return "Escape closed the editor's menu, and the next key reached its text"


async def two_clicks(trial: Trial) -> str:
    async with editing(trial) as editor:
        click = {"target": await editor.spot("screen"), "coord": "screen"}
        for _ in range(2):
            route = (await editor.do("click", **click))["route"]
        place, replaced = await editor.mark()
    require(not replaced, f"they selected {replaced} characters, as a double click does")
    require(0 < place < len(WORDS), "they did not move the caret")
    return f"they stayed two single clicks, via {route}"


async def move_and_resize(trial: Trial) -> str:
    wanted = {"x": 140, "y": 120, "width": 640, "height": 440}
    async with editing(trial) as editor:

        async def place(box: Data) -> None:
            await editor.do("window move", position=[box["x"], box["y"]])
            await editor.do("window resize", size=[box["width"], box["height"]])

        before = await _bounds(trial, editor)
        try:
            await place(wanted)
            after = await _bounds(trial, editor)
        finally:
            with contextlib.suppress(DeskhandError):  # the editor remembers its size
                await place(before)
    require(after == wanted, f"the window was to be at {[*wanted.values()]}, and is at {[*after.values()]}")
    return "both held"


async def full_size_picture(trial: Trial) -> str:
    scales = {each["scale"] for each in (await trial.do("displays"))["displays"]}
    async with editing(trial) as editor:
        picture = await editor.do("screenshot", path=str(trial.file(".png")), max_width=0)
        ratio = picture["width"] / (await _bounds(trial, editor))["width"]
        await editor.do("click", target=await editor.spot("image", ratio))
        place, _ = await editor.mark()
    # Only macOS measures windows in points. The others count pixels already.
    wanted = scales if sys.platform == "darwin" else {1}
    require(any(abs(ratio - each) < 0.05 for each in wanted), f"it has {ratio:.2f} pixels to a point")
    require(0 < place < len(WORDS), "a click on one of its pixels did not move the caret")
    return f"{ratio:.2f} pixels to a point, and a click on one landed"


async def save_as(trial: Trial) -> str:
    async with editing(trial) as editor:
        # The old name is part of the new, by which the window is found again.
        name = next(each for each in trial.folder.glob("*.txt")).stem
        await editor.do("save", path=str(copy := trial.folder / f"{name}-copy.txt"))
    require(copy.exists() and copy.read_bytes().count(b"w") == WORDS.count("w"), "the new file lacks the text")
    return "the file dialog was filled in, and the new file holds the text"
