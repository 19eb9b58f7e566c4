"""A stand-in for a person at work: a window over the whole screen, keys typed into it, and a witness."""

import sys
import time

from tests.support.desk import APPS, until
from tests.support.forms import Log, fresh
from tests.support.typist import own_words, typing


class Person:
    def __init__(self, desk, *, is_there=True):
        self.desk = desk
        self.log = Log(fresh(desk, "person") / "log")
        self.pid = desk.spawn(sys.executable, APPS / "person.py", self.log.path)
        self.window = until(lambda: self.log.last("window"))
        self.sit_down(touches_mouse=is_there)

    def sit_down(self, *, touches_mouse=True):
        """Take the focus and the front, and forget what has happened so far."""
        self.desk.tool("xdotool", "windowactivate", "--sync", self.window, *(["mousemove", 1270, 790] * touches_mouse))
        assert until(lambda: self.state()["focused"] and self.state()["in front"])
        self.before = self.state()
        self.log.forget()

    def state(self):
        """Asks the witness, which answers once it has seen all that came before."""
        token = time.time_ns()
        self.desk.tool("xprop", "-id", self.window, "-f", "ASK", "8s", "-set", "ASK", token)
        return until(lambda: next((state for asked, state in self.log.all("state") if asked == str(token)), None))

    def lost(self):
        """What the witness saw the person lose since they sat down."""
        self.state()
        return set(self.log.all("lost"))

    def untold(self, told):
        return self.lost() - told

    def has_all_back(self):
        now = self.state()
        order = [window for window in now["stack"] if window in self.before["stack"]]
        same = order == [window for window in self.before["stack"] if window in now["stack"]]
        return same and now["focused"] and now["in front"] and now["pointer"] == self.before["pointer"]

    def received(self):
        self.state()
        return "".join(self.log.all("key"))

    def typing(self, words=None):
        """Type so many words, or else for as long as the block runs. Yields the list of those typed."""
        return typing(self.desk, own_words(words))
