"""A page with the parts of editors, grids and diagrams, judged by what its server gets."""

import pytest

from tests.support.forms import serve
from tests.support.web_pages import Page, launch

pytestmark = pytest.mark.slow
FADING = """<div role=checkbox aria-checked=false aria-label=Lamp onclick="fade(this, 40)">Lamp</div>
<span contenteditable aria-label=Note style="display: inline-block; min-width: 99px"
  oninput="document.title = this.textContent"></span><script>
  const fade = (box, left) => left ? requestAnimationFrame(() => fade(box, left - 1)) : box.ariaChecked = true;
</script>"""
STEPS = [
    (("type", 'textfield "Body"', "Dear Ann\nHello"), "body", "Dear Ann\nHello"),
    (("menu", "File > New > Sketch"), "new", "Sketch"),
    (("click", 'button "Rename"'), "renamed", True),
    (("check", 'treeitem "Joiners"'), "team", True),
    (("click", 'hint="filter"'), "filter", True),
    (("select", 'cell "Open"', "Sold"), "state", "Sold"),
    (("double-click", 'button "Sand"'), "step", "Sanded"),
    (("set-value", 'textfield "Tags"', "oak"), "tag", "oak"),
    (("type", 'textfield "Woods"', "ash,elm,"), "wood", "elm"),
    (("set-value", '"Town"', "Leeds"), "town", "Leeds"),
]


@pytest.mark.parametrize("route", ["chromium tab", "firefox tab"])
def test_each_part_takes_the_usual_command(desk, route):
    page = Page(desk, route, "workshop", 'textfield "Body"')
    shown = page("snapshot")["text"]
    assert "flourish" not in shown and "Unused" not in shown
    for words, event, value in STEPS:
        assert page(*words)["effect"] == "confirmed", words
        assert page.got(event, value), (words, page.last(event))
    assert not page.all("subject")
    desk.fails("ACTION_FAILED", "set-value", 'textfield "Code"', "x1")  # shown after the field, as an error is
    desk.fails("ACTION_FAILED", "type", 'textfield "Woods"', "yew,pine,")  # the page drops the second

    assert page("set-value", 'combobox "From"', "2031-04-28")["effect"] == "unconfirmed"
    assert page("set-value", 'combobox "To"', "2031-06-02")["effect"] == "confirmed"
    assert page.got("range", ["2031-04-28", "2031-06-02"])

    page("snapshot", 'button "Reload"')  # the browser's own
    assert page("snapshot")["text"].startswith("tab ")


def test_a_tab_behind_takes_text_and_may_draw_late(desk):
    launch(desk, "firefox tab", serve("<title>Front</title><button>Stay</button>"))
    desk("browser", "open", serve(FADING))
    desk("set-value", 'textfield "Note"', "Dim")
    assert desk("snapshot")["text"].startswith('tab "Dim"')
    assert "browser activate" in desk("check", 'checkbox "Lamp"', "--timeout", 30_000)["note"]
    desk("browser", "activate")
    desk("wait", "--element", 'checkbox "Lamp" (checked)', "--timeout", 30_000)
