"""A whole headless session for tests. deskhand takes it for the person's own desktop."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from tests.support.desk import DESKHAND, Desk, until

_GTK_SETTINGS = "[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n"
# What a session has after `setup` and a new login, where AT-SPI's own switch does not stay on.
ACCESSIBLE = dict.fromkeys(("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "ACCESSIBILITY_ENABLED", "GNOME_ACCESSIBILITY"), "1")


class SessionDesk(Desk):
    private = False

    def __init__(self, name, size="1280x800"):
        self.name, self.session, self.pids, self._children = name, "tests", [], []
        self.folder = Path(tempfile.mkdtemp(prefix="deskhand-session-", dir="/tmp"))
        self.home, own = self.folder / "home", self.folder / "deskhand"
        for folder in (self.home, own, self.folder / "run", self.folder / "tmp"):
            folder.mkdir(mode=0o700)
        for toolkit in ("gtk-3.0", "gtk-4.0"):
            (self.home / ".config" / toolkit).mkdir(parents=True)
            (self.home / ".config" / toolkit / "settings.ini").write_text(_GTK_SETTINGS)
        (own / "policy.toml").write_text('approval = "allow-all"\n')
        self.environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "TMPDIR": str(self.folder / "tmp"),
            "DESKHAND_HOME": str(own),
            "XDG_RUNTIME_DIR": str(self.folder / "run"),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/run/bus",
            "GIO_USE_VFS": "local",
            "GVFS_DISABLE_FUSE": "1",
            "GSK_RENDERER": "cairo",
            **self.variables,
        }
        if "PYTHONPATH" in os.environ:
            self.environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
        # A compositor starts no XWayland unless this is there for everyone, and a container starts without it.
        os.makedirs("/tmp/.X11-unix", exist_ok=True)
        with contextlib.suppress(PermissionError):
            os.chmod("/tmp/.X11-unix", 0o1777)
        # The session's parts are detached, and would outlive a test run that is killed. This then ends them.
        self._sweeper = subprocess.Popen(
            [sys.executable, "-m", __name__, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=Path(__file__).parents[2],
            start_new_session=True,
        )
        try:
            self.start_bus()
            self.start(size)
        except BaseException:
            self.stop()
            raise

    def start_bus(self):
        self.service(
            "dbus-daemon", "--session", "--nofork", f"--address={self.environment['DBUS_SESSION_BUS_ADDRESS']}"
        )
        assert until((self.folder / "run/bus").exists)

    def start(self, size):
        """Start the display's server, and put DISPLAY and any WAYLAND_DISPLAY in the environment."""
        raise NotImplementedError

    def service(self, *argv, user=None, **environment):
        """Start a part of the session, which lasts as long as it does."""
        with open(self.home / "spawned.log", "ab") as log:
            child = subprocess.Popen(
                list(map(str, argv)),
                env=self.environment | environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                start_new_session=True,
                **({"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if user else {}),
            )
        self._children.append(child)
        return child.pid

    def spawn(self, *argv, **environment):
        self.pids.append(self.service(*argv, **environment))
        return self.pids[-1]

    def argv(self, *words):
        return [DESKHAND, *(["--session", self.session] if self.session else []), *map(str, words)]

    def raw(self, *words, **options):
        return super().raw(*words, **{"env": self.environment} | options)

    def stop(self):
        try:
            _end_session(self.folder, self._children)
        finally:
            with self._sweeper:
                self._sweeper.kill()


def _own_processes(folder, children):
    """What a session started. One that has left its parent still has the session's folder."""
    found = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            started = any(child.pid == process.pid and child.poll() is None for child in children)
            if started or process.environ().get("XDG_RUNTIME_DIR", "").startswith(f"{folder}/"):
                found |= {process, *process.children(recursive=True)}
    return found


def _end_session(folder, children=()):
    def ended(how):
        left = False
        for process in _own_processes(folder, children):
            with contextlib.suppress(psutil.Error):
                left |= process.status() != psutil.STATUS_ZOMBIE
                how(process)
        return not left

    # Asked first, so that XWayland's socket and lock are taken away.
    assert until(lambda: ended(psutil.Process.terminate), 2) or until(lambda: ended(psutil.Process.kill))
    for child in children:
        child.wait()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    _end_session(sys.argv[1])
