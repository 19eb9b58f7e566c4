"""What the engine and the guard tell a trace about a call. An untraced call has no tracer."""

from typing import Protocol

from deskhand.engine.view import Element
from deskhand.model import Node, Window
from deskhand.model.page import TabFacts
from deskhand.model.selector import Target


class Tracer(Protocol):
    async def touched(self, window: Window) -> None:
        """The guard has admitted the call to a window."""

    async def found(self, target: Target | None, element: Element) -> None: ...

    async def acting(self, element: Element, focused: Node | None) -> None:
        """Input is about to be sent. `focused` is the element that keys would go to."""

    def fills(self, field: Node) -> None:
        """The call's text is meant for this field."""

    def in_tab(self, tab: TabFacts) -> None:
        """A browser's tab was chosen."""

    def password(self) -> None:
        """The call's text is meant for a password field."""
