"""What the blocking and the awaited handles share."""

import os
import warnings
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from deskhand.engine.result import Result
from deskhand.fronts.client import Client
from deskhand.scripting import handles
from deskhand.scripting.handles import Handle, HandleKind

File = str | os.PathLike[str]


class SharedClient:
    """The connection that a desktop shares with its apps and elements."""

    def __init__(self, desktop: str | None, session: str | None) -> None:
        self.client = Client(desktop, defaults={"session": session} if session else {})
        self._seen: set[str] = set()
        # Few programs close a desktop, and asyncio complains on standard error of a task that is dropped.
        weakref.finalize(self, self.client.abandon)

    async def __call__(
        self, command: str, arguments: dict[str, Any], *, emit: bool = False, text_only: bool = False
    ) -> Result:
        result = await self.client.call(command, arguments)
        if gaps := result.data.get("incomplete"):  # a plain value has no room for them
            warnings.warn(f"{command} is incomplete: {'; '.join(gaps)}", stacklevel=1)
        # Launching or acting gives the session a baseline, yet a window's first snapshot is to be whole.
        if command == "snapshot" and emit and (window := result.data["window"]) not in self._seen:
            self._seen.add(window)
            if "changes" in result.data:
                return await self.client.call(command, arguments | {"diff": False})
        return result


class BaseHandle:
    """A handle with its connection. Its methods come from the commands' declarations."""

    _kind: ClassVar[HandleKind]
    _shared_client: SharedClient
    _handle: Handle

    def _invoke(self, name: str, words: Sequence[Any], named: Mapping[str, Any]) -> Any:
        raise NotImplementedError

    async def _perform(
        self, name: str, words: Sequence[Any], named: Mapping[str, Any], classes: Sequence[type["BaseHandle"]]
    ) -> Any:
        def held(value: Any) -> Any:
            if isinstance(value, list):
                return [held(each) for each in value]
            if not isinstance(value, Handle):
                return value
            made = object.__new__(next(each for each in classes if each._kind == value.kind))
            vars(made).update(value.facts, _shared_client=self._shared_client, _handle=value)
            return made

        given = {key: _bare(each) for key, each in named.items()}
        return held(await handles.invoke(self._shared_client, self._handle, name, _bare(words), given))

    def __repr__(self) -> str:
        shown = self._handle.facts or self._handle.options
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in shown.items())})"


class Facts:
    """An element, as it was when it was found."""

    ref: str
    role: str
    name: str
    value: str | None
    states: list[str]
    bounds: dict[str, int] | None


def _bare(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_bare(each) for each in value]
    if isinstance(value, BaseHandle):
        return value._handle
    return os.fspath(value) if isinstance(value, os.PathLike) else value
