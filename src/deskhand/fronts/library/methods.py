"""A method for each command. Their types are in `methods.pyi`, which `make reference` writes."""

from collections.abc import Callable
from types import GenericAlias
from typing import Any

import deskhand.commands  # noqa: F401 (declares them)
from deskhand.fronts.library.base import BaseHandle
from deskhand.registry.help import for_scripts
from deskhand.scripting.handles import HandleKind, commands_of


def _method(name: str, about: str) -> Callable[..., Any]:
    def method(self: BaseHandle, /, *words: Any, **named: Any) -> Any:
        return self._invoke(name, words, named)

    method.__name__ = method.__qualname__ = name
    method.__doc__ = about
    return method


def _methods(kind: HandleKind) -> type[BaseHandle]:
    made = {name: _method(name, for_scripts(each.name)) for name, each in commands_of(kind).items()}
    return type(
        f"{kind}Methods", (BaseHandle,), {"_kind": kind, "__class_getitem__": classmethod(GenericAlias), **made}
    )


Options = dict
DesktopMethods = AsyncDesktopMethods = _methods("Desktop")
AppMethods = AsyncAppMethods = _methods("App")
ElementMethods = AsyncElementMethods = _methods("Element")
