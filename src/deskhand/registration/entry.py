"""deskhand's own entry among a client's servers."""

import os
import sys
from pathlib import Path
from typing import Any

from deskhand.registration.clients import Client
from deskhand.registration.settings import Settings

_NAME = "deskhand"
# Many clients start a server with little more than HOME and PATH.
_SESSION_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS")


def register(
    settings: Settings, client: Client, desktop: str | None, policy: Path | None = None, *, trace: bool | None = None
) -> bool:
    """Add the entry, or bring it up to date and keep what its owner has added. False if it was right already."""
    keys: tuple[str, ...] = (client.table, _NAME)
    # OpenCode 2 keeps its servers a level deeper. It reads the older form too, so all other files get that.
    if client.joined and isinstance(deeper := settings.table(client.table).get("servers"), dict):
        keys = keys if isinstance(deeper.get("type"), str) else (client.table, "servers", _NAME)
    old = settings.table(*keys)
    entry = client.defaults | old

    earlier = _words(old.get("command" if client.joined else "args"))
    program, *arguments = _program() + (earlier[earlier.index("mcp") :] if "mcp" in earlier else ["mcp"])
    if policy:
        at = arguments.index("--policy") if "--policy" in arguments else len(arguments)
        arguments[at : at + 2] = ["--policy", str(policy)]
    if trace is not None and trace != ("--trace" in arguments):
        arguments = [*arguments, "--trace"] if trace else [each for each in arguments if each != "--trace"]
    entry |= {"command": [program, *arguments]} if client.joined else {"command": program, "args": arguments}

    variables = settings.table(*keys, client.environment)
    if home := os.environ.get("DESKHAND_HOME"):
        variables["DESKHAND_HOME"] = os.path.abspath(home)
    if desktop:
        variables["DESKHAND_DESKTOP"] = desktop
    elif os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        variables = {name: value for name, value in variables.items() if name not in _SESSION_VARIABLES}
        variables |= _login(client)
    if client.passed_on:
        listed = _words(old.get(client.passed_on))
        entry[client.passed_on] = listed + [name for name in _SESSION_VARIABLES if name not in listed]
    return settings.set(keys, entry | ({client.environment: variables} if variables else {}))


def _words(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _program() -> list[str]:
    """A full path: a client that starts from a dock lacks the shell's PATH. A link is kept, to outlast upgrades."""
    started = Path(sys.argv[0]).absolute()
    return [str(started)] if started.stem == _NAME and started.is_file() else [sys.executable, "-P", "-m", _NAME]


def _login(client: Client) -> dict[str, str]:
    """The variables that lead to this desktop. Those that the next login will change are given by reference."""
    found = {}
    for name in filter(os.environ.get, _SESSION_VARIABLES):
        if _lasts(name, os.environ[name]) or not (client.reference or client.passed_on):
            found[name] = os.environ[name]
        elif client.reference:
            found[name] = client.reference % name
    return found


def _lasts(name: str, value: str) -> bool:
    if name == "XAUTHORITY":
        return Path(value).name in (".Xauthority", "Xauthority")
    return name != "DBUS_SESSION_BUS_ADDRESS" or value == f"unix:path={os.environ.get('XDG_RUNTIME_DIR')}/bus"
