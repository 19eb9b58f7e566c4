"""A page whose widgets hide their labels and fields, listen only for keys, or want an OK for a choice."""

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
    assert 'textfield "Buyer"' in page.snapshot()
    page("check", "Notify")
    assert page.got("notify", "true")
    page("select", "Size", "Large")
    assert page.got("size", "Large")
    page("set-value", 'cell "Sales"', "Legal")
    assert page.got("team", "Legal")
    page("set-value", "Guests", "4")
    assert page.got("guests", "4")
    assert page("get", 'combobox "Fruit"')["value"] == "Pear"
    assert page("check", 'checkbox "Leaf"')["effect"] == "confirmed"
    assert page.got("leaf", "true")


@pytest.mark.parametrize("browser", ["chromium tab", "firefox tab"])
def test_replace_the_text_of_a_code_editor(desk, browser):
    page = Page(desk, browser, "studio", '"Part 1"')
    assert page("get", 'textfield "Query"')["value"] == "select a\n\n  from b"
    assert page("set-value", "Query", "select (c)\n  from d")["effect"] == "confirmed"
    assert page.got("code", "select (c)\n  from d")
