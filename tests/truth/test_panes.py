"""Scrolled panes, in the apps of `make truth`."""

import contextlib
import random

import pytest

from deskhand import Desktop
from tests.truth.agent import Agent
from tests.truth.apps import ALL, Running
from tests.truth.scenes import Scene


@pytest.mark.parametrize("name", ["GTK 3", "Qt"])
def test_a_row_is_reached_however_far_its_pane_is_scrolled_and_in_any_order(desk, name):
    scene = Scene(random.Random(0), "Panes", ALL[name], [("counter", 0.5, True)])
    with contextlib.closing(Running(desk, ALL[name])) as running, Desktop(desk.name, session=desk.session) as desktop:
        window = Agent(desktop, running, scene).window
        # Shift moves the first row to the end. In Qt it stays first in the tree.
        names = ["Shift", "Almond", "Birch", "Juniper"]
        for each in names:
            desktop.call("click", target=f'button "{each}"', raw=True, window=window)
        assert [event["id"] for event in running.events() if event["event"] == "hit"] == names


def test_a_row_that_is_out_of_view_and_loses_the_focus_proves_nothing(desk):
    scene = Scene(random.Random(0), "Focus", ALL["browser"], [])
    with (
        contextlib.closing(Running(desk, ALL["browser"])) as running,
        Desktop(desk.name, session=desk.session) as desktop,
    ):
        agent = Agent(desktop, running, scene)
        for name in ("Juniper", "Birch"):
            agent.act(scene.click(name, scenario="inert row in a scrolled pane"))
        assert {trial.reply["effect"] for trial in agent.trials()} <= {"no_change", "unconfirmed"}
