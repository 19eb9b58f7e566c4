"""The same commands have the same results through a browser's tree and through its protocol."""

import pytest

from tests.support.desk import until
from tests.support.forms import BROWSERS, fresh
from tests.support.web_pages import ROUTES, Page

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("route", ROUTES)
def test_frames_shadows_editors_menus_lists_and_files(desk, route):
    name, note = f"{fresh(desk, 'stock').name}.csv", fresh(desk, "upload") / "note.txt"
    page = Page(desk, route, "everything", 'button "Pay"', {"stock.csv": name})
    assert page("snapshot")["window"].startswith("w-" if route in BROWSERS else "t-")

    def do(*words):
        return page(*words, *["--require-background"] * (route not in BROWSERS))

    do("type", 'textfield "Card"', "4242")
    do("click", 'button "Pay"')
    assert page.got("paid", ["localhost", "4242"])

    do("type", "Letter", " größer")
    do("set-value", 'textfield "Coupon"', "SPRING")
    do("click", "Redeem")
    assert page.got("coupon", "SPRING") and page.got("letter", ["Dear Bo, größer", "Bo"])

    do("hover", "My things")
    do("click", 'link "Sign out"')
    assert page.got("menu", "Sign out")

    do("scroll", "Feed", "--until", "Post 27")
    do("click", 'link "Post 27"')
    assert page.got("post", "Post 27")

    do("drag", "Oak", "Yew", "--drop", "after")
    assert page.got("order", ["Elm", "Yew", "Oak"])

    if route not in BROWSERS:
        tab, window = page("snapshot")["window"], page("list-windows")["windows"][0]["id"]
        assert window.startswith("w-")
        do("double-click", "Twice", "--window", window)
        do("drag", "Elm", "Oak", "--drop", "after")
        assert page.got("twice", 2) and page.got("order", ["Yew", "Oak", "Elm"])
        assert page("snapshot")["window"] == window
        page("snapshot", "--window", tab)

    note.write_text("sent up")
    do("click", "Attach")
    if route in BROWSERS:
        page("wait", "--window", "Open File" if route == "chromium" else "File Upload")
    do("choose-file", note)
    assert page.got("upload", ["note.txt", "sent up"])

    do("click", 'link "Export"')
    saved = desk.home / "Downloads" / name
    assert until(lambda: saved.exists() and saved.read_text() == "bolts,40", 30)
