"""When one read of a tab may stand for the next."""

from types import SimpleNamespace

from deskhand.engine.observe import spare
from deskhand.model import Node, Role

TREE = Node("page", Role.DOCUMENT)


def test_a_read_serves_once_for_its_tab_while_it_is_fresh_and_nothing_was_done(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(spare, "time", clock)

    def offered(is_wanted=True):
        kept = spare.SpareTree(is_wanted)
        kept.offer("t-1", TREE)
        return kept

    once, acted, old = offered(), offered(), offered()
    assert once.take("t-1") is TREE and once.take("t-1") is None
    assert offered().take("t-2") is None and offered(is_wanted=False).take("t-1") is None
    acted.reset()
    assert acted.take("t-1") is None
    clock.monotonic = lambda: 1
    assert old.take("t-1") is None
