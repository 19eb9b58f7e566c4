"""Watching agents, and stopping them."""

from typing import Annotated

from pydantic import Field

from deskhand.engine.guard import Sensitive
from deskhand.guard import consent, edits
from deskhand.guard.audit import AuditLog, local_time, summary
from deskhand.guard.middleware import current_caller
from deskhand.guard.pause import Pause
from deskhand.guard.questions import LONGEST_DETAIL
from deskhand.guard.ui_client import CouldNotAsk, persons_ui
from deskhand.model.errors import no_display
from deskhand.model.text import bare
from deskhand.registry import About, Call, Kind, Place, Result, Text, command


@command(Kind.ADMIN, place=Place.HOST, all_fronts=True)
async def pause(call: Call) -> Result:
    """Stop all input at once, in every session on every desktop, until `resume`. Reads go on."""
    Pause().begin()
    return Result({"paused": True}, "paused; the person ends it with: deskhand resume")


@command(Kind.ADMIN, place=Place.CLIENT)
async def resume(call: Call) -> Result:
    """End a pause. Needs the person's yes."""
    change = edits.resume()
    if change.loosens:
        await consent.make(change, current_caller())
    return Result({"paused": False}, "resumed" if change.loosens else "it was not paused")


@command(Kind.ADMIN, place=Place.CLIENT)
async def panel(call: Call) -> Result:
    """Open a window with Pause, the agents, the apps and recent activity."""
    instead = "Use the commands: pause, callers list, config and log."
    if not (ui := persons_ui()):
        raise no_display("there is no display to show the panel on", instead)
    try:
        async with ui.connection() as connection:
            connection.send(panel=True)
            await connection.receive()
    except CouldNotAsk as why:
        raise no_display(str(why), instead) from None
    return Result({"shown": True}, "the panel is open")


@command(Kind.ADMIN, place=Place.CLIENT, audited=False)
async def log(call: Call, *, lines: Annotated[int, Field(ge=1, le=100_000), About("How many.", "-n")] = 20) -> Result:
    """Show the latest calls on every desktop, refusals too."""
    entries = AuditLog().last(lines)
    text = [
        f"{local_time(entry):%Y-%m-%d %H:%M:%S} {bare(entry['caller'])}"
        + f" pid:{entry.get('pid')}" * bool(entry.get("pid"))
        + f" signer:{bare(entry.get('signer', ''))}" * bool(entry.get("signer"))
        + f" {summary(entry)}"
        for entry in entries
    ]
    return Result({"entries": entries}, "\n".join(text) or "the log is empty")


@command(Kind.READ)
async def safety_check(
    call: Call,
    question: Annotated[
        Text, Field(max_length=LONGEST_DETAIL - 100), About("What the model's vendor wants confirmed.")
    ],
) -> Result:
    """Put a model vendor's safety check to the person, or to the policy's confirm_cmd. Fails unless they agree."""
    await call.guard.confirm(Sensitive.SAFETY_CHECK, f"The agent reports this warning: {question}")
    return Result({"confirmed": True}, "confirmed")
