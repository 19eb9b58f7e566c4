"""What was asked for arrives, and nothing else happens on the way."""

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import BROWSERS, Log, browser_command, fresh, serve

pytestmark = pytest.mark.slow
DRAFT = "Hello\n\n\tsee you at 5"


def start(desk, name, browser=None):
    log = Log(fresh(desk, "app") / "log")
    if browser:
        desk.launch(*browser_command(desk, browser, serve((APPS / f"{name}.html").read_text(), log.path)))
        desk("wait", "--element", f'document "{name.title()}"', "--timeout", 60_000)
    else:
        desk.launch(SYSTEM_PYTHON, APPS / f"{name}.py", log.path)
    return log


@pytest.mark.parametrize("browser", BROWSERS)
def test_lines_make_one_draft_in_a_page(desk, browser):
    desk.copy("theirs")
    assert until(lambda: desk.paste() == "theirs")
    chat = start(desk, "chat", browser)
    # The last takes no paste.
    for box, text in (("Message", DRAFT), ("Command", DRAFT), ("Rich", "one\ntwo"), ("Typed only", "one\ntwo")):
        assert desk("type", box, text)["effect"] == "confirmed", box
        assert chat.got(box, text), chat.last(box)
    assert desk("set-value", "Message", "other\nwords")["effect"] == "confirmed"
    assert chat.got("Message", "other\nwords") and not chat.all("sent")
    desk("press", "Return")
    assert chat.got("sent", "other\nwords")
    assert until(lambda: desk.paste() == "theirs")


@pytest.mark.parametrize("browser", BROWSERS)
def test_text_may_end_in_a_newline(desk, browser):
    chat, whole = start(desk, "chat", browser), ""
    for text in ("a\n", "\n", "b\n\n", "c"):
        assert desk("type", "Notes", text)["effect"] == "confirmed"
        whole += text
        assert chat.got("Notes", whole)
    assert desk("get", "Notes")["value"] == whole
    assert desk("set-value", "Notes", "d\n")["effect"] == "confirmed"
    assert chat.got("Notes", "d\n")
    assert 'value="d\\n"' in desk.text("snapshot")
    for text in ("\n", "g"):
        assert desk("type", "Message", text)["effect"] == "confirmed"
    assert chat.got("Message", "\ng")
    for text in ("e\n", "f"):
        assert desk("type", "Rich", text)["effect"] == "confirmed"
    assert chat.got("Rich", "e\nf")
    for text in ("\n", "\n", "g\nh\n\n", "i"):
        assert desk("type", "Rich", text)["effect"] == "confirmed"
    assert chat.got("Rich", "e\nf\n\ng\nh\n\ni")
    assert desk("get", "Filled")["value"] == "h\n"
    assert desk("type", "Command", "🙂\n")["effect"] == "confirmed"
    assert desk("get", "Command")["value"] == "🙂\n"


def test_lines_make_one_draft_in_an_app_and_the_sessions_copy_stays(desk):
    chat = start(desk, "chat_qt")
    desk("type", "Message", "copied")
    desk("press", "ctrl+a ctrl+x")
    tiers = ("auto", "background", "foreground") if desk.private else ("auto", "foreground")
    for tier in tiers:
        assert desk("type", "Message", DRAFT, "--tier", tier)["effect"] == "confirmed"
    desk("press", "ctrl+v")
    assert chat.got("Message", DRAFT * len(tiers) + "copied") and not chat.all("sent")


@pytest.mark.parametrize(("name", "browser"), [("polling_tk", None), ("polling", "chromium")])
def test_a_program_that_polls_sees_each_click_and_key(desk, name, browser):
    game = start(desk, name, browser)
    desk("screenshot")
    for _ in range(10):
        desk("click", "100,180")
    desk("press", "Left", "--repeat", 5)
    desk("press", "a Up")
    wanted = ["button"] * 10 + ["Left"] * 5 + ["a", "Up"]
    assert until(lambda: sorted(game.all("seen")) == sorted(wanted)), game.all("seen")


def test_the_desktops_shortcuts_are_not_typed_into_an_app(desk, form):
    app = form()
    app("click", 'textfield "Name"')
    for words in (["press", "super+d"], ["press", "a alt+Tab"], ["hold-key", "super+d"], ["press", "ctrl+alt+t"]):
        assert "of the desktop" in app.fails("ACTION_NOT_SUPPORTED", *words, "--screen").message
    app.fails("ACTION_NOT_SUPPORTED", "press", "super+d")
    app("press", "x")
    assert app.got("name", "x")
    app("press", "alt+F4")
    assert until(lambda: all(each["pid"] != app.pid for each in desk("list-windows")["windows"]))


def test_a_target_is_not_typed_when_the_text_is_forgotten(desk, form):
    app = form()
    app("focus", "Name")
    ref = app.ref('textfield "Name"')
    for target in (ref, f"{ref} hello", "textfield", 'textfield "Name"', 'dialog "Find" > textfield ~"a" #2'):
        assert "no text" in app.fails("INVALID_ARGS", "type", target).message
    assert b"no text" in desk.raw("run", f"desktop.app('pid:{app.pid}').type('{ref}')").stderr
    app("type", "@eve ")
    app("type", ref, ref)
    assert app.got("name", f"@eve {ref}")
