"""Jobs in a tab whose controls are tied to their labels and inputs only loosely, judged by what its server gets."""

import pytest

from tests.support.web_pages import Page

pytestmark = pytest.mark.slow


def test_fill_in_a_ticket(desk):
    page = Page(desk, "chromium tab", "tickets", '"Skills"')
    effects = [page("select", "Colours", each)["effect"] for each in ("Red", "Blue", "Blue")]
    assert effects == ["confirmed", "confirmed", "no_change"]
    assert page.got("colours", "Red,Blue")
    assert page("select", "Colours", "Green")["effect"] == "unconfirmed"  # it shows only a count
    assert page.got("colours", "Red,Green,Blue")

    for skill in ("Go", "Lua"):
        page("select", '"Skills"', skill)
    assert page.got("skills", "Go,Lua")
    assert "Ruby" not in page.snapshot()

    assert page("check", "News")["effect"] == "confirmed"
    assert page.got("news", True)
    assert 'textfield "Tags"' in page.snapshot()

    desk.fails("ACTION_FAILED", "select", "Add", "Refused")
    assert page("select", "Add", "Owner")["effect"] == "unconfirmed"

    desk.fails("ACTION_FAILED", "check", 'treeitem "Locked"')  # the click only selects its row
    assert page("check", 'treeitem "Free"')["effect"] == "confirmed"

    for field in ("Due", "Seen"):  # one has another format, and one a calendar that is only a picture
        assert page("set-value", field, "2031-03-05")["effect"] == "unconfirmed"

    assert "Remarks" in str(desk.fails("ELEMENT_NOT_FOUND", "click", 'textfield "Comment"', "--timeout", 1000))
    desk.fails("ACTION_FAILED", "click", "Remove", "--timeout", 1000)
    assert "asks for a file" in str(page("click", "Upload"))
