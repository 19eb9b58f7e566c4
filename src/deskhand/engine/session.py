"""What one agent has seen, and what it holds down."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from deskhand.backends.protocols import Input
from deskhand.engine.history import History
from deskhand.engine.ocr.cache import Holes, OcrCache
from deskhand.engine.refs import Refs
from deskhand.model import Code, DeskhandError, Node, Point, Window
from deskhand.model.geometry import Projection
from deskhand.model.prune import Pruning
from deskhand.model.render import Line

T = TypeVar("T")


@dataclass(slots=True)
class WindowState:
    """What a session remembers of one window."""

    # The lines that the agent last saw, which a diff starts from.
    baseline: list[Line] | None = None
    # The first baseline, which is from before the first action if the agent had not seen the window by then.
    first_lines: list[Line] | None = None
    # Whether the last action was meant to scroll, so that the agent wants to see the rows that came.
    was_scrolled: bool = False
    history: History = field(default_factory=History)
    # The latest screenshot, with its area counted from the window's corner.
    projection: Projection | None = None
    # A field that was edited without being given the focus. Keys that follow are meant for it.
    pending_focus: Node | None = None
    # The pop-ups that opened with that edit, such as suggestions. Any other takes the keys for itself.
    suggestions: frozenset[str] = frozenset()
    # Where `hover` left the pointer, until a click moves it on.
    hovered: Node | None = None
    # Until when the menu that a click has just opened would ignore another.
    deaf_until: float = 0
    ocr_cache: OcrCache = field(default_factory=OcrCache)
    # Since when a browser's window has had no page in its tree.
    without_page_since: float | None = None
    holes: Holes | None = None
    pruning: Pruning = field(default_factory=Pruning)
    _cache: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def cached(self, name: str, source: object, make: Callable[[], T]) -> T:
        """What `make` gave last time, unless its source has changed. Trees that share nodes compare fast."""
        if name not in self._cache or self._cache[name][0] != source:
            self._cache[name] = source, make()
        return cast(T, self._cache[name][1])


@dataclass(slots=True)
class ScreenState:
    """What a session needs to treat the whole screen as one picture with one pointer and one focus."""

    # The latest screenshot of the screen, and whether no window's was taken since.
    projection: Projection | None = None
    is_latest_picture: bool = False
    # The window that would have the focus, and where the pointer would be, had the input been real.
    clicked: Window | None = None
    pointer: Point | None = None


@dataclass(slots=True)
class Session:
    name: str
    folder: Path
    # The id of the verified caller whose session this is.
    owner: str = ""
    used: float = field(default_factory=time.time)
    refs: Refs = field(init=False)
    last_window: Window | None = None
    # The latest that were used, closed ones too, once for each title that they had.
    used_windows: deque[Window] = field(default_factory=lambda: deque(maxlen=100))
    # The route on which a button is held down.
    holding: Input | None = None
    # Added once to the next reply.
    notice: str | None = None
    # Set while a script runs. Giving it an error ends the script with that error.
    script_ending: asyncio.Future[DeskhandError] | None = None
    _windows: dict[str, WindowState] = field(default_factory=dict)
    _states: dict[type, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.refs = Refs(self.folder / "refs")
        if self.refs.inherited:
            self.notice = "the host was restarted, so this session's earlier refs and diffs are lost"

    def state(self, kind: type[T]) -> T:
        """This session's instance of a class, made on first use. Each feature keeps its own state this way."""
        if kind not in self._states:
            self._states[kind] = kind()
        return cast(T, self._states[kind])

    @property
    def screen(self) -> ScreenState:
        return self.state(ScreenState)

    def window_state(self, window: Window) -> WindowState:
        if window.id not in self._windows:
            self._windows[window.id] = WindowState()
        return self._windows[window.id]

    def window_ids(self) -> set[str]:
        return {*self._windows, *([self.last_window.id] if self.last_window else [])}

    def baselines(self) -> dict[str, list[Line]]:
        """By window id."""
        return {name: state.baseline for name, state in self._windows.items() if state.baseline is not None}

    def first_lines(self, window_id: str) -> list[Line] | None:
        return self._windows[window_id].first_lines if window_id in self._windows else None

    def set_baselines(self, baselines: dict[str, list[Line]]) -> None:
        for name, state in self._windows.items():
            state.baseline = baselines.get(name)

    def forget_all_but(self, windows: list[Window]) -> None:
        for name in self._windows.keys() - {window.id for window in windows}:
            del self._windows[name]

    def stop_script(self, why: DeskhandError) -> None:
        if self.script_ending and not self.script_ending.done():
            self.script_ending.set_result(why)

    async def release(self) -> None:
        self.stop_script(DeskhandError(Code.SCRIPT_ERROR, "the session was reset or ended", "Run the script again."))
        await self.release_buttons()

    async def release_buttons(self) -> None:
        held, self.holding = self.holding, None
        if held:
            await held.release()
