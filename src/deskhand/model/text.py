"""Quoting screen text so that it stays text, and comparing names as a person would."""

import functools
import re
import unicodedata

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_UNESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# Controls, line separators, marks that reverse the direction of text, and surrogates, which no encoding takes.
_UNSAFE = re.compile('[\\\\"\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_ESCAPED = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_PLAIN = re.compile(r"(?![@+~#]|- |\.\.\.)[^|()\[\]=]*")
# "(_F)" is how Chinese and Japanese menus carry their mnemonic.
_BULLET = re.compile("^[•◦▪] ")
_MNEMONIC = re.compile(r"\([_&][a-z0-9]\)|[_&](?=\w)")
_HINTS = {"`": "as in a Markdown fence", "\0": "as in UTF-16", "\x1b": "as in a terminal's colours"}
QUOTED = r'"(?:[^"\\]|\\.)*"'


def quote(text: str) -> str:
    return '"' + _UNSAFE.sub(lambda found: _ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}", text) + '"'


def unquote(quoted: str) -> str:
    return _ESCAPED.sub(
        lambda found: chr(int(found[1][1:], 16)) if len(found[1]) == 5 else _UNESCAPES.get(found[1], found[1]),
        quoted[1:-1],
    )


def bare(text: str, separator: str = "|") -> str:
    """Text for a list or a table's cell: as it is, unless it could be taken for anything else."""
    plain = _PLAIN.fullmatch(text) and not _UNSAFE.search(text) and separator not in text and text == text.strip()
    return text if plain else quote(text)


def printable(text: str) -> str:
    """Running text for a terminal: as it is, but with controls spelled out, so that it cannot move the cursor."""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in '\\"\n\t' else f"\\u{ord(found[0]):04x}", text)


def character(one: str) -> str:
    """Name a character that a parser refused, since it may look like another."""
    if one in _HINTS:
        return f"{quote(one)} ({_HINTS[one]})"
    return quote(one) if one.isascii() else f"U+{ord(one):04X} {unicodedata.name(one, '')}".strip()


def found_at(text: str, fault: str, *, in_bytes: bool = False) -> str:
    """To follow a JSON or TOML parser's message: the character at the line and column that it gives."""
    if not (place := re.search(r"line ([0-9]+),? column ([0-9]+)", fault)):
        return ""
    line, column = "".join(text.split("\n")[int(place[1]) - 1 :][:1]), int(place[2]) - 1
    rest = line.encode(errors="replace")[column:].decode(errors="ignore") if in_bytes else line[column:]
    return f", at {character(rest[0])}" if rest else ""


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


@functools.lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """Normalize case, Unicode form and spaces, and drop mnemonics, a bullet, and a trailing colon or ellipsis."""
    folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return _MNEMONIC.sub("", _BULLET.sub("", folded)).removesuffix("...").removesuffix(":").strip() or folded


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
