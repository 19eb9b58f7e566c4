"""Microsoft's own description of Windows' functions and interfaces, read from win32more's rendering of it as Python."""

import ctypes
import functools
import re
import sysconfig
from pathlib import Path

_ROOT = Path(sysconfig.get_path("purelib"), "win32more/Windows/Win32")
_NAMESPACES = """Foundation Graphics/Dwm Graphics/Gdi Security Security/Authorization Security/Cryptography
    Security/WinTrust Storage/FileSystem System/ApplicationInstallationAndServicing System/Com
    System/DataExchange System/LibraryLoader System/Memory System/Ole
    System/Pipes System/StationsAndDesktops System/SystemInformation System/SystemServices System/Threading
    System/Variant UI/Accessibility UI/Controls UI/HiDpi UI/Input/KeyboardAndMouse UI/Shell UI/WindowsAndMessaging"""
_PLAIN = {
    "Byte": ctypes.c_ubyte,
    "Char": ctypes.c_uint16,
    "Int16": ctypes.c_int16,
    "UInt16": ctypes.c_uint16,
    "Int32": ctypes.c_int32,
    "UInt32": ctypes.c_uint32,
    "Double": ctypes.c_double,
    "Void": None,
    "VARIANT": ctypes.c_void_p * 3,
}


@functools.cache
def _definitions():
    text = "".join((_ROOT / name / "__init__.py").read_text() for name in _NAMESPACES.split())
    text = re.sub(r"win32more(?:\.\w+)*\.(?=\w+\b(?!\.))", "", text)
    found = {}
    for block in re.split(r"\n(?=\S)", text):
        if name := re.match(r"(?:def |class )?(\w+)", block):
            found.setdefault(name[1], block.strip())
    return found


def names(pattern):
    return list(filter(re.compile(pattern).fullmatch, _definitions()))


@functools.cache
def constant(name):
    """A number or a GUID. None if Microsoft has no such name."""
    found = re.fullmatch(r"\w+(?:: \w+)? = (?:(-?\d+)|Guid\('\{(.*)\}'\))", _definitions().get(name, ""))
    return found and (int(found[1]) if found[1] else found[2])


def c_type(name):
    if name in _PLAIN:
        return _PLAIN[name]
    block = _definitions().get(name, "")
    if alias := re.fullmatch(r"\w+ = (\w+)", block):
        return c_type(alias[1])
    if not re.match(r"class \w+\(Structure\)", block):
        return ctypes.c_void_p  # a pointer, a handle, an interface or a callback
    fields = [(field, c_type(kind)) for field, kind in re.findall(r"^    (\w+): (.+)", block, re.MULTILINE)]
    if inner := re.search(r"class _Anonymous_e__Union\(Union\):(.*)", block, re.DOTALL):
        members = [(field, c_type(kind)) for field, kind in re.findall(r"(\w+): (.+)", inner[1])]
        union = type("Anonymous", (ctypes.Union,), {"_fields_": members})
        fields = [(field, union if field == "Anonymous" else kind) for field, kind in fields]
    return type(name, (ctypes.Structure,), {"_fields_": fields})


def _arguments(listed):
    return re.findall(r"\w+: ([^,]+)", listed)


def function(name):
    """The names of the types of its result, and of its arguments."""
    arguments, result = re.match(r"def \w+\((.*)\) -> (.*):", _definitions()[name]).groups()
    return result, _arguments(arguments)


@functools.cache
def interface(name):
    """Its id, and by name the place and the arguments' types of each method, inherited ones too."""
    block = _definitions()[name]
    base = re.search(r"extends: (\w+)", block)[1]
    own = re.findall(r"commethod\((\d+)\)\s+def (\w+)\((.*)\) ->", block)
    methods = {method: (int(slot), _arguments(listed)) for slot, method, listed in own}
    return re.search(r"\{(.*?)\}", block)[1], ({} if base == "None" else interface(base)[1]) | methods
