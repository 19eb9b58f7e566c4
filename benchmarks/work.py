"""All that is measured besides the five apps' snapshots. Each function gives our figure, and the one to compare."""

import statistics
import subprocess
import sys
import time

import psutil

from benchmarks.reads import AT_REST, ROUNDS, token, working
from tests.support.documents import write_text
from tests.support.forms import Form, browser_command, open_office, serve


def _medians(pairs):
    return tuple(map(statistics.median, zip(*pairs, strict=True)))


def _start(bench, toolkit):
    form = Form(bench.desk, toolkit, environment=["ROWS=8"])  # so that all of it is within cua-driver's caps
    bench.caps = {}
    bench.ours.call("run", code=f"app = desktop.app('pid:{form.pid}')")
    time.sleep(AT_REST)
    return form, form.launched["window"]


def screenshot(bench):
    form, window = _start(bench, "gtk3")
    pairs = []
    for _ in range(3 * ROUNDS):
        ours = bench.ours.call("run", code="app.screenshot()")
        theirs = bench.theirs(window, include_screenshot=True, include_accessibility_tree=False)
        assert all(any(part.get("mimeType") == "image/png" for part in each[2]["content"]) for each in (ours, theirs))
        pairs.append((ours[0], theirs[0]))
    form.close()
    return _medians(pairs)


def typing(bench):
    """Also gives the floor: an empty call, and the app's own running time."""
    form, window = _start(bench, "gtk3")
    text, pairs = "lorem ipsum dolor si" * 50, []
    bench.ours.call("run", code="field = app.find('textfield \"Notes\"')")
    for _ in range(3 * ROUNDS):
        form("set-value", "Notes", "")
        empty, own = bench.ours.call("run", code="pass")[0], []
        with working(form.pid, own):
            ours = bench.ours.call("run", code=f"field.type({text!r})")[0]
        assert form.got("notes", text)
        form("set-value", "Notes", "")
        handle = token(bench.theirs(window)[1], 'text "Notes"')
        theirs = bench.cua.call("type_text", pid=form.pid, element_token=handle, text=text)[0]
        pairs.append((ours, theirs, empty + own[0]))
        assert form.got("notes", text)
    form.close()
    return _medians(pairs)


def _timed(argv):
    began = time.perf_counter()
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def _long_text(desk, launched, *target):
    pairs = []
    for _ in range(ROUNDS):
        pair = []
        for text in ("lorem ipsum dolor si" * 250, "word"):
            began = time.perf_counter()
            assert desk("type", *target, text)["effect"] == "confirmed"
            pair.append(time.perf_counter() - began)
            desk("press", "ctrl+a BackSpace")
        pairs.append(pair)
    desk.end([launched["pid"]])
    return _medians(pairs)


def long_text_in_page(desk):
    launched = desk.launch(*browser_command(desk, "chromium", serve("<textarea aria-label=Notes></textarea>")))
    desk("wait", "--element", "Notes", "--timeout", 60_000)
    return _long_text(desk, launched, "Notes")


def long_text_in_writer(desk):
    launched = open_office(desk, write_text(desk.home / "long.fodt", ["End"]))
    desk("wait", "--text", "End", "--timeout", 60_000)
    return _long_text(desk, launched)


def command_line(desk):
    return _medians((_timed(desk.argv("list-windows")), _timed([sys.executable, "-c", ""])) for _ in range(6 * ROUNDS))


def host_at_rest(bench, windows):
    """The host's memory and its share of a core, while it follows the windows and no call comes.

    For 11 s after an action it still watches over the person's focus, so the share is taken in those and after them.
    """
    for window in windows:
        bench.look(window)
    host = psutil.Process(bench.desk("status")["pid"])
    after_action, at_rest = host.cpu_percent(interval=12), host.cpu_percent(interval=10)
    return host.memory_info().rss, at_rest, after_action
