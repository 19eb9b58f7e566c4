"""What a window's process is called, and whether Windows lets us act on it."""

import contextlib
import functools
import re
from pathlib import PureWindowsPath

import psutil

from deskhand.model import Code, DeskhandError
from deskhand.system import authenticode, tokens

# These are named after what they run, or one answer from the person would cover every such app.
_INTERPRETER = re.compile(r"(python[\d.]*|java)w?")
_SCRIPT = re.compile(r"(?:^|\0)(?:-m\0([^\0]+)|([^\0]+\.(?:pyw?|jar)))(?:\0|$)", re.IGNORECASE)
_PACKAGE = re.compile(r"\\(?:WindowsApps|SystemApps)\\([^\\_]+)_", re.IGNORECASE)


def names(pid: int) -> tuple[str, ...]:
    """The name that a person knows, and then the others."""
    try:
        return _names(psutil.Process(pid))
    except psutil.Error:
        return ("unknown",)


@functools.lru_cache(512)  # a `Process` is equal only to one with the same pid and start time
def _names(process: psutil.Process) -> tuple[str, ...]:
    program = PureWindowsPath(process.name()).stem
    with contextlib.suppress(psutil.Error, OSError):
        if _INTERPRETER.fullmatch(program.lower()) and (found := _SCRIPT.search("\0".join(process.cmdline()[1:]))):
            return (found[1].partition(".")[0] if found[1] else PureWindowsPath(found[2]).stem, program)
        (description,) = authenticode.described(process.exe(), "FileDescription")
        package = _PACKAGE.search(process.exe())
        known = (description.removesuffix(".exe"), program, package[1] if package else "")
        return tuple(dict.fromkeys(filter(None, known)))
    return (program,)


def require_reach(pid: int, name: str) -> None:
    """Windows drops input to a process of higher integrity, and reports success."""
    try:
        higher = tokens.integrity(pid) > tokens.integrity()
    except PermissionError:
        higher = True
    except OSError:  # it has ended
        return
    if higher and not tokens.has_ui_access():
        raise DeskhandError(
            Code.PERM_DENIED,
            f"{name} runs as an administrator, and Windows keeps deskhand out of it",
            "Ask the person to start it without elevation, or to run deskhand from an elevated terminal.",
        )
