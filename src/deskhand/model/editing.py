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


def says_paste(label: str) -> bool:
    return bool(_PASTE_LABEL.search(label))


def says_copy(label: str) -> bool:
    return bool(_COPY_LABEL.search(label))


def is_shortcut(chord: Chord) -> bool:
    """Whether it is more than a key that writes, or moves the caret."""
    key = chord.key or ""
    return bool(set(chord.modifiers) - {Modifier.SHIFT}) or bool(re.fullmatch(r"F\d+|XF86\w+", key))


def pastes(chord: Chord) -> bool:
    key, held = chord.key or "", set(chord.modifiers)
    by_insert = key in ("Insert", "KP_Insert") and Modifier.SHIFT in held
    return (key == "v" and bool(held & _COMMAND)) or by_insert or key in ("XF86Paste", "SunPaste", "Paste", "F18")


def copies(chord: Chord) -> bool:
    key, held = (chord.key or "").removeprefix("KP_"), set(chord.modifiers)
    is_cut = key == "Delete" and Modifier.SHIFT in held
    return (key in ("c", "x", "Insert") and bool(held & _COMMAND)) or is_cut or key in ("XF86Copy", "XF86Cut")
