"""The programs that have asked to use the desktop."""

from typing import Annotated

from deskhand.guard import consent, decisions, edits
from deskhand.guard.decisions import KnownCaller, Standing
from deskhand.guard.middleware import current_caller
from deskhand.model import invalid
from deskhand.model.errors import ambiguous
from deskhand.model.text import bare, quote, shorten
from deskhand.registry import About, Call, Kind, Place, Result, command

Which = Annotated[str, About("Its id, name or path, as `callers list` shows them.")]


def _line(known: KnownCaller) -> str:
    denied = f"; denied {', '.join(bare(name, ',') for name in known.denied_apps)}" * bool(known.denied_apps)
    return f"{known.id} {known.standing} {bare(known.name)}: {bare(f'{known.path} {known.script}'.strip())}{denied}"


@command(Kind.ADMIN, "callers list", place=Place.HOST)
async def callers_list(call: Call) -> Result:
    """List the callers that are waiting, allowed or refused."""
    callers = list(decisions.store().read().callers.values())
    data = [known.model_dump(mode="json") | {"you": known.id == current_caller().id} for known in callers]
    return Result({"callers": data}, "\n".join(map(_line, callers)) or "no caller has asked")


def _named(wanted: str) -> KnownCaller:
    callers = decisions.store().read().callers
    found = [callers[wanted]] if wanted in callers else []
    found = found or [
        known
        for known in callers.values()
        if wanted and (wanted.casefold() == known.name.casefold() or wanted in (known.path, known.script))
    ]
    if len(found) > 1:
        listed = "".join(f"\n  {_line(known)}" for known in found)
        raise ambiguous(f"{len(found)} callers match{listed}", "Name one by its id.")
    if not found:
        raise invalid(f"no caller is known as {quote(shorten(wanted, 100))}", "See them: deskhand callers list")
    return found[0]


async def _set(wanted: str, standing: Standing | None) -> Result:
    known = _named(wanted)
    if standing is not known.standing:
        await consent.make(edits.standing(known, standing), current_caller(), known)
    data = {"id": known.id, "name": known.name, "standing": standing}
    return Result(data, f"{bare(known.name)}: {standing or 'forgotten'}")


@command(Kind.ADMIN, "callers allow", place=Place.CLIENT)
async def callers_allow(call: Call, caller: Which) -> Result:
    """Let a caller in. Needs the person's yes."""
    return await _set(caller, Standing.ALLOWED)


@command(Kind.ADMIN, "callers deny", place=Place.CLIENT)
async def callers_deny(call: Call, caller: Which) -> Result:
    """Refuse a caller, on every desktop. The person is not asked about it again."""
    return await _set(caller, Standing.REFUSED)


@command(Kind.ADMIN, "callers forget", place=Place.CLIENT)
async def callers_forget(call: Call, caller: Which) -> Result:
    """Forget every answer about a caller, so that it is asked anew. Needs the person's yes."""
    return await _set(caller, None)
