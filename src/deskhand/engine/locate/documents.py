"""Keeping a session, and each of its handles, in the document that it is at work in.

A window may come to show another document between two calls: the person or another session has turned to a tab of their
own. A call then goes back to its document, or is refused. Only the session's own actions, or its naming the other
document, take it there.
"""

import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from deskhand.backends.protocols import Undelivered
from deskhand.engine.call import Call
from deskhand.engine.observe.read import read_window, renderer
from deskhand.engine.observe.settle import settle
from deskhand.engine.options import Route
from deskhand.engine.own import Binding, Focus, Own, Place
from deskhand.engine.result import Result
from deskhand.engine.view import Element, View
from deskhand.engine.windows import blocker, describe_window, main_window, titled, top_windows
from deskhand.model import DeskhandError, Node, Point, Role, Window, WindowKind, failed
from deskhand.model.documents import Document, Documents, documents_in
from deskhand.model.errors import stale_ref
from deskhand.model.selector import Ref, Selector, Target
from deskhand.model.text import quote, shorten
from deskhand.waiting import note, retry

_MOST_HANDLES = 10_000
_MOST_PLACES = 20
_SWITCH_SECONDS = 1.0
_TABS = (Role.TAB, Role.TABLIST)


async def documents_of(call: Call, view: View) -> Documents:
    web, window = (await call.backend.apps.traits(view.window)).web, view.window
    return call.session.window_state(window).cached(
        "documents", (view.tree, window.title), lambda: documents_in(window, view.tree, web=web)
    )


def another_session_acted(call: Call, window: Window, since: float) -> bool:
    times = call.desktop.acted_at.get(window.id, {})
    return any(at > since for session, at in times.items() if session != call.session.folder.name)


async def person_acted(call: Call, since: float) -> bool:
    """Anywhere on the desktop. No platform says in which window."""
    return await call.backend.input.seat.person_idle() < time.monotonic() - since


def _binding(call: Call) -> Binding | None:
    return call.session.state(Own).handles.get(call.options.handle or "")


def _place(call: Call, window: Window) -> Place | None:
    """Where this call's handle, or else its session, left off in a window."""
    binding = _binding(call)
    of_handle = [each for each in binding.places if each.window.id == window.id] if binding else []
    return of_handle[-1] if of_handle else call.session.state(Own).places.get(window.id)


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
        is_their_page = by_person and was.is_other_page(showing) and (place.window.focused or not place.may_open)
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
    if to_act and call.options.handle and not _binding(call):
        message = "this handle's document is not known: the host was restarted, or the session has ended"
        raise stale_ref(f"{message}; nothing was sent", "Get a new handle: desktop.app(NAME)")
    if not to_act and not _binding(call):
        return view
    own, windows = call.session.state(Own), await top_windows(call)
    main = main_window(view.window, windows)
    if main.id != view.window.id and view.window.modal and (view.window.id in own.windows or call.options.window):
        return view  # an app turns to the document that it asks about
    if to_act and call.options.window is None and not isinstance(target, Ref | Point):
        await _require_own_window(call, main, windows)
    place = _place(call, main)
    if any_document or not place or not await call.guard.shows(main):
        return view
    main_view = view if main.id == view.window.id else await read_window(call, main)
    now = await documents_of(call, main_view)
    if not await _has_left(call, place, main, now) or _names_it(call, place, main_view, target):
        return view
    wanted = now.find(place.document)
    if not to_act and (not wanted or wanted is now.showing):
        return view  # there is nothing to go back to, and the agent has to see what there is
    # After a look at the other document, the agent may mean either.
    has_seen = not _binding(call) and own.seen.get(main.id) == main.title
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
    return has_seen and not _binding(call) and (isinstance(target, Point) or bool(ref and view.same(ref.node)))


async def _require_own_window(call: Call, window: Window, windows: list[Window]) -> None:
    """When a window has closed, a call that names none must not fall through to another of the same app."""
    own, binding = call.session.state(Own), _binding(call)
    places = binding.places if binding else [own.latest[window.pid]] if window.pid in own.latest else []
    if not places or any(each.window.id == window.id for each in places):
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


def note_input(call: Call, window: Window) -> None:
    """For the other sessions."""
    call.desktop.acted_at.setdefault(window.id, {})[call.session.folder.name] = time.monotonic()


async def _latest_view(call: Call, window: Window, *, is_fresh: bool) -> View:
    view = call.session.window_state(window).history.latest
    return view if view and is_fresh and view.window.title == window.title else await read_window(call, window)


async def note_action(call: Call, element: Element, earlier: list[Window], since: float, *, may_open: bool) -> None:
    """Learn what an action has opened, and where it has left the session. `earlier` are its app's windows before."""
    own, before, windows = call.session.state(Own), element.view, await top_windows(call)
    main, known = main_window(before.window, earlier), {each.id for each in earlier}
    note_input(call, before.window)
    note_input(call, main)
    own.seen.pop(main.id, None)
    new = [each for each in windows if each.id not in known and (each.pid == main.pid or each.owner in known)]
    own.windows |= {each.id for each in new}
    old = _place(call, main)
    was = await documents_of(call, before) if before.window.id == main.id else old.documents if old else None
    # Kept for the case that the window has closed.
    if was:
        _move(call, main, was, windows, may_open=may_open)
    window = next((each for each in windows if each.id == main.id), None)
    is_held = window and was and blocker(window, windows) and window.title == was.showing.title
    if window and not is_held and await call.guard.shows(window):
        latest = await _latest_view(call, window, is_fresh=before.window.id == main.id)
        now = await documents_of(call, latest)
        if before.window.id != main.id and not (was and was.showing.is_same(now.showing)):
            own.focus[main.id] = Focus(latest.focused(), is_chosen=False)
        if not was or await _follows(call, window, windows, was, now, since, may_open=may_open):
            _move(call, window, now, windows, may_open=may_open and not (was and len(now.all) > len(was.all)), was=was)
    for each in reversed(new):
        if view := call.session.window_state(each).history.latest:
            own.focus[each.id] = Focus(view.focused(), is_chosen=False)
        if main_window(each, windows).id == each.id and await call.guard.shows(each):
            opened = await documents_of(call, await _latest_view(call, each, is_fresh=True))
            own.add_documents(each, opened.all)
            _move(call, each, opened, windows, may_open=may_open)
    _forget_closed(call, windows)


async def _follows(
    call: Call, window: Window, windows: list[Window], was: Documents, now: Documents, since: float, *, may_open: bool
) -> bool:
    """Whether the session goes along to the document that shows after its action. It owns those that were added."""
    own, showing = call.session.state(Own), now.showing
    if was.showing.is_same(showing) and len(now.all) <= len(was.all):
        if was.showing.names_other_file(showing) and own.files.named_in(window.title):
            own.add_documents(window, [showing])
        return True
    if not may_open or (window.focused and await person_acted(call, since)):
        return was.showing.is_same(showing)
    if len(now.all) > len(was.all):
        own.add_documents(window, _added(was, now))
    if own.opened(window, showing) or was.showing.is_same(showing):
        # A handle whose document has closed does not take over another handle's.
        return bool(now.find(was.showing)) or not _is_another_handles(call, window, showing)
    if not was.find(showing) and len(now.all) >= len(was.all):
        own.add_documents(window, [showing])  # it took the place of another
        return True
    # The person's tab comes up by itself when the session's closes, or when the app has a question about it.
    has_closed_own = not now.find(was.showing) and own.opened(window, was.showing) and bool(was.find(showing))
    return not has_closed_own and not blocker(window, windows)


def _added(was: Documents, now: Documents) -> list[Document]:
    """The new tabs. Going by labels too, since a tab that is put between two may take over the other's identity."""
    if len(now.all) == len(was.all) + 1 and not was.showing.is_same(now.showing):
        return [now.showing]
    labels = {each.label for each in was.all}
    return [each for each in now.all if each.label not in labels and not (was.tabs == () and was.find(each))]


def _is_another_handles(call: Call, window: Window, document: Document) -> bool:
    mine = _binding(call)
    others = (each for each in call.session.state(Own).handles.values() if mine and each is not mine)
    return any(p.window.id == window.id and p.document.is_same(document) for each in others for p in each.places[-1:])


def _move(
    call: Call,
    window: Window,
    now: Documents,
    windows: list[Window],
    *,
    may_open: bool,
    was: Documents | None = None,
) -> None:
    own, place = call.session.state(Own), Place(window, now, frozenset(each.id for each in windows), True, may_open)
    own.places[window.id] = own.latest[window.pid] = place
    if was and was.showing.is_same(now.showing):
        # It may have a new name, which whatever else stands for it must learn.
        own.documents[window.id] = [
            now.showing if each.is_same(was.showing) else each for each in own.documents.get(window.id, ())
        ]
        for other in own.handles.values():
            other.places = [
                replace(place) if each.window.id == window.id and each.document.is_same(was.showing) else each
                for each in other.places
            ]
    if binding := _binding(call):
        binding.places = [*(each for each in binding.places[-_MOST_PLACES:] if each.window.id != window.id), place]


def _forget_closed(call: Call, windows: list[Window]) -> None:
    call.session.state(Own).forget_all_but(windows)
    for name in call.desktop.acted_at.keys() - {window.id for window in windows}:
        del call.desktop.acted_at[name]


async def before_launch(call: Call, running: list[Window]) -> dict[str, Documents]:
    """What the windows of an app hold, since it may put what it is given into one of them."""
    found = {}
    for window in running:
        with contextlib.suppress(DeskhandError):
            if window.kind is WindowKind.NORMAL and await call.guard.shows(window):
                found[window.id] = await documents_of(call, await read_window(call, window))
    return found


async def note_launch(call: Call, window: Window, earlier: list[Window], held: dict[str, Documents]) -> None:
    own, windows, known = call.session.state(Own), await top_windows(call), {each.id for each in earlier}
    if call.options.handle:
        _new_binding(call, call.options.handle).window = window.id
    main = main_window(window, windows)
    new = [each for each in windows if each.id not in known and each.pid == window.pid]
    own.windows |= {each.id for each in new}
    note_input(call, main)
    for each in [*(each for each in new if each.id != main.id and each.kind is WindowKind.NORMAL), main]:
        with contextlib.suppress(DeskhandError):
            if await call.guard.shows(each):
                view = await _latest_view(call, each, is_fresh=each.id == window.id)
                was, now = held.get(each.id), await documents_of(call, view)
                added = list(now.all) if each.id not in known else _launched_into(call, each, was, now)
                own.add_documents(each, added)
                own.seen.pop(each.id, None)
                own.focus[each.id] = Focus(view.focused(), is_chosen=False)
                _move(call, each, now, windows, may_open=not added or each.kind is WindowKind.DIALOG)


def _launched_into(call: Call, window: Window, was: Documents | None, now: Documents) -> list[Document]:
    if was and len(now.all) > len(was.all):
        return _added(was, now)
    # If the person had the file open, the app has only turned to their tab.
    is_replaced = was and all(now.showing.names_other_file(each) or not each.file_names for each in was.all)
    return [now.showing] if is_replaced and call.session.state(Own).files.named_in(window.title) else []


async def note_page_action(call: Call, earlier: Window) -> None:
    """After an action over DevTools, which reads no tree. If that changed what shows, the session is now there."""
    own, windows = call.session.state(Own), await top_windows(call)
    window = next((each for each in windows if each.id == earlier.id), None)
    note_input(call, earlier)
    own.focus[earlier.id] = Focus(None, is_chosen=False)
    if window and window.title != earlier.title and (old := _place(call, window)):
        with contextlib.suppress(DeskhandError):
            now = await documents_of(call, await read_window(call, window))
            if len(now.all) > len(old.documents.all) and old.window.title == earlier.title:
                own.add_documents(window, _added(old.documents, now))
            _move(call, window, now, windows, may_open=True, was=old.documents)


def _new_binding(call: Call, name: str) -> Binding:
    handles = call.session.state(Own).handles
    if len(handles) >= _MOST_HANDLES:
        del handles[next(iter(handles))]
    handles[name] = Binding()
    return handles[name]


async def with_documents(call: Call, work: Callable[[], Awaitable[Result]], *, acts: bool) -> Result:
    """Surrounds each call that reads or drives the desktop."""
    result = await work()
    if not acts:
        with contextlib.suppress(DeskhandError):
            await _note_read(call)
    if (binding := _binding(call)) and call.window:
        binding.window = call.window.id
    return result


async def _note_read(call: Call) -> None:
    own, session, handle = call.session.state(Own), call.session, call.options.handle
    if not call.window and not (call.options.screen and session.screen.is_latest_picture):
        return
    windows = await top_windows(call)
    shown = [each for each in windows if not call.window or call.options.screen or each.id == call.window.id]
    own.seen |= {each.id: each.title for each in shown}
    if not call.window:
        return
    main, others = main_window(call.window, windows), frozenset(each.id for each in windows)
    binding, place = _binding(call), own.places.get(main.id)
    # A handle goes on to a new window that it has waited for by name.
    awaited = binding and binding.places and call.options.window and main.id not in binding.places[-1].others
    if handle and (not binding or awaited):
        now = await documents_of(call, await read_window(call, main))
        # A session that is at work in this window means its own document, whichever shows.
        kept = place if place and place.acted and call.options.window is None and now.find(place.document) else None
        bound = replace(kept) if kept else Place(main, now, others, True)
        (binding or _new_binding(call, handle)).places.append(bound)
    elif not (place and place.acted) and (view := session.window_state(main).history.latest):
        if view.window.title == main.title:
            own.places[main.id] = Place(main, await documents_of(call, view), others, False)
        else:
            own.places.pop(main.id, None)
