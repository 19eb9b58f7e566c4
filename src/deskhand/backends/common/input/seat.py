"""The person's side of the screen, on a system that tells their input from ours."""

from abc import abstractmethod
from typing import Generic, Protocol, TypeVar

from deskhand.backends.common.input.focus_keeper import PAUSE_SECONDS, Keeper
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.polling import until
from deskhand.backends.protocols import Arrangement, Windows
from deskhand.model.geometry import Point
from deskhand.model.window import Window, WindowKind


class Stack(Windows, Protocol):
    def now(self) -> list[Window]:
        """The windows, without waiting for any app."""

    async def raise_window(self, window: Window) -> None: ...


S = TypeVar("S", bound=Stack)


class BaseSeat(Keeper, Generic[S]):
    def __init__(self, windows: S, held: Held) -> None:
        super().__init__()
        self._windows = windows
        self._held = held

    @abstractmethod
    def person_idle(self) -> float:
        """Seconds since the person's last input, not counting ours. 0 while they hold a key or a button."""

    @abstractmethod
    async def person_holds(self, key: str) -> bool: ...

    @abstractmethod
    async def obstacle(self) -> str | None: ...

    def windows_now(self) -> list[Window]:
        return self._windows.now()

    def buttons_held(self) -> bool:
        return bool(self._held.buttons)

    async def ask_to_activate(self, window: Window) -> None:
        await self._windows.activate(window)

    async def raise_window(self, window: Window) -> None:
        await self._windows.raise_window(window)

    async def minimize(self, window: Window) -> None:
        await self._windows.arrange(window, Arrangement.MINIMIZE)

    def reaches(self, window: Window, point: Point) -> bool:
        """Whether a real click at a point would go to a window, or to a menu of its app."""
        shown = (each for each in self.windows_now() if not each.minimized and each.bounds.holds(point))
        top = next(shown, None)
        return bool(top and (top.id == window.id or (top.kind is WindowKind.POPUP and top.pid == window.pid)))

    async def pointer(self) -> Point:
        return self.pointer_now()

    async def wait_for_rest(self, seconds: float) -> bool:
        return await until(lambda: self.buttons_held() or self.person_idle() >= PAUSE_SECONDS, seconds)
