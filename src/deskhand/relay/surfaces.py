"""What the app draws: its surfaces, their buffers, and the frame callbacks that keep it drawing."""

import math
import os
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from deskhand.relay.agent import Agent, now_ms
from deskhand.relay.damage import Box, Damage
from deskhand.relay.link import Link, Object
from deskhand.relay.wire import NO_FD, File

_FRAME_SECONDS = 1 / 60
# A compositor that has not called back by then does not show the window.
_STALLED_SECONDS = 0.1
_MAX_REPAINTS = 64
# With explicit sync, only the compositor can give a buffer back, so none can be withheld. Every driver but NVIDIA's
# does as well with the kernel's implicit sync, which it uses if it is not offered this.
_EXPLICIT_SYNC, _NVIDIA = b"wp_linux_drm_syncobj_manager_v1", "/sys/module/nvidia"
_EVERYWHERE = 0, 0, 0x7FFFFFFF, 0x7FFFFFFF


class Pixels(NamedTuple):
    """A buffer in shared memory."""

    pool: File
    offset: int
    width: int
    height: int
    stride: int
    format: int


class Surface:
    def __init__(self, own: Object) -> None:
        self.object = own
        self.parent: Surface | None = None
        # Itself and its subsurfaces, the lowest first.
        self.stack = [self]
        self.position = 0, 0
        self.attached: tuple[Object | None] | None = None
        # What the next commit changes, each with whether it counts in the buffer's pixels.
        self.damaged: list[tuple[Box, bool]] = []
        # Where and when it and its subsurfaces drew, since the host last asked, and how they lay then.
        self.repaints: dict[Box, float] | None = None
        self.layout: object = None
        self.has_buffer = False
        # None if the buffer is on a GPU.
        self.pixels: Pixels | None = None
        self.scale, self.transform = 1, 0
        self.crop: tuple[float, float, float, float] | None = None
        self.stretched: tuple[int, int] | None = None
        # Where it takes the pointer. None is everywhere.
        self.input: list[Box] | None = None
        # While the compositor gets none of its buffers, or none of its commits either.
        self.withholds_buffers = self.withholds_commits = False
        self.has_fences = False
        # The latest buffer that the compositor did not get.
        self.kept: Object | None = None
        # Set while it is a window or a pop-up.
        self.on_commit: Callable[[], None] | None = None

    @property
    def root(self) -> "Surface":
        return self.parent.root if self.parent else self

    @property
    def size(self) -> tuple[int, int]:
        if self.stretched or self.crop:
            return self.stretched or (int(self.crop[2]), int(self.crop[3]))  # type: ignore[index]
        width, height = (self.pixels.width, self.pixels.height) if self.pixels else (0, 0)
        return (width // self.scale, height // self.scale)[:: -1 if self.transform % 2 else 1]  # type: ignore[return-value]

    def layers(self, x: int = 0, y: int = 0) -> Iterator[tuple["Surface", int, int]]:
        """All that shows of it, the lowest first, each with its corner."""
        for each in self.stack if self.has_buffer else ():
            if each is self:
                yield self, x, y
            else:
                yield from each.layers(x + each.position[0], y + each.position[1])

    def in_root(self, box: Box, *, of_buffer: bool) -> Box:
        scale: float = self.scale if of_buffer else 1
        if of_buffer and (self.transform or self.crop or self.stretched):
            if self.transform or self.crop or not self.pixels:
                return _EVERYWHERE
            scale = max(1, self.pixels.width) / self.size[0]
        x, y, at = box[0] / scale, box[1] / scale, self
        while at.parent:
            x, y, at = x + at.position[0], y + at.position[1], at.parent
        left, top = math.floor(x), math.floor(y)
        return left, top, math.ceil(x + box[2] / scale) - left, math.ceil(y + box[3] / scale) - top

    def takes(self, x: float, y: float) -> bool:
        def holds(left: int, top: int, width: int, height: int) -> bool:
            return left <= x < left + width and top <= y < top + height

        return holds(0, 0, *self.size) and (self.input is None or any(holds(*box) for box in self.input))


class Surfaces:
    def __init__(self, link: Link, agent: Agent) -> None:
        self._link = link
        self._agent = agent
        self.damage = Damage()
        self.uses_gpu = False
        # Called when a surface that is withheld can be so no longer.
        self.on_fences: Callable[[], None] = lambda: None
        # Callbacks that the compositor has yet to answer, each with its window's surface and since when.
        self._awaited: dict[Object, tuple[Surface, float]] = {}
        # Those that we answer at `frames_due`.
        self._frames: list[Object] = []
        self.frames_due: float | None = None
        self._last_frame = 0.0
        # The buffers that are kept, and whether the app has destroyed each.
        self._kept: dict[Object, bool] = {}
        link.on_request("wl_compositor", create_surface=self._create, create_region=self._create_region)
        link.on_request("wl_region", add=lambda region, *box: region.data.append(box))
        link.on_request("wl_shm", create_pool=self._create_pool)
        link.on_request("wl_shm_pool", create_buffer=self._create_buffer)
        link.on_request("wl_buffer", destroy=self._destroy_buffer)
        link.on_request("zwp_linux_buffer_params_v1", create=self._use_gpu, create_immed=self._use_gpu)
        link.on_event("wl_registry", **{"global": _hides_global})
        link.on_request("wp_linux_drm_syncobj_manager_v1", get_surface=self._use_fences)
        link.on_request("zwp_linux_explicit_synchronization_v1", get_synchronization=self._use_fences)
        # These wait for the screen, which a withheld surface never reaches.
        link.on_request("wp_fifo_manager_v1", get_fifo=self._extend)
        link.on_request(
            "wp_fifo_v1", **dict.fromkeys(("set_barrier", "wait_barrier"), lambda own: _is_withheld(own.data))
        )
        link.on_request("wp_commit_timing_manager_v1", get_timer=self._extend)
        link.on_request("wp_commit_timer_v1", set_timestamp=lambda own, *_: _is_withheld(own.data))
        link.on_request(
            "wl_surface",
            destroy=self._destroy,
            attach=self._attach,
            damage=lambda own, *box: own.data.damaged.append((box, False)),
            damage_buffer=lambda own, *box: own.data.damaged.append((box, True)),
            commit=self._commit,
            frame=self._frame,
            set_input_region=self._set_input,
            set_buffer_scale=lambda own, scale: setattr(own.data, "scale", max(1, scale)),
            set_buffer_transform=lambda own, transform: setattr(own.data, "transform", transform),
        )
        link.on_event("wl_callback", done=self._on_done)
        link.on_request("wl_subcompositor", get_subsurface=self._adopt)
        link.on_request(
            "wl_subsurface",
            destroy=lambda sub: _detach(sub.data),
            set_position=lambda sub, *position: setattr(sub.data, "position", position),
            place_above=lambda sub, other: self._restack(sub.data, other, 1),
            place_below=lambda sub, other: self._restack(sub.data, other, 0),
        )
        link.on_request("wp_viewporter", get_viewport=self._extend)
        link.on_request(
            "wp_viewport",
            destroy=lambda view: vars(view.data).update(crop=None, stretched=None),
            set_source=lambda view, *box: setattr(view.data, "crop", box if box[2] > 0 else None),
            set_destination=lambda view, *size: setattr(view.data, "stretched", size if size[0] > 0 else None),
        )

    def _create(self, _: Object, number: int) -> None:
        made = self._link.objects[number]
        made.data = Surface(made)

    def _create_region(self, _: Object, number: int) -> None:
        self._link.objects[number].data = []

    def _extend(self, _: Object, number: int, surface: int) -> None:
        self._link.objects[number].data = self._link.data(surface)

    def _create_pool(self, _: Object, number: int, descriptor: int, size: int) -> None:
        self._link.objects[number].data = File(descriptor)

    def _create_buffer(self, pool: Object, number: int, *layout: int) -> None:
        self._link.objects[number].data = Pixels(pool.data, *layout)

    def _use_gpu(self, *_: Any) -> None:
        self.uses_gpu = True

    def _use_fences(self, _: Object, number: int, surface: int) -> None:
        self.uses_gpu = self._link.data(surface).has_fences = True
        if _is_withheld(self._link.data(surface)):
            self.on_fences()

    def _set_input(self, own: Object, region: int) -> None:
        own.data.input = list(self._link.data(region)) if region else None

    def _adopt(self, _: Object, number: int, surface: int, parent: int) -> None:
        child, above = self._link.data(surface), self._link.data(parent)
        self._link.objects[number].data = child
        if not child.parent and above.root is not child:
            child.parent, child.position = above, (0, 0)
            above.stack.append(child)

    def _restack(self, child: Surface, other: int, after: int) -> None:
        if child.parent and (sibling := self._link.data(other)) in child.parent.stack and sibling is not child:
            child.parent.stack.remove(child)
            child.parent.stack.insert(child.parent.stack.index(sibling) + after, child)

    def _destroy(self, own: Object) -> None:
        self._keep(own.data, None)
        _detach(own.data)
        own.data.has_buffer, own.data.pixels = False, None

    def _attach(self, own: Object, buffer: int, *_: int) -> bool:
        surface: Surface = own.data
        surface.attached = (self._link.objects.get(buffer),)
        return _is_withheld(surface)

    def _commit(self, own: Object) -> bool:
        surface: Surface = own.data
        if surface.attached:
            (buffer,), surface.attached = surface.attached, None
            surface.has_buffer, surface.pixels = bool(buffer), buffer.data if buffer else None
            self._keep(surface, buffer if _is_withheld(surface) else None)
        root = surface.root
        if root.on_commit:
            self.damage.add(own.id, [box for box, _ in surface.damaged])
        if root.repaints is not None:
            boxes = [surface.in_root(box, of_buffer=of_buffer) for box, of_buffer in surface.damaged]
            root.repaints |= dict.fromkeys(boxes, time.monotonic())
            if len(root.repaints) > _MAX_REPAINTS:
                root.repaints = None
        surface.damaged = []
        if surface.on_commit:
            surface.on_commit()
        return root.withholds_commits

    def _keep(self, surface: Surface, buffer: Object | None) -> None:
        earlier, surface.kept = surface.kept, buffer
        if earlier and earlier is not buffer:
            self._link.event(earlier, "release")
            self._forget(earlier)
        if buffer:
            self._kept.setdefault(buffer, False)

    def _forget(self, buffer: Object) -> None:
        if self._kept.pop(buffer, False):
            self._link.request(buffer, "destroy")

    def _destroy_buffer(self, buffer: Object) -> bool:
        """One that is kept must last, or there would be nothing to show its window with."""
        if buffer in self._kept:
            self._kept[buffer] = True
        return buffer in self._kept

    def show(self, surface: Surface) -> None:
        """Give the compositor what was withheld."""
        link, surface.withholds_buffers = self._link, False
        if buffer := surface.kept:
            surface.kept = None
            link.request(surface.object, "attach", buffer.theirs, 0, 0)
            link.request(surface.object, "damage", *_EVERYWHERE)
            link.request(surface.object, "commit")
            self._forget(buffer)
        if surface.attached:  # the app is in the middle of a frame
            link.request(surface.object, "attach", surface.attached[0].theirs if surface.attached[0] else 0, 0, 0)

    def discard(self, surface: Surface) -> None:
        """Its window has gone without ever being shown."""
        surface.withholds_buffers = surface.withholds_commits = False
        for each, _, _ in list(surface.layers()):
            self._keep(each, None)

    def _frame(self, own: Object, number: int) -> bool:
        """A compositor calls back only a window that it shows, and the app draws nothing more until then."""
        root, callback = own.data.root, self._link.objects[number]
        if self._agent.needs_frames or root.withholds_buffers or root.withholds_commits:
            self._schedule(callback)
            return True
        self._awaited[callback] = root, time.monotonic()
        return False

    def _schedule(self, callback: Object) -> None:
        self._frames.append(callback)
        # At an even pace, and never so soon that it comes before the commit.
        self.frames_due = self.frames_due or max(self._last_frame + _FRAME_SECONDS, time.monotonic() + 0.002)

    def _on_done(self, callback: Object, _: int) -> bool:
        self._note_stall(callback)
        self._awaited.pop(callback, None)
        answered, callback.is_live = not callback.is_live, False
        return answered

    def _note_stall(self, callback: Object) -> None:
        """While the app waited for it, it may have changed without drawing."""
        root, since = self._awaited.get(callback, (None, 0))
        if root and time.monotonic() > since + _STALLED_SECONDS:
            root.repaints = None

    def take_repaints(self, root: Surface) -> dict[Box, float] | None:
        for callback in self._awaited:
            self._note_stall(callback)
        drawn, root.repaints = root.repaints, {}
        earlier, root.layout = root.layout, [(each, x, y, each.size) for each, x, y in root.layers()]
        return drawn if root.layout == earlier else None

    def wake(self) -> None:
        """Answer the callbacks that the compositor sits on."""
        if self._agent.needs_frames:
            for callback in self._awaited:
                self._note_stall(callback)
                self._schedule(callback)
            self._awaited.clear()

    def send_frames(self) -> None:
        frames, self._frames = self._frames, []
        self._last_frame, self.frames_due = self.frames_due or 0.0, None
        for callback in frames:
            self._link.event(callback, "done", now_ms())
            self._link.retire(callback)

    def picture(self, surface: Surface) -> tuple[list[dict[str, Any]], list[int]]:
        """Its layers, and the file of each. There are none if any cannot be read."""
        layers, files = [], []
        for each, x, y in surface.layers():
            if not each.pixels or each.pixels.pool.fd == NO_FD or each.transform:
                return [], []
            crop = each.crop and [side * each.scale for side in each.crop]
            layers.append({"box": [x, y, *each.size], "layout": each.pixels[1:], "crop": crop})
            files.append(each.pixels.pool.fd)
        return layers, files


def _hides_global(_: Object, name: int, interface: bytes | None, version: int) -> bool:
    return interface == _EXPLICIT_SYNC and not os.path.exists(_NVIDIA)


def _is_withheld(surface: Surface) -> bool:
    return surface.withholds_buffers or surface.root.withholds_commits


def _detach(child: Surface) -> None:
    if child.parent:
        child.parent.stack.remove(child)
        child.parent = None
