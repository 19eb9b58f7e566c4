"""Where each client keeps its MCP servers, and in what form."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs


@dataclass(frozen=True)
class Client:
    title: str
    file: Callable[[], Path]
    # The table of servers.
    table: str = "mcpServers"
    # What an entry holds unless its owner has set it otherwise.
    defaults: dict[str, Any] = field(default_factory=dict)
    # How a value says "this variable of the client's own environment", if it can.
    reference: str | None = None
    # The key under which variables to pass on are listed by name, in place of references.
    passed_on: str | None = None
    environment: str = "env"
    # Whether `command` is a list that holds the arguments too.
    joined: bool = False
    # What else its user must do.
    note: str = ""


def _folder(variable: str, usual: str = "") -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual).absolute()


def _app_folder(name: str) -> Path:
    return platformdirs.user_config_path(name, appauthor=False, roaming=True)


def _claude_desktop() -> Path:
    """On Windows the packaged app has a copy of Roaming to itself. A file there hides the usual one from it."""
    usual = _app_folder("Claude") / "claude_desktop_config.json"
    local = os.environ.get("LOCALAPPDATA")
    packages = sorted(Path(local).glob("Packages/Claude_*")) if local else []
    own = [package / "LocalCache/Roaming/Claude" / usual.name for package in packages]
    # Until it has its own, it reads the usual one, whose servers a new file would hide.
    return next((file for file in (*own, usual) if file.exists()), own[0] if own else usual)


def _opencode() -> Path:
    commented = _folder("XDG_CONFIG_HOME", ".config") / "opencode/opencode.jsonc"
    return commented if commented.exists() else commented.with_suffix(".json")


CLIENTS = {
    "claude-code": Client(
        "Claude Code",
        lambda: _folder("CLAUDE_CONFIG_DIR") / ".claude.json",
        defaults={"type": "stdio"},
        reference="${%s:-}",
    ),
    "claude-desktop": Client("Claude Desktop", _claude_desktop),
    "codex": Client(
        "Codex",
        lambda: _folder("CODEX_HOME", ".codex") / "config.toml",
        "mcp_servers",
        passed_on="env_vars",
    ),
    "gemini": Client(
        "Gemini CLI",
        lambda: _folder("GEMINI_CLI_HOME") / ".gemini/settings.json",
        reference="${%s}",
        note="It starts servers only in a folder that you have trusted.",
    ),
    "cursor": Client(
        "Cursor", lambda: Path.home() / ".cursor/mcp.json", defaults={"type": "stdio"}, reference="${env:%s}"
    ),
    "vscode": Client(
        "VS Code",
        lambda: _app_folder("Code") / "User/mcp.json",
        "servers",
        defaults={"type": "stdio"},
        reference="${env:%s}",
    ),
    "opencode": Client(
        "OpenCode",
        _opencode,
        "mcp",
        defaults={"type": "local"},
        reference="{env:%s}",
        environment="environment",
        joined=True,
    ),
    "grok": Client(
        "Grok CLI", lambda: _folder("GROK_HOME", ".grok") / "config.toml", "mcp_servers", reference="${%s:-}"
    ),
}
