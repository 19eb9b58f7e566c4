"""Over MCP: calls that outlast a client's patience, and chats that share a server."""

import re
import sys
import time

import pytest

from deskhand.fronts.mcp.chats import Chats
from deskhand.model import DeskhandError
from tests.support.desk import until
from tests.support.mcp import Agent, connected, server

# The real server, but for how long it lets a tool call take.
HASTY = "from deskhand.fronts import cli; from deskhand.fronts.mcp import calls; calls.SECONDS = 1.5; cli.main()"
HELD = "app = desktop.app('pid:{}')\napp.check('Paid')\napp.wait(text='go on', timeout=100_000)\napp.click('Press')"


@pytest.fixture(scope="module")
def hasty(shared_desk):
    parameters = server(shared_desk)
    with connected(parameters | {"command": sys.executable, "args": ["-c", HASTY, *parameters["args"]]}) as agent:
        yield lambda: Agent(agent.portal, agent.client)


def text(result):
    return result.content[0].text


def finished(chat, tool, **arguments):
    result = chat.raw(tool, **arguments)
    while "STILL RUNNING" in text(result):
        result = chat.raw("run", code="")
    return result


def held(chat, app, more=""):
    """Start a script that waits, after its first action, for the test's word."""
    first = chat("run", code=HELD.format(app.pid) + more)
    assert first.startswith("STILL RUNNING") and 'call run with code ""' in first
    assert until(lambda: "line 2: check 'Paid': confirmed" in chat("run", code=""), 60)


def test_a_long_script_goes_on_and_the_next_call_gets_the_rest(hasty, form):
    chat, app = hasty(), form()
    held(chat, app, "\nprint('the end')")
    assert app.all("paid") == [True] and not app.all("pressed")
    app("type", 'textfield "Name"', "go on")
    rest = finished(chat, "run", code="")
    assert not rest.is_error and "the end\n2 actions: " in text(rest) and app.got("pressed", 1)


def test_a_script_sent_again_is_not_run_twice_and_a_late_failure_is_told(hasty, form):
    chat, app = hasty(), form()
    held(chat, app, "\n1 / 0")
    again = chat.raw("run", code=HELD.format(app.pid))
    assert again.is_error and re.search("this run was not carried out.*STILL RUNNING", text(again), re.S)
    app("type", 'textfield "Name"', "go on")
    rest = finished(chat, "look")
    assert rest.is_error and "SCRIPT_ERROR: line 5" in text(rest) and "line 4: click 'Press'" in text(rest)
    assert text(finished(chat, "run", code="1 + 1")).endswith("2") and app.all("pressed") == [1]


def test_reset_stops_only_its_own_chat_s_script_and_says_which_steps_ran(hasty, form):
    chat, other, app = hasty(), hasty(), form()
    held(chat, app)
    assert not finished(other, "run", code="1").is_error and not finished(other, "reset").is_error
    assert "STILL RUNNING" in chat("run", code="")
    assert re.match(r"STOPPED.*line 2: check 'Paid': confirmed", chat("reset"), re.S)
    finished(chat, "run", code="")  # on a busy machine, the reset itself goes on
    app("type", 'textfield "Name"', "go on")
    assert "NameError" in text(finished(chat, "run", code="app")) and not app.all("pressed")


def test_two_chats_on_one_server_share_no_names_refs_or_diffs(hasty, form):
    first, second, app = hasty(), hasty(), form()
    snapshot = f"desktop.snapshot(window={app.window!r})"
    press = re.search(r'(@e\d+) button "Press"', text(finished(first, "run", code=f"x = 1\n{snapshot}")))[1]
    click = f"{snapshot}\ndesktop.click({press!r})"
    for tool, arguments in (("run", {"code": click}), ("look", {"target": press}), ("reset", {})):
        assert re.match("INVALID_ARGS.*Give the `session`", text(second.raw(tool, **arguments)), re.S)
    assert "NameError" in text(finished(second, "run", code="x"))
    assert 'button "Press"' in text(finished(second, "run", code=snapshot))
    assert first.session != second.session and not finished(second, "reset").is_error
    assert text(finished(first, "run", code="x")) == "1" and not app.all("pressed")
    assert not finished(first, "run", code=f"desktop.click({press!r})").is_error and app.got("pressed", 1)
    assert "has ended, or never was" in text(first.raw("run", code="x", session="chat-00000000"))


@pytest.mark.parametrize(("mode", "flags"), [("legacy", []), ("auto", ["--session", "fixed"])])
def test_an_earlier_revision_or_a_session_on_the_command_line_needs_no_handle(shared_desk, mode, flags):
    with connected(server(shared_desk, *flags), mode=mode) as agent:
        agent("run", code="x = 41")
        assert agent("run", code="x + 1") == "42" and not agent.session


def test_a_model_that_never_passes_its_session_back_does_not_push_out_those_in_use():
    chats = Chats()
    used, busy = chats.begin("look", {}), chats.begin("run", {})
    chats.resume(used)
    dropped = [chats.begin("look", {}) and chats.drop_spare({busy}) for _ in range(300)]
    assert len(set(dropped) - {None}) == 202 and not {used, busy} & set(dropped)
    with pytest.raises(DeskhandError, match="has ended"):
        chats.resume(dropped[-1])


def test_progress_does_not_come_with_each_of_many_quick_steps(shared_desk):
    heard = []

    async def listen(progress, total, message):
        heard.append(progress)

    with connected(server(shared_desk, "--tools", "all")) as agent:
        steps, began = [{"command": "wait", "args": {"ms": 1}}] * 200, time.monotonic()
        result = agent.portal.call(lambda: agent.client.call_tool("batch", {"steps": steps}, progress_callback=listen))
    assert "200 done" in text(result) and len(heard) <= time.monotonic() - began


@pytest.mark.slow
def test_a_client_that_gives_up_after_50_s_gets_all_of_a_longer_script(shared_desk, form):
    app = form()
    code = f"app = desktop.app('pid:{app.pid}')\napp.check('Paid')\nsleep(55_000)\napp.click('Press')"
    with connected(server(shared_desk), read_timeout_seconds=50) as agent:
        assert re.match(r"STILL RUNNING.*check 'Paid': confirmed", agent("run", code=code), re.S)
        assert "2 actions" in agent("run", code="") and app.got("pressed", 1)
