"""What a host may ask of the relay. Each public method is an order, and returns its reply."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from deskhand.relay.agent import Agent
from deskhand.relay.damage import Box
from deskhand.relay.drags import Source
from deskhand.relay.link import Link, Object
from deskhand.relay.pointer import Spot, spot_in
from deskhand.relay.seat import Seat
from deskhand.relay.selections import Provider
from deskhand.relay.surfaces import Surfaces
from deskhand.relay.windows import Window, Windows
from deskhand.relay.wire import File

# Sends the host a notice, with descriptors that stay the caller's.
Notify = Callable[[dict[str, Any], Sequence[int]], None]
# By window number, a point from that window's corner. The first is the window that the point is in.
Places = list[tuple[int, float, float]]
_SHIFT, _CTRL = 1, 4
# libwayland ends an app that gets a message of over 4096 bytes.
_LONGEST_FORMAT, LONGEST_TEXT = 1000, 4000


class Refused(Exception):
    """Nothing was done. The text is one of the reasons below."""


PERSON, GONE, NO_DEVICE = "person", "gone", "no device"


def _names(formats: Sequence[bytes]) -> list[str]:
    return [each.decode(errors="replace") for each in formats if each]


def _encoded(formats: Sequence[str]) -> list[bytes]:
    return [name for each in formats if len(name := each.encode()) < _LONGEST_FORMAT and b"\0" not in name]


class Orders:
    def __init__(self, link: Link, notify: Notify) -> None:
        self._link = link
        self._notify = notify
        self._agent = agent = Agent()
        self.surfaces = Surfaces(link, agent)
        self._windows = Windows(link, agent, self.surfaces)
        self._seat = Seat(link, agent, self._windows)
        # The descriptors that came with the order, and those that go with its reply.
        self.received: list[int] = []
        self.enclosed: list[int] = []
        self.bus_sockets: list[File] = []
        self._pings: set[int] = set()
        link.on_request("xdg_wm_base", pong=self._on_pong)

    def _window(self, number: int) -> Window:
        window = self._windows.by_number.get(number)
        if not window or not window.surface.object.is_live:
            raise Refused(GONE)
        return window

    def state(self) -> dict[str, Any]:
        seat, copy = self._seat, self._seat.selections["clipboard"].copy
        return {
            "windows": [each.describe() for each in self._windows.by_number.values() if each.is_drawn],
            "copies": seat.selections["clipboard"].copies,
            "copied": _names(copy.data.formats) if copy else None,
            "has_focus": self._agent.app_has_focus,
        }

    def look(self) -> None:
        """Keep the app drawing for a while, though it is covered."""
        self._agent.look()
        self.surfaces.wake()
        self._windows.update_states()

    def act(self, rooms: Sequence[Sequence[int]]) -> None:
        """What the app opens from now on is the agent's. `rooms` has each window's number, and its monitor."""
        self._agent.act()
        self.look()
        for number, x, y, width, height in rooms:
            if window := self._windows.by_number.get(number):
                window.room = x, y, width, height

    def begin(self) -> bool:
        """It comes with the host's socket on the accessibility bus."""
        self.bus_sockets = list(map(File, self.received))
        return self._seat.begin_visit()

    def end(self) -> None:
        """The person may be in the app, so it gets their keyboard back, unless that would close a menu."""
        self._seat.text.give_back()
        has_menu = any(each.is_popup and each.is_drawn for each in self._windows.by_number.values())
        if self._agent.app_has_focus and not has_menu:
            self._seat.keyboard.give_back()

    def hand_back(self) -> None:
        self._seat.hand_back()

    def ping(self) -> int:
        """The notice `pong` follows with this number, once the app has read all that was sent."""
        serial = self._agent.serial()
        self._pings.add(serial)
        self._link.event(next(self._link.live("xdg_wm_base")), "ping", serial)
        return serial

    def _on_pong(self, _: Object, serial: int) -> bool:
        if serial not in self._pings:
            return False
        self._pings.remove(serial)
        self._notify({"notice": "pong", "serial": serial}, ())
        return True

    def _before_input(self, devices: list[Object]) -> None:
        if self._seat.is_interrupted:
            raise Refused(PERSON)
        if not any(each.is_live for each in devices):
            raise Refused(NO_DEVICE)
        self._agent.act()
        self._agent.sent_last = True

    def keymap(self, size: int) -> None:
        self._seat.keyboard.set_keymap(File(self.received[0]), size)

    def focus(self, window: int) -> bool:
        """True if that is news to the app."""
        target = self._window(window)
        self._before_input(self._seat.keyboard.devices)
        return self._seat.keyboard.take(target)

    def keys(self, window: int | None, strokes: Sequence[Sequence[int]]) -> None:
        """Each stroke is a key, whether it goes down, and the modifiers after it. Releases need no window."""
        keyboard = self._seat.keyboard
        if window is not None:
            self.focus(window)
        for key, down, mask in strokes:
            keyboard.key(key, bool(down))
            keyboard.modifiers(mask)
            self._seat.drags.note_modifiers(shift=bool(mask & _SHIFT), ctrl=bool(mask & _CTRL))

    def begin_text(self, window: int) -> bool:
        """Whether `text` may work, once the app has read this."""
        self.focus(window)
        return self._seat.text.take(self._window(window).surface.object)

    def text(self, text: str) -> bool:
        """False if no field took it."""
        self._before_input(self._seat.keyboard.devices)
        content = text.encode()
        return len(content) <= LONGEST_TEXT and self._seat.text.enter(content)

    def _spot(self, places: Places) -> Spot:
        """While a button is down, the surface that got the press gets all motion."""
        last = self._seat.pointer.spot
        for number, x, y in places if last and self._seat.pointer.buttons else ():
            if last and number == last.window.number and last.window.is_drawn:
                return spot_in(last.window, x, y, last.surface)
        number, x, y = places[0]
        return spot_in(self._window(number), x, y)

    def move(self, places: Places, is_outside: bool) -> None:
        seat, spot = self._seat, self._spot(places)
        self._before_input(seat.pointer.devices)
        if seat.drags.source:
            seat.drags.move(None if is_outside else spot)
        else:
            seat.pointer.move(spot)

    def button(self, button: int, down: bool) -> None:
        seat = self._seat
        if down or seat.is_interrupted:
            self._before_input(seat.pointer.devices)
        if seat.drags.source and not down:
            seat.drags.drop()
        elif down and not seat.pointer.spot:
            raise Refused(PERSON)
        else:
            seat.pointer.button(button, down)

    def lend_drag(self) -> dict[str, Any] | None:
        """What is being dragged, as `take_drag` takes it. From now on `tell_drag` says what becomes of it."""
        self._before_input(self._seat.pointer.devices)
        drags = self._seat.drags
        if not (source := drags.lend()):
            return None
        return {"formats": _names(source.formats), "actions": source.actions, "forced": drags.forced}

    def take_drag(self, formats: list[str], actions: int, forced: int) -> None:
        """Go on with another app's drag. Each notice `drag` is for the `tell_drag` of that app."""

        def tell(event: str, value: bytes | int | None = None, *fds: int) -> None:
            plain = value.decode(errors="replace") if isinstance(value, bytes) else value
            self._notify({"notice": "drag", "event": event, "value": plain}, fds)

        self._before_input(self._seat.pointer.devices)
        drags = self._seat.drags
        drags.cancel()
        drags.source = Source(_encoded(formats), actions, functools.partial(tell, "send"), tell)
        drags.forced = forced

    def tell_drag(self, event: str, value: str | int | None) -> None:
        values = [value.encode() if isinstance(value, str) else value] * (event in ("target", "send", "action"))
        self._seat.drags.tell_lent(event, *values, *self.received)

    def cancel_drag(self) -> None:
        self._seat.drags.cancel()

    def wheel(self, axis: int, step: int) -> None:
        self._before_input(self._seat.pointer.devices)
        self._seat.pointer.wheel(axis, step)

    def _from_host(self, topic: str) -> Provider:
        def provide(name: bytes, descriptor: int) -> None:
            self._notify({"notice": "wanted", "topic": topic, "format": _names([name])[0]}, [descriptor])

        return provide

    def offer(self, selection: str, tag: str, formats: list[str]) -> None:
        """What the app may paste. The notice `wanted` asks for its content."""
        self._seat.selections[selection].offer(tag, _encoded(formats), self._from_host(selection))

    def withdraw(self, selection: str) -> None:
        self._seat.selections[selection].give_back()

    def read_copy(self, name: str) -> None:
        if copy := self._seat.selections["clipboard"].copy:
            self._link.event(copy, "send", name.encode(), self.received[0])

    def picture(self, window: int) -> list[dict[str, Any]]:
        layers, self.enclosed = self.surfaces.picture(self._window(window).surface)
        return layers

    def repaints(self, window: int) -> list[tuple[Box, float]] | None:
        """`look`, and where and when a window drew since this was last asked. None if it was kept from drawing."""
        target = self._window(window)
        drawn, (left, top, _, _) = self.surfaces.take_repaints(target.surface), target.geometry
        if target.is_suspended:
            drawn = target.surface.repaints = None
        self.look()
        return None if drawn is None else [((x - left, y - top, w, h), when) for (x, y, w, h), when in drawn.items()]

    def last_drawn(self, since: float) -> float:
        return self.surfaces.damage.last_change(since)

    def last_frame(self, since: float) -> float:
        return self.surfaces.damage.last_frame(since)

    def show(self, window: int) -> None:
        self._windows.show(self._window(window))

    def close(self, window: int) -> None:
        """For a window that the compositor does not show."""
        if role := self._window(window).role:
            self._link.event(role, "close")
