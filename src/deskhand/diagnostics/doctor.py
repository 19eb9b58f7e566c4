"""Checking prerequisites, asking before a fix, and reporting findings."""

import asyncio
import contextlib
import json
import math
import os
import subprocess
import sys

from deskhand import backends, places
from deskhand.backends.protocols import Finding
from deskhand.engine.call import Call
from deskhand.engine.result import Result
from deskhand.guard import decisions
from deskhand.guard.decisions import Standing
from deskhand.guard.middleware import current_caller
from deskhand.guard.questions import one_line
from deskhand.model import Code, DeskhandError
from deskhand.registry.replies import error_from
from deskhand.waiting import Deadline, retry

# Starts the detail of a finding that has not failed, and has not passed either.
NOT_TRIED = "not tried: "


def _mark(finding: Finding) -> str:
    return "FAIL" if not finding.ok else "--  " if finding.detail.startswith(NOT_TRIED) else "ok  "


def report(findings: list[Finding], *, strict: bool = False) -> Result:
    lines = [
        f"{_mark(each)} {each.part}: {each.detail}" + (f"\n     fix: {each.fix}" if each.fix else "")
        for each in findings
    ]
    healthy = all(each.ok for each in findings)
    if strict and not healthy:
        raise DeskhandError(Code.ACTION_FAILED, "\n".join(["not every part works", *lines]), "Make the fixes named.")
    checks = [{"part": each.part, "ok": each.ok, "detail": each.detail, "fix": each.fix} for each in findings]
    failed = ", ".join(each.part for each in findings if not each.ok)
    failure = DeskhandError(Code.ACTION_FAILED, f"not every part works: {failed}", "Make the fixes in `data.checks`.")
    return Result({"healthy": healthy, "checks": checks}, "\n".join(lines), failure=None if healthy else failure)


async def prerequisites(call: Call) -> list[Finding]:
    checks, private = backends.doctor_checks(), places.private_name(call.options.desktop) is not None
    return [checks.installed(private=private), *([] if private else await checks.permissions(os.environ))]


def run_in_host(call: Call, *words: str) -> Result | DeskhandError:
    desktop = ["--desktop", call.options.desktop] if call.options.desktop else []
    done = subprocess.run(
        [sys.executable, "-m", "deskhand", "--json", *desktop, *words], capture_output=True, check=False
    )
    answer = json.loads(done.stdout)
    return Result(answer["data"], "") if "data" in answer else error_from(answer["error"])


async def smoke_in_host(call: Call) -> Result | DeskhandError:
    """On a first run this waits for the reader's click, and says so."""
    running = asyncio.create_task(asyncio.to_thread(run_in_host, call, "smoke", "--no-input"))
    with contextlib.suppress(DeskhandError), Deadline(math.inf):  # the host tells of a damaged file
        async for _ in retry("the host"):
            if running.done():
                break
            if places.private_name(call.options.desktop) is None and _is_waiting():
                asks = f"A prompt on your screen asks whether {one_line(current_caller().name)} may use your desktop."
                print(f"{asks} Waiting for your answer...", file=sys.stderr, flush=True)
                break
    return await running


def _is_waiting() -> bool:
    callers = decisions.store().read().callers.values()
    return any(each.standing is Standing.WAITING and each.id == current_caller().id for each in callers)


def consents(offer: str) -> bool:
    if not sys.stdin.isatty():
        message = f"this needs the person's consent: {offer}"
        raise DeskhandError(Code.CONFIRM_REQUIRED, message, "Ask them to run: deskhand setup")
    print(f"{offer}? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
