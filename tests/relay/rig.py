"""A relay whose app and compositor are both played here, message by message."""

import contextlib
import json
import os
import socket

from deskhand.backends.wayland.relay.protocols import known_protocols
from deskhand.relay.link import Tables
from deskhand.relay.steering import VERSION, Relay
from deskhand.relay.wire import End, pack, unpack

TABLES = Tables(known_protocols())
# The objects that `Rig.with_window` makes, by their numbers.
REGISTRY, COMPOSITOR, SHM, SHELL, SEAT, DATA, UNKNOWN, KEYBOARD, POINTER, DEVICE, POOL, BUFFER = range(2, 14)
SURFACE, XDG, TOPLEVEL, NEXT = range(14, 18)
FIRST_OFFER = 0xFF000000


class Rig(contextlib.ExitStack):
    def __init__(self, door=None):
        super().__init__()
        pairs = [list(map(self.enter_context, socket.socketpair())) for _ in range(2)]
        self.relay = Relay(pairs[0][1], pairs[1][1], known_protocols(), door)
        self.app, self.compositor = End(pairs[0][0]), End(pairs[1][0])
        self.interfaces = {1: "wl_display"}
        self.callback(self.forget)

    def pump(self):
        for _ in range(3):
            for end in (self.app, self.compositor):
                end.flush()
            self.relay.step(0)
            for end in (self.app, self.compositor):
                end.read()

    def _note(self, spec, values):
        if "n" in spec.signature:
            self.interfaces[values[spec.signature.index("n")]] = spec.makes or values[1].decode()

    def _send(self, end, table, number, name, values):
        spec = next(each for each in table[self.interfaces[number]] if each.name == name)
        self._note(spec, values)
        message, fds = pack(number, spec.opcode, spec.signature, values)
        end.send(message, list(map(os.dup, fds)))
        self.pump()

    def request(self, number, name, *values):
        self._send(self.app, TABLES.requests, number, name, values)

    def event(self, number, name, *values):
        self._send(self.compositor, TABLES.events, number, name, values)

    def _heard(self, end, table):
        found = []
        for number, opcode, message in end.messages():
            spec = table[self.interfaces[number]][opcode]
            fds = [end.fds_in.pop(0) for _ in range(spec.signature.count("h"))]
            for each in fds:
                self.callback(os.close, each)
            values = unpack(spec.signature, message[8:], fds)
            if end is self.app:
                self._note(spec, values)
            found.append((number, spec.name, *values))
        return found

    def app_got(self):
        return self._heard(self.app, TABLES.events)

    def compositor_got(self):
        return self._heard(self.compositor, TABLES.requests)

    def forget(self):
        for end in (self.app, self.compositor):
            end.inbox.clear()
            while end.fds_in:
                os.close(end.fds_in.pop())

    def file(self, content=b""):
        self.callback(os.close, made := os.memfd_create("test"))
        os.write(made, content)
        return made

    def order(self, order, fds=(), **arguments):
        reply = self.relay.obey(json.dumps([0, VERSION, order, arguments]).encode(), list(fds))
        self.pump()
        return reply

    def with_window(self, capabilities=3):
        self.request(1, "get_registry", REGISTRY)
        names = [b"wl_compositor", b"wl_shm", b"xdg_wm_base", b"wl_seat", b"wl_data_device_manager", b"unheard_of"]
        for number, name in enumerate(names, COMPOSITOR):
            self.request(REGISTRY, "bind", number, name, 5, number)
        self.event(SEAT, "capabilities", capabilities)
        if capabilities:
            self.get_devices()
            self.event(KEYBOARD, "keymap", 1, self.file(b"theirs"), 6)
        self.request(DATA, "get_data_device", DEVICE, SEAT)
        self.request(SHM, "create_pool", POOL, self.file(bytes(4096)), 4096)
        self.request(POOL, "create_buffer", BUFFER, 0, 32, 32, 128, 0)
        self.open_window(SURFACE, BUFFER)
        self.forget()
        return self

    def get_devices(self):
        self.request(SEAT, "get_keyboard", KEYBOARD)
        self.request(SEAT, "get_pointer", POINTER)

    def open_window(self, surface, buffer):
        """It takes this number and the next two."""
        self.request(COMPOSITOR, "create_surface", surface)
        self.request(SHELL, "get_xdg_surface", surface + 1, surface)
        self.request(surface + 1, "get_toplevel", surface + 2)
        self.request(surface, "commit")
        if self.relay.link.objects[surface + 1].awaits_stand_in:
            self.event(1, "delete_id", surface + 1)
        self.event(surface + 2, "configure", 0, 0, b"")
        self.event(surface + 1, "configure", 1)
        self.request(surface + 1, "ack_configure", 1)
        self.request(surface, "attach", buffer, 0, 0)
        self.request(surface, "commit")

    def take_over(self):
        self.order("act", rooms=[])
        self.order("begin")
        self.order("keymap", [self.file(b"ours")], size=4)
        self.order("focus", window=1)
