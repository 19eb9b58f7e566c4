"""Whole jobs in GNOME Web, whose pages are other processes. The page says what arrived."""

import pytest

from tests.support.desk import APPS
from tests.support.forms import Log, fresh, serve

pytestmark = pytest.mark.slow
PATIENCE = ("--timeout", 60_000)
# With these it fetches nothing but the page.
SETTINGS = """[org/gnome/epiphany]
ask-for-default=false
content-filters=@as []
[org/gnome/epiphany/web]
enable-adblock=false
enable-safe-browsing=false
remember-passwords=false
"""


def browse(desk, page):
    folder = fresh(desk, "web")
    log = Log(folder / "log")
    (folder / "glib-2.0/settings").mkdir(parents=True)
    (folder / "glib-2.0/settings/keyfile").write_text(SETTINGS)
    variables = [f"XDG_{kind}_HOME={folder}" for kind in ("CONFIG", "DATA", "CACHE")]
    variables += ["GSETTINGS_BACKEND=keyfile"]
    desk.launch("epiphany", serve(page, log.path), options=[f"--env={each}" for each in variables])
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
