"""Ten-step jobs with Save As, in real editors, while a person writes in another window."""

import os

import pytest

from tests.support.desk import until
from tests.support.forms import fresh
from tests.support.typist import writing

JOBS = int(os.environ.get("JOBS", 4))
THEIR_COPY = "what the person copied"


def job(desk, editor, folder):
    (folder / "list.txt").write_text("milk\n")
    launched = desk.launch(editor, folder / "list.txt")
    app = ("--app", f"pid:{launched['pid']}")
    desk("snapshot", *app)
    desk("set-value", "textfield", "bread", *app)
    desk("press", "ctrl+a ctrl+c", *app)
    desk("press", "End Return ctrl+v", *app)
    desk("type", " and jam", *app)
    opened = desk("menu", "File > Save As", *app)
    assert "+ dialog" in opened["changes"], opened
    saved = desk("choose-file", folder / "shopping.txt", *app)
    assert saved["effect"] == "confirmed", saved
    assert "jam" in desk("get", "textfield", *app)["value"]
    desk("close-app", *app)


@pytest.mark.slow
def test_every_job_is_done_and_no_key_is_lost(new_desk):
    desk = new_desk()
    desk.spawn("sh", "-c", f"printf '{THEIR_COPY}' | xclip -selection clipboard")
    assert until(lambda: desk.paste() == THEIR_COPY)
    at_work = desk.person()
    with writing(desk) as typed:
        for number in range(JOBS):
            folder, editor = fresh(desk, "job"), ("mousepad", "featherpad")[number % 2]
            job(desk, editor, folder)
            assert (folder / "shopping.txt").read_text().split() == ["bread", "bread", "and", "jam"], editor
    until(lambda: at_work.received() == "".join(typed), 5)
    print(f"{JOBS} jobs, {len(typed)} keys typed, {len(at_work.received())} received")
    assert at_work.received() == "".join(typed)
    assert desk.paste() == THEIR_COPY
