"""Windows 11's Notepad, Windows Forms and Chromium, as far as their sources and others' reports tell of them."""

import pytest

from deskhand.model.geometry import Rect
from tests.support.form_model import Widget
from tests.windows.form_window import user32

CHROMIUM = {"framework": "Chrome", "frame": "Chrome_WidgetWin_1", "surface": "Chrome_RenderWidgetHostHWND"}
BOX = Rect(300, 160, 80, 24)


@pytest.mark.parametrize("tier", ["auto", "foreground"])
def test_notepad_gets_its_text_whole(app, tier):
    app = app(surface="RichEditD2DPT")
    app.form.call(lambda: user32.DestroyWindow(app.form.edit.handle))
    route = app("press", keys="h e l o", tier=tier)["route"]
    assert (app.last("name"), route) == ("helo", tier.replace("auto", "background"))
    assert app("press", keys="ctrl+k")["route"] == "foreground" and app.got("shortcut")


def test_a_forms_button_is_not_invoked(app, person):
    app = app()
    app.form.forms_button(Widget("button", "Ask", BOX, does=lambda: app.model.report("asked")))
    person()
    app.quietly("click", target="Ask")
    assert app.all("asked") == [True]
    assert app.provider.trips["invoke"] == 0, "that would wait for any dialog that the button opens"


def test_a_covered_forms_control_is_not_sent_a_click_that_it_would_ignore(app, person):
    app = app()
    app.form.forms_button(button := Widget("button", "Ask", BOX, does=lambda: app.model.report("asked")))
    person()
    clicked = app("click", target=str(app.model.place(button).center), coord="screen")
    assert (clicked["route"], app.all("asked")) == ("foreground", [True])


def test_chromium_is_woken(app):
    app = app(**CHROMIUM)
    app.model.root.add(Widget("page", "Shop", BOX, "https://shop.example/", children=[Widget("button", "Buy", BOX)]))
    assert 'document "Shop"' in app("snapshot")["text"]


def test_three_caption_buttons_are_no_tree(app):
    app = app(**CHROMIUM)
    app.provider.is_awake = lambda: False
    assert "--force-renderer-accessibility" in app("snapshot")["text"]


def test_what_a_banner_covers_is_not_pressed(app):
    app = app(framework="Chrome")
    buy = Widget("button", "Buy", BOX, does=lambda: app.model.report("bought"))
    banner = Widget("label", "We use cookies", BOX.grown(20, 20, 5, 5))
    app.model.root.add(Widget("page", "Shop", BOX.grown(30, 30, 10, 10), "", children=[buy, banner]))
    user32.SetForegroundWindow(app.form.handle)
    assert "We use cookies" in app.answer("click", target="Buy", timeout=0).message
    banner.destroy()
    app("click", target="Buy")
    assert app.all("bought") == [True]


def test_the_app_that_covers_a_window_is_not_asked_what_lies_there(app, person):
    app = app()
    person()
    app.quietly("click", target="Press")
    assert app.provider.trips["point"] == 0
