"""From a ref, a selector or a point to the element that it names now."""

import contextlib
import math

from deskhand.engine.call import Call
from deskhand.engine.coordinates import place
from deskhand.engine.documents.stay import stay_in_document
from deskhand.engine.locate import in_page, in_pixels, ocr_text
from deskhand.engine.locate.passages import PROSE, text_out_of_view
from deskhand.engine.observe.read import EVERYTHING, disclosed, read_window, renderer, with_ocr
from deskhand.engine.view import Element, View
from deskhand.engine.windows import (
    admitted,
    choose_window,
    current,
    describe_window,
    use,
    windows_in_reach,
)
from deskhand.model import Code, DeskhandError, Node, Point, Role, State, Window, failed, invalid
from deskhand.model.cells import parse_address
from deskhand.model.documents import outside_documents
from deskhand.model.errors import ambiguous, stale_ref
from deskhand.model.options import OVERFLOW
from deskhand.model.prune import is_named_after_link, is_target
from deskhand.model.render import describe
from deskhand.model.roles import COLLECTIONS, role_named
from deskhand.model.selector import Ref, Selector, Step, Target, is_capitalized, ref_letter
from deskhand.model.text import fold, shorten
from deskhand.waiting import retry

_LISTED = 10
_FEW = 5
_IN_TABLES = (None, Role.CELL, Role.LISTITEM, Role.TREEITEM, Role.CHECKBOX)
_LANDMARKS = COLLECTIONS | {
    Role.DIALOG,
    Role.GROUP,
    Role.TOOLBAR,
    Role.MENUBAR,
    Role.MENU,
    Role.MENUITEM,
    Role.DOCUMENT,
}


async def window_of(call: Call, target: Target | None) -> Window:
    if isinstance(target, Point):
        return (await place(call, target))[0]
    target = target.within if isinstance(target, Selector) else target
    if not isinstance(target, Ref):
        return await choose_window(call)
    ref_target = call.session.refs.get(target.number)
    if ref_target is None or ref_letter(ref_target.node) != target.letter:
        given = ref_target is None and call.session.refs.was_given(target.number)
        raise stale_ref(
            f"{target} "
            + ("is from before the host restarted, or too old" if given else "was never given in this session"),
            "Take a snapshot, and use a ref from it.",
        )
    if not target.agrees_with(ref_target.node):
        raise invalid(
            f"{target} is {describe(ref_target.node)}, not {shorten(target.line, 100)}",
            f"Give the ref alone. For something inside it, write: {target} > {shorten(target.line, 100)}",
        )
    window = await current(call, ref_target.window)
    if window is None:
        raise stale_ref(f"{target} was {describe(ref_target.node)}, whose window has closed", "Take a snapshot.")
    return use(call, await admitted(call, window))


async def resolve(
    call: Call,
    target: Target | None,
    *,
    to_act: bool = False,
    any_document: bool = False,
    if_disabled: bool = False,
    seconds: float = math.inf,
) -> Element:
    """Wait for a target. One that is `to_act` on must also be enabled, and in the session's document."""
    async for last in retry("the target to be there and enabled" if to_act else "the target", seconds):
        try:
            element = await _find(call, target, to_act, any_document, last_chance=last and seconds == math.inf)
        except DeskhandError as error:
            if last or error.code is not Code.ELEMENT_NOT_FOUND:
                raise
            continue
        if not to_act or if_disabled or element.point or State.DISABLED not in element.node.states:
            if call.tracer:
                await call.tracer.found(target, element)
            return element
        if last:
            message = f"{describe(element.node)} stayed disabled for {call.deadline.elapsed_ms} ms; nothing was sent"
            raise failed(message, "Take a snapshot to see what it is waiting for.")
    raise AssertionError


async def _find(call: Call, target: Target | None, to_act: bool, any_document: bool, *, last_chance: bool) -> Element:
    window, point = await place(call, target) if isinstance(target, Point) else (await window_of(call, target), None)
    if to_act and not isinstance(target, Ref | Selector):
        ocr_text.stop_ocr_if_animated(call, window)
    view = await stay_in_document(
        call, await read_window(call, window), target, to_act=to_act, any_document=any_document
    )
    if view.withheld and not (to_act and _is_among_controls(call, view, target)):
        view = await disclosed(call, view)
    if not isinstance(target, Ref | Selector):
        return Element(view, node_at(view, point) if point else view.tree, point)
    found = await (
        _by_ref(call, view, target)
        if isinstance(target, Ref)
        else _by_selector(call, view, target, to_act, last_chance)
    )
    if (
        found.view.window.id != window.id
        and await stay_in_document(call, found.view, target, to_act=to_act) is not found.view
    ):
        return await _find(call, target, to_act, any_document, last_chance=last_chance)
    view = found.view
    if not (text := found.text or (view.ocr and view.ocr.texts.get(found.node.id))):
        return found
    point = ocr_text.point_on(text, target) if to_act else None
    return Element(view, node_at(view, point) if point else text.node, point, text=text)


def _is_among_controls(call: Call, view: View, target: Target | None) -> bool:
    """Whether a target can be found without the content that is withheld. The action then decides whether to ask."""
    if isinstance(target, Ref):
        return bool((known := call.session.refs.get(target.number)) and view.same(known.node))
    return not isinstance(target, Selector) or bool(target.matches(view.tree))


def node_at(view: View, point: Point) -> Node:
    popup = next((each.bounds for each in view.popups if each.bounds.holds(point)), None)
    there = [
        (node.bounds.width * node.bounds.height, -order, node)
        for order, node in enumerate(view.tree.walk())
        if node.bounds and node.bounds.holds(point) and State.RECOGNIZED not in node.states
        if not popup or (node.role in (Role.MENUITEM, Role.LISTITEM) and popup.holds(node.bounds.center))
    ]
    return min(there)[2] if there else view.tree


async def _by_ref(call: Call, view: View, ref: Ref) -> Element:
    call.session.refs.keep_steady(view.window.id, view.tree)
    ref_target = call.session.refs.get(ref.number)
    assert ref_target
    old = ref_target.node
    if State.RECOGNIZED in old.states:
        text = await ocr_text.by_ref(call, view, ref, old)
        return Element(view, text.node, text=text)

    def among(tree: Node) -> Node | None:
        return next((node for node in tree.walk() if node.key == old.key), None)

    if found := among(view.tree):
        return Element(view, found)
    wide = await read_window(call, view.window, EVERYTHING)
    if found := among(wide.tree):
        return Element(view, found)
    if old.row is not None or old.role in _IN_TABLES:
        for element in await rows_out_of_view(call, view, Step(old.role, old.name)):
            if element.node.key == old.key:
                return element
    alike = [node for node in wide.tree.walk() if node.role is old.role and fold(node.name) == fold(old.name)]
    message = f"{ref} was {describe(old)}, which is gone or has moved" + candidates(call, wide, alike)
    raise stale_ref(message, "Use one of those, or take a snapshot." if alike else "Take a snapshot.")


async def rows_out_of_view(call: Call, view: View, step: Step) -> list[Element]:
    """Cells, items and paragraphs that a tree leaves out, because their table, list or document is long."""
    if step.role in PROSE:
        return await text_out_of_view(call, view, step)
    if not step.name or step.role not in _IN_TABLES:
        return []
    accessibility, found = call.backend.accessibility, []
    shown = {node.id for node in view.tree.walk()}
    for table in view.tree.walk():
        if table.grid and table.grid.addressed and (where := parse_address(step.name)):
            cells = [await accessibility.tables.cell(table, *where)]
        elif table.grid and table.grid.addressed and step.role is not Role.CELL:
            cells = []  # a name alone is more likely that of a control which is yet to come
        else:
            cells = [*await accessibility.tables.search(table, step.name)] if table.grid else []
        found += [
            Element(view, cell, table=table) for cell in cells if cell and cell.id not in shown and step.fits(cell)
        ]
    return found


async def _far_matches(call: Call, view: View, selector: Selector) -> list[Element]:
    *outer, last = selector.steps
    far = await rows_out_of_view(call, view, last)
    if outer:
        inside = {node.id for each in Selector(tuple(outer), "").matches(view.tree) for node in each.walk()}
        far = [element for element in far if element.table and element.table.id in inside]
    if not far or not last.nth:
        return far
    shown = [Element(view, node) for node in Selector((*outer, last._replace(nth=None)), "").matches(view.tree)]
    return sorted(shown + far, key=lambda element: element.node.row or 0)[last.nth - 1 : last.nth]


def _best(selector: Selector, view: View, to_act: bool) -> list[Node]:
    tree = view.tree
    found = selector.matches(tree, view.whole)
    last = selector.steps[-1]
    word, _, rest = (last.name or "").partition(" ")
    role = None if is_capitalized(word) else role_named(word)
    if not found and not last.role and rest and '"' not in selector.text and role:
        # A shell has eaten the quotes of `button "Save"`.
        found = selector._replace(steps=(*selector.steps[:-1], last._replace(role=role, name=rest))).matches(tree)
    if to_act:
        found = [node for node in found if State.DISABLED not in node.states] or found
    if selector.steps[-1].role is None:  # a bare name means the control, not its label or its window's title
        found = [node for node in found if is_target(node)] or [n for n in found if n is not tree] or found
        found = [node for node in found if not is_named_after_link(node, found)]
    elif last.role is Role.CELL and last.name:  # it also stands for a tree's item, but not before a real cell
        found = [node for node in found if node.role is Role.CELL] or found
    # A page's own checkbox may keep a plain one inside it.
    boxes = (node for node in found if node.role in (Role.CHECKBOX, Role.RADIOBUTTON))
    inner = {each.id for box in boxes for each in box.walk() if each is not box and each.role is box.role}
    return [node for node in found if node.id not in inner]


async def without_ref(call: Call, view: View, selector: Selector) -> Selector:
    """The ref that it may begin with becomes a step like the others."""
    if not selector.within:
        return selector
    outer = (await _by_ref(call, view, selector.within)).node
    return selector._replace(steps=(Step(key=outer.key), *selector.steps), within=None)


async def _by_selector(call: Call, view: View, selector: Selector, to_act: bool, last_chance: bool) -> Element:
    if selector.css:
        return await in_page.by_css(call, view, selector, to_act=to_act)
    selector = await without_ref(call, view, selector)
    is_name = ocr_text.is_plain_name(selector)

    def matches(view: View) -> list[Node]:
        found = _best(selector, view, to_act)
        return ocr_text.narrowed(view, selector, found) if is_name and view.ocr else found

    view = searched = await with_ocr(call, view) if is_name and view.is_empty else view
    found = matches(view)
    if not found and not view.no_tree:
        if len(far := await _far_matches(call, view, selector)) == 1:
            return far[0]
        found = [element.node for element in far]
    wide = view
    if not found and not view.no_tree:
        wide = searched = await read_window(
            call, view.window, EVERYTHING._replace(menus=selector.steps[-1].role is Role.MENUITEM)
        )
        found = _best(selector, searched, to_act)
    if not found and view.window.is_tab:
        if (beside := await _browsers_own(call, view.window)) and (found := _outside_page(selector, beside, to_act)):
            view = searched = beside
            if to_act:  # keys that follow are meant for it, but a mere read must not take the session out of its tab
                use(call, view.window)
    elif not found and not view.window.is_notice:
        for other in await windows_in_reach(call):
            near = other.kind != view.window.kind or selector.steps[0].role in (Role.WINDOW, Role.DIALOG)
            if other.id != view.window.id and near:
                beside = await read_window(call, other)
                if found := _best(selector, beside, to_act):
                    view = searched = beside
                    break
    if not found and is_name and not view.is_empty:
        found, searched, view = await in_pixels.search(call, view, matches, to_act=to_act, last_chance=last_chance)
        view = view if found else searched
    if len(found) == 1:
        return Element(view, found[0], text=searched.ocr.texts.get(found[0].id) if searched.ocr else None)
    if found:
        message = f"{len(found)} elements match {selector}{candidates(call, searched, found)}"
        raise ambiguous(message, f"Use a ref, or narrow it: {_narrowed(selector, searched, found)}")
    raise _not_found(call, view, selector, wide)


async def _browsers_own(call: Call, tab: Window) -> View | None:
    """The window that shows a tab, for its address bar and its menus, unless the caller has named the tab."""
    window = await call.desktop.tabs.window_round(tab, showing=True) if call.options.window is None else None
    with contextlib.suppress(DeskhandError):
        return await read_window(call, window) if window else None
    return None


def _outside_page(selector: Selector, view: View, to_act: bool) -> list[Node]:
    own = {node.id for node in outside_documents(view.tree) if node.role is not Role.DOCUMENT}
    # A bare name may be that of a page's element which is yet to come, and of the browser's own tab for that page.
    return [
        it
        for it in _best(selector, view, to_act)
        if it.id in own and (selector.steps[-1].role or it.role is Role.BUTTON)
    ]


def _not_found(call: Call, view: View, selector: Selector, wide: View) -> DeskhandError:
    message = f"nothing matched {selector} in {describe_window(view.window)} within {call.deadline.elapsed_ms} ms"
    if view.no_tree:
        return ocr_text.not_found(call, view, selector, message)
    if view.ocr and view.ocr.failure:
        message += f". The text in its pixels was not read: {view.ocr.failure.message}. {view.ocr.failure.suggestion}"
    step = selector.steps[-1]
    first, _, last = (step.name or "").partition(":")
    if parse_address(first) and parse_address(last):
        how = f'To select it, give select the target "table" and the option "{step.name}".'
        return DeskhandError(Code.ELEMENT_NOT_FOUND, f"{selector} is a range, and a target is one element", how)
    nodes = list(view.tree.walk())[1:]
    near = [node for node in nodes if step.name and Step(name=step.name, partial=True).fits(node)]
    near = near or ocr_text.nearest(view, selector) or [node for node in nodes if step.role is node.role]
    listed = candidates(call, view, near) if near else ""
    # The field that is meant is often further down the page.
    if view.window.is_tab and step.role and len(near) < _FEW:
        far = [node for node in wide.tree.walk() if node.role is step.role and not view.same(node)]
        listed += candidates(call, wide, far[:_FEW]) if far else ""
    return DeskhandError(
        Code.ELEMENT_NOT_FOUND,
        message + (f". The nearest:{listed}" if listed else ""),
        "Take a snapshot, or search off screen and in menus too: find --name TEXT"
        + ocr_text.part_advice(view, selector)
        + "\nA page's long list may build its rows only as it scrolls: scroll LIST --until TEXT" * _has_long_list(view)
        + "\nA toolbar has more items than it shows. To choose one: menu NAME" * _has_full_toolbar(view),
    )


def _has_full_toolbar(view: View) -> bool:
    bars = (node for node in view.tree.walk() if node.role is Role.TOOLBAR)
    return any(each.name == OVERFLOW for bar in bars for each in bar.children)


def _has_long_list(view: View) -> bool:
    pages = (node for node in view.tree.walk() if node.role is Role.DOCUMENT)
    return any(node.role in COLLECTIONS and node.omitted and not node.grid for page in pages for node in page.walk())


def landmark(view: View, node: Node) -> Node | None:
    around = reversed(view.tree.path_to(node.id)[1:-1])
    return next(
        (each for each in around if each.role in _LANDMARKS and (each.name or each.role is not Role.GROUP)), None
    )


def located(call: Call, view: View, node: Node) -> str:
    """An element's line with a ref, and where it is."""
    outer = landmark(view, node)
    line = renderer(call, view.window).line(node._replace(value=node.value and node.value[:200]), with_ref=True)
    return f"{line} in {describe(outer)}" if outer else f"{line} {node.place}".rstrip()


def candidates(call: Call, view: View, nodes: list[Node]) -> str:
    more = f"\n  ... and {len(nodes) - _LISTED} more" if len(nodes) > _LISTED else ""
    return "".join(f"\n  {located(call, view, node)}" for node in nodes[:_LISTED]) + more


def _narrowed(selector: Selector, view: View, found: list[Node]) -> str:
    outers = [landmark(view, node) for node in found]
    unique = next((outer for outer in outers if outer and outers.count(outer) == 1), None)
    return f"{describe(unique)} > {selector}" if unique and len(selector.steps) == 1 else f"{selector} #2"
