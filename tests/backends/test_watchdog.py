"""The watchdog of Windows and macOS, with a device that writes to a file."""

import subprocess
import sys

from tests.support.desk import until

DEVICE = """
class Device:
    async def key(self, key, down, held):
        with open("sent", "a") as file:
            print(key, down, file=file)
    modifier = key
"""
HOST = """
import os
from pathlib import Path
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.journal import Journal
from deskhand.backends.common.input.watchdog import Watchdog
from deskhand.model import Modifier

os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.getcwd(), os.environ.get("PYTHONPATH")]))
watchdog = Watchdog.of_journal(Path("held"), "device:Device")
watchdog.start()
held = Held(Journal.in_file(Path("held")))
held.note(Modifier.CTRL, True)
held.note("x", True)
os._exit(1)
"""


def test_what_a_dead_host_held_is_released_with_no_new_host(tmp_path):
    (tmp_path / "device.py").write_text(DEVICE)
    subprocess.run([sys.executable, "-c", HOST], cwd=tmp_path)
    assert until(lambda: not (tmp_path / "held").exists(), 60)
    assert (tmp_path / "sent").read_text().splitlines() == ["x False", "ctrl False"]
