"""Plays the scenes of tests/truth/scenes.py, in any toolkit. live.html does the same in a browser.

The arguments are the log, and the file that holds the scene. Each new scene gets a new window.
"""

import itertools
import json
import sys
import time
from pathlib import Path

from report import report


def log(event, **facts):
    report(event, {"at": time.time(), **facts})


class Player:
    """A toolkit's subclass adds `after`, `open`, `close`, and a method for each kind of change."""

    def __init__(self):
        self.scene, self.changing, self.numbers = None, False, itertools.count(1)
        self.after(0, self.load)

    def load(self):
        scene = json.loads(Path(sys.argv[2]).read_text())
        if not self.scene or scene["title"] != self.scene["title"]:
            if self.scene:
                self.close()
            self.scene = scene
            self.open(scene)
            for steps in scene["tickers"]:
                self.play(itertools.cycle(steps), "tick")
            log("ready", title=scene["title"])
        self.after(0.2, self.load)

    def hit(self, id, value=None):
        if not self.changing:
            log("hit", id=id, value=value)
            self.play(iter(self.scene["answers"].get(id, [])), "effect", lambda: log("done"))

    def hover(self, id, inside):
        self.play(iter(self.scene["answers"].get(f"{'enter' if inside else 'leave'} {id}", [])), "hover")

    def play(self, steps, event, done=None):
        scene = self.scene

        def run(step):
            if self.scene is scene:
                _, change, id, text = step
                text = text.replace("{n}", str(next(self.numbers)))
                log(event, change=change, id=id, text=text)
                self.changing = True
                getattr(self, change)(id, text)
                self.changing = False
                self.play(steps, event, done)

        step = next(steps, None)
        if step is None:
            if done:
                done()
        elif step[0]:
            self.after(step[0], lambda: run(step))
        else:
            run(step)
