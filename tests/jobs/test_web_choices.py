"""Jobs in a page whose fields are built as widget libraries build them, judged by what its server gets."""

import pytest

from tests.support.forms import serve
from tests.support.web_pages import ROUTES, Page

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("browser", ROUTES)]


def test_order_a_delivery_and_go_to_another_address(desk, browser):
    page = Page(desk, browser, "delivery", '"Part 1"')
    assert page("select", 'combobox "Country"', "Guinea")["effect"] == "confirmed"
    assert page.got("country", "Guinea +224")
    page("select", 'textfield "Category"', "Furniture > Other")
    assert page.got("category", "Furniture / Other")
    assert page("type", 'textfield "Note"', "Ring  twice")["effect"] == "confirmed"
    assert page.got("note", "Ring\xa0 twice")
    assert page("type", 'textfield "Tag"', "fragile")["effect"] == "confirmed"
    assert page.got("tag", "\u200bfragile")
    page("check", '"Tuesday"')
    page("check", '"Friday"')
    page("uncheck", '"Monday"')
    assert page.got("days", ["Tuesday", "Friday"])
    page("select", 'list "Days"', "Monday")
    assert page.got("days", ["Monday", "Tuesday", "Friday"])
    page("click", '"Pack"')
    assert page.got("step", "Pack")
    page("scroll", "Stock", "--until", "Part 31")
    page("click", 'cell "Part 31"')
    assert page.got("part", 31)

    address = serve("""<script>fetch("/", { method: "POST", body: '["arrived", true]' })</script>""", page.path)
    page("set-value", 'textfield ~"Address"' if "chromium" in browser else 'combobox ~"address"', address)
    page("press", "enter")
    assert page.got("arrived")
