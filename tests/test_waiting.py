"""The clock is a fake that only sleeping moves, so nothing here depends on the machine's speed."""

import asyncio
from types import SimpleNamespace

import pytest

from deskhand import waiting
from deskhand.waiting import Deadline, retry, time_left, wait_for


class Clock:
    now = 100.0

    async def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(waiting, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def seconds_waited(clock, *limit, **least):
    began = clock.now
    assert not asyncio.run(wait_for("a miracle", bool, *limit, **least, sleep=clock.sleep))
    return round(clock.now - began, 3)


def test_a_wait_takes_its_time_from_the_call_and_says_so(clock):
    with Deadline(1) as deadline:
        assert seconds_waited(clock, 0.25) == 0.25
        assert seconds_waited(clock, 5) == 0.75
        assert seconds_waited(clock, 5) == 0
        assert seconds_waited(clock, at_least=0.5) == 0.5
    assert deadline.log == [
        "0 ms: waited 250 ms for a miracle, until the time was up",
        "250 ms: waited 750 ms for a miracle, until the time was up",
        "1000 ms: waited 500 ms for a miracle, until the time was up",
    ]


def test_the_last_attempt_is_marked_and_there_is_always_one(clock):
    async def attempts():
        return [last async for last in retry("it", interval=0.5, sleep=clock.sleep)]

    with Deadline(1):
        assert asyncio.run(attempts()) == [False, False, True]
        assert asyncio.run(attempts()) == [True]


def test_a_prompt_stops_the_clock_of_a_step_and_of_its_script(clock):
    with Deadline(10) as script, Deadline(5) as step:
        with step.paused(), script.paused():
            clock.now += 60
        clock.now += 1
        assert (step.left, script.left, step.elapsed_ms) == (4, 9, 1000)


def test_reserving_never_shortens(clock):
    with Deadline(1) as deadline:
        deadline.reserve(0.5)
        assert (deadline.left, deadline.log) == (1, [])
        deadline.reserve(3)
        assert deadline.left == 3


def test_a_task_that_outlives_its_call_is_not_bound_by_it(clock):
    async def later():
        return time_left(7)

    async def call():
        with Deadline(0):
            task = asyncio.create_task(later())
        return await task

    assert asyncio.run(call()) == 7
