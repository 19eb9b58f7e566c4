"""Which keys and labels mean Copy, Cut or Paste."""

import re

from deskhand.model.keys import Chord, Modifier

_COMMAND = {Modifier.CTRL, Modifier.SUPER}
# No platform says what a button does, so it is known by its label, in the languages that desktops mostly run in.
_PASTE = """paste einfügen coller collage pegar pegado incolla colar plakken klistra lim indsæt liitä wklej vložit
    prilepiť prilepi zalijepi beillesztés lipește lipire yapıştır enganxa вставить вставити поставяне επικόλληση tempel
    dán הדבק הדבקה لصق ألصق चिपकाएं"""
_COPY = """copy cut kopieren ausschneiden copier couper copiar cortar recortar copia taglia kopiëren knippen kopiera
    klipp kopier kopioi leikkaa kopiuj skopiuj wytnij kopírovat vyjmout másolás kivágás copiază kopyala kes копировать
    вырезать копіювати вирізати αντιγραφή αποκοπή salin העתק نسخ قص"""


def _pattern(words: str, unspaced: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(words.split())})(?![^\W_])|{unspaced}", re.IGNORECASE)


_PASTE_LABEL = _pattern(_PASTE, "粘贴|貼上|貼り付け|ペースト|붙여 ?넣기")
_COPY_LABEL = _pattern(_COPY, "复制|剪切|複製|剪下|コピー|切り取り|복사|잘라내기")
_MAY_PASTE_LABEL = re.compile(
    r"clipboard|yank|zwischenablage|presse-papier|portapapeles|appunti|área de transferência|klembord|schow[ek]"
    r"|буфер|剪贴板|剪貼簿|クリップボード|클립보드",
    re.IGNORECASE,
)
# With Ctrl or Cmd alone, and with Shift too, these mean the same in nearly every app.
_COMMON_KEYS, _COMMON_WITH_SHIFT = frozenset("abcfghilnopqrstuwxz"), frozenset("fgnostwz")
_COMMON_FUNCTION_KEYS = frozenset({"F1", "F2", "F3", "F4", "F5", "F6", "F10", "F11", "F12"})


def may_paste(label: str) -> bool:
    """Whether a button speaks of the clipboard, or does not say what it does."""
    return not label or bool(_MAY_PASTE_LABEL.search(label))


def says_paste(label: str) -> bool:
    return bool(_PASTE_LABEL.search(label))


def says_copy(label: str) -> bool:
    return bool(_COPY_LABEL.search(label))


def is_shortcut(chord: Chord) -> bool:
    """Whether it is more than a key that writes, or moves the caret."""
    key = chord.key or ""
    return bool(set(chord.modifiers) - {Modifier.SHIFT}) or bool(re.fullmatch(r"F\d+|XF86\w+", key))


def is_unfamiliar(chord: Chord) -> bool:
    """Whether it is a shortcut to which each app gives a meaning of its own, so that it might paste."""
    key, held = chord.key or "", set(chord.modifiers)
    if re.fullmatch(r"F\d+", key):
        return key not in _COMMON_FUNCTION_KEYS
    if key in ("Insert", "KP_Insert"):
        return not copies(chord)
    # Alt and a letter opens a menu. Keys that are no letters move, zoom and switch tabs.
    if not held & _COMMAND or not (len(key) == 1 and key.isalpha()):
        return False
    common = _COMMON_WITH_SHIFT if Modifier.SHIFT in held or key.isupper() else _COMMON_KEYS
    return not copies(chord) and (Modifier.ALT in held or key.lower() not in common)


def pastes_selection(chord: Chord) -> bool:
    """Whether it may paste the primary selection."""
    return chord.key in ("Insert", "KP_Insert") and {Modifier.CTRL, Modifier.SHIFT} <= set(chord.modifiers)


def pastes(chord: Chord, app: str = "") -> bool:
    key, held = chord.key or "", set(chord.modifiers)
    if key == "y" and held & {Modifier.CTRL, Modifier.ALT} and "emacs" in app.lower():
        return True
    by_insert = key in ("Insert", "KP_Insert") and Modifier.SHIFT in held
    return (key == "v" and bool(held & _COMMAND)) or by_insert or key in ("XF86Paste", "SunPaste", "Paste", "F18")


def copies(chord: Chord) -> bool:
    key, held = (chord.key or "").removeprefix("KP_"), set(chord.modifiers)
    is_cut = key == "Delete" and Modifier.SHIFT in held
    return (key in ("c", "x", "Insert") and bool(held & _COMMAND)) or is_cut or key in ("XF86Copy", "XF86Cut")
