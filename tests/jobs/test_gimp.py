"""Whole jobs in GIMP 2, judged by the exported picture."""

import pytest
from PIL import Image

from tests.support.desk import until
from tests.support.forms import fresh

pytestmark = pytest.mark.slow
PATIENCE = ("--timeout", 60_000)
RED, BLUE = (200, 0, 0), (0, 0, 200)


@pytest.fixture(scope="module")
def profile(shared_desk):
    """Shared, since GIMP asks each of its plug-ins what it does when it starts in a new one."""
    folder = fresh(shared_desk, "gimp-profile")
    (folder / "gimprc").write_text("(check-updates no)\n(save-session-info no)\n")
    return folder


@pytest.fixture
def flag(desk, profile):
    """A picture that is open, with its left half red and its right half blue."""
    picture = Image.new("RGB", (400, 200), RED)
    picture.paste(BLUE, (200, 0, 400, 200))
    picture.save(file := fresh(desk, "gimp") / "flag.tga")
    desk.launch("gimp", file, options=("--env", f"GIMP2_DIRECTORY={profile}"))
    desk("wait", "--window", "flag", *PATIENCE)
    return file


def opened(file):
    try:
        with Image.open(file) as picture:
            return picture.convert("RGB")
    except (OSError, SyntaxError):
        return None  # it is still being written


def test_scale_a_picture_and_export_it_as_png(desk, flag):
    desk("menu", "Image > Scale Image", "--expect", 'incrementor "Width"', *PATIENCE)
    desk("set-value", 'incrementor "Width"', "100", *PATIENCE)
    desk("click", 'button "Scale"', *PATIENCE)
    desk("wait", "--window", "100x50", *PATIENCE)
    desk("menu", "File > Export As", "--expect", 'button "Export"', *PATIENCE)
    desk("choose-file", small := flag.with_name("small.png"), *PATIENCE)
    desk("wait", "--window", "Export Image as PNG", *PATIENCE)
    desk("click", 'button "Export"', *PATIENCE)
    picture = until(lambda: opened(small), 60)
    assert (picture.size, picture.getpixel((10, 10)), picture.getpixel((90, 10))) == ((100, 50), RED, BLUE)


def test_turn_a_picture_and_overwrite_it(desk, flag):
    desk("menu", "Image > Transform > Rotate 90° clockwise", *PATIENCE)
    desk("wait", "--window", "200x400", *PATIENCE)
    desk("check", 'hint="Crop Tool"', *PATIENCE)
    desk("wait", "--element", 'checkbox "Allow growing"', *PATIENCE)
    desk("menu", "File > Overwrite flag.tga", *PATIENCE)
    picture = until(lambda: (now := opened(flag)) and now.size == (200, 400) and now, 60)
    assert (picture.getpixel((10, 10)), picture.getpixel((10, 390))) == (RED, BLUE)
