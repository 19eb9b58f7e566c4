"""A private desktop for tests, driven through the real command line."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from deskhand import desktops

DESKHAND = str(Path(sys.executable).with_name("deskhand"))
APPS = Path(__file__).parent.parent / "apps"
# The test programs need the toolkits' bindings, which the system's Python has.
SYSTEM_PYTHON = "/usr/bin/python3"


class Failed(Exception):
    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}\n{error['suggestion']}")
        self.code, self.message, self.suggestion = error["code"], error["message"], error["suggestion"]


def until(probe, seconds=15):
    """The first true value of a probe, or its last value when time is up."""
    limit = time.monotonic() + seconds
    while not (found := probe()) and time.monotonic() < limit:
        time.sleep(0.02)
    return found


class Desk:
    private = True
    # Whether the desktop tells deskhand where its windows are.
    knows_places = True
    host_holds_clipboard = True
    # Whether a launched app takes keys and clicks in the background.
    has_background = True
    # Whether a key of the person's is held back while an agent has their keyboard.
    holds_keys = True
    # The options that make a task fail if it needs the foreground, where none should.
    quietly = ("--require-background",)
    # The options with which an app's own Copy reaches the clipboard.
    copying = ()

    def __init__(self, name, size="1280x800"):
        self.name = name
        self.desktop = desktops.start(name, size)
        self.environment = self.desktop.environment
        self.home = Path(self.environment["HOME"])
        self.session = "tests"
        self.pids = []

    def argv(self, *words):
        return [
            DESKHAND,
            "--desktop",
            self.name,
            *(["--session", self.session] if self.session else []),
            *map(str, words),
        ]

    def raw(self, *words, **options):
        return subprocess.run(self.argv(*words), **{"capture_output": True, "cwd": self.home, "timeout": 120} | options)

    def __call__(self, *words, **options):
        """A command's data. An error is raised as `Failed`."""
        answer = json.loads(self.raw("--json", *words, **options).stdout)
        if not answer["ok"]:
            raise Failed(answer["error"])
        return answer["data"]

    def data(self, *words, **options):
        """The data of a batch or a check, which is there even if a part of it failed."""
        done = self.raw("--json", *words, **options)
        answer = json.loads(done.stdout)
        assert done.returncode == (0 if answer["ok"] else 1)
        return answer["data"]

    def text(self, *words):
        done = self.raw(*words)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def fails(self, code, *words, **options):
        try:
            data = self(*words, **options)
        except Failed as error:
            assert error.code == code, error
            assert error.suggestion
            return error
        raise AssertionError(f"wanted {code}, got {data}")

    def launch(self, program, *arguments, options=()):
        data = self("launch", program, "--timeout", 90_000, *options, "--", *arguments)
        self.pids.append(data["pid"])
        return data

    def spawn(self, *argv, **environment):
        """Start a program as the person would, without deskhand."""
        pid = self.desktop.spawn(list(map(str, argv)), self.environment | environment, self.home / "spawned.log")
        self.pids.append(pid)
        return pid

    def tool(self, *argv, **options):
        """Run an independent X client, and return what it prints."""
        done = subprocess.run(list(map(str, argv)), env=self.environment, capture_output=True, timeout=30, **options)
        return done.stdout.decode(errors="replace").strip()

    def kill_trees(self, pids):
        processes = []
        for pid in pids:
            with contextlib.suppress(psutil.NoSuchProcess):
                processes += [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()

    def end(self, pids):
        self.kill_trees(pids)
        self.pids = [pid for pid in self.pids if pid not in pids]
        until(lambda: not any(window["pid"] in pids for window in self("list-windows")["windows"]))

    def person(self):
        from tests.support.person import Person

        return Person(self)

    def person_types(self, text):
        self.tool("xdotool", "type", "--delay", 25, text)

    def copy(self, text):
        self.spawn("sh", "-c", 'printf %s "$0" | xclip -selection clipboard', text)

    def paste(self):
        return self.tool("xclip", "-o", "-selection", "clipboard")

    def clear_selections(self):
        """What one test leaves there would count as the person's in the next."""
        import xcffib.xproto  # not on Windows, whose tests use this module too

        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("XAUTHORITY", self.environment["XAUTHORITY"])
            x = xcffib.connect(self.environment["DISPLAY"])
        for name in ("CLIPBOARD", "PRIMARY"):
            x.core.SetSelectionOwnerChecked(0, x.core.InternAtom(False, len(name), name).reply().atom, 0).check()
        x.disconnect()

    def use_compositor(self):
        """Put a compositing window manager in openbox's place."""
        self.desktop.spawn(
            ["xfwm4", "--replace", "--compositor=on", "--vblank=off"], self.environment, Path(os.devnull)
        )
        assert until(lambda: "Xfwm4" in self.tool("wmctrl", "-m"))

    def stop(self):
        desktops.stop(self.desktop)
