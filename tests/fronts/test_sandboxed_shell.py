"""deskhand under a seccomp filter like those of agents' shells, on a host and in a folder of the test's own."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.desk import DESKHAND

# Makes one system call fail with EPERM, and becomes the program.
SANDBOX = """
import ctypes, os, struct, sys
from deskhand.hiding.kernel import call
number = {"x86_64": {"socket": 41, "connect": 42}, "aarch64": {"socket": 198, "connect": 203}}
rules = [(0x20, 0, 0, 0), (0x15, 0, 1, number[os.uname().machine][sys.argv[1]]), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in rules))
call("prctl", 38, 1, 0, 0, 0)
call("prctl", 22, 2, struct.pack("HP", len(rules), ctypes.addressof(program)))
os.execv(sys.argv[2], sys.argv[2:])
"""  # noqa: E501


def sandboxed(refused, *argv, **options):
    done = subprocess.run([sys.executable, "-c", SANDBOX, refused, *argv], capture_output=True, timeout=60, **options)
    return json.loads(done.stdout)


def says_so(reply):
    error = reply["error"]
    return error["code"] == "PERM_DENIED" and "sandbox" in error["message"] and "MCP" in error["suggestion"]


@pytest.mark.parametrize("refused", ["socket", "connect"])
def test_a_running_host_is_not_taken_for_missing(desk, refused):
    desk("list-windows")
    host = desk("status")["pid"]
    for words in (["list-windows"], ["status"], ["exec", '{"action":"list_windows"}']):
        assert says_so(sandboxed(refused, *desk.argv("--json", *words))), words
    assert sandboxed(refused, *desk.argv("--json", "help"))["ok"] and desk("status")["pid"] == host


def test_no_desktop_or_host_is_started_inside_the_sandbox(tmp_path):
    environment = os.environ | {"DESKHAND_HOME": str(tmp_path), "DESKHAND_DESKTOP": "default"}
    assert says_so(sandboxed("connect", DESKHAND, "--json", "snapshot", env=environment))
    assert not list(tmp_path.rglob("*default*"))
