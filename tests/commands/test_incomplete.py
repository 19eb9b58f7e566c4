"""A read that could not look everywhere says so, and looks everywhere where it can."""

import http.server
import json
import os
import signal
import subprocess
import threading

import pytest

from deskhand import Desktop
from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import browser_command, serve
from tests.support.marks import slow


def gaps(data):
    return "\n".join(data["incomplete"])


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6"])
def test_all_of_a_long_field_is_searched(form, toolkit):
    app = form(toolkit)
    text = "\n".join(f"line {number}" for number in range(1500))
    needles = {number: f"the needle at {number}" for number in (10, 700, 1490)}
    for number, needle in needles.items():
        text = text.replace(f"line {number}\n", f"{needle}\n")
    app("set-value", "Notes", "-", input=text.encode())
    assert app.got("notes", text)
    # A snapshot has only the lines in view, wherever the app has scrolled to.
    assert app.text("snapshot").count("needle") <= 1
    for needle in needles.values():
        found = app("find", "--value", needle.title())
        assert [each["name"] for each in found["matches"]] == ["Notes"] and not found["incomplete"]
        assert app("wait", "--text", needle)["found"]
    assert app("find", "--value", "no needle")["total"] == 0
    assert app("find", 'button "Missing"') == {"matches": [], "total": 0, "incomplete": []}
    assert app("is", 'button "Missing"') == {"result": False, "incomplete": []}


def test_a_page_is_read_with_all_of_its_long_field(desk):
    page = f"<title>Long</title><h1>Essay</h1><textarea aria-label=Notes>{'word ' * 2000}the needle</textarea>"
    desk.launch(*browser_command(desk, "chromium", serve(page)))
    desk("wait", "--element", 'textfield "Notes"', "--timeout", 60_000)
    assert desk("wait", "--text", "the needle")["found"]
    for data in (desk("read"), desk("find", "--value", "the needle")):
        assert data["total"] and not data["incomplete"]
    assert "the needle" in desk("read")["text"]


@pytest.mark.parametrize(("toolkit", "rows"), [("gtk3", 10_500), ("gtk4", 1000)])
def test_a_long_table_that_was_searched_in_part(form, toolkit, rows):
    app = form(toolkit, environment=[f"ROWS={rows}"])
    found = app("find", "--name", f"Item {rows}", "--timeout", 60_000)
    assert found["total"] == 0 and f"of the {rows} rows" in gaps(found)
    assert app("read", "Items", "--rows", f"{rows}-{rows}")["rows"][0][0] == f"Item {rows}"
    assert not app("find", "--role", "button")["incomplete"]


def test_every_front_is_told(desk, form):
    app = form()
    assert not app("find", "--name", "Item 200")["incomplete"]
    assert "of the 200 rows" in gaps(app("find", "--role", "cell"))
    assert "... incomplete: only " in app.text("find", "--role", "cell")
    assert "of the 200 rows" in gaps(app("read", "window"))
    assert "of the 200 rows" in app.fails("TIMEOUT", "wait", "--text", "Item 200", "--timeout", 100).message
    assert 'canvas "Pad" is only pixels' in gaps(app("find", "--name", "Missing"))
    for call, said in [
        ("find_all(role='cell', emit=False)", "of the 200 rows"),
        ("find_all(role='cell')", "of the 200 rows"),
        ("read('Items', emit=False)", "more rows"),
    ]:
        assert app("run", f"found = desktop.{call}")["output"].count(said) == 1
    assert app("run", "rows = desktop.read('Items', rows='1-5', emit=False)")["output"] == ""
    with Desktop(desk.name, session=desk.session) as desktop, pytest.warns(UserWarning, match="more rows"):
        assert len(desktop.read("Items")) == 100


def test_a_tree_that_is_too_deep(desk):
    desk.launch(SYSTEM_PYTHON, APPS / "odd_tree.py")
    for words in (
        ["find", 'button "Bottom"'],
        ["read"],
        ["is", 'button "Bottom"'],
        ["wait", "--gone", 'button "Bottom"'],
    ):
        assert "past the limits" in gaps(desk(*words))
    done = desk.raw("is", 'button "Bottom"')
    assert done.stdout == b"false\n" and b"past the limits" in done.stderr
    assert "past the limits" in desk("run", "shown = desktop.is_('button \"Bottom\"')")["output"]
    assert "past the limits" in desk.fails("ELEMENT_NOT_FOUND", "get", 'button "Bottom"', "--timeout", 100).message
    assert "past the limits" in desk.fails("TIMEOUT", "wait", "--element", 'button "Bottom"', "--timeout", 100).message


def test_a_window_with_no_tree(form):
    app = form("tk")
    for target in ('button "Press"', "Never shown"):
        assert "no tree" in app.fails("TIMEOUT", "wait", "--gone", target, "--timeout", 300).message
    assert "no tree" in app.fails("ELEMENT_NOT_FOUND", "is", 'button "Press"').message
    for words in (["is", "Never shown"], ["find", "--name", "Never shown"], ["read"]):
        assert "no tree" in gaps(app(*words))
    app("wait", "--element", "Item 3")
    app.fails("TIMEOUT", "wait", "--gone", "Item 3", "--timeout", 300)
    app("scroll", "Item 3", "--dy", 10)
    assert until(lambda: app.last("scrolled"))
    assert "no tree" in gaps(app("wait", "--gone", "Item 3"))


@pytest.mark.parametrize("route", ["tree", slow("tab")])
def test_a_page_that_is_still_loading(desk, route):
    rest = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(b"<title>Slow</title><button>First</button>" + b"<p>More" * 300)
            rest.wait(120)
            self.wfile.write(b"<button>Last</button>")

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        command = browser_command(desk, "chromium", f"http://127.0.0.1:{server.server_port}/")
        if route == "tab":
            command = [word for word in command if not word.startswith("--user-data-dir")]
        try:
            launched = desk.launch(*command)
            desk("wait", "--element", "First", "--timeout", 60_000)
            assert desk.text("snapshot").startswith("tab" if route == "tab" else "window")
            assert "is still loading" in gaps(desk("find", 'button "Last"'))
        finally:
            rest.set()
            server.shutdown()
    assert until(lambda: desk("find", 'button "Last"')["matches"])
    assert until(lambda: not gaps(desk("find", 'button "Missing"')))
    desk.end([launched["pid"]])


def test_a_hung_app(form):
    app = form()
    app("snapshot")
    os.kill(app.pid, signal.SIGSTOP)
    try:
        for words in (["find", "Missing"], ["is", "Missing"], ["wait", "--settle"]):
            app.fails("APP_NOT_RESPONDING", *words)
        assert "answer" in app.fails("TIMEOUT", "wait", "--gone", "Missing", "--timeout", 100).message
    finally:
        os.kill(app.pid, signal.SIGCONT)


def test_gone_tells_what_has_closed_from_what_is_misspelt(desk, form):
    app = form()
    name, ref = app.launched["window"]["app_name"], app.ref('button "Press"')
    desk.fails("APP_NOT_FOUND", "wait", "--gone", "Press", "--app", "from_gkt3")
    desk.fails("WINDOW_NOT_FOUND", "wait", "--gone", "Press", "--window", "From gkt3")
    desk.fails("STALE_REF", "wait", "--gone", "@e99999")
    desk.fails("STALE_REF", "is", "@e99999")

    app("click", "Ask")
    desk("click", "Yes")
    assert app.got("answer")
    app("snapshot")
    assert desk("wait", "--gone", "Yes", "--window", "Question")["gone"]

    argv = desk.argv("--json", "wait", "--gone", "Press", "--app", name)
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as waiting:
        app.close()
        assert json.loads(waiting.stdout.read())["data"]["gone"]
    for words in ([], ["--app", name], ["--app", f"pid:{app.pid}"], ["--window", app.window], ["--window", "Form"]):
        assert desk("wait", "--gone", "Press", *words)["gone"]
    assert desk("wait", "--gone", ref)["gone"]
    desk.fails("APP_NOT_FOUND", "wait", "--gone", "Press", "--app", "from_gkt3")
    desk.fails("APP_NOT_FOUND", "--session", "new", "wait", "--gone", "Press")


def test_a_change_counts_from_the_last_reply(desk, form):
    app = form()

    def another_agent(*words):
        desk("--session", "other", *words, "--app", f"pid:{app.pid}")

    def changes():
        data = desk("wait", "--change", "--timeout", 300)
        return data["changed"] and data["changes"]

    app("wait", "--settle")
    another_agent("click", "Press")
    assert app.got("pressed", 1)
    another_agent("wait", "--settle")
    assert "Pressed 1" in changes()
    assert changes() is False
    another_agent("click", "Ask")
    assert '+ dialog "Question"' in changes()
    another_agent("click", "Yes")
    assert until(lambda: len(desk("list-windows")["windows"]) == 1)
    assert '- dialog "Question"' in changes()
