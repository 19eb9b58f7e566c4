"""What someone who is not root is told when system packages are missing. Stand-ins keep apt from this machine."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from deskhand.backends.linux.doctor import LinuxDoctor

SCRIPT = Path(__file__).parents[2] / "scripts/install-packages.sh"


@pytest.fixture
def program(tmp_path):
    def write(name, code):
        (tmp_path / name).write_text(f"#!/bin/sh\n{code}\n")
        (tmp_path / name).chmod(0o755)

    for name in ("cat", "sed", "xargs", "echo", "grep", "env"):
        (tmp_path / name).symlink_to(shutil.which(name))
    write("id", "echo 1000")
    write("dpkg-query", "exit 1")
    write("apt-get", f'echo "$@" >> {tmp_path}/asked; [ "$1" != update ]')
    write("apt-cache", '[ "${LC_ALL-}" = C ] && echo "Candidate: 1.0" || echo "Installationskandidat: 1.0"')
    return write


def install(folder):
    return subprocess.run(
        ["/bin/sh", SCRIPT, "-"], input="xvfb\n", env={"PATH": folder}, capture_output=True, text=True
    )


@pytest.mark.parametrize("has_sudo", [False, True])
def test_without_the_right_the_script_gives_the_command_for_an_administrator(program, tmp_path, has_sudo):
    if has_sudo:
        program("sudo", "exit 1")
    done = install(tmp_path)
    assert done.returncode == 1 and done.stderr.endswith("apt-get install --no-install-recommends xvfb\n")
    assert not (tmp_path / "asked").exists()


def test_the_script_installs_in_any_language_and_though_a_source_fails_to_update(program, tmp_path):
    program("sudo", '"$@"')
    assert install(tmp_path).returncode == 0
    assert (tmp_path / "asked").read_text().endswith("--no-install-recommends xvfb\n")


def test_setup_offers_to_install_only_where_there_is_sudo(program, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "getuid", lambda: 1000)
    finding = LinuxDoctor().installed(private=True)
    assert finding.remedy is None and finding.fix.startswith("As root: apt-get install xvfb")
    program("sudo", "exit 1")
    assert LinuxDoctor().installed(private=True).remedy
