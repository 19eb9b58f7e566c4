"""The programs that copy, paste and show a password, and a confirm_cmd that tells what it was asked."""

import json
import sys

from tests.support.desk import APPS, SYSTEM_PYTHON
from tests.support.forms import BROWSERS, Form, Log, browser_command, fresh, serve

PASSWORD = "hunter2 WOMBAT"
_DECIDER = """import json, pathlib, sys
folder = pathlib.Path(sys.argv[1])
with open(folder / "log", "a") as log:
    print(json.dumps(["kind", json.load(sys.stdin)["kind"]]), file=log)
sys.exit(not (folder / "yes").exists())
"""


class Clips(Form):
    def __init__(self, desk, toolkit="gtk3", *options):
        Log.__init__(self, fresh(desk, toolkit) / "log")
        self.desk = desk
        if toolkit in BROWSERS:
            command = browser_command(desk, toolkit, serve((APPS / "clips.html").read_text(), self.path))
        else:
            command = [SYSTEM_PYTHON, APPS / f"clips_{toolkit}.py", self.path]
        if "--cdp" in options:  # which brings a profile of its own
            command = [word for word in command if not str(word).startswith("--user-data-dir")]
        launched = desk.launch(*command, options=options)
        self.pid, self.window = launched["pid"], launched["window"]["id"]
        self("wait", "--element", 'button "Fill"', "--timeout", 60_000)


class Decider(Log):
    """Refuses every sensitive action until it is told to `agree`. No app is asked about."""

    def __init__(self, screen, more=""):
        super().__init__(fresh(screen, "decider") / "log")
        argv = [sys.executable, "-S", "-c", _DECIDER, str(self.path.parent)]
        screen.set_policy(f'approval = "allow-all"\nconfirm_cmd = {json.dumps(argv)}\n{more}')

    def agree(self):
        self.path.with_name("yes").touch()

    def asked(self):
        """The kinds since the last time."""
        kinds = self.all("kind")
        self.forget()
        return kinds
