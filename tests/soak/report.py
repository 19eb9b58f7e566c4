"""`make soak`: strains deskhand, rewrites its tables in the docs, and fails if anything did not hold."""

import os
import signal
import statistics
import sys
import tempfile
import time
import traceback

import psutil

from deskhand import Desktop, desktops
from tests.soak import faults, load
from tests.support.desk import Desk
from tests.support.pages import replace_table

ACTIONS = int(os.environ.get("ACTIONS", 10_000))
ROUNDS = int(os.environ.get("ROUNDS", 2))
# An action's own connection is kept for 10 s.
_REST = 11


def under_load(failures):
    desk = Desk("soak")
    try:
        verdict = load.strain(desk, ACTIONS, rest=_REST)
    finally:
        desk.stop()
    early, late = verdict.early, verdict.late
    failures += verdict.errors + verdict.falsely_confirmed + verdict.lost + verdict.doubled
    if late.megabytes > 1.1 * early.megabytes or any(b > a + 2 for a, b in zip(early[1:], late[1:], strict=True)):
        failures.append(f"the host grew from {early} to {late}")
    rows = {
        "Actions": f"{sum(verdict.effects.values()):,}, in {verdict.seconds / 60:.0f} minutes",
        "Their effects": ", ".join(f"{times:,} `{effect}`" for effect, times in verdict.effects.most_common()),
        "Errors": len(verdict.errors),
        "Falsely confirmed": len(verdict.falsely_confirmed),
        "Lost": len(verdict.lost),
        "Doubled": len(verdict.doubled),
        "The host's memory, after a fifth and at the end": f"{early.megabytes:.0f} MB, {late.megabytes:.0f} MB",
        "Its descriptors": f"{early.descriptors}, {late.descriptors}",
        "Its X resources": f"{early.x_resources}, {late.x_resources}",
    }
    replace_table(
        "internals/measurements.md",
        "| Load |",
        ["| Load | |", "|---|---|", *(f"| {k} | {v} |" for k, v in rows.items())],
    )


def under_faults(failures):
    trials = {
        f"{victim}, {word}": lambda seed, victim=victim, how=how: faults.hit(victim, how, seed)
        for victim in faults.VICTIMS
        for word, how in (("killed", signal.SIGKILL), ("stopped", signal.SIGSTOP))
    } | {"disk, full": faults.full_disk}
    lines = ["| Fault | Trials that held | Errors seen | Slowest call, s |", "|---|--:|---|--:|"]
    for name, trial in trials.items():
        held = []
        for seed in range(1, ROUNDS + 1):
            try:
                held.append(trial(seed))
            except Exception:
                failures.append(f"{name}, seed {seed}: {traceback.format_exc()}")
        codes = ", ".join(sorted({f"`{code}`" for seen, _ in held for code in seen if code != "ok"})) or "none"
        slowest = max((seconds for _, seconds in held), default=0)
        lines.append(f"| {name} | {len(held)} of {ROUNDS} | {codes} | {slowest:.1f} |")
        print(lines[-1], flush=True)
    replace_table("internals/measurements.md", "| Fault |", lines)


def _megabytes(name):
    """Shared pages are divided among those that share them."""
    keeper = desktops.require(name).keeper()
    return sum(each.memory_full_info().pss for each in (keeper, *keeper.children(recursive=True))) / 1e6


def one_desktop(_):
    def measure():
        began, cpu = time.monotonic(), psutil.cpu_times()
        with Desktop.private() as desktop:
            desktop.list_windows()
            ready, now, empty = time.monotonic() - began, psutil.cpu_times(), _megabytes(desktop.name)
            desktop.app("mousepad").snapshot()
            return ready, now.user + now.system - cpu.user - cpu.system, empty, _megabytes(desktop.name)

    ready, cpu, empty, used = map(statistics.median, zip(*(measure() for _ in range(5)), strict=True))
    lines = [
        "| Sizing | One desktop | 1,000, by arithmetic |",
        "|---|--:|--:|",
        f"| From nothing to its first answer | {ready:.1f} s | {ready * 1000 / 64:.0f} s on 64 cores |",
        f"| Processor time of that start | {cpu:.1f} s | {cpu * 1000 / 60:.0f} core-minutes |",
        f"| Memory, empty | {empty:.0f} MB | {empty:.0f} GB |",
        f"| Memory, with Mousepad | {used:.0f} MB | {used:.0f} GB |",
    ]
    replace_table("internals/measurements.md", "| Sizing |", lines)


def main():
    parts, failures = {"fleet": one_desktop, "load": under_load, "faults": under_faults}, []
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        for name in sys.argv[1:] or parts:
            parts[name](failures)
    sys.exit("\n".join(map(str, failures[:50])) or 0)


if __name__ == "__main__":
    main()
