"""The library for asyncio."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, Unpack, cast

from deskhand import desktops
from deskhand.fronts.library.base import BaseHandle, Facts, File, SharedClient
from deskhand.fronts.library.methods import AsyncAppMethods, AsyncDesktopMethods, AsyncElementMethods, Options
from deskhand.scripting import handles


class _Awaited(BaseHandle):
    def _invoke(self, name: str, words: Sequence[Any], named: Mapping[str, Any]) -> Any:
        return self._perform(name, words, named, (AsyncApp, AsyncElement))


class AsyncElement(_Awaited, AsyncElementMethods[Any], Facts):
    """One element. Its methods act on the element as it is now."""


class AsyncApp(_Awaited, AsyncAppMethods[AsyncElement]):
    """A running app."""

    @property
    async def view(self) -> dict[str, Any]:
        """The `width`, `height` and `scale` of the image in which its window's points are counted."""
        return await handles.view(self._shared_client, self._handle)

    async def find(self, selector: str | None = None, **options: Any) -> AsyncElement:
        """Wait until exactly one element matches."""
        return cast(AsyncElement, await self._invoke("find", [selector], options))


class AsyncDesktop(_Awaited, AsyncDesktopMethods[AsyncElement]):
    """`Desktop`, with every method awaited. It belongs to the event loop that first uses it."""

    home: Path | None = None

    def __init__(self, name: str | None = None, *, session: str | None = None) -> None:
        self._shared_client, self._handle = SharedClient(name, session), handles.Handle("Desktop")
        self.name = self._shared_client.client.desktop

    @classmethod
    @contextlib.asynccontextmanager
    async def private(cls, size: str = desktops.DEFAULT_SIZE) -> AsyncIterator[Self]:
        """A new private desktop, which ends with the block, as do its apps."""
        ending = contextlib.ExitStack()
        private = await asyncio.to_thread(ending.enter_context, desktops.throwaway(size))
        try:
            async with cls(private.name) as desktop:
                desktop.home = private.home
                yield desktop
        finally:
            await asyncio.to_thread(ending.close)

    async def app(self, name: File | None = None, /, *args: File, **options: Unpack[Options]) -> AsyncApp:
        """An app's handle. It is launched if it does not run, or if there are arguments."""
        return cast(AsyncApp, await self._invoke("app", [name, *args], options))

    async def find(self, selector: str | None = None, **options: Any) -> AsyncElement:
        """Wait until exactly one element matches."""
        return cast(AsyncElement, await self._invoke("find", [selector], options))

    async def call(self, command: str, /, **arguments: Any) -> dict[str, Any]:
        """Run a command by its name, and return all its data."""
        return cast(dict[str, Any], await self._invoke("call", [command], arguments))

    async def close(self) -> None:
        """Drop the connection. The apps stay."""
        await self._shared_client.client.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
