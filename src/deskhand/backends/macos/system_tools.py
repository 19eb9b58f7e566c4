"""Running the programs that come with macOS."""

import asyncio
import contextlib
import subprocess
from pathlib import Path
from typing import NamedTuple

from deskhand.model import Code, DeskhandError, timed_out, too_much

# Never from the search path: these run with deskhand's grants, or handle its key.
FOLDER = Path("/usr/bin")
REGISTRAR = Path(
    "/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework/Support/lsregister"
)
_MAX_OUTPUT = 1_000_000


class Finished(NamedTuple):
    status: int
    output: str
    errors: str


async def run(program: str | Path, *arguments: str | Path, stdin: str = "", seconds: float = 120) -> Finished:
    pipe = subprocess.PIPE
    process = await asyncio.create_subprocess_exec(FOLDER / program, *arguments, stdin=pipe, stdout=pipe, stderr=pipe)

    async def write() -> None:
        assert process.stdin
        with contextlib.suppress(ConnectionError):  # it has ended without reading
            process.stdin.write(stdin.encode(errors="replace"))
            await process.stdin.drain()
        process.stdin.close()

    def end() -> None:
        with contextlib.suppress(ProcessLookupError):
            process.kill()

    async def read(stream: asyncio.StreamReader | None) -> bytes:
        kept = b""
        while stream and (more := await stream.read(1 << 16)):
            if len(kept := (kept + more)[: _MAX_OUTPUT + 1]) > _MAX_OUTPUT:
                end()
        return kept

    name, work = Path(program).name, asyncio.gather(read(process.stdout), read(process.stderr), write(), process.wait())
    try:
        output, errors, _, status = await asyncio.wait_for(asyncio.shield(work), seconds)
    except TimeoutError:
        raise timed_out(
            f"{name} had not finished after {seconds:.3g} s, and was ended",
            "macOS may be asking the person something. See what was done before you run it again.",
        ) from None
    finally:
        if not work.done():
            end()
            with contextlib.suppress(TimeoutError):  # something that it started may keep its pipes open
                await asyncio.wait_for(work, 1)
    if max(len(output), len(errors)) > _MAX_OUTPUT:
        raise too_much(f"{name} printed more than {_MAX_OUTPUT} bytes, and was ended", "Have it write to a file.")
    return Finished(status, output.decode(errors="replace"), errors.decode(errors="replace").strip())


async def must(program: str | Path, *arguments: str | Path, advice: str) -> str:
    done = await run(program, *arguments)
    if done.status:
        raise DeskhandError(Code.ACTION_FAILED, f"{Path(program).name} failed: {done.errors[-600:]}", advice)
    return done.output
