"""A drop-down that shows one branch of a model, whose options Qt miscounts (seen in 5.15 and 6.4).

It counts the rows at the model's top level, and its table refuses any past those. By its index, a child still answers.
"""

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.elements import Element
from deskhand.model import Role

_MOST, _AT_ONCE = 2_000, 32


async def uncounted_children(options: Element) -> int:
    """Only a drop-down's list is probed, since the app logs a warning for each index that it lacks."""
    peer, path = options
    if not peer.toolkit.miscounts_branches or await options.role() is not Role.LIST:
        return 0
    if not (parent := await options.parent()) or await parent.role() is not Role.COMBOBOX:
        return 0
    count, more = await peer.one(calls.count(path)) or 0, 0
    while more < _MOST:
        asked = [calls.child(path, count + more + index) for index in range(_AT_ONCE if more else 1)]
        found = sum(bool(calls.path_of(each)) for each in await peer.many(asked))
        more += found
        if found < len(asked):
            break
    return more
