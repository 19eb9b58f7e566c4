"""Snapshots of five apps, by deskhand and its peers, on the same windows in one run."""

import contextlib
import itertools
import re
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks import tools
from deskhand.backends.linux.toolkits.gtk4 import Gtk4
from deskhand.backends.linux.toolkits.qt import Qt
from tests.support.desk import until
from tests.support.documents import write_sheet
from tests.support.forms import browser_command, open_office, serve

ROUNDS = 5
# One of its complete snapshots takes seconds.
_PEER_ROUNDS = 3
# Longer than any toolkit's tree is held in doubt after it has drawn.
AT_REST = 3.2
BETWEEN_STEPS = 0.6
# How long a button looks pressed before it acts.
_PRESS_SECONDS = {"gtk4-widget-factory": Gtk4.press_seconds, "FeatherPad": Qt.press_seconds}
_words = (f"mark{number}" for number in itertools.count(100))


class Reads(NamedTuple):
    name: str
    window: dict
    seconds: dict
    characters: dict

    def median(self, kind):
        return statistics.median(self.seconds[kind])


class App(NamedTuple):
    name: str
    start: Callable
    # The field in which it is changed, and what its snapshot must hold.
    field: str
    known: str
    # A button that changes something at each press: our selector, and how its line begins for cua-driver.
    button: tuple[str, str]


def token(text, line):
    """cua-driver's handle for the first element whose line starts so."""
    return re.search(r"snapshot_id=(\w+)", text)[1] + ":" + re.search(rf"\[(\d+)\] {line}", text)[1]


def sections(numbers):
    return "".join(
        f"<h2>Section {n}</h2><p>About <a href='#{n}'>part {n}</a>. <button>Order {n}</button></p>" for n in numbers
    )


def page(length):
    head = "<!doctype html><title>Catalogue</title><body onclick='if (event.target.type == `submit`) ordered.value++'>"
    return f"{head}<input aria-label=Search> <input id=ordered aria-label=Ordered value=0>{sections(range(length))}"


def apps(desk):
    notes = desk.home / "notes.txt"
    notes.write_text("".join(f"Line {n} of the notes\n" for n in range(20)))
    sheet = write_sheet(desk.home / "parts.fods", [[f"Part {n}", n, n * 3, "in stock"] for n in range(1, 2001)])
    chromium = browser_command(desk, "chromium", serve(page(250)))
    return [
        App(
            "gtk3-widget-factory", lambda: desk.launch("gtk3-widget-factory"), "textfield #1", "Redenbacher",
            ('togglebutton "togglebutton" #1', 'toggle button "togglebutton"'),
        ),
        App(
            "gtk4-widget-factory", lambda: desk.launch("gtk4-widget-factory"), "textfield #1", "Caption Heading",
            ('button "togglebutton" #1', 'button "togglebutton"'),
        ),
        App(
            "FeatherPad", lambda: desk.launch("featherpad", notes), "textfield #1", "Line 12 of the notes",
            ('button "Jump to"', 'push button "Jump to"'),
        ),
        App(
            "LibreOffice Calc", lambda: open_office(desk, sheet), 'cell "F3"', "Part 20",
            ('togglebutton "Bold"', 'toggle button "Bold"'),
        ),
        App(
            "Chromium", lambda: desk.launch(*chromium), 'textfield "Search"', "Order 3",
            ('button "Order 3"', 'push button "Order 3"'),
        ),
    ]  # fmt: skip


def checked(answer, *known):
    seconds, text, _ = answer
    if lacking := [each for each in known if each not in text]:
        sys.exit(f"a snapshot lacks {lacking}:\n{text}")
    return seconds


@contextlib.contextmanager
def working(pid, seconds):
    """Notes how long the app's main thread ran, which no client can go below with the same questions."""

    def ran():
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9

    before = ran()
    yield
    seconds.append(ran() - before)


class Calls:
    """One round of each of deskhand's measurements. Each adds its seconds to `took`."""

    def __init__(self, desk, ours):
        self.desk, self.ours = desk, ours

    def type_word(self, word, in_cell):
        """Real keys from another program."""
        raise NotImplementedError

    def look(self, window):
        return self.ours.call("look", app=f"pid:{window['pid']}")

    def script(self, window):
        return self.ours.call("run", code=f"desktop.app('pid:{window['pid']}').snapshot(diff=False)")

    def read_first(self, window, known, took):
        """By a new host, which knows nothing of the app but that it is on the desktop."""
        self.desk("stop")
        self.ours.call("run", code="desktop.list_windows()")
        with working(window["pid"], took["first app"]):
            took["first"].append(checked(self.look(window), known))

    def read_changed(self, window, known, in_cell, took):
        for kind, read in (("look", self.look), ("run", self.script)):
            read(window)
            self.type_word(word := next(_words), in_cell)
            time.sleep(BETWEEN_STEPS)
            with working(window["pid"], took[f"{kind} changed app"]):
                took[f"{kind} changed"].append(checked(read(window), known, word[1:]))
        return word

    def read_same(self, window, known, word, took):
        time.sleep(AT_REST if not took["look same"] else 0.2)
        self.look(window)
        took["look same"].append(checked(self.look(window), known, word[1:]))
        took["run same"].append(checked(self.script(window), known, word[1:]))
        # Calls that reach the host, and do nothing there.
        took["run empty"].append(self.ours.call("run", code="pass")[0])
        took["look empty"].append(self.ours.call("reset", session="unused")[0])

    def click(self, window, button, took):
        time.sleep(BETWEEN_STEPS)
        self.look(window)
        seconds, text, _ = self.ours.call("run", code=f"desktop.app('pid:{window['pid']}').click({button!r})")
        if not re.match(r"1 action: 1 confirmed.*\n[~+-] ", text):
            sys.exit(f"a click did not tell what it changed:\n{text}")
        took["click"].append(seconds)


class Bench(Calls):
    def __init__(self, desk):
        super().__init__(desk, tools.deskhand(desk))
        self.cua, self.xa11y = tools.cua_driver(desk), tools.xa11y(desk)
        self.caps, self._spot = {}, ()
        self.plain = tools.PlainWalk(desk)

    def close(self):
        for tool in (self.ours, self.cua, self.xa11y, self.plain):
            tool.close()

    def theirs(self, window, **more):
        asked = {"pid": window["pid"], "window_id": int(window["id"][2:]), "include_screenshot": False}
        return self.cua.call("get_window_state", **asked | self.caps | more)

    def type_word(self, word, in_cell):
        self.desk.tool("xdotool", "mousemove", *self._spot, "click", 1, "sleep", 0.1, "type", word + "\n" * in_cell)

    def their_clicks(self, window, line, listed):
        """`listed` is its latest snapshot. The one after each click serves for the next."""
        for _ in range(_PEER_ROUNDS):
            before = self.look(window)[1]
            clicking = self.cua.call("click", pid=window["pid"], element_token=token(listed, line))[0]
            reading, listed, _ = self.theirs(window)
            if not until(lambda before=before: self.look(window)[1] != before):
                sys.exit(f"cua-driver's click on {line} changed nothing")
            yield clicking + reading

    def measure(self, name, start, field, known, button):
        desk, took = self.desk, defaultdict(list)
        window = start()["window"]
        desk("wait", "--text", known, "--timeout", 60_000)
        desk("focus-window")
        self._spot = desk("get", field, "--property", "center", "--coord", "screen")["value"].values()
        time.sleep(AT_REST)
        # Its defaults stop after a second, which leaves a snapshot incomplete, and after 250 nodes. That is raised only
        # where it hides what is in view.
        self.caps = {"timeout_ms": 30_000}
        if "Calc" not in name and known not in self.theirs(window)[1]:
            self.caps |= {"max_elements": 5000}

        for _ in range(ROUNDS):
            self.read_first(window, known, took)
        for _ in range(_PEER_ROUNDS):
            self.cua.close()
            self.cua = tools.cua_driver(desk)
            self.cua.call("list_windows")
            took["cua first"].append(self.theirs(window)[0])
        for _ in range(ROUNDS):
            word = self.read_changed(window, known, "cell" in field, took)
        for _ in range(_PEER_ROUNDS):
            took["cua cut short"].append(self.theirs(window, timeout_ms=1000)[0])
            took["cua"].append(self.theirs(window)[0])
        for _ in range(ROUNDS):
            self.read_same(window, known, word, took)
        took["plain"].append(self.plain.call(window["pid"])[0])
        if "Calc" not in name:  # it lists the sheet's two thousand million cells
            took["xa11y"].append(self.xa11y.call("tree", pid=window["pid"])[0])
        _, theirs, _ = self.theirs(window)
        sizes = {"ours": len(self.look(window)[1]), "cua": len(theirs)}
        for _ in range(ROUNDS):
            self.click(window, button[0], took)
        took["cua click"] = list(self.their_clicks(window, button[1], theirs))
        took["press"] = [_PRESS_SECONDS.get(name, 0)]
        is_slow = int(re.search(r"walk_ms=(\d+)", theirs)[1]) > 1000
        return Reads(name + " ¹" * is_slow + " ²" * ("max_elements" in self.caps), window, dict(took), sizes)
