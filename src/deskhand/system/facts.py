"""Types shared by the operating systems' modules."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

Accept = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Coroutine[Any, Any, None]]


class Signature(NamedTuple):
    """A program's signature, as verified by the system."""

    signer: str
    # Distinguishes the signer's programs, and survives an upgrade.
    identifier: str


class Showcase(NamedTuple):
    """The apps that `demo` and `smoke --full` drive."""

    editor: str
    calculator: str | None = None
    # Whether they run on a private desktop, and not on the person's.
    private: bool = False
    # Whether `smoke` drives them itself: the calculator always, and the editor's pointer with --full.
    trials: bool = False
