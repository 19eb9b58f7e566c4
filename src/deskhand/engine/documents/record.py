"""Recording, after an action, a launch or a read, what the session has opened and which document it is in."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import replace

from deskhand.engine.call import Call
from deskhand.engine.documents.lookup import (
    binding_of,
    documents_of,
    note_input,
    person_acted,
    place_in,
)
from deskhand.engine.documents.visits import VisitWatch, VisitWatches
from deskhand.engine.observe.read import read_window
from deskhand.engine.own import Binding, Focus, Own, Place
from deskhand.engine.result import Result
from deskhand.engine.view import Element, View
from deskhand.engine.windows import blocker, main_window, top_windows
from deskhand.model import DeskhandError, Window, WindowKind
from deskhand.model.documents import Document, Documents

_MOST_HANDLES = 10_000
_MOST_PLACES = 20


async def _latest_view(call: Call, window: Window, *, is_fresh: bool) -> View:
    view = call.session.window_state(window).history.latest
    return view if view and is_fresh and view.window.title == window.title else await read_window(call, window)


async def note_action(call: Call, element: Element, earlier: list[Window], since: float, *, may_open: bool) -> None:
    """Learn what an action has opened, and where it has left the session. `earlier` are its app's windows before."""
    if element.view.window.is_tab:
        await note_tab_action(call, element.view.window, earlier)
        return
    own, before, windows = call.session.state(Own), element.view, await top_windows(call)
    main, known = main_window(before.window, earlier), {each.id for each in earlier}
    note_input(call, before.window)
    note_input(call, main)
    own.seen.pop(main.id, None)
    new = [each for each in windows if each.id not in known and (each.pid == main.pid or each.owner in known)]
    own.windows |= {each.id for each in new}
    old = place_in(call, main)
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
    mine = binding_of(call)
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
    if may_open and now.showing.page:
        watches = call.session.state(VisitWatches)
        if earlier := watches.get(window.id):
            earlier.stop()
        watches[window.id] = VisitWatch(call.backend, window)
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
    if binding := binding_of(call):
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


async def note_tab_action(call: Call, tab: Window, earlier: list[Window]) -> None:
    """The tabs that it opened are the session's. If the browser's window shows another page, the session is there."""
    own, known = call.session.state(Own), {each.id for each in earlier}
    own.tabs |= {each.id for each in call.desktop.tabs.known() if each.pid == tab.pid and each.id not in known}
    if not (window := await call.desktop.tabs.window_round(tab)):
        return
    note_input(call, window)
    own.focus[window.id] = Focus(None, is_chosen=False)
    if (old := place_in(call, window)) and window.title != old.window.title:
        own.places.pop(window.id, None)
        for binding in own.handles.values():
            binding.places = [
                replace(each, acted=False, may_open=True) if each is old else each for each in binding.places
            ]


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
    if (binding := binding_of(call)) and call.window:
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
    binding, place = binding_of(call), own.places.get(main.id)
    # A handle goes on to a new window that it has waited for by name.
    awaited = binding and binding.places and call.options.window and main.id not in binding.places[-1].others
    if handle and (not binding or awaited):
        # The handle's first call reads the window anyway.
        latest = await _latest_view(call, main, is_fresh=True)
        now, is_assumed = await documents_of(call, latest), latest is session.window_state(main).history.latest
        # A session that is at work in this window means its own document, whichever shows.
        kept = place if place and place.acted and call.options.window is None and now.find(place.document) else None
        bound = replace(kept or Place(main, now, others, True), is_assumed=is_assumed)
        if not binding:
            binding = _new_binding(call, handle)
            binding.made_for = (call.options.window, call.window.id) if call.options.window else None
        binding.places.append(bound)
    elif not (place and place.acted) and (view := session.window_state(main).history.latest):
        if view.window.title == main.title:
            own.places[main.id] = Place(main, await documents_of(call, view), others, False)
        else:
            own.places.pop(main.id, None)
