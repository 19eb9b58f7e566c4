from pathlib import Path

import pytest

from tests.support.wayland import WaylandDesk


def pytest_ignore_collect(config):
    return config.getoption("--platform") != "kde" or None


@pytest.fixture(autouse=True)
def unrelayed(monkeypatch):
    """These tests are of KWin's own routes, which a relayed app would not need."""
    monkeypatch.setattr(WaylandDesk, "launches_relayed", False)


@pytest.fixture
def unasked(desk):
    """A desktop whose person has not been asked yet."""

    def forget(wish="share"):
        desk("stop")
        Path(desk.environment["DESKHAND_HOME"], "state/portal.json").unlink(missing_ok=True)
        desk.wish, desk.dialogs = wish, 0

    desk.forget = forget
    forget()
    yield desk
    forget()
