"""Running a batch: a JSON list of commands."""

from typing import Annotated, Any

import pydantic

from deskhand.engine.call import Call
from deskhand.engine.result import Result
from deskhand.model import Code, DeskhandError, invalid, too_much
from deskhand.model.errors import copy_error
from deskhand.model.text import count, found_at
from deskhand.registry import named
from deskhand.registry.declaration import LONGEST_LIST
from deskhand.registry.replies import error_text, outcome
from deskhand.registry.spellings import as_declared

_EXAMPLE = 'Write it as JSON, with no comments: [{"command":"click","args":{"target":"@e2"}}]'


class _Step(pydantic.BaseModel, extra="forbid"):
    command: str
    args: dict[str, Any] | None = None


_STEPS = pydantic.TypeAdapter(Annotated[list[_Step], pydantic.Field(max_length=LONGEST_LIST)])


async def run_batch(call: Call, source: str, *, stop_on_error: bool) -> Result:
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
    timeout = {} if call.options.timeout is None else {"timeout": call.options.timeout}
    for number, step in enumerate(planned, 1):
        declared = named(step.command)
        name, own = (declared.name, [each.name for each in declared.parameters]) if declared else (step.command, [])
        origin.progress(f"step {number}: {name}: started")
        try:
            answer = await origin.perform(name, timeout | as_declared(step.args or {}, own))
        except DeskhandError as error:
            answer = error
        results.append(outcome(name, answer))
        ended = answer.data.get("effect", "done") if isinstance(answer, Result) else f"failed with {answer.code}"
        origin.progress(f"step {number}: {name}: {ended}")
        if isinstance(answer, Result):
            pictures += answer.pictures
            if "notice" in answer.data:
                notice["notice"] = answer.data["notice"]
        verbose = (step.args or {}).get("verbose", call.options.verbose) is True
        text = answer.text if isinstance(answer, Result) else error_text(answer, verbose=verbose)
        lines.append(f"[{number}] {name}: {text}")
        if stop_on_error and not results[-1]["ok"]:
            break
    failed, skipped = sum(not each["ok"] for each in results), len(planned) - len(results)
    lines.append(f"{count(len(planned), 'step')}: {len(results) - failed} done, {failed} failed, {skipped} left out")
    data = {"results": results, "failed": failed, "skipped": skipped} | notice
    return Result(data, "\n".join(lines), pictures, _failure(results, lines[-1]))


def _failure(results: list[dict[str, Any]], summary: str) -> DeskhandError | None:
    """It has the first failed step's code. The step's message stays in `results`, where secrets are masked."""
    number, first = next(((n, each) for n, each in enumerate(results, 1) if not each["ok"]), (0, None))
    if not first:
        return None
    error = DeskhandError(
        Code(first["error"]["code"]),
        f"step {number} failed. {summary}",
        "See `data.results`. The other steps stay done, so do not repeat the whole batch.",
    )
    return copy_error(error, delivered=any((each.get("error") or each["data"]).get("delivered") for each in results))
