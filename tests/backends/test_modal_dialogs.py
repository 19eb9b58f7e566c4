"""A GTK 3 app runs a modal dialog inside the call that opened it. Nothing that befalls the host may freeze it."""

import os
import signal
import time

import psutil
import pytest

from tests.support.desk import until
from tests.support.forms import fresh

# Longer than a model thinks between two calls.
PAUSE_SECONDS = 15


def replace_host(desk, how):
    host = psutil.Process(desk("status")["pid"])
    if how == "stopped":
        desk("stop")
    else:
        os.kill(host.pid, signal.SIGKILL)
    assert until(lambda: not host.is_running() or host.status() == psutil.STATUS_ZOMBIE)


def press_a_real_key(desk, window):
    desk.tool("xdotool", "windowactivate", "--sync", window.removeprefix("w-"), "key", "End")


def dialog_of(desk, pid):
    (dialog,) = [
        each["id"] for each in desk("list-windows")["windows"] if each["pid"] == pid and each["kind"] == "dialog"
    ]
    return dialog


def test_a_dialog_left_open_can_be_finished_under_a_new_host(desk, form):
    folder = fresh(desk, "dialogs")
    editor = desk.launch("mousepad", "--disable-server")["pid"]
    desk("type", "textfield", "unsaved words")
    desk("menu", "File > Save As")
    app = form()
    assert app("menu", "File > Save As")["route"] == "accessibility"

    time.sleep(PAUSE_SECONDS)
    for how in ("stopped", "killed"):
        replace_host(desk, how)
        for pid in (editor, app.pid):
            assert "Cancel" in desk("snapshot", "--window", dialog_of(desk, pid))["text"]
            press_a_real_key(desk, dialog_of(desk, pid))

    desk("choose-file", folder / "kept.txt", "--window", dialog_of(desk, editor))
    assert until(lambda: (folder / "kept.txt").exists() and (folder / "kept.txt").read_text() == "unsaved words")
    desk("choose-file", folder / "other.txt", "--window", dialog_of(desk, app.pid))
    assert app.got("file", str(folder / "other.txt"))


@pytest.mark.parametrize(
    "words", [("type", "Typed", "x"), ("select-text", "Moved", "--start", 1, "--end", 1), ("set-value", "Slid", 3)]
)
def test_any_call_may_be_the_one_that_opens_the_dialog(desk, dialogs, words):
    dialogs.desk(*words, "--tier", "accessibility")
    replace_host(desk, "killed")
    dialog = dialog_of(desk, dialogs.pid)
    desk("snapshot", "--window", dialog)
    press_a_real_key(desk, dialog)
    desk("click", "Yes", "--window", dialog)
    assert dialogs.got("answer")


def test_actions_leave_no_connection_open_in_the_app(form):
    app = form()
    app("click", "Press")
    process = psutil.Process(app.pid)
    before = process.num_fds()
    for _ in range(5):
        app("click", "Press")
    assert app.got("pressed", 6)
    assert until(lambda: process.num_fds() <= before)


@pytest.fixture
def dialogs(form):
    return form("asking")
