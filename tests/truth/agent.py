"""Uses one window as an agent would, and keeps each reply beside what the app logged."""

import contextlib
import time

from deskhand import DeskhandError
from tests.support.desk import until
from tests.truth.judging import Trial

# An app may log a hit only after deskhand has answered.
_LATE_HIT = 1


class Agent:
    def __init__(self, desktop, running, scene):
        self.desktop, self.running, self.scene = desktop, running, scene
        self.first_call, self._trials = None, []
        self.cdp = running.app.program == "cdp"
        running.open(scene)
        self.window = until(self._find_window, 60)
        assert self.window, f"no window is titled {scene.title}"

    def _find_window(self):
        windows = self.desktop.call("list-windows")["windows"]
        return next((window["id"] for window in windows if self.scene.title in window["title"]), None)

    def _call(self, command, **arguments):
        self.first_call = self.first_call or time.time()
        return self.desktop.call(command, **({} if self.cdp else {"window": self.window}), **arguments)

    def look(self):
        # A page that has just loaded may not have its tree yet. An action waits for its target.
        with contextlib.suppress(DeskhandError):
            self._call("browser text" if self.cdp else "snapshot")

    def _request(self, action):
        if self.cdp and action.text:
            replace = action.command == "set-value"
            return "browser type", {"selector": action.target, "text": action.text, "replace": replace}
        if self.cdp:
            return "browser click", {"selector": action.target}
        return action.command, {
            "click": {"target": action.target, "raw": action.raw},
            "press": {"keys": action.id},
            "type": {"target": action.target, "text": action.text},
            "set-value": {"target": action.target, "value": action.text},
        }.get(action.command, {"target": action.target})

    def act(self, action):
        command, arguments = self._request(action)
        began = time.time()
        age = began - (self.first_call or began)
        try:
            reply = self._call(command, verbose=True, **arguments)
        except DeskhandError as error:
            reply = {"error": f"{error.code}: {error.message}", "log": error.log}
        self._trials.append(Trial(self.scene, action, age, began, time.time(), reply))
        if action.command != "hover":
            until(
                lambda: any(e["event"] == "hit" and e["at"] >= began - 0.001 for e in self.running.events()), _LATE_HIT
            )
        # Nobody can tell one action's late answer from an answer to the next. Only the layer is not waited out.
        if action.scenario != "layer":
            until(self.running.has_answered)

    def trials(self):
        events = self.running.events()
        ends = [trial.began for trial in self._trials[1:]] + [float("inf")]
        for trial, end in zip(self._trials, ends, strict=True):
            # A page's clock is cut to milliseconds.
            mine = [event for event in events if trial.began - 0.001 <= event["at"] < end - 0.001]
            # The layer goes while the next action waits, and is no effect of it.
            trial.events = [event | {"event": "timer"} if event.get("change") == "uncover" else event for event in mine]
        return self._trials
