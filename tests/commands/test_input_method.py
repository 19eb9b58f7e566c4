"""A word that the person is composing in Pinyin, through a real IBus, outlasts an agent's keys for another app."""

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


def test_a_half_typed_word_is_left_alone(desk):
    gtk, qt, theirs = (Form(desk, toolkit, environment=IBUS) for toolkit in ("gtk3", "qt6", "gtk3"))
    gtk("type", "Name", "a")
    theirs("focus-window")
    theirs("click", 'textfield "Name"')
    assert until(
        lambda: desk.tool("ibus", "engine", "libpinyin") is not None and desk.tool("ibus", "engine") == "libpinyin"
    )
    desk.person_types("nihao ")
    assert theirs.got("name", "你好")
    desk.person_types("zhong")
    gtk("press", "b", "--require-background")
    assert "input method" in qt.fails("TIMEOUT", "press", "ctrl+k", "--timeout", 5000).message
    desk.person_types("guo ")
    assert theirs.got("name", "你好中国"), theirs.last("name")
    assert gtk.got("name", "ab"), gtk.last("name")
    assert not qt.all("shortcut")
