"""On a person's desktop, the browser commands meet the guard as the browser's window does."""

import json

import pytest
from PIL import Image

from tests.guard.test_secrets import TRACE, VALUE, keyring  # noqa: F401
from tests.support.desk import until
from tests.support.forms import BROWSERS, Log, browser_command, fresh, serve, web_settings
from tests.support.site import Site

PATIENT = ("--timeout", 60_000)


@pytest.mark.slow
def test_the_person_is_asked_about_the_app_a_script_and_a_password(keyring, screen, new_desk):  # noqa: F811
    site = Site(screen)
    screen.set_policy('approval = "allow-all"')
    launched = site.launch(screen, site.at(), temporary=False)
    at = ("--cdp-url", launched["cdp_url"], *PATIENT)
    screen.set_policy('deny = ["chromium"]')
    assert screen.code("browser", "tabs", *at) == "POLICY_DENIED"
    # Nor is a private desktop, where nobody is asked, a way to it.
    new_desk().fails("CDP_UNAVAILABLE", "browser", "tabs", *at)

    screen.set_policy("")
    reading = screen.later(screen, "browser", "text", "h1", *at)
    screen.answer("Allow for This Session")
    assert reading.result()["text"] == "Orders"
    for words, shown in ((["eval", "tell('add', 'script')"], "tell('add'"), (["type", "#password", "a"], "Password")):
        refused = screen.later(screen.code, "browser", *words, *at)
        assert until(lambda shown=shown: shown in screen.words(), 30)
        screen.answer("Deny")
        assert refused.result() == "CONFIRM_DENIED"

    screen("secret", "set", "far", "--app", "chromium", "--origin", site.at("", "other.test"), input=VALUE.encode())
    for selector in ("#near-password", "#far-field"):
        assert screen.code("browser", "type", selector, "--secret", "far", *at) == "POLICY_DENIED"
    filled = screen("browser", "type", "#far-password", "--secret", "far", *at)
    assert filled["effect"] == "confirmed" and site.got("far-password", VALUE)
    assert not any(map(site.all, ("add", "password", "near-password", "far-field")))
    log = screen("log", "-n", 100)
    assert TRACE not in json.dumps([filled, log]) and "tell(" not in json.dumps(log)
    assert log["entries"][-1]["app"] == launched["window"]["app_name"]


@pytest.mark.slow
@pytest.mark.parametrize("browser", BROWSERS)
def test_a_window_that_follows_a_link_to_a_blocked_page_is_closed_to_the_agent(desk, browser):
    site, policy = Site(desk), fresh(desk, "policy") / "policy.toml"
    policy.write_text('browser.blocked_urls = ["127.0.0.1/second.html"]')
    window = desk.launch(*browser_command(desk, browser, site.at()))["window"]
    held = ("--policy", policy, "--window", window["id"])

    def middle(*options):
        with Image.open(desk("screenshot", "--screen", "--max-width", 0, *options)["path"]) as picture:
            box = window["bounds"]
            return picture.convert("RGB").getpixel((box["x"] + box["width"] - 60, box["y"] + box["height"] // 2))

    desk("wait", "--element", 'link "the second page"', *held, *PATIENT)
    assert until(lambda: min(middle("--policy", policy)) > 240)
    said = [desk.raw("click", 'link "the second page"', *held, *PATIENT)]
    assert until(lambda: "The second page" in desk.text("snapshot"), 60)
    said += [desk.raw(*words, *held) for words in (["snapshot"], ["read"], ["screenshot"], ["click", "200,200"])]
    assert all(each.stderr.startswith(b"BLOCKED_URL") for each in said[1:])
    assert not any(b"The second page" in each.stdout + each.stderr for each in said)
    assert max(middle("--policy", policy)) < 120 < min(middle())


@pytest.mark.slow
def test_a_blocked_page_in_an_app_that_was_never_read_is_in_no_picture(desk):
    policy = fresh(desk, "policy") / "policy.toml"
    policy.write_text('browser.blocked_urls = ["127.0.0.1"]')
    log = Log(fresh(desk, "page") / "log")
    page = "<title>Closed</title><script>fetch('/', {method: 'POST', body: JSON.stringify(['shown', true])})</script>"
    desk.spawn("env", *web_settings(desk), "epiphany", serve(page, log.path))
    assert log.got("shown", seconds=60)
    (window,) = until(lambda: [each for each in desk("list-windows")["windows"] if each["title"] == "Closed"], 60)
    desk.fails("BLOCKED_URL", "screenshot", "--policy", policy, "--window", window["id"], *PATIENT)
