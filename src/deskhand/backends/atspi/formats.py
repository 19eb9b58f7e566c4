"""How an element's text is formatted, from its text attributes."""

import contextlib
import re
from collections.abc import Mapping

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import TEXT
from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.sheets import Format
from deskhand.model import Node

_MAX_RUNS = 200
_NORMAL_WEIGHT = 400
_NAMES = {"family-name": "font", "font-family": "font", "paragraph-style": "style", "justification": "align"}


class AtspiFormats:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def runs(self, node: Node) -> list[tuple[str, Format]]:
        try:
            field = await self._bus.field(node)
        except Undelivered:
            return []
        if not await field.offers(TEXT):
            return []
        length = await field.get(TEXT, "CharacterCount") or 0
        start, runs = 0, list[tuple[str, Format]]()
        defaults = await field.call(TEXT, "GetDefaultAttributes") or {}
        while len(runs) < _MAX_RUNS and (start < length or not runs):
            attributes, _, end = await field.call(TEXT, "GetAttributeRun", "ib", start, True) or ({}, 0, length)
            end = end if end > start else length
            text, found = await field.peer.one(calls.text(field.path, start, end)) or "", _format(defaults | attributes)
            # A run also ends where only the spelling or the language changes.
            if runs and runs[-1][1] == found:
                text = runs.pop()[0] + text
            runs.append((text, found))
            start = end
        return runs if any(found for _, found in runs) else []


def _format(attributes: Mapping[str, str]) -> Format:
    found: Format = {ours: attributes[theirs] for theirs, ours in _NAMES.items() if attributes.get(theirs)}
    with contextlib.suppress(ValueError):
        found["size"] = round(float((attributes.get("size") or attributes.get("font-size", "")).removesuffix("pt")), 1)
    if weight := attributes.get("weight") or attributes.get("font-weight"):
        is_bold = float(weight) > _NORMAL_WEIGHT if weight.replace(".", "", 1).isdigit() else weight == "bold"
        found["weight"] = "bold" if is_bold else "normal"
    if not found:
        return found
    found["italic"] = (attributes.get("style") or attributes.get("font-style", "normal")) != "normal"
    found["underline"] = attributes.get("underline", "none") not in ("none", "false")
    colors = {"color": _color(attributes.get("fg-color", "")), "background": _color(attributes.get("bg-color", ""))}
    return found | {name: color for name, color in colors.items() if color}


def _color(text: str) -> str | None:
    """Three numbers, of 8 bits in some toolkits and of 16 in others."""
    parts = [int(part) for part in re.findall(r"[0-9]+", text)[:3]]
    if len(parts) < 3:
        return None
    return "#" + bytes(part >> 8 & 0xFF if max(parts) > 0xFF else part for part in parts).hex()
