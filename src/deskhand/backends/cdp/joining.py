"""Joining tabs to a back end, whose parts then take them for windows and elements."""

import dataclasses
import math
import time
from collections.abc import Callable
from typing import Any, TypeVar

from PIL.Image import Image

from deskhand.backends.cdp.elements import Elements
from deskhand.backends.cdp.nodes import PREFIX
from deskhand.backends.cdp.tabs import BrowserTabs
from deskhand.backends.protocols import (
    Accessibility,
    Arrangement,
    Backend,
    FocusWatch,
    InputKind,
    Seat,
    Traits,
    Undelivered,
)
from deskhand.backends.protocols.routing import nothing, routed
from deskhand.model import Node, Window, unsupported
from deskhand.waiting import retry

_Part = TypeVar("_Part")
# Its tree is read from the page itself, and so never lags behind it. A page's own timers may.
_TRAITS = Traits("a tab", frozenset(InputKind), 0.06, web=True, has_own_seat=True)


class _Answers:
    """What the parts of a back end say of a tab as a whole. Each method stands for the part's one of the same name."""

    def __init__(self, tabs: BrowserTabs, seat: Seat) -> None:
        self._tabs, self._seat = tabs, seat

    async def traits(self, window: Window) -> Traits:
        return _TRAITS

    async def protect(self, window: Window) -> FocusWatch:
        return await self._seat.protect(await self._tabs.window_round(window))

    async def window(self, window: Window) -> Image:
        return await self._tabs.picture(window)

    async def arrange(self, window: Window, how: Arrangement) -> None:
        if how is not Arrangement.CLOSE:
            _refuse(window)
        page = await self._tabs.page(window)
        # This one lets the page ask about unsaved work, but is not answered by a page that is halted.
        if page.tab.halted.is_set():
            await page.browser.send("Target.closeTarget", targetId=page.tab.id)
        else:
            page.browser.connection.post("Page.close", None, page.tab.session)

    async def catch_up(self, window: Window, seconds: float) -> bool:
        async for _ in retry("the page to load", 0, at_least=seconds):
            if not self._tabs.activity(window).is_loading_page:
                return True
        return False

    async def last_change(self, window: Window, since: float) -> float:
        quiet: float = min((each["quiet"] for each in await self._tabs.seen(window)), default=math.inf)
        return time.monotonic() - quiet

    async def busy(self, window: Window) -> bool:
        activity = self._tabs.activity(window)
        is_loading = activity.open_requests or activity.loading or activity.is_loading_page
        return bool(is_loading) or await self._tabs.awaits_new_tab(window)

    async def changed_in_place(self, window: Window, since: float) -> bool:
        activity = self._tabs.activity(window)
        return not (activity.requested or activity.navigated or activity.opened_tab)


def _refuse(window: Window, *_: object) -> None:
    raise unsupported("that cannot be done with a tab", "Name the browser's own window: list-windows")


def _undelivered(*_: object, **__: object) -> None:
    raise Undelivered("in a tab, only keys and the pointer do that")


def _is_of_tab(subject: object) -> bool:
    return (
        subject.is_tab if isinstance(subject, Window) else isinstance(subject, Node) and subject.id.startswith(PREFIX)
    )


def with_tabs(backend: Backend, tabs: BrowserTabs, hints: Callable[[int], object]) -> Backend:
    """`hints` gives what is known of an app's password fields, by its pid."""
    trees, pixels, extras = backend.accessibility, backend.pixels, backend.extras
    answers, elements = _Answers(tabs, backend.input.seat), Elements(tabs, hints)

    def joined(part: _Part, instead: object = answers, otherwise: Callable[..., Any] = nothing) -> _Part:
        return routed(part, instead, otherwise, _is_of_tab)

    reading: dict[str, Any] = {name: joined(part, elements) for name, part in trees._asdict().items()}
    reading["identifiers"] = trees.identifiers
    reading["controls"] = joined(trees.controls, elements, _undelivered)
    reading["hit_test"] = joined(trees.hit_test or _NoHitTest(), elements)
    return dataclasses.replace(
        backend,
        windows=joined(backend.windows, otherwise=_refuse),
        apps=joined(backend.apps),
        accessibility=Accessibility(**reading),
        activity=joined(backend.activity),
        input=dataclasses.replace(backend.input, seat=joined(backend.input.seat)),
        pixels=dataclasses.replace(pixels, capture=joined(pixels.capture), sharp_capture=joined(pixels.sharp_capture)),
        extras=dataclasses.replace(
            extras,
            quick_settle=joined(extras.quick_settle),
            change_events=lambda window, since: [] if window.is_tab else extras.change_events(window, since),
            silent_repaints=lambda window, since: [] if window.is_tab else extras.silent_repaints(window, since),
            repaints=lambda window, since: None if window.is_tab else extras.repaints(window, since),
        ),
    )


class _NoHitTest:
    cover = staticmethod(nothing)
