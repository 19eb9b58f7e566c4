"""A long text arrives whole, and not key by key."""

import pytest

from tests.commands.test_exact_input import start
from tests.commands.test_sheets import given
from tests.support.desk import until
from tests.support.documents import read_text, write_text
from tests.support.forms import BROWSERS, fresh, open_office
from tests.support.workbooks import Workbook

pytestmark = pytest.mark.slow
LONG = " ".join(f"Word{number}" for number in range(700))


@pytest.mark.parametrize("browser", BROWSERS)
def test_in_a_page(desk, browser):
    desk.copy("theirs")
    assert until(lambda: desk.paste() == "theirs")
    page = start(desk, "entries", browser)
    for field in ("Title", "Notes"):
        for command, text in (("type", LONG), ("set-value", LONG[::-1])):
            done = desk(command, f'textfield "{field}"', text)
            assert (done["effect"], done["disturbed"]) == ("confirmed", ["clipboard"])
        desk("press", "Tab")
        assert page.got(field, LONG[::-1])
    assert until(lambda: desk.paste() == "theirs") and not page.all("submitted")


def test_in_a_field_that_takes_no_paste(desk):
    chat = start(desk, "chat", "chromium")
    assert desk("type", "Typed only", LONG[:500])["effect"] == "confirmed"
    assert chat.got("Typed only", LONG[:500])


def test_in_a_paragraph_that_runs_on_to_the_next_page(desk):
    file = write_text(fresh(desk, "writer") / "long.fodt", ["End"])
    open_office(desk, file)
    desk("wait", "--text", "End", "--timeout", 60_000)
    assert desk("type", LONG)["effect"] == "confirmed"
    desk("save")
    assert read_text(file) == [LONG + "End"]


def test_in_a_cell(desk):
    file = given(desk, [["Part"]])
    desk("type", 'cell "B2"', f"{LONG}\tnext\n")
    desk("save")
    assert Workbook(file).rows[1][1:] == [LONG, "next"]
