"""Reading a window's elements."""

from typing import Annotated, Any, Literal

from pydantic import Field

from deskhand.backends.protocols import Reach
from deskhand.engine.coordinates import printed_bounds
from deskhand.engine.documents.stay import stay_in_document
from deskhand.engine.locate.in_page import css_matches
from deskhand.engine.locate.ocr_text import is_plain_name, require_text
from deskhand.engine.locate.passages import text_out_of_view
from deskhand.engine.locate.targets import located, rows_out_of_view, window_of, without_ref
from deskhand.engine.observe.conceal import require_no_terminal
from deskhand.engine.observe.drop_downs import with_drawn_values
from deskhand.engine.observe.read import (
    EVERYTHING,
    SHOWING,
    disclosed,
    lines,
    read_window,
    renderer,
    track_self_changes,
    with_ocr,
)
from deskhand.engine.observe.report import since_baseline, unreported_dialogs
from deskhand.engine.query.absence import is_visible, resolve_to_read
from deskhand.engine.query.cells import find_cells, format_of, formula_of
from deskhand.engine.query.gaps import gap_lines, search_gaps, with_gaps
from deskhand.engine.query.search import holds, whole_values
from deskhand.model import Code, DeskhandError, Node, Role, State, failed, invalid, unsupported
from deskhand.model.diff import clip
from deskhand.model.prune import interactive
from deskhand.model.render import describe, limit, printed_states
from deskhand.model.roles import role_named
from deskhand.model.selector import Selector, Step, parse_scoped
from deskhand.model.text import count, quote
from deskhand.registry import About, Call, Kind, Result, Target, command

_MAX_MATCHES = 100


@command(Kind.READ, aliases=("tree",), diff_flags=("diff",), returns=("changes", "text"))
async def snapshot(
    call: Call,
    target: Target | None = None,
    *,
    interactive_only: Annotated[bool, About("Only what can be acted on.", "-i")] = False,
    diff: Annotated[bool, About("Only what has changed since this session last saw the window.")] = False,
    all: Annotated[bool, About("Also what is scrolled out of view.")] = False,
    menus: Annotated[bool, About("Also the items of closed menus.")] = False,
    include_bounds: Annotated[bool, About("Add each element's x,y,width,height.")] = False,
    include_ids: Annotated[bool, About("Add the id that the app gives each element, for selectors.")] = False,
    max_depth: Annotated[int | None, Field(ge=0), About("Leave out what lies deeper.")] = None,
    max_nodes: Annotated[
        int | None, Field(ge=1), About("At most this many lines, in place of 20,000 characters.")
    ] = None,
    compact: Annotated[bool, About("The same as --json.")] = False,
) -> Result:
    """Show a window, or one element of it, as a tree of text with refs."""
    call.needs_identifiers |= include_ids
    element = await resolve_to_read(call, target)
    view, reach = element.view, Reach(all or State.OFFSCREEN in element.node.states, menus)
    if max_depth != 0:
        view = await with_ocr(call, view, large=element.node.role is not Role.CANVAS)
    track_self_changes(call, view)
    window, had_baseline = view.window, call.session.window_state(view.window).baseline is not None
    facts: dict[str, Any] = {"window": window.id, "app": window.app_name}
    if diff and had_baseline:
        changes = "\n".join(clip(since_baseline(call, view)))
        return Result(facts | {"changes": changes}, changes or "no change")
    if not had_baseline or not (target or interactive_only):
        since_baseline(call, view)
    if reach != SHOWING:
        view = await read_window(call, window, reach)
    node = (view.same_or_unwrapped(element.node) or element.node) if target else view.tree
    tree = interactive(node) if interactive_only else node
    if max_depth != 0 or target:
        tree = await with_drawn_values(call, view, tree, is_asked=bool(target))
    render = renderer(call, window, bounds=include_bounds, ids=include_ids)
    if node is view.tree:
        whole = lines(call, view, tree, bounds=include_bounds, ids=include_ids)
    else:
        whole = list(render.lines(tree))
    shown, truncated = limit(whole, render.ref, max_depth, max_nodes)
    text = "\n".join([*map(str, shown), *await unreported_dialogs(call, window)])
    if not call.origin.takes_text_only:
        ids, place = {line.node.id for line in shown if line.node}, printed_bounds(call, window)
        source = tree, ids, place(window.bounds), call.session.refs.dropped, include_ids
        cached = call.session.window_state(window).cached
        facts["tree"] = cached("values", source, lambda: render.values(tree, ids, place))
    facts |= {"ref_count": sum(line.text.startswith("@") for line in shown), "truncated": truncated, "text": text}
    return Result(facts | ({"note": view.no_tree} if view.no_tree else {}), text)


@command(Kind.READ)
async def find(
    call: Call,
    selector: Annotated[str | None, About('A selector, as in button ~"save".')] = None,
    *,
    role: Annotated[str | None, About("Only elements with this role.")] = None,
    name: Annotated[str | None, About("Only those whose name holds this text.")] = None,
    value: Annotated[str | None, About("Only those whose value holds this text.")] = None,
) -> Result:
    """List the elements that match, with refs. Searches out of view and in closed menus too.

    `incomplete` lists what it could not search.
    """
    if selector is None and role is None and name is None and value is None:
        raise invalid("there is nothing to look for", "Give a selector, --role, --name or --value.")
    if role is not None and not role_named(role):
        raise invalid(f"{quote(role)} is not a role", f"Use one of: {', '.join(Role)}")
    step = Step(role_named(role or ""), name, partial=True)
    wanted = parse_scoped(selector) if selector is not None else Selector((step,), "")
    window = await window_of(call, wanted)
    if call.options.handle:
        await stay_in_document(call, await read_window(call, window), None, to_act=False)
    view = await disclosed(call, await read_window(call, window, EVERYTHING), EVERYTHING)
    view = await with_ocr(call, view, large=True)
    require_text(view, Code.ELEMENT_NOT_FOUND)
    wanted = await without_ref(call, view, wanted)
    if view.no_tree and not is_plain_name(wanted):
        raise DeskhandError(Code.ELEMENT_NOT_FOUND, f"there is no tree: {view.no_tree}", "Search by name alone.")
    nodes = wanted.matches(view.tree, view.whole) + [
        far.node for far in await rows_out_of_view(call, view, wanted.steps[-1])
    ]
    if wanted.css:
        nodes = await css_matches(call, view, wanted)
    elif len(wanted.steps) == 1 and wanted.steps[0].role is None:  # which as a target means no paragraph out of view
        nodes += [far.node for far in await text_out_of_view(call, view, wanted.steps[0])]
    nodes = [node for node in nodes if step.fits(node, loosely=selector is None)]
    gaps: list[str] = []
    if value is not None:
        values, gaps = await whole_values(call, view, nodes)
        nodes = [node for node in nodes if holds(values[node.id], value)]
    cells, elsewhere = await find_cells(call, view, wanted, step, value)
    nodes = list({node.id: node for node in (*nodes, *cells)}.values())
    gaps += elsewhere + await search_gaps(call, view, wanted, found=bool(nodes), by_value=value is not None)
    render, place = renderer(call, view.window), printed_bounds(call, view.window)
    listed = nodes[:_MAX_MATCHES]
    matches = [render.values(node._replace(children=()), set(), place) | {"ref": render.ref(node)} for node in listed]
    for match, node in zip(matches, listed, strict=True):
        match |= {"place": node.place} if node.place else {}
    text = [located(call, view, node) for node in listed] or ["no match"]
    unlisted = [f"{count(len(nodes) - len(listed), 'more element')}: narrow the search"] * (len(nodes) > len(listed))
    text += [f"... {line}" for line in unlisted]
    return with_gaps(Result({"matches": matches, "total": len(nodes), "incomplete": unlisted}, "\n".join(text)), gaps)


async def _text_of(call: Call, node: Node) -> str:
    if State.PASSWORD in node.states:
        raise unsupported("a password is never read", "Go on without its value.")
    whole = await call.backend.accessibility.texts.text(node) if node.cut else None
    return whole.text if whole else node.value if node.value is not None else " ".join(node.words())


@command(Kind.READ, returns=("value",))
async def get(
    call: Call,
    target: Target,
    *,
    property: Annotated[
        Literal["text", "value", "title", "bounds", "center", "role", "states", "actions", "id", "formula", "format"],
        About("What to get."),
    ] = "text",
) -> Result:
    """Get one property of an element.

    `formula` is a cell's, or none. `format` is the font, weight, colours, style and number format of a cell or text.
    """
    call.needs_identifiers |= property == "id"
    element = await resolve_to_read(call, target)
    node, value = element.node, None
    if property in ("text", "value"):
        node = await with_drawn_values(call, element.view, node)
        require_no_terminal(element.view.window, node)
    match property:
        case "text" | "value":
            value = await _text_of(call, node)
            value = None if property == "value" and node.value is None and node.role is not Role.CELL else value
        case "formula":
            value = await formula_of(call, element)
        case "format":
            return await format_of(call, element)
        case "title":
            value = node.name
        case "id":
            value = node.identifier or None
        case "role":
            return Result({"value": str(node.role)}, node.role)
        case "actions" if element.text:
            return Result({"value": []}, "none")
        case "states" | "actions":
            names = (
                printed_states(node)
                if property == "states"
                else await call.backend.accessibility.controls.actions(node)
            )
            return Result({"value": names}, ", ".join(map(quote, names) if property == "actions" else names) or "none")
        case _:
            if not node.bounds:
                raise failed(f"{describe(node)} is out of view", "Bring it in: scroll-to")
            box = printed_bounds(call, element.view.window)(node.bounds)
            shape = box if property == "bounds" else box.center
            return Result({"value": shape._asdict()}, str(shape))
    return Result({"value": value}, "none" if value is None else quote(value))


@command(Kind.READ, returns=("result",))
async def is_(
    call: Call,
    target: Target,
    *,
    property: Annotated[
        Literal["visible", "enabled", "checked", "focused", "expanded", "selected"], About("What to ask.")
    ] = "visible",
) -> Result:
    """Say whether an element has a state. One that is not there is not visible."""
    gaps: list[str] = []
    if property == "visible":
        result, gaps = await is_visible(call, target)
    else:
        states = (await resolve_to_read(call, target)).node.states
        if State.RECOGNIZED in states:
            raise unsupported(f"OCR cannot tell what is {property}", "Use screenshot.")
        result = State.DISABLED not in states if property == "enabled" else State(property) in states
    if gaps:  # as a notice, so that the word that is printed for a pipe stays alone
        call.session.notice = f"{call.session.notice or ''}{gap_lines(gaps)}".lstrip(". \n")
    return Result({"result": result, "incomplete": gaps}, str(result).lower())
