"""The app's windows and pop-ups, and keeping those that the agent opens out of the person's way.

A window is *held back* by giving the compositor none of its buffers, so that it is never shown and never takes the
focus. A pop-up is *private* if the compositor is not told of it at all.
"""

import array
import itertools
from collections import deque
from typing import Any

from deskhand.relay.agent import Agent
from deskhand.relay.damage import Box
from deskhand.relay.link import Link, Object
from deskhand.relay.positioner import follow_positioners
from deskhand.relay.surfaces import Surface, Surfaces

_ACTIVATED, _SUSPENDED = 4, 9
# Maximized, full screen, and tiled at some edge: the compositor then decides the size.
_SIZED = frozenset({1, 2, 5, 6, 7, 8})


class Window:
    """An `xdg_surface`. It is a top-level window or a pop-up while it has a `role`."""

    def __init__(self, own: Object, shell: Object, surface: Surface) -> None:
        self.object = own
        self.shell = shell
        self.surface = surface
        self.role: Object | None = None
        self.number = 0
        self.parent: Window | None = None
        self.title = self.app_id = ""
        self.is_modal = False
        self.next_geometry: Box | None = None
        self._geometry: Box | None = None
        # The compositor's latest word on a top-level window, and whether the app has been told that it is active.
        self.size, self.states = (0, 0), list[int]()
        self.told: list[int] | None = None
        # The compositor's serials that the app has yet to acknowledge, and for each of ours its latest before that.
        self.unacknowledged: list[int] = []
        self.stands_for: dict[int, int | None] = {}
        # A pop-up's place from its parent's corner, whether it asked for a grab, and whether it has been closed.
        self.place: Box = 0, 0, 0, 0
        self.is_menu = self.has_grab = self.is_dismissed = False
        # The monitor, from its corner, as the host last said.
        self.room: Box | None = None

    @property
    def is_popup(self) -> bool:
        return bool(self.role and self.role.interface == "xdg_popup")

    @property
    def is_private(self) -> bool:
        return self.surface.withholds_commits

    @property
    def is_held(self) -> bool:
        return self.surface.withholds_buffers

    @property
    def is_drawn(self) -> bool:
        return bool(self.role and self.surface.has_buffer and not self.is_dismissed)

    @property
    def is_suspended(self) -> bool:
        """Whether the app was told that it need not draw."""
        return _SUSPENDED in (self.told or ())

    @property
    def geometry(self) -> Box:
        """The window within its surface, less shadows."""
        return self._geometry or (0, 0, *self.surface.size)

    def apply_geometry(self) -> None:
        self._geometry = self.next_geometry

    def room_around(self) -> Box | None:
        if not self.is_popup:
            return self.room
        room = self.parent.room_around() if self.parent else None
        return room and (room[0] - self.place[0], room[1] - self.place[1], room[2], room[3])

    def describe(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "parent": self.parent.number if self.parent else 0,
            "title": self.title,
            "app_id": self.app_id,
            "geometry": self.geometry,
            "surface": self.surface.size,
            "place": self.place[:2] if self.is_popup else None,
            "is_active": _ACTIVATED in self.states,
            "is_modal": self.is_modal,
            "is_unseen": self.is_held or self.is_private,
            "is_menu": self.is_menu,
            "has_grab": self.has_grab,
            "takes_pointer": self.surface.input != [],
        }


def _text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


class Windows:
    def __init__(self, link: Link, agent: Agent, surfaces: Surfaces) -> None:
        self._link = link
        self._agent = agent
        self._surfaces = surfaces
        self._numbers = itertools.count(1)
        # Those that have a role, the oldest first.
        self.by_number: dict[int, Window] = {}
        # The window that is told that it is the active one, whatever the compositor says.
        self._active: Window | None = None
        self._own_tokens: deque[bytes] = deque(maxlen=16)
        surfaces.on_fences = self.show_all
        follow_positioners(link)
        link.on_request("xdg_wm_base", get_xdg_surface=self._create)
        link.on_request(
            "xdg_surface",
            destroy=self._destroy,
            get_toplevel=self._get_toplevel,
            get_popup=self._get_popup,
            set_window_geometry=self._set_geometry,
            ack_configure=self._acknowledge,
        )
        link.on_event("xdg_surface", configure=lambda own, serial: own.data.unacknowledged.append(serial))
        link.on_request(
            "xdg_toplevel",
            destroy=self._end_role,
            set_parent=lambda own, parent: setattr(own.data, "parent", link.data(parent)),
            set_title=lambda own, title: setattr(own.data, "title", _text(title)),
            set_app_id=lambda own, name: setattr(own.data, "app_id", _text(name)),
            # The compositor would start these with the person's pointer.
            move=lambda own, seat, serial: agent.gave(serial),
            resize=lambda own, seat, serial, edges: agent.gave(serial),
            show_window_menu=lambda own, seat, serial, x, y: agent.gave(serial),
        )
        link.on_event("xdg_toplevel", configure=self._on_configure)
        link.on_request("xdg_popup", destroy=self._end_role, grab=self._grab, reposition=self._reposition)
        link.on_event(
            "xdg_popup",
            configure=lambda own, *place: setattr(own.data, "place", place),
            popup_done=lambda own: setattr(own.data, "is_dismissed", True),
        )
        link.on_request(
            "xdg_wm_dialog_v1", get_xdg_dialog=lambda _, new, top: setattr(link.objects[new], "data", link.data(top))
        )
        link.on_request(
            "xdg_dialog_v1",
            set_modal=lambda own: setattr(own.data, "is_modal", True),
            unset_modal=lambda own: setattr(own.data, "is_modal", False),
        )
        # A plea for the focus, which some toolkits make when they are clicked. A token from elsewhere is the person's.
        link.on_event("xdg_activation_token_v1", done=lambda _, token: self._own_tokens.append(token))
        link.on_request("xdg_activation_v1", activate=self._activate)
        link.on_request(
            "gtk_surface1",
            present=lambda own, time: agent.works_unseen,
            request_focus=self._activate,
            titlebar_gesture=lambda own, serial, seat, gesture: agent.gave(serial),
        )

    @property
    def _keeps_popups(self) -> bool:
        """Only the compositor has pictures of what is drawn on a GPU. A menu without a grab takes nothing anyway."""
        return self._agent.is_cause and not self._surfaces.uses_gpu

    def _activate(self, _: Object, token: bytes | None, *surface: int) -> bool:
        if not token or token in self._own_tokens:
            return self._agent.works_unseen
        self.show_held()  # the person has opened a file with the app, perhaps in a new window
        return False

    def _create(self, shell: Object, number: int, surface: int) -> bool:
        """One that may become a private pop-up is kept back: mutter ends an app that destroys one without a role."""
        made = self._link.objects[number]
        made.data = window = Window(made, shell, self._link.data(surface))
        window.surface.on_commit = lambda: self._on_commit(window)
        return self._keeps_popups or any(each.is_held or each.is_private for each in self.by_number.values())

    def _make_real(self, window: Window) -> None:
        if not window.object.theirs:
            self._link.make_real(window.object)
            self._link.request(window.shell, "get_xdg_surface", window.object.id, window.surface.object.id)
            window.surface.withholds_commits = False

    def _destroy(self, own: Object) -> None:
        own.data.surface.on_commit = None
        self._surfaces.discard(own.data.surface)

    def _begin_role(self, window: Window, number: int) -> None:
        window.role, window.number = self._link.objects[number], next(self._numbers)
        window.role.data = self.by_number[window.number] = window
        window.told, window.is_dismissed = None, False

    def _end_role(self, own: Object) -> None:
        window: Window = own.data
        del self.by_number[window.number]
        window.role = None
        if not window.is_private:
            self._surfaces.discard(window.surface)
        self._show_if_stranded()

    def _has_window_in_view(self) -> bool:
        return any(each.is_drawn and not (each.is_popup or each.is_held) for each in self.by_number.values())

    def _show_if_stranded(self) -> None:
        """With no other window, the person could not turn to the app."""
        if not self._has_window_in_view():
            self.show_held()

    def _get_toplevel(self, own: Object, number: int) -> None:
        self._make_real(own.data)
        self._begin_role(own.data, number)
        self._hold_if_agents(own.data)

    def _hold_if_agents(self, window: Window) -> None:
        if self._agent.works_unseen and not window.surface.has_fences and self._has_window_in_view():
            window.surface.withholds_buffers = True

    def _get_popup(self, own: Object, number: int, parent: int, positioner: int) -> bool:
        window: Window = own.data
        self._begin_role(window, number)
        window.parent = above = self._link.data(parent)
        # No compositor shows a pop-up of a window that it does not show.
        if above and not own.theirs and (above.is_held or above.is_private or self._keeps_popups):
            window.surface.withholds_commits = True
            window.place = self._link.data(positioner).place(above.room_around())
        else:
            self._make_real(window)
        return window.is_private

    def _grab(self, own: Object, seat: int, serial: int) -> bool:
        window: Window = own.data
        window.is_menu = True
        parent_lacks_one = bool(window.parent and window.parent.is_menu and not window.parent.has_grab)
        window.has_grab = not (window.is_private or self._agent.is_cause or parent_lacks_one)
        return not window.has_grab

    def _reposition(self, own: Object, positioner: int, token: int) -> None:
        window: Window = own.data
        if window.is_private and window.parent:
            window.place = self._link.data(positioner).place(window.parent.room_around())
            self._link.event(own, "repositioned", token)
            self._configure_private(window)

    def _configure_private(self, window: Window) -> None:
        if window.role:
            window.told = []
            self._link.event(window.role, "configure", *window.place)
            self._link.event(window.object, "configure", self._agent.serial())

    def _set_geometry(self, own: Object, *box: int) -> bool:
        own.data.next_geometry = box
        return bool(own.data.is_private)

    def _on_commit(self, window: Window) -> None:
        window.apply_geometry()
        if window.is_private and window.told is None:
            self._configure_private(window)
        elif not window.surface.has_buffer:
            self._show_if_stranded()

    def _acknowledge(self, own: Object, serial: int) -> bool:
        """An app acknowledges only the latest of several, so one of ours may have to do for the compositor's."""
        window: Window = own.data
        is_ours = self._agent.gave(serial) and serial not in window.unacknowledged
        real = window.stands_for.get(serial) if is_ours else serial
        if is_ours:
            window.stands_for = {ours: theirs for ours, theirs in window.stands_for.items() if ours >= serial}
        if real in window.unacknowledged:
            del window.unacknowledged[: window.unacknowledged.index(real) + 1]
            if is_ours:
                self._link.request(own, "ack_configure", real)
        return is_ours or window.is_private

    def _states_for(self, window: Window) -> list[int]:
        states = [each for each in window.states if each != _SUSPENDED or not self._agent.needs_frames]
        if self._active and (window is self._active) != (_ACTIVATED in states):
            return sorted({*states} ^ {_ACTIVATED})
        return states

    def _on_configure(self, own: Object, width: int, height: int, states: bytes) -> bool:
        window: Window = own.data
        was_active = _ACTIVATED in window.states
        window.size, window.states = (width, height), list(array.array("I", states))
        # On a seat without a keyboard, nothing else tells that the person has come.
        if window.is_drawn and not was_active and _ACTIVATED in window.states:
            self.show_held()
        window.told = self._states_for(window)
        self._link.event(own, "configure", width, height, array.array("I", window.told).tobytes())
        return True

    def set_active(self, active: Window | None) -> None:
        """With None, each window is what the compositor says."""
        self._active = active
        self.update_states()

    def update_states(self) -> None:
        for window in sorted(self.by_number.values(), key=lambda window: window is self._active):
            states = self._states_for(window)
            # Until it has drawn, the app would take our word for the compositor's leave to.
            if not (window.role and window.is_drawn) or window.is_popup or {*states} == {*(window.told or ())}:
                continue
            # The app may have resized itself since the compositor last named a size.
            is_free = all(window.size) and not (window.unacknowledged or _SIZED & {*states})
            size, serial = window.geometry[2:] if is_free else window.size, self._agent.serial()
            window.told, window.stands_for[serial] = states, next(reversed(window.unacknowledged), None)
            self._link.event(window.role, "configure", *size, array.array("I", states).tobytes())
            self._link.event(window.object, "configure", serial)

    def dismiss_popups(self) -> None:
        """Close those that have no grab by which the compositor would."""
        for window in reversed(self.by_number.values()):
            is_agents = window.is_private or (window.is_menu and not window.has_grab)
            if window.role and is_agents and not window.is_dismissed:
                window.is_dismissed = True
                self._link.event(window.role, "popup_done")

    def show(self, window: Window) -> None:
        above = window.parent
        if window.is_held and above and above.is_held and above.number < window.number:
            self.show(above)
        if window.is_held and window.role:
            if above and above.role and above.is_drawn:  # some compositors forget a parent that they did not show yet
                self._link.request(window.role, "set_parent", above.role.theirs)
            self._surfaces.show(window.surface)

    def show_all(self) -> None:
        self.dismiss_popups()
        self.show_held()

    def show_held(self) -> None:
        for window in self.by_number.values():
            self.show(window)
