"""One portal session for input, the screen and the clipboard, so that the person is asked once."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dbus_fast import Message, Variant

from deskhand.backends.atspi.dbus import Request, get
from deskhand.backends.wayland.portals import token
from deskhand.backends.wayland.portals.bus import CallFailed, PortalBus
from deskhand.backends.wayland.portals.streams import Stream, placed
from deskhand.model import Code, DeskhandError, Display, Point, failed
from deskhand.model.errors import no_display, not_on_this_platform

PORTAL, PATH = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"
REMOTE, CAST, CLIPBOARD = (f"org.freedesktop.portal.{name}" for name in ("RemoteDesktop", "ScreenCast", "Clipboard"))
_REQUEST, _SESSION = "org.freedesktop.portal.Request", "org.freedesktop.portal.Session"
_KEYBOARD_AND_POINTER, _MONITORS, _UNTIL_REVOKED = 3, 1, 2
_GRANTED, _CANCELLED = 0, 1
# How long a call waits for the person, and how long their dialog stays.
_ANSWER_SECONDS, _DIALOG_SECONDS = 45.0, 120.0
# After a no, an agent that tries again must not put the dialog up again at once.
_REFUSAL_SECONDS = 60.0
_ASK_AGAIN = "Tell the person what you needed. A call that comes a minute from now asks them again."


class Versions(NamedTuple):
    """Of each portal. 0 where the desktop lacks it."""

    remote: int
    cast: int
    clipboard: int

    @classmethod
    async def of(cls, bus: PortalBus) -> "Versions":
        async def version(interface: str) -> int:
            with contextlib.suppress(CallFailed):
                return int(await bus.call(PORTAL, get(PATH, interface, "version")))
            return 0

        return cls(*await asyncio.gather(*map(version, (REMOTE, CAST, CLIPBOARD))))

    @property
    def remembers(self) -> bool:
        return self.remote >= 2 if self.remote else self.cast >= 4


@dataclass(slots=True)
class Grant:
    handle: str
    # The monitors as they were when it began.
    layout: list[Display]
    streams: list[Stream] = field(default_factory=list)
    # Whether more is shared than those streams, with no telling where it lies.
    has_unplaced_streams: bool = False
    devices: bool = False
    clipboard: bool = False
    ended: bool = False
    on_end: list[Callable[[], None]] = field(default_factory=list)

    def stream_at(self, point: Point) -> Stream | None:
        """None if the person does not share that point."""
        stream = next((each for each in self.streams if each.area.holds(point)), None)
        if not stream and self.has_unplaced_streams:
            message = "the portal does not say which of several displays it shares"
            raise not_on_this_platform(message, "Use elements and keys, or a private desktop: --desktop default")
        return stream


def withheld(what: str) -> DeskhandError:
    return DeskhandError(Code.PERM_DENIED, f"the person shares the screen, but did not allow {what}", _ASK_AGAIN)


class Session:
    def __init__(self, bus: PortalBus, versions: Versions, displays: Callable[[], Awaitable[list[Display]]]) -> None:
        self.bus = bus
        self.versions = versions
        self._displays = displays
        # Says why no dialog could be seen now, if so.
        self.obstacle: Callable[[], Awaitable[str | None]] | None = None
        self._grant: Grant | None = None
        self._opening: asyncio.Task[Grant] | None = None
        self._answers: dict[str, asyncio.Future[list[Any]]] = {}
        self._refused = (-_REFUSAL_SECONDS, token.read())
        bus.listeners.append(self._on_signal)

    @property
    def current(self) -> Grant | None:
        return self._grant if self._grant and not self._grant.ended else None

    def _on_signal(self, message: Message) -> None:
        if message.interface == _REQUEST and (answer := self._answers.pop(message.path or "", None)):
            answer.set_result(message.body)
        elif message.interface == _SESSION and self._grant and message.path == self._grant.handle:
            self._end(self._grant)
        elif message.member == "NameOwnerChanged" and message.body[0] == PORTAL and message.body[1]:
            while self._answers:
                self._answers.popitem()[1].set_exception(CallFailed("it ended"))
            if self._grant:
                self._end(self._grant)

    @staticmethod
    def _end(grant: Grant) -> None:
        grant.ended = True
        while grant.on_end:
            grant.on_end.pop()()

    async def grant(self, enough: Callable[[Grant], bool] = lambda _: True) -> Grant:
        """The session, begun if need be. One that is not `enough` is replaced once the person may be asked again."""
        if not self._opening or self._opening.done():
            layout, grant = await self._displays(), self.current
            if grant and grant.layout == layout and (enough(grant) or self._just_refused()):
                return grant
            if not self._opening or self._opening.done():
                if not grant and self._just_refused():
                    raise self._denial()
                self._opening = asyncio.create_task(self._open(layout, anew=bool(grant and not enough(grant))))
                self._opening.add_done_callback(lambda task: task.cancelled() or task.exception())
        opening = self._opening
        await asyncio.wait([opening], timeout=_ANSWER_SECONDS)
        if not opening.done():
            raise _not_answered()
        return opening.result()

    def _just_refused(self) -> bool:
        # Another token means that the person has since said yes to `permissions --request`.
        return time.monotonic() - self._refused[0] < _REFUSAL_SECONDS and token.read() == self._refused[1]

    @staticmethod
    def _denial() -> DeskhandError:
        return DeskhandError(Code.PERM_DENIED, "the person cancelled the dialog that shares the screen", _ASK_AGAIN)

    async def _open(self, layout: list[Display], *, anew: bool) -> Grant:
        if self.obstacle and (why := await self.obstacle()):
            raise no_display(why, "Wait for the person to come back.")
        anew = anew and token.read() == self._refused[1]
        await self._end_session()
        try:
            await self.bus.daemon("AddMatch", f"type='signal',sender='{PORTAL}'")
            await self.bus.daemon("AddMatch", f"type='signal',member='NameOwnerChanged',arg0='{PORTAL}'")
            async with asyncio.timeout(_DIALOG_SECONDS):
                return await self._negotiate(layout, None if anew else token.read())
        except BaseException as error:
            await self._end_session()
            if isinstance(error, TimeoutError):
                raise _not_answered() from None
            if isinstance(error, CallFailed):
                message = f"the desktop's portal did not start a session: {error}"
                raise failed(message, "Try again, or run: deskhand doctor") from None
            raise

    async def _prepare(self, layout: list[Display], restore: str | None) -> Grant:
        """All that comes before the dialog."""
        versions = self.versions
        main = REMOTE if versions.remote else CAST
        lasting = {"persist_mode": Variant("u", _UNTIL_REVOKED)} if versions.remembers else {}
        if lasting and restore:
            lasting["restore_token"] = Variant("s", restore)
        made = await self._request(main, "CreateSession", session_handle_token=Variant("s", _name()))
        grant = self._grant = Grant(made["session_handle"], layout)
        if versions.remote:
            types = Variant("u", _KEYBOARD_AND_POINTER)
            await self._request(REMOTE, "SelectDevices", grant.handle, types=types, **lasting)
        if versions.cast:
            sources = {"types": Variant("u", _MONITORS), "multiple": Variant("b", True)}
            await self._request(CAST, "SelectSources", grant.handle, **sources, **({} if versions.remote else lasting))
        if versions.remote and versions.clipboard:
            await self.bus.call(PORTAL, Request(PATH, CLIPBOARD, "RequestClipboard", "oa{sv}", (grant.handle, {})))
        return grant

    async def _negotiate(self, layout: list[Display], restore: str | None) -> Grant:
        versions = self.versions
        try:
            grant = await self._prepare(layout, restore)
        except CallFailed:
            if not restore:
                raise
            # Each portal has its own format for tokens, and refuses one that it cannot parse.
            await self._end_session()
            grant = await self._prepare(layout, None)
        results = await self._request(REMOTE if versions.remote else CAST, "Start", grant.handle, "")

        grant.devices = results.get("devices", 0) & _KEYBOARD_AND_POINTER == _KEYBOARD_AND_POINTER
        grant.clipboard = results.get("clipboard_enabled", False)
        grant.streams = placed(offered := results.get("streams", ()), layout)
        grant.has_unplaced_streams = len(grant.streams) < len(offered)
        # A yes without input is not kept, or the dialog in which to change it would never come again.
        token.keep(results.get("restore_token") if grant.devices or not versions.remote else None)
        if (versions.remote and not grant.devices) or (versions.clipboard and not grant.clipboard):
            self._refused = time.monotonic(), token.read()
        return grant

    async def _request(self, interface: str, member: str, *words: str, **options: Variant) -> dict[str, Any]:
        """A portal answers with a signal, on a path that is known beforehand so that it cannot be missed."""
        name = _name()
        path = f"{PATH}/request/{self.bus.name[1:].replace('.', '_')}/{name}"
        answer = self._answers[path] = asyncio.get_running_loop().create_future()
        body = (*words, options | {"handle_token": Variant("s", name)})
        try:
            await self.bus.call(PORTAL, Request(PATH, interface, member, "os"[: len(words)] + "a{sv}", body))
            outcome, results = await asyncio.shield(answer)
        finally:
            if self._answers.pop(path, None):
                with contextlib.suppress(CallFailed):
                    await self.bus.call(PORTAL, Request(path, _REQUEST, "Close"), 2)
        if outcome == _CANCELLED:
            token.keep(None)
            self._refused = time.monotonic(), None
            raise self._denial()
        if outcome != _GRANTED:
            raise CallFailed(f"{member} failed")
        return {key: value.value for key, value in results.items()}

    async def call(self, grant: Grant, interface: str, member: str, signature: str, *words: Any) -> Any:
        """Call a method whose first argument is the session."""
        try:
            if grant.ended:
                raise CallFailed
            return await self.bus.call(
                PORTAL, Request(PATH, interface, member, "o" + signature, (grant.handle, *words))
            )
        except CallFailed as error:
            with contextlib.suppress(CallFailed):  # lets the signal that the session has ended arrive
                await self.bus.call(PORTAL, get(PATH, interface, "version"), 2)
            if grant.ended:
                message = "the screen is no longer shared: the person stopped that, or the screen was locked"
                raise DeskhandError(Code.PERM_DENIED, message, "Wait for the person, then take a snapshot.") from None
            raise failed(f"the desktop's portal refused {member}: {error}", "Run: deskhand doctor") from None

    async def _end_session(self) -> None:
        if grant := self.current:
            self._end(grant)
            with contextlib.suppress(CallFailed):
                await self.bus.call(PORTAL, Request(grant.handle, _SESSION, "Close"), 2)

    async def close(self) -> None:
        if self._opening:
            self._opening.cancel()
            await asyncio.wait([self._opening])
        await self._end_session()


def _name() -> str:
    return f"deskhand_{secrets.token_hex(8)}"


def _not_answered() -> DeskhandError:
    message = "the person has not answered the desktop's dialog that shares the screen"
    return DeskhandError(Code.PERM_DENIED, message, "Try again when they are there. Only they can answer it.")
