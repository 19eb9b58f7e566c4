"""Stage Manager, Retina, and what goes on between windows."""

import time

import pytest
from PIL import Image

from deskhand.model.geometry import Point, Rect
from tests.macos.fake.apps import App, Surface
from tests.macos.fake.form import Form, Panel
from tests.support.form_model import BLUE
from tests.support.forms import Log

STRIP = Rect(1100, 100, 31, 97)
BLANK = (96, 96, 96)


@pytest.mark.parametrize("showing", [True, False], ids=["in the strip", "ordered out"])
def test_a_window_off_the_stage_has_its_tree_and_no_picture(mac, host, form, person, log, showing):
    form.surface.thumbnail, form.surface.showing = STRIP, showing
    assert host("click", target='button "Press"', app="Form")["effect"] == "confirmed"
    form.element["AXWindows"] = []  # as some apps have it after a while
    assert 'textfield "Name"' in host("snapshot", app="Form")["text"]
    assert "Stage Manager" in host.fails("ACTION_FAILED", "screenshot", app="Form").message
    assert (log.all("pressed"), mac.front) == ([1], person)


def test_a_visit_brings_a_window_on_the_stage_and_does_not_minimize_it(mac, host, form, person, log):
    form.surface.thumbnail = STRIP
    host("press", keys="cmd+k", app="Form")
    assert (log.all("shortcut"), form.surface.showing, mac.front) == ([True], True, person)


def test_a_blocked_apps_thumbnail_is_painted_over(mac, host, person):
    vault = App(mac, "KeePassXC").open_window("Passwords", Rect(0, 30, 600, 600))
    vault.thumbnail, vault.colour = STRIP, "red"
    assert Image.open(host("screenshot", screen=True, max_width=1440)["path"]).getpixel((1115, 180)) == BLANK


def test_full_size_and_zoom_have_every_pixel_of_a_retina_display(host, form, log):
    form.surface.dot = Point(120, 290)
    assert host("screenshot", app="Form")["width"] == 640
    zoomed = Image.open(host("zoom", region="0,0,640,520", max_width=0)["path"])
    shot = host("screenshot", app="Form", max_width=0)
    for image in (zoomed, Image.open(shot["path"])):
        assert (image.size, image.getpixel((40, 420)), image.getpixel((41, 420))) == ((1280, 1040), (0, 0, 0), BLUE)
    host("click", target="40,420")
    assert (shot["scale"], log.last("up")) == (2, [10, 10])
    part = Image.open(host("screenshot", region="20,210,10,10", max_width=0)["path"])
    assert (part.size, part.getpixel((0, 0))) == ((20, 20), (0, 0, 0))


def test_what_is_hidden_stays_hidden_at_full_size(mac, host, form):
    vault = App(mac, "KeePassXC").open_window("Passwords", Rect(1100, 500, 300, 300))
    vault.colour, form.model.password.value = "red", "hunter2"
    whole = Image.open(host("screenshot", screen=True, max_width=0)["path"])
    assert whole.size == (2880, 1800) and (255, 0, 0) not in {colour for _, colour in whole.getcolors(1 << 24)}
    form.surface.picture = lambda: Image.new("RGB", (640, 520), "red")
    own, box = Image.open(host("screenshot", app="Form", max_width=0)["path"]), form.model.password.box
    assert own.getpixel((2 * box.right - 20, 2 * box.center.y)) == (255, 255, 255)


def test_a_position_that_a_new_size_undoes_is_set_again(host, form):
    resize = form.surface.element.setters["AXSize"]
    form.surface.element.setters["AXSize"] = lambda size: resize(size) or resize(("point", 0, 25))
    host("window move", position=["300", "200"], app="Form")
    assert form.surface.bounds[:2] == (300, 200)


@pytest.mark.parametrize("tier", ["background", "foreground"])
def test_a_button_stays_down_long_enough_to_be_tracked(host, form, tier):
    times = {}
    form.pointer = lambda kind, *_: times.update({kind: time.monotonic()})
    host("click", target='button "Inert"', app="Form", tier=tier)
    assert times["up"] - times["down"] >= 0.02


def test_the_picture_under_the_pointer_does_not_stop_a_drag_between_windows(mac, host, form, person, tmp_path):
    other = Form(mac, (log := Log(tmp_path / "other")).path, "Other")
    other.surface.bounds, dragged = Rect(760, 80, 640, 520), Surface(form, Rect(0, 0, 1, 1), layer=500)
    arrived = []

    def follow(kind, point, event):
        dragged.bounds = Rect(point.x - 30, point.y - 30, 60, 60)
        if kind == "down":
            mac.surfaces.insert(0, dragged)
        elif kind == "up":
            mac.surfaces.remove(dragged)
            arrived.append(mac.surface_at(point).app)

    form.pointer = other.pointer = follow
    start, end = (host("find", selector='cell "Item 2"', app=name)["matches"][0]["ref"] for name in ("Form", "Other"))
    assert host("drag", targets=[start, end])["route"] == "foreground"
    assert (arrived, mac.front, log.all("down")) == ([other], person, [])


def test_the_mark_that_macos_puts_on_a_captured_window_is_no_window(host, form):
    form.open_window("Window", Rect(110, 84, 66, 20), AXSubrole="AXDialog")
    assert [each["title"] for each in host("list-windows", app="Form")["windows"]] == ["Form"]


@pytest.fixture
def saving(form, log):
    """The form writes the file that its panel names."""
    report = form.model.report

    def write(event, value=True):
        report(event, value)
        if event == "file":
            with open(value, "w") as file:
                file.write("saved")

    form.model.report = write
    return form


def test_save_goes_through_the_panel(mac, host, saving, person, tmp_path):
    data = host("save", path="new.txt", app="Form")
    assert (data["effect"], (tmp_path / "new.txt").read_text(), mac.front) == ("confirmed", "saved", person)


def test_save_completes_a_panel_that_is_open_and_shows_no_list(host, saving, tmp_path):
    Panel(saving, saving=True)
    assert host("save", path="new.txt", app="Form")["effect"] == "confirmed"
    assert (tmp_path / "new.txt").read_text() == "saved"


def test_write_says_that_it_cannot_reach_a_sheet(host, form):
    assert "set-value" in host.fails("ACTION_NOT_SUPPORTED", "write", target="table", rows="a", app="Form").suggestion
