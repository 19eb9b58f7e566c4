"""Every function, structure, interface and number that deskhand declares, against Microsoft's metadata."""

import ctypes
import importlib
import re
import uuid
from pathlib import Path

import deskhand
from deskhand.backends.windows import com
from deskhand.backends.windows.uia import codes
from deskhand.backends.windows.uia.interfaces import Pattern
from tests.windows import metadata

PACKAGE = Path(deskhand.__file__).parent
FILES = [
    *(PACKAGE / "backends/windows").rglob("*.py"),
    *(PACKAGE / f"system/{name}.py" for name in ("windows", "tokens", "authenticode")),
]
NAMES = {
    name: value
    for file in FILES
    for name, value in vars(
        importlib.import_module(".".join(file.with_suffix("").relative_to(PACKAGE.parent).parts))
    ).items()
    if not name.startswith("_")
}
FUNCTIONS = [value for value in NAMES.values() if isinstance(value, ctypes._CFuncPtr)]


def shape(kind):
    """All that the calling convention cares about."""
    return kind and (ctypes.sizeof(kind), kind is ctypes.c_double)


def shapes(names):
    return [shape(metadata.c_type(name)) for name in names]


def test_functions_take_and_give_what_microsoft_says():
    assert len(FUNCTIONS) > 90
    for function in FUNCTIONS:
        result, arguments = metadata.function(function.__name__)
        declared = [shape(kind) for kind in (function.restype, *function.argtypes)]
        assert (function.__name__, declared) == (function.__name__, shapes([result, *arguments]))


def test_structures_are_laid_out_as_microsofts():
    ours = [kind for kind in NAMES.values() if isinstance(kind, type) and issubclass(kind, ctypes.Structure)]
    ours = [kind for kind in ours if kind.__module__.startswith("deskhand") and kind is not com.VARIANT]
    assert len(ours) > 10
    for kind in ours:
        theirs = metadata.c_type(kind.__name__)
        layouts = [
            (ctypes.sizeof(each), [(getattr(each, name).offset, getattr(each, name).size) for name, _ in each._fields_])
            for each in (kind, theirs)
        ]
        assert layouts[0] == layouts[1], kind.__name__
        renamed = {name for name, _ in kind._fields_} - {name for name, _ in theirs._fields_}
        assert renamed <= {"pFile"}, kind.__name__  # the one member of a union that is used


def test_interfaces_have_microsofts_ids_places_and_arguments():
    interfaces = {name: kind for name, kind in com.IUnknown.kinds.items() if kind is not Pattern}
    assert len(interfaces) > 25
    for name, kind in interfaces.items():
        iid, methods = metadata.interface(name)
        assert kind.iid == iid, name
        for method, ours in vars(kind).items():
            if isinstance(ours, com.Method):
                slot, arguments = methods[method]
                assert (ours.slot, list(map(shape, ours.arguments))) == (slot, shapes(arguments)), f"{name}.{method}"
                if isinstance(ours.gives, str):
                    assert arguments[-1] in (f"POINTER({ours.gives})", "POINTER(VoidPtr)"), f"{name}.{method}"
        if issubclass(kind, Pattern):
            assert kind.number == metadata.constant(f"UIA_{name.removeprefix('IUIAutomation')}Id"), name


def test_numbers_and_guids_are_microsofts():
    ours = {name: value for name, value in NAMES.items() if type(value) is int}
    ours |= {name: str(value) for name, value in NAMES.items() if isinstance(value, uuid.UUID)}
    ours |= {
        name: value for name, value in NAMES.items() if type(value) is str and re.fullmatch("[-0-9a-f]{36}", value)
    }
    ours |= {f"UIA_{each.name}PropertyId": each.value for each in codes.Property}
    ours |= {f"UIA_{each.name}ControlTypeId": each.value for each in codes.Control}
    assert len(ours) > 250
    wrong = {}
    for name, value in ours.items():
        theirs = metadata.constant(name)
        if theirs is None or (theirs != value if isinstance(value, str) else (theirs - value) % 2**32):
            wrong[name] = theirs
    assert wrong == dict.fromkeys(["MARK", "MAX_DEPTH"])  # deskhand's own
