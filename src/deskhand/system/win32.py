"""Declaring Windows' functions. `make test-windows` checks each declaration against Microsoft's metadata."""

import ctypes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Library:
    """A private handle, so that other packages' declarations of the same functions do not interfere."""

    def __init__(self, name: str) -> None:
        self._library = ctypes.WinDLL(name, use_last_error=True)

    def __call__(self, name: str, result: "Any", *arguments: "Any") -> "Any":
        function = self._library[name]
        function.restype, function.argtypes = result, arguments
        return function


def must(result: int | None) -> int:
    """The result of a function that returns zero when it fails."""
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
