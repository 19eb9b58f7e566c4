"""How commands are declared, and what derives from that. Importing `deskhand.commands` fills `COMMANDS`."""

from deskhand.registry.declaration import COMMANDS, LONGEST_TEXT, Command, Kind, Place, command, named
from deskhand.registry.parameters import OPTIONS, Files, Target, Text

__all__ = [
    "COMMANDS",
    "LONGEST_TEXT",
    "OPTIONS",
    "Command",
    "Files",
    "Kind",
    "Place",
    "Target",
    "Text",
    "command",
    "named",
]
