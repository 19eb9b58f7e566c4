"""Calling the app's objects over one connection. It blocks, so it is used on a thread.

The app keeps each object that it has handed out until the connection closes. So a connection serves one operation, and
nothing is ever released or left behind. It hands the app no object of ours: the app never waits for deskhand.
"""

import itertools
import secrets
import socket
from collections.abc import Sequence
from typing import Any

from deskhand.backends.uno.methods import METHODS, OBJECT
from deskhand.backends.uno.wire import NOT_CACHED, Reference, UnoError, Unpacker, pack, pack_bytes

# The flags of a message's first byte. In a reply, the one for a new type says that an exception follows.
_LONG, _REQUEST, _NEW_TYPE, _NEW_OBJECT, _NEW_THREAD, _WIDE_NUMBER, _MORE = 0x80, 0x40, 0x20, 0x10, 0x08, 0x04, 0x01
Call = tuple[Any, ...]  # an object, a method's name, and its arguments


class Bridge:
    def __init__(self, connection: socket.socket) -> None:
        self._socket, self._file = connection, connection.makefile("rb")
        self._unpacker = Unpacker()
        # Calls that name one thread are run in order.
        self._thread, self._their_thread = secrets.token_bytes(8), b""
        self._known: set[Reference] = set()
        # The app asks which side is to choose the protocol's options, and then chooses them.
        for answer in (pack("long", 1), b""):
            self._next()
            self._send([bytes([_LONG | _NEW_THREAD]) + pack_bytes(self._their_thread) + NOT_CACHED + answer])

    def close(self) -> None:
        self._file.close()
        self._socket.close()

    def services(self) -> Reference:
        (found,) = self._exchange([(Reference("StarOffice.ServiceManager"), "queryInterface", OBJECT)])
        return Reference(*found)

    def call(self, target: Reference, method: str, *arguments: Any) -> Any:
        return self.many([(target, method, *arguments)])[0]

    def many(self, calls: Sequence[Call]) -> list[Any]:
        """Send all the calls before any reply is read. If one fails, the rest run before its error is raised."""
        if not all(self.offer([(target, METHODS[method].interface) for target, method, *_ in calls])):
            raise UnoError("an object lacks a method")
        return self._exchange(calls)

    def until_error(self, calls: Sequence[Call]) -> list[Any]:
        """The replies that come before the first error, for calls that go on until there is nothing left."""
        self.offer([(target, METHODS[method].interface) for target, method, *_ in calls])
        return list(itertools.takewhile(lambda reply: not isinstance(reply, UnoError), self._replies(calls)))

    def offer(self, wanted: Sequence[tuple[Reference | None, str]]) -> list[bool]:
        """Whether each object has an interface. The app drops a connection that uses one before it has been asked.

        Any call may give no object at all, as Writer does for its selection while a comment is being edited.
        """
        self._known.update(target for target, _ in wanted if target)
        references = [target and Reference(target.id, interface) for target, interface in wanted]
        missing = [each for each in dict.fromkeys(references) if each and each not in self._known]
        replies = self._exchange([(each, "queryInterface", each.interface) for each in missing])
        self._known.update(each for each, reply in zip(missing, replies, strict=True) if reply)
        return [each in self._known for each in references]

    def _replies(self, calls: Sequence[Call]) -> list[Any]:
        self._send([self._request(*call) for call in calls])
        return [self._reply(METHODS[call[1]].result) for call in calls]

    def _exchange(self, calls: Sequence[Call]) -> list[Any]:
        replies = self._replies(calls)
        if error := next((reply for reply in replies if isinstance(reply, UnoError)), None):
            raise error
        return replies

    def _request(self, target: Reference, name: str, *arguments: Any) -> bytes:
        method = METHODS[name]
        head = bytes([_LONG | _REQUEST | _NEW_TYPE | _NEW_OBJECT | _NEW_THREAD, method.number])
        head += pack("type", method.interface) + pack(OBJECT, target) + pack_bytes(self._thread) + NOT_CACHED
        no_context = pack(OBJECT, None)
        return head + no_context + b"".join(pack(*each) for each in zip(method.parameters, arguments, strict=True))

    def _send(self, messages: Sequence[bytes]) -> None:
        """As one block, which the app reads whole before it runs any of it."""
        if messages:
            block = b"".join(messages)
            self._socket.sendall(len(block).to_bytes(4) + len(messages).to_bytes(4) + block)

    def _reply(self, kind: str) -> Any:
        # An object of the app's that is passed back to it is answered by a request to release it.
        while (flags := self._next()) & _REQUEST:
            pass
        return self._unpacker.value("any" if flags & _NEW_TYPE else kind)

    def _next(self) -> int:
        """Read the next message up to its values, and give its flags. The app sends one message in each block."""
        head, unpacker = self._file.read(8), self._unpacker
        if len(head) < 8:
            raise ConnectionResetError("the app closed the connection")
        unpacker.begin(self._file.read(int.from_bytes(head[:4])))
        flags = unpacker.take(1)[0]
        if not flags & _LONG:  # a request like the last
            return _REQUEST
        if flags & _REQUEST:
            unpacker.take(1 + bool(flags & _MORE) + bool(flags & _WIDE_NUMBER))
            if flags & _NEW_TYPE:
                unpacker.type()
            if flags & _NEW_OBJECT:
                unpacker.id("object")
        if flags & _NEW_THREAD:
            self._their_thread = unpacker.id("thread")
        return flags
