"""What a trace holds of real work, and what it must never hold."""

import base64
import io
import json
import os
import re
import signal
import stat
from pathlib import Path

import psutil
import pytest
from PIL import Image

from deskhand import Desktop
from tests.support.forms import Form
from tests.support.mcp import connected, server
from tests.support.serving import Served, spot
from tests.support.traces import entries, replay

PASSWORD = 'h0rse "bättery"'


def test_steps_of_commands_scripts_batches_and_the_library(desk, form, tmp_path):
    app = form()
    press = app.ref('button "Press"')
    path = desk("trace", "start")["path"]
    desk.fails("INVALID_ARGS", "trace", "start")
    desk("set-value", app.ref('textfield "Name"'), "Zoë")
    desk("run", f"desktop.find('checkbox \"Paid\"').check()\ndesktop.press({press!r})")
    desk.data("batch", json.dumps([{"command": "click", "args": {"target": '"Nothing"', "timeout": 0}}]))
    with Desktop(desk.name, session=desk.session) as desktop:
        desktop.uncheck("Paid")
    with Desktop(desk.name, session="another") as desktop:
        desktop.check("Paid", window=app.window)
    assert desk("trace", "stop") == {"path": path, "stopped": True}
    desk("click", press)

    steps = sorted(entries(path, "step"), key=lambda step: step["number"])
    script, batch = (next(step["number"] for step in steps if step["command"] == name) for name in ("run", "batch"))
    acts = [step for step in steps if "target" in step.get("arguments", {}) and step["command"] != "snapshot"]
    assert [(step["command"], step["arguments"]["target"], step.get("within")) for step in acts] == [
        ("set-value", 'textfield "Name"', None),
        ("check", 'checkbox "Paid"', script),
        ("click", 'button "Press"', script),
        ("click", '"Nothing"', batch),
        ("uncheck", "Paid", None),
    ]
    first = acts[0]
    assert (first["effect"], first["route"], first["window"]["title"]) == ("confirmed", "background", "Form gtk3")
    assert 'value="Zoë"' in first["text"] and 0 < first["ms"] <= acts[1]["at"] - first["at"]
    assert acts[3]["error"]["code"] == "ELEMENT_NOT_FOUND"
    pictures = {each["id"]: Image.open(io.BytesIO(base64.b64decode(each["webp"]))) for each in entries(path, "picture")}
    assert len(pictures) == len(entries(path, "picture"))
    assert first["before"] != first["after"] and list(pictures[first["after"]].size) == first["window"]["size"]
    assert (
        dict(zip(("x", "y", "width", "height"), first["box"], strict=True))
        == app("get", "Name", "--property", "bounds")["value"]
    )
    assert [end["why"] for end in entries(path, "end")] == ["stopped"]
    assert stat.S_IMODE(os.stat(path).st_mode) == 0o600

    app.close()
    again = form()
    done = replay(desk("trace", "export")["script"], desk, tmp_path)
    assert done.returncode == 0, done.stderr
    assert again.got("name", "Zoë") and again.got("pressed", 1) and again.got("paid", False)


@pytest.mark.slow
def test_steps_over_mcp_and_of_a_vendors_actions(desk, form):
    app = form()
    with connected(server(desk)) as agent:
        agent("run", code='desktop.call("trace start")')
        agent("run", code=f"desktop.app(window={app.window!r}).find('Paid').check()")
        assert """.check('checkbox "Paid"')""" in agent("run", code='desktop.call("trace export")')
    desk("trace", "start")
    with Served(desk, "--adapter", "anthropic") as served:
        served({"action": "screenshot"})
        served({"action": "left_click", "coordinate": spot(app, 'button "Press"')})
        served({"action": "left_click", "coordinate": spot(app, 'textfield "Password"')})
        served({"action": "type", "text": PASSWORD})
    assert app.got("password", PASSWORD)
    script = desk("trace", "export")["script"]
    assert re.search(r"click\('button \"Press\"'.*window_resize.*click\(\"\d+,\d+\".*type\(step_\d+_text", script, re.S)


def test_a_password_is_in_no_trace_page_or_script(desk, form, tmp_path):
    app, field = form(), 'textfield "Password"'
    path = desk("trace", "start")["path"]
    desk.fails("ELEMENT_NOT_FOUND", "type", 'textfield "Passwort"', PASSWORD, "--timeout", 0)
    desk.fails("INVALID_ARGS", "press", "h0rse")
    desk("focus", field)
    desk("press", "h 0 r s e")
    assert app.got("password", "h0rse")
    desk.fails("SCRIPT_ERROR", "run", f"desktop.set_value({field!r}, {PASSWORD!r})\nassert not {PASSWORD!r}")
    assert app.got("password", PASSWORD)
    desk("set-value", "Name", PASSWORD)  # as an app does that reveals it
    assert "h0rse" in desk.text("snapshot")
    desk("set-value", "Name", "plain")
    desk("press", "ctrl+a Right")
    desk("type", "Name", "\tsecond h0rse")
    desk("trace", "stop")

    script = desk("trace", "export")["script"]
    page = Path(desk("trace", "show", "-o", tmp_path / "page.html")["path"]).read_text()
    for text in (Path(path).read_text(), page, script):
        assert "h0rse" not in text and "h 0 r" not in text
        assert "plain" in text and "ctrl+a Right" in text
    assert "KeyError: 'STEP_4_KEYS'" in replay(script, desk, tmp_path).stderr


def test_a_step_has_its_log_unless_its_text_is_withheld(desk, form):
    form()("snapshot")
    path = desk("trace", "start")["path"]
    desk.fails("ELEMENT_NOT_FOUND", "click", "Missing", "--timeout", 1500, "--verbose")
    assert json.loads(desk.raw("--json", "type", "Missing", PASSWORD, "--timeout", 1500).stdout)["error"]["log"]
    clicked, typed = entries(path, "step")
    assert "waited" in clicked["log"][-1] and "verbose" not in clicked["arguments"]
    assert typed["withheld"] == ["text"] and "log" not in typed


@pytest.mark.slow
def test_a_withheld_password_is_replayed_from_the_environment(desk, tmp_path):
    desk("trace", "start")
    app = Form(desk, "gtk3")
    app("type", "Password", PASSWORD)
    app.close()
    app.forget()
    done = replay(desk("trace", "export")["script"], desk, tmp_path, STEP_2_TEXT="another")
    assert app.got("password", "another"), done.stderr


@pytest.mark.slow
def test_a_trace_opens_after_its_host_was_killed_and_its_desktop_has_gone(new_desk, tmp_path):
    desk = new_desk()
    path = desk("trace", "start", tmp_path / "work.jsonl")["path"]
    desk("launch", "mousepad")
    desk("type", "textfield", "kept")
    host = psutil.Process(desk("status")["pid"])
    host.send_signal(signal.SIGKILL)
    desk.stop()
    desk.home = tmp_path  # its own has gone
    with open(path, "a") as file:
        file.write('{"picture":{"id":"cut sh')

    assert desk("trace", "stop") == {"path": path, "stopped": False}
    shown = desk("trace", "show")
    assert (shown["path"], shown["steps"]) == (str(tmp_path / "work.trace.html"), 2)
    assert shown["notes"] == ["this trace has no end: it is still recording, or was cut off"]
    assert 'mousepad.type("textfield", "kept")' in desk.text("trace", "export", path)
    desk.fails("INVALID_ARGS", "trace", "export", "-o", path)


def test_a_trace_keeps_to_its_size_and_says_so(desk, tmp_path):
    path = Path(desk("trace", "start", tmp_path / "small.jsonl", "--max-mb", 1)["path"])
    with Desktop(desk.name, session=desk.session) as desktop:
        replies = [desktop.clipboard_set(f"{number} " + "x" * 300_000) for number in range(5)]
    assert [("its limit" in reply.get("notice", "")) for reply in replies] == [False, False, False, True, False]
    assert path.stat().st_size <= 1_000_000
    assert len(entries(path, "step")) == 3
    assert "later steps are not in it" in desk.text("trace", "export")
    desk.fails("INVALID_ARGS", "trace", "start", path)


def test_a_trace_that_cannot_be_written_does_not_fail_the_work(desk, tmp_path):
    os.remove(desk("trace", "start", tmp_path / "gone.jsonl")["path"])
    assert "could not be written" in desk("list-windows")["notice"]
    assert "notice" not in desk("list-windows")


def test_a_confined_front_has_its_own_traces_and_no_other_file(desk, tmp_path):
    other = desk("trace", "start", tmp_path / "other.jsonl")["path"]
    desk("trace", "stop")
    with Served(desk) as served:
        for request in (
            {"action": "trace_start", "path": str(tmp_path / "new")},
            {"action": "trace_show", "trace": other},
        ):
            assert served(request)["error"]["code"] == "POLICY_DENIED"
        path = served({"action": "trace_start"})["data"]["path"]
        served({"action": "list_windows"})
        assert served({"action": "trace_show", "trace": path})["data"]["steps"] == 1
        refused = served({"action": "trace_export", "output": str(tmp_path / "out.py")})
        assert refused["error"]["code"] == "POLICY_DENIED"
    assert [each.name for each in tmp_path.iterdir()] == ["other.jsonl"]
