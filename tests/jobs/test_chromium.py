"""Small jobs in pages whose controls have no roles. Each page reports what happened to it."""

import pytest

from tests.support.traces import replay
from tests.support.web_pages import Page

pytestmark = pytest.mark.slow


def test_star_one_mail_and_delete_another(desk):
    page = Page(desk, "chromium", "inbox", 'hint="trash" #4')
    page("click", page.ref('button hint="star', after="Tomas"))
    assert page.got("mails", ["Ines", "Omar", "Priya", "Tomas*"])
    trash = page.ref('button hint="trash"', after="Omar")
    page("click", trash)
    page("wait", "--gone", "Omar")
    # Priya's mail is in that row now.
    desk.fails("STALE_REF", "click", trash)
    assert page.got("mails", ["Ines", "Priya", "Tomas*"])
    assert not page.all("opened")


def test_answer_a_mail_in_a_rich_editor(desk):
    page = Page(desk, "chromium", "inbox", 'hint="trash" #4')
    page("click", "Figures")
    page("click", 'link "answer here"')
    draft = page("get", 'textfield hint="draft"')["value"]
    assert draft == "Dear Ines,\n\nthe totals are fine"
    page("select-text", 'textfield hint="draft"', "--start", len(draft), "--end", len(draft))
    assert page("type", 'textfield hint="draft"', ", thanks")["effect"] == "confirmed"
    page("select-text", 'textfield hint="draft"', "--start", draft.index("fine"), "--end", len(draft))
    page("click", 'hint="bold"')
    page("click", "Send it")
    assert page.got("sent", {"lines": ["Dear Ines,", "", "the totals are fine, thanks"], "bold": ["totals", "fine"]})


def test_book_with_a_date_picker_a_slider_and_terms_to_scroll(desk):
    page = Page(desk, "chromium", "booking", 'button "Book"')
    assert page("get", 'textfield "Arrival"')["value"] == "12/24/2031"
    page("click", 'textfield "Departure"')
    page("wait", "--element", 'cell "28"')
    page("click", page.ref('cell "28"'))
    page("click", 'button hint="knob handle"')
    page("press", "Right Right")
    page("scroll", 'textfield "Terms"', "--amount", 30)
    page("check", "I agree")
    page("click", 'button "Book"')
    assert page.got("booked", ["2031-12-28", 3, True])


def test_a_traced_job_is_repeated_in_another_language(desk, tmp_path):
    page = Page(desk, "chromium", "profile", 'button "Keep"')
    desk("trace", "start")
    page("set-value", "Town", "Porto")
    page("check", page.ref('checkbox "Send me news"'))
    page("click", 'button "Keep"')
    desk("trace", "stop")
    script = desk("trace", "export", cwd=tmp_path)["script"]
    desk.end([page.pid])

    words = {">Town": ">Ort", "Send me news": "Neues senden", ">Keep": ">Behalten"}
    german = Page(desk, "chromium", "profile", 'button "Behalten"', words)
    done = replay(script, desk, tmp_path)
    assert done.returncode == 0, done.stderr
    assert german.got("kept", ["Porto", True])
