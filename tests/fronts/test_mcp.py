"""`deskhand mcp`, through the official clients."""

import asyncio
import base64
import io
import json
import os
import random
import subprocess
from pathlib import Path

import pytest
from mcp.shared.exceptions import MCPError
from mcp_types.version import KNOWN_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS
from PIL import Image

from deskhand.engine.observe.screenshots import encode
from deskhand.engine.result import Result
from deskhand.fronts.mcp import login
from deskhand.fronts.mcp.content import content
from deskhand.model.errors import DeskhandError
from tests.support.desk import DESKHAND, until
from tests.support.forms import fresh
from tests.support.mcp import connected, server

TYPESCRIPT = Path(__file__).with_name("typescript") / "client.js"


@pytest.fixture(scope="module")
def editor(shared_desk):
    """Mousepad on a file: the file, and the app's name."""
    (file := fresh(shared_desk, "mcp") / "revision.txt").touch()
    pid = shared_desk.launch("mousepad", file)["pid"]
    yield file, f"pid:{pid}"
    shared_desk.end([pid])


@pytest.fixture(scope="module")
def agent(shared_desk):
    with connected(server(shared_desk, "--tools", "all")) as client:
        yield client


def saving(app, text):
    return f"app = desktop.app({app!r})\napp.set_value('textfield', {text!r})\napp.menu('File > Save')"


def node(*arguments):
    done = subprocess.run(["node", TYPESCRIPT, *map(json.dumps, arguments)], capture_output=True, timeout=120)
    assert done.returncode == 0, f"`make test` installs the client. {done.stderr.decode()}"
    return json.loads(done.stdout)


@pytest.mark.parametrize("revision", KNOWN_PROTOCOL_VERSIONS)
def test_the_python_client_saves_a_file(shared_desk, editor, revision, monkeypatch):
    file, app = editor
    modern = revision in MODERN_PROTOCOL_VERSIONS
    if not modern:  # the client has no setting for the revision that it offers
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", revision)
    with connected(server(shared_desk), mode="auto" if modern else "legacy") as agent:
        assert agent.client.protocol_version == revision
        assert "`look`" in agent.client.instructions and len(agent.client.instructions) <= 2048
        listed = agent.tools()
        assert [tool.name for tool in listed.tools] == ["run", "look", "reset"]
        assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) < 3000
        assert all(len(tool.description) <= 2048 for tool in listed.tools)
        seen = agent.raw("look", app=app, screenshot=True)
        assert "textfield" in seen.content[0].text and seen.structured_content is None
        assert Image.open(io.BytesIO(base64.b64decode(seen.content[1].data))).width > 100
        agent("run", code=saving(app, f"Python é {revision}"))
    assert until(lambda: file.read_text() == f"Python é {revision}")


@pytest.mark.slow
def test_the_typescript_client_saves_a_file_in_every_revision(shared_desk, editor):
    file, app = editor
    for revision in [*node(), *MODERN_PROTOCOL_VERSIONS]:
        calls = [
            {"name": "look", "arguments": {"app": app, "screenshot": True, "session": "typescript"}},
            {"name": "run", "arguments": {"code": saving(app, text := f"TypeScript é {revision}")}},
        ]
        modern = revision in MODERN_PROTOCOL_VERSIONS
        said = node({"server": server(shared_desk), "revision": revision, "modern": modern, "calls": calls})
        # The client also offers a draft from before the first release, and is then given a released revision.
        assert said["revision"] in ([revision] if revision in KNOWN_PROTOCOL_VERSIONS else KNOWN_PROTOCOL_VERSIONS)
        assert "`look`" in said["instructions"]
        assert [part["type"] for part in said["results"][0]["content"]] == ["text", "image"]
        assert until(lambda text=text: file.read_text() == text), said["results"]


def test_every_tool_has_a_plain_schema_and_none_manages_the_host(agent):
    tools = {tool.name: tool.input_schema for tool in agent.tools().tools}
    assert {"run", "click", "is", "window_move", "batch", "status"} <= tools.keys()
    assert not {"stop", "setup", "mcp", "skill", "connect", "desktop_start", "session_prune"} & tools.keys()
    for schema in tools.values():
        assert schema["type"] == "object" and not {"desktop", "policy", "files"} & schema["properties"].keys()
        for field in schema["properties"].values():
            assert field.keys() <= {"type", "description", "enum", "items"} and isinstance(field["type"], str)


def test_doctor_works_from_inside_the_host(agent):
    report = agent("doctor")
    assert report.count("ok ") > 1 and "FAIL" not in report


def test_points_and_lists_may_come_as_json_inside_a_string(agent, form):
    app = form()
    x, y = app("get", 'button "Press"', "--property", "center")["value"].values()
    for point in (json.dumps([x, y]), json.dumps({"x": x, "y": y}), [x, y]):
        agent("click", target=point, window=app.window)
    assert app.got("pressed", 3)
    agent("window_move", position="[120, 90]", window=app.window)
    assert " at 120,90 " in app.text("list-windows", "--app", f"pid:{app.pid}")


def test_calls_sent_without_waiting_happen_in_order(agent, form):
    app = form()

    async def type_all():
        field = {"target": 'textfield "Name"', "window": app.window, "session": "ordered"}
        await asyncio.gather(*(agent.client.call_tool("type", field | {"text": each}) for each in "12345"))

    agent.portal.call(type_all)
    assert app.got("name", "12345")


def test_a_long_call_reports_progress_and_can_be_cancelled(agent, form):
    app = form()
    code = f"app = desktop.app('pid:{app.pid}')\napp.check('Paid')\nsleep(3_000_000)\napp.click('Press')"
    heard = []

    async def listen(progress, total, message):
        heard.append(message)

    running = agent.portal.start_task_soon(
        lambda: agent.client.call_tool("run", {"code": code, "session": "long"}, progress_callback=listen)
    )
    assert until(lambda: sum("line 2: check" in message for message in heard) > 1)  # the step, then a heartbeat
    running.cancel()
    assert agent("run", code="'free again'", session="long").endswith("'free again'")
    assert app.all("paid") == [True] and not app.all("pressed")


@pytest.mark.parametrize(
    ("tool", "arguments", "start"),
    [
        ("run", {}, "INVALID_ARGS: run needs code"),
        ("run", {"code": "1", "files": "/"}, "INVALID_ARGS: run takes no files"),
        ("look", {"desktop": "other"}, "INVALID_ARGS: look takes no desktop"),
        ("look", {"screenshot": "perhaps"}, "INVALID_ARGS"),
        ("look", {"app": "no such app"}, "APP_NOT_FOUND"),
        ("launch", {"app": "true"}, "POLICY_DENIED"),
        ("run", {"code": "print('{\"jsonrpc\": 1}')\n1 / 0"}, "SCRIPT_ERROR: line 2"),
    ],
)
def test_a_bad_call_is_an_error_result(agent, tool, arguments, start):
    result = agent.raw(tool, **arguments)
    assert result.is_error and result.content[0].text.startswith(start)


def test_an_unknown_tool_is_an_error_of_the_protocol(agent):
    with pytest.raises(MCPError, match="there is no tool") as caught:
        agent.raw("stop")
    assert caught.value.code == -32602


def test_no_tool_that_writes_a_file_is_called_read_only(agent):
    reading = {tool.name for tool in agent.tools().tools if tool.annotations.read_only_hint}
    assert reading >= {"look", "snapshot", "read"} and not reading & {"screenshot", "zoom", "clipboard_get"}


def test_the_stream_holds_only_the_protocol_whatever_prints(desk):
    applications = desk.home / ".local/share/applications"
    applications.mkdir(parents=True, exist_ok=True)
    noisy = f"sh -c 'echo noise; echo noise >&2; touch {desk.home}/printed'"
    (applications / "noisy.desktop").write_text(f"[Desktop Entry]\nName=Noisy\nExec={noisy}\n")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
    code = "import sys\nprint('noise', file=sys.stderr)\ndesktop.launch('noisy', wait=False)\nprint('noise')"
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "run", "arguments": {"code": code}}},
    ]
    with subprocess.Popen(desk.argv("mcp"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(*(json.dumps({"jsonrpc": "2.0"} | each) for each in messages), sep="\n", file=process.stdin, flush=True)
        replies = [json.loads(process.stdout.readline()) for _ in range(2)]
        assert until((desk.home / "printed").exists)
        assert process.communicate()[0] == "" and process.returncode == 0
    assert replies[1]["result"]["content"][0]["text"].startswith("noise\nnoise\n")


def test_with_a_bare_environment_it_finds_the_desktop_that_its_client_runs_on(new_desk, tmp_path):
    desk = new_desk()
    (file := desk.home / "found.txt").touch()
    desk.launch("mousepad", file)
    # Reached by its DISPLAY, the desktop counts as a person's, and nobody is there to answer a prompt.
    (tmp_path / "policy.toml").write_text('approval = "allow-all"')
    own = os.environ | {"DESKHAND_HOME": str(tmp_path), "DISPLAY": desk.environment["DISPLAY"]}
    bare = " ".join(f"{name}='{own[name]}'" for name in ("HOME", "PATH", "DESKHAND_HOME"))
    # The shell stands for a client on that desktop.
    client = {"command": "sh", "args": ["-c", f"env -i {bare} {DESKHAND} mcp; exit"], "env": desk.environment}
    try:
        with connected(client) as agent:
            assert "found.txt" in agent("look")
    finally:
        subprocess.run([DESKHAND, "stop"], env=own, check=True)


def test_it_takes_the_only_login_session_and_never_guesses_among_several():
    first, second = ({"DISPLAY": f":{n}", "XDG_SESSION_ID": str(n), "XDG_SESSION_TYPE": "x11"} for n in (1, 2))
    no_login = {"DISPLAY": ":9"}
    assert login.choose([{}], [no_login, first, first | {"DISPLAY": ":1.0"}])["XDG_SESSION_ID"] == "1"
    assert login.choose([{}], [no_login]) == {}
    with pytest.raises(DeskhandError, match=r"DISPLAY_UNAVAILABLE.*:1, :2"):
        login.choose([{}], [first, second])


def test_pictures_of_noise_fit_one_result_at_their_own_size():
    noise = Image.frombytes("RGB", (1280, 800), random.Random(1).randbytes(1280 * 800 * 3))
    result = content(Result({}, "", [encode(noise, noise.size, None, None, None)] * 2))
    assert len(result.model_dump_json()) < 1_000_000
    assert [Image.open(io.BytesIO(base64.b64decode(each.data))).size for each in result.content[1:]] == [noise.size] * 2
