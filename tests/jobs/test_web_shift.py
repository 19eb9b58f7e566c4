"""A page whose controls say little of themselves, judged by what its server gets."""

import pytest

from tests.support.web_pages import Page

pytestmark = pytest.mark.slow
STEPS = [
    (("check", 'treeitem "Oslo"'), "Oslo", True),
    (("check", 'treeitem "Quito"'), "Quito", True),
    (("uncheck", 'treeitem "Lima"'), "Lima", False),
    (("check", "Meals"), "meals", True),
    (("set-value", "slider #1", "900"), "pay", 900),
    (("set-value", "Start", "2031-03-05 18:30"), "start", "05/03/2031 06:30 PM"),
    (("set-value", "Alarm", "18:05"), "alarm", "6:05 PM"),
    (("set-value", "Alarm", "00:10"), "alarm", "12:10 AM"),
]


def test_controls_with_no_role_or_value(desk):
    page = Page(desk, "chromium tab", "shift", '"Ada"')
    for words, event, value in STEPS:
        assert page(*words)["effect"] == "confirmed", words
        assert page.got(event, value), (words, page.last(event))
    assert not page.all("rest")

    # A number that only counts the keys is not the slider's value.
    desk.fails("ACTION_FAILED", "set-value", "slider #2", "5")
    assert "2 keys" in page.snapshot()

    assert "selected" in page("click", "Night")["changes"]
    assert '"Day" (selected)' not in page.snapshot()

    table = page("read", "table")
    assert [table["header"], *table["rows"]] == [["", "Name", "Hours"], ["1", "Ada", "4"], ["2", "Bo", "6"]]
