"""`find` in a very long list and a very large page, for an element at the end."""

import re
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.reads import sections, working
from tests.support.desk import until
from tests.support.forms import Form, browser_command, serve

_ROWS = 50_000
# A section has seven nodes. Chromium takes minutes to build a tree in which one element has them all as children.
_CHAPTERS, _SECTIONS = 143, 50
_PATIENT = ("--timeout", 120_000)


class Search(NamedTuple):
    seconds: float
    # How long the app's main thread ran.
    floor: float
    peak_bytes: int
    reply: str


def _find(desk, window, selector):
    """In a new host, for the sake of its peak memory."""
    desk("stop")
    desk("list-windows")
    host, floor, began = desk("status")["pid"], [], time.perf_counter()
    with working(window["pid"], floor):
        reply = desk.text("find", selector, "--window", window["id"], *_PATIENT)
    seconds = time.perf_counter() - began
    peak = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{host}/status").read_text())[1]) * 1024
    desk.end(desk.pids)
    return Search(seconds, floor[0], peak, reply)


def in_list(desk):
    """Also gives the number of rows that the search covered."""
    form = Form(desk, "gtk3", environment=[f"ROWS={_ROWS}"])
    form("wait", "--text", "Item 2", *_PATIENT)
    time.sleep(5)  # GTK measures the rows meanwhile
    found = _find(desk, form.launched["window"], f'"Item {_ROWS}"')
    if seen := re.search(r"only (\d+) of", found.reply):
        return found, int(seen[1])
    assert f'"Item {_ROWS}"' in found.reply, found.reply
    return found, _ROWS


def in_page(desk):
    chapters = (sections(range(n * _SECTIONS, (n + 1) * _SECTIONS)) for n in range(_CHAPTERS))
    page = "<!doctype html><title>Book</title>" + "".join(f"<article>{each}</article>" for each in chapters)
    window = desk.launch(*browser_command(desk, "chromium", serve(page)))["window"]
    last = f'button "Order {_CHAPTERS * _SECTIONS - 1}"'

    def is_built():
        time.sleep(3)
        return last in desk.raw("find", last, "--window", window["id"], *_PATIENT).stdout.decode()

    assert until(is_built, 180), "the browser did not build its tree"
    found = _find(desk, window, last)
    assert last in found.reply, found.reply
    return found
