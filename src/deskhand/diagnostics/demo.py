"""The main job from end to end, through the same command line that an agent uses."""

import asyncio
import codecs
import os
import re
import secrets
import shlex
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from deskhand.engine.call import Call
from deskhand.model import Code, DeskhandError, failed
from deskhand.system.current import system
from deskhand.system.starting import module_command, with_home
from deskhand.waiting import retry

GREETING = "Grüße, 世界 🙂"
_SAVING_SECONDS = 5


@dataclass
class _Demo:
    _say: Callable[[str], None]
    _folder: str
    _desktop: str | None
    # The call of a host that runs the steps itself, so that they count as its caller's.
    _inside: Call | None

    async def run(self, name: str, given: Mapping[str, str | list[str]] = {}, **flags: str) -> str:
        if self._inside:
            answer = await self._inside.origin.perform(name, {**given, **flags})
            if isinstance(answer, DeskhandError):
                raise answer
            return answer.text
        words = name.split()
        for each in given.values():
            words += [each] if isinstance(each, str) else each
        words += [word for flag, value in flags.items() for word in (f"--{flag}", value)]
        self._say(f"$ deskhand {shlex.join(words)}")
        desktop = ["--desktop", self._desktop] if self._desktop else []
        process = await asyncio.create_subprocess_exec(
            *module_command("deskhand", [*desktop, "--session", "demo", *words]),
            cwd=self._folder,
            env={key: value for key, value in with_home(os.environ).items() if key != "DESKHAND_FORMAT"},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        output = (await process.communicate())[0].decode()
        self._say(output)
        if process.returncode:
            code = Code.APP_NOT_FOUND if output.startswith(Code.APP_NOT_FOUND) else Code.ACTION_FAILED
            raise DeskhandError(code, f"the demo failed at {name}: {output.strip()}", "Run: deskhand doctor")
        return output

    async def edit(self, editor: str, picture: Path | None) -> None:
        # On the person's desktop the editor may hold their own documents, so each step names this one's window.
        file, theirs = Path(self._folder, f"greeting-{secrets.token_hex(3)}.txt"), not system.SHOWCASE.private
        # Their editor may be set to save in another encoding, unless the file says that it is UTF-8.
        file.write_bytes(codecs.BOM_UTF8 * theirs)
        window = file.stem
        await self.run("launch", {"app": editor, "args": [str(file) if theirs else file.name]})
        await self.run("wait", window=window)
        field = re.search(r"(@e\d+) textfield", await self.run("snapshot", window=window))
        await self.run("type", {**({"target": field[1]} if field else {}), "text": GREETING}, window=window)
        await self.run("press", {"keys": "mod+s"}, window=window)
        await self.run("screenshot", {"path": str(picture or Path(self._folder, "demo.png"))}, window=window)
        async for _ in retry("the saved file", at_least=_SAVING_SECONDS):
            if (saved := file.read_bytes()).removeprefix(codecs.BOM_UTF8) == GREETING.encode():
                break
        else:
            raise failed(f"the saved file holds {saved!r}", "Run: deskhand doctor")
        if theirs:
            await self.run("press", {"keys": "mod+w"}, window=window)

    async def calculate(self, calculator: str) -> str:
        try:
            await self.run("launch", {"app": calculator})
        except DeskhandError as error:
            if error.code is not Code.APP_NOT_FOUND:
                raise
            return "no calculator is installed"
        await self.run("type", {"text": "111*7="})
        await self.run("wait", text="777")
        await self.run("window close")
        return "the calculator made 777 of 111*7"


async def run_demo(say: Callable[[str], None], picture: Path | None, call: Call) -> str:
    """What was checked."""
    editor, calculator, private = system.SHOWCASE[:3]
    if private and not shutil.which(editor):
        raise DeskhandError(Code.APP_NOT_FOUND, f"the demo needs {editor.title()}", f"Install the package {editor}.")
    # On Windows, a folder cannot be removed while it is an app's working folder.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        desktop = f"demo-{secrets.token_hex(3)}" if private else None
        demo = _Demo(say, folder, desktop, call if call.host and not private else None)
        try:
            if private:
                await demo.run("desktop start")
            await demo.edit(editor, picture)
            return "typed, saved and checked" + (f"; {await demo.calculate(calculator)}" if calculator else "")
        finally:
            if private:
                await demo.run("desktop stop")
