"""Finding out what works, and fixing what does not."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from typing import Annotated

from deskhand import backends, places
from deskhand.backends.protocols import Finding, need
from deskhand.commands import trials
from deskhand.commands.demo import run_demo
from deskhand.commands.registry import Kind, Place, command
from deskhand.engine.call import Call
from deskhand.engine.coordinates import screen_area
from deskhand.engine.observe.read import look
from deskhand.engine.options import About
from deskhand.engine.result import Result
from deskhand.engine.windows import require_screen, top_windows
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.keys import Chord
from deskhand.model.text import count
from deskhand.model.window import WindowKind
from deskhand.system.current import system


def _report(findings: list[Finding], *, strict: bool = False) -> Result:
    lines = [
        f"{'ok  ' if each.ok else 'FAIL'} {each.part}: {each.detail}" + (f"\n     fix: {each.fix}" if each.fix else "")
        for each in findings
    ]
    healthy = all(each.ok for each in findings)
    if strict and not healthy:
        raise DeskhandError(Code.ACTION_FAILED, "\n".join(["not every part works", *lines]), "Make the fixes named.")
    checks = [{"part": each.part, "ok": each.ok, "detail": each.detail, "fix": each.fix} for each in findings]
    return Result({"healthy": healthy, "checks": checks}, "\n".join(lines))


async def _prerequisites(call: Call) -> list[Finding]:
    care, private = backends.doctor_checks(), places.private_name(call.options.desktop) is not None
    return [care.installed(private=private), *([] if private else await care.permissions(os.environ))]


@command(Kind.ADMIN, place=Place.CLIENT)
async def doctor(
    call: Call,
    *,
    prompt: Annotated[bool, About("macOS: have the system ask for the first grant that is missing.")] = False,
    open_settings: Annotated[bool, About("macOS: open that grant's pane in System Settings.")] = False,
) -> Result:
    """Try each part live, and print the fix for each that fails. It succeeds either way: test `healthy`."""
    if prompt:
        await backends.helper().prompt()
    if open_settings:
        await backends.helper().open_settings()
    findings = await _prerequisites(call)
    if findings[0].ok:
        # In the host, a new process would be another caller, and would wait for the host that waits for it.
        answer = (
            await call.origin.perform("smoke", {"input": False}) if call.host else _in_host(call, "smoke", "--no-input")
        )
        if isinstance(answer, Result):
            findings += [Finding(**check) for check in answer.data["checks"]]
        else:
            findings.append(Finding("desktop", False, answer.message, answer.suggestion))
    return _report(findings)


def _in_host(call: Call, *words: str) -> Result | DeskhandError:
    desktop = ["--desktop", call.options.desktop] if call.options.desktop else []
    done = subprocess.run(
        [sys.executable, "-m", "deskhand", "--json", *desktop, *words], capture_output=True, check=False
    )
    answer = json.loads(done.stdout)
    return Result(answer["data"], "") if answer["ok"] else DeskhandError(**answer["error"])


@command(Kind.ADMIN, place=Place.CLIENT)
async def setup(
    call: Call,
    *,
    yes: Annotated[bool, About("Consent to every fix.", "-y")] = False,
    rebuild: Annotated[bool, About("macOS: build the helper bundle anew.")] = False,
    restart: Annotated[bool, About("End the host, so that the next one has the grants made since.")] = False,
) -> Result:
    """Make the fixes that `doctor` names, asking before each."""
    if rebuild:
        await backends.helper().rebuild()
    offered: set[str] = set()
    try:
        # One fix may bring up the next: a new helper bundle has no grants.
        while due := [each for each in await _prerequisites(call) if each.remedy and each.part not in offered]:
            offered.add(due[0].part)
            if (remedy := due[0].remedy) and (yes or _consents(remedy.offer)):
                restart |= remedy.restarts
                await remedy.apply()
    finally:
        if restart or rebuild:
            _in_host(call, "stop")
    return _report(await _prerequisites(call), strict=True)


@command(Kind.ADMIN, place=Place.CLIENT)
async def signing(
    call: Call, *, create: Annotated[bool, About("Make the identity in the Keychain, and sign with it.")] = False
) -> Result:
    """macOS: say whether the helper bundle has a local signing identity, with which its grants outlast a rebuild."""
    helper = backends.helper()
    before = await helper.signing(create=False)
    identity, lasting = await helper.signing(create=True) if create else before
    text = "grants outlast a rebuild" if lasting else "a rebuild may cost the grants. Run: deskhand signing --create"
    if lasting and not before[1]:
        _in_host(call, "stop")
        text += " from now on. Give them once more: deskhand setup"
    return Result({"identity": identity, "lasting": lasting}, f"identity: {identity or 'none'}\n{text}")


def _consents(offer: str) -> bool:
    if not sys.stdin.isatty():
        raise DeskhandError(
            Code.CONFIRM_REQUIRED, f"this needs the person's consent: {offer}", "Ask them to run: deskhand setup"
        )
    print(f"{offer}? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@command(Kind.ADMIN, place=Place.CLIENT)
async def permissions(
    call: Call, *, request: Annotated[bool, About("Ask for those that are missing.")] = False
) -> Result:
    """Say what the system lets deskhand do on this desktop."""
    if places.private_name(call.options.desktop) is not None:
        return _report([Finding("accessibility", True, "a private desktop needs no permission")])
    for finding in await backends.doctor_checks().permissions(os.environ):
        if request and finding.remedy and _consents(finding.remedy.offer):
            await finding.remedy.apply()
    return _report(await backends.doctor_checks().permissions(os.environ))


@command(Kind.ADMIN)
async def smoke(
    call: Call,
    *,
    full: Annotated[bool, About("Also do what `demo` does. On macOS: click, drag and scroll in TextEdit.")] = False,
    input: Annotated[bool, About("On macOS, do a sum in Calculator.")] = True,
) -> Result:
    """Try each kind of read on this desktop, and time it. Sends no input to the person's work."""
    backend = call.backend

    async def windows() -> str:
        found, displays = await top_windows(call), await backend.windows.displays()
        return f"{count(len(found), 'window')}, {count(len(displays), 'display')}"

    async def tree() -> str:
        found = [each for each in await top_windows(call) if each.kind is not WindowKind.SHELL]
        found = [each for each in found if await call.guard.shows(each)][:5]
        views = [await look(call, window) for window in found]
        if views and all(view.problem for view in views):
            raise DeskhandError(Code.ACTION_FAILED, f"no window has one: {views[0].problem}", "deskhand setup")
        return (
            f"{sum(not view.problem for view in views)} of the front {len(views)} have one"
            if views
            else "no window to try"
        )

    async def capture() -> str:
        await require_screen(call)
        image = await need(backend.pixels.capture, "screenshots").screen(await screen_area(call))
        return f"{image.width}x{image.height}"

    async def keys() -> str:
        need(backend.input.background or backend.input.foreground, "input").check_keys([Chord("Return")])
        try:
            return f"key names load; the pointer is at {await backend.input.seat.pointer()}"
        except DeskhandError as error:
            if error.code is not Code.PLATFORM_NOT_SUPPORTED:
                raise
            return f"key names load; {error.message}"

    async def job() -> str:
        return await run_demo(lambda line: None, None, call)

    parts = {"windows": windows, "tree": tree, "screenshot": capture, "input": keys}
    if system.SHOWCASE.trials:
        parts |= {"calculator": lambda: trials.calculate(call)} if input else {}
        parts |= {"editing": lambda: trials.edit(call)} if full else {}
    elif full:
        parts["editing"] = job
    return _report([await _try(part, attempt) for part, attempt in parts.items()])


async def _try(part: str, attempt: Callable[[], Awaitable[str]]) -> Finding:
    began = time.monotonic()
    try:
        return Finding(part, True, f"{await attempt()} ({round((time.monotonic() - began) * 1000)} ms)")
    except DeskhandError as error:
        return Finding(part, False, error.message, error.suggestion)
