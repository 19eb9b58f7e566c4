"""A model may think for longer than deskhand stays subscribed to an app's events."""

import time

import pytest

from deskhand.backends.atspi import events


@pytest.mark.slow
@pytest.mark.parametrize("toolkit", ["gtk3", "qt6"])
def test_an_open_menu_outlasts_the_subscription(form, toolkit):
    app = form(toolkit)
    app("right-click", "Pad")
    time.sleep(events._FOLLOW_SECONDS + 2)
    assert 'menuitem "Stamp"' in app("snapshot")["text"]
    app("press", "Down Return")
    assert app.got("context")
    assert 'menuitem "Stamp"' not in app("snapshot")["text"]
