"""Drag and drop with the agent's pointer. A compositor would start one only while a real button is down."""

from collections.abc import Callable

from deskhand.relay.agent import Agent, now_ms
from deskhand.relay.link import Link, Object
from deskhand.relay.pointer import Pointer, Spot
from deskhand.relay.selections import Offer, Provider, introduce

_COPY, _MOVE = 1, 2
# From this version on, the two sides agree on an action.
_WITH_ACTIONS = 3


class Source:
    """What is being dragged."""

    def __init__(self, formats: list[bytes], actions: int, provide: Provider, tell: Callable[..., None]) -> None:
        self.formats = formats
        self.actions = actions
        self.provide = provide
        # Sends its app an event of `wl_data_source`.
        self.tell = tell


class _DragOffer(Offer):
    def __init__(self, source: Source) -> None:
        super().__init__(source.formats, source.provide)
        self.source = source
        self.is_accepted = self.is_dropped = False
        self.action = 0


class Drags:
    def __init__(self, link: Link, agent: Agent, pointer: Pointer) -> None:
        self._link = link
        self._agent = agent
        self._pointer = pointer
        self.source: Source | None = None
        # What has been dragged on to another app, until that is done with it.
        self.lent: Source | None = None
        # The action that the keys which are down ask for.
        self.forced = 0
        self._actions: dict[int, int] = {}
        self._over: Object | None = None
        self._offers: dict[Object, Object] = {}
        link.on_request(
            "wl_data_source",
            set_actions=lambda own, actions: self._actions.update({own.id: actions}),
            destroy=lambda own: self._forget(own.id),
        )
        link.on_request("wl_data_device", start_drag=self._start)
        link.on_request(
            "wl_data_offer", accept=self._accept, set_actions=self._choose, finish=self._finish, destroy=self._finish
        )

    def _forget(self, number: int) -> None:
        self._actions.pop(number, None)

    def _start(self, device: Object, number: int, origin: int, icon: int, serial: int) -> bool:
        link, own, spot = self._link, self._link.objects.get(number), self._pointer.spot
        if not self._agent.gave(serial) and not self._pointer.buttons:
            return False

        def tell(*event: object) -> None:
            if own:
                link.event(own, *event)  # type: ignore[arg-type]

        if not spot or not self._pointer.buttons or not link.can_make_objects:
            tell("cancelled")
            return True
        self.end_loan()
        formats = own.data.formats if own else []
        self.source = Source(formats, self._actions.get(number, _COPY), lambda *what: tell("send", *what), tell)
        self._pointer.leave()
        self.move(spot)
        return True

    def move(self, spot: Spot | None) -> None:
        """None is outside the app."""
        link, surface = self._link, spot.surface.object if spot else None
        if not self.source:
            return
        if surface is not self._over:
            self._leave()
            self._over = surface
            for device in link.live("wl_data_device") if spot else ():
                assert spot
                offer = self._offers[device] = introduce(link, device, "wl_data_offer", _DragOffer(self.source))
                link.event(offer, "source_actions", self.source.actions)
                link.event(device, "enter", self._agent.serial(), spot.surface.object.id, spot.x, spot.y, offer.id)
        for device in self._offers if spot else ():
            assert spot
            link.event(device, "motion", now_ms(), spot.x, spot.y)

    def _leave(self) -> None:
        for device in self._offers:
            self._link.event(device, "leave")
        self._over, self._offers = None, {}

    def _accept(self, own: Object, serial: int, name: bytes | None) -> None:
        if own in self._offers.values():
            own.data.is_accepted = name is not None
            own.data.source.tell("target", name)

    def _choose(self, own: Object, actions: int, preferred: int) -> None:
        if not isinstance(offer := own.data, _DragOffer) or not (offer.is_dropped or own in self._offers.values()):
            return
        both = actions & offer.source.actions
        action = both & self.forced or both & preferred or both & -both
        if action != offer.action:
            offer.action = action
            self._link.event(own, "action", action)
            offer.source.tell("action", action)

    def _finish(self, own: Object) -> None:
        if isinstance(offer := own.data, _DragOffer) and offer.is_dropped:
            offer.is_dropped = False
            offer.source.tell("dnd_finished")

    def drop(self) -> None:
        for device, own in self._offers.items():
            offer: _DragOffer = own.data
            if own.is_live and offer.is_accepted and (offer.action or own.version < _WITH_ACTIONS):
                offer.is_dropped, self.source = True, None
                offer.source.tell("dnd_drop_performed")
                self._link.event(device, "drop")
                break
        self.cancel()

    def cancel(self) -> None:
        self._leave()
        if self.source:
            self.source.tell("cancelled")
        self.source = None

    def lend(self) -> Source | None:
        if self.source:
            self._leave()
            self.lent, self.source = self.source, None
        return self.lent

    def tell_lent(self, event: str, *values: object) -> None:
        if source := self.lent:
            self.lent = None if event in ("cancelled", "dnd_finished") else source
            source.tell(event, *values)

    def end_loan(self) -> None:
        self.tell_lent("cancelled")

    def note_modifiers(self, *, shift: bool, ctrl: bool) -> None:
        self.forced = _COPY if ctrl else _MOVE if shift else 0
