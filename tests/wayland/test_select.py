"""A drop-down's open list has no known place on Wayland."""

import pytest


@pytest.mark.slow
@pytest.mark.parametrize("toolkit", ["gtk4", "firefox"])
def test_an_option_is_chosen_and_no_other_on_the_way(form, toolkit):
    app = form(toolkit)
    app("select", "Colour", "Blue")
    assert app.got("colour", "Blue")
    assert app.all("colour") == ["Blue"]
