"""For an app that has one active window, which need not have the focus.

Some commands go to that window, whichever they came from, and a dialog that stays open beside a window shows only while
that is active. So the agent's window is made active through the app's API, which leaves the person's focus alone. It
stays so for as long as it has such a dialog.
"""

import contextlib
import time
from collections.abc import AsyncIterator

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.plan import Scene
from deskhand.engine.observe.report import sibling_windows
from deskhand.engine.observe.settle import settle
from deskhand.engine.options import Route
from deskhand.engine.windows import main_window
from deskhand.model import Window, WindowKind
from deskhand.waiting import retry

_DIALOG_SECONDS, _STILL_ROUNDS = 6, 3


@contextlib.asynccontextmanager
async def as_active_window(scene: Scene, kind: InputKind, route: Route) -> AsyncIterator[None]:
    """Surrounds one step. Sent input makes the window active by itself, but then makes the focused one so again."""
    windows, is_sent = scene.app_windows, route is Route.BACKGROUND
    may_open = scene.traits.acts_in_active_window and (
        is_sent or (route, kind) == (Route.ACCESSIBILITY, InputKind.CLICK)
    )
    if not may_open or sum(each.kind is WindowKind.NORMAL for each in windows) < 2:
        yield
        return
    own = main_window(scene.window, windows)
    focused = next((main_window(each, windows) for each in windows if each.focused), None)
    if not is_sent:
        await _activate(scene, own)
    yield
    if not focused or focused.id == own.id:
        return
    if scene.call.sent.characters:  # text opens no dialog
        await settle(scene.call, own, time.monotonic())
        has_dialog = any(each.owner == own.id for each in await sibling_windows(scene.call, own))
    else:
        has_dialog = await _keep_dialog(scene, own)
    if not has_dialog:
        await _activate(scene, focused)


async def _keep_dialog(scene: Scene, own: Window) -> bool:
    """Whether the window has a dialog, once the app is at rest.

    One that opens may take the focus, and is hidden again when the person gets that back. On a busy machine each of
    these steps comes late, so the time counts from the last of them.
    """
    known, lag = {each.id for each in scene.app_windows}, scene.traits.lag
    last, rounds, since, has_opened = None, 0, 0.0, False
    async for _ in retry("a dialog", _DIALOG_SECONDS, at_least=lag, interval=0.1):
        await settle(scene.call, own, time.monotonic())
        dialogs = [each for each in await sibling_windows(scene.call, own) if each.owner == own.id]
        if any(each.modal for each in dialogs):
            break
        state = [(each.id, each.focused) for each in dialogs]
        has_opened |= any(each.id not in known for each in dialogs)
        is_due = has_opened and (not dialogs or any(each.focused for each in dialogs))
        if state == last and not is_due and rounds >= _STILL_ROUNDS and time.monotonic() - since >= lag:
            break
        if not dialogs:
            await _activate(scene, own)
        if state != last:
            last, rounds, since = state, 0, time.monotonic()
        rounds += 1
    return has_opened or bool(dialogs)


async def _activate(scene: Scene, window: Window) -> None:
    with contextlib.suppress(Undelivered):
        if documents := scene.accessibility.documents:
            await documents.activate(scene.view.whole, window.title)
            await settle(scene.call, scene.window, time.monotonic())
