"""Selecting text by its words. What a copy or an edit then does is the judge."""

import pytest

from tests.support.desk import until
from tests.support.forms import browser_command, fresh

pytestmark = pytest.mark.slow

PAGE = f"""<!doctype html><meta charset=utf-8><title>Words</title><input aria-label=Search autofocus>
<p>Plain words, some <b>bold ones</b> and <a href=#x>a link</a> after them.</p><p>The second paragraph.</p>
{"<p>Filler</p>" * 80}<p>It’s the far end.</p>"""


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_pages_text_is_selected_with_no_wait_for_a_focus(desk, browser):
    page = fresh(desk, "page") / "words.html"
    page.write_text(PAGE)
    desk.launch(*browser_command(desk, browser, page.as_uri()))
    desk("wait", "--element", 'link "a link"', "--timeout", 60_000)
    for words, wanted in [
        (['text "The second paragraph."', "--start", 4, "--end", 10], "second"),
        (["--text", "bold ones and a link after"], "bold ones and a link after"),
        (["--text", "it's the FAR end"], "It’s the far end"),
    ]:
        done = desk("select-text", *words, "--verbose")
        assert done["effect"] == "confirmed" and not any("for the focus" in line for line in done["log"])
        desk("press", "ctrl+c")
        assert until(lambda wanted=wanted: desk("clipboard-get")["text"] == wanted)


def test_words_in_a_long_field_are_selected_only_if_it_is_clear_which(desk):
    file = fresh(desk, "notes") / "long.txt"
    lines = [f"line {number} of the text" for number in range(2000)]
    file.write_text("\n".join([*lines, "tea and tea"]))
    desk.launch("mousepad", file)
    assert "2 times" in desk.fails("AMBIGUOUS_TARGET", "select-text", "--text", "tea").message
    desk.fails("ELEMENT_NOT_FOUND", "select-text", "--text", "coffee")
    desk.fails("INVALID_ARGS", "select-text", "--text", "tea", "--nth", 3)
    desk("select-text", "--text", "tea", "--nth", 2)
    desk("type", "milk")
    desk("select-text", "--text", "and", "--end", 0)
    desk("type", "bags ")
    desk("save")
    assert file.read_text() == "\n".join([*lines, "tea bags and milk"])
    assert desk("read")["incomplete"] and desk("read", "--whole")["text"] == file.read_text()
    script = desk("run", 'len(desktop.app("mousepad").read())')
    assert script["value"] == len(file.read_text()) and "more lines" in script["output"]
