"""Telling when an app has finished reacting."""

from typing import Protocol

from deskhand.model import Window


class Activity(Protocol):
    """Evidence that an app is still reacting."""

    async def follow(self, window: Window) -> None: ...

    async def catch_up(self, window: Window, seconds: float) -> bool:
        """Wait until the app has taken in all that was sent to it."""

    async def last_change(self, window: Window, since: float) -> float:
        """When the app last drew or announced something, on the monotonic clock.

        A caret, and whatever was already animating before `since`, do not count.
        """

    async def busy(self, window: Window) -> bool: ...


class QuickSettle(Protocol):
    async def changed_in_place(self, window: Window, since: float) -> bool:
        """Whether an app has changed elements that were there already, and shows no sign that more will follow.

        That spares most of the wait for quiet. False wherever it is not known.
        """
