"""Ten everyday jobs: a look at the window, then the fewest calls that do the job. The app or its file is the judge."""

import time
from collections.abc import Callable
from typing import NamedTuple

from benchmarks import tools
from tests.support.desk import until
from tests.support.documents import write_sheet
from tests.support.forms import Form, fresh, open_office

_JUDGE_SECONDS = 2


class Job(NamedTuple):
    title: str
    # Starts the app, and returns its window and a function that tells whether the job is done.
    start: Callable
    script: str
    # cua-driver's calls. A list stands for `run_steps`, which is its way to do much in one call.
    calls: list


def _form(toolkit, rows=8, **wanted):
    """With few rows, all of the form is within cua-driver's caps."""

    def start(desk):
        form = Form(desk, toolkit, environment=[f"ROWS={rows}"])
        return form.launched["window"], lambda: all(form.last(event) == value for event, value in wanted.items())

    return start


def _notes(name, wanted):
    def start(desk):
        (file := desk.home / "list.txt").write_text("Milk\n")
        (desk.home / "copy.txt").unlink(missing_ok=True)
        window = desk.launch("mousepad", "--disable-server", file)["window"]
        desk("wait", "--text", "Milk", "--timeout", 60_000)
        return window, lambda: (saved := desk.home / name).exists() and saved.read_text() == wanted

    return start


def _sheet(desk):
    file = write_sheet(fresh(desk, "sheet") / "costs.fods", [["Bolts", 1200], ["Nuts", 34]])
    window = open_office(desk, file)["window"]
    desk("wait", "--text", "Nuts", "--timeout", 60_000)
    return window, lambda: 'office:value="1234"' in file.read_text()


def _click(name, **more):
    return {"click": {"name": name, **more}}


def _keys(*keys):
    return {"hotkey": {"keys": keys}} if keys[1:] else {"press_key": {"key": keys[0]}}


def _type(text, **target):
    return {"type_text": {"text": text, **target}}


def _menu(*path):
    return {"path": path}


def _filling(title, toolkit, field):
    script = "app.set_value('textfield \"Name\"', 'Ada')\napp.check('Paid')\napp.click('Press')"
    steps = [_type("Ada", role=field, name="Name:"), _click("Paid"), _click("Press")]
    return Job(title, _form(toolkit, name="Ada", paid=True, pressed=1), script, [steps])


JOBS = [
    _filling("Fill a GTK form", "gtk3", "text"),
    _filling("Fill a Qt form", "qt5", "text"),
    _filling("Fill a web form", "chromium", "textfield"),
    Job(
        "Use a drop-down", _form("gtk3", colour="Blue"), "app.select('Colour', 'Blue')",
        [[_click("Red", role="combo box"), _click("Blue")]],
    ),
    Job("Use a submenu", _form("gtk3", deep=True), "app.menu('File > More > Deep')", [_menu("File", "More", "Deep")]),
    Job(
        "Answer a dialog", _form("gtk3", answer=True), "app.click('Ask')\napp.click('Yes')",
        [[_click("Ask", delivery_mode="foreground"), _click("Yes", window="Question")]],
    ),
    Job(
        "Pick the last row", _form("gtk3", 30, item="Item 30"), "app.click('Item 30')",
        [[_click("Item 1"), _keys("end")]],
    ),
    Job(
        "Save a copy", _notes("copy.txt", "Milk\n"), "app.save('copy.txt')",
        [[_keys("ctrl", "shift", "s"),
          {"set_value": {"window": "Save As", "role": "text", "name": "list.txt", "value": "copy.txt"}},
          _click("Save", role="button")]],
    ),
    Job(
        "Edit and save text", _notes("list.txt", "Milk\nBread"), "app.press('ctrl+End')\napp.type('Bread')\napp.save()",
        [[_keys("ctrl", "end"), _type("Bread"), _keys("ctrl", "s")]],
    ),
    Job(
        "Sum and save cells", _sheet, "app.write([['=B1+B2']], range='B3', formulas=True)\napp.save()",
        [[_keys("down"), _keys("down"), _keys("right"), _type("=B1+B2"), _keys("return"), _keys("ctrl", "s")]],
    ),
]  # fmt: skip


def _ours(server, job, window):
    app = f"pid:{window['pid']}"
    return [server.call("look", app=app), server.call("run", code=f"app = desktop.app({app!r})\n{job.script}")]


def _theirs(server, job, window):
    where = {"pid": window["pid"], "window_id": int(window["id"][2:])}
    replies = [server.call("get_window_state", **where, include_screenshot=False)]
    for call in job.calls:
        steps = {"steps": call, "observe": {}, "foreground_fallback": True}
        tool, asked = ("run_steps", steps) if isinstance(call, list) else ("invoke_menu", call)
        replies.append(server.call(tool, may_fail=True, **where, **asked))
    return replies


def _cell(desk, job, server, do):
    """Each tool gets an app of its own, just started."""
    window, is_done = job.start(desk)
    time.sleep(0.5)
    replies = do(server, job, window)
    seconds, characters = sum(each[0] for each in replies), sum(len(each[1]) for each in replies)
    done = until(is_done, _JUDGE_SECONDS)
    desk.end(desk.pids)
    return f"{len(replies)}/{characters:,}/{seconds:.1f}" if done else "failed"


def table(desk):
    servers = {_ours: tools.deskhand(desk, "--files", desk.home), _theirs: tools.cua_driver(desk)}
    servers[_ours].call("run", code="desktop.list_windows()")
    servers[_theirs].call("list_windows")
    lines = ["| Calls/characters/seconds | deskhand | cua-driver |", "|---|--:|--:|"]
    for job in JOBS:
        lines.append(f"| {job.title} | {' | '.join(_cell(desk, job, each, do) for do, each in servers.items())} |")
        print(lines[-1], flush=True)
    for server in servers.values():
        server.close()
    return lines
