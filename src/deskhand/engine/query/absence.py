"""Telling "it is not there" from "it could not be seen"."""

import contextlib
import os

from deskhand.engine.call import Call
from deskhand.engine.locate.ocr_text import is_plain_name
from deskhand.engine.locate.targets import resolve, window_of
from deskhand.engine.observe.read import EVERYTHING, read_window, renderer
from deskhand.engine.query.gaps import gap_lines, search_gaps, tree_gaps, window_gaps
from deskhand.engine.view import Element, View
from deskhand.engine.windows import current, titled, top_windows, windows_of
from deskhand.model import Code, DeskhandError, State
from deskhand.model.errors import copy_error
from deskhand.model.selector import Ref, Selector, Target

_NOT_FOUND = Code.ELEMENT_NOT_FOUND, Code.STALE_REF


async def resolve_to_read(call: Call, target: Target | None) -> Element:
    """As `resolve`. If nothing matches, the error says where it could not look."""
    try:
        return await resolve(call, target)
    except DeskhandError as error:
        if error.code is not Code.ELEMENT_NOT_FOUND:
            raise
        raise copy_error(error, message=error.message + gap_lines(await selector_gaps(call, target))) from None


async def selector_gaps(call: Call, target: Target | None) -> list[str]:
    """For an error that is being raised anyway, which another must not replace."""
    with contextlib.suppress(DeskhandError):
        if isinstance(target, Selector):
            view = await read_window(call, await window_of(call, target), EVERYTHING)
            return [] if view.no_tree else await search_gaps(call, view, target, found=False)
    return []


async def is_visible(call: Call, target: Target, *, must_have_shown: bool = False) -> tuple[bool, list[str]]:
    """The answer, and the gaps of a no. Raises if the window cannot be read well enough to tell.

    With `must_have_shown`, a window without a tree can only tell that of what this session has seen in it.
    """
    try:
        found = await resolve(call, target, seconds=0)
    except DeskhandError as error:
        if error.code not in _NOT_FOUND:
            raise
        if isinstance(target, Ref):
            known = call.session.refs.get(target.number)
            if not known:
                raise
            if not await current(call, known.window):
                return False, []
    else:
        if must_have_shown and found.view.is_empty:
            renderer(call, found.view.window).ref(found.node)  # so that the session has seen it
        return State.OFFSCREEN not in found.node.states, []
    view = await read_window(call, await window_of(call, target))
    if view.is_empty and not _can_tell(call, view, target, must_have_shown=must_have_shown):
        message = f"cannot tell whether {target} is there: {'; '.join(window_gaps(view))}"
        raise DeskhandError(Code.ELEMENT_NOT_FOUND, message, "See the window's text with snapshot, or use screenshot.")
    if isinstance(target, Selector) and any(State.OFFSCREEN not in node.states for node in target.matches(view.tree)):
        return True, []  # it, or the whole tree, has only just come
    if any(node.omitted for node in view.tree.walk()):  # only a wider read tells what is too deep from out of view
        view = await read_window(call, view.window, EVERYTHING._replace(menus=False))
    return False, window_gaps(view) + tree_gaps(call, view, view.tree)


def _can_tell(call: Call, view: View, target: Target, *, must_have_shown: bool) -> bool:
    """Whether a target that was not found in a window with no tree, or an empty one, is really not there."""
    if isinstance(target, Selector):
        seen = [node for node in call.session.refs.nodes_in(view.window.id) if target.steps[-1].fits(node)]
        in_pixels = is_plain_name(target)
    else:
        seen = [known.node] if isinstance(target, Ref) and (known := call.session.refs.get(target.number)) else []
        in_pixels = any(State.RECOGNIZED in node.states for node in seen)
    if not view.no_tree and any(State.RECOGNIZED not in node.states for node in seen):
        return True  # the tree had it, and is empty now
    return in_pixels and bool(view.ocr and not view.ocr.failure) and (bool(seen) or not must_have_shown)


async def has_closed(call: Call) -> bool:
    """Whether the app or window that a call names, and that is not found, is one that this session used."""
    used, app, title = list(call.session.used_windows), call.options.app, call.options.window
    if app is not None:
        # A process that has ended no longer says which file it ran.
        used = await windows_of(call, os.path.basename(app) or app, used)
    if title is not None:
        used = titled(used, title)
    elif app is None:
        used = [last] if (last := call.session.last_window) else []
    # One that is still open has only changed its title.
    return bool(used) and not {each.id for each in used} & {each.id for each in await top_windows(call)}
