"""The browser commands on a real Chromium. The pages and their server are the judges."""

import json
import socket

import psutil
import pytest

from deskhand import Desktop
from tests.support import mcp
from tests.support.desk import until
from tests.support.forms import fresh
from tests.support.serving import Served
from tests.support.site import FLAGS, Site

PATIENT = ("--timeout", 60_000)
AWKWARD = "Zoë 世界 🙂 '\"`${x}</script>\\"


class Browser:
    def __init__(self, desk, site, launched):
        self.desk, self.site, self.launched = desk, site, launched
        self.options = ["--cdp-url", launched["cdp_url"]]

    def _words(self, words):
        return ("browser", *words, *self.options, *(() if "--timeout" in words else PATIENT))

    def __call__(self, *words):
        return self.desk(*self._words(words))

    def fails(self, code, *words):
        return self.desk.fails(code, *self._words(words))

    def text(self, *words):
        return self.desk.text(*self._words(words))

    def open(self, path=""):
        reply = self("navigate", self.site.at(path))
        assert reply["effect"] == "confirmed"
        return reply["target_id"]

    def tabs(self):
        return [tab["id"] for tab in self("tabs")["tabs"]]

    def pop_up(self):
        """A second tab, in front of the one that commands go to."""
        earlier = self.tabs()
        assert self("click", "#pop")["effect"] in ("confirmed", "unconfirmed")
        (new,) = until(lambda: set(self.tabs()) - set(earlier))
        return new

    def policy(self, *patterns):
        path = fresh(self.desk, "policy") / "policy.toml"
        path.write_text(f"browser.blocked_urls = {json.dumps(patterns)}")
        return "--policy", path


@pytest.fixture(scope="module")
def chromium(shared_desk):
    site = Site(shared_desk)
    launched = site.launch(shared_desk)
    yield site, launched
    shared_desk.end([launched["pid"]])


@pytest.fixture
def browser(chromium, desk):
    chromium[0].forget()
    return Browser(desk, *chromium)


def test_a_page_is_read_and_driven_through_frames_and_shadow_roots(browser, desk):
    site = browser.site
    assert desk("browser", "navigate", site.at(), *PATIENT)["title"] == "Shop & Co"  # found with no address given
    assert until(lambda: "The far frame" in browser("text")["text"], 60)
    page = browser("text")
    lines = page["text"].split("\n")
    assert {"See the second page for more.", "Bolt\t40", "In the shadow: Slotted", "The near frame"} <= set(lines)
    assert "Hidden" not in page["text"] and "h0rse" not in json.dumps(page)
    for place in ("shadow", "near", "far"):
        assert browser("type", f"#{place}-field", AWKWARD)["effect"] == "confirmed"
        clicked = browser("click", f"#{place}-button")
        assert clicked["effect"] == "confirmed" and 'button "Pressed"' in clicked["changes"]
        assert site.got(f"{place}-field", AWKWARD) and site.got(f"{place}-button")
    (two,) = [control["selector"] for control in page["controls"] if control["name"] == "Two"]
    assert 'button "Two" at .twin #2' in browser.fails("AMBIGUOUS_TARGET", "click", ".twin").message
    browser.fails("INVALID_ARGS", "click", "#add'); tell('twin', 3); ('")
    browser("click", two)
    assert site.got("twin", 2) and site.all("twin") == [2]


def test_a_clock_is_no_answer_though_it_never_ticks_between_two_clicks(browser, desk):
    # Through the library, the first click begins before the first tick, and the second follows at once.
    with Desktop(desk.name) as desktop:
        app = desktop.app("chromium")
        app.browser_navigate(browser.site.at("ticking.html"), timeout=60_000)
        effects = [app.browser_click(name, timeout=60_000)["effect"] for name in ("#inert", "#inert", "#tick")]
    assert effects == ["unconfirmed", "unconfirmed", "confirmed"]


def test_a_dialog_is_reported_and_answered(browser):
    browser.open()
    assert 'dialog "Sure?" (modal)' in browser("click", "#confirm")["changes"]
    assert "browser click Cancel" in browser.fails("ACTION_FAILED", "text").suggestion
    browser.fails("ACTION_FAILED", "click", "#add")
    assert 'text "Sure: false"' in browser("click", "Cancel")["changes"]
    assert browser.site.got("confirm", "Sure: false") and not browser.site.all("add")


def test_a_background_tab_works_and_a_closed_one_is_not_replaced(browser):
    first = browser.open()
    second = browser.pop_up()
    assert browser("type", "#name", "behind")["target_id"] == first
    assert browser("click", "#add")["effect"] == "confirmed"
    assert browser.site.got("name", "behind") and browser.site.got("add")
    assert browser.tabs() == [second, first]
    closed = browser("click", "#close", "--target-id", second[:6])
    assert closed["effect"] == "confirmed" and f'- tab "Second" t-{second[:8]}' in closed["changes"]
    assert first[:8] in browser.fails("WINDOW_NOT_FOUND", "click", "#add").message
    assert browser.site.all("add") == [True]


def test_blocked_pages_are_never_asked_for_nor_read(browser, desk):
    site, policy = browser.site, browser.policy("blocked.test")
    browser.open()
    for words in (["navigate", site.at("", "BLOCKED.test.")], ["navigate", site.at("moved")], ["click", "#moved"]):
        browser.fails("BLOCKED_URL", *words, *policy)
    assert len(site.asked("/moved")) == 2 and not site.asked("blocked.test")
    assert browser("text", "h1", *policy)["text"] == "Orders"

    browser.open("moved")  # as the person may
    for words in (["text"], ["click", "#press"], ["type", "#field", "a"], ["eval", "1"], ["activate"]):
        browser.fails("BLOCKED_URL", *words, *policy)
    listed = browser("tabs", *policy)
    assert listed["tabs"][0]["blocked"] and "blocked.test" not in json.dumps(listed)
    assert until(lambda: "The second page" in desk.text("snapshot"), 60)
    for words in (["snapshot"], ["screenshot", "--app", "chromium"], ["click", 'button "Press"'], ["press", "a"]):
        desk.fails("BLOCKED_URL", *words, *policy)
    assert not site.all("press") and not site.all("field")
    assert "second page" not in browser("navigate", site.at("ticking.html"), *policy)["changes"]


def test_only_a_browsers_own_port_on_the_loopback_is_reached(desk):
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.setblocking(False)
        desk.fails("CDP_UNAVAILABLE", "browser", "tabs", "--cdp-url", f"http://127.0.0.1:{other.getsockname()[1]}")
        with pytest.raises(BlockingIOError):
            other.accept()
    for url in ("http://browser.invalid:9222", "http://127.0.0.1@browser.invalid:9222", "http://127.0.0.1", ""):
        desk.fails("INVALID_ARGS", "browser", "tabs", "--cdp-url", url)


@pytest.mark.slow
def test_the_effect_is_true(browser):
    browser.open()
    effects = {name: browser("click", f"#{name}")["effect"] for name in ("add", "inert", "quiet", "slow", "paid")}
    assert effects == dict.fromkeys(("add", "slow", "paid"), "confirmed") | {
        "inert": "no_change",
        "quiet": "unconfirmed",
    }
    assert browser("text", "#out")["text"] == "Came late"
    assert 'radiobutton "Styled" (checked)' in browser("click", '"styled"')["changes"]
    assert browser.site.got("styled")
    links = [each["selector"] for each in browser("text")["controls"] if each["role"] == "link"]
    assert [browser("text", each)["text"] for each in links] == ["the second page", "Moved", "Moved, in a tab", "File"]
    assert "is covered by" in browser.fails("ACTION_FAILED", "click", "#under", "--timeout", 0).message
    assert "disabled" in browser.fails("ACTION_FAILED", "click", "#off", "--timeout", 0).message
    browser.fails("ELEMENT_NOT_FOUND", "click", "p[hidden]", "--timeout", 0)
    assert '"123"' in browser.fails("ACTION_FAILED", "type", "#code", "12345").message
    assert not browser.site.all("veil") and not browser.site.all("under")
    browser.open("ticking.html")
    assert [browser("click", name)["effect"] for name in ("#inert", "#inert", "#tick")] == [
        *("unconfirmed", "unconfirmed", "confirmed")
    ]


@pytest.mark.slow
def test_each_kind_of_field_takes_its_text(browser):
    browser.open()
    long = "\n\tindented\n" + "".join(map(chr, range(0x4E00, 0x4E00 + 300))) * 10
    cases = [("notes", long, long), ("rich", " Sir", "Dear Sir"), ("mail", "a.test", "zoe@a.test")]
    cases += [("day", "2031-12-24", "2031-12-24"), ("size", "large", "l"), ("password", "s", "h0rses")]
    for name, text, wanted in cases:
        reply = browser("type", f"#{name}", text)
        assert reply["effect"] == "confirmed" and browser.site.got(name, wanted) and "h0rse" not in json.dumps(reply)
    browser("type", "#name", "old")
    browser("type", "#name", "new\n", "--replace")
    assert browser.site.got("submit", "new")
    assert [browser("type", "#name", "", "--replace")["effect"] for _ in range(2)] == ["confirmed", "no_change"]
    browser.fails("ELEMENT_NOT_FOUND", "type", "#size", "Huge")
    for words in (["#name", "a\nb"], ["#day", "tomorrow"]):
        browser.fails("INVALID_ARGS", "type", *words)
    browser.fails("ACTION_NOT_SUPPORTED", "type", "#add", "a")
    browser.fails("POLICY_DENIED", "text", "#password")
    browser.fails("INVALID_ARGS", "text", "body:has([value^=h])")


@pytest.mark.slow
def test_a_line_of_the_page_is_a_selector_as_it_is_printed(browser):
    browser.open()
    for selector in ('textfield "Code:"', '"code"', "Code", 'input ~"cod"'):
        assert browser("type", selector, "1", "--replace")["effect"] in ("confirmed", "no_change")
    assert browser("text", "#code")["text"] == "1"
    browser("type", "combobox", "Large")
    browser("click", 'checkbox "Paid"')
    browser("click", 'text "Read on"')
    assert browser.site.got("size", "l") and browser.site.got("paid") and browser.site.got("plain")
    assert browser("text", 'text ~"nothing"')["text"] == "Nothing yet"
    assert browser("text", 'link ~"moved" #2')["text"] == "Moved, in a tab"
    for selector in ('link "Add"', 'text "Hidden words"', 'text "Nothing"', '"Read on"', 'textfield ~"h0r"'):
        browser.fails("ELEMENT_NOT_FOUND", "click", selector, "--timeout", 0)
    browser("click", browser.desk("find", 'button "Add"')["matches"][0]["ref"])
    assert browser.site.got("add")
    assert "it has only 1 line" in browser.text("text", "h1", "--rows", "5-9")


@pytest.mark.slow
def test_a_long_table_with_a_button_in_each_row(browser):
    browser.open("second.html")
    row = "`<tr><td>Row ${n}<td><button onclick=\"tell('row', ${n})\">Delete</button>`"
    browser("eval", f"document.body.innerHTML = `<table>${{Array.from(Array(1000), (_, n) => {row}).join('')}}`; 0")
    end = browser("text", "--rows", "1999-2000")
    assert (end["total"], end["text"]) == (2000, "Row 999\tDelete")
    browser("click", end["controls"][0]["selector"])
    assert browser.site.got("row", 999)


@pytest.mark.slow
def test_a_file_is_chosen_in_the_browsers_own_dialog(browser, desk):
    browser.open()
    (file := fresh(desk, "upload") / "note.txt").write_text("sent up")
    file.with_suffix(".txt.old").write_text("what the dialog might complete the name to")
    desk("click", 'button ~"Choose file"', "--window", browser.launched["window"]["id"], *PATIENT)
    desk("wait", "--window", "Open File", *PATIENT)
    assert "choose-file" in desk.text("snapshot", *PATIENT)
    assert desk("choose-file", file, *PATIENT)["effect"] == "confirmed"
    assert browser.site.got("upload", "sent up")


@pytest.mark.slow
def test_the_other_dialogs(browser):
    browser.open()
    assert '\n+ text "forged"' not in browser("click", "#alert")["changes"]
    browser("click", "OK")
    browser("click", "#prompt")
    browser("type", "OK", AWKWARD)
    assert browser.site.got("alert") and browser.site.got("prompt", AWKWARD)
    browser.open("second.html")
    browser("click", "#keep")
    for answer, title in (("Cancel", "Second"), ("OK", "Ticking")):
        asked = browser("navigate", browser.site.at("ticking.html"))
        assert asked["effect"] == "unconfirmed" and "Leave this page?" in asked["changes"]
        assert browser("click", answer)["title"] == title


@pytest.mark.slow
def test_scripts_in_a_page(browser):
    browser.open()
    assert browser("eval", "const r = await fetch('/slow'); ({status: r.status})")["value"] == {"status": 204}
    assert browser("eval", "Promise.resolve(document.title)")["value"] == "Shop & Co"
    assert browser("eval", "out.textContent = 'By script'")["effect"] == "confirmed"
    assert "nope is not defined" in browser.fails("SCRIPT_ERROR", "eval", "nope()").message
    browser.fails("TIMEOUT", "eval", "for (;;);", "--timeout", 3000)
    browser.fails("LIMIT_EXCEEDED", "eval", "'a'.repeat(2e6)")
    browser.fails("INVALID_ARGS", "navigate", " java\tscript:tell('add', 1)")
    assert browser("text", "#out")["text"] == "By script"


@pytest.mark.slow
def test_loads_that_fail(browser):
    browser.open()
    assert "404" in browser("navigate", browser.site.at("none"))["note"]
    assert "ERR_NAME_NOT_RESOLVED" in browser.fails("ACTION_FAILED", "navigate", "nowhere.invalid").message
    browser.fails("TIMEOUT", "navigate", browser.site.at("never"), "--timeout", 1000)
    browser.open()
    for each in psutil.Process(browser.launched["pid"]).children(recursive=True):
        if "--type=renderer" in " ".join(each.cmdline()):
            each.kill()
    assert "crashed" in browser.fails("APP_NOT_RESPONDING", "text").message
    browser.open("second.html")
    assert browser("click", "#press")["effect"] == "confirmed"


@pytest.mark.slow
def test_a_blocked_frame_and_a_blocked_new_tab(browser):
    site, policy = browser.site, browser.policy("other.test", "blocked.test")
    own = browser.open()
    assert until(lambda: "The far frame" in browser("text")["text"], 60)
    shown = browser.text("text", *policy)
    assert "The near frame" in shown and "far" not in shown and "1 frame that the policy blocks" in shown
    browser.fails("ELEMENT_NOT_FOUND", "click", "#far-button", "--timeout", 0, *policy)
    browser.fails("BLOCKED_URL", "eval", "1", *policy)
    site.forget()
    assert "kept 1 frame" in browser("navigate", site.at(), *policy)["note"]
    browser.fails("BLOCKED_URL", "click", "#moved-tab", *policy)
    assert site.asked("/moved") and not site.asked("blocked.test") and not site.asked("other.test")
    for other in set(browser.tabs()) - {own}:
        browser("eval", "window.close()", "--target-id", other)


@pytest.mark.slow
def test_the_person_keeps_working(browser, person):
    first = browser.open()
    second = browser.pop_up()
    person = person()
    with person.typing() as typed:
        replies = [
            browser("type", "#far-field", "quiet"),
            browser("click", "#add"),
            browser("navigate", browser.site.at()),
        ]
    assert [reply["disturbed"] for reply in replies] == [[]] * 3 and not person.lost()
    assert person.received() == "".join(typed) and browser.site.got("far-field", "quiet")
    browser.fails("FOREGROUND_REQUIRED", "activate", "--require-background")
    shown = browser("activate", first)
    assert shown["effect"] == "confirmed" and set(shown["disturbed"]) == person.lost() and person.has_all_back()
    assert until(lambda: "Shop & Co" in browser.desk.tool("wmctrl", "-l"))
    assert browser("activate")["effect"] == "no_change"
    browser("click", "#close", "--target-id", second)


@pytest.mark.slow
def test_every_front_has_the_commands(browser, desk):
    site = browser.site
    browser.open("second.html")
    code = (
        f"desktop.browser_navigate({site.at()!r})\ndesktop.browser_type('#name', 'mcp')\ndesktop.browser_text('#name')"
    )
    with mcp.connected(mcp.server(desk, "--tools", "all")) as agent:
        assert agent("run", code=code).startswith("mcp\n") and site.got("name", "mcp")
        assert 'text "Added 1"' in agent("browser_click", selector="#add", timeout=60_000)
        for url in ("chrome://settings", "data:text/html,a", f"file://{desk('config')['paths']['policy']}"):
            assert agent.raw("browser_navigate", url=url).content[0].text.startswith("POLICY_DENIED")
    with Served(desk) as served:
        assert served.ok({"action": "browser_tabs"})["tabs"][0]["url"] == site.at()
        served.ok({"action": "browser_type", "selector": "#name", "text": "lines", "replace": True, "timeout": 60_000})
    with Desktop(desk.name) as desktop:
        assert desktop.app("chromium").browser_eval("document.querySelector('#name').value") == "lines"


@pytest.mark.slow
def test_a_headless_browser_is_known_by_its_program(desk):
    site, profile = Site(desk), fresh(desk, "headless")
    own = ("--headless", "--password-store=basic", "--remote-debugging-port=0", f"--user-data-dir={profile}")
    pid = desk.spawn("chromium", *FLAGS, *own, site.at("second.html"))
    port = until(lambda: (file := profile / "DevToolsActivePort").exists() and file.read_text().split(), 60)[0]
    denying = profile / "policy.toml"
    denying.write_text('deny = ["Chromium"]')
    desk.fails("POLICY_DENIED", "browser", "tabs", "--cdp-url", f"localhost:{port}", "--policy", denying)
    assert until(lambda: desk("browser", "tabs", "--cdp-url", f"localhost:{port}", *PATIENT)["tabs"], 60)
    assert desk("browser", "click", "#press", *PATIENT)["effect"] == "confirmed" and site.got("press")
    desk("browser", "navigate", site.at())
    choosing = desk("browser", "click", "#upload", *PATIENT)
    assert choosing["effect"] == "confirmed" and "choose-file" in choosing["note"]
    assert desk("choose-file", denying, *PATIENT)["effect"] == "confirmed" and site.got("upload", denying.read_text())
    desk.end([pid])
    assert until(lambda: b"CDP_UNAVAILABLE" in desk.raw("browser", "tabs").stderr)
