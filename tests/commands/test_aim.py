"""No action lands on another element than the one that was named."""

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import BROWSERS, NATIVE, Log, browser_command, fresh, serve

BRIEFLY = ("--timeout", 1000)


@pytest.fixture(params=BROWSERS)
def page(desk, request):
    log = Log(fresh(desk, "covers") / "log")
    desk.launch(*browser_command(desk, request.param, serve((APPS / "covers.html").read_text(), log.path)))
    desk("wait", "--element", 'button "Free"', "--timeout", 60_000)
    return log


@pytest.mark.slow
def test_what_is_covered_is_refused(desk, page):
    assert "Please wait" in desk.fails("ACTION_FAILED", "click", 'button "Pay"', *BRIEFLY).message
    for action in (
        ("click", 'button "Order"'),
        ("click", 'button "Order"', "--raw"),
        ("perform-action", 'button "Order"', "press"),
        ("check", 'checkbox "Gift"'),
        ("check", 'checkbox "Terms"'),
        ("select", 'combobox "Size"', "Large"),
        ("menu", "--context", 'button "Order"', "Back"),
        ("menu", "Order > Now"),
        ("drag", 'button "Order"', 'button "Free"'),
        ("drag", 'button "Free"', 'button "Order"'),
    ):
        assert "is covered by" in desk.fails("ACTION_FAILED", *action, *BRIEFLY).message, action
    desk("click", 'button "Free"')
    assert page.got("click", "Free")
    assert page.all("click") == ["Free"] and not page.all("Size")

    # The layer comes over the very element that was hit last, and goes by itself.
    desk("click", 'button "Load"')
    desk("click", 'button "Load"', "--timeout", 20_000)
    assert page.got("click", "Load")
    assert page.all("click") == ["Free", "Load", "loaded", "Load"]


@pytest.mark.slow
def test_what_can_be_reached_is_hit(desk, page):
    for name in ("Half", "Through", "Long", "Framed", "Black", "Icon", "More", "Low"):
        desk("click", "a long link" if name == "Long" else name, "--raw")
        assert page.got("click", name)
    desk("scroll", "document", "--direction", "up", "--amount", 10)
    for name in ("Unseen", "Behind"):
        desk("check", f'checkbox ~"{name}"')
        assert page.got(name)
    desk("click", 'textfield "Email"')
    assert page.got("click", "Email")

    desk("hover", 'button "Trim"')
    desk("click", 'button "Merge"')
    assert page.got("click", "Merge")


@pytest.mark.slow
def test_a_page_is_listed_as_it_shows_and_hit_as_it_moves(desk, page):
    assert until(lambda: 'checkbox "Switch"' in desk.text("snapshot"))
    assert "Drawer" not in desk.text("snapshot")
    # This name is also a word for a role.
    desk("check", "Switch", "--require-background")
    assert page.got("Switch")

    desk("click", "Ask")
    assert until(lambda: 'button "Yes"' in desk.text("snapshot"))
    assert "is covered by" in desk.fails("ACTION_FAILED", "click", "Free", *BRIEFLY).message
    desk("click", "Yes")
    assert page.got("click", "Yes")

    # One has a button in its middle, one moves as the pointer arrives, and one is in a pane under the footer.
    for name in ("Item", "Shy", "Nested"):
        desk("click", name, "--raw", "--timeout", 10_000)
        assert page.got("click", name)


def test_a_capitalized_word_is_a_name_and_no_role(form):
    app = form("gtk3")
    for target in ("Button", "Button Press", "CHECKBOX"):
        app.fails("ELEMENT_NOT_FOUND", "click", target, "--timeout", 0)
    assert not app.all("pressed")
    for target in ('Button "Press"', "button Press"):
        app("click", target)
    assert until(lambda: len(app.all("pressed")) == 2)


def test_no_part_of_a_target_is_dropped(form):
    app = form("gtk3")
    press, outer = app.ref('button "Press"'), app.ref("window")
    app.fails("ELEMENT_NOT_FOUND", "click", f'{press} > button "None"', "--timeout", 0)
    for rest in ('button "None"', "checkbox", "#2", "None", 'button "Press" twice'):
        app.fails("INVALID_ARGS", "click", f"{press} {rest}")
    app.fails("INVALID_ARGS", "click", f"window > {press}")
    assert not app.all("pressed")
    targets = [f'{outer} > button "Press"', f"{press} button Press", app.text("find", 'button "Press"').strip()]
    for target in targets:
        app("click", target)
    assert until(lambda: len(app.all("pressed")) == len(targets))


@pytest.mark.parametrize("toolkit", NATIVE)
def test_layers_and_panes_in_native_windows(desk, toolkit):
    log = Log(fresh(desk, "layers") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "layers.py", log.path, toolkit)
    desk("click", 'button "Floating"', "--raw", *BRIEFLY)
    assert log.got("click", "Floating")
    desk("click", 'button "Wide"', "--raw", *BRIEFLY)
    assert log.got("click", "Wide")
    assert "Please wait" in desk.fails("ACTION_FAILED", "click", 'button "Pay"', *BRIEFLY).message
    assert "Pay" not in log.all("click")
    if toolkit.startswith("qt"):
        assert "Row 7" not in desk.text("snapshot")
        for name in ("Row 7", "Row 19", "Row 0"):
            desk("click", f'button "{name}"', "--raw")
            assert log.got("click", name)
