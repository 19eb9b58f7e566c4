"""How commands are declared, and what derives from that. Importing `deskhand.commands` fills `COMMANDS`."""

from deskhand.engine.call import Call
from deskhand.engine.options import About
from deskhand.engine.result import Result
from deskhand.registry.declaration import COMMANDS, LONGEST_TEXT, Command, Kind, Place, command, named
from deskhand.registry.parameters import OPTIONS, Files, Target, Text
