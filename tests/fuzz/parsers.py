"""The parsers that are deskhand's own, each as a function of bytes. Any exception but a clear refusal is a fault."""

import asyncio
import contextlib
import gc
import json
import socket
import types
from pathlib import Path

from deskhand import commands, frames
from deskhand.engine.result import Picture, Result
from deskhand.fronts import jsonl
from deskhand.fronts.adapters.driver import Driver
from deskhand.host.command_line import CommandLine
from deskhand.host.dispatch import HostContext
from deskhand.host.server import Server
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.keys import parse_keys, parse_modifiers
from deskhand.model.selector import Selector, parse_target
from tests.relay.fuzzing import wayland_messages

_LOOP = asyncio.new_event_loop()
_ANY_ANSWER = {
    "base64": "",
    "format": "png",
    "width": 1280,
    "height": 800,
    "x": 1,
    "y": 1,
    "windows": [],
    "url": "",
    "effect": "confirmed",
    "changes": "",
    "scale": 1,
}


def _text(data):
    return data.decode(errors="surrogateescape")


def selectors(data):
    with contextlib.suppress(DeskhandError):
        target = parse_target(_text(data))
        assert not isinstance(target, Selector) or parse_target(str(target)).steps == target.steps


def keys(data):
    for parse in (parse_keys, parse_modifiers):
        with contextlib.suppress(DeskhandError):
            parse(_text(data))


def command_lines(data):
    line = CommandLine(_text(data).split("\0"), Path("/"))
    try:
        line.parse()
        line.request()
    except DeskhandError as error:
        line.output(error)


async def _bind_only(name, arguments):
    """Stands in for the host, as far as checking a call."""
    commands.named(name).bind({key: value for key, value in arguments.items() if value is not None})
    return Result(dict(_ANY_ANSWER), "", [Picture(b"", "image/png")])


def _lines_of(adapter):
    def answer(data):
        reply = _LOOP.run_until_complete(jsonl._reply(Driver(_bind_only), adapter, data))
        assert reply["ok"] or reply["error"]["code"] != Code.INTERNAL, reply["error"]["message"]
        json.dumps(reply, allow_nan=False)

    return answer


class _Unserved(Server):
    """A host that lets nothing run."""

    build = "b"

    def context(self, agent):
        def refuse(name):
            raise DeskhandError(Code.PAUSED, "no", "no")

        host_guard = types.SimpleNamespace(private="p", audit_log=types.SimpleNamespace(add=len), vault=self)
        caller = types.SimpleNamespace(name="", id="", pid=0, signer=None)
        return HostContext(self, refuse, None, host_guard, caller)

    def __init__(self):
        self._connections = {}

    def facts(self):
        return {"desktop": "p"}

    def masked(self, value):
        return value

    def stop(self, graceful=False):
        pass


def socket_frames(data):
    async def converse():
        ours, theirs = socket.socketpair()
        with ours:
            reader, writer = await asyncio.open_unix_connection(sock=theirs)
            # A line is a kind and a payload. One that begins with ! is sent as it is.
            lines = data.split(b"\n")
            ours.sendall(b"".join(x[1:] if x[:1] == b"!" else frames.pack(x[:1] or b"?", x[1:]) for x in lines))
            serving = asyncio.create_task(_Unserved()._accept(reader, writer))
            for _ in range(12):
                await asyncio.sleep(0)
            ours.shutdown(socket.SHUT_WR)
            with contextlib.suppress(asyncio.CancelledError):
                await serving
            writer.close()
            await writer.wait_closed()
            assert b"This is a fault in deskhand" not in b"".join(iter(lambda: ours.recv(1 << 16), b""))

    lost = []
    _LOOP.set_exception_handler(lambda _, context: lost.append(context))
    _LOOP.run_until_complete(converse())
    gc.collect(0)  # a task that failed unseen says so as it is collected
    assert not lost


def _json(*requests):
    return [json.dumps(each).encode() for each in requests]


# Each parser, with inputs to start from.
PARSERS = {
    "selectors": (
        selectors,
        [b'dialog "Save \\"As\\"" > textfield ~"name" value="x" (focused) #2', b"@e12", b"-1,2.5"],
    ),
    "wayland messages": (wayland_messages, [bytes(range(256)), bytes(range(255, 0, -3))]),
    "keys": (keys, [b"ctrl+shift+KeyA Return mod++ F12", b"ctrl, alt"]),
    "command lines": (
        command_lines,
        [b"click\0--app\0x\0--count=2\0button", b"--json\0window\0move\0001\0-2", b"type\0--\0-", b"drag\0001,2\0a"],
    ),
    "frames": (
        socket_frames,
        [
            b"Ab\0/\0\0json\0type\0-\nItext",
            b'H{"build":"b","folder":"/","defaults":{"session":"s"},"confined":false}\n'
            b'C{"id":1,"command":"click","args":{"target":[1,2],"session":"t"},"folder":"/"}\nZ{"id":1}',
        ],
    ),
    "native": (
        _lines_of("native"),
        _json(
            {"id": 1, "action": "click", "x": 1, "y": 2, "modifiers": ["ctrl"]},
            {"action": "key", "keys": ["ctrl", "s"]},
            {"action": "drag", "targets": '[[1,2],{"x":3,"y":4}]', "region": [1, 2, 3, 4]},
        ),
    ),
    "anthropic": (
        _lines_of("anthropic"),
        _json(
            [{"type": "tool_use", "id": "a", "name": "computer", "input": {"action": "key", "text": "ctrl+s"}}],
            {"action": "scroll", "coordinate": [1, 2], "scroll_direction": "down", "scroll_amount": 3, "text": "alt"},
            {"action": "left_click_drag", "start_coordinate": [1, 2], "coordinate": [3, 4]},
            {"action": "zoom", "region": [1, 2, 30, 40]},
            {"action": "hold_key", "text": "a", "duration": 1.5},
        ),
    ),
    "openai": (
        _lines_of("openai"),
        _json(
            {
                "type": "computer_call",
                "call_id": "c",
                "pending_safety_checks": [{"id": "s", "message": "m"}],
                "actions": [{"type": "click", "button": "left", "x": 1, "y": 2, "keys": ["CTRL"]}],
            },
            {"type": "drag", "path": [{"x": 1, "y": 2}, {"x": 3, "y": 4}]},
            {"type": "scroll", "x": 1, "y": 2, "scroll_x": 0, "scroll_y": 300},
            {"type": "keypress", "keys": ["CTRL", "S"]},
        ),
    ),
    "gemini": (
        _lines_of("gemini"),
        _json(
            [{"function_call": {"id": "i", "name": "click_at", "args": {"x": 10, "y": 20}}}],
            {"name": "type_text_at", "args": {"x": 1, "y": 2, "text": "t", "press_enter": True}},
            {"name": "scroll_at", "args": {"x": 1, "y": 2, "direction": "up", "magnitude": 400}},
            {"name": "key_combination", "args": {"keys": "Control+A", "safety_decision": {"explanation": "e"}}},
        ),
    ),
}
