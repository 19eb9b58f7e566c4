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
# GTK's own protocol with GNOME's compositor, which pywayland lacks. The relay needs only the start of it.
_GTK: Protocols = {
    "gtk_shell1": ([("get_gtk_surface", "no", "gtk_surface1", 1)], []),
    "gtk_surface1": (
        [
            ("set_dbus_properties", "ssssss", None, 1),
            ("set_modal", "", None, 1),
            ("unset_modal", "", None, 1),
            ("present", "u", None, 1),
            ("request_focus", "s", None, 3),
            ("release", "", None, 4),
            ("titlebar_gesture", "uou", None, 5),
        ],
        [],
    ),
}


def _describe(message: Any) -> tuple[str, str, str | None, int]:
    signature = "".join(each.signature for each in message.arguments).replace("?", "")
    made = [each.interface.name for each in message.arguments if each.signature.endswith("n") and each.interface]
    return message.name, signature, made[0] if made else None, message.version or 1


@functools.cache
def known_protocols() -> Protocols:
    names = [each.name for each in pkgutil.iter_modules(pywayland.protocol.__path__) if each.name not in _OBSOLETE]
    modules = [importlib.import_module(f"pywayland.protocol.{name}") for name in names]
    return {**_GTK} | {
        each.name: (list(map(_describe, each.requests)), list(map(_describe, each.events)))
        for module in modules
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, Interface) and each.__module__ == module.__name__
    }
