"""Finding an option or a menu's item by its name, or by the path that leads to it."""

import re
from collections.abc import Callable, Iterator, Sequence

from deskhand.model.errors import Code, DeskhandError, ambiguous, invalid, unsupported
from deskhand.model.node import Node
from deskhand.model.text import QUOTED, fold, quote, shorten, unquote

# What a back end calls the nameless button that shows the items for which a toolbar has no room.
OVERFLOW = "More"
_LISTED = 30
# A menu's item may end in its shortcut.
_SHORTCUT = re.compile(r"\t.*|\s+\(?(?:(?:Ctrl|Alt|Shift|Meta|Super|Cmd|Strg)\+\S+|F[0-9]{1,2}\)?|[⌘⌃⌥⇧].{0,8})$")
# From the top level down to one option.
Route = tuple[Node, ...]
Below = Callable[[Node], Sequence[Node]]


def parse_path(path: str) -> list[str]:
    parts = [part.strip() for part in re.findall(rf"(?:{QUOTED}|[^>])+|(?<=>)(?=>|$)|^(?=>)", path)]
    if not parts or not all(parts):
        raise invalid(f"{quote(path)} is not a path", 'Write it as "File > Save As".')
    return [unquote(part) if re.fullmatch(QUOTED, part) else part for part in parts]


def label(name: str) -> str:
    return _SHORTCUT.sub("", name)


def is_named(option: Node, wanted: str) -> bool:
    return fold(wanted.partition("\t")[0]) in (fold(option.name), fold(label(option.name)))


def pick(options: Sequence[Node], wanted: str, holder: str) -> Node:
    return pick_route([(option,) for option in options], [wanted], holder)[-1]


def routes(options: Sequence[Node], below: Below) -> Iterator[Route]:
    for option in options:
        yield (option,)
        yield from ((option, *route) for route in routes(below(option), below))


def ending_in(every: Sequence[Route], names: Sequence[str]) -> list[Route]:
    """A whole path counts before the end of one, and an exact name before one that differs in case or marks."""
    long_enough = (route for route in every if len(route) >= len(names))
    found = [route for route in long_enough if all(map(is_named, route[-len(names) :], names))]
    found = [route for route in found if len(route) == len(names)] or found
    return [route for route in found if route[-1].name == names[-1]] or found


def pick_route(every: Sequence[Route], names: Sequence[str], holder: str) -> Route:
    if not any(route[-1].name for route in every):
        message = f"the app does not say what {holder} offers"
        raise unsupported(message, "Click it, take a screenshot, and use points or keys.")
    found, wanted = ending_in(every, names), quote(shorten(" > ".join(names), 100))
    if len(found) == 1:
        return found[0]
    if found:
        is_told_apart = len(set(map(_spelled, found))) == len(found)
        how = f"Use one of: {_listed(found)}" if is_told_apart else "Open it, and click a ref."
        raise ambiguous(f"{holder} has {len(found)} options named {wanted}", how)
    raise DeskhandError(Code.ELEMENT_NOT_FOUND, f"{holder} has nothing named {wanted}", f"Use one of: {_listed(every)}")


def _spelled(route: Route) -> str:
    return quote(" > ".join(shorten(label(each.name), 60) for each in route))


def _listed(every: Sequence[Route]) -> str:
    names = [_spelled(route) for route in every if route[-1].name]
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")
