"""JSON with comments and trailing commas, changed in place so that all else stays as it was written."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])")
_TOKEN = re.compile(r"[^\s,:]")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    start: int
    value_start: int
    end: int
    value: Any


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Replace matches with spaces, so that offsets stay valid."""
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], text)


def _strict(text: str) -> str:
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def loads(text: str) -> Any:
    strict = _strict(text)
    return json.loads(strict) if strict.strip() else {}


def put(text: str, path: tuple[str, ...], value: Any) -> str:
    """Set the member at a path, making the objects that lead to it. None removes it."""
    strict = _strict(text)
    if not strict.strip():
        return put(f"{text.rstrip()}\n{{}}\n".lstrip(), path, value)
    opening = _next(strict, 0)
    while True:
        members, closing = _members(strict, opening)
        member, rest = members.get(path[0]), path[1:]
        if not (member and rest and isinstance(member.value, dict)):
            break
        opening, path = member.value_start, rest
    if value is None:
        return _without(text, member) if member and not rest else text
    for name in reversed(rest):
        value = {name: value}
    step = re.search(r'^([ \t]+)"', strict, re.MULTILINE)
    unit = step[1] if step else "  "
    last = max(members.values(), default=None, key=lambda each: each.end)
    margin = _margin(strict, last.start) if last and "\n" in strict[opening : last.start] else None
    margin = _margin(strict, opening) + unit if margin is None else margin
    written = json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", f"\n{margin}")
    if member:
        return text[: member.value_start] + written + text[member.end :]
    # After any comment that follows the last member, so that it stays on its line.
    at = len(text[:closing].rstrip())
    tail = text[at:] if "\n" in text[at:closing] else f"\n{_margin(strict, opening)}{text[closing:]}"
    new = f"\n{margin}{json.dumps(path[0])}: {written}"
    if not last:
        return text[:at] + new + tail
    if "," in _blanked(_COMMENT, text[last.end : closing]):
        return f"{text[:at]}{new},{tail}"
    return f"{text[: last.end]},{text[last.end : at]}{new}{tail}"


def _next(strict: str, at: int) -> int:
    found = _TOKEN.search(strict, at)
    assert found
    return found.start()


def _members(strict: str, opening: int) -> tuple[dict[str, _Member], int]:
    """An object's members, and where it closes. Of two with one name the last counts, as in every client."""
    members, at = {}, _next(strict, opening + 1)
    while strict[at] != "}":
        name, after = _DECODER.raw_decode(strict, at)
        value, end = _DECODER.raw_decode(strict, start := _next(strict, after))
        members[name] = _Member(at, start, end, value)
        at = _next(strict, end)
    return members, at


def _margin(strict: str, at: int) -> str:
    line = strict[strict.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _without(text: str, member: _Member) -> str:
    bare = _blanked(_COMMENT, text)
    before, after = text[: member.start], text[member.end :]
    if bare[member.end :].lstrip().startswith(","):
        comma = bare.index(",", member.end) - member.end
        after = after[:comma] + after[comma + 1 :]
    elif (earlier := bare[: member.start].rstrip()).endswith(","):
        before = before[: len(earlier) - 1] + before[len(earlier) :]
    return (before.rstrip() if after.startswith("\n") else before) + after
