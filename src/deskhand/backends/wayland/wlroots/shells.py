"""What the lists of windows in this folder share."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Iterable

from deskhand.model.errors import no_display
from deskhand.relay.wire import peer_of

_TIMEOUT_SECONDS = 10


def served_by(pid: int, paths: Iterable[str]) -> str | None:
    """The socket on which the compositor itself listens. Another may be that of an outer session, or a stale one."""
    for path in paths:
        with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(OSError):
            probe.connect(path)
            if peer_of(probe)[0] == pid:
                return path
    return None


@contextlib.asynccontextmanager
async def connected(path: str, request: bytes) -> AsyncIterator[asyncio.StreamReader]:
    """A connection for each request, so that one that is cancelled leaves no answer for the next."""
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            with socket.socket(socket.AF_UNIX) as connection:
                # Hyprland stands still from accepting a connection until it has the request, so nothing runs between.
                connection.settimeout(_TIMEOUT_SECONDS)
                connection.connect(path)
                connection.sendall(request)
                reader, writer = await asyncio.open_unix_connection(sock=connection.dup())
            with contextlib.closing(writer):
                yield reader
    except (OSError, asyncio.IncompleteReadError) as error:
        raise no_display("the compositor does not answer", "Try again, which reconnects.") from error


def app_names(app_id: str, *others: str | None) -> list[str]:
    """An app's name, and then its aliases. Of an id such as org.xfce.mousepad, the name is the last part."""
    short = app_id.rpartition(".")[2] if app_id.count(".") > 1 else app_id
    return list(dict.fromkeys(filter(None, [short, app_id, *others]))) or ["unknown"]
