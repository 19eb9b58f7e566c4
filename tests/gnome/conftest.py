from pathlib import Path

import pytest

from tests.support.desk import until
from tests.support.gnome import shell_version
from tests.support.wayland import WaylandDesk


def pytest_ignore_collect(collection_path, config):
    """These need GNOME. Each of two files says why it is not for every version."""
    if config.getoption("--platform") != "gnome":
        return True
    return collection_path.name == ("test_remembering.py" if shell_version() == 43 else "test_lock.py") or None


@pytest.fixture(autouse=True)
def unrelayed(monkeypatch):
    """These tests are of the compositor's own routes, which a relayed app would not need."""
    monkeypatch.setattr(WaylandDesk, "launches_relayed", False)


@pytest.fixture
def unasked(desk):
    """A desktop whose person has not been asked yet."""

    def forget():
        desk("stop")
        desk.token.unlink(missing_ok=True)
        desk.wish = None
        assert until(lambda: not desk.dialog() and not desk.is_shared())
        desk.wish, desk.dialogs = "share", 0

    desk.token = Path(desk.environment["DESKHAND_HOME"], "state/portal.json")
    forget()
    yield desk
    forget()
