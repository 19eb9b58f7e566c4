"""A page outlasts the agent's pauses and the host's end: it never hangs, and its dialog can still be answered."""

import asyncio
import os
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from deskhand.backends.cdp import browser as browsers
from deskhand.backends.cdp import endpoints, profiles
from deskhand.backends.cdp.page import Page
from tests.backends.test_modal_dialogs import replace_host
from tests.support.desk import until
from tests.support.forms import fresh
from tests.support.site import Site

SLOW = ("--timeout", 60_000)


@pytest.fixture(scope="module")
def chromium(shared_desk):
    site = Site(shared_desk)
    launched = site.launch(shared_desk)
    yield site, launched
    shared_desk.end([launched["pid"]])


@pytest.fixture
def site(chromium, desk):
    site = chromium[0]
    desk("browser", "navigate", site.at(), *SLOW)
    site.forget()
    return site


def on_own_connection(chromium, work):
    async def run():
        launched = chromium[1]
        browser = browsers.Browser(*endpoints.listener(endpoints.port_in(launched["cdp_url"]), [launched["pid"]]))
        tab = await browser.attach((await browser.tabs(60))[0].id, 60)
        page = Page(browser, tab, lambda: 60, lambda url: False)
        await page.frames()
        return await asyncio.wait_for(work(page), 60)

    return asyncio.run(run())


def test_an_idle_tab_loses_its_emulated_focus_and_a_later_dialog_is_still_answered(chromium, site, monkeypatch):
    async def work(page):
        connection, session = page.browser.connection, page.tab.session

        async def becomes(state):
            params = {"expression": "document.visibilityState"}
            while (await connection.send("Runtime.evaluate", params, session))["result"]["value"] != state:
                await asyncio.sleep(0.05)

        other = await connection.send("Target.createTarget", {"url": "about:blank"})
        await becomes("hidden")
        await page.emulate_focus()
        await becomes("visible")
        monkeypatch.setattr(browsers, "FOCUS_EMULATION_SECONDS", 0.1)
        await page.emulate_focus()
        await becomes("hidden")
        await connection.send("Target.closeTarget", other)
        await becomes("visible")
        connection.post("Runtime.evaluate", {"expression": "tell('late', confirm('Still there?'))"}, session)
        await page.tab.halted.wait()
        await page.send("Page.handleJavaScriptDialog", halted=True, accept=True)

    on_own_connection(chromium, work)
    assert site.got("late", True)


def test_a_message_of_many_megabytes_arrives(chromium, site):
    reply = on_own_connection(chromium, lambda page: page.send("Runtime.evaluate", expression="'x'.repeat(2e7)"))
    assert len(reply["result"]["value"]) == 20_000_000


@pytest.mark.parametrize("how", ["stopped", "killed"])
def test_a_dialog_that_outlives_its_host_is_answered_as_the_error_says(site, desk, how):
    desk("browser", "click", "#confirm", *SLOW)
    replace_host(desk, how)
    assert "snapshot, then click" in desk.fails("APP_NOT_RESPONDING", "browser", "text", "--timeout", 0).suggestion
    desk("click", 'button "OK"', "--app", "chromium", *SLOW)
    assert site.got("confirm", "Sure: true")
    desk("browser", "click", "#add", *SLOW)
    assert site.got("add")


def test_a_request_that_the_host_had_paused_goes_on_when_the_host_is_killed(site, desk, chromium):
    policy = fresh(desk, "policy") / "policy.toml"
    policy.write_text('browser.blocked_urls = ["blocked.test"]')
    host = psutil.Process(desk("status")["pid"])
    script = "tell('screening', true); await new Promise(() => {})"
    argv = desk.argv("browser", "eval", script, "--policy", policy, *SLOW)
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        assert site.got("screening")
        host.suspend()
        try:
            window = chromium[1]["window"]["id"].removeprefix("w-")
            desk.tool("xdotool", "windowactivate", "--sync", window, "key", "F5")
            time.sleep(1)
            assert "127.0.0.1/" not in site.all("get")
        finally:
            host.kill()
    assert until(lambda: "127.0.0.1/" in site.all("get"))


def test_an_old_profile_is_deleted_only_once_its_browser_has_ended(chromium):
    command = " ".join(psutil.Process(chromium[1]["pid"]).cmdline())
    home = Path(command.partition("--user-data-dir=")[2].split()[0]).parent
    (running,), ended, starting = list(home.iterdir()), profiles.make(home), profiles.make(home)
    for profile in (running, ended):
        os.utime(profile, (0, 0))
    profiles.make(home)
    assert profiles.port(running) and starting.exists() and not ended.exists()
