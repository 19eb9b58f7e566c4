"""Sharing the app between the agent and the person, whose input always wins."""

from deskhand.relay.agent import Agent
from deskhand.relay.drags import Drags
from deskhand.relay.keyboard import Keyboard
from deskhand.relay.link import Link, Object
from deskhand.relay.pointer import Pointer
from deskhand.relay.selections import CLIPBOARD, PRIMARY, Selection
from deskhand.relay.text_input import TextInput
from deskhand.relay.windows import Windows

_POINTER, _KEYBOARD = 1, 2


class _Seat:
    def __init__(self, name: int) -> None:
        self.name = name
        # The devices that the compositor says it has, and those that the app was told of.
        self.real = self.told = 0


class Seat:
    def __init__(self, link: Link, agent: Agent, windows: Windows) -> None:
        self._link = link
        self._agent = agent
        self._windows = windows
        self.keyboard = Keyboard(link, agent, windows, self._on_keyboard)
        self.text = TextInput(link, self.hand_back)
        self.pointer = Pointer(link, agent, self._on_pointer)
        self.selections = {"clipboard": Selection(link, agent, CLIPBOARD), "primary": Selection(link, agent, PRIMARY)}
        self.drags = Drags(link, agent, self.pointer)
        self._first: int | None = None
        # Whether the person has stepped in since the agent's visit began.
        self.is_interrupted = False
        link.on_request("wl_registry", bind=self._bind)
        link.on_event("wl_seat", capabilities=self._on_capabilities)
        link.on_request(
            "wl_seat",
            get_pointer=lambda own, new: self._add(own, new, self.pointer, _POINTER),
            get_keyboard=lambda own, new: self._add(own, new, self.keyboard, _KEYBOARD),
        )
        link.on_event("wl_touch", down=lambda *_: self._on_pointer(True))
        link.on_event("zwp_tablet_tool_v2", down=lambda *_: self._on_pointer(True))

    def _bind(self, _: Object, name: int, interface: bytes, version: int, number: int) -> None:
        if interface == b"wl_seat":
            self._link.objects[number].data = _Seat(name)
            self._first = name if self._first is None else self._first

    def _add(self, own: Object, number: int, part: Keyboard | Pointer, kind: int) -> bool:
        part.add(self._link.objects[number], is_steered=own.data.name == self._first)
        return bool(own.data.told & kind and not own.data.real & kind)

    def _on_capabilities(self, own: Object, real: int) -> None:
        seat: _Seat = own.data
        if seat.told != seat.real:  # the app must drop the devices that we made up before it gets real ones
            self._link.event(own, "capabilities", seat.real)
        if seat.told != seat.real or seat.real & ~real:
            self._return_devices()
        seat.real = seat.told = real

    def begin_visit(self) -> bool:
        """A seat may lack a keyboard or a pointer, so that the app has none either. True if it is told of one now."""
        self.is_interrupted = has_told = False
        for own in self._link.live("wl_seat"):
            if own.data.name == self._first and ~own.data.told & (_POINTER | _KEYBOARD):
                own.data.told |= _POINTER | _KEYBOARD
                self._link.event(own, "capabilities", own.data.told)
                has_told = True
        return has_told

    def _on_keyboard(self, pressed: bool) -> None:
        # Between the windows of an app that has the focus, the compositor also moves it by itself.
        if pressed or not (self._agent.sent_last and self._agent.kept_focus):
            self.hand_back()
        else:
            self._windows.show_held()

    def _on_pointer(self, pressed: bool) -> None:
        if pressed:
            self.hand_back()
        else:
            self.is_interrupted |= bool(self.pointer.buttons or self.drags.source)
            self._agent.sent_last = False
            self.drags.cancel()
            self.pointer.give_back()

    def _return_devices(self) -> None:
        self.drags.cancel()
        self.drags.end_loan()
        self.pointer.give_back()
        self.text.give_back()
        self.keyboard.give_back()

    def hand_back(self) -> None:
        """Leave the app as if the agent had never had it: nothing down, and nothing hidden."""
        self.is_interrupted = True
        self._agent.step_back()
        # The windows come first, so that they show whatever else may fail.
        self._windows.show_all()
        self._return_devices()
        for selection in self.selections.values():
            selection.give_back()
