"""Where the regions of `screenshot` and `zoom` count from."""

import pytest
from PIL import Image

PAD_BLUE = (0, 102, 204)


@pytest.mark.parametrize("whole", ["window", "screen"])
def test_a_region_is_the_same_whatever_picture_came_before(desk, form, whole):
    app = form()
    of = ("--window", app.window) if whole == "window" else ("--screen",)
    pad = app("get", "Pad", "--property", "bounds", "--coord", "image" if whole == "window" else "screen")["value"]

    def colours(*words):
        with Image.open(desk(*words, *of)["path"]) as image:
            return [colour for _, colour in image.convert("RGB").getcolors(1 << 20)]

    region = f"{pad['x'] + 5},{pad['y'] + 5},200,60"
    for _ in range(2):
        assert colours("screenshot", "--region", region) == [PAD_BLUE]
    assert colours("zoom", "0,0,40,40") == [PAD_BLUE]
    desk("screenshot", "--max-width", 300, *of)
    assert colours("screenshot", "--region", region) == [PAD_BLUE]
