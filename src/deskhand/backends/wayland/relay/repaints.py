"""Where a relayed window has drawn, for the live tree."""

from deskhand.backends.protocols import Undelivered
from deskhand.backends.wayland.relay.client import Relay
from deskhand.model import DeskhandError, Rect

_MAX_AREAS = 256


class Repaints:
    def __init__(self) -> None:
        # From the window's corner. None if some of its drawing went unseen.
        self._areas: dict[Rect, float] | None = None

    async def follow(self, relay: Relay, number: int, scale: int) -> None:
        """This also keeps the window drawing for a minute, though it is covered."""
        told = None
        try:
            told = None if relay.is_late else await relay.ask("repaints", window=number)
        except (Undelivered, DeskhandError):
            pass
        finally:  # the relay tells of each just once, so a call that is cancelled loses some
            if told is None or self._areas is None or len(self._areas) > _MAX_AREAS:
                self._areas = None
            else:
                self._areas |= {Rect(*(side * scale for side in box)): when for box, when in told}

    def take(self, bounds: Rect) -> dict[Rect, float] | None:
        areas, self._areas = self._areas, {}
        if areas is None:
            return None
        return {inside: when for area, when in areas.items() if (inside := area.moved(*bounds[:2]).overlap(bounds))}
