"""With Pinyin on, through a real IBus, the agent's text is exact and the person's half-typed word is left alone."""

import string

import pytest

from tests.support.desk import until
from tests.support.forms import Form

pytestmark = pytest.mark.slow
IBUS = ("GTK_IM_MODULE=ibus", "QT_IM_MODULE=ibus", "XMODIFIERS=@im=ibus")


@pytest.fixture(params=["default", "disable"], ids=["with a panel", "with none"])
def desk(request, new_desk):
    desk = new_desk()
    desk.spawn("ibus-daemon", "--panel", request.param, "--emoji-extension", "disable")
    assert until(lambda: "libpinyin" in desk.tool("ibus", "list-engine"), 60)
    return desk


def turn_on_pinyin(desk):
    assert until(
        lambda: desk.tool("ibus", "engine", "libpinyin") is not None and desk.tool("ibus", "engine") == "libpinyin"
    )


@pytest.mark.parametrize("desk", ["default"], indirect=True)
@pytest.mark.parametrize("toolkit", ["chromium", "firefox", "gtk3"])
def test_text_arrives_as_its_letters_and_pinyin_stays_on(desk, toolkit):
    app, text = Form(desk, toolkit, environment=IBUS), "hello world, it's 42 (Zoë)! " + string.ascii_letters
    app("focus-window")
    app("click", 'textfield "Name"', "--tier", "foreground")
    turn_on_pinyin(desk)
    desk.person_types("nihao ")
    assert app.got("name", "你好"), app.last("name")
    for count, tier in enumerate(("background", "foreground"), 1):
        assert app("type", 'textfield "Name"', text, "--tier", tier, "--timeout", 60_000)["effect"] == "confirmed"
        assert app.got("name", "你好" + text * count)
    desk.person_types("zhongguo ")
    assert app.got("name", f"你好{text * 2}中国"), app.last("name")


def test_a_half_typed_word_is_left_alone(desk):
    gtk, qt, theirs = (Form(desk, toolkit, environment=IBUS) for toolkit in ("gtk3", "qt6", "gtk3"))
    gtk("type", "Name", "a")
    theirs("focus-window")
    theirs("click", 'textfield "Name"')
    turn_on_pinyin(desk)
    desk.person_types("nihao ")
    assert theirs.got("name", "你好")
    desk.person_types("zhong")
    gtk("press", "b", "--require-background")
    assert "input method" in qt.fails("TIMEOUT", "press", "ctrl+k", "--timeout", 5000).message
    desk.person_types("guo ")
    assert theirs.got("name", "你好中国"), theirs.last("name")
    assert gtk.got("name", "ab"), gtk.last("name")
    assert not qt.all("shortcut")
