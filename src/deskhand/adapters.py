"""For a program that calls a computer-use model itself: `from deskhand.adapters import Adapter`."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

import pydantic

from deskhand import commands
from deskhand.engine.result import Result
from deskhand.fronts.adapters import vendors
from deskhand.fronts.adapters.driver import Driver
from deskhand.fronts.library.awaited import AsyncApp, AsyncDesktop
from deskhand.fronts.library.base import BaseHandle
from deskhand.fronts.library.blocking import App, Desktop, _wait
from deskhand.model import invalid

__all__ = ["Adapter", "AsyncAdapter"]

_Screen = TypeVar("_Screen", bound=BaseHandle)


class _Adapter(Generic[_Screen]):
    def __init__(self, vendor: vendors.Name, screen: _Screen) -> None:
        if vendor not in vendors.VENDORS:
            raise invalid(f"there is no adapter for {vendor!r}", f"Use one of: {', '.join(vendors.VENDORS)}.")
        self._vendor, self._screen, self._driver = vendor, screen, Driver(self._send)

    async def _send(self, name: str, arguments: Mapping[str, Any]) -> Result:
        command, options = commands.named(name), self._screen._handle.options
        assert command
        taken = {each.name: options[each.name] for each in command.options if each.name in options}
        return await self._screen._shared_client(name, taken | dict(arguments))

    async def _answer(self, turn: object) -> list[Any]:
        parts = turn if isinstance(turn, list | tuple) else [turn]
        plain = [each.model_dump() if isinstance(each, pydantic.BaseModel) else each for each in parts]
        found = await vendors.turn(self._driver, self._vendor, plain)
        if found.error and not found.complete:
            raise found.error
        assert found.data
        return list(found.data["results"])


class Adapter(_Adapter[Desktop | App]):
    """Carries out a vendor's computer-use calls on a desktop's whole screen, or on one app's window."""

    def answer(self, turn: object) -> list[Any]:
        """Take what the model said, as its SDK's objects or as dicts. Return what to send back, if it made any call."""
        return _wait(self._answer(turn))

    def size(self) -> tuple[int, int]:
        """The screenshots' width and height, for the tool definitions that ask for them."""
        return _wait(self._driver.size())


class AsyncAdapter(_Adapter[AsyncDesktop | AsyncApp]):
    """`Adapter`, with every method awaited."""

    async def answer(self, turn: object) -> list[Any]:
        return await self._answer(turn)

    async def size(self) -> tuple[int, int]:
        return await self._driver.size()
