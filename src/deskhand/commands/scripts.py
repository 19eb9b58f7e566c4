"""Many steps in one call: scripts and batches."""

import json
from typing import Annotated

import pydantic

from deskhand.model import invalid, too_much
from deskhand.model.text import quote
from deskhand.registry import LONGEST_TEXT, About, Call, Files, Kind, Place, Result, command
from deskhand.scripting.batch import run_batch
from deskhand.scripting.state import Scripts

File = Annotated[str | None, About("Read it from this UTF-8 file.", "-f")]


def _source(call: Call, given: str, file: str | None) -> str:
    if (given == "-") == (file is None):
        raise invalid("give it either as an argument or as a file", "Give one of them.")
    if file is not None:
        try:
            with call.path(file).open(encoding="utf-8-sig") as stream:
                given = stream.read(LONGEST_TEXT + 1)
        except UnicodeDecodeError as error:
            raise invalid(f"{quote(file)} is not UTF-8 (at byte {error.start})", "Save it as UTF-8.") from None
    if len(given) > LONGEST_TEXT:
        raise too_much(f"it is over {LONGEST_TEXT:,} characters long", "Send it in parts.")
    if "\0" in given:
        raise invalid("it holds a NUL character, as UTF-16 does", "Save it as UTF-8.")
    return given.removeprefix("\ufeff")


@command(Kind.INPUT, timeout=120_000, stdin="code", has_steps=True, is_script=True, can_be_step=False)
async def run(
    call: Call,
    code: Annotated[str, About("Python. `-` reads standard input.")] = "-",
    *,
    file: File = None,
    files: Files = None,
    title: Annotated[str | None, About("A few words on what the script does.")] = None,
) -> Result:
    """Run a script: sandboxed Python that drives apps, and whose names last until `reset`.

    See `help scripts`. The default timeout is 120,000 ms.
    """
    from deskhand.scripting.sandbox import run_script  # only a script should pay for loading the sandbox

    code = _source(call, code, file).replace("\r\n", "\n").replace("\r", "\n")
    try:
        code.encode()
    except UnicodeEncodeError as error:
        raise invalid(f"the code is not Unicode text (at character {error.start})", "Send it as UTF-8.") from None
    origin = call.origin.within(call).confine(None if files is None else call.path(files))
    if title:
        origin.progress(title)
    async with call.backend.input.seat.series():
        result = await run_script(call, origin, code)
    result.data["title"] = title
    return result


@command(Kind.ADMIN, place=Place.HOST, all_fronts=True, can_be_step=False)
async def reset(call: Call) -> Result:
    """Stop this session's running script, and forget its names and handles. Apps stay as they are."""
    if session := call.own_session:
        await session.release()
        async with session.state(Scripts).lock:
            session.state(Scripts).forget()
            session.set_baselines({})
    return Result({"reset": True}, "reset")


def _as_json(given: object) -> object:
    return json.dumps(given) if isinstance(given, list) else given


@command(Kind.INPUT, stdin="steps", has_steps=True, can_be_step=False)
async def batch(
    call: Call,
    steps: Annotated[
        str,
        pydantic.BeforeValidator(_as_json),
        About('JSON, as in [{"command":"click","args":{"target":"@e2"}}]. `-` reads standard input.'),
    ] = "-",
    *,
    file: File = None,
    stop_on_error: Annotated[bool, About("Leave out the steps after one that fails.")] = False,
) -> Result:
    """Run commands one after another. Each has its own result in `data.results`, and `data.failed` counts errors."""
    return await run_batch(call, _source(call, steps, file), stop_on_error=stop_on_error)
