"""Getting keys to the right element."""

import contextlib

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.deliver import Sender
from deskhand.engine.act.hit_test import require_free_point
from deskhand.engine.act.plan import Scene
from deskhand.engine.call import Call
from deskhand.engine.observe.read import pending_focus, read_window
from deskhand.engine.options import Route
from deskhand.model import DeskhandError, Node, Role, State, failed
from deskhand.model.render import describe
from deskhand.waiting import retry

# A click on these gives them the focus, and does nothing else that matters.
_SAFE_TO_CLICK = frozenset({Role.TEXTFIELD, Role.INCREMENTOR, Role.DOCUMENT, Role.TERMINAL, Role.TEXT, Role.CELL})
# A page's tree follows in batches from another process, which a busy machine holds up.
_FOCUS_SECONDS, _PAGE_FOCUS_SECONDS = 1.0, 5.0


def set_pending_focus(scene: Scene, node: Node | None) -> None:
    """Remember a field that was edited without being focused. Keys that follow are meant for it."""
    session = scene.call.session
    state = session.window_state(scene.window)
    state.pending_focus, state.suggestions = node, frozenset()
    if scene.call.options.screen:
        session.screen.clicked = scene.window


def note_suggestions(scene: Scene) -> None:
    """After an edit through accessibility, which may open a field's suggestions though the field lacks the focus."""
    state = scene.call.session.window_state(scene.window)
    pending, seen = state.pending_focus, state.history.latest
    if pending and seen and pending.id == scene.node.id and scene.call.sent.route is Route.ACCESSIBILITY:
        state.suggestions |= {each.id for each in seen.popups} - {each.id for each in scene.view.popups}


async def use_clicked_window(call: Call) -> None:
    """Under --screen, keys go where a person's would: a click in the background has not moved the real focus."""
    session, options = call.session, call.options
    if not options.screen or options.app is not None or options.window is not None:
        return
    clicked, last = session.screen.clicked, session.last_window
    if not clicked or all(window.pid != clicked.pid for window in await call.backend.windows.windows()):
        session.last_window = None
    elif not last or last.pid != clicked.pid:
        session.last_window = clicked


async def key_receiver(scene: Scene) -> Node | None:
    """The element that would get a key now."""
    call = scene.call
    if found := pending_focus(call, scene.view) or scene.view.focused():
        return found
    source = call.desktop.tabs if scene.window.is_tab else call.backend.input.background
    if scene.view.no_tree or not source or InputKind.KEYS not in scene.traits.background:
        return None
    # Most toolkits say where the focus is only in a window that has it.
    async with source.visit(scene.window, call.deadline.left):
        # However short the timeout: it may be a password field.
        async for _ in retry("the app to say what has the focus", 0, at_least=scene.traits.lag):
            if found := (await read_window(call, scene.window)).focused():
                break
    return found


async def give_focus(sender: Sender, node: Node) -> None:
    """Put the window's focus on an element, leaving its caret where it is."""
    scene, accessibility = sender.scene, sender.scene.accessibility
    timeout = _PAGE_FOCUS_SECONDS if scene.traits.web else _FOCUS_SECONDS

    async def is_focused(seconds: float) -> bool:
        if not sender.hands.has_focus:  # the app will not say, so a request or a click has to be trusted
            return seconds > 0
        async for _ in retry("the focus", seconds, at_least=min(seconds, _FOCUS_SECONDS)):
            if await accessibility.trees.is_focused(node):
                return True
        return False

    was_edited = pending_focus(scene.call, scene.view) == node
    set_pending_focus(scene, None)
    if await _is_placeholder(scene, node):
        await _open_editor(sender, node, may_be_open=was_edited)
        return
    if await is_focused(0):
        return
    caret = await accessibility.texts.text(node) if node.role is not Role.CELL else None
    try:
        await accessibility.controls.focus(node, in_front=sender.route is Route.FOREGROUND)
        if not await is_focused(timeout):
            raise Undelivered("it did not take the focus")
    except Undelivered:
        editable_combo = node.role is Role.COMBOBOX and State.EDITABLE in node.states
        if not (node.role in _SAFE_TO_CLICK or editable_combo) or not sender.can(InputKind.CLICK):
            raise
        await sender.click(await require_free_point(scene, scene.view, node))
        await sender.settle()
        is_field = node.role in (Role.TEXTFIELD, Role.INCREMENTOR)
        if not await is_focused(timeout) and is_field and not await _is_focus_hidden(scene):
            raise _not_focused(node) from None
    now = await accessibility.texts.text(node) if caret else None
    if caret and now and now != caret:
        with contextlib.suppress(Undelivered):
            await accessibility.texts.select_text(node, caret.start, caret.end)
            async for _ in retry("the caret to return", 0, at_least=scene.traits.lag):
                if await accessibility.texts.text(node) == caret:
                    break


async def _is_focus_hidden(scene: Scene) -> bool:
    return scene.traits.habits.hides_focus and not (await read_window(scene.call, scene.window)).focused()


async def _is_placeholder(scene: Scene, node: Node) -> bool:
    """Whether it is a field that a document only draws. What it says of the focus is then true of the document."""
    if node.role is not Role.TEXTFIELD or State.PASSWORD in node.states or scene.traits.web:
        return False
    in_document = any(each.role is Role.DOCUMENT for each in scene.view.whole.path_to(node.id))
    return in_document and await scene.accessibility.texts.text(node) is None


async def _open_editor(sender: Sender, node: Node, *, may_be_open: bool) -> None:
    """A click puts an editor in the field's place. That is not in the tree, but takes the focus from all that is."""
    scene = sender.scene

    async def is_open(seconds: float) -> bool:
        await sender.settle()
        async for _ in retry("the field's editor", 0, at_least=seconds):
            focused = (await read_window(scene.call, scene.window)).focused()
            if not focused or focused.id == node.id:
                return True
        return False

    if may_be_open and await is_open(0):
        return
    if not sender.can(InputKind.CLICK):
        raise Undelivered("only a click gives it the focus")
    await sender.click(await require_free_point(scene, scene.view, node))
    if not await is_open(_FOCUS_SECONDS):
        raise _not_focused(node)


def _not_focused(node: Node) -> DeskhandError:
    message = f"{describe(node)} did not take the focus when clicked, so no key was sent"
    return failed(message, "Take a snapshot: something may cover it.")
