"""What an app shows before its window, or beside it, as it starts."""

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON
from tests.support.forms import Log, fresh

pytestmark = pytest.mark.slow
PATIENCE = ("--timeout", 60_000)


def start(desk, way):
    log = Log(fresh(desk, "starting") / "log")
    return desk.launch(SYSTEM_PYTHON, APPS / "starting_gtk3.py", way, log.path), log


def test_a_splash_screen_is_waited_out(desk):
    started, _ = start(desk, "splash")
    assert started["window"]["title"] == "Stock"


def test_the_window_that_follows_a_first_dialog_is_in_the_reply_to_that(desk):
    start(desk, "licence")
    assert '+ window "Stock"' in desk.text("click", "Agree", *PATIENCE)


def test_a_dialog_that_comes_later_leads_the_next_reply(desk):
    started, log = start(desk, "late")
    log.path.with_name("go").touch()
    own, desk.session = desk.session, "onlooker"
    desk("wait", "--window", "Tips", *PATIENCE)
    desk.session = own
    assert 'dialog "Tips"' in desk("snapshot", "--window", started["window"]["id"])["since_last_reply"]


def test_an_app_answers_to_the_name_that_it_was_launched_by(desk):
    folder = fresh(desk, "starter")
    (starter := folder / "stocktaker").write_text(
        f"#!/bin/sh\nexec {SYSTEM_PYTHON} {APPS / 'starting_gtk3.py'} late {folder / 'log'}\n"
    )
    starter.chmod(0o755)
    started = desk.launch(starter)
    assert [each["id"] for each in desk("list-windows", "--app", "stocktaker")["windows"]] == [started["window"]["id"]]


def test_a_rows_editor_keeps_the_focus_from_another_launched_app(desk):
    first, log = start(desk, "late")
    second, _ = start(desk, "late")
    desk("focus-window", "--window", second["window"]["id"], *PATIENCE)
    assert "an editor is open on" in desk.text("click", "Rename", "--window", first["window"]["id"], *PATIENCE)
    desk("type", "Nut", *PATIENCE)
    desk("press", "Return", *PATIENCE)
    assert log.got("renamed", "Nut")
