"""Where the pointer is. Only the surface under it is told, so a clear one covers each output for a moment."""

import contextlib
from collections.abc import Iterator
from typing import Any

from pywayland.protocol.viewporter import WpViewporter

from deskhand.backends.wayland.compositor import Compositor, Output, add_handlers
from deskhand.backends.wayland.wlroots.interfaces import LAYERS
from deskhand.backends.wayland.wlroots.top_surface import top_surface
from deskhand.model import Point

_EVERY_EDGE = 15


async def find_pointer(compositor: Compositor) -> Point | None:
    """None if the seat has no pointer, or if a menu or a drag holds it."""
    outputs = await compositor.screens()
    if not (compositor.has_pointer and compositor.bind(LAYERS) and compositor.bind(WpViewporter)):
        return None
    found: list[Point] = []
    with contextlib.ExitStack() as stack:
        clear, _ = stack.enter_context(compositor.buffer(0, 1, 1, 4))
        corners = {stack.enter_context(_cover(compositor, output, clear)): output.corner for output in outputs}

        def entered(_: int, surface: Any, x: float, y: float) -> None:
            found.append(Point(corners[surface][0] + int(x), corners[surface][1] + int(y)))

        pointer = compositor.seat.get_pointer()
        stack.callback(pointer.release)
        add_handlers(pointer, enter=entered)
        await compositor.sync()  # each cover is given its size
        await compositor.sync()  # and lies there
    await compositor.sync()
    return found[0] if found else None


@contextlib.contextmanager
def _cover(compositor: Compositor, output: Output, clear: Any) -> Iterator[Any]:
    with top_surface(compositor, output, "deskhand", _EVERY_EDGE) as (surface, layer, viewport):

        def configured(serial: int, width: int, height: int) -> None:
            layer.ack_configure(serial)
            viewport.set_destination(width, height)
            surface.attach(clear, 0, 0)
            surface.commit()

        add_handlers(layer, configure=configured)
        surface.commit()
        yield surface
