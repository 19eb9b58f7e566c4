"""A session's own clipboard beside the person's, on X11. xclip and the apps are the judges."""

import random
import subprocess

import pytest

from tests.support.clips import Clips, Decider
from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Form, Log, fresh, open_office

NAME, NOTES = 'textfield "Name"', 'textfield "Notes"'
THEIRS = {
    "UTF8_STRING": b"their words",
    "text/html": b"<b>their</b> words",
    "application/x-theirs": b"\0\1\2",
    "image/png": random.Random(0).randbytes(900_000),
}
slow = pytest.mark.slow


def held(screen, selection="clipboard", kind="UTF8_STRING"):
    argv = ["xclip", "-o", "-selection", selection, "-t", kind]
    return subprocess.run(argv, env=screen.environment, capture_output=True, timeout=30).stdout


def is_whole(screen, selection):
    return all(held(screen, selection, kind) == content for kind, content in THEIRS.items())


def copy_as_person(screen, text, selection="clipboard"):
    (file := fresh(screen, "copied") / "text").write_text(text)
    screen.spawn("xclip", "-quiet", "-selection", selection, file)
    assert until(lambda: held(screen, selection) == text.encode())


@pytest.fixture
def decider(screen):
    """The person has copied one thing and selected another."""
    for selection in ("clipboard", "primary"):
        log = Log(fresh(screen, "copier") / "log")
        screen.spawn(SYSTEM_PYTHON, APPS / "copier.py", log.path, selection)
        assert log.got("copied") and until(lambda selection=selection: is_whole(screen, selection))
    return Decider(screen)


@pytest.mark.parametrize(
    "toolkit", ["gtk3", *(pytest.param(each, marks=slow) for each in ("qt5", "chromium", "firefox"))]
)
def test_copy_and_paste_between_two_apps_asks_nothing_and_leaves_theirs_whole(screen, decider, toolkit):
    source, goal = Clips(screen, toolkit), Clips(screen)
    screen.person()
    source("type", NAME, "mine é")
    for keys in ("ctrl+a", "ctrl+x"):
        reply = source("press", keys)
        assert is_whole(screen, "clipboard") and is_whole(screen, "primary")
    assert source.got("name", "") and "own clipboard" in reply["note"]
    assert screen("clipboard-get")["text"] == "mine é"
    for app in (goal, source):
        app("focus", NAME)
        app("press", "ctrl+v")
        assert app.got("name", "mine é") and is_whole(screen, "clipboard")
    assert decider.asked() == []
    screen.fails("CONFIRM_DENIED", "clipboard-get", "--shared")


WAYS = [
    ("press", "ctrl+v"),
    ("press", "shift+Insert"),
    ("hold-key", "ctrl+v", "--ms", "0"),
    ("menu", "Edit > Paste"),
    ("click", 'button "Paste"'),
    ("menu", "Paste", "--context", NAME),
    ("press", "alt+e p"),
    ("click", NAME, "--button", "middle"),
]


@pytest.mark.parametrize("toolkit", ["gtk3", pytest.param("qt5", marks=slow)])
def test_pasting_theirs_is_sensitive_in_every_way(screen, decider, toolkit):
    app = Clips(screen, toolkit)
    app("focus", NAME)
    for way in WAYS:
        app.fails("CONFIRM_DENIED", *way)
        assert (decider.asked(), app.all("name")) == (["clipboard_paste"], []), way
        if "alt+e p" in way:
            app("press", "Escape")
    decider.agree()
    app("menu", "Edit > Paste")
    assert app.got("name", "their words") and is_whole(screen, "clipboard")


@slow
@pytest.mark.parametrize("way", [("press", "ctrl+y"), ("click", 'button "From Clipboard"')])
def test_a_paste_by_an_apps_own_key_or_label_gets_nothing_of_theirs_unasked(screen, decider, way):
    app = Clips(screen)
    app("focus", NAME)
    assert "got nothing" in app(*way)["note"]
    assert is_whole(screen, "clipboard") and decider.asked() == []
    app.fails("CONFIRM_DENIED", *way)
    assert decider.asked() == ["clipboard_paste"] and not any(app.all("name"))
    decider.agree()
    app(*way)
    assert app.got("name", "their words") and decider.asked() == ["clipboard_paste"]

    screen.session += "-second"
    app("click", 'button "Share"')
    app(*way)
    assert app.got("name", "their wordsa link") and is_whole(screen, "clipboard") and decider.asked() == []


@slow
def test_common_keys_leave_the_clipboard_with_its_owner(screen, decider):
    app = Clips(screen)
    app("focus", NAME)
    assert "clipboard" not in app("press", "a ctrl+z ctrl+Left ctrl+s F5")["disturbed"]
    reply = app("press", "ctrl+j")
    assert "clipboard" in reply["disturbed"] and "got nothing" not in reply.get("note", "")
    app("press", "ctrl+j")
    assert is_whole(screen, "clipboard") and decider.asked() == []


@slow
@pytest.mark.parametrize("toolkit", ["gtk3", "qt5"])
def test_every_way_pastes_the_sessions_own(screen, decider, toolkit):
    app = Clips(screen, toolkit)
    app("type", NAME, "x")
    app("press", "Home shift+End")
    app("menu", "Edit > Copy")
    app("press", "End")
    for count, way in enumerate(WAYS, 2):
        app(*way)
        assert app.got("name", "x" * count), way
        assert is_whole(screen, "clipboard") and is_whole(screen, "primary"), way
    assert decider.asked() == []


@pytest.mark.parametrize("toolkit", ["gtk3", pytest.param("gtk4", marks=slow)])
def test_a_selection_outlasts_giving_the_primary_selection_back(screen, decider, toolkit):
    app = Form(screen, toolkit)
    for field in (NAME, NOTES):
        app("type", field, "abcdef")
        app("press", "shift+Left")
        assert held(screen, "primary") == b"their words"
        app("press", "shift+Left")
        app("type", "X")
        assert app.got(field[11:-1].lower(), "abcdX")
        app("press", "Home shift+Right")
        app("press", "shift+Right")
        app("press", "Delete")
        assert app.got(field[11:-1].lower(), "cdX")
    assert is_whole(screen, "primary")


@slow
def test_an_app_that_selects_as_it_starts(screen, decider):
    log = Log(fresh(screen, "selecting") / "log")
    launched = screen.launch("env", "NAME_AT_START=old", SYSTEM_PYTHON, APPS / "clips_gtk3.py", log.path)
    assert is_whole(screen, "primary")
    screen("type", NAME, "new", "--window", launched["window"]["id"])
    assert log.got("name", "new")


def test_any_button_may_copy_and_each_session_has_its_own(screen, decider):
    app, first = Clips(screen), screen.session
    app("click", 'button "Share"')
    assert is_whole(screen, "clipboard")
    screen.session = "another"
    app("type", NAME, "b")
    app("press", "ctrl+a ctrl+c End ctrl+v")
    assert app.got("name", "bb")
    screen.session = first
    app("press", "ctrl+v")
    assert app.got("name", "bba link") and decider.asked() == []


def test_what_the_person_copies_meanwhile_wins(screen, decider):
    app = Clips(screen)
    app("type", NAME, "mine")
    app("press", "ctrl+a ctrl+c")
    call = screen.later(app, "hold-key", "ctrl+x", "--ms", "2000")
    assert app.got("name", "")
    copy_as_person(screen, "newer")
    call.result()
    assert held(screen) == b"newer"
    app("press", "ctrl+v")
    assert app.got("name", "mine") and held(screen) == b"newer"


@slow
def test_the_person_copies_in_the_agents_app(screen, decider):
    app = Clips(screen)
    app("type", NAME, "shared")
    app("click", 'button "Share"')
    screen.keys(app.window[2:], "ctrl+a", "ctrl+c")
    assert until(lambda: held(screen) == b"shared")
    app("click", 'button "Fill"')
    assert held(screen) == b"shared" and screen("clipboard-get")["text"] == "a link"


@slow
def test_a_copy_that_comes_after_the_reply(screen, decider):
    app = Clips(screen)
    app("click", 'button "Later"', "--timeout", 300)
    assert app.got("late") and until(lambda: screen.data("clipboard-get")["text"] == "late")
    assert until(lambda: is_whole(screen, "clipboard"))


@slow
def test_theirs_outlasts_the_host(screen, decider):
    Clips(screen)("click", 'button "Share"')
    screen("stop")
    assert until(lambda: not screen.processes("deskhand.host")) and is_whole(screen, "clipboard")
    copy_as_person(screen, "next")
    assert until(lambda: not screen.processes("deskhand.backends.x11.clipboard"))


@slow
def test_clipboard_set_replaces_theirs_and_is_pasted_unasked(screen, decider):
    app = Clips(screen)
    decider.agree()
    screen("clipboard-set", "given")
    app("click", 'button "Paste"')
    assert app.got("name", "given") and held(screen) == b"given" and decider.asked() == ["clipboard_set"]


@slow
def test_a_pages_own_copy_button(screen, decider):
    app = Clips(screen, "chromium", "--cdp")
    screen("browser", "click", "#share")
    assert app.got("shared") and until(lambda: is_whole(screen, "clipboard"))
    assert screen("clipboard-get")["text"] == "a link"


@slow
def test_a_formula_is_pasted_as_one(screen, decider):
    window = "--window", open_office(screen, "--calc")["window"]["id"]
    screen("type", 'cell "A1"', "1\t=A1*10\n2\n", *window, "--timeout", 60_000)
    screen("select", "table", "B1", *window)
    screen("press", "ctrl+c", *window)
    screen("press", "Down ctrl+v", *window)
    assert screen("read", "--range", "B2:B2", *window)["rows"] == [["20"]]
    assert is_whole(screen, "clipboard") and is_whole(screen, "primary") and decider.asked() == []
