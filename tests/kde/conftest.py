from pathlib import Path

import pytest


def pytest_ignore_collect(config):
    return config.getoption("--platform") != "kde" or None


@pytest.fixture
def unasked(desk):
    """A desktop whose person has not been asked yet."""

    def forget():
        desk("stop")
        Path(desk.environment["DESKHAND_HOME"], "state/portal.json").unlink(missing_ok=True)
        desk.wish, desk.dialogs = "share", 0

    forget()
    yield desk
    forget()
