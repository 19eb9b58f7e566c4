"""A window as it is now, and its lines as a session sees them."""

import time
from dataclasses import replace

from deskhand.backends.protocols import NoTree, Reach
from deskhand.engine.call import Call
from deskhand.engine.coordinates import to_printed
from deskhand.engine.guard import blocked
from deskhand.engine.observe.ocr import drawn_areas, with_text
from deskhand.engine.view import View
from deskhand.engine.windows import describe_window
from deskhand.model.diff import changed_ids
from deskhand.model.node import Node
from deskhand.model.prune import prune
from deskhand.model.render import Line, Renderer
from deskhand.model.roles import Role
from deskhand.model.window import Window, WindowKind

SHOWING = Reach()
EVERYTHING = Reach(offscreen=True, menus=True)


async def look(call: Call, window: Window, reach: Reach = SHOWING) -> View:
    view = await _look(call, window, reach)
    return await sighted(call, view) if call.session.memory(window).reading.followed else view


async def sighted(call: Call, view: View, *, large: bool = False) -> View:
    """A view with the text that only its pixels show, as later looks at the window will have it too.

    With `large`, small canvases are no reason to start.
    """
    if view.sight or not drawn_areas(view.tree, large=large):
        return view
    tree, sight = await with_text(call, view.window, view.popups, view.tree)
    if not (view.blind or sight.texts or sight.failure or call.session.memory(view.window).reading.followed):
        return view
    call.session.memory(view.window).reading.followed = True
    return replace(view, tree=tree, sight=sight)


async def _look(call: Call, window: Window, reach: Reach) -> View:
    await call.guard.admit(window)
    windows = await call.backend.windows.windows()
    call.session.forget_all_but(windows)
    window = next((each for each in windows if each.id == window.id), window)
    popups = [
        each
        for each in windows
        if each.kind is WindowKind.POPUP and each.pid == window.pid and _belongs(each, window, windows)
    ]
    await call.backend.activity.follow(window)
    try:
        whole = await call.backend.accessibility.trees.read(window, popups, reach)
    except NoTree as why:
        role = Role.DIALOG if window.kind is WindowKind.DIALOG else Role.WINDOW
        bare = Node(window.id, role, window.title, bounds=window.bounds)
        return View(window, popups, bare, bare, str(why))
    if await call.guard.blocks_page(window, whole):
        raise blocked(f"the page that window {window.id} now shows")
    return View(window, popups, call.session.memory(window).derive("pruned", whole, lambda: prune(whole)), whole)


def _belongs(popup: Window, window: Window, windows: list[Window]) -> bool:
    owners = {each.id for each in windows if each.kind is not WindowKind.POPUP}
    return popup.owner == window.id or popup.owner not in owners


def note_idle_changes(call: Call, view: View) -> None:
    """Whatever has changed since the session last looked did so on its own, and is no proof of an action."""
    memory, now = call.session.memory(view.window), time.monotonic()
    memory.restless = {name: when for name, when in memory.restless.items() if now - when < 10}
    if memory.tree and memory.tree is not view.tree:
        lasting = {node.id for node in memory.tree.walk()} & {node.id for node in view.tree.walk()}
        memory.restless |= dict.fromkeys(changed_ids(memory.tree, view.tree) & lasting, now)
    memory.tree = view.tree


def pending_focus(call: Call, view: View) -> Node | None:
    """The field that the last action edited without focusing it."""
    pending = call.session.memory(view.window).meant_focus
    return view.same(pending) if pending and not view.popups else None


def renderer(call: Call, window: Window, *, bounds: bool = False) -> Renderer:
    refs = call.session.refs
    return Renderer(lambda node: refs.name(window.id, node), to_printed(call, window) if bounds else None)


def heading(window: Window) -> str:
    states = [name for name in ("modal", "minimized", "maximized") if getattr(window, name)]
    size = f"{window.bounds.width}x{window.bounds.height}"
    return f"{describe_window(window)} {size}" + (f" ({', '.join(states)})" if states else "")


def _rendered(call: Call, window: Window, tree: Node, *, bounds: bool) -> list[Line]:
    title = heading(window)

    def render() -> list[Line]:
        return list(renderer(call, window, bounds=bounds).lines(tree, heading=title))

    source = tree, title, call.session.refs.dropped
    return render() if bounds else list(call.session.memory(window).derive("lines", source, render))


def lines(call: Call, view: View, tree: Node | None = None, *, bounds: bool = False) -> list[Line]:
    found = _rendered(call, view.window, tree or view.tree, bounds=bounds)
    pixels = "Use snapshot for its text, or screenshot for points (click 120,48)."
    if view.sight:
        pixels = "Lines with @o are OCR. " * bool(view.sight.texts) + "For what is not text, use screenshot and points."
    if view.problem:
        found.append(Line(1, f"... no tree: {view.problem}. {pixels}"))
    elif view.blind:
        found.append(Line(1, f"... the app's tree says nothing of what this window holds. {pixels}"))
    if view.sight and (error := view.sight.failure):
        found.append(Line(1, f"... the text in its pixels was not read: {error.message}. {error.suggestion}"))
    return found
