"""The pointer in a browser's own window, sent to the tab that it shows, where it would else need the foreground."""

import contextlib
from collections.abc import AsyncIterator, Sequence

from deskhand.backends.protocols import Hands, Reach
from deskhand.engine.act.plan import Scene
from deskhand.engine.windows import tab_shown_in
from deskhand.model import Chord, DeskhandError, Point, Rect, Role, Window

# By how much the page's shape in the window may differ from its own.
_SKEW = 0.02


class ThroughPage:
    def __init__(self, scene: Scene, tab: Window, area: Rect, scale: float) -> None:
        self._tabs, self._tab, self._area, self._scale = scene.call.desktop.tabs, tab, area, scale

    @contextlib.asynccontextmanager
    async def visit(self, window: Window, seconds: float) -> AsyncIterator[Hands]:
        page = await self._tabs.page(self._tab)
        page.browser.keep_awake(page.tab)
        async with self._tabs.visit(self._tab, seconds) as hands:
            hands.corner, hands.scale = Point(self._area.x, self._area.y), self._scale
            yield hands

    async def release(self) -> None:
        await self._tabs.release()

    def check_keys(self, chords: Sequence[Chord]) -> None:
        self._tabs.check_keys(chords)


async def through_page(scene: Scene, points: Sequence[Point]) -> ThroughPage | None:
    """None unless all the points are in the page, and it is sure which tab that is."""
    call, view = scene.call, scene.view
    if not points or scene.window.is_tab or not scene.traits.web or view.popups or call.session.holding:
        return None
    page = next((each for each in view.whole.path_to(scene.node.id) if each.role is Role.DOCUMENT), None)
    area = page.bounds if page else None
    if not page or not area or not all(map(area.holds, points)) or not (tab := await tab_shown_in(call, scene.window)):
        return None
    with contextlib.suppress(DeskhandError):
        own = await call.backend.accessibility.trees.read(tab, [], Reach())
        is_same = [(each.role, each.name) for each in own.children] == [(Role.DOCUMENT, page.name)]
        if is_same and own.bounds:
            scale = area.width / own.bounds.width
            if abs(area.height / own.bounds.height / scale - 1) < _SKEW:
                return ThroughPage(scene, tab, area, scale)
    return None
