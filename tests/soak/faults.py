"""A process is stopped or killed at a random moment of a call, or the disk fills up, on a person's desktop."""

import contextlib
import json
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.support.desk import until
from tests.support.screen import Screen

VICTIMS = ("app", "accessibility bus", "window manager", "X server", "client", "prompt process", "host")
TIMEOUT_MS = 4000
# The longest that docs/reference/limits.md lets a call outlast its timeout, and that a prompt waits for the person.
GRACE, PROMPT = 15, 45
_TEXT = "Words, typed. " * 12
_FOREGROUND = ("--tier", "foreground")
# Each call, and how the app's log shows that it was done.
_CALLS = [
    (("click", 'button "Press"'), lambda log: log.all("pressed") == [1]),
    (("set-value", "Name", _TEXT), lambda log: log.last("name") == _TEXT),
    (("type", "Name", _TEXT, *_FOREGROUND), lambda log: log.last("name") == _TEXT),
    (("type", "Name", _TEXT, "--tier", "background"), lambda log: log.last("name") == _TEXT),
    (("hold-key", "ctrl+shift+k", "--ms", 900, *_FOREGROUND), lambda log: log.all("released")),
    (("drag", "Pad", "Inert", *_FOREGROUND), lambda log: log.all("up")),
    (("run", "for _ in range(9): desktop.click('Press')"), lambda log: log.all("pressed") == list(range(1, 10))),
    (("snapshot", "--all"), lambda log: True),
]
_HELD = """
import xcffib, xcffib.xproto
x = xcffib.connect()
print(sum(x.core.QueryKeymap().reply().keys), x.core.QueryPointer(x.get_setup().roots[0].root).reply().mask)
"""


class Trial:
    """Raises AssertionError at the first thing that does not hold."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.screen = Screen("strained")
        self.slowest, self.codes = 0.0, []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.screen.stop()

    def furnish(self):
        self.screen.set_standing("allowed")
        self.screen.set_policy('allow = ["form_gtk3.py"]\n')
        self.open_form()

    def open_form(self):
        self.title = f"Form {self.chance.randrange(10**6)}"
        self.form = self.screen.form(title=self.title)
        self.screen("wait", "--window", self.form.window, "--element", "Press", "--timeout", 60_000)

    def start(self, *words):
        argv = self.screen.argv("--json", "--window", self.form.window, "--timeout", TIMEOUT_MS, *words)
        client = subprocess.Popen(argv, env=self.screen.environment, cwd="/", stdout=subprocess.PIPE)
        client.began = time.monotonic()
        return client

    def end_of(self, client, patience=GRACE):
        """The reply, which must come in time and hold no fault of deskhand's own."""
        try:
            reply = json.loads(client.communicate(timeout=TIMEOUT_MS / 1000 + patience)[0])
        finally:
            client.kill()
        self.slowest = max(self.slowest, time.monotonic() - client.began)
        self.codes.append("ok" if reply["ok"] else reply["error"]["code"])
        assert self.codes[-1] != "INTERNAL" or "the host ended" in reply["error"]["message"], reply
        return reply

    def _below_keeper(self, word):
        everyone = self.screen.desktop.keeper().children(recursive=True)
        return next(each for each in everyone if any(word in part for part in each.cmdline()))

    def _victim(self, name, client):
        if name in ("host", "prompt process"):
            return self.screen.processes("deskhand.host" if name == "host" else "deskhand.ui")[0]
        if name in ("app", "client"):
            return psutil.Process(self.form.pid if name == "app" else client.pid)
        return self._below_keeper(
            {"accessibility bus": "accessibility.conf", "window manager": "openbox", "X server": "Xvfb"}[name]
        )

    def hit(self, name, how):
        self.furnish()
        words, done = self.chance.choice(_CALLS)
        if name == "prompt process":
            words, done = ("clipboard-set", "asked first"), lambda log: False
        client = self.start(*words)
        if name == "prompt process":
            assert until(self.screen.prompts, 30)
        victim = self._victim(name, client)
        time.sleep(self.chance.random() * (0.7 if words[0] in ("hold-key", "run") else 0.25))
        with contextlib.suppress(psutil.NoSuchProcess):  # a client may have finished
            victim.send_signal(how)
        try:
            patience = GRACE + PROMPT * (name == "prompt process")
            first = None if name == "client" else self.end_of(client, patience)
            self.end_of(self.start("snapshot"))
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                victim.send_signal(signal.SIGCONT)
        if name == "client":
            client.communicate(timeout=GRACE)
        if first and first["ok"] and first["data"].get("effect", "confirmed") == "confirmed":
            assert until(lambda: done(self.form)), f"{words} was confirmed, and the app's log does not show it"
        self._recover(name, how)
        self.check_files()

    def _recover(self, name, how):
        screen = self.screen
        if how == signal.SIGKILL and name == "X server":
            assert until(lambda: not screen.desktop.keeper(), 30)
            assert self.end_of(self.start("snapshot"))["error"]["code"] == "DISPLAY_UNAVAILABLE"
            return
        if how == signal.SIGSTOP and name == "prompt process":
            for prompt in screen.prompts():
                screen.keys(prompt, "Escape")
            assert until(lambda: not screen.prompts())
        if how == signal.SIGKILL and name in ("app", "accessibility bus"):
            screen.end([self.form.pid])
            self.open_form()  # an app connects to the bus only as it starts
        self.works()

    def works(self):
        self.screen.tool("xdotool", "mousemove", 0, 0)
        reply = self.end_of(self.start("set-value", "Notes", "afterwards"))
        assert reply["ok"] and self.form.got("notes", "afterwards"), reply
        assert until(lambda: self.screen.tool(sys.executable, "-c", _HELD) == "0 0"), "something is still held down"

    def check_files(self):
        assert self.screen.stored()["callers"]
        assert "form_gtk3.py" in (self.screen.own / "policy.toml").read_text()
        for words in (("policy", "check"), ("callers", "list"), ("log",)):
            self.screen(*words, cwd="/")
        for line in (self.screen.own / "state/log.jsonl").read_text().splitlines():
            json.loads(line)

    def fill_disk(self):
        """Needs a mount namespace of its own."""
        own = self.screen.own
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m,mode=700", "tmpfs", own], check=True)
        try:
            self.furnish()
            self._on_a_full_disk(own / "ballast")
        finally:
            self.screen.kill("deskhand.host")
            self.screen.kill("deskhand.ui")
            subprocess.run(["umount", "--lazy", own], check=True)

    def _on_a_full_disk(self, ballast):
        words, done = self.chance.choice(_CALLS)
        client = self.start(*words)
        time.sleep(self.chance.random() / 4)
        with contextlib.suppress(OSError):
            ballast.write_bytes(bytes(4 << 20))
        assert self.end_of(client)["ok"] and until(lambda: done(self.form))
        policy = (self.screen.own / "policy.toml").read_text()
        for _ in range(30):  # so that the log outgrows its last block
            assert self.end_of(self.start("list-windows"))["ok"]
        self.form.forget()
        for words in (("deny", "something"), ("screenshot",), ("click", "Press", "--session", "new")):
            assert self.end_of(self.start(*words))["error"]["code"] == "IO_ERROR", words
        assert (self.screen.own / "policy.toml").read_text() == policy and not self.form.all("pressed")
        assert self.end_of(self.start("pause"))["ok"]
        assert self.end_of(self.start("click", "Press"))["error"]["code"] == "PAUSED"
        (self.screen.own / "state/paused").unlink()
        self.screen.kill("deskhand.host")
        self.end_of(self.start("snapshot"))
        ballast.unlink()
        self.works()
        self.check_files()


def hit(name, how, seed):
    """How the calls ended, and how long the slowest took."""
    with Trial(f"{name} {how} {seed}") as trial:
        trial.hit(name, how)
    return trial.codes, trial.slowest


def full_disk(seed):
    apart = ["unshare", "--mount", *([] if psutil.Process().uids().real == 0 else ["--map-root-user"])]
    argv = [*apart, sys.executable, "-m", __name__, str(seed)]
    done = subprocess.run(argv, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


if __name__ == "__main__":
    with Trial(sys.argv[1]) as on_small_disk:
        on_small_disk.fill_disk()
    print(json.dumps([on_small_disk.codes, on_small_disk.slowest]))
