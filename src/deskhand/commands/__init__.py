"""The commands, a file a topic. Importing this package declares them all."""

import importlib
import pkgutil

from deskhand.registry import COMMANDS, Command, named

__all__ = ["commands", "named"]

# The reference lists these topics first, in this order.
_FIRST = (
    *("observe", "read", "capture", "listings", "wait"),
    *(
        "pointer",
        "scroll",
        "keyboard",
        "documents",
        "controls",
        "sheets",
        "menus",
        "files",
        "apps",
        "windows",
        "clipboard",
        "browser",
    ),
    *("manage", "doctor", "desktops", "help"),
)
_TOPICS = [*_FIRST, *sorted(module.name for module in pkgutil.iter_modules(__path__))]
_MODULES = [importlib.import_module(f"{__name__}.{topic}").__name__ for topic in _TOPICS]
# Topics import each other, so they were not declared in that order.
for _each in sorted(COMMANDS.values(), key=lambda each: _MODULES.index(each.function.__module__)):
    COMMANDS[_each.name] = COMMANDS.pop(_each.name)


def commands() -> dict[str, Command]:
    return COMMANDS
