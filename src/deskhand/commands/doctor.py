"""Finding out what works, and fixing what does not."""

import os
from typing import Annotated

from deskhand import backends, places
from deskhand.backends.protocols import Finding
from deskhand.diagnostics import doctor as checks
from deskhand.diagnostics.demo import GREETING, run_demo
from deskhand.diagnostics.doctor import consents, prerequisites, report
from deskhand.diagnostics.isolation import hidden_files, report_isolation
from deskhand.diagnostics.smoke import smoke_test
from deskhand.diagnostics.wording import for_reader
from deskhand.guard.middleware import admit_output
from deskhand.model import Code, DeskhandError, invalid
from deskhand.model.text import fold, quote
from deskhand.registry import About, Call, Kind, Place, Result, command
from deskhand.system import thin

_DEMO_PICTURE = "deskhand-demo.png"


@command(
    Kind.ADMIN, place=Place.CLIENT, all_fronts=True, cli_only_flags=("prompt", "open_settings"), may_run=("smoke",)
)
async def doctor(
    call: Call,
    *,
    prompt: Annotated[bool, About("macOS: have the system ask for the first grant that is missing.")] = False,
    open_settings: Annotated[bool, About("macOS: open that grant's pane in System Settings.")] = False,
) -> Result:
    """Try each part live, and print the fix for each that fails. If any does, the exit status is 1."""
    if prompt:
        await backends.helper().prompt()
    if open_settings:
        await backends.helper().open_settings()
    findings = await prerequisites(call)
    if findings[0].ok:
        # In the host, a new process would be another caller, and would wait for the host that waits for it.
        answer = await call.origin.perform("smoke", {"input": False}) if call.host else await checks.smoke_in_host(call)
        if isinstance(answer, Result):
            findings += [Finding(**check) for check in answer.data["checks"]]
            if private := places.private_name(call.options.desktop):
                findings.append(hidden_files(private))
        else:
            findings.append(Finding("desktop", False, answer.message, answer.suggestion))
    return report(for_reader(call, findings))


@command(Kind.ADMIN, place=Place.CLIENT)
async def setup(
    call: Call,
    *,
    yes: Annotated[bool, About("Consent to every fix.", "-y")] = False,
    rebuild: Annotated[bool, About("macOS: build the helper bundle anew.")] = False,
    restart: Annotated[bool, About("End the host, so that the next one has the grants made since.")] = False,
    relay: Annotated[str | None, About("Wayland: have this app take background input when you start it too.")] = None,
    no_relay: Annotated[str | None, About("Wayland: undo --relay for this app.")] = None,
) -> Result:
    """Make the fixes that `doctor` names, asking before each."""
    if relay and no_relay:
        raise invalid("--relay and --no-relay were both given", "Give one at a time.")
    if name := relay or no_relay:
        return _set_relayed(name, relayed=bool(relay))
    if rebuild:
        await backends.helper().rebuild()
    offered: set[str] = set()
    try:
        # One fix may bring up the next: a new helper bundle has no grants.
        while due := [each for each in await prerequisites(call) if each.remedy and each.part not in offered]:
            offered.add(due[0].part)
            if (remedy := due[0].remedy) and (yes or consents(remedy.offer)):
                restart |= remedy.restarts
                await remedy.apply()
    finally:
        if restart or rebuild:
            checks.run_in_host(call, "stop")
    return report(for_reader(call, await prerequisites(call)), strict=True)


def _set_relayed(name: str, *, relayed: bool) -> Result:
    found = [app for app in backends.installed_apps() if fold(name) in map(fold, (app.id, app.name, *app.aliases))]
    if not found:
        raise DeskhandError(
            Code.APP_NOT_FOUND, f"no installed app is named {quote(name)}", "See: list-apps --installed"
        )
    for app in found:
        backends.set_relayed(app, relayed=relayed)
    how = "through deskhand's relay" if relayed else "without deskhand's relay"
    lines = [f"{app.name} runs {how} from its next start" for app in found]
    return Result({"apps": [app.id for app in found], "relayed": relayed}, "\n".join(lines))


@command(Kind.ADMIN, place=Place.CLIENT, only_on="darwin")
async def signing(
    call: Call, *, create: Annotated[bool, About("Make the identity in the Keychain, and sign with it.")] = False
) -> Result:
    """macOS: say whether the helper bundle has a local signing identity, with which its grants outlast a rebuild."""
    helper = backends.helper()
    before = await helper.signing(create=False)
    identity, lasting = await helper.signing(create=True) if create else before
    text = "grants outlast a rebuild" if lasting else "a rebuild may cost the grants. Run: deskhand signing --create"
    if lasting and not before[1]:
        checks.run_in_host(call, "stop")
        text += " from now on. Give them once more: deskhand setup"
    return Result({"identity": identity, "lasting": lasting}, f"identity: {identity or 'none'}\n{text}")


@command(Kind.ADMIN, place=Place.CLIENT, all_fronts=True, cli_only_flags=("request",))
async def permissions(
    call: Call, *, request: Annotated[bool, About("Ask for those that are missing.")] = False
) -> Result:
    """Say what the system lets deskhand do on this desktop. If anything is missing, the exit status is 1."""
    if places.private_name(call.options.desktop) is not None:
        return report([Finding("accessibility", True, "a private desktop needs no permission")])
    for finding in await backends.doctor_checks().permissions(os.environ):
        if request and finding.remedy and consents(finding.remedy.offer):
            await finding.remedy.apply()
    return report(for_reader(call, await backends.doctor_checks().permissions(os.environ)))


@command(Kind.ADMIN)
async def smoke(
    call: Call,
    *,
    full: Annotated[bool, About("Also drive real apps for a few minutes, and write a report for a bug.")] = False,
    input: Annotated[bool, About("On macOS, do a sum in Calculator.")] = True,
) -> Result:
    """Try each kind of read on this desktop, and time it. Sends no input to the person's work."""
    return await smoke_test(call, full=full, input=input)


@command(Kind.ADMIN, all_fronts=True)
async def isolation(call: Call) -> Result:
    """Say what is kept apart from the person on this desktop, and what each open app takes in the background.

    Each part is `separate`, `partly` or `shared`.
    """
    return await report_isolation(call)


@command(Kind.ADMIN, place=Place.CLIENT)
async def demo(
    call: Call, *, output: Annotated[str, About("Where to leave the screenshot.")] = _DEMO_PICTURE
) -> Result:
    """Type into a real text editor, save, and check the file's bytes.

    On Linux that is Mousepad, on a private desktop. Elsewhere it is the system's own editor, on the person's desktop,
    and a sum in its calculator follows. Each command and its reply are printed on standard error.
    """
    picture = call.path(output)
    if output != _DEMO_PICTURE:
        await admit_output(call, picture)
    await run_demo(lambda line: thin.write(2, f"{line}\n".encode(errors="backslashreplace")), picture, call)
    return Result(
        {"text": GREETING, "screenshot": str(picture)},
        f"The saved file holds exactly: {GREETING}\nScreenshot: {picture}",
    )
