import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.model.cells import address, parse_address, parse_range, parse_rows
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Point, Rect, default_projection
from deskhand.model.keys import Chord, Modifier, parse_keys

areas = st.builds(Rect, *[st.integers(-4000, 4000)] * 2, *[st.integers(1, 8192)] * 2)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("ctrl+s", ["ctrl+s"]),
        ("Control+S", ["ctrl+s"]),
        ("mod+shift+KeyZ", ["ctrl+shift+z"]),
        ("ctrl+a BACKSPACE", ["ctrl+a", "BackSpace"]),
        ("enter ArrowLeft pgdn f5", ["Return", "Left", "Page_Down", "F5"]),
        ("ctrl++", ["ctrl++"]),
        ("option+cmd", ["alt+super"]),
    ],
)
def test_key_names(written, meant):
    assert [str(chord) for chord in parse_keys(written)] == meant


def test_mod_is_the_platforms_own():
    assert parse_keys("mod+c", Modifier.SUPER)[0].modifiers == (Modifier.SUPER,)


@pytest.mark.parametrize("written", ["", "ctrl+", "hyper+x"])
def test_bad_keys_are_refused(written):
    with pytest.raises(DeskhandError, match="INVALID_ARGS"):
        parse_keys(written)


def test_one_call_presses_a_thousand_keys_at_most():
    assert len(parse_keys("a " * 1000)) == 1000
    with pytest.raises(DeskhandError, match="LIMIT_EXCEEDED"):
        parse_keys("a " * 1001)


@given(areas)
def test_the_default_image_fits_and_its_corners_stay_in_the_area(area):
    projection = default_projection(area)
    _, _, width, height = projection.image
    assert max(width, height) <= 1568
    assert math.ceil(width / 28) * math.ceil(height / 28) <= 1568
    assert area.holds(projection.to_screen(Point(0, 0)))
    assert area.holds(projection.to_screen(Point(width - 1, height - 1)))


@given(st.integers(0, 1_048_575), st.integers(0, 16_383))
def test_addresses_read_back(row, column):
    assert parse_address(address(row, column)) == (row, column)


def test_ranges():
    assert parse_range("d20:$B$2") == (range(1, 20), range(1, 4))
    assert parse_rows("3-100") == range(2, 100)
    with pytest.raises(DeskhandError, match="INVALID_ARGS"):
        parse_rows("9-3")


def test_only_a_mac_has_fn():
    assert parse_keys("fn+Left globe", Modifier.SUPER) == [Chord("Left", (Modifier.FN,)), Chord(None, (Modifier.FN,))]
    with pytest.raises(DeskhandError, match="only a Mac"):
        parse_keys("fn+Left")
