"""The library for ordinary code."""

import asyncio
import contextlib
import functools
import os
import threading
from collections.abc import Coroutine, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack, cast

from deskhand import desktops
from deskhand.fronts.library.base import BaseHandle, Facts, File, SharedClient
from deskhand.fronts.library.methods import AppMethods, DesktopMethods, ElementMethods, Options
from deskhand.model import DeskhandError
from deskhand.scripting import handles

T = TypeVar("T")
_starting = threading.Lock()


@functools.cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    """On a thread of its own, so that callers may have a loop running, as notebooks do. A fork needs a new one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="deskhand", daemon=True).start()
    return loop


def _wait(work: Coroutine[Any, Any, T]) -> T:
    with _starting:
        future = asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))
    try:
        return future.result()
    except DeskhandError as error:
        raise error.with_traceback(None) from None  # the frames of the other thread tell the caller nothing
    finally:
        future.cancel()  # after Ctrl+C, the command must not go on acting


class _Blocking(BaseHandle):
    def _invoke(self, name: str, words: Sequence[Any], named: Mapping[str, Any]) -> Any:
        return _wait(self._perform(name, words, named, (App, Element)))


class Element(_Blocking, ElementMethods[Any], Facts):
    """One element. Its methods act on the element as it is now."""


class App(_Blocking, AppMethods[Element]):
    """A running app."""

    @property
    def view(self) -> dict[str, Any]:
        """The `width`, `height` and `scale` of the image in which its window's points are counted."""
        return _wait(handles.view(self._shared_client, self._handle))

    def find(self, selector: str | None = None, **options: Any) -> Element:
        """Wait until exactly one element matches."""
        return cast(Element, self._invoke("find", [selector], options))


class Desktop(_Blocking, DesktopMethods[Element]):
    """The desktop that the command line would use, or the private one of that name.

    It connects at the first call. A call that fails raises `DeskhandError`.
    """

    # The HOME of a desktop from `private`. It outlasts the desktop if files were saved in it.
    home: Path | None = None

    def __init__(self, name: str | None = None, *, session: str | None = None) -> None:
        self._shared_client, self._handle = SharedClient(name, session), handles.Handle("Desktop")
        self.name = self._shared_client.client.desktop

    @classmethod
    @contextlib.contextmanager
    def private(cls, size: str = desktops.DEFAULT_SIZE) -> Iterator[Self]:
        """A new private desktop, which ends with the block, as do its apps."""
        with desktops.throwaway(size) as private, cls(private.name) as desktop:
            desktop.home = private.home
            yield desktop

    def app(self, name: File | None = None, /, *args: File, **options: Unpack[Options]) -> App:
        """An app's handle. It is launched if it does not run, or if there are arguments."""
        return cast(App, self._invoke("app", [name, *args], options))

    def find(self, selector: str | None = None, **options: Any) -> Element:
        """Wait until exactly one element matches."""
        return cast(Element, self._invoke("find", [selector], options))

    def call(self, command: str, /, **arguments: Any) -> dict[str, Any]:
        """Run a command by its name, and return all its data."""
        return cast(dict[str, Any], self._invoke("call", [command], arguments))

    def close(self) -> None:
        """Drop the connection. The apps stay."""
        _wait(self._shared_client.client.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
