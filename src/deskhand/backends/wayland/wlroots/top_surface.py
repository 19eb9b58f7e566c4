"""A surface that lies over all windows and panels."""

import contextlib
from collections.abc import Iterator
from typing import Any

from pywayland.protocol.viewporter import WpViewporter
from pywayland.protocol.wayland import WlCompositor

from deskhand.backends.wayland.compositor import Compositor, Output
from deskhand.backends.wayland.wlroots.interfaces import LAYERS

_OVERLAY, _OVER_PANELS = 3, -1


@contextlib.contextmanager
def top_surface(compositor: Compositor, output: Output, namespace: str, edges: int) -> Iterator[tuple[Any, Any, Any]]:
    """The surface, its layer surface and its viewport. It is not committed yet."""
    surface = compositor.bind(WlCompositor).create_surface()
    layer = compositor.bind(LAYERS).get_layer_surface(surface, output.proxy, _OVERLAY, namespace)
    viewport = compositor.bind(WpViewporter).get_viewport(surface)
    layer.set_anchor(edges)
    layer.set_exclusive_zone(_OVER_PANELS)
    try:
        yield surface, layer, viewport
    finally:
        for part in (viewport, layer, surface):
            part.destroy()
