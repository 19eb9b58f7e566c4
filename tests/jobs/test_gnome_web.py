"""Whole jobs in GNOME Web, whose pages are other processes. The page says what arrived."""

import pytest

from tests.support.desk import APPS
from tests.support.forms import Log, fresh, serve, web_settings

pytestmark = pytest.mark.slow
PATIENCE = ("--timeout", 60_000)


def browse(desk, page):
    log = Log(fresh(desk, "page") / "log")
    desk.launch("epiphany", serve(page, log.path), options=[f"--env={each}" for each in web_settings(desk)])
    return log


def test_send_a_form(desk):
    log = browse(desk, (APPS / "form.html").read_text())
    desk("set-value", 'textfield "Name"', "Zoë 世界", *PATIENCE)
    desk("select", 'combobox "Colour"', "Green", *PATIENCE)
    desk("check", 'checkbox "Paid"', *PATIENCE)
    desk("click", 'button "Send"', *PATIENCE)
    assert log.got("form", {"name": "Zoë 世界", "colour": "Green", "paid": True})


def test_follow_a_link_far_down_to_another_site_and_read_it(desk):
    times = serve("<title>Times</title><h1>Ferry times</h1><p>The last boat leaves at <b>21:40</b>.</p>")
    browse(desk, f"<title>Harbour</title><p style='height: 3000px'>Welcome</p><a href='{times}'>Timetable</a>")
    desk("click", 'link "Timetable"', *PATIENCE)
    desk("wait", "--element", 'heading "Ferry times"', *PATIENCE)
    assert "The last boat leaves at 21:40." in desk("read")["text"]
    assert desk("list-windows")["windows"][0]["title"] == "Times"


def test_rewrite_a_draft_in_a_rich_editor(desk):
    lines = "[...draft.children].map(p => p.textContent)"
    report = f"fetch('/', {{method: 'POST', body: JSON.stringify(['saved', {lines}])}})"
    editor = "<div id=draft aria-label=Draft role=textbox aria-multiline=true contenteditable><p>old<p>words</div>"
    log = browse(desk, f'<title>Mail</title>{editor}<button onclick="{report}">Save</button>')
    assert desk("get", "Draft", *PATIENCE)["value"] == "old\nwords"
    for text in ("one", "one\n\ntwo\n"):
        assert desk("set-value", "Draft", text, *PATIENCE)["effect"] == "confirmed"
    assert desk("type", "Draft", "three", *PATIENCE)["effect"] == "confirmed"
    desk("click", 'button "Save"', *PATIENCE)
    assert log.got("saved", ["one", "", "two", "three"])
