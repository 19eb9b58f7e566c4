"""Passwords that are put on show, and keys that would reach a password field."""

import pytest
from PIL import Image

from tests.support.clips import PASSWORD, Clips, Decider

NAME, KEY, SHOW = 'textfield "Name"', 'textfield "Key"', 'checkbox "Show it"'
slow = pytest.mark.slow
TOOLKITS = ["gtk3", *(pytest.param(each, marks=slow) for each in ("qt5", "chromium", "firefox"))]


@pytest.fixture
def decider(screen):
    return Decider(screen)


def field_pixels(app, selector):
    """The inside of a field, in a picture of its window."""
    x, y, width, height = app("get", selector, "--property", "bounds")["value"].values()
    return Image.open(app("screenshot")["path"]).crop((x + 3, y + 3, x + width - 3, y + height - 3)).tobytes()


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_a_password_that_is_shown_stays_masked(screen, decider, toolkit):
    app = Clips(screen, toolkit)
    app("click", 'button "Fill"')
    before, labels = field_pixels(app, KEY), app.text("snapshot").count("Key")
    trace = screen.home / f"trace-{toolkit}"
    screen("trace", "start", trace)
    replies = [app.text("check", SHOW), app.text("snapshot"), app.text("find", "textfield"), app.text("read")]
    assert app.got("shown") and not app("find", "--value", "hunter")["matches"]
    screen("trace", "stop")
    assert "Show it" in trace.read_text() and "WOMBAT" not in trace.read_text()
    assert not any("WOMBAT" in each for each in replies) and "password" in replies[1]
    assert field_pixels(app, KEY) == before and replies[1].count("Key") == labels
    screen.session = "another"
    app.fails("ACTION_NOT_SUPPORTED", "get", KEY)
    app.fails("CONFIRM_DENIED", "type", KEY, "more")


@slow
def test_ocr_and_a_picture_of_the_screen_do_not_show_it(screen, decider):
    app = Clips(screen)
    app("click", 'button "Fill"')
    app("type", NAME, "plain BADGER")
    app("check", SHOW)
    read = app.text("ocr")
    assert "BADGER" in read and "WOMBAT" not in read
    from rapidocr import RapidOCR

    seen = " ".join(RapidOCR()(screen("screenshot", "--screen")["path"]).txts)
    assert "BADGER" in seen and "WOMBAT" not in seen


def test_a_password_that_is_shown_cannot_be_copied_out(screen, decider):
    app = Clips(screen)
    app("click", 'button "Share"')
    app("click", 'button "Fill"')
    app("check", SHOW)
    app("triple-click", KEY)
    app("menu", "Copy", "--context", KEY)
    assert screen("clipboard-get")["text"] == "a link" and PASSWORD not in screen.paste()


@slow
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_field_that_takes_its_place_is_masked_but_not_the_next_step(screen, decider, browser):
    app = Clips(screen, browser)
    app("click", 'button "Fill"')
    reply = app.text("click", 'button "Swap"', "--expect", 'textfield "In the clear"')
    assert "WOMBAT" not in reply + app.text("snapshot") + app.text("read")
    app("click", 'button "Next"', "--expect", 'textfield "Town"')
    app("type", 'textfield "Town"', "Leeds")
    assert app("get", 'textfield "Town"')["value"] == "Leeds"


@slow
@pytest.mark.parametrize("by_tree", [False, True])
@pytest.mark.parametrize(("css", "selector"), [("#show", SHOW), ("#swap", 'button "Swap"')])
def test_the_browser_commands_and_the_tree_both_know(screen, decider, by_tree, css, selector):
    app = Clips(screen, "chromium", "--cdp")
    app("click", 'button "Fill"')
    reply = app.text("click", selector) if by_tree else screen.text("browser", "click", css)
    assert app.got("shown")
    assert "WOMBAT" not in reply + app.text("snapshot") + screen.text("browser", "text")
    screen.fails("POLICY_DENIED", "browser", "text", "td input")
    screen.fails("CONFIRM_DENIED", "browser", "type", "td input", "more")


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_every_key_that_would_reach_a_password_field_is_sensitive(screen, decider, toolkit):
    app = Clips(screen, toolkit)
    screen.person()
    app.fails("CONFIRM_DENIED", "type", NAME, "ann\tguess")
    assert app.got("name", "ann")
    for words in (("press", "x"), ("press", "Return"), ("hold-key", "x"), ("type", "x")):
        app.fails("CONFIRM_DENIED", *words)
    app("focus", NAME)
    app.fails("CONFIRM_DENIED", "press", "End a Tab b")
    assert app.got("name", "anna") and app.all("key") == [] and decider.asked() == ["password_field"] * 6
    decider.agree()
    app("type", NAME, "\tword")
    assert app.got("key", "word")
    # Leaving the field is part of filling it in.
    app("press", "Tab")
    assert decider.asked() == ["password_field"]


@slow
@pytest.mark.parametrize("toolkit", ["gtk3", "qt5"])
def test_after_a_refusal_half_way_keys_do_not_go_back_to_the_field_that_was_left(screen, decider, toolkit):
    app = Clips(screen, toolkit)
    # With the real focus, the window says all along which field has it.
    screen.tool("xdotool", "windowactivate", "--sync", app.window[2:])
    app("focus", NAME)
    app.fails("CONFIRM_DENIED", "type", NAME, "ann\tguess")
    app.fails("CONFIRM_DENIED", "press", "x")
    assert app.got("name", "ann")
