"""Each limit in docs/reference/limits.md: past it comes a quick refusal, under a cap on the host's memory and time."""

import json
import resource
from pathlib import Path

import psutil
import pytest
from PIL import Image

from deskhand import Code, DeskhandError, Desktop, desktops
from tests.support.serving import Served

PAGE = (Path(__file__).parents[2] / "docs/reference/limits.md").read_text()
MILLION = 1_000_000


@pytest.fixture
def capped(desk):
    """A host that dies if it takes 600 MB more, or a minute of the processor."""
    desk("list-windows")
    host = psutil.Process(desk("status")["pid"])
    host.rlimit(resource.RLIMIT_DATA, (host.memory_info().data + (600 << 20),) * 2)
    host.rlimit(resource.RLIMIT_CPU, (int(sum(host.cpu_times()[:2])) + 60,) * 2)
    with Desktop(desk.name) as desktop:
        yield desktop
    survived = desk("status")["pid"] == host.pid
    desk("stop")
    assert survived


def refusal(desktop, command, **arguments):
    with pytest.raises(DeskhandError) as raised:
        desktop.call(command, **arguments)
    return raised.value


def test_what_is_past_a_limit_is_refused_and_what_is_at_it_is_not(desk, capped, tmp_path):
    Image.new("1", (8193, 8192)).save(tmp_path / "large.png")
    step = {"command": "version"}
    past = [
        ("64 MB", "type", {"text": "x" * (64 << 20)}),
        ("1,000,000", "type", {"text": "x" * 30 * MILLION}),
        ("1,000,000", "set-value", {"target": "a", "value": "x" * (MILLION + 1)}),
        ("1,000,000", "snapshot", {"window": "x" * (MILLION + 1)}),
        ("1,000,000", "launch", {"app": "true", "args": ["x" * 2000] * 501}),
        ("1,000,000", "run", {"code": "#" * (MILLION + 1)}),
        ("1,000", "batch", {"steps": [step] * 1001}),
        ("1,000", "batch", {"steps": json.dumps([step] * 1001)}),
        ("1,000", "drag", {"targets": json.dumps(["1,1"] * 1001)}),
        ("1,000", "press", {"keys": "a " * 1001}),
        ("1,000", "press", {"keys": "a b", "repeat": 501}),
        ("20,000", "click", {"target": "x" * 20_001}),
        ("32", "click", {"target": " > ".join(["group"] * 33)}),
        ("67,108,864", "clipboard-set", {"image": tmp_path / "large.png"}),
        ("128 MB", "run", {"code": "x = 'a' * 10**10"}),
        ("1,000,000", "run", {"code": "while True: print('a' * 10000)"}),
    ]
    for figure, command, arguments in past:
        error = refusal(capped, command, **arguments)
        assert (command, error.code) == (command, Code.LIMIT_EXCEEDED), error.message[:300]
        assert figure in error.message and figure in PAGE
    assert capped.call("run", code="#" * (MILLION - 2) + "\n1")["value"] == 1
    assert len(capped.call("batch", steps=[step] * 1000)["results"]) == 1000
    deep = " > ".join(["group"] * 32)
    assert refusal(capped, "click", target=deep, app="pid:1").code is Code.APP_NOT_FOUND

    with Served(desk) as served:
        served.process.stdin.write(b"[" * 100_000 + b"\n")
        served.process.stdin.flush()
        assert json.loads(served.process.stdout.readline())["error"]["code"] == "LIMIT_EXCEEDED"


@pytest.mark.slow
def test_named_sessions_are_limited_and_can_be_ended(desk, capped):
    errors = []
    for number in range(1001):
        try:
            capped.call("version", session=f"many-{number}")
        except DeskhandError as error:
            errors.append(error)
    assert number == 1000 and {error.code for error in errors} == {Code.LIMIT_EXCEEDED} and len(errors) < 200
    desk.session = None
    desk("session", "prune", "--ttl-secs", 0)
    assert capped.call("version", session="one-more")


def test_desktops_are_limited(desk, monkeypatch):
    assert f"{desktops.MOST:,}" in PAGE
    monkeypatch.setattr(desktops, "MOST", len(desktops.running()))
    with pytest.raises(DeskhandError, match="LIMIT_EXCEEDED"):
        desktops.start("one-too-many")
    assert desktops.start(desk.name) == desk.desktop
