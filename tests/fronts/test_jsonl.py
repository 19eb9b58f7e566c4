import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from deskhand import commands
from deskhand.registry.spellings import as_declared
from tests.support.desk import APPS, DESKHAND, SYSTEM_PYTHON, until
from tests.support.forms import Log
from tests.support.serving import Served, spot


def lines(done):
    assert done.stderr == b""
    return [json.loads(line) for line in done.stdout.splitlines()]


def execute(desk, **request):
    (reply,) = lines(desk.raw("exec", json.dumps(request)))
    assert reply["ok"], reply
    return reply


def test_clicks_sent_without_waiting_happen_in_order(desk, form):
    app = form()
    x, y = spot(app, "Pad", 10, 10)
    # As Windows saves a file, and with the point in each form that clients send.
    forms = [
        {"x": x, "y": y},
        {"target": [x + 20, y]},
        {"target": json.dumps([x + 40, y])},
        {"target": json.dumps({"x": x + 60, "y": y})},
        {"x": str(x + 80), "y": y + 0.2},
    ]
    requests = "\r\n".join(json.dumps({"id": n, "action": "click"} | each) for n, each in enumerate(forms))
    replies = lines(desk.raw("serve", input=requests.encode("utf-8-sig")))
    assert [(each["id"], each["ok"], each["command"]) for each in replies] == [(n, True, "click") for n in range(5)]
    assert app.all("down") == [[10 + 20 * n, 10] for n in range(5)]


def test_other_drivers_spellings(desk, form):
    app = form()
    start, end = (dict(zip("xy", spot(app, "Pad", right, 10), strict=True)) for right in (10, 70))
    actions = [
        {"action": "type", "element": 'textfield "Name"', "text": "Zoë", "window": app.window},
        {"action": "drag", "path": [start, end], "include_screenshot": False},
        {"action": "wait", "seconds": 0.05},
    ]
    with Served(desk) as served:
        done = served.ok({"action": "batch", "actions": actions, "include_screenshot": True})
        assert app.got("name", "Zoë") and app.got("down", [10, 10]) and app.got("up", [70, 10])
        assert done["results"][2]["data"]["ms"] >= 50 and Path(done["screenshot"]).is_file()
        clicked = served.ok({"action": "click", **end, "double": True, "include_screenshot": True})
        assert until(lambda: app.all("down").count([70, 10]) == 2) and Path(clicked["screenshot"]).is_file()
        seen = served.ok({"action": "snapshot", "window": app.window, "include_screenshot": True})
        assert Path(seen["screenshot"]).is_file() and "Zoë" in seen["text"]
        assert served.ok({"action": "run", "script": "6 * 7"})["value"] == 42
        assert Path(served.ok({"action": "screenshot", "output": "mine.png"})["path"]).name == "mine.png"
        refused = served({"action": "batch", "actions": [{**actions[0], "text": "!"}, {"action": "fly"}]})
        assert refused["error"]["message"].startswith("action 2: ") and app.all("name")[-1] == "Zoë"


@pytest.mark.parametrize(
    ("command", "fields", "meant"),
    [
        ("scroll", {"scroll_x": 0, "scroll_y": -3}, {"dx": 0, "dy": -3}),
        ("scroll", {"scroll_x": "120", "scroll_y": -500}, {"dx": 1, "dy": -5}),
        ("hold-key", {"key": "a", "seconds": 1.5}, {"keys": "a", "ms": 1500}),
        ("double-click", {"element": "@e1", "double": False}, {"target": "@e1"}),
        ("wait", {"element": "@e1"}, {"element": "@e1"}),
        ("menu", {"path": "File"}, {"path": "File"}),
    ],
)
def test_a_spelling_becomes_the_command_s_own_field(command, fields, meant):
    assert as_declared(fields, [each.name for each in commands.named(command).parameters]) == meant


def test_each_bad_line_gets_an_error_and_the_stream_goes_on(desk):
    bad = {
        b"```json": "INVALID_ARGS",
        b"{oops": "INVALID_ARGS",
        b"\xff\xfe": "INVALID_ARGS",
        b"[" * 100_000: "LIMIT_EXCEEDED",
        b"x" * 40_000_000: "LIMIT_EXCEEDED",
        b"[]": "INVALID_ARGS",
        b'{"id":NaN,"action":"version"}': "INVALID_ARGS",
        b'{"action":"fly"}': "INVALID_ARGS",
        b'{"action":"version","colour":"red"}': "INVALID_ARGS",
        b'{"action":"wait","seconds":"nan"}': "INVALID_ARGS",
        b'{"action":"wait","seconds":1,"ms":5}': "INVALID_ARGS",
        b'{"action":"click","x":1,"y":2,"double":[]}': "INVALID_ARGS",
        b'{"action":"batch","actions":[7]}': "INVALID_ARGS",
        b'{"action":"click","x":1}': "INVALID_ARGS",
        b'{"action":"click","x":1,"y":2,"ref":"@e1"}': "INVALID_ARGS",
        b'{"action":"menu_list","path":"File > Quit"}': "INVALID_ARGS",
        b'{"action":"click","x":5000,"y":2}': "INVALID_ARGS",
        b'{"action":"stop"}': "POLICY_DENIED",
        b'{"action":"list_apps","desktop":"other"}': "POLICY_DENIED",
        b'{"action":"launch","app":"true"}': "POLICY_DENIED",
        b'{"action":"screenshot","path":"%s/a.png"}' % bytes(desk.home): "POLICY_DENIED",
    }
    last = b'{"id":"\\ud800\\u2028","action":"list windows"}'
    *errors, good = lines(desk.raw("serve", input=b"\n \n".join([*bad, last])))
    assert [each["error"]["code"] for each in errors] == list(bad.values())
    assert all(each["error"]["suggestion"] for each in errors)
    assert "Markdown fence" in errors[0]["error"]["message"]
    assert (good["id"], good["ok"]) == ("\ud800\u2028", True)


def test_points_are_on_the_screen_and_keys_follow_the_focus_or_the_last_click(desk, form):
    left, right = form("gtk3", "Left"), form("gtk3", "Right")
    for app, x in ((left, 0), (right, 600)):
        app("window move", x, 100)
        app("focus", 'textfield "Name"')
    right("focus-window")
    left("screenshot")
    execute(desk, action="type", text="focused")
    assert right.got("name", "focused")

    x, y = spot(left, 'textfield "Name"')
    assert execute(desk, action="click", x=x, y=y)["data"]["disturbed"] == []
    x, y = spot(right, "Pad", 300, 10)
    with Served(desk) as serve:
        serve.ok({"action": "move_mouse", "x": x, "y": y})
        serve.ok({"action": "type", "text": "clicked"})
        serve.ok({"action": "key", "keys": ["ctrl", "k"]})
    assert (left.last("name"), left.all("shortcut"), right.all("shortcut")) == ("clicked", [True], [])
    assert right.last("hover") == [300, 10]
    assert desk.tool("xdotool", "getactivewindow", "getwindowname") == "Right"

    execute(desk, action="click", x=200, y=92)  # the title bar
    assert desk.tool("xdotool", "getactivewindow", "getwindowname") == "Left"


def test_an_app_that_prints_leaves_the_stream_clean(desk):
    log = Log(desk.home / "noisy.log")
    entry = desk.home / ".local/share/applications/noisy.desktop"
    entry.parent.mkdir(parents=True, exist_ok=True)
    start = f"echo noise; echo noise >&2; exec {SYSTEM_PYTHON} {APPS}/form_gtk3.py {log.path}"
    entry.write_text(f'[Desktop Entry]\nType=Application\nName=Noisy\nExec=sh -c "{start}"\n')
    with Served(desk) as serve:
        desk.pids.append(serve.ok({"action": "launch", "app": "Noisy"})["pid"])
        assert "Mark" in json.dumps(serve.ok({"action": "menu_list"}))
        serve.ok({"action": "menu_click", "path": "File > Mark"})
    entry.unlink()
    assert log.got("menu")


def test_serve_outlasts_its_host_and_ends_on_an_interrupt(desk):
    serve = Served(desk)
    first = serve.ok({"action": "status"})["pid"]
    desk("stop")
    assert until(lambda: not desk("status")["running"])
    assert serve.ok({"action": "status"})["pid"] != first
    serve.process.send_signal(signal.SIGINT)
    assert (serve.process.wait(30), serve.process.communicate()) == (130, (b"", b""))


def test_exec_reads_standard_input_and_fails_in_json(desk):
    done = desk.raw("exec", "-", input='{"id": 7,\r\n"action": "click", "ref": "@e99999"}'.encode("utf-8-sig"))
    (reply,) = lines(done)
    assert (done.returncode, reply["id"], reply["error"]["code"]) == (1, 7, "STALE_REF")


def test_the_manual_s_commands(desk):
    manual = (Path(__file__).parents[2] / "docs/reference/adapters.md").read_text()
    script = "\n".join(re.findall(r"```sh\n(.*?)```", manual, re.S))
    environment = {"DESKHAND_DESKTOP": desk.name, "DESKHAND_SESSION": desk.session}
    environment["PATH"] = f"{Path(DESKHAND).parent}:{os.environ['PATH']}"
    done = subprocess.run(["sh", "-ec", script], env=os.environ | environment, capture_output=True, timeout=120)
    replies = lines(done)
    desk.pids.append(replies[0]["data"]["pid"])
    assert [each["ok"] for each in replies] == [True] * script.count('"action"')
    assert desk("get", "textfield", "--app", "mousepad", "--property", "value")["value"] == "Hello, 世界!"
