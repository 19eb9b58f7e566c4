"""Adding a kind of window to a back end whose parts know nothing of it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

_Part = TypeVar("_Part")


class _Routed:
    def __init__(
        self, part: object, answers: object, otherwise: Callable[..., Any], is_other: Callable[[object], bool]
    ) -> None:
        self._part, self._answers, self._otherwise, self._is_other = part, answers, otherwise, is_other

    def __getattr__(self, name: str) -> Any:
        usual = getattr(self._part, name)
        if not callable(usual):
            return usual
        instead = getattr(self._answers, name, self._otherwise)

        def method(*given: Any, **named: Any) -> Any:
            return (instead if given and self._is_other(given[0]) else usual)(*given, **named)

        setattr(self, name, method)
        return method


def routed(part: _Part, answers: object, otherwise: Callable[..., Any], is_other: Callable[[object], bool]) -> _Part:
    """A call whose first argument `is_other` goes to the method of that name in `answers`, or else to `otherwise`."""
    return cast(_Part, _Routed(part, answers, otherwise, is_other)) if part else part


async def nothing(*_: object, **__: object) -> None:
    return None
