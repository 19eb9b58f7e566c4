"""Sorting lists and moving cards in a page, which tells the order that it is left with."""

import re

import pytest

from tests.support.desk import APPS
from tests.support.forms import Log, fresh, serve
from tests.support.web_pages import ROUTES, launch

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 30_000)


@pytest.fixture(params=ROUTES)
def page(desk, request):
    log = Log(fresh(desk, "drags") / "log")
    url = serve((APPS / "drags.html").read_text(), log.path)
    log.pid = launch(desk, request.param, url)["pid"]
    desk("wait", "--element", "Wash", "--timeout", 60_000)
    return log


def test_sort_lists(desk, page):
    for words, name, order in [
        (("Apple", "Fig", "--drop", "before"), "halves", "Pear Plum Apple Fig Lime"),
        (("Lime", "Plum"), "halves", "Pear Lime Plum Apple Fig"),
        (("Oak", "Yew", "--drop", "before"), "touch", "Elm Ash Oak Yew Fir"),
        (("Dove", "Owl", "--drop", "after"), "pointer", "Owl Dove Jay Wren Crow"),
        (("Monday", "Friday", "--drop", "after"), "tabs", "Tuesday Friday Monday Sunday"),
    ]:
        reply = desk.text("drag", *words, *PATIENT)
        assert page.got(name, order.split()), (words, page.last(name))
        assert re.search(rf"^~ moved: .*{words[0]}", reply, re.MULTILINE), reply


def test_move_cards_on_a_board_and_a_step_out_of_view(desk, page):
    desk("drag", "Sweep", "Wash", "--drop", "before", *PATIENT)
    assert page.got("done", ["Cook", "Sweep", "Wash"])
    desk("drag", "Step 1", "Step 12", "--drop", "after", *PATIENT)
    assert page.got("long", [f"Step {n}" for n in (*range(2, 13), 1, *range(13, 21))])


def test_upload_a_file_from_a_file_manager(desk, page):
    folder = fresh(desk, "upload")
    (folder / "report.txt").write_text("the figures")
    desk.launch("thunar", folder)
    desk("press", "ctrl+2")
    desk("drag", "report.txt", "Drop files here", "--to-app", f"pid:{page.pid}", *PATIENT)
    assert page.got("file", ["report.txt", "the figures"])
