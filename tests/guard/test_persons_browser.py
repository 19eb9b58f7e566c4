"""A Chromium in which the person has switched on remote debugging. It asks them, and keeps their tab."""

import json
import socket

import pytest

from tests.support.desk import until
from tests.support.forms import fresh
from tests.support.site import FLAGS, Site

PATIENT = ("--timeout", 60_000)


@pytest.mark.slow
def test_only_the_person_lets_deskhand_in_and_it_works_in_a_tab_of_its_own(desk):
    site, profile = Site(desk), fresh(desk, "persons")
    (profile / "Local State").write_text(json.dumps({"devtools": {"remote_debugging": {"user-enabled": True}}}))
    with socket.create_server(("127.0.0.1", 0)) as free:  # it takes the port that it had last
        (profile / "DevToolsActivePort").write_text(f"{free.getsockname()[1]}\n/devtools/browser/old")
    own = (f"--user-data-dir={profile}", "--no-first-run", "--password-store=basic")
    window = desk.launch("chromium", *FLAGS, *own, site.at("second.html"))["window"]
    desk("wait", "--element", 'button "Press"', *PATIENT)
    desk.fails("CDP_UNAVAILABLE", "browser", "tabs")
    for _ in range(2):
        desk.fails("CONFIRM_REQUIRED", "browser", "navigate", site.at(), "--app", "chromium", "--timeout", 2000)
    desk("wait", "--element", 'button "Allow"', "--window", window["id"], *PATIENT)
    allow = desk("get", 'button "Allow"', "--property", "center", "--coord", "screen")["value"]
    desk.fails("POLICY_DENIED", "click", 'button "Allow"')

    def is_let_in():
        desk.tool("xdotool", "mousemove", allow["x"], allow["y"], "click", 1)  # it ignores a click that comes too soon
        return desk.raw("browser", "tabs", "--app", "chromium", "--timeout", 2000).returncode == 0

    assert until(is_let_in, 60)
    desk.fails("WINDOW_NOT_FOUND", "browser", "click", "#press", *PATIENT)
    desk("browser", "navigate", site.at(), *PATIENT)
    desk("click", 'button "Add"', *PATIENT)
    assert site.got("add") and not site.all("press")
    assert [tab["title"] for tab in desk("browser", "tabs")["tabs"]] == ["Second", "Shop & Co"]
