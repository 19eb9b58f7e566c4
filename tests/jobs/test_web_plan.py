"""Jobs in a tab whose widgets keep their fields out of sight, judged by what the page's server gets."""

import pytest

from tests.support.desk import APPS
from tests.support.forms import serve
from tests.support.web_pages import Page

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("browser", ["chromium tab", "firefox tab"])]


def test_fill_in_a_plan(desk, browser):
    page = Page(desk, browser, "plan", '"Untitled"')
    assert page("set-value", '"Nowhere"', "New place")["effect"] == "confirmed"
    assert page.got("place", "New place")
    for target in ('"Untitled"', '"Fixed words"', 'button "Delete"'):
        desk.fails("ACTION_NOT_SUPPORTED", "set-value", target, "Other")
    page("click", 'heading "Untitled"')  # a click before this one would have put a field in its place
    page("set-value", 'textfield value="Untitled"', "New heading")
    page("press", "Return")
    assert page.got("heading", "New heading")

    assert page("set-value", "slider #1", "24")["effect"] == "confirmed"
    assert page.got("age", 24)
    assert page("set-value", "Volume", "35")["effect"] == "unconfirmed"
    assert page.got("volume", 35)
    assert "Stored option" not in page.snapshot()
    page("type", 'combobox "Tags"', "urgent")
    page("press", "Return")
    assert page.got("tag", "urgent")
    page("select", "Size", "Large")
    assert page.got("size", "Large")
    page("click", 'button "Bold"')
    assert page.got("bold", True)
    page("click", 'row "Design" > button "Add"')
    assert page.got("added", "Design")
    for team in ("Platform", "Mobile"):  # the second time, its branch is open
        page("select", "Team", f"Engineering > {team}")
        assert page.got("team", team)
    assert page.all("team") == ["Platform", "Mobile"]
    assert not page.all("deleted")


def test_a_tab_behind_hears_of_its_fields(desk, browser):
    page = Page(desk, browser, "plan", '"Untitled"')
    page("browser", "open", serve((APPS / "pages/plan.html").read_text(), page.path))
    page("set-value", "Owner", "Ada")
    page("set-value", "Cost", "20")
    page("type", "Code", "x1")
    page("click", 'button "Plain"')
    assert page.got("code", "x1")
    assert (page.all("owner"), page.all("cost")) == (["Ada"], ["20"])
    assert page.all("entered")
