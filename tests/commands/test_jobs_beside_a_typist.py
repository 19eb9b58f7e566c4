"""Ten-step jobs with Save As, in real editors, while a person writes in another window."""

import os

import pytest

from tests.support.desk import Failed, until
from tests.support.forms import fresh
from tests.support.typist import writing

JOBS = int(os.environ.get("JOBS", 4))
THEIR_COPY = "what the person copied"


def patiently(desk, typed):
    """Without the relay, keys need the foreground, which this typist never leaves. A refused step waits for a break."""

    def step(*words):
        try:
            return desk(*words)
        except Failed as error:
            if desk.has_background or error.code != "TIMEOUT" or "did not pause" not in error.message:
                raise
        with typed.hands:
            return desk(*words)

    return step


def job(desk, step, editor, folder):
    (folder / "list.txt").write_text("milk\n")
    launched = desk.launch(editor, folder / "list.txt")
    app = ("--app", f"pid:{launched['pid']}")
    step("snapshot", *app)
    step("set-value", "textfield", "bread", *app)
    step("press", "ctrl+a ctrl+c", *app)
    step("press", "End Return ctrl+v", *app)
    step("type", " and jam", *app)
    opened = step("menu", "File > Save As", *app)
    assert "+ dialog" in opened["changes"], opened
    saved = step("choose-file", folder / "shopping.txt", *app)
    assert saved["effect"] == "confirmed", saved
    assert "jam" in step("get", "textfield", *app)["value"]
    step("close-app", *app)


@pytest.mark.slow
def test_every_job_is_done_and_no_key_is_lost(new_desk):
    desk = new_desk()
    desk.copy(THEIR_COPY)
    assert until(lambda: desk.paste() == THEIR_COPY)
    at_work, is_relayed = desk.person(), desk.has_background and hasattr(desk, "relays")
    with writing(desk, pauses=not is_relayed) as typed:
        for number in range(JOBS):
            folder, editor = fresh(desk, "job"), ("mousepad", "featherpad")[number % 2]
            job(desk, patiently(desk, typed), editor, folder)
            assert (folder / "shopping.txt").read_text().split() == ["bread", "bread", "and", "jam"], editor
    until(lambda: at_work.received() == "".join(typed), 5)
    print(f"{JOBS} jobs, {len(typed)} keys typed, {len(at_work.received())} received")
    assert at_work.received() == "".join(typed)
    assert desk.paste() == THEIR_COPY
