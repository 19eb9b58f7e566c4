"""A vendor's actions, each a typed function whose parameters are the action's fields."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

import pydantic
from pydantic import BeforeValidator, Field

from deskhand.fronts.adapters.driver import Driver, Json
from deskhand.model import invalid
from deskhand.model.text import quote, shorten
from deskhand.registry.spellings import unwrapped

Outcome = TypeVar("Outcome")


def _as_list(given: Any) -> Any:
    given = unwrapped(given)
    return [given] if isinstance(given, str) else given


def _rounded(given: Any) -> Any:
    return round(given) if isinstance(given, float) and abs(given) < 1e9 else given


Pixel = Annotated[int, Field(ge=-99_999, le=99_999), BeforeValidator(_rounded)]
Seconds = Annotated[float, Field(ge=0, le=3600)]
Direction = Literal["up", "down", "left", "right"]
Keys = Annotated[Sequence[str], BeforeValidator(_as_list)]
Unwrapped = BeforeValidator(unwrapped)


def fields_of(given: Any, what: str) -> Json:
    """An object's fields, less the nulls with which the SDKs fill in those that are absent."""
    given = unwrapped(given)
    if not isinstance(given, Mapping):
        raise invalid(f"{what} must be a JSON object", "Send it as the model gave it.")
    return {name: value for name, value in given.items() if value is not None}


class Actions(Generic[Outcome]):
    def __init__(self) -> None:
        self._functions: dict[str, Callable[..., Awaitable[Outcome]]] = {}

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._functions

    def add(self, function: Callable[..., Awaitable[Outcome]], name: str | None = None) -> None:
        config = pydantic.ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
        self._functions[name or function.__name__.rstrip("_")] = pydantic.validate_call(config=config)(function)

    async def perform(self, driver: Driver, name: object, fields: Json) -> Outcome:
        known = f"Use one of: {', '.join(self._functions)}."
        if not isinstance(name, str):
            raise invalid("no action is named", known)
        if name not in self._functions:
            raise invalid(f"there is no action {quote(shorten(name, 60))}", known)
        try:
            return await self._functions[name](driver, **fields)
        except pydantic.ValidationError as error:
            faults = [f"{shorten('.'.join(map(str, each['loc'])), 60)}: {each['msg']}" for each in error.errors()[:5]]
            raise invalid(f"{name}: {'; '.join(faults)}", "Correct those fields, and send it again.") from None
