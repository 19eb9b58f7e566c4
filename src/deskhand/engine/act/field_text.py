"""Whether a field takes text, and whether it holds what it was given."""

import re

from deskhand.engine.act.plan import Delivery
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Found, ReadBack, wrong
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.model import Node, State, unsupported
from deskhand.model.reformat import is_reformatted
from deskhand.model.render import describe
from deskhand.model.text import quote, shorten

_EMBEDDED_OBJECT = "\ufffc"


def require_editable(node: Node) -> None:
    if State.READONLY in node.states:
        raise unsupported(f"{describe(node)} is read-only", "Choose another field.")


def expecting_text(delivery: Delivery, node: Node, wanted: str) -> Delivery:
    texts = delivery.scene.accessibility.texts

    async def check(after: View) -> ReadBack:
        if State.PASSWORD in node.states:
            return INTENDED if await texts.length(node) == len(wanted) else UNKNOWN
        now = await texts.text(node)
        if now is None or _EMBEDDED_OBJECT in now.text:
            return UNKNOWN
        if delivery.scene.traits.web and _differ_in_a_line_break(wanted, now.text):
            return INTENDED
        # A field that completes what was typed shows its guess as selected.
        without_guess = now.text[: now.start] + now.text[now.end :]
        return INTENDED if wanted in (now.text, without_guess) else compare(node, wanted, now.text)

    # An edit through accessibility is one call, which has returned.
    is_done = delivery.scene.call.sent.route is Route.ACCESSIBILITY
    return delivery.expecting(check, quiet_seconds=0 if is_done else None)


def _differ_in_a_line_break(wanted: str, found: str) -> bool:
    """A page's tree may miscount the empty lines at a field's end by one: now, or before the text was added there."""
    one, other = wanted.rstrip("\n"), found.rstrip("\n")
    at_end = (len(wanted) - len(one), len(found) - len(other))
    is_same = re.sub("\n+", "\n", one) == re.sub("\n+", "\n", other) and len(other) - len(one) in (0, 1)
    return is_same and (at_end[0] == at_end[1] or (min(at_end) > 0 and abs(at_end[0] - at_end[1]) == 1))


def compare(node: Node, wanted: str, found: str) -> ReadBack:
    """For a text that is not exactly the one wanted."""
    if is_reformatted(wanted, found):
        return ReadBack(Found.INTENDED, f"the app shows it as {quote(shorten(found, 200))}")
    same = next(
        (at for at, pair in enumerate(zip(wanted, found, strict=False)) if pair[0] != pair[1]),
        min(len(wanted), len(found)),
    )
    start = max(0, same - 20)
    where = f" from character {start}" if start else ""
    return wrong(
        f"{describe(node)} holds {quote(shorten(found[start:], 80))}{where}, not {quote(shorten(wanted[start:], 80))}"
    )
