"""A browser's window between two pages."""

import time

from deskhand.engine.call import Call
from deskhand.engine.view import View
from deskhand.model import Role, State, WindowKind

# A page that takes longer may never come into the tree, and then its pixels are all that there is.
_LOADING_SECONDS = 10


async def is_loading(call: Call, view: View) -> bool:
    """Whether the tree is yet to get the page. Meanwhile the pixels are blank, or those of the page before."""
    state = call.session.window_state(view.window)
    if view.window.kind is not WindowKind.NORMAL or view.is_empty or view.withheld:
        return False
    if not (await call.backend.apps.traits(view.window)).web:
        return False
    pages = [node for node in view.whole.walk() if node.role is Role.DOCUMENT]
    if any(page.children or page.omitted or (page.name and State.BUSY not in page.states) for page in pages):
        state.without_page_since = None
        return False
    state.without_page_since = state.without_page_since or time.monotonic()
    return time.monotonic() - state.without_page_since < _LOADING_SECONDS


async def has_more_page(call: Call, view: View) -> bool:
    """A page may put its answer below the fold."""
    pages = (node for node in view.tree.walk() if node.role is Role.DOCUMENT)
    has_more = any(node.omitted for page in pages for node in page.walk())
    return has_more and (await call.backend.apps.traits(view.window)).web
