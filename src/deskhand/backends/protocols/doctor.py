"""What `doctor` and `setup` ask of a platform, with no back end open."""

from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple, Protocol


class Remedy(NamedTuple):
    offer: str
    apply: Callable[[], Awaitable[None]]
    # Whether the host must restart afterwards.
    restarts: bool = False


class Finding(NamedTuple):
    """The result of one check."""

    part: str
    ok: bool
    detail: str
    fix: str = ""
    remedy: Remedy | None = None


class Doctor(Protocol):
    """What a platform needs before a back end can open."""

    def installed(self, *, private: bool) -> Finding: ...

    async def permissions(self, environment: Mapping[str, str]) -> list[Finding]: ...


class Helper(Protocol):
    """The bundle that holds macOS's grants."""

    async def rebuild(self) -> None: ...

    async def prompt(self) -> None:
        """Have the system ask for the first grant that is missing."""

    async def open_settings(self) -> None: ...

    async def signing(self, *, create: bool) -> tuple[str | None, bool]:
        """The local identity's hash, and whether the bundle is signed with it."""
