"""Finding words in a text, as a person who quotes it would expect."""

import re

# An app may have put typographic marks in the place of those that were typed.
_ALIKE = ("'‘’", '"“”„', "-‐‑–—")


def spans(text: str, words: str, *, exactly: bool) -> list[tuple[int, int]]:
    """Where the words are. Unless `exactly`, case, the kind of space and the form of quotes and dashes do not count."""
    if exactly:
        return [found.span() for found in re.finditer(re.escape(words), text)]
    pattern = r"\s+".join("".join(map(_either, word)) for word in words.split())
    return [found.span() for found in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []


def _either(character: str) -> str:
    return f"[{re.escape(next((kind for kind in _ALIKE if character in kind), character))}]"


def may_hold(parts: list[str], words: str) -> bool:
    """Whether texts that follow each other have the words, whatever spaces lie between them."""
    return bool(spans("".join("".join(parts).split()), "".join(words.split()), exactly=False))
