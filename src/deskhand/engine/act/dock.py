"""Clicking in macOS's Dock."""

import math

from deskhand.backends.protocols import Automation, Disturbance
from deskhand.engine.act.deliver import wait_for_rest
from deskhand.engine.act.reply import reply
from deskhand.engine.act.verdict import ANY_RESPONSE, INTENDED, UNCHANGED, UNKNOWN, Evidence, judge
from deskhand.engine.call import Call
from deskhand.engine.observe.report import introduce
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.engine.windows import app_names, require_screen, top_windows
from deskhand.model import Code, DeskhandError
from deskhand.model.text import bare, fold, quote, shorten
from deskhand.waiting import retry


async def click(call: Call, automation: Automation, name: str) -> Result:
    if not call.options.allows(Route.FOREGROUND):
        raise DeskhandError(Code.FOREGROUND_REQUIRED, "a click in the Dock is the foreground", "Use launch.")
    items = await automation.dock()
    item = next((each for each in items if fold(each.name) == fold(name)), None)
    if not item or not item.app:
        raise DeskhandError(
            Code.ELEMENT_NOT_FOUND,
            f"the Dock has no item named {quote(shorten(name, 100))} that opens an installed app",
            f"Use one of: {', '.join(bare(each.name, ',') for each in items if each.app)}",
        )
    await call.guard.admit(item.app)
    await require_screen(call)
    await wait_for_rest(call, "this needs the foreground")
    # This ends any watch that would hand the focus back.
    await (await call.backend.input.seat.protect(None)).finish(put_back=False)
    before = next((window for window in await top_windows(call) if window.focused), None)
    await call.guard.wait_until_clear()
    await automation.click_dock(item)
    # A folder opens as a stack, in the Dock itself.
    async for _ in retry("its app to come to the front", 0 if item.kind == "folder" else math.inf):
        now = next((window for window in await top_windows(call) if window.focused), None)
        if now and app_names(item.app) & {*map(fold, (now.app_name, *now.aliases))}:
            moved = not before or before.id != now.id
            disturbed = {Disturbance.FOCUS, Disturbance.STACKING} if moved else set()
            verdict = judge(ANY_RESPONSE, Evidence(INTENDED if moved else UNCHANGED))
            return reply(verdict, Route.FOREGROUND, await introduce(call, now), disturbed)
    return reply(judge(ANY_RESPONSE, Evidence(UNKNOWN)), Route.FOREGROUND, [], {Disturbance.FOCUS})
