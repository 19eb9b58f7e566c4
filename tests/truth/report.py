"""`make truth`: measures how true results are, rewrites its table in the docs, and fails on a miss."""

import argparse
import contextlib
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

from deskhand import Desktop
from tests.support.desk import Desk
from tests.support.pages import replace_table
from tests.truth import judging, scenes
from tests.truth.agent import Agent
from tests.truth.apps import ALL, Running

LOADS = ("idle", "busy")
# For each app under each load: (windows, whether they move, actions in each, the share of those that do nothing).
VISITS = [(3, True, 20, 0.55), (2, False, 22, 0.2), (16, True, 3, 0.85), (2, False, 2, 0.2)]
_LEAST_ACTIONS = 2000
_LEAST_FIRST_CONTACTS = 300
_SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
_stopping = threading.Event()


@contextlib.contextmanager
def busy_cores():
    spinners = [subprocess.Popen([sys.executable, "-c", _SPIN]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def visits(scale):
    """A small scale first has fewer windows, and then fewer actions in the last one of a kind."""
    for windows, moving, actions, idle_share in VISITS:
        count = max(1, round(windows * scale))
        yield from [(moving, max(2, round(actions * windows * scale / count)), idle_share)] * count


def use(name, running, load, options):
    for number, (moving, count, idle_share) in enumerate(visits(options.scale)):
        if options.window not in (None, number):
            continue
        chance = random.Random(f"{options.seed} {name} {load} {number}")
        tickers = scenes.some_tickers(chance) if moving else []
        scene = scenes.Scene(chance, f"{name} {load} window {number:02}", running.app, tickers)
        with Desktop(running.desk.name, session=f"{load}-{number}") as desktop:
            agent = Agent(desktop, running, scene)
            for turn, action in enumerate(scene.actions(chance, count, idle_share)):
                if chance.random() < (0.2 if turn else 0.75):
                    agent.look()
                if _stopping.wait(0 if action.scenario == "under a layer" else scenes.pause(chance)):
                    return
                agent.act(action)
            yield from agent.trials()


def measure(names, loads, options):
    """Each app has a desktop of its own, and all run at once. Returns the trials by app, and what broke."""
    trials, broken = {name: [] for name in names}, []

    def work(name, load):
        try:
            for trial in use(name, apps[name], load, options):
                trials[name].append(trial)
                if trial.misses():
                    print(f"{trial}\n", flush=True)
        except Exception:
            broken.append(f"{name}, {load}: {traceback.format_exc()}")

    with contextlib.ExitStack() as stack:
        apps = {}
        for name in names:
            desk = Desk(f"truth-{ALL[name].program}")
            stack.callback(desk.stop)
            apps[name] = stack.enter_context(contextlib.closing(Running(desk, ALL[name])))
        pool = stack.enter_context(ThreadPoolExecutor(len(names)))
        stack.callback(_stopping.set)
        for load in loads:
            with busy_cores() if load == "busy" else contextlib.nullcontext():
                list(pool.map(work, names, [load] * len(names)))
    return trials, broken


def row(name, counts):
    shares = (judging.FALSE_IN_USE, judging.FALSE_AT_FIRST, judging.MISSED)
    working = counts[judging.CAUTIOUS, "of"]
    cells = [
        *(name, f"{counts['actions']:,}", counts[judging.ERROR], counts[judging.ELSEWHERE]),
        *(f"{counts[each]} of {counts[each, 'of']}" for each in shares),
        f"{1 - counts[judging.CAUTIOUS] / working:.1%} of {working}" if working else "none",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"apps and loads: {', '.join([*ALL, *LOADS])}")
    parser.add_argument("--scale", type=float, default=1, help="1 is about 160 actions for each app and load")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--window", type=int, help="only the window of this number, to repeat a miss")
    options = parser.parse_args()
    if unknown := set(options.names) - {*ALL, *LOADS}:
        parser.error(f"neither an app nor a load: {', '.join(unknown)}")
    names, loads = ([name for name in known if name in options.names] or list(known) for known in (ALL, LOADS))
    began = time.monotonic()
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        trials, broken = measure(names, loads, options)
    counts = judging.total(trial for each in trials.values() for trial in each)
    lines = [
        "| App | Actions | Errors | On another element | False `confirmed`, in use | False `confirmed`, first contact "
        "| False `no_change` | `confirmed` when still |",
        "|---|" + "--:|" * 7,
        *(row(name, judging.total(each)) for name, each in trials.items()),
        row("All", counts),
    ]
    print(*lines, f"{time.monotonic() - began:.0f} s", sep="\n")
    failures = broken + judging.missed_goals(counts)
    if not options.names and options.scale >= 1 and options.window is None and not broken:
        replace_table("internals/measurements.md", "| App |", lines)
        if counts["actions"] < _LEAST_ACTIONS or counts[judging.FALSE_AT_FIRST, "of"] < _LEAST_FIRST_CONTACTS:
            failures.append("too few actions or first contacts for the goals to mean much")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
