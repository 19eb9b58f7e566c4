"""Starting a program that cannot reach the hidden files."""

import contextlib
import json
import marshal
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from deskhand.hiding import paths, programs

# In the order in which they are tried.
METHODS = ("namespace", "landlock")
# Holds a private desktop's `Hiding` in its environment. Its apps do not get it.
VARIABLE = "DESKHAND_HIDING"
_WRAPPER = "import sys; sys.path.append({!r}); from deskhand.hiding.wrapper import main; main({})"

Popen = Callable[..., "subprocess.Popen[bytes]"]


class Unavailable(OSError):
    """The system does not allow this method."""


@dataclass(frozen=True, slots=True)
class Hiding:
    # None if nothing is hidden, and then `reason` says why.
    method: str | None
    homes: list[str]
    # What stays open, even inside a hidden folder.
    writable: list[str]
    reason: str = ""

    @classmethod
    def of(cls, environment: Mapping[str, str]) -> "Hiding":
        if VARIABLE not in environment:
            return cls(None, [], [], "an earlier version of deskhand started this desktop")
        return cls(**json.loads(environment[VARIABLE]))

    def as_environment(self) -> dict[str, str]:
        return {VARIABLE: json.dumps(asdict(self))}

    def hides(self, real: Path) -> bool:
        if not self.method or any(map(real.is_relative_to, self.writable)):
            return False
        names = [real.relative_to(home).parts[0] for home in self.homes if Path(home) in real.parents]
        return any(map(paths.is_hidden_name, names)) or any(map(real.is_relative_to, paths.hidden(self.homes)))

    def can_create_in(self, folder: Path) -> bool:
        return self.method != "landlock" or not any(Path(home).is_relative_to(folder) for home in self.homes)

    def popen(self, argv: Sequence[str], *, env: Mapping[str, str], **options: Any) -> "subprocess.Popen[bytes]":
        """As `subprocess.Popen`. If the hiding fails, the program does not start."""
        if not self.method:
            return subprocess.Popen(argv, env=env, **options)
        # An AppImage would mount itself through a set-user-ID helper.
        env = {"APPIMAGE_EXTRACT_AND_RUN": "1", **env}
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("rb") as stream:
            with theirs:
                code = _WRAPPER.format(str(Path(__file__).parents[2]), theirs.fileno())
                options["pass_fds"] = [*options.get("pass_fds", ()), theirs.fileno()]
                process = subprocess.Popen([sys.executable, "-I", "-S", "-c", code], env={}, **options)
            program = shutil.which(argv[0], path=env.get("PATH")) or argv[0]
            readable = programs.needed(os.path.join(options.get("cwd", "/"), program), env, self.homes)
            ours.sendall(marshal.dumps((self.method, (self.homes, readable, self.writable), list(argv), dict(env))))
            ours.shutdown(socket.SHUT_WR)
            failure = stream.read()
        if failure:
            process.wait()
            stage, reason = marshal.loads(failure)
            raise Unavailable(f"{self.method}: {reason}") if stage == "hiding" else OSError(reason)
        return process


def users_homes() -> list[str]:
    """$HOME, and the account's own if that is another. A service's may be /, which is nobody's HOME."""
    import pwd  # Windows has none

    homes = [os.environ.get("HOME", "")]
    with contextlib.suppress(KeyError):
        homes.append(pwd.getpwuid(os.getuid()).pw_dir)
    return sorted({os.path.realpath(home) for home in homes if os.path.isdir(home)} - {"/"})
