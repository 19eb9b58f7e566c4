"""Folders, connections and processes on each operating system.

`thin` is the part that the CLI needs on every call, so it uses next to no imports. The rest is in `current`.
"""

import sys

if sys.platform == "win32":
    from deskhand.system import thin_windows as thin
else:
    from deskhand.system import thin_posix as thin

__all__ = ["thin"]
