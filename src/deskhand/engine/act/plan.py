"""The frozen values that pass from one stage of an action to the next. `perform.py` runs the stages."""

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from PIL.Image import Image

from deskhand.backends.protocols import Accessibility, FocusWatch, InputKind, TextState, Traits
from deskhand.engine.act.verdict import ANY_RESPONSE, Check, Expectation
from deskhand.engine.call import Call
from deskhand.engine.observe.report import since_baseline
from deskhand.engine.observe.settle import settle
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.engine.view import Element, View
from deskhand.model import Chord, Node, Point, Window
from deskhand.model.selector import Target


@dataclass(frozen=True, slots=True)
class Scene:
    """A located target, in its window as that was before any input."""

    call: Call
    element: Element
    traits: Traits
    app_windows: list[Window]
    focus_watch: FocusWatch
    # Where on the screen to click, once the action has been aimed.
    point: Point | None = None
    # Where the person was typing, if that is in this very window.
    persons_field: Node | None = None

    @property
    def node(self) -> Node:
        return self.element.node

    @property
    def view(self) -> View:
        return self.element.view

    @property
    def window(self) -> Window:
        return self.element.view.window

    @property
    def accessibility(self) -> Accessibility:
        return self.call.backend.accessibility

    def rebased(self, view: View, node: Node | None = None) -> "Scene":
        """Go on from a later view, so that what a preparing step changed is no evidence. The diff still shows it."""
        state = self.call.session.window_state(self.window)
        if state.baseline is None:
            since_baseline(self.call, self.view)
        state.history.acted(view)
        same = view.tree if self.node is self.view.tree else view.same(self.node) or self.node
        return replace(self, element=replace(self.element, view=view, node=node or same))

    def takes_in_background(self, kind: InputKind) -> bool:
        """Whether sent events can do this, so that a rougher stand-in through accessibility is not needed."""
        return kind in self.traits.background and self.call.options.allows(Route.BACKGROUND)


@dataclass(frozen=True, slots=True)
class Delivery:
    """Input that was sent, and what is expected of it."""

    scene: Scene
    # What changes after this time, or differs from these pixels, may be the input's doing.
    since: float = field(default_factory=time.monotonic)
    pixels: Image | None = None
    # The element that takes keys, with its text and selection before the input.
    caret: tuple[Node, TextState] | None = None
    expected: Expectation = ANY_RESPONSE
    # Further fields for the reply.
    data: Mapping[str, Any] = field(default_factory=dict)

    def expecting(self, check: Check, *, quiet_seconds: float | None = None) -> "Delivery":
        """For a value that is to be read back, which an app that has ended cannot show."""
        return replace(self, expected=Expectation(check, endings=frozenset(), quiet_seconds=quiet_seconds))

    async def settle(self) -> None:
        await settle(self.scene.call, self.scene.window, self.since)


@dataclass(frozen=True, slots=True)
class Already:
    """The intended state holds, so nothing was sent."""

    note: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)


class Aim(Enum):
    NOWHERE = auto()
    # Scroll the target into view.
    IN_VIEW = auto()
    # And choose a point on it.
    AT_POINT = auto()


# It sends the input and says what to expect, which often depends on the element: `toggle` expects the other state.
# One that only looks, as into a menu, gives its own result.
Operation = Callable[[Scene], Awaitable[Delivery | Already | Result]]


@dataclass(frozen=True, slots=True)
class Plan:
    # None: the window itself.
    target: Target | None
    do: Operation
    aim: Aim = Aim.NOWHERE
    # Whether it may go ahead while a modal dialog blocks the window, as moving the window may.
    ignores_dialog: bool = False

    # The rest say what the input is, for the checks that come before it.
    text: str | None = None
    keys: Sequence[Chord] = ()
    # It answers nothing and opens nothing, as scrolling or moving a window.
    is_harmless: bool = False
    # It asks the window to close.
    closes: bool = False
    # It opens a list's row, as a double click does.
    activates: bool = False
    # It gives a file dialog a path, and makes the checks for that itself.
    names_file: bool = False

    @property
    def may_scroll(self) -> bool:
        """Whether it may be meant to bring other rows into view."""
        return self.is_harmless or any(chord.key in ("Page_Up", "Page_Down") for chord in self.keys)

    @property
    def may_open(self) -> bool:
        """Whether another document may show because of it."""
        return self.closes or not (self.is_harmless or (self.text is not None and "\n" not in self.text))
