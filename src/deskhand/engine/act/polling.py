"""Holding a button or a key long enough for a program that looks at its input once a frame, as a game does."""

from collections.abc import Sequence

from deskhand.engine.act.plan import Scene
from deskhand.engine.view import View
from deskhand.model import Chord, Node, Role, State
from deskhand.model.editing import is_shortcut

# Four frames down and two up, so that one may be dropped. A double click still fits in the usual 400 ms.
DOWN_SECONDS, UP_SECONDS = 0.07, 0.035
# More keys in a row than this are for editing text, and would take too long.
_MOST_KEYS = 50
# Those that say nothing of what is drawn in them.
_SURFACES = (Role.CANVAS, Role.IMAGE, Role.GROUP, Role.DOCUMENT, Role.WINDOW)


def _is_surface(node: Node) -> bool:
    return node.role in _SURFACES and State.EDITABLE not in node.states


def may_poll_button(scene: Scene) -> bool:
    is_by_place = bool(scene.element.point) and _is_surface(scene.node)
    return bool(scene.view.no_tree) or scene.node.role is Role.CANVAS or is_by_place


def may_poll_keys(view: View, receiver: Node | None, keys: Sequence[Chord]) -> bool:
    """`receiver` has the focus, if the app says. An app with a tree gets its shortcuts as events."""
    if len(keys) > _MOST_KEYS:
        return False
    if view.no_tree:
        return True
    return not view.popups and (not receiver or _is_surface(receiver)) and not all(map(is_shortcut, keys))
