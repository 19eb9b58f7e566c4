"""A scaled monitor's pictures have all its pixels where they are asked for."""

import pytest
from PIL import Image

from deskhand.backends.wayland.scaled import cut
from deskhand.model import Rect
from tests.commands.test_pictures import pad_in, picture
from tests.support.desk import until
from tests.support.forms import Form


def has_fine_detail(image):
    """Whether neighbours differ within one point, as they do in no picture that was enlarged pixel by pixel."""
    half = image.resize((image.width // 2, image.height // 2), Image.Resampling.NEAREST)
    return half.resize(image.size, Image.Resampling.NEAREST).tobytes() != image.tobytes()


@pytest.mark.slow
def test_at_twice_the_scale(new_desk):
    desk = new_desk()
    desk.set_outputs([(0, 0, 2560, 1600, 2)])
    assert until(lambda: [each["scale"] for each in desk("displays")["displays"]] == [2])
    app = Form(desk, "gtk3")
    assert app("screenshot")["scale"] == 1
    for shoot in (app, lambda *words: desk(*words, "--screen")):
        shot = shoot("screenshot", "--max-width", 0)
        assert shot["scale"] == 2
        left, top, right, bottom = pad_in(image := picture(shot))
        box = app("get", "Pad", "--property", "bounds", "--coord", "screen")["value"]
        # Its edges would be blurred in a picture that was enlarged smoothly.
        assert (right - left, bottom - top) == (2 * box["width"], 2 * box["height"])
        assert has_fine_detail(image)
        app.forget()
        shoot("click", f"{left + 60},{top + 20}", "--timeout", 30_000)
        assert until(lambda: app.last("down")) == pytest.approx([30, 10], abs=1)


def test_an_area_over_two_monitors_is_as_dense_as_the_denser():
    plain, dense = Image.new("RGB", (10, 10), "red"), Image.new("RGB", (20, 20), "blue")
    dense.putpixel((1, 3), (0, 255, 0))
    monitors = [(Rect(-10, 0, 10, 10), plain), (Rect(0, 0, 10, 10), dense)]
    both = cut(Rect(-2, 1, 4, 2), monitors)
    assert (both.size, both.getpixel((5, 1))) == ((8, 4), (0, 255, 0))
    assert sorted(both.getcolors()) == [(1, (0, 255, 0)), (15, (0, 0, 255)), (16, (255, 0, 0))]
    assert cut(Rect(-5, 0, 3, 3), monitors).size == (3, 3)
