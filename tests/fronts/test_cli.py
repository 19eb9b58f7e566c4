"""The command line: its forms, its errors, and what derives from the declarations."""

import json
import os
import re
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest

from deskhand import commands
from deskhand.host.command_line import CommandLine
from deskhand.model.geometry import Point
from deskhand.registry.completion import completion_script
from deskhand.registry.help import explain, for_scripts, reference
from tests.support.desk import DESKHAND
from tests.support.marks import slow

ROOT = Path(__file__).parents[2]


def request(*argv):
    line = CommandLine(argv, Path())
    line.parse()
    return line.request()


def test_options_go_before_or_after_the_name():
    before, after = request("--app", "click", "tree", "-i"), request("snapshot", "-i", "--app=click")
    assert before == after
    assert (before.command.name, before.options.app, before.arguments["interactive_only"]) == (
        "snapshot",
        "click",
        True,
    )


def test_positional_arguments():
    assert request("type", "hello").arguments["text"] == "hello"
    assert request("type", "@e1", "--", "--json").arguments["text"] == "--json"
    assert request("click", "-100,20").arguments["target"] == Point(-100, 20)
    assert request("launch", "gedit", "--", "-s", "a b").arguments["args"] == ["-s", "a b"]
    assert request("window", "--app", "x", "move", "-5", "10").arguments["position"] == ["-5", "10"]


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["snapshoot"], "snapshot"),
        (["window", "shake"], "window move"),
        (["click"], "click TARGET"),
        (["click", "button", "Save"], "Quote"),
        (["click", 'button "Save'], "selector"),
        (["click", "@e1", "--count", "many"], "help click"),
        (["snapshot", "--tier", "ax"], "help snapshot"),
    ],
)
def test_a_bad_command_line_is_status_2_with_a_next_step(desk, words, hint):
    desk("list-windows")
    text, as_json = desk.raw(*words), desk.raw(*words, env=os.environ | {"DESKHAND_FORMAT": "json"})
    assert (text.returncode, text.stdout, as_json.returncode) == (2, b"", 2)
    assert text.stderr.startswith(b"INVALID_ARGS: ")
    assert hint in json.loads(as_json.stdout)["error"]["suggestion"]


def test_the_envelope(desk):
    assert (
        desk.raw("--json", "list-windows").stdout
        == b'{"version":"1.0","ok":true,"command":"list-windows","data":{"windows":[]}}\n'
    )
    failed = desk.raw("key", "a", "--pretty")
    answer = json.loads(failed.stdout)
    assert (failed.returncode, answer["ok"], answer["command"]) == (1, False, "press")
    assert list(answer["error"]) == ["code", "message", "suggestion", "log", "delivered"]


def test_no_display_is_an_error_with_a_next_step(tmp_path):
    environment = os.environ | {"DISPLAY": "not a display", "DESKHAND_HOME": str(tmp_path)}
    (tmp_path / "policy.toml").write_text('approval = "allow-all"\n')
    try:
        for words, hint in [(["snapshot"], b"unset DISPLAY"), (["--desktop", "absent", "snapshot"], b"desktop start")]:
            done = subprocess.run([DESKHAND, *words], env=environment, capture_output=True)
            assert (done.returncode, done.stderr[:20]) == (1, b"DISPLAY_UNAVAILABLE:")
            assert hint in done.stderr
    finally:
        subprocess.run([DESKHAND, "stop"], env=environment, capture_output=True)


def test_with_a_host_running_the_client_imports_next_to_nothing(desk):
    desk("list-windows")

    def imported(*argv):
        said = subprocess.run([sys.executable, "-X", "importtime", *argv], capture_output=True, text=True).stderr
        return set(re.findall(r"\| +([\w.]+)$", said, re.MULTILINE))

    extra = imported("-c", "from deskhand.fronts.cli import main; main()", *desk.argv("list-windows")[1:]) - imported(
        "-c", ""
    )
    assert {name for name in extra if not name.startswith("deskhand")} <= {"_socket", "zlib"}
    assert "deskhand.fronts.cli" in extra


def test_doctor_and_smoke_try_each_part(desk, form):
    form()
    assert desk("doctor")["healthy"]
    assert [check["part"] for check in desk("smoke")["checks"] if check["ok"]] == [
        "windows",
        "tree",
        "screenshot",
        "input",
    ]
    broken = desk.data("doctor", env=os.environ | {"PATH": "/nonexistent"})
    assert not broken["healthy"]
    assert "xvfb" in broken["checks"][0]["fix"]
    done = desk.raw("doctor", env=os.environ | {"PATH": "/nonexistent"})
    assert done.returncode == 1 and done.stdout.startswith(b"FAIL ")


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_help_lists_only_what_the_platform_has(monkeypatch, platform):
    commands.commands()
    monkeypatch.setattr("deskhand.registry.declaration.sys", types.SimpleNamespace(platform=platform))
    for text in (explain(""), for_scripts("").replace("_", "-"), completion_script("bash")):
        assert "clipboard-get" in text
        assert {word in text for word in ("dock", "shortcuts", "apple-event")} == {platform == "darwin"}
    assert ("desktop start" in explain(""), "signing" in explain("")) == (platform == "linux", platform == "darwin")
    assert "macOS" in explain("dock list") and "apple-event" in reference()


def test_help_and_the_reference_come_from_the_declarations(desk):
    desk("list-windows")
    assert "--include-bounds" in desk.text("snapshot", "--help")
    overview = desk.text("help")
    for name, command in commands.commands().items():
        assert (name in overview) == command.is_available
        assert command.summary.endswith(".")
    assert (ROOT / "docs/reference/commands.md").read_text() == reference() + "\n", "run `make reference`"


@pytest.mark.parametrize("source", ["wheel", slow("git")])
def test_the_demo_runs_when_installed_outside_the_checkout(tmp_path, source):
    uv, copy = Path(sys.executable).with_name("uv"), tmp_path / "copy"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*argv):
        done = subprocess.run(argv, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "node_modules"))
    if source == "wheel":
        run(uv, "build", "--wheel", "--python", sys.executable, "--out-dir", "dist", copy)
        (package,) = (tmp_path / "dist").glob("*.whl")
    else:
        for words in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=tests", "-c", "user.email=tests@invalid", "commit", "-m", "All"],
        ):
            run("git", "-C", copy, *words)
        package = f"git+{copy.as_uri()}"
    run(uv, "venv", "--python", sys.executable, "venv")
    run(uv, "pip", "install", "--python", "venv/bin/python", "--constraint", ROOT / "requirements.txt", package)
    shutil.rmtree(copy)
    assert "Grüße, 世界 🙂" in run("venv/bin/deskhand", "demo")
    assert (tmp_path / "deskhand-demo.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("sna", ["snapshot"]),
        ("window m", ["maximize", "minimize", "move"]),
        ("click --req", ["--require-background"]),
        ("click --button m", ["middle"]),
        ("key --rep", ["--repeat"]),
        ("help t", ["targets", "toggle", "trace", "triple-click", "type"]),
    ],
)
def test_bash_completes_commands_flags_and_choices(words, offered):
    asking = f"""eval "$("$0" completion bash)"; COMP_WORDS=(deskhand {words}); COMP_CWORD={len(words.split())}
    $(complete -p deskhand | grep -o '_[a-z_]*deskhand'); echo "${{COMPREPLY[@]}}" """
    assert sorted(subprocess.check_output(["bash", "-c", asking, DESKHAND], text=True).split()) == offered
