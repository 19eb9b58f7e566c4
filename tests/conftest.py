import os
import shutil
import signal
import subprocess
import tempfile

import hypothesis
import pytest

from tests.support.desk import APPS
from tests.support.forms import Form
from tests.support.platforms import PLATFORMS, make_desk

# A shell's background job ignores interrupts, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=80)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--platform", choices=list(PLATFORMS), default="x11", help="the desktop that tests run on")


@pytest.fixture(scope="session")
def platform(request):
    return request.config.getoption("--platform")


@pytest.fixture(scope="session", autouse=True)
def own_home():
    """Keeps every test away from the desktop, the hosts and the files of whoever runs it."""
    home = tempfile.mkdtemp(prefix="deskhand-tests-", dir="/tmp")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("DESKHAND_", "DBUS_", "AT_SPI_")) or name in (
                "DISPLAY",
                "WAYLAND_DISPLAY",
                "XAUTHORITY",
            ):
                patch.delenv(name)
        patch.setenv("DESKHAND_HOME", home)
        yield home
    shutil.rmtree(home, ignore_errors=True)


@pytest.fixture(scope="session")
def shared_desk(own_home, platform):
    desk = make_desk(platform, "shared")
    if desk.private:
        # Mousepad takes its own save for another program's if it comes about half a second after the last one.
        desk.tool("gsettings", "set", "org.xfce.mousepad.preferences.file", "monitor-changes", "false", check=True)
    yield desk
    desk.stop()


@pytest.fixture
def desk(shared_desk, request):
    """A private desktop, with a session of this test's own. The apps that the test starts end with it."""
    earlier = list(shared_desk.pids)
    shared_desk.session = f"test-{abs(hash(request.node.nodeid))}"
    yield shared_desk
    # A launch that failed has told no pid, and its app would spoil every later test.
    strays = [window["pid"] for window in shared_desk("list-windows")["windows"]]
    shared_desk.end([pid for pid in {*shared_desk.pids, *strays} if pid not in earlier])
    if shared_desk.private:
        shared_desk.clear_selections()


@pytest.fixture
def new_desk(own_home, platform):
    """Makes desktops for a test that changes or ends one."""
    made = []

    def make(size="1280x800"):
        made.append(make_desk(platform, f"own{len(made)}", size))
        return made[-1]

    yield make
    for desk in made:
        desk.stop()


@pytest.fixture
def form(desk):
    return lambda toolkit="gtk3", *arguments, **options: Form(desk, toolkit, *arguments, **options)


@pytest.fixture
def person(desk):
    """Covers the whole screen with a focused window. Call it once the apps are up."""
    return desk.person


@pytest.fixture(scope="session")
def swing(tmp_path_factory):
    """The class path of the Swing programs."""
    folder = tmp_path_factory.mktemp("swing")
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-d", folder, *APPS.glob("*.java")], check=True)
    return folder
