"""One connection to the compositor, on the event loop: what it advertises, its outputs and its keymap."""

import asyncio
import atexit
import contextlib
import mmap
import os
import socket
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pywayland.client import Display as WlDisplay
from pywayland.protocol.wayland import WlOutput, WlSeat, WlShm
from pywayland.protocol.xdg_output_unstable_v1 import ZxdgOutputManagerV1

from deskhand.model import Display, Rect
from deskhand.model.errors import no_display
from deskhand.relay.wire import peer_of
from deskhand.system.thin_posix import RELAY_SUFFIX

_TIMEOUT_SECONDS = 10
_HAS_POINTER, _HAS_KEYBOARD = 1, 2
_CURRENT_MODE = 1


def add_handlers(proxy: Any, **handlers: Callable[..., object]) -> None:
    for event, handler in handlers.items():
        proxy.dispatcher[event] = lambda _, *arguments, handler=handler: handler(*arguments) and None


@dataclass(slots=True)
class Output:
    proxy: Any
    logical: Any = None
    name: str = ""
    corner: tuple[int, int] = (0, 0)
    size: tuple[int, int] = (0, 0)
    pixels: tuple[int, int] = (0, 0)
    # Quarter turns, plus 4 if it is mirrored.
    transform: int = 0

    @property
    def bounds(self) -> Rect:
        return Rect(*self.corner, *self.size)

    def describe(self, manager: Any) -> None:
        self.logical = manager.get_xdg_output(self.proxy)
        add_handlers(
            self.logical,
            logical_position=lambda *corner: setattr(self, "corner", corner),
            logical_size=lambda *size: setattr(self, "size", size),
            name=lambda name: setattr(self, "name", name),
        )


class Compositor:
    def __init__(self, environment: Mapping[str, str]) -> None:
        display = environment["WAYLAND_DISPLAY"].removesuffix(RELAY_SUFFIX)
        self.path = os.path.join(environment.get("XDG_RUNTIME_DIR", ""), display)
        with socket.socket(socket.AF_UNIX) as connection:
            try:
                connection.connect(self.path)
            except OSError as error:
                raise no_display(
                    f"cannot connect to the Wayland display {self.path!r}",
                    "Check WAYLAND_DISPLAY and XDG_RUNTIME_DIR, or work on a private desktop: --desktop default",
                ) from error
            self.pid, self.user = peer_of(connection)
            self._connection = WlDisplay(connection.detach())
        self._connection.connect()
        # The garbage collector may free a connection before its objects, which ends the process.
        atexit.register(self._connection.disconnect)
        self.lost = False
        # By interface, the number and the version of its first global.
        self.globals: dict[str, tuple[int, int]] = {}
        self.outputs: dict[int, Output] = {}
        self.seat: Any = None
        self._capabilities = 0
        self._bound: dict[str, Any] = {}
        self._event_arrived = asyncio.Event()
        self._registry = self._connection.get_registry()
        add_handlers(
            self._registry, global_remove=lambda number: self.outputs.pop(number, None), **{"global": self._on_global}
        )
        self._descriptor = self._connection.get_fd()
        asyncio.get_running_loop().add_reader(self._descriptor, self._pump)

    @classmethod
    async def open(cls, environment: Mapping[str, str]) -> "Compositor":
        compositor = cls(environment)
        await compositor.sync()
        if seat := compositor.bind(WlSeat, 5):
            compositor.seat = seat
            add_handlers(seat, capabilities=lambda offered: setattr(compositor, "_capabilities", offered))
        await compositor.sync()
        return compositor

    def _on_global(self, number: int, interface: str, version: int) -> None:
        self.globals.setdefault(interface, (number, version))
        if interface == WlOutput.name:
            output = self.outputs[number] = Output(self._registry.bind(number, WlOutput, min(version, 3)))
            add_handlers(
                output.proxy,
                geometry=lambda *fields: setattr(output, "transform", fields[-1]),
                mode=lambda flags, *mode: setattr(
                    output, "pixels", mode[:2] if flags & _CURRENT_MODE else output.pixels
                ),
            )

    def bind(self, interface: Any, version: int = 1) -> Any:
        """A global's object, in at most this version. None if the compositor lacks it."""
        if interface.name in self.globals and interface.name not in self._bound:
            number, offered = self.globals[interface.name]
            self._bound[interface.name] = self._registry.bind(number, interface, min(version, offered))
        return self._bound.get(interface.name)

    def adopt(self, proxy: Any) -> None:
        """pywayland gives an object that the compositor made to the first connection that the process still has."""
        proxy._display._children.discard(proxy)
        proxy._display = self._connection
        self._connection._children.add(proxy)

    @property
    def has_pointer(self) -> bool:
        return bool(self._capabilities & _HAS_POINTER)

    def _pump(self) -> None:
        try:
            self._connection.read()
            self._connection.dispatch()
            self._connection.flush()
        except RuntimeError:
            self._drop()
        self._event_arrived.set()

    def _drop(self) -> None:
        self.lost = True
        asyncio.get_running_loop().remove_reader(self._descriptor)

    def flush(self) -> None:
        self._connection.flush()

    def check(self) -> None:
        if self.lost:
            raise no_display("the compositor has gone", "Try again, which reconnects.")

    async def until(self, holds: Callable[[], object], seconds: float) -> bool:
        """Send all requests, and wait until the compositor's events make something true."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not holds():
                    self.check()
                    self._connection.flush()
                    self._event_arrived.clear()
                    await self._event_arrived.wait()
        return bool(holds())

    async def sync(self) -> None:
        """Wait until the compositor has done all that was asked, and handle the events from before."""
        self.check()
        done: list[int] = []
        callback = self._connection.sync()
        add_handlers(callback, done=done.append)
        try:
            if not await self.until(lambda: done, _TIMEOUT_SECONDS):
                raise no_display("the compositor does not answer", "Wait, and try again.")
        finally:
            callback.destroy()

    async def screens(self) -> list[Output]:
        await self.sync()
        manager = self.bind(ZxdgOutputManagerV1, 2)
        for output in self.outputs.values():
            if manager and not output.logical:
                output.describe(manager)
        if any(not output.size[0] for output in self.outputs.values()):
            await self.sync()
        return [output for output in self.outputs.values() if output.size[0]]

    async def displays(self) -> list[Display]:
        return [
            Display(each.name or str(index + 1), each.bounds, round(max(each.pixels) / max(each.size), 2), not index)
            for index, each in enumerate(await self.screens())
        ]

    async def keymap(self) -> str | None:
        """The text of the seat's keymap, if it has a keyboard."""
        await self.sync()
        if not self._capabilities & _HAS_KEYBOARD:
            return None
        found: list[str] = []

        def take(_: int, descriptor: int, size: int) -> None:
            found.append(os.pread(descriptor, size, 0).rstrip(b"\0").decode(errors="replace"))
            os.close(descriptor)

        keyboard = self.seat.get_keyboard()
        add_handlers(keyboard, keymap=take)
        try:
            await self.sync()
        finally:
            keyboard.release()
        return found[-1] if found else None

    @contextlib.contextmanager
    def buffer(self, layout: int, width: int, height: int, stride: int) -> Iterator[tuple[Any, mmap.mmap]]:
        """Pixels that are shared with the compositor."""
        with open(os.memfd_create("deskhand"), "r+b") as file:
            file.truncate(stride * height)
            pool = self.bind(WlShm).create_pool(file.fileno(), stride * height)
            memory = mmap.mmap(file.fileno(), stride * height)
        buffer = pool.create_buffer(0, width, height, stride, layout)
        pool.destroy()
        try:
            yield buffer, memory
        finally:
            buffer.destroy()
            memory.close()

    async def close(self) -> None:
        if not self.lost:
            self._connection.flush()
            self._drop()
        self._connection.disconnect()
        atexit.unregister(self._connection.disconnect)
