"""Where a browser listens, and which process that is."""

import contextlib
import http.client
import ipaddress
import json
import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import psutil

from deskhand.model import Code, DeskhandError, invalid
from deskhand.model.text import quote, shorten

HOW_TO_START = "Start one: launch chromium --cdp. Or name one that has --remote-debugging-port: --cdp-url URL"
_MAX_REPLY_BYTES = 8 << 20
_HEADLESS = re.compile(r" --headless|headless[-_]shell ")


class Endpoint(NamedTuple):
    address: str
    port: int
    # For a browser that asks the person about each connection, the path of its WebSocket.
    asks_at: str = ""

    def __str__(self) -> str:
        return f"[{self.address}]:{self.port}" if ":" in self.address else f"{self.address}:{self.port}"


def unavailable(message: str) -> DeskhandError:
    return DeskhandError(Code.CDP_UNAVAILABLE, message, HOW_TO_START)


def not_devtools(endpoint: Endpoint) -> DeskhandError:
    return unavailable(f"the server at {endpoint} does not speak the DevTools protocol")


def port_in(url: str) -> int:
    """The port of a loopback URL. No name is looked up."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(f"//localhost:{url}" if url.isdigit() else url if "//" in url else f"//{url}")
        local = parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname or "").is_loopback
        if local and parts.scheme in ("", "http", "ws") and parts.port:
            return parts.port
    message = f"{quote(shorten(url, 100))} is not a port on this machine's loopback"
    raise invalid(message, "Write it as: http://127.0.0.1:9222")


def listening(pid: int) -> list[Endpoint]:
    """A process's ports on the loopback."""
    found = []
    with contextlib.suppress(psutil.Error, ValueError):
        for each in psutil.Process(pid).net_connections("tcp"):
            if each.status == psutil.CONN_LISTEN and each.laddr:
                address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(each.laddr.ip, each.laddr.ip)
                found += [Endpoint(address, each.laddr.port)] * ipaddress.ip_address(address).is_loopback
    return found


def listener(port: int, pids: Iterable[int]) -> tuple[int, Endpoint] | None:
    """Ask the OS who owns a port, so that nothing is sent to a program that the guard has not admitted."""
    return next(((pid, each) for pid in pids for each in listening(pid) if each.port == port), None)


def headless() -> list[int]:
    """The browsers that have no window on any desktop."""
    found = []
    for process in psutil.process_iter(["cmdline"]):
        # On Linux, Chromium rewrites its arguments as one string.
        command = " ".join(process.info["cmdline"] or ())
        if "--remote-debugging-port" in command and "--type=" not in command and _HEADLESS.search(command):
            found.append(process.pid)
    return found


def program(pid: int) -> str:
    try:
        return os.path.basename(psutil.Process(pid).exe()).removesuffix(".exe")
    except psutil.Error:
        raise unavailable("the browser has ended") from None


def http_get(endpoint: Endpoint, path: str, seconds: float) -> Any:
    """Blocks. Unlike urllib, this follows no redirect and uses no proxy."""
    try:
        with contextlib.closing(http.client.HTTPConnection(*endpoint[:2], timeout=seconds)) as connection:
            connection.request("GET", path)
            return json.loads(connection.getresponse().read(_MAX_REPLY_BYTES))
    except TimeoutError:
        raise DeskhandError(Code.APP_NOT_RESPONDING, "the browser does not answer", "Wait, and try again.") from None
    except (OSError, ValueError, http.client.HTTPException):
        raise unavailable(f"no DevTools server answers at {endpoint}") from None
