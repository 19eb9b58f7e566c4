"""The host and its sessions."""

import dataclasses
import shutil
import time
from typing import Annotated, Any

from pydantic import Field

from deskhand import places
from deskhand.engine.session import Session
from deskhand.folders import state_folder
from deskhand.guard.host_guard import HostGuard
from deskhand.guard.middleware import current_caller, current_host_guard, named_policy
from deskhand.guard.pause import Pause
from deskhand.guard.takeover import Takeover
from deskhand.model import DeskhandError, invalid
from deskhand.model.text import bare, count, quote
from deskhand.registry import About, Call, Kind, Place, Result, command
from deskhand.version import __version__


@command(Kind.ADMIN, place=Place.HOST, all_fronts=True)
async def status(call: Call) -> Result:
    """Say which desktop is meant, whether its host runs, which session is yours, and whether you are let in.

    Starts nothing.
    """
    private = places.private_name(call.options.desktop)
    facts: dict[str, Any] = {"running": False, "version": __version__, "desktop": private}
    if call.host:
        facts |= {"running": True, **call.host.facts(), "session": call.session.name}
    standing = await _standing(call)
    facts |= {"paused": Pause().on, "caller": dataclasses.asdict(current_caller()) | {"standing": standing}}
    guarded = f"\nyou: {bare(current_caller().name)}, {standing}" + "\ninput is paused" * facts["paused"]
    facts["taken_over"] = private is not None and Takeover(private).on
    guarded += "\nthe person has taken over this desktop" * facts["taken_over"]
    where = f"the private desktop {facts['desktop']}" if facts["desktop"] else "the person's desktop"
    host = "no host runs; the next command starts one"
    if call.host:
        host = f"host: pid {facts['pid']}, up {facts['uptime_secs']} s, {count(facts['sessions'], 'session')}"
        host += "".join(f"\nno {what}: {why}" for what, why in facts["lacking"].items())
        host += f"\nyour session: {facts['session']}"
    return Result(facts, f"deskhand {__version__} on {where}\n{host}{guarded}")


async def _standing(call: Call) -> str:
    host_guard = current_host_guard() or HostGuard(places.private_name(call.options.desktop))
    try:
        return await host_guard.standing(current_caller(), host_guard.rules(named_policy(call))) or "unknown"
    except DeskhandError as error:
        return f"refused, as all are: {error.message}"


@command(Kind.ADMIN, place=Place.HOST)
async def stop(call: Call) -> Result:
    """End the host, with its sessions. Apps and private desktops stay."""
    if call.host:
        call.host.stop()
    return Result({"stopped": bool(call.host)}, "stopped" if call.host else "no host was running")


@command(Kind.ADMIN, place=Place.CLIENT, all_fronts=True, audited=False)
async def version(call: Call) -> Result:
    """Print the version."""
    return Result({"version": __version__, "build": places.build_id()}, f"deskhand {__version__}")


def _sessions(call: Call) -> list[Session]:
    return [each for each in call.host.sessions() if each.owner == call.session.owner] if call.host else []


@command(Kind.ADMIN, "session list", place=Place.HOST, all_fronts=True)
async def session_list(call: Call) -> Result:
    """List the sessions of the program that is calling."""
    sessions: list[dict[str, Any]] = [
        {
            "name": each.name,
            "refs": len(each.refs),
            "idle_secs": round(time.time() - each.used),
            "yours": each is call.session,
        }
        for each in _sessions(call)
    ]
    lines = [
        f"{each['name']}: {count(each['refs'], 'ref')}, idle {each['idle_secs']} s" + " (yours)" * each["yours"]
        for each in sessions
    ]
    return Result({"sessions": sessions}, "\n".join(lines) or "no sessions")


@command(Kind.ADMIN, "session end", place=Place.HOST, all_fronts=True)
async def session_end(call: Call, name: Annotated[str | None, About("Default: your own.")] = None) -> Result:
    """End a session: forget its refs, and release any button that it holds."""
    sessions = _sessions(call)
    session = next((each for each in sessions if each.name == (name or call.session.name)), None)
    if name and not session:
        raise invalid(f"no session is named {quote(name)}", "See them: session list")
    if call.host and session:
        await call.host.end_session(session)
    return Result({"ended": session and session.name}, f"ended {session.name}" if session else "no session was open")


@command(Kind.ADMIN, "session prune", place=Place.HOST)
async def session_prune(
    call: Call,
    *,
    ttl_secs: Annotated[int, Field(ge=0), About("How long a session must have been unused.")] = 86_400,
    dry_run: Annotated[bool, About("Only say what would go.")] = False,
) -> Result:
    """End other sessions that have long been unused, and delete their screenshots."""
    live = {each.folder: each for each in (call.host.sessions() if call.host else [])}
    desktop = call.host.facts()["desktop"] if call.host else places.private_name(call.options.desktop)
    home, pruned = state_folder() / "sessions" / places.host_key(desktop), []
    for folder in sorted({*home.glob("*"), *live}):
        session = live.get(folder)
        used = session.used if session else folder.stat().st_mtime
        if (session and session is call.own_session) or time.time() - used < ttl_secs:
            continue
        pruned.append(folder.name.partition("@")[0])
        if not dry_run:
            if call.host and session:
                await call.host.end_session(session)
            shutil.rmtree(folder, ignore_errors=True)
    text = f"{'would prune' if dry_run else 'pruned'} {count(len(pruned), 'session')}"
    return Result({"pruned": pruned, "dry_run": dry_run}, "\n  ".join([text, *pruned]))
