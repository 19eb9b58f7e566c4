"""`smoke --full`, and the report that it writes."""

import asyncio
import json
import socket
import types
from pathlib import Path

import pytest

from deskhand.diagnostics import assumptions
from deskhand.diagnostics.doctor import report
from deskhand.diagnostics.trial import NotTried, Trial, require
from deskhand.engine.result import Result
from deskhand.model import failed

PRIVATE = "Tax return.ods"


@pytest.mark.slow
def test_each_assumption_holds_in_real_apps_and_the_report_has_nothing_personal(desk):
    (file := desk.home / "my diary.txt").write_text("dear diary")
    desk.launch("mousepad", file)
    answer = desk.data("smoke", "--full", timeout=400)
    text = Path(answer["report"]).read_text()
    outcomes = {each["part"]: each["outcome"] for each in json.loads(text)["trials"]}
    assert outcomes.keys() > assumptions.of("linux").keys() and set(outcomes.values()) == {"passed"}, answer
    assert not any(word in text for word in ("diary", "/", socket.gethostname()))
    assert file.read_text() == "dear diary"


def test_no_argument_reply_or_error_message_reaches_a_trial_s_record(tmp_path):
    async def perform(name, arguments):
        return Result({"route": "background", "changes": PRIVATE}, "") if name == "click" else failed(PRIVATE, PRIVATE)

    async def refused(trial):
        await trial.do("click", target=PRIVATE)
        await trial.do("type", text=PRIVATE)

    async def crashes(trial):
        raise KeyError(PRIVATE)

    async def untrue(trial):
        require(False, "it did not hold")

    async def impossible(trial):
        raise NotTried("it is off")

    call = types.SimpleNamespace(origin=types.SimpleNamespace(perform=perform))
    trials = {attempt: Trial(call, tmp_path) for attempt in (refused, crashes, untrue, impossible)}
    findings = [asyncio.run(trial.run(attempt.__name__, attempt)) for attempt, trial in trials.items()]
    records = [trial.record for trial in trials.values()]
    assert PRIVATE not in json.dumps(records) and PRIVATE in findings[0].detail
    assert [each["outcome"] for each in records] == ["failed", "failed", "failed", "not tried"]
    assert [(step["command"], step.get("route") or step["code"]) for step in records[0]["steps"]] == [
        ("click", "background"),
        ("type", "ACTION_FAILED"),
    ]
    assert report(findings[3:]).text == "--   impossible: not tried: it is off"
