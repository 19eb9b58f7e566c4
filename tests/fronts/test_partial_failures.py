"""A batch with a failed step fails on every front, and keeps its data."""

import json

from deskhand import Desktop
from tests.support.serving import Served

STEPS = [{"command": "click", "args": {"target": "Press"}}, {"command": "click", "args": {"target": "@e99999"}}]


def test_a_failed_step_fails_the_batch_and_the_data_stays(desk, form):
    app = form()
    done = desk.raw("batch", json.dumps(STEPS))
    assert done.returncode == 1 and b"[1] click: " in done.stdout and b"1 done, 1 failed" in done.stdout

    request = {"action": "batch", "steps": STEPS, "window": app.window}
    printed = [desk.raw("--json", "batch", json.dumps(STEPS)), desk.raw("exec", json.dumps(request))]
    assert [each.returncode for each in printed] == [1, 1]
    with Served(desk) as served:
        replies = [*(json.loads(each.stdout) for each in printed), served(request)]
    for reply in replies:
        assert (reply["ok"], reply["error"]["code"], reply["error"]["delivered"]) == (False, "STALE_REF", True)
        assert [each["ok"] for each in reply["data"]["results"]] == [True, False]
    with Desktop(desk.name, session=desk.session) as desktop:
        assert desktop.call("batch", steps=STEPS)["failed"] == 1
    assert desk.raw("batch", json.dumps(STEPS[:1])).returncode == 0
    assert app.got("pressed", 6)
