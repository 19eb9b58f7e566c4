"""The `deskhand` command: forwards its arguments to the host, and prints the reply.

Every call pays for this module's imports, so with a host running it uses only what is built into Python.
"""

import os
import sys

from deskhand import frames, places
from deskhand.system import thin


def main() -> None:
    argv = sys.argv[1:]
    try:
        status = forward(argv)
        if status is None:
            from deskhand.fronts.cli_start import run

            status = run(argv, forward)
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:  # as under `| head`
        status = 0
    sys.exit(status)


def _desktop(argv: list[str]) -> str | None:
    named = None
    for word, following in zip(argv, [*argv[1:], None], strict=True):
        if word == "--":
            break
        if word == "--desktop" or word.startswith("--desktop="):
            named = word.partition("=")[2] or following
    return places.private_name(named)


def forward(argv: list[str]) -> int | None:
    """The exit status, or None if no host of this build took the command."""
    settings = [os.environ.get(f"DESKHAND_{name}", "") for name in ("SESSION", "FORMAT")]
    try:
        host = thin.Channel(places.host_socket(_desktop(argv or [""])), frames.SILENCE_SECONDS)
    except (OSError, ValueError):
        return None
    try:
        try:
            fields = [places.build_id(), os.getcwd(), *settings, *argv]
            host.send(frames.pack(frames.COMMAND_LINE, b"\0".join(map(os.fsencode, fields))))
        except OSError:
            return None
        return _relay(host)
    except (TimeoutError, EOFError, ConnectionResetError) as error:
        silent = isinstance(error, TimeoutError)
    finally:
        host.close()  # before the slow import below, so that a host that wakes does not act
    from deskhand.fronts.cli_start import host_lost

    return host_lost(argv, silent=silent)


def _relay(host: thin.Channel) -> int | None:
    try:
        header = host.receive(frames.HEADER)
    except ConnectionResetError:  # it ended before it had read the command
        return None
    while len(header) == frames.HEADER:
        kind, size = frames.unpack(header)
        payload = host.receive(size)
        if kind == frames.EXIT and payload:
            return payload[0]
        if kind in (frames.RUN_LOCALLY, frames.OUTDATED):
            return None
        if kind == frames.WANT_INPUT:
            content = sys.stdin.buffer.read(frames.LARGEST + 1)
            packed = frames.pack(frames.INPUT, content)
            host.send(packed if len(content) <= frames.LARGEST else packed[: frames.HEADER])
        elif kind != frames.ALIVE:
            thin.write(1 if kind == frames.STDOUT else 2, payload)
        header = host.receive(frames.HEADER)
    raise EOFError
