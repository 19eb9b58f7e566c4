"""A form whose controls are put together as component libraries do it, judged by what its server gets."""

import pytest

from tests.support.web_pages import Page

pytestmark = pytest.mark.slow
STEPS = [
    (("select", 'combobox "Tools"', "Rope"), "tool", "Rope"),
    (("select", 'button "Size"', "Large"), "sizes", "Large"),
    (("select", 'combobox "Paint"', "Blue"), "paint", "Blue"),
    (("set-value", 'textfield "Due"', "2031-03-14"), "due", "14.3.2031"),
    (("menu", "More > Archive"), "archived", True),
    (("set-value", 'group "Start"', "2031-03-14"), "start", [2031, 3, 14]),
    (("set-value", 'incrementor "Days"', "3"), "days", "3"),
    (("set-value", "slider #1", "45"), "fuel", "45"),
    (("set-value", 'slider "Seats"', "7"), "seats", "7"),
    (("select", "tree", "France > Lyon"), "place", "Lyon"),
]


@pytest.mark.parametrize("route", ["chromium tab", "firefox tab"])
def test_each_part_takes_the_usual_command(desk, route):
    page = Page(desk, route, "rental", '"Part 1"')
    for words, event, value in STEPS:
        assert page(*words)["effect"] == "confirmed", words
        assert page.got(event, value), (words, page.last(event))
    assert not page.all("cleared")

    assert page("read", "table")["rows"] == [["Van", "4"], ["Car", "7"]]
    page("click", 'row "Car" > cell #2')
    assert page.got("cell", [1, 1])

    page("set-value", 'combobox "Hour"', "14:30")
    page("click", 'button "Book"', "--expect", 'text "Booked"')
    assert page.got("booked", "14:30")

    # Firefox goes a page at most for each event of the wheel.
    far = "Part 17345" if route == "chromium tab" else "Part 40"
    page("scroll", '"Part 1"', "--until", far)
    assert far in page.snapshot()

    assert "opened as the pointer came" in page("click", 'button "Layers"')["note"]
    page("check", 'checkbox "Zones"')
    assert page.got("zones") and page.all("zones") == [True]

    page("select-text", 'textfield "Terms"', "--text", "return")
    assert 'replaced "return"' in page("type", 'textfield "Terms"', "arrival")["note"]

    page("check", 'checkbox "Agree"')
    assert page.got("agreed")
