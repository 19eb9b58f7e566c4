"""macOS's own ways in: the Dock, Shortcuts and Apple events."""

from collections.abc import Awaitable
from typing import Annotated, Literal

from pydantic import Field

from deskhand.backends.protocols import Automation, need
from deskhand.engine import apps
from deskhand.engine.act.reply import conclude
from deskhand.engine.act.verdict import UNKNOWN, Evidence
from deskhand.engine.guard import Sensitive
from deskhand.engine.options import Route
from deskhand.model import invalid, too_much
from deskhand.model.text import quote
from deskhand.registry import About, Call, Kind, Result, Text, command

# The person must be able to read all that they are asked about.
_LONGEST_ASKED = 4_500


def _automation(call: Call, what: str) -> Automation:
    return need(call.backend.extras.automation, f"{what}, which only macOS has")


@command(Kind.READ, "dock list", only_on="darwin")
async def dock_list(call: Call) -> Result:
    """macOS: list the apps, folders and trash in the Dock."""
    items = await _automation(call, "a Dock").dock()
    return Result(
        {"items": [{"name": item.name, "kind": item.kind, "running": item.running} for item in items]},
        "\n".join(f"{item.kind} {quote(item.name)}" + " (running)" * item.running for item in items),
    )


@command(Kind.INPUT, "dock click", only_on="darwin")
async def dock_click(call: Call, name: Annotated[str, About("As `dock list` prints it.")]) -> Result:
    """macOS: click an item of the Dock, which brings its app to the front. `launch` does not."""
    return await apps.click_dock(call, _automation(call, "a Dock"), name)


async def _confirm(call: Call, kind: Sensitive, detail: str) -> None:
    if len(detail) > _LONGEST_ASKED:
        message = f"that is more than the {_LONGEST_ASKED} characters that the person can be shown"
        raise too_much(message, "Do it in several shorter calls.")
    await call.guard.confirm(kind, detail)


async def _run(call: Call, running: Awaitable[str]) -> Result:
    """What it did to which app cannot be seen from here."""
    call.sent.record(Route.BACKGROUND)
    output = await running
    result = await conclude(call, Evidence(UNKNOWN), output=output)
    result.text += f"\noutput: {quote(output)}" if output else ""
    return result


@command(Kind.INPUT, "shortcuts run", timeout=60_000, stdin="text", only_on="darwin")
async def shortcuts_run(
    call: Call,
    name: Annotated[Text, Field(min_length=1), About("Its name in the Shortcuts app.")],
    text: Annotated[Text | None, About("Its input. `-` reads standard input.")] = None,
) -> Result:
    """macOS: run a shortcut, and give its output. The default timeout is 60,000 ms."""
    automation = _automation(call, "Shortcuts")
    given = "" if text is None else f", with the input {quote(text)}"
    await _confirm(call, Sensitive.SHORTCUT, f"The shortcut is {quote(name)}{given}.")
    return await _run(call, automation.run_shortcut(name, text, call.deadline.left))


@command(Kind.INPUT, timeout=60_000, stdin="code", confidential=True, only_on="darwin")
async def apple_event(
    call: Call,
    code: Annotated[Text, About("The script. `-` reads standard input.")],
    args: Annotated[list[Text], About("What its `run` handler gets. Pass text this way, not inside the script.")] = [],  # noqa: B006
    *,
    language: Annotated[Literal["applescript", "javascript"], About("What it is written in.")] = "applescript",
) -> Result:
    """macOS: run an AppleScript or JavaScript for Automation, and give its result. The default timeout is 60,000 ms.

    A script can reach every app, whatever the policy's lists say. It is never logged.
    """
    automation = _automation(call, "Apple events")
    if not code.strip():
        raise invalid("the script is empty", "Give one, as in: apple-event 'tell application \"Music\" to pause'")
    given = f" Its arguments: {', '.join(map(quote, args))}" if args else ""
    await _confirm(call, Sensitive.APPLE_EVENT, f"The script: {quote(code)}{given}")
    return await _run(call, automation.run_script(code, language, args, call.deadline.left))
