"""Keys that name no target go to the field that the session left the focus in, whoever has clicked since."""

from deskhand.engine.act.focus import key_receiver, set_pending_focus
from deskhand.engine.act.plan import Plan, Scene
from deskhand.engine.documents.lookup import another_session_acted, person_acted
from deskhand.engine.observe.read import pending_focus, renderer
from deskhand.engine.own import Focus, Own
from deskhand.engine.view import View
from deskhand.model import Node, Role, State, failed
from deskhand.model.render import describe
from deskhand.waiting import note


def _takes_text(node: Node) -> bool:
    return State.EDITABLE in node.states or node.role in (Role.TEXTFIELD, Role.INCREMENTOR, Role.CELL)


async def keep_focus(scene: Scene) -> None:
    call, view, own = scene.call, scene.view, scene.call.session.state(Own)
    left = own.focus.get(view.window.id)
    if not left or view.popups or view.is_empty or pending_focus(call, view):
        return
    by_session, by_person = another_session_acted(call, view.window, left.at), await person_acted(call, left.at)
    if not (left.is_chosen or by_session or by_person):
        return  # if the focus has moved, that is the app's answer to the last action
    now, wanted = await key_receiver(scene), left.node and view.same(left.node)
    if now and left.node and now.id == left.node.id:
        # The keys may yet have to wait for the person, who may click meanwhile.
        if by_person and view.window.focused and now.role is Role.TEXTFIELD:
            set_pending_focus(scene, now)
        return
    is_by_others = by_session or (by_person and view.window.focused)
    if wanted and _takes_text(wanted) and (left.is_chosen or (now and is_by_others)):
        note(f"going back to {describe(wanted)}, where this session left the focus")
        set_pending_focus(scene, wanted)
        return
    # The person may have clicked and gone, or the app may have moved it late.
    may_be_by_person = by_person and wanted and _takes_text(wanted)
    if now and _takes_text(now) and (is_by_others or may_be_by_person) and not _is_only_field(view, now):
        ref = renderer(call, view.window).ref(now)
        was = f", and you left it on {describe(left.node)}" if left.node else ""
        raise failed(
            f"somebody else has been at work, the focus is on {describe(now)}{was}; nothing was sent",
            f"Name the field, or give it the focus first: focus TARGET. The one that has it is {ref}.",
        )


def _is_only_field(view: View, node: Node) -> bool:
    """A document's paragraphs count as one."""
    around = {each.id for each in view.tree.path_to(node.id) if State.EDITABLE in each.states}
    if any(each.role is Role.DOCUMENT and each.id in around for each in view.tree.walk()):
        return True
    return all(each.id == node.id for each in view.tree.walk() if _takes_text(each))


def note_focus(scene: Scene, plan: Plan, *, has_failed: bool) -> None:
    """After an action. Other documents of the window have a focus of their own, which the app restores."""
    call, own, window = scene.call, scene.call.session.state(Own), scene.window
    if plan.is_harmless:
        return
    view, earlier = call.session.window_state(window).history.latest or scene.view, own.focus.get(window.id)
    # After a failure, the latest view may be from before the keys that did go out.
    if has_failed and (plan.may_open or "\t" in (plan.text or "")):
        own.focus[window.id] = Focus(pending_focus(call, view), is_chosen=False)
        return
    node, is_edit = pending_focus(call, view) or view.focused(), not plan.may_open
    is_target = plan.target is not None and scene.node.role is Role.TEXTFIELD
    if not node and is_target and "\t" not in (plan.text or ""):
        node = scene.node  # a window that lacks the real focus may not say
    is_same = bool(node and earlier and earlier.node and earlier.node.id == node.id)
    is_chosen = (is_target and bool(node and node.id == scene.node.id) and "\n" not in (plan.text or "")) or (
        is_edit and is_same and bool(node and node.role is Role.TEXTFIELD)
    )
    own.focus[window.id] = Focus(node, is_chosen)
