"""Writing a file so that no reader, and no crash, finds half of it."""

import os
import shutil
import tempfile
from pathlib import Path

from deskhand.system.current import system


def write_whole(path: Path, content: bytes, *, keep_mode: bool = False) -> None:
    """Only the owner can read the result, unless `keep_mode` copies the mode of an existing file."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if keep_mode and path.exists():
            shutil.copymode(path, draft)
        system.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
