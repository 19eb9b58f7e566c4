"""The person's consent, and their keyboard."""

import pytest

from tests.support.desk import until
from tests.support.marks import slow

NAME, IN_FRONT = 'textfield "Name"', ("--tier", "foreground")


def test_one_yes_serves_keys_any_character_pictures_and_later_hosts(unasked, form):
    app = form()
    unasked("clipboard-set", "asks nothing")
    assert (unasked.paste(), unasked.dialogs) == ("asks nothing", 0)
    for count in (1, 2):
        app("type", NAME, "a世B", *IN_FRONT)
        assert app.got("name", "a世B" * count)
        app("screenshot")
        unasked("stop")
    assert unasked.dialogs == 1


@pytest.mark.slow
def test_a_yes_that_is_not_to_be_remembered_is_asked_for_again(unasked, form):
    app, unasked.wish = form(), "once"
    for text in ("a", "aa"):
        app("type", NAME, "a", *IN_FRONT)
        assert app.got("name", text)
        unasked("stop")
    assert unasked.dialogs == 2


@pytest.mark.slow
def test_a_no_sends_nothing_and_no_agent_answers_the_dialog(unasked, form):
    app, unasked.wish = form(), None
    unasked.spawn(*unasked.argv("screenshot", "--screen"))
    dialog = until(unasked.dialog, 60)
    unasked.fails("POLICY_DENIED", "press", "Return", "--app", f"pid:{dialog['pid']}")
    unasked.wish = "cancel"
    assert until(lambda: not unasked.dialog(), 60)
    app.fails("PERM_DENIED", "press", "a", *IN_FRONT)
    assert app.all("held") == []


@pytest.mark.parametrize("layouts", ["us,ru", slow("de,ru")])
def test_the_persons_layout_and_caps_lock_are_as_they_were(desk, form, layouts):
    app = form()
    desk.set_layout(layouts, 1, True)
    try:
        app("type", NAME, "a@Ж世жéZ", *IN_FRONT)
        assert app.got("name", "a@Ж世жéZ"), app.last("name")
        assert desk.keyboard() == ("ru", True)
    finally:
        desk.set_layout("us")


@pytest.mark.slow
def test_a_shortcut_whose_key_no_layout_has_is_refused(desk, form):
    app = form()
    desk.set_layout("ru")
    try:
        app("type", NAME, "да", *IN_FRONT)
        app.fails("PLATFORM_NOT_SUPPORTED", "press", "ctrl+a", *IN_FRONT)
        app("type", NAME, "!", *IN_FRONT)
        assert app.got("name", "да!")
    finally:
        desk.set_layout("us")


def test_an_x_app_gets_characters_that_the_layout_lacks(form):
    app = form(environment=["GDK_BACKEND=x11"])
    app("type", NAME, "héllo 世界 ß", *IN_FRONT)
    assert app.got("name", "héllo 世界 ß"), app.last("name")
