"""Shows one private desktop. `deskhand desktop view` starts this, and waits for its first line."""

import sys

from filelock import FileLock, Timeout

from deskhand import desktops, places
from deskhand.folders import run_folder
from deskhand.ui.application import start
from deskhand.ui.view.window import ViewWindow

desktop = desktops.require(sys.argv[1])
try:
    lock = FileLock(run_folder() / f"{places.host_key(desktop.name)}.view", timeout=0).acquire()
except Timeout:
    raise SystemExit(0) from None
application = start()
window = ViewWindow(desktop, lambda: print("shown", flush=True))
sys.exit(application.exec())
