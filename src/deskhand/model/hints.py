"""What a program's own names for an element say: a hint at what it is for, and whether its id will last."""

import re
from collections.abc import Sequence

_MAX_WORDS = 4
# An id with no letters is a number or a place, whose signs matter: `(-1,2)`.
_PLACE, _LONGEST_PLACE = re.compile(r"[-(\[]?[0-9-][-0-9,._ ]*[)\]]?"), 9
_WORD = re.compile(r"(?:[A-Z]+(?![a-z])|[A-Za-z][a-z]*)[0-9]*|[0-9]+")
# Icon fonts draw their pictures at code points that mean nothing.
_GLYPH = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_PURPOSES = re.compile(
    r"add|archive|attach|back|bookmark|calendar|cancel|cart|check|clear|close|cog|collapse|copy|cross|delete|dismiss"
    r"|download|edit|expand|favou?rite|filter|flag|forward|gear|grip|handle|heart|help|like|menu|minus|more|next|pause"
    r"|pen|pencil|pin|play|plus|prev|previous|print|redo|refresh|reload|remove|reply|retweet|save|search|send|settings"
    r"|share|sort|star|thumb|times|toggle|trash|undo|upload|vote|xmark|zoom"
)
_DROP_DOWN = re.compile(r"\b(?:drop ?down|combo(?:box)?|select(?:box|or)?(?! all)|picker|chooser|caret|chevron down)\b")
_EXPANDER = re.compile(
    r"\b(?:arrow|caret|chevron|collapse|expand(?:er)?|switcher|toggler?|twisty|tree (?:close|open|plus|minus))\b",
    re.IGNORECASE,
)
# These name a library, or say only that it is some control.
_NOISE = re.compile(
    r"ant|bi|btn|button|clickable|control|css|default|el|fa[blrs]?|form|focus(?:ed|able)?|hover(?:ed)?|ripple|glyphicon|ic|icons?|im(?:g|age)|input|js|lucide"
    r"|mat|material|mdi?|mui|ng|ql|outlined?|pi?|component|pointer|q?push|q?tool|regular|root|solid|svg|ui|widget|wrap(?:per)?|lg|sm|xs"
)
# A class that only sets a style: `hover:underline`, `px-2`, `text-gray-500`, `ui-corner-all`.
# But `p-` is also a library's prefix, as in `p-tree-toggle`.
_STYLE = re.compile(
    r".*[:\[/].*|-?[mp][trblxyse]?-(?:.*[0-9]|.*auto|[a-z]{2,4})"
    r"|-?(?:[whzd]|bg|text|font|border|rounded|shadow|flex|grid|gap|items|justify|inline|cursor"
    r"|size|min|max|top|left|right|bottom|inset|opacity|overflow|transition|duration|float|pull|col|select|align|ring"
    r"|shrink|grow|ui-corner|ui-state|ui-helper)-.+|flex|grid|block|inline|relative|absolute|fixed|border|rounded|group"
    r"|shadow|transition|underline|truncate"
)
# What frameworks and bundlers make up, anew for each page load or build: `:r1:`, `ember412`, `css-1q2w3e`, a UUID.
_MADE_UP = re.compile(
    r"[:«]|^_[rR]_|[0-9]{5}|(?<![A-Za-z])(?=[0-9a-f]*[0-9][a-f])[0-9a-f]{6}|[0-9][A-Za-z]+[0-9]|^(?:css|sc|jsx)-"
    r"|^(?:ember|mui|mat|cdk|radix|headlessui|react|rc|ext|yui|gwt|ui-id|el-id|select2|downshift|v|pv|pr|j_id|view)"
    r"(?:[-_].*)?[-_]?[0-9]"
)


def is_lasting(identifier: str) -> bool:
    """Whether a person seems to have chosen an id, so that the element will have it in the next run too."""
    return bool(identifier) and not _MADE_UP.search(identifier)


def without_glyphs(text: str) -> str:
    return text if text.isascii() else _GLYPH.sub("", text)


def names_purpose(hint: str) -> bool:
    return any(map(_PURPOSES.fullmatch, hint.split()))


def names_drop_down(hint: str, name: str) -> bool:
    """Whether the app's own words for an element, or an arrow after its text, say that it opens a list."""
    return bool(_DROP_DOWN.search(hint)) or name.rstrip().endswith(tuple("▾▼⌄⏷"))


def names_expander(hint: str, name: str) -> bool:
    """Whether an icon's words say that it opens a branch of a tree."""
    return bool(_EXPANDER.search(f"{name} {hint}"))


def hint_from(identifier: str, classes: Sequence[str] = ()) -> str:
    """A few words for an element that has no name: those that say what it does, then its id, then its classes.

    Classes that follow often tell its state, as in `star on`.
    """
    if len(identifier) <= _LONGEST_PLACE and _PLACE.fullmatch(identifier):
        return identifier
    own = _phrase(identifier.rpartition(".")[2])
    others = [phrase for name in classes if not _STYLE.fullmatch(name) and (phrase := _phrase(name))]
    words: list[str] = []
    for phrase in sorted([own, *others], key=lambda phrase: not names_purpose(phrase)):
        words += [word for word in phrase.split() if word not in words]
    return " ".join(words[:_MAX_WORDS])


def _phrase(name: str) -> str:
    # CSS modules append a hash to the author's name: `Toolbar_close__x7Kp2`.
    name = re.sub(r"__(?=[\w-]*[0-9A-Z])[\w-]{5}$", "", name)
    words = [word.lower() for word in _WORD.findall(name)] if is_lasting(name) else []
    return " ".join(word for word in words if not _NOISE.fullmatch(word))
