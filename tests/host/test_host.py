"""One host for each desktop, its sessions, and what is left when it goes."""

import contextlib
import json
import os
import socket
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from deskhand import Desktop, desktops, frames, places
from tests.support.desk import DESKHAND, until
from tests.support.forms import Form


def hosts(desk):
    return [child for child in desk.desktop.keeper().children() if "deskhand.host" in child.cmdline()]


def test_many_clients_leave_one_host_and_nothing_else(new_desk):
    desk = new_desk()
    clients = [subprocess.Popen(desk.argv("list-windows"), stdout=subprocess.PIPE) for _ in range(10)]
    assert [client.communicate()[0] for client in clients] == [b"no windows\n"] * 10
    (host,) = hosts(desk)
    path, descriptors = places.host_socket(desk.name), host.num_fds()
    assert stat.S_IMODE(os.stat(path).st_mode) == 0o600
    assert stat.S_IMODE(os.stat(Path(path).parent).st_mode) == 0o700

    halves = [b"", b"A\0", frames.pack(frames.COMMAND_LINE, b"cut")[:-1], b"\xff" * 9, frames.pack(b"?", b"odd")]
    for number in range(50):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(path)
            client.sendall(halves[number % len(halves)])
    assert desk("status")["pid"] == host.pid
    assert until(lambda: host.num_fds() <= descriptors)
    assert Path(desk("status")["log"]).read_text() == ""

    # Counted in wake-ups, which a busy machine does not change.
    wakings = host.num_ctx_switches().voluntary
    subprocess.run(["sleep", "2"], check=True)
    assert host.num_ctx_switches().voluntary - wakings < 10


def test_each_agent_has_its_own_session_without_naming_one(new_desk):
    desk = new_desk()
    app = Form(desk, "gtk3")
    desk.session = None
    ref = app.ref('button "Press"')
    click = desk.argv("click", ref)
    subprocess.run(["sh", "-c", 'env "$@"; true', "-", *click], check=True, capture_output=True)
    assert app.got("pressed", 1)
    other_agent = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])", *click]
    assert subprocess.run(other_agent, capture_output=True).stderr.startswith(b"STALE_REF")
    # The other agent has left, and its session with it.
    assert until(lambda: sorted(each["yours"] for each in desk("session", "list")["sessions"]) == [False, True])

    assert desk("session", "prune", "--ttl-secs", 0, "--dry-run")["pruned"][-1] == "tests"
    assert len(desk("session", "list")["sessions"]) == 2
    desk("session", "prune", "--ttl-secs", 0)
    assert [each["yours"] for each in desk("session", "list")["sessions"]] == [True]


def test_a_new_host_never_gives_an_old_ref_to_another_element(new_desk):
    desk = new_desk()
    app = Form(desk, "gtk3")
    old = app.ref('button "Press"')
    assert desk("stop")["stopped"]
    assert not desk("status")["running"]
    assert "restarted" in app("snapshot")["notice"]
    desk.fails("STALE_REF", "click", old)


def test_a_host_of_another_build_is_replaced(new_desk):
    desk = new_desk()
    Form(desk, "gtk3")
    old = desk("status")["pid"]
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(places.host_socket(desk.name))
        client.sendall(frames.pack(frames.COMMAND_LINE, b"another build\0/\0\0\0status"))
        assert client.recv(99) == frames.pack(frames.OUTDATED)
    assert "refs and diffs are lost" in desk("list-windows")["notice"]
    assert [host.pid for host in hosts(desk)] == [desk("status")["pid"]] != [old]


def test_an_idle_host_leaves_but_not_while_an_agent_lives(new_desk):
    desk = new_desk()
    desk.session = None
    argv = [sys.executable, "-m", "deskhand.host", "--desktop", desk.name, "--idle-seconds", "3"]
    agent_code = "import subprocess, sys; subprocess.run(sys.argv[1:]); sys.stdin.read()"
    with subprocess.Popen(argv) as host:
        assert until(lambda: os.path.exists(places.host_socket(desk.name)))
        asking = [sys.executable, "-c", agent_code, *desk.argv("wait", 4000)]
        with subprocess.Popen(asking, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
            assert agent.stdout.readline() == b"waited 4000 ms\n"
            subprocess.run(["sleep", "4"], check=True)
            assert host.poll() is None
        assert host.wait(60) == 0
    assert not os.path.exists(places.host_socket(desk.name))


@contextlib.contextmanager
def short_lived_host(name, settings=""):
    code = f"from deskhand.host import sessions; {settings}\nimport deskhand.host.__main__"
    with subprocess.Popen([sys.executable, "-c", code, "--desktop", name, "--idle-seconds", "3"]) as host:
        try:
            assert until(lambda: os.path.exists(places.host_socket(name)), 60)
            yield host
        finally:
            host.terminate()


@pytest.mark.parametrize("limit", ["_NAMED_SECONDS", "_KEPT_SECONDS"])
def test_a_named_session_that_expires_is_told_once(new_desk, limit):
    """The first limit ends the host, and the second ends only the session."""
    desk = new_desk()
    with short_lived_host(desk.name, f"sessions.{limit} = 3") as host, contextlib.ExitStack() as stack:
        if limit == "_KEPT_SECONDS":
            other = stack.enter_context(Desktop(desk.name))
        desk("run", "kept = 1")
        if limit == "_KEPT_SECONDS":
            assert until(lambda: len(other.call("session list")["sessions"]) == 1, 60)
        else:
            assert host.wait(60) == 0
        assert "session expired" in desk.fails("SCRIPT_ERROR", "run", "kept").message
        assert "notice" not in desk("list-windows")


def test_the_default_desktop_leaves_by_itself_and_the_next_call_is_told_where_its_files_are(own_home):
    desktop = desktops.start("default")
    saved = Path(desktop.environment["HOME"], "Documents", "notes.txt")
    saved.parent.mkdir()
    saved.write_text("kept")
    try:
        with short_lived_host("default"):
            assert until(lambda: not desktop.keeper(), 60)
        assert saved.read_text() == "kept"
        with Desktop("default") as later:
            assert str(desktop.home) in later.call("list-windows")["notice"]
            assert "notice" not in later.call("list-windows")
    finally:
        desktops.stop(desktops.find("default") or desktop)


def test_a_scripts_names_outlast_its_idle_worker(new_desk):
    desk = new_desk()
    with short_lived_host(desk.name, "from deskhand.scripting import worker; worker._IDLE_SECONDS = 1") as host:
        desk("run", "kept, handle = 7, desktop")
        assert until(lambda: not psutil.Process(host.pid).children())
        assert desk("run", "[kept, handle.list_windows()]")["value"] == [7, []]


def test_with_no_screen_a_private_desktop_starts_and_stopping_it_leaves_nothing(own_home):
    def run(*words):
        return json.loads(subprocess.run([DESKHAND, "--json", *words], capture_output=True).stdout)["data"]

    run("launch", "sh", "--", "-c", "setsid sleep 999 & trap '' TERM; mousepad; sleep 999")
    (desktop,) = [each for each in run("desktop", "list")["desktops"] if each["name"] == "default"]
    keeper = psutil.Process(desktop["pid"])
    processes = [keeper, *keeper.children(recursive=True)]
    assert {"Xvfb", "mousepad", "sleep"} <= {process.name() for process in processes}
    display = Path(f"/tmp/.X11-unix/X{desktop['display'][1:]}")
    made = display.stat().st_ctime_ns
    assert run("desktop", "stop")["stopped"]
    assert [each for each in processes if each.is_running() and each.status() != psutil.STATUS_ZOMBIE] == []
    assert not Path(desktop["home"]).parent.exists()
    assert not display.exists() or display.stat().st_ctime_ns != made  # another desktop may have its number by now
    assert list(Path(places.run_folder()).glob("private-default.*")) == []


def test_on_a_persons_desktop_no_setting_changes(new_desk, tmp_path):
    desk = new_desk()  # its own host never starts, so it stays as a login session would be

    def settings():
        asked = (
            "--dest=org.a11y.Bus",
            "/org/a11y/bus",
            "org.freedesktop.DBus.Properties.GetAll",
            "string:org.a11y.Status",
        )
        switches = desk.tool("dbus-send", "--print-reply", *asked).partition("\n")[2]
        stored = {
            path: path.read_bytes() for path in desk.home.rglob("*") if path.is_file() and "cache" not in str(path)
        }
        return switches, desk.tool("xset", "q"), desk.tool("setxkbmap", "-query"), stored

    before = settings()
    assert before[0].count("boolean false") == 2
    environment = desk.environment | {"DESKHAND_HOME": str(tmp_path)}
    (tmp_path / "policy.toml").write_text('approval = "allow-all"\n')

    def run(*words):
        return subprocess.run([DESKHAND, *map(str, words)], env=environment, capture_output=True, input=b"")

    try:
        form = Path(__file__).parents[1] / "apps/form_qt6.py"
        for words in [
            ["launch", "/usr/bin/python3", form, tmp_path / "log"],
            ["type", "Name", "é世"],
            ["click", "Press", "--tier", "foreground"],
            *(["screenshot"], ["get-state"], ["close-app"]),
        ]:
            assert (done := run(*words)).returncode == 0, done.stderr
        for check in ("doctor", "permissions"):
            assert (done := run(check)).returncode == int(b"FAIL" in done.stdout) and done.stdout, done.stderr
        assert run("setup").stderr.startswith(b"CONFIRM_REQUIRED")
        assert settings() == before

        assert run("setup", "--yes").returncode == 0
        switches = " ".join(settings()[0].split())
        assert '"IsEnabled" variant boolean true' in switches
        assert '"ScreenReaderEnabled" variant boolean false' in switches
    finally:
        run("stop")


def test_a_command_that_a_dying_host_never_read_goes_to_the_next(desk):
    desk("list-windows")
    host = psutil.Process(desk("status")["pid"])
    host.suspend()
    with subprocess.Popen(desk.argv("list-windows"), stdout=subprocess.DEVNULL) as client:
        waiting = psutil.Process(client.pid)
        assert until(lambda: waiting.net_connections("unix") and waiting.status() == psutil.STATUS_SLEEPING)
        host.kill()
    assert client.returncode == 0
