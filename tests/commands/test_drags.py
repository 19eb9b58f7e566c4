"""Drag and drop in native lists, and between apps."""

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Log, fresh

pytestmark = pytest.mark.slow


def open_list(desk, toolkit, title, rows):
    log = Log(fresh(desk, "list") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "lists.py", toolkit, log.path, title, *rows.split())
    return log


@pytest.mark.parametrize("toolkit", ["gtk3", "qt5", "qt6"])
def test_rows_are_sorted(desk, toolkit):
    log = open_list(desk, toolkit, "Fruit", "Apple Pear Plum Fig")
    for words, order in [
        (("Apple", "Fig", "--drop", "before"), "Pear Plum Apple Fig"),
        (("Fig", "Pear", "--drop", "after"), "Pear Fig Plum Apple"),
        (("Pear", "Apple", "--drop", "after"), "Fig Plum Apple Pear"),
    ]:
        assert desk("drag", *words)["effect"] == "confirmed"
        assert log.got("Fruit", order.split()), (words, log.last("Fruit"))
    assert desk("drag", "Fig", "Plum", "--drop", "before")["effect"] == "no_change"
    desk.fails("INVALID_ARGS", "drag", "Fig", "20,200", "--drop", "before")


def test_a_row_goes_to_a_covered_app_and_the_person_keeps_their_window(desk, person):
    basket = open_list(desk, "qt5", "Basket", "Egg Ham")
    shelf = open_list(desk, "qt5", "Shelf", "Apple Pear")
    someone = person()
    words = ("drag", "Pear", "Ham", "--window", "Shelf")
    assert "--to-window" in desk.fails("ELEMENT_NOT_FOUND", *words, "--timeout", 0).suggestion
    desk.fails("FOREGROUND_REQUIRED", *words, "--to-window", "Basket", "--require-background")
    done = desk(*words, "--to-window", "Basket", "--drop", "before", "--timeout", 20_000)
    assert basket.got("Basket", ["Egg", "Pear", "Ham"]) and shelf.got("Shelf", ["Apple"])
    assert done["effect"] == "confirmed" and "Pear" in done["changes"]
    assert until(someone.has_all_back)
    desk.person_types("mine")
    assert until(lambda: someone.received() == "mine")
