"""Choosing an option of a combo box, a list, a tree or a row of tabs."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from deskhand.backends.protocols import InputKind, Reach, Undelivered
from deskhand.engine.act.aim import aim
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.evidence import read_again
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.hit_test import free_point, spot
from deskhand.engine.act.plan import Aim, Already, Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, UNKNOWN, Found, ReadBack, wrong
from deskhand.engine.locate.sheets import table_around
from deskhand.engine.observe.drop_downs import with_drawn_values
from deskhand.engine.observe.read import EVERYTHING, read_window
from deskhand.engine.operations.cell_editor import edit_cell
from deskhand.engine.operations.option_names import by_first_words, uncounted
from deskhand.engine.operations.page_lists import (
    click_option,
    close_list,
    disabled,
    from_drawn_list,
    known_before,
    leaving_closed,
    may_drop_down,
)
from deskhand.engine.operations.pointer import Click, activation, before_menu
from deskhand.engine.operations.ranges import select_range
from deskhand.engine.operations.states import set_selected
from deskhand.engine.operations.tree_paths import OPTIONS, at_node, follow_path, rows_named
from deskhand.engine.options import Route as InputRoute
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Node, Point, Role, State, failed, unsupported
from deskhand.model.options import Route, ending_in, is_named, parse_path, pick, pick_route, routes
from deskhand.model.render import describe
from deskhand.model.roles import COLLECTIONS
from deskhand.model.text import fold, quote
from deskhand.waiting import retry

_MAX_NESTED_MENUS = 5
_OPENING_SECONDS = 1
_CHIPS_HEIGHT = 120
# What a box shows in place of many choices.
_A_COUNT = re.compile(r"\b[0-9]+ (?:\w+ )?(?:selected|more|others)\b|\+ ?[0-9]+\)?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Select:
    option: str

    async def __call__(self, scene: Scene) -> Delivery | Already:
        if scene.node.grid and scene.node.grid.addressed:
            return await select_range(scene, self.option)
        is_plain_cell = scene.node.role is Role.CELL and not scene.node.children and not table_around(scene.element)
        if is_plain_cell and not scene.traits.web:
            return await edit_cell(scene, self.option, only_options=True)
        if scene.traits.web and scene.node.role is Role.TEXT and (box := _labelled_by(scene.view, scene.node)):
            scene = at_node(scene, box, scene.view.tree)
        return await (_from_combo if scene.node.role is Role.COMBOBOX else _from_list)(scene, self.option)


def _labelled_by(view: View, label: Node) -> Node | None:
    """A drop-down that a page draws has no tie to its label, but comes next."""
    siblings = view.tree.path_to(label.id)[-2:-1]
    following = itertools.dropwhile(lambda each: each.id != label.id, siblings[0].children if siblings else ())
    box = next(itertools.islice(following, 1, None), None)
    return box if box and (box.role is Role.COMBOBOX or may_drop_down(box)) else None


async def close_popups(scene: Scene) -> None:
    """An open menu holds the person's keyboard, so none is left behind by an action that fails."""
    for _ in range(_MAX_NESTED_MENUS):
        view = await read_again(scene)
        if not view or not view.popups:
            return
        await escape(scene)


async def escape(scene: Scene) -> None:
    step = replace(_key("Escape"), is_preparation=True, is_cleanup=True)
    with contextlib.suppress(DeskhandError):
        await (await deliver(scene, step)).settle()


def _options_in(holder: Node) -> list[Node]:
    """Those one level down, where a group with a name is a level."""
    return [
        option
        for child in holder.children
        for option in (
            [child] if child.role in OPTIONS or (child.role is Role.GROUP and child.name) else _options_in(child)
        )
    ]


def _choices(options: Sequence[Node]) -> list[Route]:
    return [route for route in routes(options, _options_in) if route[-1].role is not Role.GROUP]


def _names(every: Sequence[Route], wanted: str) -> list[str]:
    """An option's own name may hold a `>`."""
    return [wanted] if ">" not in wanted or ending_in(every, [wanted]) else parse_path(wanted)


def _choice(options: Sequence[Node], wanted: str, holder: Node) -> Route:
    every = _choices(options)
    route = pick_route(every, _names(every, wanted), describe(holder))
    if any(State.DISABLED in each.states for each in route):
        raise disabled(route[-1])
    return route


async def _from_combo(scene: Scene, wanted: str) -> Delivery | Already:
    combo, controls = scene.node, scene.accessibility.controls
    options = await controls.options(combo)
    if combo.value == wanted and not any(option.children for option in options):
        return Already("it was chosen already")
    if combo.bounds and not scene.view.popups:
        scene = await aim(scene)
        combo = scene.node
    # The list in a page's own box may be of what is chosen so far, and not of what it offers.
    is_drawn = scene.traits.web and all(each.role is Role.LISTITEM and not each.children for each in options)
    is_unlisted = is_drawn and not any(is_named(each, wanted) for each in options)
    route = _choice(options, wanted, combo) if options and not is_unlisted else ()

    async def by_accessibility() -> None:
        if route:
            await controls.choose(combo, route[-1])
        elif choosers := scene.call.backend.extras.choosers:
            await before_menu(scene)
            await choosers.option(combo, lambda offered: _choice(offered, wanted, combo)[-1])
        else:
            raise Undelivered("its options can be read only while it is open")

    async def check(after: View) -> ReadBack:
        now = after.same(combo) or (_rebuilt(after, combo) if scene.traits.web else None)
        is_closed = now and State.EXPANDED not in now.states and not now.value
        if is_unlisted and is_closed and any(is_named(each, wanted) for each in await controls.options(combo)):
            return INTENDED
        if scene.traits.web and not (now and now.value) and _shows_choice(scene.view, after, now or combo, wanted):
            return INTENDED
        if now is None or now.value is None:
            drawn = now and (await with_drawn_values(scene.call, after, now)).value
            return INTENDED if drawn and "".join(fold(drawn).split()) == "".join(fold(wanted).split()) else UNKNOWN
        names = [route[-1].name] if route else [wanted, wanted.rpartition(">")[2]]
        shown = {fold(now.value), *([] if route else [uncounted(now.value), *fold(now.value).split(", ")])}
        if shown & set(map(fold, names)):
            return INTENDED
        if scene.traits.web and not route and now.value != combo.value and _A_COUNT.search(now.value):
            return ReadBack(Found.UNKNOWN, f"it shows {quote(now.value)}")
        if scene.traits.web and route and _is_back_at_prompt(scene, options, after, now):
            return ReadBack(
                Found.UNKNOWN, f"it shows {quote(now.value)} again. See by the changes whether it was taken"
            )
        return wrong(f"{describe(now)} shows {quote(now.value)}")

    try:
        delivery = await unless_unsupported(scene, Step(InputKind.KEYS, None, by_accessibility))
        done = delivery or await _open_and_choose(scene, wanted, route)
        return done if isinstance(done, Already) else done.expecting(check)
    except DeskhandError:
        await close_popups(scene)
        raise


def _is_back_at_prompt(scene: Scene, options: Sequence[Node], after: View, now: Node) -> bool:
    """A box such as "Add a filter" acts on the choice, and resets itself. But so may one that refuses it."""
    first = options[0].name
    is_prompt = now.value == scene.node.value and (now.value or "") in (first, "")
    return is_prompt and any(not scene.view.same(each) for each in after.tree.walk())


def _rebuilt(view: View, combo: Node) -> Node | None:
    """A page that hides itself from the tree while a list is open comes back with new elements."""
    boxes = (each for each in view.tree.walk() if each.role is combo.role)
    return next(
        (each for each in boxes if each.bounds and combo.bounds and each.bounds.holds(combo.bounds.center)), None
    )


def _shows_choice(before: View, after: View, combo: Node, wanted: str) -> bool:
    """A box with no value shows its choice as a chip or a text, which is new on its line. Its list lies off that."""
    box, known = combo.bounds, {(node.id, node.name) for node in before.whole.walk()}
    spellings = {fold(wanted), fold(wanted.replace(" > ", " / "))}
    named = (node for node in after.whole.walk() if is_named(node, wanted) or uncounted(node.name) in spellings)
    new = (node for node in named if (node.id, node.name) not in known)
    # The box may be only a sliver among its chips, or have wrapped to the line below them.
    frames = [] if State.EXPANDED in combo.states else after.whole.path_to(combo.id)[-3:-1]
    frame = next((each for each in frames if each.bounds and each.bounds.height <= _CHIPS_HEIGHT), None)
    return any(
        (box and node.bounds and box.y <= node.bounds.center.y <= box.bottom) or (frame and frame.path_to(node.id))
        for node in new
    )


async def unless_unsupported(scene: Scene, step: Step) -> Delivery | None:
    """Deliver a step that has only accessibility's way. None if that is not to be had."""
    if not scene.call.options.allows(InputRoute.ACCESSIBILITY):
        return None
    try:
        return await deliver(scene, step)
    except DeskhandError as error:
        if error.code is not Code.ACTION_NOT_SUPPORTED:
            raise
        return None


async def _open_and_choose(scene: Scene, wanted: str, route: Route) -> Delivery | Already:
    """The option is pressed itself. Arrow keys would skip some, and may choose each one that they pass."""
    combo = scene.node

    async def open_list(sender: Sender) -> None:
        await before_menu(scene)
        if sender.can(InputKind.CLICK):
            # Its arrow is at the right. A page may shrink the box itself to a dot inside what it draws.
            box, point = combo.bounds, spot(combo)
            point = point._replace(x=max(box.right - 10, box.center.x)) if box else point
            free = await free_point(scene, scene.view, combo, point) if scene.window.is_tab else point
            return await sender.click(free if isinstance(free, Point) else point)
        await give_focus(sender, combo)
        return await sender.press("alt+Down")

    async def in_drawn_list() -> Delivery:
        return replace(await click_option(scene, known_before(scene), wanted, describe(combo)), scene=scene)

    is_open = bool(scene.view.popups or State.EXPANDED in combo.states)
    if not is_open:
        await (await deliver(scene, Step(InputKind.KEYS, open_list, is_preparation=True))).settle()
    try:
        view, holder = await _open_list(scene, is_open=is_open)
    except DeskhandError as error:
        if error.code is Code.ACTION_NOT_SUPPORTED and (delivery := await _choose_unplaced(scene, wanted, route)):
            return delivery
        if error.code is not Code.ACTION_NOT_SUPPORTED or not scene.traits.web:
            raise
        now = (await read_window(scene.call, scene.window)).same(combo) or combo
        if State.EXPANDED not in now.states and not is_open and not scene.takes_in_background(InputKind.CLICK):
            await (await Click()(scene)).settle()  # a box that a page draws itself may know no key
        try:
            view, holder = await _open_list(scene, is_open=False, seconds=0 if State.EXPANDED in now.states else None)
        except DeskhandError:
            return await in_drawn_list()
    inside = scene.rebased(view, holder)
    wide = await read_window(scene.call, scene.window, EVERYTHING)
    whole = wide.same(holder) or holder
    if holder.grid:
        option = pick(await rows_named(inside, whole, route[-1].name if route else wanted), wanted, describe(combo))
    else:
        is_drawn = scene.traits.web and not route and not view.popups
        try:
            option = _choice(by_first_words(wide, _options_in(whole), wanted), wanted, combo)[-1]
        except DeskhandError as error:
            if is_drawn and error.code is Code.ELEMENT_NOT_FOUND:
                return await in_drawn_list()
            if is_drawn:
                await close_list(scene, known_before(scene))
            raise
        option = wide.same(option) or option  # under its own name again
    if State.DISABLED in option.states:
        raise disabled(option)
    option = view.same(option) or option
    if scene.traits.web and not route and _is_among_chosen(combo, holder, option):  # a click would take it out
        if not is_open:
            await close_list(scene, known_before(scene))
        return Already("it was chosen already")
    if scene.traits.web and option.role is Role.TREEITEM:  # the rest of its row may take no click
        titles = (each for each in option.children if State.CLICKABLE in each.states and is_named(each, wanted))
        option = next(titles, option)
    delivery = await _press_option(at_node(inside, option, holder))
    if scene.traits.web and not route and not view.popups:
        delivery = await leaving_closed(delivery, scene, option, [])
    return replace(delivery, scene=scene)


def _is_among_chosen(combo: Node, holder: Node, option: Node) -> bool:
    """Some lists call the highlighted option selected, so the box must agree."""
    shown = fold(combo.value or "")
    agrees = fold(option.name) in shown.split(", ") or bool(_A_COUNT.search(shown))
    return agrees and State.MULTISELECTABLE in holder.states and State.SELECTED in option.states


async def _choose_unplaced(scene: Scene, wanted: str, route: Route) -> Delivery | None:
    """For an open list whose place is not known, as on Wayland. None if there is no such list.

    Keys move its highlight, and Return is pressed only once the option is seen to have that.
    """
    name = route[-1].name if route else wanted
    earlier = {node.id for node in scene.view.whole.walk()}
    others = earlier - {node.id for node in scene.node.walk()}

    async def options() -> list[Node]:
        view = await read_window(scene.call, scene.window, EVERYTHING)
        found = [node for node in view.tree.walk() if node.role in OPTIONS and node.id not in others]
        new = (each.states for each in found if each.id not in earlier and State.OFFSCREEN not in each.states)
        is_expanded = State.EXPANDED in (view.same(scene.node) or scene.node).states
        return found if view.popups or is_expanded or any(State.FOCUSED in states for states in new) else []

    listed = await options()
    if not any(is_named(each, name) for each in listed):
        return None
    for key in ["Home", *["Down"] * len(listed)]:
        was = _highlighted(listed)
        await (await deliver(scene, replace(_key(key), is_preparation=True))).settle()
        async for _ in retry("the highlight to move", 0, at_least=scene.traits.lag):
            if _highlighted(listed := await options()) != was:
                break
        if any(is_named(each, name) for each in listed if each.id in _highlighted(listed)):
            return await deliver(scene, _key("Return"))
        if key == "Down" and _highlighted(listed) == was:
            break
    raise failed(f"{quote(name)} could not be reached in the open list, so nothing was chosen", "It may be disabled.")


def _key(name: str) -> Step:
    return Step(InputKind.KEYS, lambda sender: sender.press(name))


def _highlighted(options: Sequence[Node]) -> set[str]:
    """The focus is the surer sign, since a list may go on calling its chosen option selected."""
    focused, selected = ({it.id for it in options if state in it.states} for state in (State.FOCUSED, State.SELECTED))
    return focused or selected


async def _open_list(scene: Scene, *, is_open: bool, seconds: float | None = None) -> tuple[View, Node]:
    """The window, and the smallest element in it that holds all the options that have come up."""
    known = set() if is_open and not scene.view.popups else {node.id for node in scene.view.tree.walk()}
    seconds = scene.traits.lag + _OPENING_SECONDS if seconds is None else seconds
    async for _ in retry("the list to open", 0, at_least=seconds):
        view = await read_window(scene.call, scene.window)
        # With nothing to tell the list's options by, the browser's own tabs must not be taken for them.
        pages = (each for each in view.tree.path_to(scene.node.id) if each.role is Role.DOCUMENT)
        area = next(pages, view.tree) if scene.traits.web and not known else view.tree
        options = [node for node in area.walk() if node.role in OPTIONS and node.bounds]
        floating = [
            node for node in options if any(node.bounds and up.bounds.holds(node.bounds.center) for up in view.popups)
        ]
        listed = [node for node in floating or options if node.id not in known] or floating * is_open
        holders = (each for each in reversed(view.tree.path_to(listed[-1].id)[:-1])) if listed else ()
        if holder := next((each for each in holders if each.role in COLLECTIONS or each.role is Role.MENU), None):
            return view, holder
        if listed:
            return view, view.tree.path_to(listed[-1].id)[-2]
    message = f"the app does not say what {describe(scene.node)} offers"
    raise unsupported(message, "Click it, take a screenshot, and use points or keys.")


async def _press_option(scene: Scene) -> Delivery:
    # A list's row would only be highlighted by its accessibility action.
    has_action = scene.node.role is Role.MENUITEM or scene.traits.web
    if has_action and not scene.takes_in_background(InputKind.CLICK):
        step = Step(InputKind.CLICK, None, lambda: scene.accessibility.controls.press(scene.node))
        if delivery := await unless_unsupported(scene, step):
            return delivery
    scene = await aim(scene)
    if scene.traits.habits.lists_choose_highlight and scene.node.role is not Role.MENUITEM:
        await _highlight(scene)
    return await deliver(scene, replace(activation(scene, scene.node), by_accessibility=None))


async def _highlight(scene: Scene) -> None:
    """Only a disabled option does not follow the pointer. A click on it would choose the one that did last."""

    async def hover(sender: Sender) -> None:
        assert scene.point
        for point in (scene.point._replace(x=scene.point.x + 1), scene.point):
            await sender.hands.move(point)
            await sender.settle()

    await deliver(scene, Step(InputKind.CLICK, hover, is_preparation=True))
    async for _ in retry("the option to be highlighted", 0, at_least=2 * scene.traits.lag):
        now = (await read_window(scene.call, scene.window)).same(scene.node)
        if now and now.states & {State.SELECTED, State.FOCUSED}:
            return
    raise disabled(scene.node)


async def _from_list(scene: Scene, wanted: str) -> Delivery | Already:
    holder = scene.node
    whole = (await read_window(scene.call, scene.window, Reach(offscreen=True))).same(holder) or holder
    if scene.traits.web and may_drop_down(whole):
        return await from_drawn_list(scene, wanted)
    if scene.traits.web and whole.role is Role.CELL:
        if box := next((each for each in whole.walk() if each.role is Role.COMBOBOX), None):
            return await _from_combo(at_node(scene, box, holder), wanted)
        if not whole.children:  # its drop-down comes only while it is edited
            return await edit_cell(scene, wanted, only_options=True)
    if not any(node.role in OPTIONS for node in whole.walk()):
        how = "Name a combo box or a list. If a click on this opens one, click it and then the option."
        raise unsupported(f"{describe(holder)} has no options; nothing was sent", how)
    options = await rows_named(scene, whole, wanted)
    if scene.window.is_tab and not any(is_named(each, wanted) for each in options):
        wide = await read_window(scene.call, scene.window, Reach(offscreen=True))
        meant = [each for each in by_first_words(wide, options, wanted) if is_named(each, wanted)]
        if len(meant) == 1 and (own := wide.same(meant[0])):
            return await _choose_row(scene, whole, own, holder)
    if ">" not in wanted or any(is_named(each, wanted) for each in options):
        option = pick(options, wanted, describe(holder))
    elif any(each.states & {State.EXPANDED, State.COLLAPSED} for each in options):
        scene, option = await follow_path(scene, parse_path(wanted))
    else:
        option = _choice(_options_in(whole), wanted, holder)[-1]
    return await _choose_row(scene, whole, option, holder)


async def _choose_row(scene: Scene, whole: Node, option: Node, holder: Node) -> Delivery | Already:
    others = [] if scene.traits.web else _selected_beside(whole, option)
    if option.states & {State.SELECTED, State.CHECKED} and not others:
        return Already("it was chosen already")
    if State.DISABLED in option.states:
        raise disabled(option)
    if scene.traits.web and _would_drop_others(whole, option):
        return await set_selected(at_node(scene, option, holder), on=True)
    scene = await aim(at_node(scene, option, holder), Aim.AT_POINT)

    async def check(after: View) -> ReadBack:
        now = after.same(option)
        if now and now.states & {State.SELECTED, State.CHECKED}:
            left = _selected_beside(after.same(holder) or now, now) if others else []
            return wrong(f"{describe(left[0])} is selected too") if left else INTENDED
        return wrong(f"{describe(now)} is not selected") if now and State.SELECTABLE in now.states else NO_READ_BACK

    delivery = await deliver(scene, activation(scene, scene.node))
    if others:
        delivery = await _leave_only(delivery, holder, option)
    return delivery.expecting(check)


def _would_drop_others(holder: Node, option: Node) -> bool:
    """A plain click in a list for several choices may leave only that one chosen."""
    lists = [each for each in holder.path_to(option.id) if each.role is Role.LIST]
    return bool(lists) and State.MULTISELECTABLE in lists[-1].states and bool(_selected_beside(holder, option))


def _selected_beside(holder: Node, option: Node) -> list[Node]:
    """The selected options of other rows."""
    if option.role not in (Role.LISTITEM, Role.TREEITEM, Role.CELL):
        return []
    path = holder.path_to(option.id)
    own_list = next((each for each in reversed(path) if each.role in COLLECTIONS), holder)
    own = {each.id for each in path}

    def selected_in(parent: Node) -> Iterator[Node]:
        for each in parent.children:
            if each.role is Role.ROW:
                cells = (cell for cell in each.walk() if cell.role in OPTIONS and State.SELECTED in cell.states)
                yield from itertools.islice(cells, each.id not in own)
            elif each.role not in COLLECTIONS and each.id != option.id:
                is_other_row = each.id not in own and (each.row is None or each.row != option.row)
                if is_other_row and each.role is option.role and State.SELECTED in each.states:
                    yield each
                yield from selected_in(each)

    return list(selected_in(own_list))


async def _leave_only(delivery: Delivery, holder: Node, option: Node) -> Delivery:
    """In some lists a click turns one row on or off, and leaves the others as they are."""
    scene = delivery.scene
    await delivery.settle()
    view = await read_window(scene.call, scene.window, Reach(offscreen=True))
    whole, now = view.same(holder), view.same(option)
    others = _selected_beside(whole, now) if whole and now else []
    is_on = bool(now and State.SELECTED in now.states)
    # Unless the click has turned the option on or off, the app has not taken it.
    if not others or is_on == (State.SELECTED in option.states):
        return delivery
    for each in others if is_on else [*others, option]:
        inside = await aim(
            at_node(scene.rebased(await read_window(scene.call, scene.window)), each, holder), Aim.AT_POINT
        )
        await (await deliver(inside, activation(inside, inside.node))).settle()
    return delivery
