"""`make test-macos` runs these in a process of their own, since the fake takes the place of pyobjc's modules."""

import ctypes
import platform
from types import SimpleNamespace

import pytest

from tests.macos.fake import mac as fake

fake.install()

from deskhand import backends  # noqa: E402
from deskhand.backends.macos import desktop, doctor, entries, private, system_tools  # noqa: E402
from deskhand.model.geometry import Rect  # noqa: E402
from tests.macos.fake.apps import App  # noqa: E402
from tests.macos.fake.form import Form  # noqa: E402
from tests.macos.host import Host  # noqa: E402
from tests.support.forms import Log  # noqa: E402


@pytest.fixture
def mac(monkeypatch, tmp_path):
    made = fake.Mac()
    monkeypatch.setenv("DESKHAND_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(platform, "mac_ver", lambda: ("15.1", "", "arm64"))
    monkeypatch.setattr(platform, "release", lambda: "24.1.0")
    monkeypatch.setattr(private, "ctypes", SimpleNamespace(**vars(ctypes) | {"CDLL": made.library}))
    monkeypatch.setattr(entries, "FOLDERS", [str(tmp_path / "Applications")])
    monkeypatch.setattr(entries, "FINDER", tmp_path / "Finder.app")
    # Even on a Mac, no test here reaches its Keychain, its settings or its apps.
    monkeypatch.setattr(system_tools, "FOLDER", tmp_path / "bin")
    monkeypatch.setattr(system_tools, "REGISTRAR", tmp_path / "bin/lsregister")
    monkeypatch.setattr(backends, "open_backend", lambda given, private: desktop.open_desktop(given, private=False))
    monkeypatch.setattr(backends, "doctor_checks", doctor.MacDoctor)
    monkeypatch.setattr(backends, "helper", doctor.MacHelper)
    private.symbol.cache_clear()
    yield made
    made.shut_down()


@pytest.fixture
def person(mac):
    """Their app is in front, and its window covers the form's."""
    app = App(mac, "Writer")
    app.open_window("My own words", Rect(0, 30, 1000, 800)).colour = "yellow"
    mac.activate(app)
    return app


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path / "log")


@pytest.fixture
def form(mac, person, log):
    return Form(mac, log.path)


@pytest.fixture
def host(mac, tmp_path):
    made = Host(tmp_path)
    yield made
    made.close()


@pytest.fixture
def tool(mac):
    """Puts a shell script in the place of one of macOS's programs."""

    def make(name, script):
        system_tools.FOLDER.mkdir(exist_ok=True)
        (system_tools.FOLDER / name).write_text(f"#!/bin/sh\n{script}\n")
        (system_tools.FOLDER / name).chmod(0o755)

    return make
