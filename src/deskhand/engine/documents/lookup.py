"""Which documents a window holds, where a call left off in it, and who has acted since."""

import time

from deskhand.engine.call import Call
from deskhand.engine.own import Binding, Own, Place
from deskhand.engine.view import View
from deskhand.model import Window
from deskhand.model.documents import Documents, documents_in


async def documents_of(call: Call, view: View) -> Documents:
    web, window = (await call.backend.apps.traits(view.window)).web, view.window
    return call.session.window_state(window).cached(
        "documents", (view.tree, window.title), lambda: documents_in(window, view.tree, web=web)
    )


def binding_of(call: Call) -> Binding | None:
    return call.session.state(Own).handles.get(call.options.handle or "")


def place_in(call: Call, window: Window) -> Place | None:
    """Where this call's handle, or else its session, left off in a window."""
    binding = binding_of(call)
    of_handle = [each for each in binding.places if each.window.id == window.id] if binding else []
    return of_handle[-1] if of_handle else call.session.state(Own).places.get(window.id)


def note_input(call: Call, window: Window) -> None:
    """For the other sessions."""
    call.desktop.acted_at.setdefault(window.id, {})[call.session.folder.name] = time.monotonic()


def another_session_acted(call: Call, window: Window, since: float) -> bool:
    times = call.desktop.acted_at.get(window.id, {})
    return any(at > since for session, at in times.items() if session != call.session.folder.name)


async def person_acted(call: Call, since: float) -> bool:
    """Anywhere on the desktop. No platform says in which window."""
    return await call.backend.input.seat.person_idle() < time.monotonic() - since
