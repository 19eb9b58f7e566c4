"""Focusing, moving, resizing and closing windows."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from deskhand.backends.protocols import Disturbance, Rest
from deskhand.engine.act.plan import Already, Delivery, Scene
from deskhand.engine.act.reply import conclude
from deskhand.engine.act.responses import windows_changed
from deskhand.engine.act.sharing import wait_for_rest
from deskhand.engine.act.verdict import INTENDED, UNCHANGED, UNKNOWN, Ending, Evidence, Expectation, ReadBack, wrong
from deskhand.engine.call import Call
from deskhand.engine.observe.screenshots import attach_screenshot
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import describe_window, require_screen, top_windows, window_data
from deskhand.model import Window, failed
from deskhand.waiting import retry

# A window manager answers at once or never.
_MANAGER_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Arrange:
    ask: Callable[[Window], Awaitable[None]]
    holds: Callable[[Window], bool]
    closes: bool = False

    async def __call__(self, scene: Scene) -> Delivery | Already:
        if self.holds(scene.window):
            return Already()
        asked = Delivery(scene)
        scene.call.sent.record(Route.BACKGROUND)
        await self.ask(scene.window)

        async def check(after: View) -> ReadBack:
            if self.holds(after.window):
                return INTENDED
            if await windows_changed(scene):
                return UNKNOWN
            return wrong(f"the app or the window manager kept {describe_window(after.window)} at {after.window.bounds}")

        endings = frozenset({Ending.QUIT, Ending.UNKNOWN} if self.closes else ())
        return replace(asked, expected=Expectation(check, endings=endings))


async def bring_to_front(call: Call, window: Window) -> Result:
    await require_screen(call)
    if not window.focused:
        await wait_for_rest(call, "this takes the focus", Rest.TYPING)
        await call.guard.wait_until_clear()
    # This ends any watch that would hand the focus back.
    await (await call.backend.input.seat.protect(window)).finish(put_back=False)
    before = await top_windows(call)
    await call.backend.windows.activate(window)
    call.sent.record(Route.FOREGROUND)
    call.session.screen.clicked = window if call.options.screen else None
    call.deadline.reserve(_MANAGER_SECONDS)
    async for _ in retry("the window to get the focus", _MANAGER_SECONDS):
        after = await top_windows(call)
        if now := next((each for each in after if each.focused and window.id in (each.id, each.owner)), None):
            break
    if not now:
        raise failed("the window manager did not give it the focus", "Act on it where it is.")
    disturbed = {Disturbance.FOCUS} if any(each.focused and each.id != now.id for each in before) else set()
    disturbed |= {Disturbance.STACKING} if [each.id for each in before] != [each.id for each in after] else set()
    evidence = Evidence(UNCHANGED if window.focused and not disturbed else INTENDED)
    result = await conclude(call, evidence, [], disturbed, window=window_data(now))
    if call.options.screenshot:
        await attach_screenshot(call, now, result)
    return result
