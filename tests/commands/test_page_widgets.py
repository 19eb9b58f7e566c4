"""Controls that a page builds for itself, as widget libraries do. The page tells what it was given."""

import pytest

from tests.support.desk import APPS
from tests.support.forms import BROWSERS, Log, browser_command, fresh, serve

pytestmark = pytest.mark.slow
STEPS = [
    (("type", 'textfield "Story"', "Day one"), "story", "Day one"),
    (("type", 'textfield "Card"', "424242"), "card", "424242"),
    (("type", 'textfield "Code"', "481"), "code", "481"),
    (("set-value", 'slider "Price"', "250"), "price", 250),
    (("set-value", 'slider "Price"', "30"), "price", 30),
    (("select", '"Sort by"', "Rating"), "sort", "Rating"),
    (("select", 'combobox "Guests"', "Wren"), "guest", "Wren"),
    (("check", 'checkbox "Express"'), "express", True),
    (("expand", 'treeitem "Finance"'), "folder", True),
    (("double-click", '"Sweep"'), "chore", True),
    (("menu", "Rename", "--context", '"Draft"'), "action", "Rename"),
]


@pytest.mark.parametrize("browser", BROWSERS)
def test_each_takes_the_usual_command(desk, browser):
    page = Log(fresh(desk, "widgets") / "log")
    desk.launch(*browser_command(desk, browser, serve((APPS / "widgets.html").read_text(), page.path)))
    desk("wait", "--element", '"Draft"', "--timeout", 60_000)
    for words, event, value in STEPS:
        desk(*words)
        assert page.got(event, value), (words, page.last(event))
