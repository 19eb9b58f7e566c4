"""The clipboard and the primary selection, as the app sees them while the agent works in it.

A compositor takes a copy only from the app that has the focus, and tells only that app what there is to paste. So the
agent's copy stays here, where the host can read it, and the host says what the app may paste.
"""

from collections.abc import Callable
from typing import NamedTuple

from deskhand.relay.agent import Agent
from deskhand.relay.link import Link, Object

# Writes one format's content to a descriptor, which stays the caller's.
Provider = Callable[[bytes, int], None]


class Names(NamedTuple):
    manager: str
    create_source: str
    get_device: str
    source: str
    device: str
    offer: str


CLIPBOARD = Names(
    "wl_data_device_manager",
    "create_data_source",
    "get_data_device",
    "wl_data_source",
    "wl_data_device",
    "wl_data_offer",
)
PRIMARY = Names(
    "zwp_primary_selection_device_manager_v1",
    "create_source",
    "get_device",
    "zwp_primary_selection_source_v1",
    "zwp_primary_selection_device_v1",
    "zwp_primary_selection_offer_v1",
)


class Offer:
    def __init__(self, formats: list[bytes], provide: Provider | None = None) -> None:
        self.formats = formats
        # None for the compositor's.
        self.provide = provide


def introduce(link: Link, device: Object, interface: str, offer: Offer) -> Object:
    made = link.make(interface, device.version)
    made.data = offer
    link.event(device, "data_offer", made.id)
    for name in offer.formats:
        link.event(made, "offer", name)
    return made


class Selection:
    def __init__(self, link: Link, agent: Agent, names: Names) -> None:
        self._link = link
        self._agent = agent
        self._names = names
        # What the app copied at the agent's bidding, and how many times it has.
        self.copy: Object | None = None
        self.copies = 0
        # What the host calls the content that it has offered.
        self._tag: str | None = None
        self._is_replaced = False
        # By device, the compositor's current offer. It sends none twice, so that one outlasts the app's use of it.
        self._real: dict[Object, Object] = {}
        link.on_request(
            names.manager, **{names.create_source: lambda _, new: setattr(link.objects[new], "data", Offer([]))}
        )
        link.on_request(names.source, offer=lambda own, name: own.data.formats.append(name), destroy=self._end_source)
        link.on_request(names.device, set_selection=self._set)
        link.on_request(names.offer, receive=self._receive, destroy=lambda own: own in self._real.values())
        link.on_event(
            names.device,
            data_offer=lambda _, new: setattr(link.objects[new], "data", Offer([])),
            selection=self._on_selection,
        )
        link.on_event(names.offer, offer=lambda own, name: own.data.formats.append(name))

    def _on_selection(self, device: Object, number: int) -> None:
        if (earlier := self._real.pop(device, None)) and not earlier.is_live:
            self._link.request(earlier, "destroy")
        if number:
            self._real[device] = self._link.objects[number]
        self._cancel_copy()
        self._tag, self._is_replaced = None, False

    def _receive(self, own: Object, name: bytes, descriptor: int) -> None:
        if own.data.provide:
            own.data.provide(name, descriptor)

    def _set(self, device: Object, number: int, serial: int) -> bool:
        link, source = self._link, self._link.objects.get(number)
        if not self._agent.is_cause:
            if not self._agent.gave(serial):
                return False
            # The person's copy quotes an event of ours. The compositor wants one of its own.
            real = max((each.data.serial for each in link.live("wl_keyboard")), default=0)
            link.request(device, "set_selection", number, real)
            return True
        if source is not self.copy:
            self._cancel_copy()
        self.copy, self._tag = source, None
        self.copies += bool(source)
        self._present(Offer(source.data.formats, lambda *what: link.event(source, "send", *what)) if source else None)
        return True

    def _end_source(self, own: Object) -> None:
        if own is self.copy:
            self.copy = None

    def _cancel_copy(self) -> None:
        if self.copy:
            self._link.event(self.copy, "cancelled")
        self.copy = None

    def _present(self, offer: Offer | None) -> None:
        self._is_replaced = True
        for device in self._link.live(self._names.device):
            self._present_to(device, offer)

    def _present_to(self, device: Object, offer: Offer | None) -> None:
        made = offer and self._link.can_make_objects and introduce(self._link, device, self._names.offer, offer)
        self._link.event(device, "selection", made.id if made else 0)

    def offer(self, tag: str, formats: list[bytes], provide: Provider) -> None:
        if tag != self._tag:
            self._cancel_copy()
            self._tag = tag
            self._present(Offer(formats, provide) if formats else None)

    def give_back(self) -> None:
        link = self._link
        self._cancel_copy()
        for device in link.live(self._names.device) if self._is_replaced else ():
            real = self._real.get(device) if self._agent.app_has_focus else None
            self._present_to(device, Offer(real.data.formats, self._from_compositor(device, real)) if real else None)
        self._tag, self._is_replaced = None, False

    def _from_compositor(self, device: Object, real: Object) -> Provider:
        def provide(name: bytes, descriptor: int) -> None:
            if self._real.get(device) is real:
                self._link.request(real, "receive", name, descriptor)

        return provide
