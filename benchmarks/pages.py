"""A page through deskhand's tab and through Playwright's MCP server, in the same Chromium. Writes its own table."""

import contextlib
import os
import re
import shutil
import statistics
import tempfile

from benchmarks.reads import ROUNDS, page
from benchmarks.tools import PEERS, Server, deskhand
from tests.support.desk import Desk
from tests.support.forms import Log, fresh, serve
from tests.support.pages import replace_table
from tests.support.site import FLAGS

_FIELDS = [f"Field {number}" for number in range(10)]
_FORM = (
    '<form onsubmit="return false">'
    + "".join(f"<p><label>{name} <input></label>" for name in _FIELDS)
    + """<p><button onclick="said.textContent = 'Saved ' + ++window.saved; fetch('/', {method: 'POST',
      body: JSON.stringify(['saved', [...form.querySelectorAll('input')].map((each) => each.value)])})">Save</button>
    <button onclick="said.textContent = 'Counted ' + ++window.saved">Count</button>
    <p id=said>Nothing yet</p></form><script>window.saved = 0</script>"""
)
# The form fills the view. Playwright's snapshot has the 20 sections below it too, and deskhand's counts them.
_PAGE = page(20).replace("<input", f"{_FORM}<input", 1)
_HEADING = "| In a page"
_TASKS = "Snapshot, `look`", "Click, with its result", "Snapshot, `run`", "Ten fields and Save"


def playwright(desk):
    program = PEERS / "node_modules/@playwright/mcp/cli.js"
    flags = ["--executable-path", shutil.which("chromium"), "--isolated", "--viewport-size", "892x609"]
    flags += ["--output-dir", fresh(desk, "playwright"), *["--no-sandbox"] * (os.getuid() == 0)]
    return Server(["node", program, *flags], desk.environment)


def _together(*replies):
    return sum(each[0] for each in replies), "\n".join(each[1] for each in replies)


def ours(desk, url):
    """Yields the seconds and the reply of each of `_TASKS`, round after round. Each snapshot follows an action."""
    desk.launch("chromium", *FLAGS, url, options=["--cdp"])
    server = deskhand(desk)
    server.call("run", code=f"desktop.browser_navigate({url!r})\napp = desktop.app('chromium')")
    try:
        while True:
            values = yield
            filling = "".join(
                f"app.set_value({name!r}, {value!r})\n" for name, value in zip(_FIELDS, values, strict=True)
            )
            codes = "app.click('Count')", "app.snapshot(diff=False)", filling + "app.click('Save')"
            yield [server.call("look", app="chromium")[:2], *(server.call("run", code=code)[:2] for code in codes)]
    finally:
        server.close()


def theirs(desk, url):
    """Where an action's reply only names a file with the snapshot, an agent asks for one to learn the result."""
    server = playwright(desk)
    server.call("browser_navigate", url=url)

    def click(ref):
        clicked = server.call("browser_click", target=ref)
        return [clicked] if "[ref=" in clicked[1] else [clicked, server.call("browser_snapshot")]

    try:
        while True:
            values = yield
            seconds, text, _ = server.call("browser_snapshot")
            refs = dict(re.findall(r'(?:textbox|button) "([^"]+)"[^\n]*?\[ref=(\w+)\]', text))
            fields = [
                {"name": name, "type": "textbox", "target": refs[name], "value": value}
                for name, value in zip(_FIELDS, values, strict=True)
            ]
            counted = _together(*click(refs["Count"]))
            yield [
                (seconds, text),
                counted,
                server.call("browser_snapshot")[:2],
                _together(server.call("browser_fill_form", fields=fields), *click(refs["Save"])),
            ]
    finally:
        server.close()


def measure(desk, tool):
    """Yields each round's seconds and replies, once the page has borne them out."""
    log = Log(fresh(desk, "pages") / "log")
    with contextlib.closing(tool(desk, serve(_PAGE, log.path))) as rounds:
        for number in range(1 + 2 * ROUNDS):
            next(rounds)
            values = [f"Words {number} {at}" for at in range(len(_FIELDS))]
            look, click, snapshot, _ = found = rounds.send(values)
            assert all(name in text for name in _FIELDS for _, text in (look, snapshot))
            assert f"Counted {2 * number + 1}" in click[1] and log.got("saved", values)
            yield found


def medians(rounds):
    """By task, the seconds and characters. The first round warms up."""
    return [
        (statistics.median(seconds for seconds, _ in task), statistics.median(len(text) for _, text in task))
        for task in zip(*rounds[1:], strict=True)
    ]


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["DESKHAND_HOME"] = home
        desks = Desk("ours"), Desk("theirs")
        try:
            # They take turns, since the machine's speed drifts.
            rounds = list(zip(measure(desks[0], ours), measure(desks[1], theirs), strict=True))
        finally:
            for desk in desks:
                desk.stop()
    figures = map(medians, zip(*rounds, strict=True))
    lines = [f"{_HEADING} | deskhand | Playwright | Time | Size |", "|---|--:|--:|--:|--:|"]
    for task, one, other in zip(_TASKS, *figures, strict=True):
        cells = [f"{seconds * 1000:,.0f} ms, {size:,.0f} characters" for seconds, size in (one, other)]
        lines.append(f"| {task} | {' | '.join(cells)} | {one[0] / other[0]:.2f} | {one[1] / other[1]:.2f} |")
    print("\n".join(lines))
    replace_table("performance.md", _HEADING, lines)


if __name__ == "__main__":
    main()
