"""Real COM objects with Python's methods. Their tables are built from Microsoft's metadata, not from deskhand's."""

import ctypes
import functools
import re
import traceback
import uuid
from ctypes import c_double, c_int, c_void_p

from tests.windows import metadata

_ole = ctypes.WinDLL("oleaut32")
_ole.SysAllocStringLen.restype = _ole.SafeArrayCreateVector.restype = c_void_p
E_NOTIMPL, E_NOINTERFACE, E_FAIL = 0x80004001, 0x80004002, 0x80004005
# By address, the objects that have references, and what went wrong in a call to any of them.
alive, faults = {}, []


class Fails(Exception):
    """Ends a method with an HRESULT."""


def _bstr(text):
    units = text.encode("utf-16-le", "surrogatepass")
    return _ole.SysAllocStringLen(units, len(units) // 2)


def _text(pointer):
    return ctypes.string_at(pointer, 2 * _ole.SysStringLen(c_void_p(pointer))).decode("utf-16-le")


def _put_variant(address, value):
    if isinstance(value, tuple):
        kind, item = (5, c_double) if isinstance(value[0], float) else (3, c_int)
        array = _ole.SafeArrayCreateVector(kind, 0, len(value))
        for index, each in enumerate(value):
            _ole.SafeArrayPutElement(c_void_p(array), ctypes.byref(c_int(index)), ctypes.byref(item(each)))
        kind, content = kind | 0x2000, c_void_p(array)
    elif isinstance(value, str):
        kind, content = 8, c_void_p(_bstr(value))
    elif isinstance(value, bool):
        kind, content = 11, ctypes.c_short(-value)
    elif isinstance(value, float):
        kind, content = 5, c_double(value)
    else:
        kind, content = 0 if value is None else 3, c_int(value or 0)
    ctypes.c_ushort.from_address(address).value = kind
    type(content).from_address(address + 8).value = content.value


def _given(kind, value):
    if kind == "BSTR":
        return _text(value)
    if kind == "VARIANT":
        return _text(c_void_p.from_address(value + 8).value) if c_int.from_address(value).value == 8 else None
    if kind == "POINTER(Guid)":
        return str(uuid.UUID(bytes_le=ctypes.string_at(value, 16)))
    return value and alive[value] if kind.startswith("IUI") else value


def _answer(kind, address, value):
    if kind == "VARIANT":
        _put_variant(address, value)
    elif kind == "Int32":
        c_int.from_address(address).value = value
    else:
        c_void_p.from_address(address).value = _bstr(value) if kind == "BSTR" else value and value.reference()


def _callback(name, kinds):
    out = kinds and re.fullmatch(r"POINTER\((?!Guid)(\w+)\)", kinds[-1])

    def call(this, *arguments):
        try:
            given = map(_given, kinds[: -1 if out else None], arguments)
            result = getattr(alive[this], name)(*given)
            if out:
                _answer(out[1], arguments[-1], result)
        except Fails as failure:
            return failure.args[0]
        except Exception:
            faults.append(f"{name}: {traceback.format_exc()}")
            return E_FAIL
        return 0

    # A VARIANT is passed by its address, and a POINT fits in a register.
    types = [c_void_p if kind in ("VARIANT", "POINT") else metadata.c_type(kind) for kind in kinds]
    return ctypes.WINFUNCTYPE(ctypes.c_uint32, c_void_p, *types)(call)


@functools.cache
def _table(interface):
    methods = sorted(metadata.interface(interface)[1].items(), key=lambda pair: pair[1][0])
    callbacks = [_callback(name, kinds) for name, (_, kinds) in methods]
    return (c_void_p * len(callbacks))(*(ctypes.cast(each, c_void_p) for each in callbacks)), callbacks


class Object:
    interface = "IUnknown"
    _references = 0

    def reference(self):
        if not self._references:
            self._body = c_void_p(ctypes.addressof(_table(self.interface)[0]))
            alive[ctypes.addressof(self._body)] = self
        self._references += 1
        return ctypes.addressof(self._body)

    def QueryInterface(self, iid):
        if iid != metadata.interface(self.interface)[0]:
            raise Fails(E_NOINTERFACE)
        return self

    def Release(self):
        self._references -= 1
        if not self._references:
            del alive[ctypes.addressof(self._body)]
