"""Callers, blocked apps, launching, the Dock, Shortcuts, Apple events and `smoke`, against the fake."""

import os
import struct
from importlib import util
from pathlib import Path
from types import SimpleNamespace

import Foundation
import psutil
import pytest

from deskhand import commands
from deskhand.diagnostics import smoke
from deskhand.folders import state_folder
from deskhand.guard import identity
from deskhand.guard.apps import App as Named
from deskhand.host.dispatch import Request
from deskhand.model.geometry import Rect
from deskhand.system import macos
from tests.macos.fake.apps import App, Element
from tests.macos.fake.form import Form
from tests.macos.fake.showcase import Calculator, Editor
from tests.macos.fake.values import URL


def test_the_client_is_read_from_the_audit_token():
    def client(user):
        token = struct.pack("=8I", 1, user, 2, 3, 4, 4321, 5, 6)
        return SimpleNamespace(
            get_extra_info=lambda _: SimpleNamespace(getsockopt=lambda *asked: {(0, 6, 32): token}[asked])
        )

    assert (macos.client_pid(client(os.getuid())), macos.client_pid(client(os.getuid() + 1))) == (4321, None)


def test_a_caller_is_its_team_and_identifier_only_if_apple_vouches_for_them(mac, monkeypatch):
    monkeypatch.setattr(identity, "system", macos)
    old, new, forged, unsigned = (
        App(mac, "A"),
        App(mac, "B", words=["tail", "-f", "/dev/null"]),
        App(mac, "C"),
        App(mac, "D"),
    )
    facts = {"kSecCodeInfoTeamIdentifier": "TEAM123456", "kSecCodeInfoIdentifier": "org.example.agent"}
    mac.signed = {old.pid: (["anchor apple generic"], facts), new.pid: (["anchor apple generic"], facts)}
    mac.signed[forged.pid] = [], facts
    old, new, forged, unsigned = (identity.identify(each.pid) for each in (old, new, forged, unsigned))
    assert (old.signer, old.path != new.path, forged.signer) == ("TEAM123456", True, "")
    assert old.id == new.id != forged.id == unsigned.id


def test_blocked_apps_are_known_by_their_bundle_in_any_language(mac, host, monkeypatch):

    monkeypatch.setattr("deskhand.system.current.system", macos)
    anew = util.module_from_spec(spec := util.find_spec(Named.__module__))
    spec.loader.exec_module(anew)
    monkeypatch.setattr("deskhand.guard.apps._PATTERNS", anew._PATTERNS)
    names = {"Réglages Système": "com.apple.systempreferences", "Mots de passe": "com.apple.Passwords"}
    for name, identifier in (names | {"Éditeur de script": "com.apple.ScriptEditor2"}).items():
        App(mac, name, identifier).open_window(name, Rect(0, 30, 300, 300))
        host.fails("POLICY_DENIED", "snapshot", app=name)


def test_launch_opens_documents_without_activating(mac, host, person, tmp_path):
    bundle = str(host.install("TextEdit", "com.apple.TextEdit"))
    (tmp_path / "a b.txt").write_text("hello")
    mac.startable[bundle] = lambda files: Editor(mac, files)
    data = host("launch", app="textedit", args=["a b.txt"])
    assert ('value="hello"' in data["changes"], data["disturbed"], mac.front) == (True, [], person)
    assert mac.opened[0][:2] == (bundle, [(tmp_path / "a b.txt").as_uri()])
    assert "no file missing.txt" in host.fails("ACTION_FAILED", "launch", app="TextEdit", args=["missing.txt"]).message
    del mac.startable[bundle]
    assert "could not be launched" in host.fails("ACTION_FAILED", "launch", app="TextEdit", args=["--new"]).message
    assert mac.opened[-1][2].items() >= {"Arguments": ["--new"], "CreatesNewApplicationInstance": True}.items()


def test_launch_gives_the_window_of_an_app_that_runs_already(mac, host, form, person):
    mac.startable[str(host.install("Form", form.identifier))] = lambda _: form
    assert (host("launch", app="Form")["window"]["title"], mac.front) == ("Form", person)


def test_only_an_app_that_is_named_by_its_path_takes_no_other_copy(mac, host, form):
    bundle = str(host.install("Form", form.identifier))
    mac.startable[bundle] = lambda _: form
    for name in ("Form", bundle):
        host("launch", app=name, wait=False)
    assert [settings["AllowsRunningApplicationSubstitution"] for _, _, settings in mac.opened] == [True, False]


def test_launch_never_gives_the_pid_of_an_app_that_has_none(mac, host):
    mac.startable[str(host.install("Stub", "org.example.stub"))] = lambda _: None
    assert "no process" in host.fails("ACTION_FAILED", "launch", app="Stub", wait=False).message


def test_launch_hands_a_new_copy_the_devtools_flags_and_whole_paths(mac, host, tmp_path):
    host.install("Chromium", "org.chromium.Chromium")
    (tmp_path / "page.html").touch()
    host.fails("ACTION_FAILED", "launch", app="Chromium", args=["page.html"], cdp=True)
    _, documents, settings = mac.opened[-1]
    assert (documents, settings["CreatesNewApplicationInstance"]) == ([], True)
    assert "--remote-debugging-port=0" in settings["Arguments"]
    assert settings["Arguments"][-1] == str(tmp_path / "page.html")


def test_the_dock_is_listed_and_a_click_passes_the_guard(mac, host, form, person):
    def item(name, kind, does=None, bundle=None):
        url = bundle and URL.fileURLWithPath_(f"{bundle}/")
        return Element("AXDockItem", name, None, (), {"AXPress": does}, AXSubrole=f"AX{kind}DockItem", AXURL=url)

    items = [
        item("Form", "Application", lambda: mac.activate(form), host.install("Form", form.identifier)),
        item("Terminal", "Application", pytest.fail, host.install("Terminal", "com.apple.Terminal")),
        item("A private title", "MinimizedWindow"),
        item("Trash", "Trash"),
    ]
    App(mac, "Dock", "com.apple.dock").element["AXChildren"] = [Element("AXList", children=items)]
    assert host.result("dock list").text == 'app "Form"\napp "Terminal"\ntrash "Trash"'
    host.fails("POLICY_DENIED", "dock click", name="terminal")
    host.fails("ELEMENT_NOT_FOUND", "dock click", name="Mail")
    host.fails("FOREGROUND_REQUIRED", "dock click", name="Form", require_background=True)
    data = host("dock click", name="Form")
    assert (data["effect"], data["disturbed"], mac.front) == ("confirmed", ["focus", "stacking"], form)


def test_a_script_goes_in_as_data_and_into_no_log_or_trace(host, tool, tmp_path):
    tool("osascript", 'echo "$*"; cat')
    code = 'return "tell-tale $(id) \\" 世界"'
    trace = Path(host("trace start")["path"])
    data = host("apple-event", code=code, args=["-e", "x"], language="javascript")
    assert (data["effect"], data["output"]) == ("unconfirmed", f"-l JavaScript - -e x\n{code}")
    tool("osascript", "cat >&2; exit 1")
    assert "tell-tale" in host.fails("SCRIPT_ERROR", "apple-event", code=code).message
    host("trace stop")
    kept = [path.read_bytes() for path in {trace, *state_folder().rglob("*")} if path.is_file()]
    assert any(f'"code_length": {len(code)}'.encode() in each for each in kept)
    assert not any(b"tell-tale" in each for each in kept)


def test_a_script_that_is_refused_fails_or_hangs(host, tool, tmp_path):
    tool("osascript", "echo 'Not authorized to send Apple events to Music. (-1743)' >&2; exit 1")
    assert "Automation" in host.fails("PERM_DENIED", "apple-event", code="x").suggestion
    host.fails("INVALID_ARGS", "apple-event", code=" ")
    host.fails("LIMIT_EXCEEDED", "apple-event", code="x" * 5000)
    tool("osascript", "exec yes")
    host.fails("LIMIT_EXCEEDED", "apple-event", code="x")
    tool("osascript", "exec sleep 600")
    host.fails("TIMEOUT", "apple-event", code="x", timeout=500)
    assert psutil.wait_procs(psutil.Process().children(), timeout=30)[1] == []


@pytest.mark.parametrize(("command", "arguments"), [("apple-event", {"code": "x"}), ("shortcuts run", {"name": "x"})])
def test_nothing_runs_without_a_yes(host, tool, tmp_path, command, arguments):
    for name in ("osascript", "shortcuts"):
        tool(name, f"touch {tmp_path}/ran")
    host.policy('confirm_cmd = ["false"]')
    host.fails("CONFIRM_DENIED", command, **arguments)
    assert not (tmp_path / "ran").exists()


def test_a_shortcut_gets_its_input_and_gives_its_output(host, tool):
    tool("shortcuts", '[ "$7" = "-Shout" ] || { echo no such shortcut >&2; exit 1; }; tr a-z A-Z < "$5" > "$3"')
    assert host("shortcuts run", name="-Shout", text="hello é")["output"] == "HELLO é"
    assert "no such shortcut" in host.fails("ACTION_FAILED", "shortcuts run", name="Other").message


@pytest.mark.parametrize("takes_clicks", ["background", "synthetic", None])
def test_smoke_drives_calculator_and_textedit(mac, host, person, monkeypatch, takes_clicks):
    def editor(files):
        app = Editor(mac, files)
        app.takes_posted_clicks = takes_clicks == "background"
        app.deaf = takes_clicks is None
        return app

    monkeypatch.setattr(smoke, "system", macos)
    monkeypatch.setattr(smoke.assumptions, "of", lambda platform: {})  # a fake can only repeat them
    mac.startable[str(host.install("Calculator", "com.apple.calculator"))] = lambda _: Calculator(mac)
    mac.startable[str(host.install("TextEdit", "com.apple.TextEdit"))] = editor
    command = commands.named("smoke")
    answer = host.runner.run(host.link.send(Request(command, *command.bind({"full": True}), host.folder)))
    checks = {each["part"]: each for each in answer.data["checks"]}
    assert [part for part, each in checks.items() if not each["ok"]] == ([] if takes_clicks else ["editing"]), (
        answer.text
    )
    told = f"click with --tier {takes_clicks}, drag with --tier {takes_clicks}, scroll with --tier background"
    assert (told if takes_clicks else "took no click") in checks["editing"]["detail"]
    assert ([each.app for each in mac.surfaces], mac.front, mac.real_events) == ([person], person, [])


@pytest.mark.parametrize("was_running", [False, True])
def test_a_launch_that_macos_never_answers_is_seen_among_the_running_apps(mac, host, log, was_running):
    bundle, mac.answers_launches = host.install("Form", "org.example.form"), False
    earlier = was_running and Form(mac, log.path, bundle=bundle)
    mac.startable[str(bundle)] = lambda _: earlier or Form(mac, log.path, bundle=bundle)
    assert host("launch", app="Form")["window"]["title"] == "Form"


def test_the_host_does_not_nap_and_lets_the_mac_sleep(mac, host):
    host("list-windows")
    assert mac.activities == [Foundation.NSActivityUserInitiatedAllowingIdleSystemSleep]
