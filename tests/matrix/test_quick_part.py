import pytest

from tests.matrix.judging import run
from tests.support.marks import slow


@pytest.mark.parametrize(
    ("name", "quiet", "in_front"),
    [
        ("GTK 3", ["click", "context menu", "type", "shortcut", "scroll", "drag"], []),
        ("GTK 4", ["click", "type", "scroll"], ["shortcut", "select", "drag"]),
        ("Qt 6", ["double click", "context menu", "check", "select", "drag"], []),
        ("Tk", ["click", "type", "menu"], []),
        slow("Firefox", ["type", "select", "double click", "drag"], []),
        slow("LibreOffice", ["click", "double click"], []),
    ],
)
def test_the_app_gets_the_action_and_the_person_is_told_all_they_lost(desk, name, quiet, in_front):
    cells = run(desk, name, quiet + in_front)
    assert {action: cell.faults for action, cell in cells.items() if cell.faults} == {}
    assert [action for action, cell in cells.items() if cell.route == "foreground"] == in_front


def test_under_a_compositing_window_manager(new_desk):
    desk = new_desk()
    desk.use_compositor()
    cells = run(desk, "GTK 4", ["click", "double click", "menu"])
    assert {action: cell.faults for action, cell in cells.items() if cell.faults} == {}
