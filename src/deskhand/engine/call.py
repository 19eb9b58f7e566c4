"""One command on its way down: who asked, with which options, and until when."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from deskhand.backends.protocols import Backend
from deskhand.engine.desktop import Desktop
from deskhand.engine.guard import Guard
from deskhand.engine.options import Options, Route
from deskhand.engine.result import Result
from deskhand.engine.session import Session
from deskhand.engine.view import Element
from deskhand.model import DeskhandError, Node, Window
from deskhand.model.page import TabInfo
from deskhand.model.selector import Target
from deskhand.waiting import Deadline


class Tracer(Protocol):
    """What the engine and the guard tell a trace about a call."""

    async def touched(self, window: Window) -> None:
        """The guard has admitted the call to a window."""

    async def found(self, target: Target | None, element: Element) -> None: ...

    async def acting(self, element: Element, focused: Node | None) -> None:
        """Input is about to be sent. `focused` is the element that keys would go to."""

    def fills(self, field: Node) -> None:
        """The call's text is meant for this field."""

    def in_tab(self, tab: TabInfo) -> None:
        """A browser's tab was chosen."""

    def password(self) -> None:
        """The call's text is meant for a password field."""


class Host(Protocol):
    """What the Manage commands may ask of the process that runs them."""

    def facts(self) -> dict[str, Any]: ...

    def sessions(self) -> list[Session]: ...

    async def end_session(self, session: Session) -> None: ...

    def stop(self) -> None: ...


class Origin(Protocol):
    """The client that a call came from, and what it may reach."""

    @property
    def takes_text_only(self) -> bool:
        """If so, a command may leave out the fields that are costly and only repeat its text."""

    def path(self, call: "Call", given: str) -> Path: ...

    def address(self, call: "Call", url: str) -> str:
        """An address for a browser to load. A confined caller is refused those that `launch` would refuse."""

    def opens(self, file: Path) -> bool:
        """Whether a real path lies in the folder of `--files`."""

    def progress(self, message: str) -> None: ...

    def within(self, call: "Call") -> "Origin":
        """Where the steps of a call come from. They take its options as their defaults."""

    def confine(self, files: Path | None) -> "Origin": ...

    async def perform(
        self, name: str, arguments: Mapping[str, Any], *, text_only: bool = False
    ) -> Result | DeskhandError:
        """Run another command for the same client, by the same way as any other."""


# Set by the host around each call. None in the client's own process.
ORIGIN: ContextVar[Origin | None] = ContextVar("origin", default=None)


@dataclass(slots=True)
class Sent:
    """The input that a call has delivered so far. It is still there to read if the call fails or is cancelled."""

    # The most intrusive route that delivered anything.
    route: Route | None = None
    # Whether any of the action itself has gone out, besides preparations such as scrolling to the target.
    delivered: bool = False
    characters: int = 0

    def record(self, route: Route, *, is_preparation: bool = False) -> None:
        self.route = max(route, self.route or route, key=list(Route).index)
        self.delivered |= not is_preparation


@dataclass(slots=True)
class Call:
    options: Options
    # The caller's working folder, from which its paths start.
    folder: Path
    deadline: Deadline
    sent: Sent = field(default_factory=Sent)
    # The files that the caller named, for the log. One that was refused is here as it was given.
    files: list[str] = field(default_factory=list)
    # The host and the guard fill these in. A command that runs in the client has none of them.
    host: Host | None = None
    own_origin: Origin | None = field(default_factory=ORIGIN.get)
    own_session: Session | None = None
    own_desktop: Desktop | None = None
    own_guard: Guard | None = None
    # Set while the session is traced.
    tracer: Tracer | None = None
    # Whether the trees that it reads must have `Node.identifier`.
    needs_identifiers: bool = False
    # Whether it is about a browser's own window, even if it names a tab or follows a call that did.
    avoids_tabs: bool = False
    # The window that the call used last.
    window: Window | None = None
    # Whether it sends no input. If so: the windows that it listed last, and when.
    only_reads: bool = False
    listed: tuple[list[Window], float] | None = None

    @property
    def origin(self) -> Origin:
        assert self.own_origin
        return self.own_origin

    @property
    def session(self) -> Session:
        assert self.own_session
        return self.own_session

    @property
    def desktop(self) -> Desktop:
        assert self.own_desktop
        return self.own_desktop

    @property
    def guard(self) -> Guard:
        assert self.own_guard
        return self.own_guard

    @property
    def backend(self) -> Backend:
        return self.desktop.backend

    def path(self, given: str) -> Path:
        """A file that the caller named. A confined caller is refused any outside its folders."""
        self.files.append(given)
        path = self.own_origin.path(self, given) if self.own_origin else self.folder / Path(given).expanduser()
        self.files[-1] = str(path)
        return path
