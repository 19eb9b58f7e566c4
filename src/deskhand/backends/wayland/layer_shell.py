"""Pictures over all windows, through which clicks pass, on a compositor that has layer-shell."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from PIL import Image
from pywayland.protocol.viewporter import WpViewporter
from pywayland.protocol.wayland import WlCompositor

from deskhand.backends.wayland.compositor import Compositor, Output, add_handlers
from deskhand.backends.wayland.wlroots.interfaces import LAYERS
from deskhand.backends.wayland.wlroots.top_surface import top_surface
from deskhand.model import Rect

# KWin takes the kind of window from it, and would list any other as an app's.
_NAMESPACE = "tooltip"
_TOP_LEFT = 5
_ARGB, _ALL = 0, 1 << 16


class _Shown(NamedTuple):
    surface: Any
    parts: contextlib.ExitStack


class LayerShell:
    def __init__(self, compositor: Compositor) -> None:
        self._compositor = compositor
        self._shown: dict[str, _Shown] = {}

    @classmethod
    def offered(cls, compositor: Compositor) -> "LayerShell | None":
        return cls(compositor) if {LAYERS.name, WpViewporter.name} <= compositor.globals.keys() else None

    async def put(self, name: str, picture: Image.Image, area: Rect) -> None:
        await self.remove(name)
        output = next((each for each in await self._compositor.screens() if each.bounds.holds(area.center)), None)
        if not output:
            return
        with contextlib.ExitStack() as parts:
            surface = parts.enter_context(self._surface(output, area))
            await self._compositor.sync()  # it may have no pixels before it is configured
            shown = self._shown[name] = _Shown(surface, parts.pop_all())
        await self._draw(shown, picture)

    async def remove(self, name: str) -> None:
        if shown := self._shown.pop(name, None):
            with shown.parts:
                # Some compositors fade out a surface that is destroyed, and a picture of the screen would catch that.
                await self._draw(shown, Image.new("RGBA", (1, 1)))
            self._compositor.flush()

    async def _draw(self, shown: _Shown, picture: Image.Image) -> None:
        width, height = picture.size
        buffer, memory = shown.parts.enter_context(self._compositor.buffer(_ARGB, width, height, 4 * width))
        memory[:] = picture.tobytes("raw", "BGRa")
        shown.surface.attach(buffer, 0, 0)
        shown.surface.damage(0, 0, _ALL, _ALL)
        shown.surface.commit()
        await self._compositor.sync()

    @contextlib.contextmanager
    def _surface(self, output: Output, area: Rect) -> Iterator[Any]:
        with top_surface(self._compositor, output, _NAMESPACE, _TOP_LEFT) as (surface, layer, viewport):
            nowhere = self._compositor.bind(WlCompositor).create_region()
            surface.set_input_region(nowhere)
            nowhere.destroy()
            add_handlers(layer, configure=lambda serial, *_: layer.ack_configure(serial))
            layer.set_margin(area.y - output.bounds.y, 0, 0, area.x - output.bounds.x)
            layer.set_size(area.width, area.height)
            viewport.set_destination(area.width, area.height)
            surface.commit()
            yield surface
