"""What an app shows and its tree only half says: plain elements that take a click, ids, and menus with lost items."""

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import BROWSERS, Log, browser_command, fresh, serve
from tests.support.web_pages import Page

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("browser", BROWSERS)
def test_what_takes_a_click_is_marked_and_nothing_else(desk, browser):
    page = Page(desk, browser, "inbox", 'hint="trash" #4')
    lines = [line.split(None, 1)[1] for line in page.snapshot().splitlines()[1:] if "@e" in line]
    assert lines == ['group hint="mail"', 'button hint="star"', 'button hint="trash"'] * 4
    trash = page.ref('button hint="trash"')
    assert trash in [mark["ref"] for mark in page("screenshot", "--marks")["marks"]]
    assert page("click", 'hint="star" #1')["effect"] == "confirmed"


@pytest.mark.parametrize("browser", BROWSERS)
def test_dates_are_read_and_a_disabled_text_area_scrolls(desk, browser):
    page = Page(desk, browser, "booking", 'button "Book"')
    text = page.snapshot()
    for line in ('"Arrival" value="12/24/2031"', '"At" value="09:45 AM"', '"Departure" (readonly)'):
        assert f"textfield {line}" in text
    scrolled = page("scroll", "Terms", "--amount", 30)
    assert (scrolled["effect"], scrolled["edge"]) == ("confirmed", "bottom")
    page("wait", "--gone", "checkbox (disabled)")


@pytest.mark.parametrize("browser", BROWSERS)
def test_ids_are_read_and_name_elements_and_their_wrappers(desk, browser):
    page = Page(desk, browser, "profile", 'button "Keep"')
    assert page("get", "Town", "--property", "id")["value"] == "town"
    assert 'button "Keep" id="keep"' in page.snapshot("--include-ids")
    assert "id=" not in page.snapshot()
    page("set-value", 'id="home" > textfield', "Porto")
    page("click", "id=keep", "--expect", 'text "Kept" id="state"')
    assert page.got("kept", ["Porto", False])
    assert page("get", "id=state")["value"] == "Kept"
    desk.fails("ELEMENT_NOT_FOUND", "click", 'checkbox id="keep"', "--timeout", 0)


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_long_text_area_gives_the_part_that_shows(desk, browser):
    lines = "".join(f"Entry {number} of the diary\n\n" for number in range(3000))
    area = f"<textarea aria-label=Diary rows=9 cols=60 style='padding: 12px'>{lines}</textarea>"
    half_way = "<script>const it = document.querySelector('textarea'); it.scrollTop = it.scrollHeight / 2</script>"
    desk.launch(*browser_command(desk, browser, serve(area + half_way)))
    desk("wait", "--element", "Diary", "--timeout", 60_000)
    assert until(lambda: "Entry 1502 of" in desk.text("snapshot", "Diary")[:300])


def test_a_context_menu_lists_its_items_each_time(desk):
    log = Log(fresh(desk, "actions") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "shared_actions_qt5.py", log.path)
    for name in ("Archive", "Translate", "Forward"):
        items = desk("menu", "--context", "Letter", "--timeout", 60_000)["items"]
        assert [item["name"] for item in items] == ["Open", "Archive", "Forward", "Translate"]
        desk("menu", name, "--context", "Letter", "--timeout", 60_000)
        assert log.got("chose", name)
    desk("menu", "File > Archive")
    assert log.got("chose", "Archive")


def test_dolphin_shows_a_short_row_of_icons_and_their_menu_twice(desk):
    folder = fresh(desk, "files")
    for name in ("a.txt", "b.txt"):
        (folder / name).write_text(name)
    desk.launch("dolphin", folder)
    desk("press", "ctrl+1")
    for name in ("a", "b"):
        desk("menu", "Duplicate Here", "--context", f"{name}.txt", "--timeout", 30_000)
        assert until((folder / f"{name} copy.txt").exists)
        desk("wait", "--element", f"{name} copy.txt", "--timeout", 30_000)
