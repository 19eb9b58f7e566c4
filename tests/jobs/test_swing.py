"""Whole jobs in a Swing program, which says what it holds when it saves."""

import pytest

from tests.support.forms import Log, fresh

pytestmark = pytest.mark.slow
PATIENCE = ("--timeout", 60_000)


@pytest.fixture
def orders(desk, swing):
    log = Log(fresh(desk, "orders") / "log")
    desk.launch("java", "-cp", swing, "Orders", log.path)
    desk("wait", "--element", 'button "Save"', *PATIENCE)
    return log


def test_fill_in_an_order(desk, orders):
    desk("set-value", "Customer", "Zoë 世界", *PATIENCE)
    desk("select", "City", "Oslo", *PATIENCE)
    desk("set-value", "Boxes", "7", *PATIENCE)
    desk("check", "Urgent", *PATIENCE)
    desk("type", "Notes", "Ring twice\nGate 4", *PATIENCE)
    desk("click", "Save", *PATIENCE)
    assert orders.got("order", "Zoë 世界|Oslo|7|true|Ring twice\nGate 4")


def test_look_up_a_part_and_choose_it_and_a_carrier(desk, orders):
    desk("click", 'tab "Stock"', "--expect", "table", *PATIENCE)
    assert desk.text("read", "table", "--rows", "50-50").splitlines()[1:] == ["Part | Count", "Part 50 | 150"]
    desk("click", "Part 50", *PATIENCE)
    desk("click", 'tab "Carrier"', *PATIENCE)
    desk("select", "list", "Sea", *PATIENCE)
    desk("click", "Save", *PATIENCE)
    assert orders.got("chosen", "49|Sea")


def test_answer_a_dialog_of_a_window_that_was_moved(desk, orders):
    desk("window", "move", 300, 200)
    desk("menu", "File > Rename", "--expect", 'button "OK"', *PATIENCE)
    desk("type", "dialog > textfield", "Spring orders", *PATIENCE)
    desk("click", 'button "OK"', *PATIENCE)
    assert orders.got("name", "Spring orders")


def test_choose_from_a_plain_tree_and_a_drawn_one_after_a_splash_screen(desk, swing):
    log = Log(fresh(desk, "catalog") / "log")
    desk.launch("java", "-cp", swing, "Catalog", log.path)
    desk("wait", "--window", "Catalog", *PATIENCE)
    desk("select", 'tree "Plain"', "Garden > Parasol", *PATIENCE)
    assert log.got("Plain", "Parasol")
    desk("select", 'tree "Drawn"', "Kitchen > Fridge", *PATIENCE)
    assert log.got("Drawn", "Fridge")


def test_frames_that_a_dialog_blocks_do_not_become_dialogs(desk, orders):
    desk("menu", "File > Manual", *PATIENCE)
    desk("wait", "--window", "Manual", *PATIENCE)
    desk("menu", "File > Rename", "--window", "Orders", *PATIENCE)
    desk("wait", "--window", "Rename", *PATIENCE)
    shown = desk.text("list-windows")
    assert 'window "Orders"' in shown and 'window "Manual"' in shown and 'dialog "Rename"' in shown
