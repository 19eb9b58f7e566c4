"""Notifications. No daemon lists those that show, so they are noted as they are sent."""

import asyncio
import contextlib
import itertools
from collections.abc import Sequence

from dbus_fast import Message, MessageType

from deskhand.backends.atspi.dbus import Closed, Connection, NoReply, Request, get
from deskhand.backends.linux.notices.drawn import DrawnTrees
from deskhand.backends.linux.notices.notice import Notice, app_names, plain
from deskhand.backends.linux.notices.session import DAEMON, DAEMON_PATH, Answer, Session
from deskhand.backends.protocols import Reach, Undelivered
from deskhand.model import Node, Role, Window, WindowKind
from deskhand.version import __version__

_NAME, _PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
_NOTIFY = "susssasa{sv}i"
_MEMBERS = """<method name="Notify"><arg type="s"/><arg type="u"/><arg type="s"/><arg type="s"/><arg type="s"/>
<arg type="as"/><arg type="a{sv}"/><arg type="i"/><arg type="u" direction="out"/></method>
<method name="CloseNotification"><arg type="u"/></method>
<method name="GetCapabilities"><arg type="as" direction="out"/></method>
<signal name="NotificationClosed"><arg type="u"/><arg type="u"/></signal>
<signal name="ActionInvoked"><arg type="u"/><arg type="s"/></signal>"""
_WATCHED = (
    f"type='method_call',interface='{_NAME}',member='Notify',destination='{_NAME}'",
    f"type='method_return',sender='{_NAME}'",
    f"type='signal',sender='{_NAME}',member='NotificationClosed'",
    f"type='signal',sender='{DAEMON}',member='NameOwnerChanged',arg0='{_NAME}'",
)
_EXPIRED, _DISMISSED, _WITHDRAWN = 1, 2, 3
# With only an agent to read it, one stays for longer than its app asks.
_KEPT_SECONDS = 120
_MAX_KEPT = 30
# The specification has no call that chooses an action. These daemons have one of their own: Plasma's, and mako.
_INVOKERS = (("org.kde.NotificationManager", _PATH), ("fr.emersion.Mako", "/fr/emersion/Mako"))
_DUNST = "org.dunstproject.cmd0"


def _key(action: str) -> str:
    """An action's name may be any text, and an element's id may not."""
    return f"do-{action.encode().hex()}"


class Notification(Notice):
    def __init__(self, home: "Notifications", call: Message, pid: int, number: int) -> None:
        name, _, _, summary, body, actions, hints, _ = call.body
        entry = hints["desktop-entry"].value if "desktop-entry" in hints else ""
        super().__init__(WindowKind.NOTIFICATION, pid, app_names(pid, entry if isinstance(entry, str) else "", name))
        self.number, self.title, self._body = number, summary, plain(body)
        self.actions: dict[str, str] = dict(zip(actions[::2], actions[1::2], strict=False))
        self.stays = "resident" in hints and hints["resident"].value is True
        self.expiry: asyncio.TimerHandle | None = None
        self._home = home

    async def content(self, popups: Sequence[Window], reach: Reach) -> list[Node]:
        return [
            *([self.node("body", Role.TEXT, self._body)] if self._body else []),
            *(self.node(_key(name), Role.BUTTON, label.strip() or "Open") for name, label in self.actions.items()),
            *([] if "Dismiss" in self.actions.values() else [self.node("dismiss", Role.BUTTON, "Dismiss")]),
        ]

    async def press(self, key: str) -> None:
        action = next((name for name in self.actions if _key(name) == key), "default" if key in ("", "body") else None)
        if key == "dismiss":
            await self.dismiss()
        elif action is not None and action in self.actions:
            await self._home.invoke(self, action)
        else:
            raise Undelivered("it takes no click")

    async def dismiss(self) -> None:
        await self._home.dismiss(self)


class Notifications:
    """Where there is no desktop but ours, this is the daemon. Elsewhere it listens in on the desktop's."""

    def __init__(self, session: Session, drawn: DrawnTrees) -> None:
        self._session, self._drawn = session, drawn
        self._shown: dict[int, Notification] = {}
        self._is_daemon = False
        self._numbers = itertools.count(1)
        self._monitor: Connection | None = None
        # By sender and serial, the calls whose replies will give their notifications a number.
        self._awaited: dict[tuple[str, int], asyncio.Future[int]] = {}

    @property
    def notices(self) -> list[Notice]:
        return list(reversed(self._shown.values()))

    async def serve(self) -> bool:
        self._is_daemon = await self._session.serve(_NAME, _PATH, _MEMBERS, self._answer)
        return self._is_daemon

    async def watch(self, address: str) -> None:
        """A monitor's connection can send nothing more, so it is one of its own."""
        with contextlib.suppress(Closed, NoReply):
            self._monitor = await Connection.open(address, bus=True)
            self._monitor.on_signal = self._monitor.on_other = self._overhear
            request = Request(DAEMON_PATH, f"{DAEMON}.Monitoring", "BecomeMonitor", "asu", (list(_WATCHED), 0))
            await self._monitor.one(DAEMON, request)

    def _add(self, call: Message, pid: int, number: int) -> Notification:
        new = Notification(self, call, pid, number)
        if (old := self._remove(number)) and old.names[-1] == new.names[-1]:
            new.id = old.id
        self._shown[number] = new
        if len(self._shown) > _MAX_KEPT:
            self._close(next(iter(self._shown)), _EXPIRED)
        return new

    def _remove(self, number: int) -> Notification | None:
        if (old := self._shown.pop(number, None)) and old.expiry:
            old.expiry.cancel()
        return old

    def _close(self, number: int, reason: int) -> None:
        if self._remove(number) and self._is_daemon:
            self._session.emit(_PATH, _NAME, "NotificationClosed", "uu", [number, reason])

    async def _answer(self, call: Message) -> Answer:
        if call.member == "Notify" and call.signature == _NOTIFY:
            pid, replaces, milliseconds = await self._session.pid(call.sender), call.body[1], call.body[-1]
            new = self._add(call, pid, replaces if replaces in self._shown else next(self._numbers))
            if milliseconds:
                seconds = max(_KEPT_SECONDS, milliseconds / 1000)
                new.expiry = asyncio.get_running_loop().call_later(seconds, self._close, new.number, _EXPIRED)
            return "u", [new.number]
        if call.member == "CloseNotification":
            self._close(call.body[0], _WITHDRAWN)
            return "", []
        if call.member == "GetServerInformation":
            return "ssss", ["deskhand", "deskhand", __version__, "1.2"]
        return ("as", [["actions", "body", "body-markup"]]) if call.member == "GetCapabilities" else None

    def _overhear(self, message: Message) -> None:
        if message.message_type is MessageType.METHOD_CALL and message.signature == _NOTIFY:
            self._awaited[message.sender, message.serial] = asyncio.get_running_loop().create_future()
            self._session.start(self._note(message))
        elif message.message_type is MessageType.METHOD_RETURN and message.signature == "u":
            if (number := self._awaited.get((message.destination or "", message.reply_serial))) and not number.done():
                number.set_result(message.body[0])
        elif message.member == "NotificationClosed" and message.signature == "uu":
            # It may have closed before its sender was looked up.
            self._session.start(self._note_closed(message.body[0]))
        elif message.member == "NameOwnerChanged":
            self._shown.clear()

    async def _note(self, call: Message) -> None:
        try:
            pid = await self._session.pid(call.sender)
            with contextlib.suppress(TimeoutError):
                number = self._awaited[call.sender, call.serial]
                self._add(call, pid, number.result() if number.done() else await asyncio.wait_for(number, 25))
        finally:
            del self._awaited[call.sender, call.serial]

    async def _note_closed(self, number: int) -> None:
        await self._session.pid(DAEMON)  # the bus answers in order
        self._remove(number)

    async def invoke(self, notification: Notification, action: str) -> None:
        session, number = self._session, notification.number
        if self._is_daemon:
            session.emit(_PATH, _NAME, "ActionInvoked", "us", [number, action])
            if not notification.stays:
                self._close(number, _DISMISSED)
            return
        if daemon := await session.ask_daemon("GetNameOwner", _NAME):
            for interface, path in _INVOKERS:
                if await session.command(daemon, Request(path, interface, "InvokeAction", "us", (number, action))):
                    return
            label = notification.actions[action]
            if await self._by_dunst(daemon, notification, action) or await self._drawn.press(
                await session.pid(daemon), notification.title, label
            ):
                return
        raise Undelivered("this desktop's notification daemon lets only the person choose that")

    async def _by_dunst(self, daemon: str, notification: Notification, action: str) -> bool:
        """It counts notifications by their place on the screen, and shows a menu unless the action is the default."""
        session = self._session
        is_alone = len(self._shown) == 1 and await session.ask(daemon, get(_PATH, _DUNST, "displayedLength")) == 1
        is_default = action == "default" or len(notification.actions) == 1
        request = Request(_PATH, _DUNST, "NotificationAction", "u", (0,))
        return is_alone and is_default and await session.command(daemon, request)

    async def dismiss(self, notification: Notification) -> None:
        if self._is_daemon:
            self._close(notification.number, _DISMISSED)
        elif not await self._session.command(
            _NAME, Request(_PATH, _NAME, "CloseNotification", "u", (notification.number,))
        ):
            raise Undelivered("the notification daemon did not close it")

    async def close(self) -> None:
        if self._monitor:
            self._monitor.close()
