"""How the test programs say what happened to them: one JSON line an event, in the file named first."""

import itertools
import json
import os
import sys

COLOURS = ["Red", "Green", "Blue"]
ROWS = int(os.environ.get("ROWS", 200))
# With this set, a form changes by itself every so many milliseconds.
TICK = int(os.environ.get("TICK", 0))
_ticks = itertools.count(1)


def report(event, value=True):
    with open(sys.argv[1], "a") as log:
        log.write(json.dumps([event, value]) + "\n")


def tick(set_counter, show_notice):
    """A counter goes up, and a notice comes or goes. Returns True, which keeps a timer of GLib running."""
    count = next(_ticks)
    set_counter(f"{count} files")
    show_notice(count % 4 < 2)
    return True


def title(toolkit):
    return sys.argv[2] if len(sys.argv) > 2 else f"Form {toolkit}"
