"""A browser that is launched with no flag has its tabs as windows, unless its profile is somebody's own."""

import psutil
import pytest

from deskhand.backends.linux.attachable import attachable
from deskhand.backends.protocols import Attachable
from deskhand.model import InstalledApp
from tests.support.desk import until
from tests.support.marks import slow
from tests.support.site import Site

PATIENT = ("--timeout", 60_000)


@pytest.mark.parametrize("browser", [slow("chromium"), slow("firefox")])
def test_its_tabs_are_windows_for_every_session_and_host_and_its_profile_lasts(new_desk, browser):
    desk = new_desk()
    site = Site(desk)
    first = site.launch(desk, site.at(), browser, temporary=False)
    tab = desk("snapshot")["window"]
    assert tab.startswith("t-") and "h0rse" not in desk.text("snapshot", "--all")
    desk("browser", "eval", "document.cookie = 'kept=yes; max-age=999'", *PATIENT)

    assert site.launch(desk, browser=browser, temporary=False)["pid"] == first["pid"]
    desk("click", "css=button #1", "--require-background", *PATIENT)
    assert site.got("press")
    second = desk("snapshot")["window"]

    desk("stop")
    desk("click", 'button "Add"', "--window", tab, "--require-background", *PATIENT)
    assert site.got("add")
    desk.session = "another"
    assert desk("snapshot", "--app", f"pid:{first['pid']}", *PATIENT)["window"] == second != tab
    assert desk("snapshot", "--window", first["window"]["id"])["window"] == desk("snapshot")["window"] != second

    desk("close-app", *PATIENT)
    assert until(lambda: not psutil.pid_exists(first["pid"]), 60)
    site.launch(desk, browser=browser, temporary=False)
    assert desk("browser", "eval", "document.cookie", *PATIENT)["value"] == "kept=yes"


@pytest.fixture
def way(tmp_path):
    def find(name, *arguments, script="#!/bin/sh\n", files=()):
        for file in (f"app/{name}", *files):
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(script)
            (tmp_path / file).chmod(0o755)
        app = InstalledApp(name, name, (str(tmp_path / "app" / name),))
        return attachable({"HOME": str(tmp_path)}, app, arguments, tmp_path)

    return find


@pytest.mark.parametrize(
    ("name", "usual"),
    [
        ("chromium", ".config/chromium/Local State"),
        ("google-chrome-stable", ".config/google-chrome/Local State"),
        ("firefox-esr", ".mozilla/firefox/profiles.ini"),
        ("firefox", ".config/mozilla/firefox/profiles.ini"),
    ],
)
def test_the_persons_profile_is_started_as_they_would(way, tmp_path, name, usual):
    assert way(name) == Attachable(tmp_path / f".config/deskhand-{name}")
    assert way(name, files=[usual]) is None


@pytest.mark.parametrize("words", [["--user-data-dir=named"], ["--profile", "named"], ["-profile", "named"]])
def test_a_named_profile_is_opened_only_if_deskhand_began_it(way, tmp_path, words):
    name = "chromium" if len(words) == 1 else "firefox"
    assert way(name, *words) == Attachable(tmp_path / "named", is_named=True)
    assert way(name, *words, files=["named/Cookies"]) is None
    assert way(name, *words, files=["named/made-by-deskhand"])


def test_what_may_not_take_the_pipe_gets_none(way):
    assert way("editor") is way("chromium", "--remote-debugging-port=9222") is way("firefox", "-P", "work") is None
    assert way("notes", files=["app/resources.pak", "app/resources/app.asar"]) == Attachable(None)
    assert way("notes", script="#!/usr/bin/env node\n") is None
    assert way("notes", script='#!/bin/sh\nELECTRON_RUN_AS_NODE=1 "$ELECTRON" "$CLI" "$@"\n') is None
