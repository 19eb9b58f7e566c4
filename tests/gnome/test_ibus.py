"""GNOME hands the keys for a text field to IBus, which gives them back a moment later."""

import pytest

from tests.matrix.stages import STAGES
from tests.support.desk import until

IN_FRONT = ("--tier", "foreground", "--timeout", 30_000)
TEXT = "~^`'\" héllo 🙂" + "".join(chr(0x4E00 + 7 * n) for n in range(100))


@pytest.fixture(params=["gtk3", "gtk4"])
def app(request, desk, form):
    """A form with the focus in a text field."""
    app = form(request.param)
    desk.focus(app.pid)
    app("click", 'textfield "Name"', *IN_FRONT)
    assert until(lambda: desk.evaluate("Boolean(Main.inputMethod._context && Main.inputMethod.currentFocus)"))
    return app


def test_a_borrowed_keymap_lasts_until_its_keys_are_back(desk, app):
    with desk.slow_ibus(0.3):
        app("type", TEXT, *IN_FRONT)
    assert app.got("name", TEXT)


def test_modifiers_last_until_their_keys_are_back(desk, app):
    with desk.slow_ibus(0.2):
        app("type", "aBc1!dEF", *IN_FRONT)
        app("press", "ctrl+k", *IN_FRONT)
    assert app.got("name", "aBc1!dEF")
    assert app.got("shortcut")


def test_the_focus_stays_until_the_last_key_is_back(desk, app, person):
    at_work = person()
    with desk.slow_ibus(3, once=True):
        app("press", "a", *IN_FRONT)
    assert until(at_work.has_all_back)
    assert app.got("name", "a") and app.last("name") == "a", app.last("name")
    assert not at_work.received()


def test_keys_pass_through_ibus_and_one_that_hangs_is_reported(desk, app):
    with desk.slow_ibus(60):
        assert "IBus" in app.fails("ACTION_FAILED", "type", "a", *IN_FRONT).message
        assert not app.last("name")
    assert app.got("name", "a")


def test_typing_goes_on_while_ibus_starts(desk, app):
    desk.evaluate("globalThis.earlier = Main.inputMethod._context; null")
    desk.restart_ibus()
    typed = ""
    for _ in range(3):
        app("type", "aBé", *IN_FRONT)
        assert app.got("name", typed := typed + "aBé")
    assert until(lambda: desk.evaluate("Boolean(Main.inputMethod._context) && Main.inputMethod._context !== earlier"))


def test_borrowed_keycodes_last_until_an_x_app_has_its_keys_back(desk, person):
    kind, toolkit = STAGES["Tk"]
    stage = kind(desk, toolkit)
    at_work = person()
    for times in range(1, 6):
        with at_work.typing(words=6):
            stage.do("type", stage.at("Name"), "世界é")
        assert until(lambda times=times: sorted(stage.form.last("name") or "") == sorted("世界é" * times))
