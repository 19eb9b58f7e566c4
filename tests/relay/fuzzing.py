"""Any bytes from the app and from the compositor, and orders between them. The relay must go on passing messages."""

import contextlib
import os

from deskhand.relay.wire import HEAD
from tests.relay.rig import FIRST_OFFER, NEXT, TABLES, Rig

_ORDERS = [
    ("keys", {"window": 1, "strokes": [[30, 1, 4]]}),
    ("move", {"places": [[1, 5, 5]], "is_outside": False}),
    ("button", {"button": 272, "down": True}),
    ("button", {"button": 272, "down": False}),
    ("offer", {"selection": "clipboard", "tag": "a", "formats": ["text/plain"]}),
    ("picture", {"window": 2}),
    ("act", {"rooms": []}),
    ("repaints", {"window": 1}),
    ("last_frame", {"since": 1.0}),
    ("begin_text", {"window": 1}),
    ("text", {"text": "é"}),
    ("take_drag", {"formats": ["text/plain"], "actions": 3, "forced": 0}),
    ("tell_drag", {"event": "dnd_finished", "value": None}),
    *((name, {}) for name in ("state", "begin", "end", "hand_back", "ping", "lend_drag")),
]
_NOBODYS = HEAD.pack(0xDEAD, 0, 12) + b"last"


class _UsedUp(Exception):
    pass


def _number(byte):
    """Mostly that of an object."""
    return FIRST_OFFER + byte % 3 if byte > 240 else byte % (NEXT + 8)


def _message(rig, table, take):
    """Well formed as far as its object is known, with arguments that need make no sense."""
    number, body, fds = _number(take()), b"", []
    known = rig.relay.link.objects.get(number)
    specs = table.get(known.interface if known else "", ())
    opcode = take() % (len(specs) + 1)
    for kind in specs[opcode].signature if opcode < len(specs) else "uh"[: take() % 3]:
        if kind == "h":
            fds.append(rig.file())
        elif kind in "sa":
            size = take() % 9
            body += size.to_bytes(4, "little") + bytes([take() for _ in range(size + -size % 4)])
        else:
            body += _number(take()).to_bytes(4, "little")
    return HEAD.pack(number, opcode, HEAD.size + len(body)) + body, fds


def wayland_messages(data):
    stream = iter(data)

    def take():
        if (byte := next(stream, None)) is None:
            raise _UsedUp
        return byte

    with Rig() as rig:
        rig.with_window().take_over()
        with contextlib.suppress(_UsedUp):
            while True:
                choice = take()
                end, table = (rig.app, TABLES.requests) if choice % 2 else (rig.compositor, TABLES.events)
                if choice < 40:
                    name, arguments = _ORDERS[choice % len(_ORDERS)]
                    rig.order(name, **arguments)
                elif choice < 50:
                    size = take() % 6 * 4
                    head = HEAD.pack(_number(take()), take() % 12, HEAD.size + size)
                    end.send(head + bytes([take() for _ in range(size)]))
                else:
                    message, fds = _message(rig, table, take)
                    end.send(message, list(map(os.dup, fds)))
                rig.pump()
                rig.forget()
        for source, sink in ((rig.app, rig.compositor), (rig.compositor, rig.app)):
            source.send(_NOBODYS)
            rig.pump()
            assert _NOBODYS in sink.inbox
