"""One app's connection: its objects, and the passing of its messages. Anything unknown passes as it is."""

import os
import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from deskhand.relay.wire import HEAD, NO_FD, End, Malformed, pack, unpack

# For each interface, its requests and its events, each as: name, signature, the interface it makes, first version.
Protocols = Mapping[str, Sequence[Sequence[Sequence[Any]]]]
# Called with the message's object and arguments. It returns True to drop the message.
Hook = Callable[..., bool | None]

# The compositor numbers the objects that it makes from here.
_SERVER_IDS = 0xFF000000
_DESTRUCTORS = ("destroy", "release")


class Spec(NamedTuple):
    name: str
    signature: str
    makes: str | None
    since: int
    opcode: int
    hooks: list[Hook]
    # The positions of the arguments that are objects, new or not.
    ids: tuple[int, ...]


class Object:
    """`id` is its number for the app, and `theirs` for the compositor: 0 if the compositor knows nothing of it."""

    __slots__ = ("awaits_stand_in", "data", "id", "interface", "is_freed", "is_live", "theirs", "version")

    def __init__(self, number: int, interface: str, version: int) -> None:
        self.id = self.theirs = number
        self.interface = interface
        self.version = version
        # What the relay knows about it.
        self.data: Any = None
        # Whether the app still has it, and for a stand-in whether the compositor has given its number back.
        self.is_live, self.is_freed = True, False
        # Whether the compositor's next events with this number are still those of the callback that stood in for it.
        self.awaits_stand_in = False


def _specs(messages: Sequence[Sequence[Any]]) -> list[Spec]:
    return [
        Spec(name, signature, makes, since, opcode, [], tuple(i for i, kind in enumerate(signature) if kind in "on"))
        for opcode, (name, signature, makes, since) in enumerate(messages)
    ]


class Tables:
    """The protocols, by opcode and by name."""

    def __init__(self, protocols: Protocols) -> None:
        self.requests = {name: _specs(requests) for name, (requests, _) in protocols.items()}
        self.events = {name: _specs(events) for name, (_, events) in protocols.items()}


def _named(specs: Mapping[str, list[Spec]], interface: str, name: str) -> Spec:
    return next(each for each in specs[interface] if each.name == name)


class Link:
    def __init__(self, app: socket.socket, compositor: socket.socket, protocols: Protocols) -> None:
        self.app, self.compositor = End(app), End(compositor)
        self._tables = Tables(protocols)
        self.display = Object(1, "wl_display", 1)
        self.objects = {1: self.display}
        # The objects that the compositor made, by its number for them.
        self._of_compositor: dict[int, Object] = {}
        self._highest = _SERVER_IDS - 1
        self._has_made_own = False
        # False once the compositor is seen to make objects in a protocol that is unknown, so cannot be renumbered.
        self.can_make_objects = True
        # Called after a hook has failed. Its message is passed on all the same.
        self.on_failure: Callable[[Exception], None] = lambda error: None

    def on_request(self, interface: str, **hooks: Hook) -> None:
        for name, hook in hooks.items():
            _named(self._tables.requests, interface, name).hooks.append(hook)

    def on_event(self, interface: str, **hooks: Hook) -> None:
        for name, hook in hooks.items():
            _named(self._tables.events, interface, name).hooks.append(hook)

    def data(self, number: int) -> Any:
        found = self.objects.get(number)
        return found and found.data

    def live(self, interface: str) -> Iterator[Object]:
        return (each for each in list(self.objects.values()) if each.interface == interface and each.is_live)

    def event(self, target: Object, name: str, *values: Any) -> None:
        """Send the app an event, if its object is new enough to know it. Descriptors stay the caller's."""
        spec = _named(self._tables.events, target.interface, name)
        if target.is_live and target.version >= spec.since:
            _send(self.app, target.id, spec, values)

    def request(self, target: Object, name: str, *values: Any) -> None:
        """Objects among the values are given by the compositor's numbers."""
        _send(self.compositor, target.theirs, _named(self._tables.requests, target.interface, name), values)

    def stand_in(self, made: Object) -> None:
        """Keep an object that the app is making from the compositor. The request that makes it must be dropped.

        libwayland allows no gaps among numbers, so the compositor gets a callback in its place, which ends at once.
        The app hears that the number is free only when it has done with the object.
        """
        self.request(self.display, "sync", made.id)
        made.theirs = 0

    def make_real(self, target: Object) -> None:
        """End its `stand_in`. The request that makes it must be sent next."""
        target.theirs, target.awaits_stand_in, target.is_freed = target.id, not target.is_freed, False

    def retire(self, target: Object) -> None:
        """The app no longer has this object."""
        target.is_live = False
        if target.is_freed and self.objects.get(target.id) is target:
            del self.objects[target.id]
            self.event(self.display, "delete_id", target.id)

    def make(self, interface: str, version: int) -> Object:
        """An object for an event of our own to introduce, as if the compositor had made it."""
        self._has_made_own = True
        made = self._add_from_server(self._free_number(), interface, version)
        made.theirs = 0
        return made

    def _is_taken(self, number: int) -> bool:
        return number in self.objects and self.objects[number].is_live

    def _free_number(self) -> int:
        return next(each for each in range(_SERVER_IDS, self._highest + 2) if not self._is_taken(each))

    def _add_from_server(self, number: int, interface: str, version: int) -> Object:
        self._highest = max(self._highest, number)
        made = self.objects[number] = Object(number, interface, version)
        return made

    def pass_requests(self) -> None:
        self._pass(self.app, self.compositor, self._tables.requests, self.objects.get, self._request)

    def pass_events(self) -> None:
        def find(number: int) -> Object | None:
            return (self._of_compositor if number >= _SERVER_IDS else self.objects).get(number)

        self._pass(self.compositor, self.app, self._tables.events, find, self._event)

    def _pass(
        self,
        source: End,
        sink: End,
        table: Mapping[str, list[Spec]],
        find: Callable[[int], Object | None],
        handle: Callable[[Object, Spec, bytes, list[int]], bytes | None],
    ) -> None:
        # Nothing says which message a descriptor is for: they are taken in order. So with any that the known messages
        # do not account for, all go ahead, and no known message claims one.
        ahead: list[int] = []
        batch = list(source.messages())
        if source.fds_in and not self._accounts_for(len(source.fds_in), batch, table, find):
            ahead, source.fds_in = source.fds_in, []
        sink.send(b"", ahead)
        for number, opcode, message in batch:
            target = find(number)
            specs = table.get(target.interface, ()) if target else ()
            if not target or opcode >= len(specs):
                self.can_make_objects &= bool(target) or number < _SERVER_IDS
                sink.send(message)
                continue
            count = specs[opcode].signature.count("h")
            fds = source.fds_in[:count]
            del source.fds_in[:count]
            try:
                passed = handle(target, specs[opcode], message, fds)
            except Malformed:
                passed = message
            except Exception as error:
                passed = message
                self.on_failure(error)
            if len(fds) < count and target.theirs:  # its descriptor has gone ahead, and must not be left for another
                passed = passed or message
            if passed:
                sink.send(passed, fds)
            else:
                for each in fds:
                    os.close(each)
        if source.is_garbled:
            sink.send(source.inbox, source.fds_in)
            source.inbox, source.fds_in = bytearray(), []

    def _accounts_for(
        self,
        fds: int,
        batch: list[tuple[int, int, bytes]],
        table: Mapping[str, list[Spec]],
        find: Callable[[int], Object | None],
    ) -> bool:
        """Whether each descriptor is for a known message, or for one that is yet to come."""
        made: dict[int, str] = {}
        wanted, all_known = 0, True
        for number, opcode, message in batch:
            target = find(number)
            specs = table.get(made.get(number, target.interface if target else ""), ())
            if opcode >= len(specs):
                all_known = False
                continue
            spec = specs[opcode]
            wanted += spec.signature.count("h")
            if "n" in spec.signature:
                try:
                    values = unpack(spec.signature, message[HEAD.size :], ())
                except Malformed:
                    return False
                made[values[spec.signature.index("n")]] = _made_by(spec, values, 0)[0]
        return fds == wanted or (fds > wanted and all_known)

    def _run_hooks(self, target: Object, spec: Spec, values: list[Any]) -> bool:
        drops = False
        for hook in spec.hooks:
            try:
                drops |= bool(hook(target, *values))
            except Exception as error:
                self.on_failure(error)
        return drops

    def _request(self, target: Object, spec: Spec, message: bytes, fds: list[int]) -> bytes | None:
        if not (spec.hooks or spec.ids or spec.name in _DESTRUCTORS) and target.id == target.theirs:
            return message
        values = unpack(spec.signature, message[HEAD.size :], fds)
        theirs, made = list(values), None
        if (new := spec.signature.find("n")) >= 0:
            made = self.objects[values[new]] = Object(values[new], *_made_by(spec, values, target.version))
        drops = self._run_hooks(target, spec, values) or not target.theirs
        for index in spec.ids:
            if other := self.objects.get(values[index]):
                theirs[index] = other.theirs
                drops |= not other.theirs
        if drops and made:
            self.stand_in(made)
        if spec.name in _DESTRUCTORS:
            self.retire(target)
        if drops:
            return None
        if target.id == target.theirs and theirs == values:
            return message
        return pack(target.theirs, spec.opcode, spec.signature, theirs)[0]

    def _event(self, target: Object, spec: Spec, message: bytes, fds: list[int]) -> bytes | None:
        if target is self.display and spec.name == "delete_id":
            return self._delete(unpack("u", message[HEAD.size :], ())[0], message)
        if target.awaits_stand_in:
            return None
        # The app may have given the number of an object that the compositor made to another by now.
        if not target.theirs or (target.id >= _SERVER_IDS and self.objects.get(target.id) is not target):
            return None
        if not (spec.hooks or spec.ids) and target.id == target.theirs:
            return message
        theirs = unpack(spec.signature, message[HEAD.size :], fds)
        values = list(theirs)
        for index in spec.ids:
            number = theirs[index]
            if spec.signature[index] == "n":
                moves = self._has_made_own and (self._is_taken(number) or number > self._highest + 1)
                made = self._add_from_server(self._free_number() if moves else number, spec.makes or "", target.version)
                made.theirs, self._of_compositor[number] = number, made
            if other := self._of_compositor.get(number):
                values[index] = other.id
        if self._run_hooks(target, spec, values):
            return None
        if target.id == target.theirs and theirs == values:
            return message
        return pack(target.id, spec.opcode, spec.signature, values)[0]

    def _delete(self, number: int, message: bytes) -> bytes | None:
        target = self.objects.get(number)
        if target and target.awaits_stand_in:
            target.awaits_stand_in = False
            return None
        if target and not target.theirs and target.is_live:
            target.is_freed = True
            return None
        if target and target is not self.display:
            target.is_live = False
            del self.objects[number]
        return message


def _made_by(spec: Spec, values: list[Any], version: int) -> tuple[str, int]:
    """The new object's interface and version. `wl_registry.bind` names them itself."""
    if spec.makes:
        return spec.makes, version
    return (values[1] or b"").decode(errors="replace"), values[2]


def _send(end: End, number: int, spec: Spec, values: Sequence[Any]) -> None:
    message, fds = pack(number, spec.opcode, spec.signature, values)
    if NO_FD not in fds:
        end.send(message, list(map(os.dup, fds)))
