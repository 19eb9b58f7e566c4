"""Jobs in a page that hides its real controls and builds only a part of its lists, judged by what its server gets."""

import pytest

from tests.support.forms import BROWSERS, browser_command, serve
from tests.support.web_pages import Page

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("browser", BROWSERS)]


def test_edit_a_query_and_choose_what_is_not_listed(desk, browser):
    # Firefox's tree lacks the blank room that shows a list to be longer, so there the page has to say it.
    count = {"/* count */": 'role: "listitem", ariaSetSize: count,'} if browser == "firefox" else {}
    page = Page(desk, browser, "studio", '"Part 1"', count)
    assert page("get", 'textfield "Query"')["value"] == "select a\n\n  from b"
    assert page("set-value", "Query", "select (c)\n  from d")["effect"] == "confirmed"
    assert page.got("code", "select (c)\n  from d")
    page("check", "Dark mode")
    assert page.got("dark", True)

    assert page("wait", "--text", "Part 6")["found"]
    assert page("read", "table")["rows"] == [["Bolt", "Edit Remove"]]
    for reply in (page("read"), page("find", "--name", "Part 150")):
        assert any("rows that are not built" in gap for gap in reply["incomplete"])

    desk.fails("ELEMENT_NOT_FOUND", "select", "Town", "Atlantis")
    assert page.got("town open", False)
    assert "Atlantis" not in page.snapshot()
    page("select", "Town", "Town 77")
    assert page.got("town", "Town 77")
    page("select", "Size", "Size 12")
    assert page.got("size", "Size 12")
    for day in ("Mon", "Wed"):
        assert page("select", "Days", day)["effect"] == "confirmed"
        assert page.got("days open", False)
    assert page.got("days", "Mon, Wed")


def test_launch_shows_the_page(desk, browser):
    launched = desk.launch(*browser_command(desk, browser, serve("<title>Quay</title><button>Moor</button>")))
    assert 'button "Moor"' in launched["changes"]
