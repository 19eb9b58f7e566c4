"""Whole jobs in Inkscape, judged by the saved drawing."""

from xml.etree import ElementTree

import pytest

from tests.support.desk import until
from tests.support.forms import fresh

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 60_000)
DRAWING = """<svg xmlns="http://www.w3.org/2000/svg" width="2000" height="300" viewBox="0 0 2000 300">
<rect id="box" x="20" y="30" width="100" height="50" fill="#ff0000"/></svg>"""


def test_move_and_resize_a_shape_by_numbers(desk):
    folder = fresh(desk, "inkscape")
    file = folder / "plan.svg"
    file.write_text(DRAWING)
    desk.launch("env", f"INKSCAPE_PROFILE_DIR={folder}/profile", "inkscape", file)
    desk("wait", "--element", 'incrementor ~"Width of selection"', *PATIENT)
    desk("menu", "Edit > Select All", *PATIENT)
    for name, value in (("Horizontal coordinate", "12.5"), ("Width", "1500")):
        assert desk("set-value", f'incrementor ~"{name} of selection"', value, *PATIENT)["effect"] == "confirmed"
    desk("menu", "Save", *PATIENT)
    assert until(lambda: (now := file.read_text()) != DRAWING and now.rstrip().endswith("</svg>"), 60)
    box = ElementTree.parse(file).find("{*}rect")
    assert [float(box.get(name)) for name in ("x", "y", "width", "height")] == pytest.approx([12.5, 30, 1500, 50])
