"""Pixels, bounds and clicks agree."""

import base64
import io
import os

import pytest
from PIL import Image

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Form
from tests.support.marks import slow

PAD = (0, 102, 204)
PERSON = (0xCC, 0x33, 0x66)


def picture(data):
    return Image.open(data["path"]).convert("RGB")


def pad_in(image):
    """The left, top, right and bottom of the largest stretch of the pad's colour."""
    rows = [y for y in range(image.height) if image.crop((0, y, image.width, y + 1)).tobytes().count(bytes(PAD)) > 100]
    columns = [x for x in range(image.width) if image.getpixel((x, rows[len(rows) // 2])) == PAD]
    return columns[0], rows[0], columns[-1] + 1, rows[-1] + 1


def assert_all_agree(app, tolerance=0, scale=1):
    left, top, right, bottom = pad_in(picture(app("screenshot")))
    box = app("get", "Pad", "--property", "bounds")["value"]
    edges = box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]
    assert edges == pytest.approx((left, top, right, bottom), abs=tolerance)
    app("click", f"{left + 30},{top + 10}")
    assert until(lambda: app.last("down")) == pytest.approx([30 / scale, 10 / scale], abs=tolerance / scale + 0.5)


@pytest.mark.parametrize("shadows", [slow(False), True])
def test_a_moved_gtk4_window(new_desk, shadows):
    desk = new_desk("1280x1000")
    if shadows:
        desk.use_compositor()
    app = Form(desk, "gtk4", environment=["GTK_CSD=1"] * shadows)
    app("window move", 400, 300)
    assert ("=" in desk.tool("xprop", "-id", app.window[2:], "_GTK_FRAME_EXTENTS")) == shadows
    assert_all_agree(app)
    box = app("get", "Pad", "--property", "bounds", "--coord", "screen")["value"]
    assert box["x"] == 400
    assert pad_in(picture(desk("screenshot", "--screen", "--max-width", 0)))[:2] == (box["x"], box["y"])


@pytest.mark.parametrize(
    ("toolkit", "setting"), [("gtk4", "GDK_SCALE=2"), slow("gtk3", "GDK_SCALE=2"), slow("qt6", "QT_SCALE_FACTOR=2")]
)
def test_an_app_that_scales_itself(new_desk, toolkit, setting):
    app = Form(new_desk("1600x1200"), toolkit, environment=[setting])
    shot = app("screenshot")
    assert_all_agree(app, tolerance=3, scale=2 * shot["scale"])


@pytest.mark.slow
def test_a_4k_screen_of_noise_with_a_monitor_left_of_the_primary(new_desk):
    desk = new_desk("3840x2160")
    app = Form(desk, "gtk3")
    app("window move", 2500, 1400)
    noise = desk.home / "noise.png"
    Image.frombytes("RGB", (3840, 2160), os.urandom(3840 * 2160 * 3)).save(noise, compress_level=0)

    shot = desk("screenshot", "--screen")
    left, top, _, _ = pad_in(picture(shot))
    desk("click", f"{left + 30},{top + 10}")
    assert until(lambda: app.last("down")) == pytest.approx([30 / shot["scale"], 10 / shot["scale"]], abs=8)

    desk.tool("xrandr", "--setmonitor", "*main", "1920/500x2160/500+1920+0", "screen")
    desk.tool("xrandr", "--setmonitor", "side", "1920/500x2160/500+0+0", "none")
    assert {each["id"]: each["primary"] for each in desk("displays")["displays"]} == {"main": True, "side": False}
    desk.fails("INVALID_ARGS", "click", "2600,1650", "--coord", "screen", "--display", "side")
    app("window move", 300, 900)
    app.forget()
    shot = desk("screenshot", "--display", "side", "--max-width", 0)
    left, top, _, _ = pad_in(picture(shot))
    desk("click", f"{left + 30},{top + 10}")
    assert app.got("down", [30, 10])

    show = f"from tkinter import *; Tk(); i = PhotoImage(file={str(noise)!r}); Label(image=i).pack(); mainloop()"
    desk.launch("/usr/bin/python3", "-c", show)
    desk("wait", "--settle", "--timeout", 30_000)
    shot = desk("screenshot", "--screen")
    assert len(picture(shot).getcolors(1 << 24)) > 10_000
    assert os.path.getsize(shot["path"]) < 1_000_000


@pytest.mark.parametrize("toolkit", ["gtk3", "tk", slow("qt5"), slow("chromium")])
def test_a_covered_window_gives_its_own_pixels_and_a_minimized_one_an_error(form, person, toolkit):
    app = form(toolkit)
    app.desk("stop")  # so that nothing of the window was kept from before it was covered
    at_work = person()
    assert picture(app.desk("screenshot", "--screen")).getcolors() == [(1280 * 800, PERSON)]
    image = picture(app("screenshot"))
    left, top, right, bottom = pad_in(image)
    assert (right - left > 500, bottom - top) == (True, 80)
    assert PERSON not in {colour for _, colour in image.getcolors(1 << 24)}
    assert at_work.lost() == set()
    app("window minimize")
    assert "minimized" in app.fails("ACTION_FAILED", "screenshot").message


@pytest.mark.parametrize(("toolkit", "opener"), [("gtk3", "File"), ("qt5", "Colour")])
def test_an_open_menu_is_in_the_picture(form, toolkit, opener):
    app = form(toolkit)
    closed = picture(app("screenshot"))
    assert app("click", opener)["effect"] == "confirmed"
    box = app("get", "Save As" if opener == "File" else "Blue", "--property", "bounds", "--coord", "screen")["value"]
    on_screen = box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]
    x, y, *_ = app.launched["window"]["bounds"].values()
    in_window = on_screen[0] - x, on_screen[1] - y, on_screen[2] - x, on_screen[3] - y
    item = picture(app("screenshot")).crop(in_window).tobytes()
    assert item == picture(app.desk("screenshot", "--screen")).crop(on_screen).tobytes()
    assert item != closed.crop(in_window).tobytes()


def test_sizes_formats_and_zoom(form):
    app = form()
    assert Image.open(app("screenshot", "a b.jpg")["path"]).format == "JPEG"
    inline = app("screenshot", "--base64", "--format", "webp", "--canvas", "400x400")
    assert (inline["path"], Image.open(io.BytesIO(base64.b64decode(inline["base64"]))).size) == (None, (400, 400))
    left, top, _, _ = pad_in(picture(app("screenshot", "--max-width", 320)))
    assert picture(app("zoom", f"{left + 10},{top + 10},20,10")).getcolors() == [(160 * 80, PAD)]
    app("click", f"{left + 50},{top + 20}")  # still in pixels of the half-size screenshot
    assert until(lambda: app.last("down")) == pytest.approx([100, 40], abs=6)
    app.fails("INVALID_ARGS", "click", "400,10")
    app.fails("IO_ERROR", "screenshot", "/dev/null/a.png")
    assert os.path.exists(app("click", "Press", "--screenshot")["screenshot"])


@pytest.mark.parametrize("state", ["asleep", "locked"])
def test_a_screen_that_is_off_prevents_only_pictures_and_the_foreground(new_desk, state):
    desk = new_desk()
    app = Form(desk, "gtk3")
    if state == "asleep":
        desk.tool("xset", "s", "600", "s", "activate")
    else:
        desk.spawn(SYSTEM_PYTHON, APPS / "locker.py")
        assert until(lambda: app.desk.raw("screenshot").returncode)
    app.fails("DISPLAY_UNAVAILABLE", "screenshot")
    app.fails("DISPLAY_UNAVAILABLE", "click", "Press", "--tier", "foreground")
    app("click", "Press")
    assert app.all("pressed") == [1]
