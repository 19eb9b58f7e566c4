"""Apps that live in the tray, and notifications, judged by what the app hears."""

import subprocess

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Log, fresh

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 30_000)
TRAY = ("--app", "Backup", "--window", "tray", *PATIENT)


def start(desk, kind):
    desk("list-windows")  # the host is this desktop's tray
    log = Log(fresh(desk, "tray") / "log")
    desk.spawn(SYSTEM_PYTHON, APPS / "in_tray.py", kind, log.path, "Backup", QT_LINUX_ACCESSIBILITY_ALWAYS_ON="1")
    assert until(lambda: log.all("ready"), 60), (desk.home / "spawned.log").read_text()
    desk("wait", "--app", "Backup", "--window", "tray", "--timeout", 60_000)
    return log


@pytest.mark.parametrize("kind", ["qt5", "indicator"])
def test_pause_an_app_from_its_tray_menu(desk, kind):
    app = start(desk, kind)
    desk("wait", "--element", "Paused", *TRAY)
    desk("menu", "Options > Paused", *TRAY)
    assert app.got("paused")
    assert until(lambda: 'menuitem "Paused" (checked)' in desk.text("snapshot", "--app", "Backup"))
    desk.fails("ACTION_FAILED", "menu", "Upgrade", *TRAY)
    desk("click", "Sync now")
    assert app.got("item", "Sync now")


def test_open_an_app_by_its_icon_and_answer_its_notification(desk):
    app = start(desk, "qt5")
    assert "3 files waiting" in desk.text("snapshot", *TRAY)
    desk("menu", "Remind me", *TRAY)
    desk("wait", "--window", "Backup is due", *PATIENT)
    assert "It has been 9 days." in desk.text("snapshot")
    desk("click", "Dismiss")
    assert [each["kind"] for each in desk("list-windows", "--app", "Backup")["windows"]] == ["tray"]
    desk("click", "button", *TRAY)
    assert app.got("activated")
    desk("wait", "--window", "Status", "--text", "All is well", *PATIENT)


def test_use_an_icon_that_is_embedded_in_a_tray(desk):
    desk.spawn("trayer", "--edge", "top")
    app = start(desk, "gtk3")
    desk("click", "3 files waiting", *TRAY)
    assert app.got("activated")
    desk("menu", "Options > Paused", *TRAY)
    assert app.got("paused")


def test_choose_an_action_of_a_notification(desk):
    desk("list-windows")
    words = ["notify-send", "-a", "Calendar", "-A", "join=Join", "-A", "later=Snooze", "Stand-up", "In 5 minutes"]
    with subprocess.Popen(words, env=desk.environment, stdout=subprocess.PIPE, text=True) as sender:
        try:
            desk("wait", "--window", "Stand-up", "--text", "In 5 minutes", *PATIENT)
            assert desk("click", "Snooze")["effect"] == "confirmed"
            assert sender.communicate(timeout=30)[0] == "later\n"
        finally:
            sender.kill()
