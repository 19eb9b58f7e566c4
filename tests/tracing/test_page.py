"""The trace's page, in a real browser."""

import re
import subprocess
from html.parser import HTMLParser

import pytest

from tests.support.forms import browser_command

TITLE = "</script><img src=x onerror=document.write('owned')><!--"
TYPED = "<marquee>&amp; </pre></h2><script>document.title='owned'</script>"


class Dom(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data if self.lasttag not in ("script", "style") else ""

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


@pytest.fixture
def page(desk, form, tmp_path):
    app = form("gtk3", TITLE)
    desk("trace", "start")
    app("type", "Name", TYPED)
    app("snapshot")
    app("check", "Paid")
    app.fails("ELEMENT_NOT_FOUND", "click", "Missing", "--timeout", 1500)
    desk("trace", "stop")
    desk("trace", "show", "-o", tmp_path / "page.html")
    return tmp_path / "page.html"


def test_markup_in_a_title_and_in_typed_text_stays_text(desk, page):
    argv = [*browser_command(desk, "chromium", page.as_uri()), "--headless", "--dump-dom", "--enable-logging=stderr"]
    done = subprocess.run(argv, env=desk.environment, capture_output=True, text=True, timeout=120)
    dom = Dom(done.stdout)
    assert f"Form_gtk3.py: {TITLE}" in dom.text
    assert f'type Name "{TYPED}"' in dom.text
    assert f'textfield "Name" value="{TYPED}"' in dom.text
    assert "3 actions2 confirmed1 failed" in dom.text
    assert [image["src"][:23] for image in dom.all("img")] == ["data:image/webp;base64,"] * 2
    assert (len(dom.all("script")), dom.all("marquee"), len(dom.all("li"))) == (2, [], 4)
    # The browser reports here an error in the script, and anything that the page's own policy had to stop.
    assert "CONSOLE" not in done.stderr


def test_a_steps_log_is_shown(desk, page):
    argv = [*browser_command(desk, "chromium", f"{page.as_uri()}#4"), "--headless", "--dump-dom"]
    done = subprocess.run(argv, env=desk.environment, capture_output=True, text=True, timeout=120)
    assert re.search(r"Log\d+ ms: waited \d+ ms for ", Dom(done.stdout).text)


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_reader_goes_through_the_steps(desk, page, browser):
    desk.launch(*browser_command(desk, browser, page.as_uri()))
    desk("click", 'button ~"Missing"', "--timeout", 60_000)
    desk("wait", "--text", "nothing matched Missing")
    desk("press", "Up")
    desk("wait", "--element", 'heading "check Paid"')
    assert not desk("find", 'button ~"snapshot"')["matches"]
    desk("check", 'checkbox "Show reads"')
    desk("click", 'button ~"snapshot"')
    desk("wait", "--element", 'heading "snapshot"')
    desk("click", 'button "Play"')
    desk("wait", "--text", "nothing matched Missing")
