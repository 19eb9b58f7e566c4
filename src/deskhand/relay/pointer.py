"""The agent's pointer, on the app's own `wl_pointer`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from deskhand.relay.agent import Agent, now_ms
from deskhand.relay.link import Link, Object
from deskhand.relay.surfaces import Surface
from deskhand.relay.windows import Window

_NOTCH, _WHEEL = 10, 0
# From this version on, a notch is told in parts of 120.
_FINE_WHEEL = 8


class Spot(NamedTuple):
    window: Window
    surface: Surface
    x: float
    y: float


def spot_in(window: Window, x: float, y: float, surface: Surface | None = None) -> Spot:
    """The point counts from the window's corner. Unless a surface is named, it is the topmost that takes the point."""
    x, y = x + window.geometry[0], y + window.geometry[1]
    spots = [Spot(window, each, x - left, y - top) for each, left, top in window.surface.layers()]
    fitting = [each for each in spots if (each.surface is surface if surface else each.surface.takes(each.x, each.y))]
    return fitting[-1] if fitting else Spot(window, window.surface, x, y)


class _Real:
    """Where the compositor last told one `wl_pointer` that it is."""

    def __init__(self) -> None:
        self.focus: Object | None = None
        self.place = 0.0, 0.0
        self.serial = 0


class Pointer:
    def __init__(self, link: Link, agent: Agent, on_person: Callable[[bool], None]) -> None:
        """`on_person` is told whether they pressed or scrolled, or only moved."""
        self._link = link
        self._agent = agent
        self._on_person = on_person
        self.devices: list[Object] = []
        self.spot: Spot | None = None
        self._taken: list[Object] = []
        self.buttons: list[int] = []
        link.on_event(
            "wl_pointer",
            enter=self._on_enter,
            leave=self._on_leave,
            motion=self._on_motion,
            button=self._on_button,
            frame=lambda own: own in self._taken,
            **dict.fromkeys(("axis", "axis_source", "axis_discrete", "axis_value120"), self._on_wheel),
        )
        # It would change the person's cursor, if that rests on the app.
        link.on_request("wl_pointer", set_cursor=lambda own, serial, *_: agent.gave(serial))
        link.on_request("wp_cursor_shape_device_v1", set_shape=lambda own, serial, shape: agent.gave(serial))

    def add(self, device: Object, *, is_steered: bool) -> None:
        device.data = _Real()
        self.devices = [each for each in self.devices if each.is_live] + [device] * is_steered

    def _on_enter(self, own: Object, serial: int, surface: int, x: float, y: float) -> bool:
        """That is no sign of the person: a window may have come under a pointer that rests."""
        own.data.focus, own.data.place, own.data.serial = self._link.objects.get(surface), (x, y), serial
        return own in self._taken

    def _on_leave(self, own: Object, *_: int) -> bool:
        own.data.focus = None
        return own in self._taken

    def _on_motion(self, own: Object, time: int, x: float, y: float) -> bool:
        moved, own.data.place = own.data.place != (x, y), (x, y)
        if moved and own in self._taken:
            self._on_person(False)
        return own in self._taken

    def _on_button(self, own: Object, serial: int, time: int, button: int, state: int) -> bool:
        if state:
            self._on_person(True)
        return own in self._taken

    def _on_wheel(self, *_: Any) -> None:
        self._on_person(True)

    @property
    def _entered(self) -> Object | None:
        return self.spot.surface.object if self.spot else None

    def _send(self, name: str, *values: Any) -> None:
        for device in self._taken:
            self._link.event(device, name, *values)

    def move(self, spot: Spot) -> None:
        link, surface = self._link, spot.surface.object
        if spot == self.spot and self._taken == self.devices:
            return
        for device in self.devices:
            was = self._entered if device in self._taken else device.data.focus
            if was is not surface:
                self._cross(device, was, surface, (spot.x, spot.y), self._agent.serial())
            link.event(device, "motion", now_ms(), spot.x, spot.y)
            link.event(device, "frame")
        self.spot, self._taken = spot, list(self.devices)

    def _cross(
        self, device: Object, old: Object | None, new: Object | None, place: tuple[float, float], serial: int
    ) -> None:
        if old and old.is_live:
            self._link.event(device, "leave", serial, old.id)
            self._link.event(device, "frame")
        if new and new.is_live:
            self._link.event(device, "enter", serial, new.id, *place)
            self._link.event(device, "frame")

    def button(self, button: int, down: bool) -> None:
        if down != (button in self.buttons):
            self.buttons = [each for each in self.buttons if each != button] + [button] * down
            self._send("button", self._agent.serial(), now_ms(), button, int(down))
            self._send("frame")

    def wheel(self, axis: int, step: int) -> None:
        for device in self._taken:
            self._link.event(device, "axis_source", _WHEEL)
            if device.version >= _FINE_WHEEL:
                self._link.event(device, "axis_value120", axis, step * 120)
            else:
                self._link.event(device, "axis_discrete", axis, step)
            self._link.event(device, "axis", now_ms(), axis, step * _NOTCH)
            self._link.event(device, "frame")

    def leave(self) -> None:
        """The app loses the pointer with its buttons still down, as at the start of drag and drop."""
        for device in self._taken:
            self._cross(device, self._entered, None, (0, 0), self._agent.serial())
        self.spot, self.buttons = None, []

    def give_back(self) -> None:
        for button in self.buttons[::-1]:
            self.button(button, False)
        for device in self._taken:
            real: _Real = device.data
            self._cross(device, self._entered, real.focus, real.place, real.serial or self._agent.serial())
        self.spot, self._taken = None, []
