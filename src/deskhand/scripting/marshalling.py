"""Values on their way into the sandbox and out of it."""

import math
import types
import uuid
from typing import Any

from pydantic_monty import ClassInstance, MontyClassProxy

from deskhand.model import too_much
from deskhand.scripting.handles import Handle

# A few bytes in the sandbox can stand for a list of lists that would fill the host's memory when written out.
_MOST_CHARACTERS = 2_000_000
_DEEPEST = 50


class _Shape(types.SimpleNamespace):
    """A handle as the sandbox prints it."""


_SHAPES = {kind: type(kind, (_Shape,), {}) for kind in ("Desktop", "App", "Element")}


class Marshaller:
    def __init__(self, handles: dict[uuid.UUID, tuple[Handle, ClassInstance]]) -> None:
        self._handles = handles

    def handle(self, name: uuid.UUID) -> Handle | None:
        return self._handles[name][0] if name in self._handles else None

    def to_sandbox(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.to_sandbox(each) for each in value]
        if not isinstance(value, Handle):
            return value
        # Equal handles share an id, so that finding one element in a loop adds nothing to the table.
        name = uuid.uuid5(uuid.NAMESPACE_OID, repr(value).encode(errors="replace").decode())
        if name not in self._handles:  # the sandbox refuses a second object under one id
            shown = value.facts or value.options
            shape, eager = _SHAPES[value.kind](**shown, _id=name), [key for key in shown if value.facts or key == "app"]
            self._handles[name] = value, ClassInstance(shape, id=name, eager_attrs=eager)
        return self._handles[name][1]

    def from_sandbox(self, value: Any) -> Any:
        """A copy of bounded size, made of what JSON has and of handles. Anything else becomes its repr."""
        room = _MOST_CHARACTERS

        def copy(part: Any, depth: int) -> Any:
            nonlocal room
            room -= 10 + (len(part) if isinstance(part, str | bytes) else 0)
            if room < 0 or depth > _DEEPEST or (isinstance(part, int) and part.bit_length() > 10_000):
                raise too_much("a value is too large to leave the script", "Use a part of it.")
            if isinstance(part, _Shape):
                return self.handle(part._id)
            if isinstance(part, MontyClassProxy):
                return self.handle(part.id) or {part.name: copy(part.attributes, depth + 1)}
            if isinstance(part, dict):
                return {_key(copy(key, depth + 1)): copy(each, depth + 1) for key, each in part.items()}
            if isinstance(part, tuple):
                return tuple(copy(each, depth + 1) for each in part)
            if hasattr(part, "__iter__") and not isinstance(part, str | bytes | range | type):
                return [copy(each, depth + 1) for each in part]
            plain = isinstance(part, str | int | None) or (isinstance(part, float) and math.isfinite(part))
            return part if plain else repr(part)

        return copy(value, 0)


def _key(key: Any) -> Any:
    return key if isinstance(key, str | int | float | None) else repr(key)


def described(value: Any) -> Any:
    """What `from_sandbox` gave, with each handle as its facts."""
    if isinstance(value, Handle):
        return dict(value.facts or value.options)
    if isinstance(value, dict):
        return {key: described(each) for key, each in value.items()}
    return type(value)(map(described, value)) if isinstance(value, list | tuple) else value
