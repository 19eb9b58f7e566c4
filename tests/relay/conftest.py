from tests.support.platforms import desk_class


def pytest_ignore_collect(collection_path, config):
    """Real apps need a compositor on which they are launched through the relay."""
    desk = desk_class(config.getoption("--platform"))
    return (collection_path.name == "test_apps.py" and not (hasattr(desk, "relays") and desk.has_background)) or None
