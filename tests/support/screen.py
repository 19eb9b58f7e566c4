"""A test display that deskhand takes for a person's, with that person played by xdotool and libatspi."""

import contextlib
import json
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from PIL import ImageGrab

from deskhand.guard import decisions, policy, rules
from deskhand.guard.identity import identify
from tests.support.desk import APPS, DESKHAND, SYSTEM_PYTHON, Desk, until
from tests.support.forms import Log, fresh

AGENT = "import subprocess, sys\nsys.exit(subprocess.call(sys.argv[1:]))\n"


class Screen(Desk):
    def __init__(self, name, *size):
        super().__init__(name, *size)
        self.own = Path(tempfile.mkdtemp(prefix="deskhand-screen-", dir="/tmp"))
        self.environment = self.environment | {"DESKHAND_HOME": str(self.own)}
        self.agent = []
        self._pool = ThreadPoolExecutor(12)

    def argv(self, *words):
        return [*self.agent, DESKHAND, *(["--session", self.session] if self.session else []), *map(str, words)]

    def raw(self, *words, **options):
        return super().raw(*words, **{"env": self.environment, "input": b""} | options)

    def code(self, *words, **options):
        """How a command ends: `ok`, or its error's code."""
        answer = json.loads(self.raw("--json", *words, **options).stdout)
        return "ok" if answer["ok"] else answer["error"]["code"]

    def later(self, work, *words, **options):
        return self._pool.submit(work, *words, **options)

    @contextlib.contextmanager
    def inside(self):
        """Lets this process use the screen's deskhand files, and its display."""
        with pytest.MonkeyPatch.context() as patch:
            for name, value in self.environment.items():
                patch.setenv(name, value)
            yield

    @contextlib.contextmanager
    def as_agent(self, path):
        """Calls come from a program at that path, and not from pytest."""
        script = self.home / path
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(AGENT)
        self.agent = [sys.executable, "-S", str(script)]
        try:
            yield script
        finally:
            self.agent = []

    def set_policy(self, text):
        """Write the policy as if the person had agreed to it."""
        with self.inside():
            path = rules.own_path()
            old = policy.parse(path, path.read_bytes() if path.exists() else None)
            widenings = rules.reconcile(old, policy.parse(path, text.encode()), lambda _: False)[1]
            with decisions.store().edit() as record:
                record.agreed = dict.fromkeys(widenings + record.withheld, float(1 << 40))
                record.withheld, record.edited = [], None
            path.write_text(text)
            if self.processes("deskhand.host"):
                assert self("policy", "check")["held_back"] == []
            with decisions.store().edit() as record:
                record.agreed = {}

    def set_standing(self, standing, *others):
        """Forget every caller but pytest and the programs with the other pids, which get that standing."""
        with self.inside(), decisions.store().edit() as record:
            record.callers = {}
            for pid in (os.getpid(), *others) if standing else ():
                record.note(identify(pid), decisions.Standing(standing))

    def stored(self):
        return json.loads((self.own / "state/answers.json").read_text())

    def form(self, toolkit="gtk3", title="Form"):
        """The test form, as the person would start it."""
        log = Log(fresh(self, toolkit) / "log")
        program = APPS / f"form_{toolkit}.py"
        log.pid = self.spawn(SYSTEM_PYTHON, program, log.path, title, QT_LINUX_ACCESSIBILITY_ALWAYS_ON="1")
        log.window = self.window(title)
        return log

    def windows(self, title):
        return self.tool("xdotool", "search", "--onlyvisible", "--name", f"^{title}$").split()

    def window(self, title):
        return f"w-{until(lambda: self.windows(title), 60)[0]}"

    def own_windows(self):
        found = self.tool("xdotool", "search", "--onlyvisible", "--class", "^deskhand$").split()
        cursors = self.cursors() if found else []
        return [window for window in found if window not in cursors]

    def cursors(self):
        return self.windows("deskhand cursor")

    def grab(self):
        """The screen as the person sees it."""
        with self.inside():
            return ImageGrab.grab(xdisplay=self.environment["DISPLAY"])

    def prompts(self):
        return self.windows("deskhand asks")

    def seen(self):
        return json.loads(self.tool(SYSTEM_PYTHON, APPS / "onlooker.py") or "[]")

    def words(self):
        return "\n".join(each["name"] for each in self.seen())

    def find(self, name):
        def look():
            fits = (each for each in self.seen() if each["name"] == name and each["role"] != "label")
            return next((each for each in fits if each["enabled"]), None)

        found = until(look, 60)
        assert found, f"nothing named {name} in {self.words()}"
        return found

    def press(self, name):
        self.tool("xdotool", "mousemove", *self.find(name)["center"], "click", 1)

    def answer(self, name):
        """Click a button of the prompt that is showing, or that comes."""
        (prompt,) = until(self.prompts, 30)
        self.press(name)
        assert until(lambda: prompt not in self.prompts())

    def keys(self, window, *keys):
        self.tool("xdotool", "windowactivate", "--sync", window, "key", *keys)

    def processes(self, module):
        """The screen's host or prompt process, known by the home that they were started with."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if module in process.cmdline() and process.environ().get("DESKHAND_HOME") == str(self.own):
                    found.append(process)
        return found

    def kill(self, module):
        def ended(process):
            # A dying process loses its command line before its sockets close, and may still take a connection.
            try:
                return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
            except psutil.NoSuchProcess:
                return True

        killed = self.processes(module)
        for process in killed:
            process.kill()
        assert until(lambda: all(map(ended, killed)))

    def reset(self):
        if self.own_windows():
            self.kill("deskhand.ui")
        (self.own / "state/paused").unlink(missing_ok=True)
        self.set_standing("allowed")
        self.set_policy("")

    def stop(self):
        self.kill("deskhand.host")
        self.kill("deskhand.ui")
        self._pool.shutdown()
        super().stop()
        shutil.rmtree(self.own)
