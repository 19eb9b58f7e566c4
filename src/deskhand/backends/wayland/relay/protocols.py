"""The protocols as the relay takes them, from the bindings that pywayland generates from their XML."""

import functools
import importlib
import pkgutil
from typing import Any

import pywayland.protocol
from pywayland.protocol_core import Interface

from deskhand.relay.link import Protocols

# These give other messages the names of interfaces that are still in use.
_OBSOLETE = ("xdg_shell_unstable_v5", "linux_dmabuf_unstable_v1", "tablet_unstable_v2")


def _describe(message: Any) -> tuple[str, str, str | None, int]:
    signature = "".join(each.signature for each in message.arguments).replace("?", "")
    made = [each.interface.name for each in message.arguments if each.signature.endswith("n") and each.interface]
    return message.name, signature, made[0] if made else None, message.version or 1


@functools.cache
def known_protocols() -> Protocols:
    names = [each.name for each in pkgutil.iter_modules(pywayland.protocol.__path__) if each.name not in _OBSOLETE]
    modules = [importlib.import_module(f"pywayland.protocol.{name}") for name in names]
    return {
        each.name: (list(map(_describe, each.requests)), list(map(_describe, each.events)))
        for module in modules
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, Interface) and each.__module__ == module.__name__
    }
