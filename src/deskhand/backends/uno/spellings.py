"""Making the numbers of a CSV file show as the file spells them, since Calc saves what shows."""

import contextlib
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from deskhand.backends.uno.document import ENGLISH, Document
from deskhand.backends.uno.wire import Reference
from deskhand.model.delimited import ENDINGS, MAX_BYTES

_DIGITS = 15
_WITH_POINT = re.compile(r"([+-]?)([0-9]*|[0-9]{1,3}(?:,[0-9]{3})+)(?:(\.)([0-9]+))?")
_WITH_COMMA = re.compile(r"([+-]?)([0-9]*)(,)([0-9]+)")
_GERMAN = ("de", "DE", "")


def _file(address: str) -> Path:
    return Path(unquote(urlsplit(address).path, errors="surrogateescape"))


def delimited_text(address: str) -> str:
    """Empty unless a document's address is that of a CSV or TSV file."""
    file = _file(address)
    with contextlib.suppress(OSError):
        if address.startswith("file:") and file.suffix.lower() in ENDINGS and file.stat().st_size <= MAX_BYTES:
            content = file.read_bytes()
            with contextlib.suppress(UnicodeError):
                return content.decode("utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8")
            return content.decode("cp1252", "replace")
    return ""


def sheet_name(document: Document, names: list[str]) -> str:
    """The sheet that holds the file is named after it."""
    stem = _file(document.bridge.call(document.model, "getURL")).stem
    return stem if stem in names else names[0]


def _format(field: str) -> tuple[str, tuple[str, str, str]] | None:
    """It sets only the fewest digits, so that a number which is entered later is not rounded."""
    found = _WITH_POINT.fullmatch(field) or _WITH_COMMA.fullmatch(field)
    if not found or sum(map(str.isdigit, field.lstrip("+-0"))) > _DIGITS:
        return None
    sign, whole, mark, fraction = found.groups("")
    code = "#,##0" if "," in whole else "0" * len(whole) if whole.startswith("0") else "0" if whole else "#"
    code += (mark or ".") + ("0" * len(fraction)).ljust(_DIGITS - len(whole), "#")
    return f"+{code};-{code}" if sign == "+" else code, _GERMAN if mark == "," else ENGLISH


def restore(document: Document, fields: dict[Reference, str]) -> None:
    """A field that no format spells, such as 12E3 or a card's number, becomes text."""
    many, formats = document.bridge.many, {cell: _format(field) for cell, field in fields.items()}
    keys = {each: document.format_key(*each) for each in set(formats.values()) if each}
    with document.editing():
        many([(cell, "setPropertyValue", "NumberFormat", keys[each]) for cell, each in formats.items() if each])
        shown = many([(cell, "getString") for cell in fields])
        many([(cell, "setString", new) for (cell, new), now in zip(fields.items(), shown, strict=True) if now != new])
