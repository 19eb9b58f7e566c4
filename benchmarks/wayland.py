"""The five apps on headless sway, each behind its relay. Only deskhand is measured there."""

import time
from collections import defaultdict

from benchmarks import reads, tools
from tests.support.platforms import make_desk

_ROUNDS = 3
_RETURN = 28


class _Bench(reads.Calls):
    def type_word(self, word, in_cell):
        self.desk.person_types(word)
        if in_cell:
            self.desk.person_presses(_RETURN)

    def measure(self, name, start, field, known, button):
        desk, took = self.desk, defaultdict(list)
        window = start()["window"]
        assert window["pid"] in desk.relays().values(), f"{name} has no relay"
        desk("wait", "--text", known, "--timeout", 60_000)
        desk.focus(window["pid"])
        desk("click", field, "--timeout", 30_000)
        time.sleep(reads.AT_REST)
        for _ in range(_ROUNDS):
            self.read_first(window, known, took)
        for _ in range(_ROUNDS):
            word = self.read_changed(window, known, "cell" in field, took)
        for _ in range(_ROUNDS):
            self.read_same(window, known, word, took)
        for _ in range(_ROUNDS):
            self.click(window, button[0], took)
        desk.end(desk.pids)
        return reads.Reads(name, window, dict(took), {})


def measure():
    desk = make_desk("sway", "bench", "1400x900")
    try:
        bench = _Bench(desk, tools.deskhand(desk))
        apps = [bench.measure(*app) for app in reads.apps(desk)]
        bench.ours.close()
        return apps
    finally:
        desk.stop()
