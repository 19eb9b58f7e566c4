"""Setting a date or a time, in a field of several parts or in one text of the app's own format."""

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.plan import Already, Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, ReadBack, wrong
from deskhand.engine.operations.commit import edit_field
from deskhand.engine.view import View
from deskhand.model import DeskhandError, Node, Role, State, dates, failed, invalid, unsupported
from deskhand.model.dates import Layout, Moment, Part
from deskhand.model.render import describe
from deskhand.model.text import fold, quote, shorten

_LAST_MONTH = 12
_PART_NAMES = dict.fromkeys(("am/pm", "meridiem"), Part.HALF) | {
    word: part for part in Part for word in (part, f"{part}s")
}


def _misfit(node: Node, text: str, parts: set[Part]) -> DeskhandError:
    message = f"{quote(shorten(text, 40))} does not fit {describe(node)}; nothing was sent"
    return invalid(message, f"Write it as {dates.example(parts)}" if dates.example(parts) else "Write it as it shows.")


async def set_parts(scene: Scene, text: str) -> Delivery | Already:
    """For a field whose parts are elements."""
    node = scene.node
    parts = await _parts(scene, node)
    moment = dates.parse_moment(text)
    numbers = dates.for_parts(moment, set(parts)) if moment else _as_shown(text, parts)
    if numbers is None:
        raise _misfit(node, text, set(parts))
    changing = [part for part, each in parts.items() if dates.number_of(each.value or "") != numbers.get(part)]
    if not changing:
        return Already("it held that already")
    # A page hears of each whole date that keys pass through. So one part stays empty until the others are right,
    # and that is one that takes few keys.
    if Part.HOUR in changing and Part.HALF in parts.keys() - changing:
        changing.append(Part.HALF)  # a browser may change it along with the hour
    changing.sort(key=lambda part: (part is Part.HALF, -numbers.get(part, 0)))
    is_one_key = len(changing) == 1 and numbers.get(changing[0], 10) < 10

    async def by_input(sender: Sender) -> None:
        async def press(part: Part, keys: str) -> None:
            await give_focus(sender, parts[part])
            # An ordinary field is not replaced as a whole by what is typed.
            is_plain = node.role is Role.GROUP and parts[part].states & {State.EDITABLE, State.MULTILINE} == {
                State.EDITABLE
            }
            await sender.press(f"mod+a {keys}" if is_plain else keys)
            await sender.settle()

        if numbers and parts[changing[-1]].value and not is_one_key:
            await press(changing[-1], "BackSpace")
        for part in changing:
            await press(part, _keys_for(part, numbers[part], parts[part].value) if numbers else "BackSpace")
        await sender.press("Tab")  # a browser may wait for a second digit until the part is left

    async def check(after: View) -> ReadBack:
        now = {part: after.same(each) for part, each in parts.items()}
        shown = {part: each.value or "" for part, each in now.items() if each}
        differing = [word for part, word in shown.items() if dates.number_of(word) != numbers.get(part)]
        if any(not word or dates.number_of(word) is not None for word in differing):
            return wrong(
                f"{describe(node)} holds {quote((after.same(node) or node).value or ' '.join(shown.values()))}"
            )
        return UNKNOWN if differing or len(shown) < len(parts) else INTENDED

    return (await deliver(scene, Step(InputKind.KEYS, by_input, needs_pixels=False))).expecting(check)


def _keys_for(part: Part, number: int, shown: str | None) -> str:
    if part is not Part.HALF:
        return " ".join(str(number))
    is_english = not shown or dates.number_of(shown) is not None
    return "ap"[number] if is_english else "BackSpace" + " Up" * (number + 1)


def _as_shown(text: str, parts: dict[Part, Node]) -> Moment | None:
    """From a text that has the field's own order. It is taken only if no other order would read it differently."""
    if not text.strip():
        return {}
    layouts = [[part for part in layout if part] for layout in dates.layouts(text)]
    numbers = [number for word in dates.words(text) if (number := dates.number_of(word)) is not None]
    if list(parts) not in layouts or len(numbers) != len(parts):
        return None
    found = dict(zip(parts, numbers, strict=True))
    is_clear = len(layouts) == 1 or found[Part.DAY] == found[Part.MONTH]
    return found if is_clear and found.get(Part.YEAR, 100) >= 100 else None


def is_made_of_parts(node: Node) -> bool:
    """A page may build a date or a time from a field for each part."""
    fields = _fields_in(node) if node.role is Role.GROUP else []
    return len(fields) > 1 and all(map(_part_named, fields))


def _fields_in(holder: Node) -> list[Node]:
    return [each for each in list(holder.walk())[1:] if each.role in (Role.INCREMENTOR, Role.TEXTFIELD)]


def _part_named(field: Node) -> Part | None:
    return _PART_NAMES.get(fold(field.name).partition(" ")[0].rstrip(","))


async def _parts(scene: Scene, field: Node) -> dict[Part, Node]:
    """Known by their names in English, and otherwise by their ranges."""
    nodes = _fields_in(field)
    found = list(map(_part_named, nodes))
    if not all(found):
        spans = [await scene.accessibility.controls.number_range(each) for each in nodes]
        found = _by_range([span[1] if span else 0 for span in spans])
    if not nodes or len(set(found) - {None}) < len(nodes):
        raise unsupported(f"{describe(field)} does not say what its parts are", "Set each part by its ref.")
    return {part: each for part, each in zip(found, nodes, strict=True) if part}


def _by_range(highest: list[float]) -> list[Part | None]:
    limits = {2: Part.HALF, 12: Part.MONTH, 31: Part.DAY, 53: Part.WEEK, 59: Part.SECOND, 999: Part.MILLISECOND}
    found: list[Part | None] = [next((limits[top] for top in limits if high <= top), Part.YEAR) for high in highest]
    if Part.SECOND in found[1:]:
        minute = found.index(Part.SECOND, 1)
        found[minute - 1 : minute + 1] = Part.HOUR, Part.MINUTE
    return found


def is_date_box(node: Node) -> bool:
    """A spin box that shows a date or a time. `1.2000` is a number, though."""
    is_box = node.role is Role.INCREMENTOR and not set(node.value or "") <= set("0123456789,")
    layouts = dates.layouts(node.value or "") if is_box else []
    return bool(layouts) and (len(layouts[0]) > 2 or not set(node.value or "") & {".", ","})


async def set_date_box(scene: Scene, text: str) -> Delivery:
    """Such a box keeps its old text when it is given one that is no date in its format, and in its range."""
    node, texts, shown = scene.node, scene.accessibility.texts, scene.node.value or ""
    layouts, moment, wanted = dates.layouts(shown), dates.parse_moment(text), text.strip()
    parts = {part for part in layouts[0] if part}
    numbers = moment and dates.for_parts(moment, parts)
    if not numbers and (moment or not dates.layouts(text)):
        raise _misfit(node, text, parts)
    if numbers and dates.has_short_year(shown, layouts[0]) and numbers[Part.YEAR] // 100 != 20:
        message = f"{describe(node)} shows two digits of the year, so its century cannot be told; nothing was sent"
        raise unsupported(message, "Use its calendar, or step to the year with Up and Down.")

    async def takes(candidates: list[str]) -> bool:
        nonlocal wanted
        for wanted in candidates:
            await texts.replace_text(node, 0, -1, wanted)
            for caret in (len(wanted), 0):  # it judges its text when the caret moves to another part
                await texts.select_text(node, caret, caret)
            if (now := await texts.text(node)) and dates.reads_alike(now.text, wanted):
                return True
        return False

    async def is_layout(layout: Layout, numbers: Moment) -> bool:
        """Only a day can be past 12."""
        is_telling = numbers[Part.DAY] > _LAST_MONTH or numbers[Part.DAY] == numbers[Part.MONTH]
        return await takes(dates.rewritten(shown, layout, numbers if is_telling else numbers | {Part.DAY: 13}))

    async def direct() -> None:
        if not numbers and await takes([wanted]):
            return
        for layout in layouts if numbers else ():
            assert numbers
            is_it = len(layouts) == 1 or await is_layout(layout, numbers)
            if is_it and await takes(dates.rewritten(shown, layout, numbers)):
                return
        await takes([shown])
        message = f"{describe(node)} did not take {quote(text)}, and holds {quote(shown)} as before"
        raise failed(message, "It may be out of its range. Try it written as the field shows it.")

    async def by_keys(sender: Sender) -> None:
        await direct()

    async def check(after: View) -> ReadBack:
        if not (now := after.same(node)) or now.value is None:
            return UNKNOWN
        return INTENDED if dates.reads_alike(now.value, wanted) else wrong(f"{describe(node)} holds {quote(now.value)}")

    return (await edit_field(scene, node, direct, by_keys)).expecting(check)
