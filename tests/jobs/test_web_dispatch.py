"""Widgets that keep their words, their selection or their value where no role tells of it."""

import pytest

from tests.support.web_pages import Page

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("route", ["chromium tab", "firefox tab"])
def test_prepare_a_dispatch(desk, route):
    page = Page(desk, route, "dispatch", '"Part 1"')
    assert 'button "Send"' in page.snapshot()  # it has the focus, far out of view
    page("click", 'button "Heading 1"')
    assert page.got("style", 1)

    assert page("select-text", "Settings", "--text", "slow")["effect"] == "confirmed"
    page("type", "Settings", "fast")
    assert page.got("code", "host = alpha\n\nmode = fast start")

    assert page("select", 'cell "Open"', "Shipped")["effect"] == "confirmed"
    assert page.got("state", "Shipped")

    page("click", '"Part 50"')
    assert page.got("part", 50)

    assert page("set-value", "Due", "2031-03-05 18:30")["effect"] == "confirmed"
    assert page.got("due", "2031-03-05 18:30")
