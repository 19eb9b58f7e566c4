"""Text, coordinates, pictures and the clipboard on any compositor. The app, or a witness, is the judge."""

import os
import signal
import string
import time

import pytest
from PIL import Image

from tests.commands.test_pictures import assert_all_agree, pad_in, picture
from tests.support.desk import Failed, until
from tests.support.documents import read_text, write_text
from tests.support.forms import BROWSERS, SYSTEM_PYTHON, Form, fresh, open_office
from tests.support.marks import slow

MIXED = "héllo 世界 🙂"
ASCII = string.digits + string.ascii_letters + string.punctuation + " "
IN_FRONT = ("--tier", "foreground")


def qt5_version(desk):
    said = desk.tool(SYSTEM_PYTHON, "-c", "from PyQt5.QtCore import qVersion; print(qVersion())")
    return tuple(map(int, said.split(".")))


@pytest.mark.parametrize("chosen", [slow(("de", 0)), slow(("fr", 0)), ("us,ru", 1)], ids=str)
def test_ascii_and_a_shortcut_under_any_layout_and_caps_lock(form, layout, chosen):
    layouts, group = chosen
    app = form()
    for caps in (False, True):
        layout(layouts, group, caps)
        app.forget()
        assert app("type", 'textfield "Name"', ASCII, *IN_FRONT)["route"] == "foreground"
        assert app.got("name", ASCII * (1 + caps)), (caps, app.last("name"))
        app("press", "ctrl+k")
        assert app.got("shortcut"), caps


@pytest.mark.parametrize("toolkit", ["gtk3", "qt6", *map(slow, ["gtk4", "qt5", "chromium", "firefox"])])
def test_any_text_by_ref_and_by_keys_even_in_the_c_locale(desk, form, toolkit):
    environment = ["LC_ALL=C"] if toolkit not in BROWSERS else []
    if toolkit == "qt5" and qt5_version(desk) >= (5, 15, 19):  # as a Wayland app it has a tree only by luck
        environment.append("QT_QPA_PLATFORM=xcb")
    app = form(toolkit, environment=environment)
    field = app.ref('textfield "Name"')
    assert app("type", field, MIXED)["effect"] == "confirmed"
    assert app.got("name", MIXED)
    typed = app("type", field, MIXED, *IN_FRONT)
    assert (typed["effect"], typed["route"]) == ("confirmed", "foreground")
    assert app.got("name", MIXED * 2)
    han = "".join(chr(0x4E00 + 7 * n) + "aé"[n % 2] for n in range(300 if toolkit in BROWSERS else 60))
    assert app("set-value", field, han, *IN_FRONT)["effect"] == "confirmed"
    assert app.got("name", han)


@pytest.mark.slow
def test_any_text_into_writer(desk):
    file = write_text(fresh(desk, "writer") / "story.fodt", ["Once"])
    open_office(desk, file)
    desk("wait", "--text", "Once", "--timeout", 60_000)
    desk("press", "End")
    desk("type", f" {MIXED}", *IN_FRONT)
    desk("press", "ctrl+s")
    assert until(lambda: "世界" in (now := file.read_text()) and now.rstrip().endswith("</office:document>"))
    assert read_text(file) == [f"Once {MIXED}"]


@pytest.mark.parametrize(
    ("toolkit", "shadows"),
    [("gtk4", False), ("gtk4", True), ("gtk3", True), pytest.param("chromium", True, marks=pytest.mark.slow)],
)
def test_bounds_picture_and_click_agree_in_a_moved_window(desk, form, toolkit, shadows):
    app = form(toolkit, environment=["GTK_CSD=1"] * shadows)
    desk.move(app, 400, 100 if toolkit in BROWSERS else 200)
    assert until(lambda: pad_in(picture(app("screenshot"))))
    assert_all_agree(app)
    if not desk.knows_places:
        app.fails("PLATFORM_NOT_SUPPORTED", "get", "Pad", "--property", "bounds", "--coord", "screen")
        return
    box = app("get", "Pad", "--property", "bounds", "--coord", "screen")["value"]
    assert pad_in(picture(desk("screenshot", "--screen", "--max-width", 0)))[:2] == (box["x"], box["y"])


@pytest.mark.parametrize("toolkit", ["gtk3", *map(slow, ["gtk4", "qt6", "chromium"])])
def test_two_monitors_with_a_whole_and_a_fractional_scale(new_desk, toolkit):
    desk = new_desk()
    desk.set_outputs([(1280, 0, 3840, 2160, 2), (0, 0, 1920, 1200, 1.5)])
    assert until(lambda: sorted(each["scale"] for each in desk("displays")["displays"]) == [1.5, 2])
    app = Form(desk, toolkit)
    for corner in [(100, 60), (1700, 300)]:
        desk.move(app, *corner)
        app.forget()
        assert_all_agree(app, tolerance=2)
        app.forget()
        shot = desk("screenshot", "--screen")
        assert shot["scale"] < 0.6
        left, top, _, _ = pad_in(picture(shot))
        if not desk.knows_places:
            desk.fails("PLATFORM_NOT_SUPPORTED", "click", f"{left + 60},{top + 10}")
            continue
        desk("click", f"{left + 60},{top + 10}")
        assert until(lambda: app.last("down")) == pytest.approx([60 / shot["scale"], 10 / shot["scale"]], abs=8)


def test_a_covered_window_gives_its_own_pixels_or_says_why_not(desk, form, person):
    native, of_x = form(environment=desk.unrelayed), form("gtk3", "Of X", environment=["GDK_BACKEND=x11"])
    at_work = person()
    assert pad_in(picture(of_x("screenshot")))
    try:
        assert pad_in(picture(native("screenshot")))
    except Failed as error:
        assert (error.code, "covered by" in error.message) == ("ACTION_FAILED", True)
    # An X app takes keys and clicks where it lies.
    assert of_x("type", "Name", MIXED, "--tier", "background")["effect"] == "confirmed"
    of_x("double-click", "Pad", "--require-background")
    assert of_x.got("double") and of_x.got("name", MIXED)
    assert "Wayland" in native.fails("FOREGROUND_REQUIRED", "double-click", "Pad", "--require-background").message
    assert native("click", 'button "Press"')["route"] == "accessibility"
    assert (at_work.lost(), native.got("pressed", 1)) == (set(), True)
    for app in (native, of_x):
        app("window minimize")
        assert "minimized" in app.fails("ACTION_FAILED", "screenshot").message


def test_a_visit_gives_the_person_everything_back_and_says_what_it_took(desk, form, person):
    app = form()
    at_work = person()
    resting = desk("cursor-position", "--coord", "screen")
    with at_work.typing(words=6) as typed:
        done = app("menu", "--context", "Pad", "Stamp", "--timeout", 30_000, *IN_FRONT)
    assert app.got("context")
    assert done["route"] == "foreground" and {"focus", "pointer"} <= set(done["disturbed"])
    assert until(at_work.has_all_back)
    assert (at_work.received(), at_work.log.all("click")) == ("".join(typed), [])
    assert desk("cursor-position", "--coord", "screen") == resting


def test_a_dialog_is_known_as_one_and_a_stopped_app_delays_no_other(desk, form):
    app, other = form(), form("qt6")
    assert '+ dialog "Question"' in app("click", 'button "Ask"')["changes"]
    os.kill(other.pid, signal.SIGSTOP)
    assert {window["pid"] for window in desk("list-windows")["windows"]} == {app.pid, other.pid}
    desk("click", 'button "Yes"')
    assert app.got("answer", True)
    other.fails("APP_NOT_RESPONDING", "snapshot")


def test_the_clipboard_outlasts_the_command(desk, form):
    app = form()
    desk("clipboard-set", MIXED)
    assert until(lambda: desk.paste() == MIXED)
    app("click", 'textfield "Name"')
    app("press", "ctrl+v")
    assert app.got("name", MIXED)
    app("set-value", "Name", "copied é")
    app("press", "ctrl+a ctrl+c")
    assert until(lambda: desk("clipboard-get")["text"] == "copied é")
    noise = Image.frombytes("RGB", (400, 300), os.urandom(400 * 300 * 3))
    noise.save(desk.home / "noise.png")
    desk("clipboard-set", "--image", "noise.png")
    assert picture(desk("clipboard-get")).tobytes() == noise.tobytes()


@pytest.mark.slow
def test_an_app_that_has_hung_for_long_is_known_as_hung(desk, form):
    """From at-spi2-core 2.60.1 the registry no longer lists it."""
    app = form()
    app("snapshot")
    os.kill(app.pid, signal.SIGSTOP)
    stopped = time.monotonic()
    while time.monotonic() < stopped + 25:
        app.fails("APP_NOT_RESPONDING", "snapshot")
    desk("stop")
    (window,) = desk("list-windows")["windows"]
    desk.fails("APP_NOT_RESPONDING", "snapshot", "--window", window["id"])
    os.kill(app.pid, signal.SIGCONT)
    desk("wait", "--element", 'button "Press"', "--window", window["id"], "--timeout", 30_000)


@pytest.mark.slow
def test_a_second_click_does_not_pass_through_a_menu_that_the_first_has_closed(desk, form, person):
    app = form(environment=["GDK_BACKEND=x11"])
    at_work = person()
    x, y, width, _ = app("get", "Pad", "--property", "bounds")["value"].values()
    app("right-click", f"{x + width - 2},{y + 10}", *IN_FRONT)  # so that the menu reaches past the window
    app.fails("ACTION_FAILED", "double-click", 'menuitem "Stamp"', *IN_FRONT)
    assert app.got("context")
    assert at_work.log.all("click") == []


@pytest.mark.slow
def test_an_item_is_chosen_right_after_a_real_click_on_the_menu_bar(desk, form):
    app = form(environment=desk.unrelayed)
    for count in (1, 2, 3):
        app("menu", "File > Mark", *IN_FRONT)
        assert until(lambda count=count: len(app.all("menu")) == count)
