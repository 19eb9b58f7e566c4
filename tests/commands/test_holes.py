"""Windows whose tree gives only a part of what they show."""

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Log, browser_command, fresh, serve

pytestmark = pytest.mark.slow
# Loading the models takes many seconds on a busy machine.
PATIENCE = ("--timeout", 60_000)


@pytest.fixture
def half(desk):
    log = Log(fresh(desk, "half") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "half_gtk3.py", log.path)
    return log


def test_a_large_area_is_marked_and_read_once_it_shows_something(desk, half):
    assert "canvas" not in desk.text("snapshot")
    desk("click", "Show places")
    shown = desk.text("snapshot")
    assert "canvas" in shown and 'text "Lighthouse"' in shown and shown.count("Plain label") == 1
    assert "Lighthouse" in desk("read")["text"]
    done = desk("click", "Lighthouse")
    assert half.got("pressed", "Lighthouse")
    assert done["effect"] == "confirmed" and '"Sailing to Lighthouse"' in done["changes"]
    (canvas,) = desk("find", "canvas")["matches"]
    assert desk("click", canvas["ref"])["route"] == "background"


def test_a_name_in_a_hole_is_found_with_no_snapshot_first(desk, half):
    desk("click", "Show places")
    desk("click", "Harbour", *PATIENCE)
    assert half.got("pressed", "Harbour")
    desk("wait", "--text", "Sailing to Harbour", *PATIENCE)


def test_a_small_drawn_label_is_found_and_leaves_ocr_off(desk, half):
    before = desk.text("snapshot")
    assert "@o" not in desk("click", "Options", *PATIENCE)["changes"]
    assert half.got("pressed", "Options")
    assert desk.text("snapshot") == before


def test_a_miss_leaves_ocr_off_and_repeats_nothing_of_the_tree(desk, half):
    desk("click", "Show places")
    assert 'text "Lighthouse"' in desk.fails("ELEMENT_NOT_FOUND", "click", "Lighthorse", "--timeout", 0).message
    assert desk.fails("ELEMENT_NOT_FOUND", "click", "Plain", "--timeout", 0).message.count("Plain label") == 1
    # A field's value is no name, and neither are its pixels.
    assert "@o" not in desk.fails("ELEMENT_NOT_FOUND", "click", "Field words", "--timeout", 0).message
    assert "@o" not in desk("set-value", "textfield", "Other words")["changes"]
    assert not half.all("pressed")


def test_words_on_a_canvas_are_selected_and_typed_over(desk):
    log = Log(fresh(desk, "canvas") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "canvas_text_gtk3.py", log.path)
    desk.fails("AMBIGUOUS_TARGET", "select-text", "--text", "ferry", *PATIENCE)
    assert '"noon."' in desk.fails("ACTION_NOT_SUPPORTED", "select-text", "--text", "noon").message
    assert '~"harbour"' in desk.fails("ELEMENT_NOT_FOUND", "double-click", "harbour", "--timeout", 0).suggestion
    assert desk("select-text", "--text", "ferry comes", *PATIENCE)["effect"] == "unconfirmed"
    desk("type", "boat sails")
    assert log.got("text", "The ferry leaves the harbour at noon.\nAnother boat sails back later.")


def test_a_page_hides_a_part_from_its_tree_and_a_plain_one_is_not_read(desk):
    log = Log(fresh(desk, "page") / "log")
    page = """<body style="font: 18px sans-serif; background: linear-gradient(white, silver); height: 95vh">
        <button onclick="drawn.hidden = false">Open</button>
        <div style="position: absolute; inset: 90px; border: 1px dashed; border-radius: 20px; z-index: -1"></div>
        <div id=drawn hidden aria-hidden=true style="margin: 150px">
        <p onclick="fetch('/', {method: 'POST', body: '[&quot;took&quot;, true]'})">Take the ferry</p></div>"""
    desk.launch(*browser_command(desk, "chromium", serve(page, log.path)))
    desk("wait", "--element", 'button "Open"', *PATIENCE)
    assert "canvas" not in desk.text("snapshot")
    desk("click", 'button "Open"')
    assert until(lambda: 'text "Take the ferry"' in desk.text("snapshot"), 60)
    desk("click", "Take the ferry")
    assert log.got("took")
