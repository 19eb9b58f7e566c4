"""Jobs in a page that draws its own calendar, menus, drop-downs and grid, judged by what its server gets."""

import re

import pytest

from tests.support.web_pages import ROUTES, Page

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("browser", ROUTES)]


def test_fill_in_a_plan(desk, browser):
    page = Page(desk, browser, "planner", '"Part 1"')
    for field, date, shown in (("Start", "2031-12-24", "24.12.2031"), ("End", "2030-03-01", "1.3.2030")):
        assert page("set-value", field, date)["effect"] == "confirmed"
        assert page.got(field.lower(), shown)
        assert page.all(field.lower()) == [shown]
    page("set-value", "Code", "2031-12-24")
    assert page.got("code", "2031-12-24")
    assert 'listitem "Urgent"' in page.snapshot()
    desk.fails("ACTION_NOT_SUPPORTED", "select", '"Wipe all"', "Yes")
    page("select", "Pace", "Fast")
    assert page.got("pace", "Fast")
    assert not page.all("wiped")


def test_choose_a_colour(desk, browser):
    page = Page(desk, browser, "planner", '"Part 1"')
    page("set-value", "Ink", "#ff8800")
    assert page.got("ink", "#ff8800")


def test_reach_what_is_not_there_at_first(desk, browser):
    page = Page(desk, browser, "planner", '"Part 1"')
    page("hover", "Dust")
    page("click", "Done")
    assert page.got("done", "Dust")
    page("hover", "Shop")
    page("hover", "Tools")
    page("click", "Saws")
    assert page.got("page", "Saws")
    page("scroll", "Parts", "--until", "Part 41")
    (row,) = (line for line in page.snapshot().splitlines() if "Part 41" in line)
    (cross,) = re.findall(r"@e\d+", row)
    page("click", cross)
    assert page.got("removed", 41)
