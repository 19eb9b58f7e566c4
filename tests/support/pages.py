"""Writing measured tables into the docs."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def replace_table(page, start, lines):
    """Put lines in the place of the table whose first row starts so."""
    text = (DOCS / page).read_text()
    table = re.search(rf"^{re.escape(start)}.*\n(\|.*\n)*", text, re.MULTILINE)
    (DOCS / page).write_text(text[: table.start()] + "\n".join(lines) + "\n" + text[table.end() :])


def replace_row(page, start, line):
    text = (DOCS / page).read_text()
    row = re.search(rf"^{re.escape(start)}.*", text, re.MULTILINE)
    (DOCS / page).write_text(text[: row.start()] + line + text[row.end() :])
