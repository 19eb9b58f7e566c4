"""The shell's own lock screen. Only GNOME 43 lets a test make one where there is no display manager."""

from tests.support.desk import until

IN_FRONT = ("--tier", "foreground", "--timeout", 30_000)


def test_a_locked_screen_is_unavailable_until_it_is_unlocked(desk, form):
    app = form()
    app("type", 'textfield "Name"', "a", *IN_FRONT)
    with desk.locked():
        desk.fails("DISPLAY_UNAVAILABLE", "screenshot", "--screen")
        app.fails("DISPLAY_UNAVAILABLE", "screenshot")
        app.fails("DISPLAY_UNAVAILABLE", "type", 'textfield "Name"', "b", *IN_FRONT)
        desk.stop_sharing()  # as the lock itself does, except in a headless shell
        assert until(lambda: not desk.is_shared())
        desk.fails("DISPLAY_UNAVAILABLE", "clipboard-get")
        assert not desk.dialog()
        app("check", "checkbox")
        assert app.got("paid")
    app("type", 'textfield "Name"', "c", *IN_FRONT)
    assert app.got("name", "ac")
