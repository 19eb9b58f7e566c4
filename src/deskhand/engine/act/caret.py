"""Putting the caret back where the person was typing, after an action in their own window."""

import contextlib

from deskhand.backends.protocols import Disturbance, InputKind, Undelivered
from deskhand.engine.act.hit_test import require_free_point
from deskhand.engine.act.plan import Scene
from deskhand.engine.act.sharing import focused_window, has_persons_caret
from deskhand.engine.call import Call
from deskhand.engine.observe.read import read_window
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.engine.windows import current
from deskhand.model import Button, DeskhandError, Node, Role, State
from deskhand.waiting import retry

_FOCUS_SECONDS = 1.0


async def persons_field(call: Call, view: View) -> Node | None:
    """The field of this window in which the person was typing."""
    if not await has_persons_caret(call, view.window):
        return None
    node = view.focused()
    return node if node and (node.role is Role.TEXTFIELD or State.EDITABLE in node.states) else None


async def give_back(scene: Scene, seen: View | None = None) -> set[Disturbance]:
    """End the action: the person gets back their field, focus and pointer. Returns what they lost meanwhile.

    `seen` is the window as the action has left it, if that was read just now.
    """
    try:
        with contextlib.suppress(DeskhandError, Undelivered):  # the window or the field has gone
            if scene.persons_field and await _return_caret(scene, scene.persons_field, seen):
                scene.focus_watch.note(Disturbance.KEYBOARD)
    finally:
        disturbed = await scene.focus_watch.finish()
    return disturbed


async def _return_caret(scene: Scene, field: Node, seen: View | None) -> bool:
    call, accessibility = scene.call, scene.accessibility
    window = await (current(call, scene.window.id) if scene.window.is_tab else focused_window(call))
    if not scene.call.sent.route or not window or not window.focused or window.id != scene.window.id:
        return False
    await call.backend.activity.catch_up(window, _FOCUS_SECONDS)  # or keys that are still queued would follow the focus
    if await accessibility.trees.is_focused(field):
        return False
    view = seen if seen and seen.window.id == window.id else await read_window(call, window)
    same, agents = view.same(field), view.focused()
    if view.popups or not same or State.OFFSCREEN in same.states:
        return False
    # The agent's next keys are still meant for the element that it went to.
    state = call.session.window_state(window)
    state.pending_focus = state.pending_focus or (agents if agents and agents.id != field.id else None)
    caret = None if window.is_tab else await accessibility.texts.text(field)  # a page puts it back by itself
    is_backward = bool(accessibility.carets and await accessibility.carets.is_backward(field))
    try:
        await accessibility.controls.focus(field, in_front=True)
    except Undelivered:
        await _click(scene, view, same)
    async for _ in retry("the person's field to get the focus", 0, at_least=_FOCUS_SECONDS):
        if await accessibility.trees.is_focused(field):
            break
    # Some fields select all their text as they get the focus, and the person's next key would replace it.
    if caret and await accessibility.texts.text(field) != caret:
        ends = (caret.end, caret.start) if is_backward else (caret.start, caret.end)
        await accessibility.texts.select_text(field, *ends)
    return True


async def _click(scene: Scene, view: View, field: Node) -> None:
    routes, point = scene.call.backend.input, await require_free_point(scene, view, field)
    in_front = routes.foreground if scene.call.options.allows(Route.FOREGROUND) else None
    if not (source := routes.background if InputKind.CLICK in scene.traits.background else in_front):
        raise Undelivered("only a real click gives it the focus")
    async with source.visit(view.window, 0) as hands:
        await hands.move(point)
        await hands.button(Button.LEFT, True)
        await hands.button(Button.LEFT, False)
