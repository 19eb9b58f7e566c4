"""Many steps in one call: scripts and batches."""

import json
from typing import Annotated, Any

import pydantic

from deskhand.engine.call import Call
from deskhand.engine.options import About
from deskhand.engine.result import Result
from deskhand.model.errors import Code, DeskhandError, invalid, too_much
from deskhand.model.text import count, found_at, quote
from deskhand.registry import LONGEST_TEXT, Files, Kind, Place, command, named
from deskhand.registry.declaration import LONGEST_LIST
from deskhand.registry.spellings import as_declared
from deskhand.scripting.state import Scripts

File = Annotated[str | None, About("Read it from this UTF-8 file.", "-f")]
_EXAMPLE = 'Write it as JSON, with no comments: [{"command":"click","args":{"target":"@e2"}}]'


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
        raise DeskhandError(Code.LIMIT_EXCEEDED, f"it is over {LONGEST_TEXT:,} characters long", "Send it in parts.")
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
        async with session.state(Scripts).turn:
            session.state(Scripts).forget()
            session.set_baselines({})
    return Result({"reset": True}, "reset")


class _Step(pydantic.BaseModel, extra="forbid"):
    command: str
    args: dict[str, Any] | None = None


_STEPS = pydantic.TypeAdapter(Annotated[list[_Step], pydantic.Field(max_length=LONGEST_LIST)])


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
    source = _source(call, steps, file)
    try:
        planned = _STEPS.validate_json(source)
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "too_long":
            raise too_much(f"a batch has at most {LONGEST_LIST:,} steps", "Send it in parts.") from None
        where = "".join(f"step {part + 1}: " if isinstance(part, int) else f"{part}: " for part in fault["loc"])
        found = found_at(source, fault["msg"], in_bytes=True) if fault["type"] == "json_invalid" else ""
        raise invalid(where + fault["msg"] + found, _EXAMPLE) from None
    origin, results, lines, pictures = call.origin.within(call), list[dict[str, Any]](), [], []
    notice: dict[str, str] = {}
    patience = {} if call.options.timeout is None else {"timeout": call.options.timeout}
    for number, step in enumerate(planned, 1):
        declared = named(step.command)
        name, own = (declared.name, [each.name for each in declared.parameters]) if declared else (step.command, [])
        origin.progress(f"step {number}: {name}")
        try:
            answer = await origin.perform(name, patience | as_declared(step.args or {}, own))
        except DeskhandError as error:
            answer = error
        if isinstance(answer, Result):
            results.append({"ok": True, "command": name, "data": answer.data})
            pictures += answer.pictures
            if "notice" in answer.data:
                notice["notice"] = answer.data["notice"]
        else:
            told = {"code": str(answer.code), "message": answer.message, "suggestion": answer.suggestion}
            results.append({"ok": False, "command": name, "error": told})
        lines.append(f"[{number}] {name}: {answer.text if isinstance(answer, Result) else answer}")
        if stop_on_error and not results[-1]["ok"]:
            break
    failed, skipped = sum(not each["ok"] for each in results), len(planned) - len(results)
    lines.append(f"{count(len(planned), 'step')}: {len(results) - failed} done, {failed} failed, {skipped} left out")
    return Result({"results": results, "failed": failed, "skipped": skipped} | notice, "\n".join(lines), pictures)
