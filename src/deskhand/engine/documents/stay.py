"""Keeping a session, and each of its handles, in the document that it is at work in.

A window may come to show another document between two calls: the person or another session has turned to a tab of their
own. A call then goes back to its document, or is refused. Only the session's own actions, or its naming the other
document, take it there.
"""

import contextlib
import time

from deskhand.backends.protocols import Undelivered
from deskhand.engine.call import Call
from deskhand.engine.documents.lookup import (
    another_session_acted,
    binding_of,
    documents_of,
    note_input,
    person_acted,
    place_in,
)
from deskhand.engine.documents.visits import VisitWatches
from deskhand.engine.observe.read import read_window, renderer
from deskhand.engine.observe.settle import settle
from deskhand.engine.options import Route
from deskhand.engine.own import Own, Place
from deskhand.engine.view import View
from deskhand.engine.windows import blocker, describe_window, main_window, titled, top_windows
from deskhand.model import DeskhandError, Node, Point, Role, Window, WindowKind, failed
from deskhand.model.documents import Document, Documents
from deskhand.model.errors import stale_ref
from deskhand.model.selector import Ref, Selector, Target
from deskhand.model.text import quote, shorten
from deskhand.waiting import note, retry

_SWITCH_SECONDS = 1.0
_TABS = (Role.TAB, Role.TABLIST)


async def _has_left(call: Call, place: Place, window: Window, now: Documents) -> bool:
    """Whether a window shows another document, and this session did not bring that about."""
    own, was, showing = call.session.state(Own), place.document, now.showing
    is_same, is_own_file = was.is_same(showing), own.files.named_in(window.title)
    if is_same and (not was.is_retitled(showing) or is_own_file):
        return False
    by_session, by_person = another_session_acted(call, window, place.at), await person_acted(call, place.at)
    web = (await call.backend.apps.traits(window)).web
    names_a_file = bool(showing.file_names) and not web
    if is_same:
        # Pages and players change their titles by themselves. An editor does not change its file.
        is_other_file = bool(showing.texts) and names_a_file and (by_person or was.names_other_file(showing))
        # The person may have loaded it and gone on to another app.
        watch = call.session.state(VisitWatches).get(window.id)
        may_be_ours = place.may_open and not place.window.focused and watch and watch.came_unvisited(window)
        is_their_page = by_person and was.is_other_page(showing) and not may_be_ours
        return by_session or (by_person and window.focused) or is_other_file or is_their_page
    is_new = not own.opened(window, showing) and not place.documents.find(showing)
    # What an action opens may come after its reply.
    if is_new and place.may_open and (is_own_file or not (by_session or by_person or names_a_file)):
        own.add_documents(window, [showing])
        place.documents = now
        return False
    return True


async def stay_in_document(
    call: Call, view: View, target: Target | None, *, to_act: bool, any_document: bool = False
) -> View:
    """A window as it is once it shows the call's document. A read without a handle takes whatever shows."""
    if to_act and call.options.handle and not binding_of(call):
        message = "this handle's document is not known: the host was restarted, or the session has ended"
        raise stale_ref(f"{message}; nothing was sent", "Get a new handle: desktop.app(NAME)")
    if view.window.is_tab or (not to_act and not binding_of(call)):
        return view
    own, windows = call.session.state(Own), await top_windows(call)
    main = main_window(view.window, windows)
    if main.id != view.window.id and view.window.modal and (view.window.id in own.windows or call.options.window):
        return view  # an app turns to the document that it asks about
    if to_act and call.options.window is None and not isinstance(target, Ref | Point):
        await _require_own_window(call, main, windows)
    place = place_in(call, main)
    if any_document or not place or not await call.guard.shows(main):
        return view
    main_view = view if main.id == view.window.id else await read_window(call, main)
    now = await documents_of(call, main_view)
    if place.is_assumed and main.title == place.window.title and not now.find(place.document):
        place.documents = now  # it was opened anew before the handle was made
    place.is_assumed = False
    if not await _has_left(call, place, main, now) or _names_it(call, place, main_view, target):
        return view
    wanted = now.find(place.document)
    if not to_act and (not wanted or wanted is now.showing):
        return view  # there is nothing to go back to, and the agent has to see what there is
    # After a look at the other document, the agent may mean either.
    has_seen = not binding_of(call) and own.seen.get(main.id) == main.title
    person_is_there = main.focused and await person_acted(call, place.at)
    if wanted and wanted.tab and wanted is not now.showing and place.acted:
        is_free = not (has_seen or person_is_there or main_view.popups or blocker(main, windows))
        if is_free and not isinstance(target, Point):
            turn = contextlib.nullcontext() if to_act else call.desktop.input_turn(main.pid, call.deadline)
            async with turn:
                if await _go_back(call, main, place, wanted.tab, now.showing):
                    return await read_window(call, view.window)
    raise _left(call, main, place, now, person_is_there=person_is_there)


def _names_it(call: Call, place: Place, view: View, target: Target | None) -> bool:
    """Whether a call says which document it means."""
    window, title = view.window, call.options.window
    if title is not None and titled([window], title) and not titled([place.window], title):
        return True
    ref = call.session.refs.get(target.number) if isinstance(target, Ref) else None
    role = target.steps[-1].role if isinstance(target, Selector) else ref.node.role if ref else None
    if role in _TABS:
        return True
    has_seen = call.session.state(Own).seen.get(window.id) == window.title
    return has_seen and not binding_of(call) and (isinstance(target, Point) or bool(ref and view.same(ref.node)))


async def _require_own_window(call: Call, window: Window, windows: list[Window]) -> None:
    """When a window has closed, a call that names none must not fall through to another of the same app."""
    own, binding = call.session.state(Own), binding_of(call)
    places = binding.places if binding else [own.latest[window.pid]] if window.pid in own.latest else []
    if not places or any(each.window.id == window.id or each.window.is_tab for each in places):
        return
    last = places[-1]
    is_new = window.id not in last.others
    # If the session had closed it, its last action would have seen it go.
    was_taken_away = last.window.id in last.others - {each.id for each in windows}
    if is_new and window.id not in own.windows and last.may_open:
        is_quiet = not await person_acted(call, last.at) and not another_session_acted(call, window, 0)
        if is_quiet or own.files.named_in(window.title):
            own.windows.add(window.id)
            own.add_documents(window, (await documents_of(call, await read_window(call, window))).all)
    if binding:
        of_others = (place for each in own.handles.values() for place in each.places[-1:])
        is_taken = any(place.window.id == window.id for place in of_others) and not is_new
        if (window.id in own.windows and not is_taken) or (is_new and last.window.kind is WindowKind.DIALOG):
            return
    elif (
        window.id in own.windows
        or (window.id in own.places and not was_taken_away)
        or last.window.kind is WindowKind.DIALOG
    ):
        return
    if window.kind is WindowKind.DIALOG and is_new:
        return
    raise failed(
        f"you were at work in {describe_window(last.window)}, and this is {describe_window(window)}, "
        "which may be the person's; nothing was sent",
        f"If you do mean this one, name it: --window {window.id}",
    )


async def _go_back(call: Call, window: Window, place: Place, tab: Node, showing: Document) -> bool:
    if not call.options.allows(Route.ACCESSIBILITY):
        return False
    await call.guard.wait_until_clear()
    since, watch = time.monotonic(), await call.backend.input.seat.protect(window)
    try:
        await _turn_to(call, tab)
        note_input(call, window)
        await settle(call, window, since)
        seconds = _SWITCH_SECONDS + (await call.backend.apps.traits(window)).lag
        async for _ in retry("its own tab to show", 0, at_least=seconds):
            view = await read_window(call, window)
            now = await documents_of(call, view)
            # The title may follow the tab by a moment.
            is_retitled = now.showing.title != showing.title or showing.title == place.document.title
            if (is_back := now.showing.is_same(place.document)) and is_retitled:
                break
        if not is_back:
            if showing.tab:
                await _turn_to(call, showing.tab)
            return False
    except Undelivered:
        return False
    finally:
        await watch.finish()
    said = f"went back to {_name(now.showing)}, since {window.id} had come to show {_name(showing)}"
    note(said)
    call.session.notice = "\n".join(filter(None, [call.session.notice, said]))
    call.session.window_state(window).history.acted(view)
    return True


async def _turn_to(call: Call, tab: Node) -> None:
    controls = call.backend.accessibility.controls
    try:
        await controls.press(tab)
    except Undelivered:
        await controls.choose(tab, tab)


def _name(document: Document) -> str:
    return quote(shorten(document.tab.name if document.tab else document.title, 200))


def _left(call: Call, window: Window, place: Place, now: Documents, *, person_is_there: bool) -> DeskhandError:
    wanted = now.find(place.document)
    back = wanted.tab if wanted and wanted is not now.showing else None
    gone = ", which is no longer open" * (not back)
    message = f"{window.id} shows {_name(now.showing)}, and you were in {_name(place.document)}{gone}"
    ref = renderer(call, window).ref
    ways = ["Wait until the person has left this window."] * bool(person_is_there and back)
    ways += [f"To go back, click {ref(back)}."] if back else ["Open yours again, if you need it."]
    if now.showing.tab and not now.showing.is_same(place.document):
        ways.append(f"If you do mean the one that shows, which may be the person's, click {ref(now.showing.tab)}.")
    else:
        ways.append("If you do mean the one that shows, which may be the person's, give its title as --window.")
    return failed(f"{message}; nothing was sent", " ".join(ways))


async def require_same_document(call: Call, view: View) -> None:
    """For input that has had to wait since its window was read: for a prompt, or for the person to rest."""
    window = next((each for each in await top_windows(call) if each.id == view.window.id), view.window)
    if window.title != view.window.title and window.kind is WindowKind.NORMAL:
        was, now = await documents_of(call, view), await documents_of(call, await read_window(call, window))
        if not was.showing.is_same(now.showing):
            raise _left(call, window, Place(view.window, was, frozenset(), True), now, person_is_there=window.focused)
