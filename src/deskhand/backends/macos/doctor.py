"""What a Mac needs for deskhand, and how to set it up."""

import functools
import json
import platform
import sys
from collections.abc import Mapping

from deskhand.backends.macos import helper, private, signing, system_tools
from deskhand.backends.macos.grants import GRANTS, SCREEN_RECORDING, Grant
from deskhand.backends.protocols import Finding, Remedy
from deskhand.model import failed
from deskhand.waiting import retry

# ScreenCaptureKit takes single pictures from this version on.
_OLDEST, _OLDEST_KERNEL = 14, 23
# From macOS 15 on, a first picture brings a second prompt, of which no call tells beforehand.
_ASKS_AGAIN_KERNEL = 24
_GRANT_TIMEOUT, _POLL_INTERVAL = 180, 1.0
_UNDOCUMENTED = {
    "background pointer": (private.FOR_POINTER, "clicks at points take the foreground"),
    "synthetic route": (private.FOR_SYNTHETIC, "Chromium takes the foreground"),
    "spaces": (private.FOR_SPACES, "only the Spaces that show are seen"),
}


# The grants that this process has asked the person for.
_asked: set[Grant] = set()


async def _held(request: Grant | None = None) -> list[str]:
    """Checked in a new process, started as the host is. A running process may not see a new grant."""
    words = [*helper.command("deskhand.backends.macos.grants"), *([request.part] if request else [])]
    held: list[str] = json.loads(await system_tools.must(*words, advice="Build it anew: deskhand setup --rebuild"))
    return held


async def _ask_person(grant: Grant) -> None:
    """Returns only once the person is done, since macOS drops a second prompt while the first is open."""
    _asked.add(grant)
    if grant.part in await _held(grant):
        return
    await system_tools.run("open", grant.url)
    print(f"Turn deskhand on in {grant.pane}. If it is not listed, add {helper.bundle()}", file=sys.stderr, flush=True)
    async for _ in retry("the person's grant", _GRANT_TIMEOUT, at_least=_GRANT_TIMEOUT, interval=_POLL_INTERVAL):
        if grant.part in await _held():
            return
    raise grant.missing()


async def _take_picture() -> None:
    await system_tools.run(*helper.command("deskhand.backends.macos.capture"))
    print("If macOS asks whether deskhand may access your screen directly, allow it.", file=sys.stderr, flush=True)


def _kernel() -> int:
    return int(platform.release().partition(".")[0])


def _grant(grant: Grant, held: bool, holder: str) -> Finding:
    if held:
        return Finding(grant.part, True, f"granted to {holder}")
    detail = f"not granted to {holder}; " + ("it is optional, for " if grant.optional else "it is needed for ")
    remedy = Remedy(f"Ask macOS for {grant.title}", functools.partial(_ask_person, grant), restarts=True)
    return Finding(grant.part, grant.optional, detail + grant.needed_for, f"deskhand setup, or {grant.pane}", remedy)


class MacDoctor:
    def installed(self, *, private: bool) -> Finding:
        if private:
            return Finding("system", False, "macOS has no private desktops", "Leave out --desktop.")
        version = platform.mac_ver()[0]
        # To a Python that was built with an old SDK, as some of conda's are, every macOS since 11 calls itself 10.16.
        if _kernel() < _OLDEST_KERNEL:
            return Finding("system", False, f"macOS {version} is too old", f"Use macOS {_OLDEST} or later.")
        return Finding("system", True, f"macOS {version}")

    async def permissions(self, environment: Mapping[str, str]) -> list[Finding]:
        problem, held = helper.problem(), await _held()
        if problem:
            remedy = Remedy(f"Build {helper.bundle()}, to hold the grants", helper.build, restarts=True)
            found = [Finding("helper", False, f"{problem}, so grants go to your terminal", "deskhand setup", remedy)]
        else:
            found = [Finding("helper", True, str(helper.bundle()))]
        holder = "the program that started deskhand" if problem else "deskhand"
        found += [_grant(grant, grant.part in held, holder) for grant in GRANTS]
        if SCREEN_RECORDING in _asked and SCREEN_RECORDING.part in held and _kernel() >= _ASKS_AGAIN_KERNEL:
            remedy = Remedy("Take one picture, so that macOS asks about that now", _take_picture)
            found.append(Finding("direct capture", True, "macOS asks at a first picture, and now and then", "", remedy))
        for part, (names, otherwise) in _UNDOCUMENTED.items():
            missing = private.lacking(names)
            detail = f"macOS lacks {', '.join(missing)}, so {otherwise}" if missing else "its private symbols are there"
            found.append(Finding(part, True, detail))
        return found


class MacHelper:
    async def rebuild(self) -> None:
        await helper.build()

    async def _first_missing(self) -> Grant | None:
        held = await _held()
        return next((grant for grant in GRANTS if grant.part not in held), None)

    async def prompt(self) -> None:
        if grant := await self._first_missing():
            await _held(grant)

    async def open_settings(self) -> None:
        await system_tools.run("open", (await self._first_missing() or GRANTS[0]).url)

    async def signing(self, *, create: bool) -> tuple[str | None, bool]:
        if create and not await signing.identity():
            await signing.create_identity()
        identity = await signing.identity()
        if create and not identity:
            raise failed("the Keychain did not keep the identity", "See Keychain Access.")

        async def lasts() -> bool:
            if not identity or helper.problem():
                return False
            return identity.lower() in (await signing.requirement(helper.bundle())).lower()

        if create and not await lasts():
            await helper.build()
        return identity, await lasts()
