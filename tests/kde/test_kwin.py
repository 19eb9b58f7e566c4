"""What deskhand's KWin script does, and what it leaves behind."""

import os
import signal

import pytest

from deskhand.backends.wayland.kde.window_pictures import WindowPictures
from tests.commands.test_pictures import assert_all_agree, pad_in, picture
from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Form, fresh
from tests.support.marks import slow
from tests.support.platforms import make_desk
from tests.support.session import ACCESSIBLE

LEVEL = "Number(options.focusStealingPreventionLevel)"
LOW = 1


def scripts(desk):
    (described,) = desk.call("org.kde.KWin", "/Scripting", "org.freedesktop.DBus.Introspectable", "Introspect")
    return described.count("<node ")


@pytest.mark.parametrize("program", ["qt6", "xwayland", slow("kate")])
def test_a_launched_app_gets_none_of_the_persons_keys(desk, form, person, program):
    desk("list-windows")
    at_work = person()
    with at_work.typing(words=15) as typed:
        if program == "kate":
            desk.launch("kate", "--startanon")
        else:
            form(*{"qt6": ["qt6"], "xwayland": ["gtk3"]}[program], environment=["GDK_BACKEND=x11"])
    assert at_work.received() == "".join(typed)
    assert at_work.has_all_back()
    assert program == "xwayland" or at_work.lost() == set()
    assert until(lambda: desk.evaluate(LEVEL) == LOW, 30)


@pytest.mark.slow
def test_the_persons_own_new_window_gets_the_focus_meanwhile_and_a_killed_host_leaves_nothing(desk, person):
    desk("stop")
    before = 1  # the tests' own, once that host has gone
    assert until(lambda: scripts(desk) == before, 30)
    desk("list-windows")
    host = desk("status")["pid"]
    person()
    desk.spawn(*desk.argv("launch", "sleep", "--timeout", 90_000, "--", 90))  # it never makes a window
    assert until(lambda: desk.evaluate(LEVEL) > LOW, 60)
    theirs = desk.spawn(SYSTEM_PYTHON, APPS / "form_gtk3.py", fresh(desk, "theirs") / "log")
    assert until(lambda: (desk.window(theirs) or {}).get("focused"), 60)
    assert scripts(desk) > before
    os.kill(host, signal.SIGKILL)
    assert until(lambda: (desk.evaluate(LEVEL), scripts(desk)) == (LOW, before), 30)


@pytest.mark.slow
def test_arranging_and_workspaces(desk, form):
    app, other = form(), form("qt6")

    def listed():
        return next(each for each in desk("list-windows")["windows"] if each["pid"] == app.pid)

    size = desk.window(app.pid)["bounds"][2:]
    assert desk.evaluate(f"of({other.pid}).frameGeometry.height") > desk.window(other.pid)["bounds"][3]  # a title bar
    app("window maximize")
    assert listed()["maximized"] and desk.window(app.pid)["bounds"][2] == 1280
    app("window restore")
    assert until(lambda: desk.window(app.pid)["bounds"][2:] == size)
    desk.send_to_next_workspace(app.pid)
    desk.focus(other.pid)
    assert listed()["space"] == 1
    app("double-click", "Pad")
    assert app.got("double")
    assert desk.window(other.pid)["focused"]
    assert desk.evaluate("workspace.currentDesktop.x11DesktopNumber") == 1
    assert_all_agree(other)


def test_a_title_is_text_and_a_modal_dialog_is_known(desk, form):
    title = '"); workspace.activeWindow.closeWindow(); \\ <2> 世'
    app = form("gtk3", title)
    assert [each["title"] for each in desk("list-windows")["windows"]] == [title]
    app("click", 'button "Ask"')
    dialog = desk("list-windows")["windows"][0]
    assert (dialog["kind"], dialog["modal"]) == ("dialog", True)


def test_setup_brings_pictures_of_covered_windows_and_they_need_the_persons_yes(unasked, form, person):
    app = form()
    at_work = person()
    WindowPictures(unasked.environment).entry.unlink()
    assert "covered by" in app.fails("ACTION_FAILED", "screenshot").message
    unasked("setup", "--yes", env=unasked.environment | ACCESSIBLE)
    assert until(lambda: app.desk.raw("screenshot", "--window", app.window).returncode == 0)  # KWin reads entries late
    at_work.sit_down()
    assert pad_in(picture(app("screenshot")))
    assert at_work.lost() == set()
    unasked.forget("cancel")
    app.fails("PERM_DENIED", "screenshot")


@pytest.mark.slow
def test_a_locked_screen(new_desk):
    desk = new_desk()
    app = Form(desk, "gtk3")
    app("screenshot")
    desk.lock()
    for words in (["screenshot"], ["press", "a"]):
        assert "locked" in app.fails("DISPLAY_UNAVAILABLE", *words).message
    assert app.all("held") == []


@pytest.mark.slow
def test_doctor_names_kde_and_without_opengl_only_pictures_are_missing(platform, own_home):
    desk = make_desk(platform, "plain", opengl=False)
    try:
        checks = {check["part"]: check for check in desk.data("doctor")["checks"]}
        assert checks["KWin script"]["ok"] and "KDE Plasma 6" in checks["KWin script"]["detail"]
        assert not checks["screenshots"]["ok"] and "OpenGL" in checks["screenshots"]["detail"]
        assert "i3" not in str(checks)
        app = Form(desk, "gtk3")
        app("double-click", "Pad")
        assert app.got("double")
        app.fails("PLATFORM_NOT_SUPPORTED", "screenshot")
    finally:
        desk.stop()


@pytest.mark.slow
def test_setup_gives_the_persons_own_qt_app_a_tree_from_the_next_login(desk):
    def finding(**variables):
        checks = desk.data("permissions", env=desk.environment | variables)["checks"]
        return next(each for each in checks if each["part"] == "accessibility")

    file = desk.home / ".config/environment.d/60-deskhand.conf"
    try:
        assert not finding()["ok"]
        desk.raw("setup", "--yes")
        assert "log in again" in finding()["fix"] and not finding()["ok"]
        at_login = dict(line.split("=") for line in file.read_text().split())
        assert finding(**at_login)["ok"]
        desk.spawn(SYSTEM_PYTHON, APPS / "form_qt6.py", os.devnull, **at_login)
        desk("wait", "--window", "Form qt6", "--timeout", 60_000)
        desk("wait", "--window", "Form qt6", "--element", 'button "Press"', "--timeout", 60_000)
    finally:
        file.unlink(missing_ok=True)


@pytest.mark.slow
def test_a_tabbed_page_that_is_not_in_the_tree_is_read_from_its_pixels(desk):
    (file := fresh(desk, "files") / "notes.txt").touch()
    desk.launch("dolphin", file.parent)
    desk("menu", "--context", '"notes.txt"', "Properties", "--timeout", 60_000)
    assert 'text "Permissions"' in desk.text("snapshot", "--timeout", 60_000)
