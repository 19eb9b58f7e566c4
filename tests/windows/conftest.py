import contextlib
import os

import pytest

from tests.windows.in_process import App
from tests.windows.screen import Person, Screen


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """Keeps every test away from the hosts and the files of whoever runs it."""
    home = tmp_path_factory.mktemp("hôme 世界")
    (home / "policy.toml").write_text('approval = "allow-all"\n')
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("DESKHAND_")]:
            patch.delenv(name)
        patch.setenv("DESKHAND_HOME", str(home))
        patch.setenv("ROWS", "3")
        yield home


@pytest.fixture(scope="session")
def shared_screen(own_home):
    screen = Screen(own_home)
    yield screen
    screen("stop")


@pytest.fixture
def screen(shared_screen, tmp_path):
    """The person's desktop through the real command line. The apps that the test starts end with it."""
    shared_screen.home, shared_screen.session = tmp_path, tmp_path.name
    yield shared_screen
    shared_screen.end(list(shared_screen.pids))


@pytest.fixture
def app(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda **behaviour: App(tmp_path / "log", stack, **behaviour)


@pytest.fixture
def person():
    """Call it, and the person's Notepad, which is a process of its own, covers the form and has the keyboard."""
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(Person.at_work())
