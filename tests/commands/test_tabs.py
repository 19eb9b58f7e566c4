"""The ordinary commands in a tab that does not show. The pages and their server are the judges."""

import json
from pathlib import Path

import pytest
from PIL import Image

from tests.support.desk import until
from tests.support.forms import fresh
from tests.support.marks import slow
from tests.support.site import Site

PATIENT = ("--timeout", 60_000)


@pytest.fixture(scope="module", params=["chromium", slow("firefox")])
def browser(shared_desk, request):
    site = Site(shared_desk)
    launched = site.launch(shared_desk, browser=request.param)
    yield site, request.param
    shared_desk.end([launched["pid"]])


class Tab:
    def __init__(self, desk, site, browser):
        self.desk, self.site, self.in_chromium = desk, site, browser == "chromium"
        self.id = "t-" + self("browser", "open", site.at())["target_id"][:8]

    def __call__(self, *words):
        return self.desk(*words, *PATIENT)

    def quietly(self, *words):
        return self(*words, "--require-background")

    def policy(self, pattern):
        path = fresh(self.desk, "policy") / "policy.toml"
        path.write_text(f"browser.blocked_urls = {json.dumps([pattern])}")
        return "--policy", path


@pytest.fixture
def tab(browser, desk):
    browser[0].forget()
    tab = Tab(desk, *browser)
    yield tab
    windows = desk("list-windows")["windows"]
    assert [each["title"].split()[0] for each in windows if each["kind"] == "normal"] == ["Second"]
    if any(each["id"] == tab.id for each in windows):
        tab("browser", "close", "--target-id", tab.id)


def test_refs_css_keys_and_files_in_a_tab_behind(tab, desk):
    site, folder = tab.site, fresh(desk, "files")
    shown = tab("snapshot")
    assert shown["window"] == tab.id and "h0rse" not in json.dumps(shown) and "Hidden" not in shown["text"]
    assert 'text "Added 1"' in tab.quietly("click", tab("find", 'button "Add"')["matches"][0]["ref"])["changes"]
    tab.quietly("type", "css=#name", "Zoë")
    tab.quietly("press", "BackSpace shift+e Return")
    assert site.got("submit", "ZoE") and site.all("add") == [True]
    (folder / "note.txt").write_text("sent up")
    assert "choose-file" in tab.quietly("click", 'button "Choose file"')["note"]
    assert tab.quietly("choose-file", folder / "note.txt")["effect"] == "confirmed"
    assert site.got("upload", "sent up")
    assert "The second page" in Path(tab.quietly("click", 'link "File"')["download"]).read_text()


@pytest.mark.slow
def test_the_wheel_and_pictures(tab, desk):
    tab(
        "browser",
        "eval",
        "document.body.insertAdjacentHTML('beforeend', '<p style=\"background: red; height: 60px\">')",
    )
    assert tab.quietly("scroll", "document")["scrolled"] and tab("browser", "eval", "scrollY")["value"] > 0
    tab("scroll-to", 'heading "Orders"')
    add = tab("get", 'button "Add"', "--property", "center")["value"]
    with Image.open(tab("screenshot")["path"]) as picture:
        height = picture.height
    tab.quietly("click", f"{add['x']},{add['y']}")
    assert tab.site.got("add")
    with Image.open(tab("screenshot", "--full-page", "--max-width", 0)["path"]) as picture:
        assert picture.height > 2 * height and picture.convert("RGB").getpixel((100, picture.height - 40)) == (
            255,
            0,
            0,
        )
    assert "Orders" in desk.tool("pdftotext", tab("browser", "pdf")["path"], "-")


@pytest.mark.slow
def test_history_errors_and_closing(tab, desk):
    site = tab.site
    tab("click", 'link "the second page"')
    desk.fails("ACTION_FAILED", "browser", "forward", *PATIENT)
    assert tab("browser", "back")["title"] == "Shop & Co"
    desk.fails("BLOCKED_URL", "click", 'link "Moved"', *tab.policy("blocked.test"), *PATIENT)
    assert site.asked("/moved") and not site.asked("blocked.test")
    if tab.in_chromium:  # Firefox does not say which page that is
        desk.fails("BLOCKED_URL", "browser", "forward", *tab.policy("127.0.0.1/second.html"), *PATIENT)
    assert 'button "Press"' in tab("browser", "forward")["changes"]
    tab("click", 'button "Press"')
    assert 'button "Press"' in tab("browser", "reload")["changes"]
    tab("browser", "eval", "console.error('It broke'); setTimeout(() => missing()); await fetch('/none'); 0")

    said = ("It broke", "ReferenceError", site.at("none"))
    assert until(lambda: (text := json.dumps(tab("browser", "errors"))) and all(each in text for each in said))
    assert tab("browser", "close")["effect"] == "confirmed"
    desk.fails("WINDOW_NOT_FOUND", "click", 'button "Press"', *PATIENT)
    assert site.all("press") == [True]


@pytest.mark.slow
def test_a_blocked_frame_is_neither_read_nor_seen_nor_reached(tab, desk):
    policy = tab.policy("other.test")
    tab("type", "css=#far-field", "a")
    box = tab("get", "css=#far-field", "--property", "center")["value"]
    shown = tab("snapshot", "--all", *policy)["text"]
    assert "The near frame" in shown and "far" not in shown
    with Image.open(tab("screenshot", *policy)["path"]) as picture:
        assert max(picture.convert("RGB").getpixel((box["x"], box["y"] + 20))) < 120
    for words in (["click", f"{box['x']},{box['y']}"], ["type", "b"], ["press", "b"], ["browser", "pdf"]):
        desk.fails("BLOCKED_URL", *words, *policy, *PATIENT)
    desk.fails("POLICY_DENIED", "screenshot", "--full-page", *policy, *PATIENT)
    assert tab.site.all("far-field") == ["a"]


@pytest.mark.slow
def test_a_prompt_is_filled_in_and_nothing_behind_it_is_reached(tab, desk):
    assert 'textfield value="Bo"' in tab("click", 'button "Prompt"')["changes"]
    desk.fails("ACTION_FAILED", "click", 'button "Add"', *PATIENT)
    tab("set-value", "dialog > textfield", "Ada")
    assert tab("click", "OK")["effect"] == "confirmed"
    assert tab.site.got("prompt", "Ada") and not tab.site.all("add")
