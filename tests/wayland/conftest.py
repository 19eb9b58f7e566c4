import pytest

from tests.support.platforms import PLATFORMS


def pytest_ignore_collect(collection_path, config):
    """These need a compositor: the one that they are named after, if any. Only GNOME lets a stop key be heard."""
    platform = config.getoption("--platform")
    if collection_path.name == "test_stop_key.py" and platform != "gnome":
        return True
    if collection_path.name == "test_x_apps.py" and platform == "labwc":  # there an X app's menu can take the keyboard
        return True
    return platform == "x11" or collection_path.stem.removeprefix("test_") in PLATFORMS.keys() - {platform} or None


@pytest.fixture
def layout(desk):
    yield desk.set_layout
    desk.set_layout("us")
