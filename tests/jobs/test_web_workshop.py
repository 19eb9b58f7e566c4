"""A page with the parts of editors, grids and diagrams, judged by what its server gets."""

import pytest

from tests.support.web_pages import Page

pytestmark = pytest.mark.slow
STEPS = [
    (("type", 'textfield "Body"', "Dear Ann\nHello"), "body", "Dear Ann\nHello"),
    (("menu", "File > New > Sketch"), "new", "Sketch"),
    (("click", 'button "Rename"'), "renamed", True),
    (("check", 'treeitem "Joiners"'), "team", True),
    (("click", 'hint="filter"'), "filter", True),
    (("select", 'cell "Open"', "Sold"), "state", "Sold"),
    (("double-click", 'button "Sand"'), "step", "Sanded"),
]


@pytest.mark.parametrize("route", ["chromium tab", "firefox tab"])
def test_each_part_takes_the_usual_command(desk, route):
    page = Page(desk, route, "workshop", 'textfield "Body"')
    shown = page("snapshot")["text"]
    assert "flourish" not in shown and "Unused" not in shown
    for words, event, value in STEPS:
        assert page(*words)["effect"] == "confirmed", words
        assert page.got(event, value), (words, page.last(event))
    assert not page.all("subject")

    assert page("set-value", 'combobox "From"', "2031-04-28")["effect"] == "unconfirmed"
    assert page("set-value", 'combobox "To"', "2031-06-02")["effect"] == "confirmed"
    assert page.got("range", ["2031-04-28", "2031-06-02"])

    page("snapshot", 'button "Reload"')  # the browser's own
    assert page("snapshot")["text"].startswith("tab ")
