"""A vendor's call, or all that a model said in one turn, answered in that vendor's form."""

import importlib
from typing import Any, Literal, Protocol, cast, get_args

from deskhand.fronts.adapters.driver import Answer, Driver, Json
from deskhand.fronts.adapters.fields import fields_of
from deskhand.model import DeskhandError, invalid

Name = Literal["anthropic", "openai", "gemini"]
VENDORS = get_args(Name)


class Vendor(Protocol):
    """What each vendor's module has."""

    def is_call(self, item: Json) -> bool:
        """Whether a part of a turn is for the computer, and not text, thought or another tool's."""

    async def answer(self, driver: Driver, item: Json, skipped: bool) -> Answer:
        """A call that is `skipped` is not carried out, but the vendor still wants a result for it."""


def _load(name: str) -> Vendor:
    return cast(Vendor, importlib.import_module(f"{__package__}.{name}"))


async def answer(driver: Driver, vendor: str, request: Any) -> Answer:
    if isinstance(request, list):
        found = await turn(driver, vendor, request)
    else:
        found = await _load(vendor).answer(driver, fields_of(request, "a call"), False)
    if driver.held and not driver.lasting and not found.error:
        released = invalid("exec has ended, so the key is up again", "Send all up to key_up as one list, or use serve.")
        return found._replace(error=released)
    return found


async def turn(driver: Driver, vendor: str, items: list[Any]) -> Answer:
    """A model plans a turn's calls as a sequence, so they stop at the first that fails."""
    module = _load(vendor)
    calls = [fields for each in items if module.is_call(fields := fields_of(each, "each part of a turn"))]
    results: list[Json | None] = []
    notes, error = [], None
    for call in calls:
        try:
            found = await module.answer(driver, call, bool(error))
        except DeskhandError as failure:  # one that the vendor has no result for
            return Answer("turn", {"results": results}, failure, complete=False)
        results.append(found.data)
        notes += [found.note] if found.note else []
        error = error or found.error
    return Answer("turn", {"results": results + notes}, error)
