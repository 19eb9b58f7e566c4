"""A hidden label, a field that listens only for keys, a box shrunk to a dot, and a row under its list's edge."""

import pytest

from tests.support.web_pages import Page

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("browser", ["chromium tab", "firefox tab"])
def test_fill_in_an_order(desk, browser):
    page = Page(desk, browser, "order", "Period")
    page("click", 'button "Bold"')
    assert page.got("bold", True)
    page("set-value", "Period", "May to June")
    assert page.got("period", "May to June")
    page("select", "Plan", "Team")
    assert page.got("plan", "Team")
    page("click", "Write")
    assert page.got("right", "Write")
