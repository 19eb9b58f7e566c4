"""A page outlasts the agent's pauses and the host's end: it never hangs, and its dialog can still be answered."""

import asyncio
import os
import socket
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
from tests.support.site import FLAGS, Site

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


@pytest.fixture(scope="module")
def with_port(chromium, shared_desk):
    """Only the host may use a pipe."""
    profile = fresh(shared_desk, "port")
    own = ("--headless", "--password-store=basic", "--remote-debugging-port=0", f"--user-data-dir={profile}")
    pid = shared_desk.spawn("chromium", *FLAGS, *own, chromium[0].at())
    port = until(lambda: (file := profile / "DevToolsActivePort").exists() and file.read_text().split(), 60)[0]
    yield endpoints.listener(int(port), [pid])
    shared_desk.end([pid])


def on_own_connection(found, work):
    async def run():
        browser = browsers.Browser(*found)
        while not any(tab.title == "Shop & Co" for tab in await browser.tabs()):
            await asyncio.sleep(0.05)
        page = Page(browser, await browser.attach((await browser.tabs())[0].id))
        await page.frames()
        return await work(page)

    return asyncio.run(asyncio.wait_for(run(), 90))


def test_an_idle_tab_loses_its_emulated_focus_and_a_later_dialog_is_still_answered(with_port, site, monkeypatch):
    async def work(page):
        connection, session = page.browser.connection, page.tab.session

        async def becomes(state):
            params = {"expression": "document.visibilityState"}
            while (await connection.send("Runtime.evaluate", params, session))["result"]["value"] != state:
                await asyncio.sleep(0.05)

        other = await connection.send("Target.createTarget", {"url": "about:blank"})
        await becomes("hidden")
        page.browser.keep_awake(page.tab)
        await becomes("visible")
        monkeypatch.setattr(browsers, "AWAKE_SECONDS", 0.1)
        page.browser.keep_awake(page.tab)
        await becomes("hidden")
        await connection.send("Target.closeTarget", other)
        await becomes("visible")
        connection.post("Runtime.evaluate", {"expression": "tell('late', confirm('Still there?'))"}, session)
        await page.tab.halted.wait()
        await page.send("Page.handleJavaScriptDialog", halted=True, accept=True)

    on_own_connection(with_port, work)
    assert site.got("late", True)


def test_a_message_of_many_megabytes_arrives(with_port):
    reply = on_own_connection(with_port, lambda page: page.send("Runtime.evaluate", expression="'x'.repeat(2e7)"))
    assert len(reply["result"]["value"]) == 20_000_000


@pytest.mark.parametrize("how", ["stopped", "killed"])
def test_a_dialog_that_outlives_its_host_is_answered_as_the_error_says(site, desk, chromium, how):
    desk("browser", "click", "#confirm", *SLOW)
    replace_host(desk, how)
    assert "snapshot, then click" in desk.fails("APP_NOT_RESPONDING", "browser", "text", "--timeout", 0).suggestion
    desk("click", 'button "OK"', "--window", chromium[1]["window"]["id"], *SLOW)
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


def test_a_launched_browser_has_no_port_and_its_pipe_serves_only_the_host(chromium, site, desk):
    pid = chromium[1]["pid"]
    assert not [each for each in psutil.Process(pid).net_connections("inet") if each.status == psutil.CONN_LISTEN]
    door = profiles.endpoint(pid)
    desk("stop")  # or this would only be waiting for its turn
    with socket.socket(socket.AF_UNIX) as stranger:
        stranger.settimeout(60)
        stranger.connect(str(door))
        assert stranger.recv(100) == b""
    desk("browser", "click", "#add", *SLOW)
    assert site.got("add")


def test_an_old_profile_is_deleted_only_once_its_browser_has_ended(chromium):
    command = " ".join(psutil.Process(chromium[1]["pid"]).cmdline())
    running = Path(command.partition("--user-data-dir=")[2].split()[0])
    ended, starting = profiles.make(home := running.parent), profiles.make(home)
    for profile in (running, ended):
        os.utime(profile, (0, 0))
    profiles.make(home)
    assert running.exists() and starting.exists() and not ended.exists()
