"""Whether a change is taken for an action's answer, on a clock that the test turns."""

from types import SimpleNamespace

import pytest

from deskhand.engine import history, stillness
from deskhand.engine.history import History
from deskhand.engine.stillness import Attribution, Seen, Stillness
from deskhand.engine.view import View
from deskhand.model import Node, Rect, Role
from deskhand.model.changes import parts_at

LABEL, PANEL = frozenset({"label"}), frozenset({"panel children"})


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    for module in (history, stillness):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def proved_at(clock, known, began, changes, *, prompt=False, gone=()):
    """Watch an action in steps of 0.1 s. The window has been known since 0."""
    clock.now = began
    watch = Attribution(known, 1.0)
    while not watch.is_over:
        clock.now = round(clock.now + 0.1, 1)
        watch.drop_gone(lambda part: part not in gone)
        if watch.is_proved([each for each in changes if each.when == clock.now], 60, prompt=prompt):
            return clock.now
    return None


def test_a_part_that_was_long_still_proves_at_once_and_a_new_one_once_it_has_stayed(clock):
    assert proved_at(clock, Stillness(), 6, [Seen(LABEL, 0, 6.5)]) == 6.5
    assert proved_at(clock, Stillness(), 0, [Seen(LABEL, 0, 0.5)]) == 5.5
    assert proved_at(clock, Stillness(), 0, [Seen(LABEL, 0, 0.5), Seen(LABEL, 0, 4.5)]) is None


def test_a_part_that_has_gone_is_not_still(clock):
    assert proved_at(clock, Stillness(), 0, [Seen(LABEL, 0, 0.5)], gone=LABEL) is None


def test_a_part_that_came_back_was_not_still_while_it_was_away(clock):
    known = Stillness()
    known.changed_by_itself(Seen(LABEL, 0, 1))
    assert proved_at(clock, known, 14, [Seen(LABEL, 14.2, 14.5), Seen(LABEL, 14.2, 15.5)]) is None


def test_a_new_element_that_goes_on_changing_proves_nothing(clock):
    came, grew = Seen(PANEL, 0, 0.5, element="label"), Seen(LABEL, 0.5, 4.5, element="label")
    assert proved_at(clock, Stillness(), 0, [came]) == 5.5
    assert proved_at(clock, Stillness(), 0, [came, grew]) is None


def test_the_time_between_two_reads_does_not_count_as_still(clock):
    assert proved_at(clock, Stillness(), 5, [Seen(LABEL, 0, 5.5, leeway=1.5), Seen(LABEL, 0, 9.5)]) is None


def test_a_part_is_not_known_to_be_still_while_it_is_drawn_again(clock):
    assert proved_at(clock, Stillness(), 10, [Seen(PANEL, 0, 10.1, spot_drawn=9)], prompt=True) == 13.1
    assert proved_at(clock, Stillness(), 10, [Seen(PANEL, 0, 10.5, window_drawn=9)]) == 15.5
    assert proved_at(clock, Stillness(), 10, [Seen(PANEL, 0, 10.1, window_drawn=9)], prompt=True) == 10.1


def test_an_event_counts_for_the_runs_of_text_in_its_element():
    line = Node("line", Role.GROUP, children=(Node("line~0", Role.TEXT, "Online"), Node("ok", Role.BUTTON, "OK")))
    assert parts_at(line, "line") == {"line", "line children", "line~0"}


def test_a_ticking_run_of_text_that_one_read_misses_was_not_still(clock):
    def view(*texts):
        line = Node("line", Role.GROUP, children=tuple(Node("line~0", Role.TEXT, text) for text in texts))
        tree = Node("window", Role.WINDOW, children=(line,))
        return View(SimpleNamespace(bounds=Rect(0, 0, 100, 100)), [], tree, tree)

    known = History()
    for clock.now in range(10):
        known.acted(view(f"{clock.now} files"))
    clock.now = 9.1
    [(_, gone)] = known.advance(view())
    assert proved_at(clock, known.stillness, 9, [gone, gone._replace(when=10.5)], prompt=True) is None


def test_the_shorter_span_is_only_for_a_part_that_has_always_changed_with_the_input(clock):
    assert proved_at(clock, Stillness(), 4, [Seen(LABEL, 0, 4.1)], prompt=True) == 4.1
    known = Stillness()
    known.changed_in_action(Seen(LABEL, 0, 0.1))
    assert proved_at(clock, known, 4, [Seen(LABEL, 0, 4.1), Seen(LABEL, 0, 8.1)], prompt=True) is None


@pytest.mark.parametrize("shows_at_first", [False, True])
@pytest.mark.parametrize(("events", "proved"), [([], 10.1), ([(8.0, "notice"), (9.0, "notice")], 13.1)])
def test_a_notice_that_blinked_between_two_reads_was_not_still(clock, shows_at_first, events, proved):
    def view(shows):
        tree = Node("window", Role.WINDOW, children=(Node("ok", Role.BUTTON), *[Node("notice", Role.TEXT)] * shows))
        return View(SimpleNamespace(bounds=Rect(0, 0, 100, 100)), [], tree, tree)

    known = History()
    known.idled(view(shows_at_first), lambda since: [])
    clock.now = 10
    known.idled(view(shows_at_first), lambda since: events)
    clock.now = 10.1
    changes = [seen for _, seen in known.advance(view(not shows_at_first))]
    assert proved_at(clock, known.stillness, 10, changes, prompt=True) == proved
