"""A stand-in for a person at work on Wayland, with the methods of `Person`. Their window is the witness."""

import contextlib

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Log, fresh
from tests.support.typist import own_words, typing


class WaylandPerson:
    def __init__(self, desk):
        self.desk = desk
        self.log = Log(fresh(desk, "person") / "log")
        self.pid = desk.spawn(SYSTEM_PYTHON, APPS / "person_gtk3.py", self.log.path, NO_AT_BRIDGE="1")
        assert until(lambda: desk.window(self.pid), 60)
        desk.place(self.pid, 0, 0, 1280, 800)
        self.sit_down()

    def sit_down(self):
        self.desk.focus(self.pid)
        assert until(lambda: self.has_all_back())
        self.before = self.state()
        self.log.forget()

    def state(self):
        return {"focused": self.desk.window(self.pid)["focused"] and self.log.last("focused") is not False}

    def lost(self):
        return {"focus"} if False in self.log.all("focused") else set()

    def untold(self, told):
        """A window hears only that the keyboard has left, and not whether a window or a menu has it."""
        return set() if "keyboard" in told else self.lost() - told

    def has_all_back(self):
        return self.state()["focused"]

    def received(self):
        return "".join(self.log.all("key"))

    @contextlib.contextmanager
    def typing(self, words):
        with typing(self.desk, own_words(words), finishes=True) as typed:
            yield typed
        until(lambda: self.received() == "".join(typed), 3)
