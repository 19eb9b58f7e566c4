"""Whole jobs in a hotel's booking page, judged by what its server gets."""

import pytest

from tests.support.desk import APPS
from tests.support.forms import Log, fresh, serve
from tests.support.web_pages import ROUTES, launch

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 60_000)


def open_page(desk, browser):
    log = Log(fresh(desk, "booking") / "log")
    launch(desk, browser, serve((APPS / "booking.html").read_text(), log.path))
    desk("wait", "--element", 'button "Send"', *PATIENT)
    return log


@pytest.mark.parametrize("browser", ROUTES)
def test_book_a_room(desk, browser):
    log = open_page(desk, browser)
    for words in (
        ["set-value", "Guest", "Ada Berg"],
        ["set-value", "Arrival", "2031-12-24"],
        ["set-value", "Check-in", "18:30"],
        ["set-value", "Budget", "1,500.50"],
        ["select", "Room", "Sea > Double"],
        ["check", "Breakfast"],
        ["click", "Book"],
    ):
        desk(*words, *PATIENT)
    stay = {"guest": "Ada Berg", "arrival": "2031-12-24", "time": "18:30"}
    assert log.got("booked", stay | {"budget": "1500.50", "room": "s2", "breakfast": "on"})
    assert len(log.all("booked")) == 1


@pytest.mark.parametrize("browser", ["chromium", "chromium tab"])
def test_send_one_message_of_two_lines(desk, browser):
    log, text = open_page(desk, browser), "We arrive late.\nPlease leave the key out."
    desk("set-value", "Message", text, *PATIENT)
    desk("click", "Send", *PATIENT)
    assert log.got("message", text)
    assert log.all("message") == [text]
