import pytest

from tests.support.judge import Judge
from tests.support.screen import Screen


@pytest.fixture(scope="session")
def shared_screen(own_home):
    screen = Screen("persons")
    yield screen
    screen.stop()


@pytest.fixture
def screen(shared_screen, request):
    """A person's desktop under the default policy, on which pytest has been let in."""
    earlier = list(shared_screen.pids)
    shared_screen.session = f"test-{abs(hash(request.node.nodeid))}"
    shared_screen.reset()
    yield shared_screen
    shared_screen.reset()
    shared_screen.end([pid for pid in shared_screen.pids if pid not in earlier])
    shared_screen.clear_selections()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A DESKHAND_HOME with no host, for this process and those it starts."""
    monkeypatch.setenv("DESKHAND_HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def judge(screen, tmp_path):
    judge = Judge(tmp_path)
    screen.set_policy(f'approval = "allow-all"\n{judge.line}')
    return judge
