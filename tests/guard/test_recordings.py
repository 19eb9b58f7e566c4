"""The person's traces of an agent: Record in the panel, and `mcp --trace`."""

import os
from pathlib import Path

import pytest

from deskhand.tracing.format import read
from tests.guard.test_first_use import APP, mcp
from tests.support.desk import until


def recordings(screen):
    return sorted(screen.own.glob("state/traces/recorded-*/*.jsonl"), key=lambda path: path.name)


def steps(path):
    """Each with the command that it ran within. A script's closing snapshot is left out: a quick one needs none."""
    found = read(path).steps
    commands = {step.number: step.command for step in found}
    return [(commands.get(it.within), it.command) for it in found if not (it.within and it.command == "snapshot")]


def test_record_follows_one_agent_over_all_its_sessions(screen):
    screen.set_policy(f'allow = ["{APP}"]')
    form, name = screen.form(), screen("status")["caller"]["name"]
    earlier = recordings(screen)
    screen("panel")
    screen.tool("xdotool", "windowmove", "--sync", screen.window("deskhand")[2:], 570, 30)
    screen.press(f"Record {name}")
    screen.find(f"Stop Recording {name}")
    screen("snapshot", "--window", form.window)
    screen.session += "-second"
    own = Path(screen("trace", "start")["path"])
    screen("run", f"desktop.set_value('textfield \"Name\"', 'Zoë', window={form.window!r})")
    screen("trace", "stop")
    screen("list-windows")
    with screen.as_agent("other.py"):
        screen.code("list-apps", "--timeout", 0)
    screen.answer("Don't Allow")
    assert until(lambda: f"Filled in a field in {APP}" in screen.words())
    assert f"pid {os.getpid()}" in screen.words() and "Stop key: hold Escape" in screen.words()

    screen.press(f"Stop Recording {name}")
    (file,) = {*recordings(screen)} - {*earlier}
    assert until(lambda: read(file).end)
    screen("list-apps")
    assert steps(own) == [(None, "run"), ("run", "set-value")]
    assert steps(file) == [(None, "snapshot"), *steps(own), (None, "list-windows")]
    for trace in map(read, (file, own)):
        (step,) = [each for each in trace.steps if each.command == "set-value"]
        assert {step.before, step.after} <= trace.pictures.keys()
    assert {str(file), str(own)} <= {each["path"] for each in screen("trace", "list")["traces"]}


@pytest.mark.slow
def test_the_panel_opens_a_recording_s_page(screen, tmp_path):
    (tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    (tmp_path / "xdg-open").chmod(0o755)
    with mcp(screen, "--trace") as agent:
        agent("run", code="desktop.list_apps()")
    screen.kill("deskhand.host")
    screen.kill("deskhand.ui")
    screen("panel", env=screen.environment | {"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    screen.press(f"Show Recording {screen('status')['caller']['name']}")
    page = recordings(screen)[-1].with_suffix(".trace.html")
    assert until(lambda: (tmp_path / "opened").exists() and str(page) in (tmp_path / "opened").read_text(), 30)
    assert "list-apps" in page.read_text()


@pytest.mark.slow
def test_the_panel_marks_an_agent_that_is_connected_with_trace(screen):
    name = screen("status")["caller"]["name"]
    screen("panel")
    with mcp(screen, "--trace") as agent:
        agent("run", code="desktop.list_apps()")
        assert until(lambda: "being recorded" in screen.words())
        assert f"Record {name}" not in screen.words()
    screen.find(f"Record {name}")
    assert "being recorded" not in screen.words()


def test_a_server_with_trace_records_an_agent_that_can_neither_stop_nor_spoil_that(screen):
    screen.set_policy(f'allow = ["{APP}"]')
    screen.form()
    with mcp(screen, "--trace") as agent:
        agent("look", app=APP)
        file = recordings(screen)[-1]
        agent("run", code="desktop.call('trace start'); desktop.call('trace stop')", session="other")
        spoiled = agent.raw("run", code=f"desktop.call('trace show', output={str(file)!r})")
        assert "POLICY_DENIED" in spoiled.content[0].text
        agent("look", app=APP, session="third")
    assert until(lambda: read(file).end)
    assert [command for *_, command in steps(file)] == ["snapshot", "run", "run", "snapshot"]
    with screen.as_agent("terminal.py"):
        assert screen("trace", "show")["path"] == str(file.with_suffix(".trace.html"))
