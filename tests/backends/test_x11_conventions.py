"""What the X protocol, the ICCCM and the EWMH allow, and the usual toolkits and window manager never do."""

import struct

import pytest
import xcffib
from PIL import Image
from xcffib import xproto

from tests.support.desk import Desk, until
from tests.support.forms import Form


class Client:
    """A bare X client."""

    def __init__(self, desk):
        self.raw = xcffib.Connection(desk.environment["DISPLAY"])
        self.core, self.root = self.raw.core, self.raw.get_setup().roots[0].root

    def atom(self, name):
        return self.core.InternAtom(False, len(name), name).reply().atom

    def window(self, border=0):
        """A red one, in a blue border."""
        number, colours = self.raw.generate_id(), xproto.CW.BackPixel | xproto.CW.BorderPixel
        self.core.CreateWindow(0, number, self.root, 50, 50, 120, 80, border, 1, 0, colours, [0xFF0000, 0x0000FF])
        return number

    def put(self, window, name, kind, *numbers):
        packed = struct.pack(f"{len(numbers)}I", *numbers)
        self.core.ChangeProperty(0, window, self.atom(name), self.atom(kind), 32, len(numbers), packed)

    def get(self, window, name):
        return bytes(self.core.GetProperty(False, window, self.atom(name), 0, 0, 1000).reply().value.buf())

    def show(self, window):
        self.core.MapWindow(window)
        self.raw.flush()
        return f"w-{window}"


@pytest.fixture
def connect(monkeypatch):
    clients = []

    def make(desk):
        monkeypatch.setenv("XAUTHORITY", desk.environment["XAUTHORITY"])
        clients.append(Client(desk))
        return clients[-1]

    yield make
    for client in clients:
        client.raw.disconnect()


@pytest.fixture(scope="module")
def place(own_home):
    """Not the shared desktop, whose fixture ends each process that has a window: here, the test's own."""
    desk = Desk("conventions")
    yield desk
    desk.stop()


def listed(desk, name):
    return until(lambda: next((each for each in desk("list-windows")["windows"] if each["id"] == name), None))


def test_the_clipboard_serves_the_targets_that_every_owner_must(place, connect):
    place("clipboard-set", "héllo")
    x = connect(place)
    window = x.window()
    pairs = [x.atom(name) for name in ("UTF8_STRING", "A", "image/png", "B", "TIMESTAMP", "C", "TARGETS", "D")]
    x.put(window, "PAIRS", "ATOM_PAIR", *pairs)
    x.core.ConvertSelection(window, x.atom("CLIPBOARD"), x.atom("MULTIPLE"), x.atom("PAIRS"), 0)
    x.raw.flush()
    assert until(x.raw.poll_for_event).property == x.atom("PAIRS")
    assert x.get(window, "A").decode() == "héllo"
    assert struct.unpack("8I", x.get(window, "PAIRS")) == (*pairs[:2], 0, *pairs[3:])
    assert struct.unpack("I", x.get(window, "C")) != (0,)
    targets = {number for (number,) in struct.iter_unpack("I", x.get(window, "D"))}
    assert targets >= {x.atom("TARGETS"), x.atom("MULTIPLE"), x.atom("TIMESTAMP")}


def test_an_old_title_is_read_in_its_own_encoding(place, connect):
    x = connect(place)
    name = x.show(window := x.window())
    title = "é Привет łź Ωμέγα 日本語 ｶﾅ 汉语 한국 € 🙂 é."
    for kind in ("8t", "8u"):  # Compound Text as Xlib writes it, and UTF-8
        place.tool("env", "LC_ALL=C.UTF-8", "xprop", "-id", window, "-f", "WM_NAME", kind, "-set", "WM_NAME", title)
        assert listed(place, name)["title"] == title


def test_a_window_that_is_transient_for_its_group_is_a_dialog(place, connect):
    x = connect(place)
    x.put(window := x.window(), "WM_TRANSIENT_FOR", "WINDOW", x.root)
    assert listed(place, x.show(window))["kind"] == "dialog"


def test_a_click_is_a_left_click_for_a_left_handed_person_too(place):
    app = Form(place, "gtk3")
    place.tool("xmodmap", "-e", "pointer = 3 2 1")
    try:
        assert app("click", 'button "Press"', "--tier", "foreground")["route"] == "foreground"
        assert until(lambda: app.all("pressed"))
    finally:
        place.tool("xmodmap", "-e", "pointer = default")
        app.close()


def test_windows_are_listed_and_shown_without_their_border_after_the_manager_has_died(new_desk, connect):
    desk = new_desk()
    x = connect(desk)
    (manager,) = struct.unpack("I", x.get(x.root, "_NET_SUPPORTING_WM_CHECK"))
    x.core.KillClient(manager, is_checked=True).check()
    name = x.show(x.window(border=7))
    assert listed(desk, name)
    assert Image.open(desk("screenshot", "--window", name, "--format", "png")["path"]).getcolors() == [
        (120 * 80, (255, 0, 0))
    ]


def test_a_title_stays_current_in_a_window_that_keeps_setting_other_properties(desk):
    number = Form(desk, "gtk3").window.removeprefix("w-")
    desk.tool("xdotool", *["set_window", "--icon-name", "frame", number] * 150)
    for title in ("First", "Second", "Third"):
        desk.tool("xdotool", "set_window", "--name", title, number)
        assert title in [each["title"] for each in desk("list-windows")["windows"]]
