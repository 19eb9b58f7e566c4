"""A drag needs both of its apps allowed, and a dialog with no tree overwrites nothing unasked."""

import pytest

from tests.commands.test_file_dialogs import TITLE, show_dialog
from tests.support.desk import APPS, SYSTEM_PYTHON
from tests.support.forms import Log, fresh

pytestmark = pytest.mark.slow


def test_nothing_is_dropped_on_an_app_that_is_denied(screen):
    log = Log(fresh(screen, "list") / "log")
    screen.set_policy('allow = ["Shelf"]\ndeny = ["Basket"]\n')
    for title in ("Basket", "Shelf"):
        screen.spawn(
            SYSTEM_PYTHON, APPS / "lists.py", "qt5", log.path, title, "Pear", QT_LINUX_ACCESSIBILITY_ALWAYS_ON="1"
        )
        screen.window(title)
    screen("window", "move", "0,50", "--app", "Shelf")
    screen.fails("POLICY_DENIED", "drag", "Pear", "list", "--app", "Shelf", "--to-app", "Basket")
    screen.fails("POLICY_DENIED", "drag", "20,58", "640,400", "--screen", "--coord", "screen")
    assert log.all("Basket") == log.all("Shelf") == []


def test_a_dialog_that_may_save_asks_before_it_is_given_a_file_that_exists(screen):
    screen.set_policy('allow = ["choosers.py"]\n')
    (file := fresh(screen, "letters") / "letter.txt").write_text("Dear all")
    log = show_dialog(screen, "gtk3", "save")
    choice = screen.later(screen.code, "choose-file", file, "--window", TITLE)
    screen.find("Deny")
    assert str(file) in screen.words()
    screen.answer("Deny")
    assert choice.result() == "CONFIRM_DENIED" and log.all("file") == []
