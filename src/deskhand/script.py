"""A script's built-in names, so that it runs as ordinary Python too.

from deskhand.script import desktop, help, sleep
"""

import time

from deskhand.fronts.library.blocking import Desktop
from deskhand.registry.help import for_scripts

__all__ = ["desktop", "help", "sleep"]

desktop = Desktop()


def sleep(ms: float) -> None:
    """Wait for some milliseconds."""
    time.sleep(ms / 1000)


def help(topic: str = "") -> None:
    """Explain a method or a topic."""
    print(for_scripts(topic))
