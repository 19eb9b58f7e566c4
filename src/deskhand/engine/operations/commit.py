"""Editing a field as a person does: entering it, changing it and leaving it.

Many apps store a field's value only when it is left, and an edit through accessibility neither enters nor leaves.
"""

import contextlib
import re
from collections.abc import Awaitable, Callable

from deskhand.backends.protocols import InputKind, Rest, Undelivered
from deskhand.engine.act.deliver import ByInput, Sender, Step, deliver
from deskhand.engine.act.focus import give_focus, set_pending_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.options import Route
from deskhand.model import DeskhandError, Node, Role, State, WindowKind
from deskhand.model.dialogs import file_dialog
from deskhand.model.render import describe
from deskhand.model.roles import COLLECTIONS, ITEMS
from deskhand.waiting import note, retry

# The value goes in without the foreground too, so the person is not waited for as long as usual.
_REST_SECONDS = 3.5
_LEAVE_SECONDS = 1.0
_ADDRESS = re.compile(r"[/~]|\w+://")
# Changes the value through accessibility.
Direct = Callable[[], Awaitable[None]]


async def edit_field(
    scene: Scene,
    node: Node,
    direct: Direct,
    by_keys: ByInput,
    *,
    prefers_keys: bool = False,
    commit: bool = True,
    verify: ByInput | None = None,
) -> Delivery:
    """`by_keys` finds the field focused. With `prefers_keys`, it is used wherever the field is entered.

    `verify` runs before the field is left, and may keep a wrong value from being stored.
    """
    is_plain = not scene.traits.habits.needs_leaving or bool(file_dialog(scene.window, scene.view.tree))
    leaves = commit and not scene.view.popups and not _closes_when_left(scene, node)
    wanted = not is_plain and (prefers_keys or (leaves and _is_worth_leaving(scene, node)))
    enters = wanted and await _can_enter(scene)

    async def by_accessibility() -> None:
        if enters:
            raise Undelivered("the app would not see the field entered and left")
        await direct()

    async def by_input(sender: Sender) -> None:
        nonlocal enters
        may_be_direct = enters and scene.call.options.allows(Route.ACCESSIBILITY)
        try:
            await give_focus(sender, node)
        except (Undelivered, DeskhandError) as why:
            if not may_be_direct or sender.hands.pressed_any:
                raise
            note(f"the field could not be entered: {why}")
            enters = False
            return await direct()
        if not may_be_direct or prefers_keys or not await _took(direct):
            await by_keys(sender)
        if verify:
            await verify(sender)
        return await leave(sender, node) if leaves else None

    delivery = await deliver(scene, Step(InputKind.KEYS, by_input, by_accessibility, needs_pixels=False))
    set_pending_focus(scene, node)
    if wanted and not enters and leaves:
        said = f"{describe(node)} was not entered and left. If the app stores it only then, use --tier foreground"
        scene.call.session.notice = "\n".join(filter(None, [scene.call.session.notice, said]))
    return delivery


async def _took(direct: Direct) -> bool:
    with contextlib.suppress(Undelivered):
        await direct()
        return True
    return False


async def _can_enter(scene: Scene) -> bool:
    call = scene.call
    if scene.takes_in_background(InputKind.KEYS):
        return True
    if not call.options.allows(Route.FOREGROUND) or not call.backend.input.foreground:
        return False
    if not call.options.allows(Route.ACCESSIBILITY):
        return True
    # Where the foreground is the only route for any app, using it may put a system's prompt before the person.
    return bool(call.backend.extras.unfocused) and await call.backend.input.seat.wait_for_rest(Rest.FULL, _REST_SECONDS)


def _is_worth_leaving(scene: Scene, node: Node) -> bool:
    """The foreground is not taken for a number, which an app hears of at once, nor for an editor's one text."""
    if InputKind.KEYS in scene.traits.background:
        return True
    return node.role is not Role.INCREMENTOR and (State.MULTILINE not in node.states or bool(_another(scene, node)))


def _closes_when_left(scene: Scene, node: Node) -> bool:
    """An address bar that was just called up, or an editor that lies over a list. Both wait for Return."""
    around = {each.role for each in scene.view.tree.path_to(node.id)}
    if scene.traits.web:  # in a browser's own bar, Tab would move on to a suggestion, such as a search
        return Role.TOOLBAR in around and Role.DOCUMENT not in around
    if State.FOCUSED not in node.states or not node.bounds:
        return False
    if _ADDRESS.match(node.value or "") and (not node.name or Role.TOOLBAR in around):
        return True
    lists = (each.bounds for each in scene.view.tree.walk() if each.role in COLLECTIONS and each.bounds)
    return not around & ITEMS and not node.name and any(box.holds(node.bounds.center) for box in lists)


def _another(scene: Scene, node: Node) -> Node | None:
    fields = (each for each in scene.view.tree.walk() if each.role is Role.TEXTFIELD and each.id != node.id)
    return next((each for each in fields if each.bounds and not each.states & {State.DISABLED, State.PASSWORD}), None)


def can_blur(sender: Sender) -> bool:
    """Whether the window can be told that it has lost the focus."""
    scene = sender.scene
    is_sent = sender.route is Route.BACKGROUND and sender.hands.has_focus and not scene.window.is_tab
    return bool(scene.call.backend.extras.unfocused and is_sent)


async def leave(sender: Sender, node: Node) -> None:
    """Best with no key, since Tab may accept a suggestion or be text, and moves on to a field that may react."""
    scene, is_multiline = sender.scene, State.MULTILINE in node.states
    if can_blur(sender) and (scene.traits.habits.needs_leaving or (scene.traits.web and is_multiline)):
        await blur(sender, node)
    elif not is_multiline:
        await sender.press("Tab")
    elif scene.traits.habits.needs_leaving and (other := _another(scene, node)):
        with contextlib.suppress(Undelivered):
            await give_focus(sender, other)


async def blur(sender: Sender, node: Node) -> None:
    """Have the window lose the focus for a moment, which leaves the field and then returns to it."""
    scene, backend = sender.scene, sender.scene.call.backend
    assert backend.extras.unfocused
    await backend.activity.catch_up(scene.window, _LEAVE_SECONDS)

    async def has_popup() -> bool:
        windows = await backend.windows.windows()
        return any(each.pid == scene.window.pid and each.kind is WindowKind.POPUP for each in windows)

    async def is_focused() -> bool:
        return await scene.accessibility.trees.is_focused(node)

    # A list of suggestions takes the first loss for itself, and closes.
    for holds_on in (has_popup, is_focused) if await has_popup() else (is_focused,):
        async with backend.extras.unfocused(scene.window):
            async for _ in retry("the field to be left", 0, at_least=_LEAVE_SECONDS):
                if not await holds_on():
                    break
