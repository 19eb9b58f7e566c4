"""The pages of tests/apps/pages, each in a browser of its own."""

import re

from tests.support.desk import APPS
from tests.support.forms import BROWSERS, Log, browser_command, fresh, serve
from tests.support.site import launch_firefox

# Each browser through its accessibility tree, and then through its protocol.
ROUTES = (*BROWSERS, "chromium tab", "firefox tab")


def launch(desk, route, url):
    if route == "firefox tab":
        return launch_firefox(desk, url, "--profile", fresh(desk, "firefox"), temporary=False)
    if route in BROWSERS:
        return desk.launch(*browser_command(desk, route, url))
    program, _, *arguments = browser_command(desk, "chromium", url)  # with an empty profile
    return desk.launch(program, f"--user-data-dir={fresh(desk, 'chromium')}", *arguments)


class Page(Log):
    """The log holds what the page reports."""

    def __init__(self, desk, browser, name, ready, words=()):
        super().__init__(fresh(desk, name) / "log")
        self.desk, text = desk, (APPS / f"pages/{name}.html").read_text()
        for word, translation in dict(words).items():
            text = text.replace(word, translation)
        self.pid = launch(desk, browser, serve(text, self.path))["pid"]
        desk("wait", "--element", ready, "--timeout", 60_000)

    def __call__(self, *words):
        return self.desk(*words, "--timeout", 30_000)

    def snapshot(self, *options):
        return self("snapshot", "document", *options)["text"]

    def ref(self, line, after=""):
        """The ref of the first line that starts so, in a snapshot from a text on."""
        text = self.snapshot()
        return re.search(rf"(@e\d+) {re.escape(line)}", text[text.index(after) :])[1]
