"""A quick form of `make truth`. Its goals that are shares need many actions, so only the others are asserted."""

import contextlib
import random
import time

import pytest

from deskhand import Desktop
from tests.truth import judging
from tests.truth.agent import Agent
from tests.truth.apps import ALL, Running
from tests.truth.scenes import Action, Scene

TICKERS = [("counter", 0.5, True), ("toast", 1, False), ("chat", 2, True)]


@pytest.mark.parametrize("name", ["GTK 3", "browser"])
def test_no_reply_is_false_in_a_window_that_changes_by_itself(desk, name):
    scene = Scene(random.Random(0), "Quick", ALL[name], TICKERS)
    with contextlib.closing(Running(desk, ALL[name])) as running, Desktop(desk.name, session=desk.session) as desktop:
        agent = Agent(desktop, running, scene)
        agent.look()
        time.sleep(judging.IN_USE)
        for button in ("Inert", "Send", "Help", "Like", "Inert"):
            agent.act(scene.click(button, raw=button == "Help"))
        for _ in range(2):
            agent.act(Action("check that is refused", "check", "Locked", 'checkbox "Locked"'))
        trials = agent.trials()
    assert not any(trial.misses() for trial in trials), "\n".join(str(trial) for trial in trials if trial.misses())
    counts = judging.total(trials)
    assert counts[judging.FALSE_IN_USE, "of"] >= 3 and counts[judging.MISSED, "of"] >= 1
