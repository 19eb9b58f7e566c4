"""`setup --relay` changes how the person's own desktop starts an app, so it must leave things as it found them."""

import shlex
import subprocess
import sys

import pytest

from deskhand.backends.linux import entries
from deskhand.backends.wayland.relay.entries import set_relayed

ENTRY = """[Desktop Entry]
Name=Echo
Exec=echo %U
DBusActivatable=true

[Desktop Action new]
Exec=echo new
"""


@pytest.mark.parametrize("where", ["system", "my data"])
def test_an_entry_is_changed_and_changed_back_and_works_without_deskhand(tmp_path, monkeypatch, where):
    environment = {"XDG_DATA_HOME": f"{tmp_path}/my data", "XDG_DATA_DIRS": f"{tmp_path}/system", "PATH": "/bin"}
    (original := tmp_path / where / "applications/echo.desktop").parent.mkdir(parents=True)
    original.write_text(ENTRY)
    (app,) = entries.installed(environment)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "uninstalled"))
    for _ in range(2):
        set_relayed(environment, app, relayed=True)
    assert entries.installed(environment) == [app]
    changed = entries.files(environment)["echo"].read_text()
    starter, *words = shlex.split(changed.rpartition("Exec=")[2].splitlines()[0])
    assert words == ["echo", "new"] and "DBusActivatable=false" in changed
    assert subprocess.check_output([starter, *words], env=environment) == b"new\n"
    set_relayed(environment, app, relayed=False)
    assert {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()} == {original: ENTRY}
