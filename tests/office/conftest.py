"""Office jobs are done as an agent does them, and what they cost it is counted."""

from dataclasses import dataclass

import pytest

from tests.support.forms import open_office

MAX_CALLS, MAX_CHARACTERS = 3, 3_000
# The limits are on the average, which says little of a few jobs that were picked to run alone.
_ENOUGH_JOBS = 8


@dataclass
class Cost:
    job: str
    calls: int = 0
    # Of the commands and of their replies.
    characters: int = 0


_costs: list[Cost] = []


class Agent:
    """The command line in its text form. Each use is one call, and must succeed."""

    def __init__(self, desk, job):
        self.desk, self.cost = desk, Cost(job)

    def __call__(self, *words, stdin=""):
        done = self.desk.raw(*words, input=stdin.encode())
        reply = (done.stdout + done.stderr).decode()
        self.cost.calls += 1
        self.cost.characters += len(" ".join(map(str, words)) + stdin + reply)
        assert done.returncode == 0, reply
        return reply

    def run(self, script):
        return self("run", stdin=script)

    def given(self, *files):
        """Have documents open in LibreOffice before the job begins. This costs the agent nothing."""
        session, self.desk.session = self.desk.session, f"{self.desk.session}-setup"
        open_office(self.desk, *files)
        for file in files:
            self.desk("wait", "--window", file.name, "--element", "document #1", "--timeout", 90_000)
        self.desk.session = session


def _averages():
    return sum(cost.calls for cost in _costs) / len(_costs), sum(cost.characters for cost in _costs) / len(_costs)


@pytest.fixture(scope="session")
def costs():
    yield _costs
    if len(_costs) >= _ENOUGH_JOBS:
        calls, characters = _averages()
        assert calls <= MAX_CALLS and characters <= MAX_CHARACTERS, _costs


@pytest.fixture
def agent(desk, costs, request):
    agent = Agent(desk, request.node.name)
    yield agent
    costs.append(agent.cost)


def pytest_terminal_summary(terminalreporter):
    if not _costs:
        return
    terminalreporter.section("calls and characters")
    for cost in _costs:
        terminalreporter.line(f"{cost.calls:4} {cost.characters:7,}  {cost.job}")
    calls, characters = _averages()
    terminalreporter.line(f"{calls:4.1f} {characters:7,.0f}  on average, over {len(_costs)} jobs")
