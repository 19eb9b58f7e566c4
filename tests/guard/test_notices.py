"""Tray icons and notifications are their apps', under the desktop's own tray and daemon."""

import subprocess

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Log, fresh

pytestmark = pytest.mark.slow
XFCE = "/usr/lib/*/xfce4/notifyd/xfce4-notifyd"


def notices(screen):
    return [each for each in screen("list-windows")["windows"] if each["kind"] in ("tray", "notification")]


@pytest.mark.parametrize(("daemon", "actions"), [(XFCE, ["join=Join", "later=Snooze"]), ("dunst", ["later=Snooze"])])
def test_a_notification_shows_no_text_until_its_app_is_allowed(screen, daemon, actions):
    screen("list-windows")
    screen.spawn("sh", "-c", f"exec {daemon}")
    ask = ["dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"]
    assert until(lambda: "Notifications" in screen.tool(*ask))
    words = ["notify-send", "-a", "Calendar", "-t", "0", *(f"--action={each}" for each in actions), "Private", "Room 4"]
    with subprocess.Popen(words, env=screen.environment, stdout=subprocess.PIPE, text=True) as sender:
        try:
            (found,) = until(lambda: notices(screen), 30)
            assert (found["app_name"], found["title"], found["allowed"]) == ("Calendar", "", False)
            screen.fails("WINDOW_NOT_FOUND", "snapshot", "--window", "Private")
            call = screen.later(screen.text, "snapshot", "--window", found["id"])
            screen.answer("Allow for This Session")
            assert "Private" in call.result() and "Room 4" in call.result()
            screen("click", "Snooze")
            assert sender.communicate(timeout=30)[0] == "later\n"
        finally:
            sender.kill()


def test_a_denied_app_is_not_reached_by_its_icon_and_ours_is_not_listed(screen):
    screen.spawn("trayer", "--edge", "top")
    screen.set_policy('deny = ["Backup"]\n')
    log = Log(fresh(screen, "tray") / "log")
    screen.spawn(SYSTEM_PYTHON, APPS / "in_tray.py", "gtk3", log.path, "Backup")
    assert until(lambda: screen.processes("deskhand.ui"), 30)
    (found,) = until(lambda: notices(screen), 30)
    assert (found["app_name"], found["title"]) == ("Backup", "")
    for words in (["snapshot"], ["click", "button"], ["menu", "Sync now"], ["screenshot"]):
        screen.fails("POLICY_DENIED", *words, "--window", found["id"])
    assert log.all("activated") == []
