"""Calling COM interfaces by vtable slot, which needs no type library and no generated code."""

import ctypes
import uuid
from collections.abc import Callable
from ctypes import byref, c_double, c_int, c_long, c_short, c_ulong, c_ushort, c_void_p
from typing import Any, ClassVar, Self

from deskhand.system.win32 import Library

_ole, _automation = Library("ole32"), Library("oleaut32")
CoInitializeEx = _ole("CoInitializeEx", c_long, c_void_p, c_ulong)
CoIncrementMTAUsage = _ole("CoIncrementMTAUsage", c_long, c_void_p)
CoCreateInstance = _ole("CoCreateInstance", c_long, c_void_p, c_void_p, c_ulong, c_void_p, c_void_p)
CoTaskMemFree = _ole("CoTaskMemFree", None, c_void_p)
SysAllocStringLen = _automation("SysAllocStringLen", c_void_p, c_void_p, c_ulong)
SysStringLen = _automation("SysStringLen", c_ulong, c_void_p)
SysFreeString = _automation("SysFreeString", None, c_void_p)
VariantClear = _automation("VariantClear", c_long, c_void_p)

COINIT_MULTITHREADED, CLSCTX_ALL = 0, 23
VT_I4, VT_R8, VT_BSTR, VT_BOOL, VT_ARRAY = 3, 5, 8, 11, 0x2000


class ComError(Exception):
    def __init__(self, code: int, what: str) -> None:
        self.code = code & 0xFFFFFFFF
        super().__init__(f"{what} failed with 0x{self.code:08X}")


def succeed(code: int, what: str) -> None:
    if code < 0:
        raise ComError(code, what)


def guid(text: str) -> bytes:
    return uuid.UUID(text).bytes_le


def from_utf16(units: bytes) -> str:
    return units.decode("utf-16-le", "replace")


def utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def _string_at(pointer: int | None) -> str:
    return from_utf16(ctypes.string_at(pointer, 2 * SysStringLen(pointer))) if pointer else ""


class Bstr(c_void_p):
    """A string that is freed with this object."""

    @classmethod
    def of(cls, text: str) -> Self:
        units = utf16(text)
        return cls(SysAllocStringLen(units, len(units) // 2))

    def take(self) -> str:
        return _string_at(self.value)

    def __del__(self, free: Callable[[Any], None] = SysFreeString) -> None:
        free(self)


class _Vector(ctypes.Structure):
    """A SAFEARRAY of one dimension."""

    _fields_ = (
        *(("cDims", c_ushort), ("fFeatures", c_ushort), ("cbElements", c_ulong), ("cLocks", c_ulong)),
        *(("pvData", c_void_p), ("cElements", c_ulong), ("lLbound", c_long)),
    )


class _Content(ctypes.Union):
    _fields_ = (
        ("lVal", c_long),
        ("dblVal", c_double),
        ("boolVal", c_short),
        ("pointer", c_void_p),
        ("padding", c_void_p * 2),
    )


class VARIANT(ctypes.Structure):
    _fields_ = (("vt", c_ushort), ("reserved", c_ushort * 3), ("content", _Content))

    def take(self) -> Any:
        """The value, which is then freed. None for kinds that no property here has."""
        kind, content = self.vt, self.content
        if kind in (VT_BOOL, VT_I4, VT_R8):
            return bool(content.boolVal) if kind == VT_BOOL else content.lVal if kind == VT_I4 else content.dblVal
        try:
            if kind in (VT_ARRAY | VT_I4, VT_ARRAY | VT_R8) and content.pointer:
                vector, item = _Vector.from_address(content.pointer), c_long if kind == VT_ARRAY | VT_I4 else c_double
                return tuple((item * vector.cElements).from_address(vector.pvData)) if vector.cElements else ()
            return _string_at(content.pointer) if kind == VT_BSTR else None
        finally:
            VariantClear(byref(self))


class Method:
    """`gives` is the type of a final out parameter, which becomes the result."""

    def __init__(self, slot: int, *arguments: Any, gives: Any = None) -> None:
        self.slot = slot
        self.arguments = (*arguments, *[c_void_p] * bool(gives))
        self.gives = gives

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        self._function = ctypes.WINFUNCTYPE(c_long, *self.arguments)(self.slot, name)

    def __get__(self, this: "IUnknown", _: type) -> Callable[..., Any]:
        return lambda *arguments: self._call(this, arguments)

    def _call(self, this: "IUnknown", arguments: tuple[Any, ...]) -> Any:
        if not self.gives:
            return succeed(self._function(this._as_parameter_, *arguments), self._name)
        named = isinstance(self.gives, str)
        answer = c_void_p() if named else self.gives()
        succeed(self._function(this._as_parameter_, *arguments, byref(answer)), self._name)
        if named:
            return IUnknown.kinds[self.gives].adopt(answer.value)
        return answer.take() if isinstance(answer, Bstr | VARIANT) else answer.value


_release = ctypes.WINFUNCTYPE(c_int)(2, "Release")


class IUnknown:
    """Holds one reference. All threads here are in the one multithreaded apartment, so any of them may use it."""

    iid: ClassVar[str] = "00000000-0000-0000-c000-000000000046"
    kinds: ClassVar[dict[str, type["IUnknown"]]] = {}
    QueryInterface = Method(0, c_void_p, gives=c_void_p)

    def __init_subclass__(cls, iid: str) -> None:
        cls.iid = iid
        cls.kinds[cls.__name__] = cls

    def __init__(self, pointer: int) -> None:
        self._as_parameter_ = c_void_p(pointer)

    def __del__(self, release: Callable[[Any], Any] = _release) -> None:
        release(self._as_parameter_)

    @classmethod
    def adopt(cls, pointer: int | None) -> Self | None:
        return cls(pointer) if pointer else None

    @classmethod
    def create(cls, class_id: str) -> Self:
        made = c_void_p()
        succeed(CoCreateInstance(guid(class_id), None, CLSCTX_ALL, guid(cls.iid), byref(made)), cls.__name__)
        return cls(made.value or 0)

    @classmethod
    def of(cls, other: "IUnknown") -> Self:
        return cls(other.QueryInterface(guid(cls.iid)))
