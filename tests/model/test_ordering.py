"""On which side of the rows that show another lies."""

import pytest

from deskhand.model import Rect
from deskhand.model.ordering import way_to

PARTS = [f"Part {number}" for number in range(97, 104)]
TOWNS = ["Town", "Graz", "Hull", "Kiel", "Linz", "Lyon"]


def column(texts, x=0):
    return [(text, Rect(x, 20 * row, 80, 20)) for row, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("wanted", "texts", "way"),
    [
        ("Part 1000", PARTS, 1),
        ("Part 98", PARTS, 0),
        ("Part 9", PARTS, -1),
        ("Part 9", PARTS[::-1], 1),
        ("Oslo", TOWNS, 1),
        ("bern", TOWNS, -1),
        ("Oslo", TOWNS[:4], 0),
        ("Oslo", [*TOWNS, "Bern"], 0),
    ],
)
def test_only_a_column_in_order_tells(wanted, texts, way):
    numbers = column(map(str, range(9)), x=-100)
    assert way_to(wanted, [*numbers, *column(texts)]) == way
