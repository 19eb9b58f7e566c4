"""Values as the UNO Remote Protocol writes them. All numbers are big-endian."""

import struct
from typing import Any, NamedTuple

from deskhand.backends.uno.methods import OBJECT, PREFIX, STRUCTS

# A simple type's number is its position here.
_SIMPLE = (
    *("void", "char", "boolean", "byte", "short", "unsigned short", "long", "unsigned long"),
    *("hyper", "unsigned hyper", "float", "double", "string", "type", "any"),
)
_NUMBERS = {name: struct.Struct(f">{code}") for name, code in zip(_SIMPLE[1:], "H?bhHiIqQfd", strict=False)}
_ENUM, _STRUCT, _EXCEPTION, _INTERFACE = 15, 17, 19, 22
_HAS_NAME = 0x80
# Either side may number a type or an id, to send only the number later. This one says that it is not numbered.
NOT_CACHED = b"\xff\xff"


class UnoError(Exception):
    """The app refused a call, or said something that is not understood."""


class Reference(NamedTuple):
    id: str
    interface: str = OBJECT


def pack_bytes(content: bytes) -> bytes:
    return _pack_length(len(content)) + content


def _pack_length(length: int) -> bytes:
    return bytes([length]) if length < 0xFF else b"\xff" + length.to_bytes(4)


def pack(kind: str, value: Any) -> bytes:
    if kind == "string":
        return pack_bytes(value.encode())
    if kind in _NUMBERS:
        return _NUMBERS[kind].pack(value)
    if kind.startswith("[]"):
        return _pack_length(len(value)) + b"".join(pack(kind[2:], item) for item in value)
    if kind in STRUCTS:
        return b"".join(map(pack, STRUCTS[kind], value))
    if kind == "type":
        if value in _SIMPLE:
            return bytes([_SIMPLE.index(value)])
        return bytes([_INTERFACE | _HAS_NAME]) + NOT_CACHED + pack("string", PREFIX + value)
    if kind == "any":
        inner = {bool: "boolean", int: "long", float: "double", str: "string"}.get(type(value), OBJECT)
        return pack("type", inner) + pack(inner, value)
    return pack("string", value.id if value else "") + NOT_CACHED


class Unpacker:
    """Reads one connection's messages in order, since later ones refer to what earlier ones numbered."""

    def __init__(self) -> None:
        self._message, self._at = b"", 0
        self._cache: dict[tuple[str, bytes], Any] = {}

    def begin(self, message: bytes) -> None:
        self._message, self._at = message, 0

    def take(self, count: int) -> bytes:
        self._at += count
        if self._at > len(self._message):
            raise UnoError("a message is cut short")
        return self._message[self._at - count : self._at]

    def _length(self) -> int:
        length = self.take(1)[0]
        return length if length < 0xFF else int.from_bytes(self.take(4))

    def _cached(self, table: str, number: bytes, value: Any) -> Any:
        if number == NOT_CACHED:
            return value
        if value:
            self._cache[table, number] = value
        elif (table, number) not in self._cache:
            raise UnoError(f"a message names an unknown {table}")
        return self._cache[table, number]

    def id(self, table: str) -> bytes:
        """Of an object or a thread."""
        spelled = self.take(self._length())
        return bytes(self._cached(table, self.take(2), spelled))

    def type(self) -> tuple[int, str]:
        flags = self.take(1)[0]
        if flags < len(_SIMPLE):
            return flags, _SIMPLE[flags]
        number = self.take(2)
        name = self._cached("type", number, self.value("string") if flags & _HAS_NAME else None)
        return flags & ~_HAS_NAME, name.replace(PREFIX, "")

    def value(self, kind: str) -> Any:
        if kind == "string":
            return self.take(self._length()).decode(errors="replace")
        if number := _NUMBERS.get(kind):
            return number.unpack(self.take(number.size))[0]
        if kind == "any":
            return self._any()
        if kind.startswith("[]"):
            return [self.value(kind[2:]) for _ in range(self._length())]
        if kind in STRUCTS:
            return tuple(map(self.value, STRUCTS[kind]))
        if kind == "void":
            return None
        name = self.id("object")
        return Reference(name.decode(), kind) if name else None

    def _any(self) -> Any:
        category, name = self.type()
        if category == _EXCEPTION:
            message, _ = self.value("string"), self.value(OBJECT)
            return UnoError(f"{name.rpartition('.')[2]}: {message}")
        if category == _STRUCT and name not in STRUCTS:
            raise UnoError(f"the members of {name} are not known")
        return self.value("long" if category == _ENUM else name)
