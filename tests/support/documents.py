"""Documents for LibreOffice, in its flat XML formats, so that a test can write them and read them back."""

from xml.etree import ElementTree
from xml.sax.saxutils import escape

_PREFIX = "urn:oasis:names:tc:opendocument:xmlns:"
_SPACES = {name: f"{_PREFIX}{name}:1.0" for name in ("office", "table", "text")}
_OFFICE, _TABLE, _TEXT = (f"{{{space}}}" for space in _SPACES.values())


def _write(path, kind, body, styles=""):
    spaces = " ".join(f'xmlns:{name}="{space}"' for name, space in _SPACES.items())
    spaces += f' xmlns:style="{_PREFIX}style:1.0" xmlns:fo="{_PREFIX}xsl-fo-compatible:1.0"'
    path.write_text(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<office:document {spaces} office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"{styles}<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )
    return path


def _cell(value):
    kind = (
        'office:value-type="string"' if isinstance(value, str) else f'office:value-type="float" office:value="{value}"'
    )
    return f"<table:table-cell {kind}><text:p>{escape(str(value))}</text:p></table:table-cell>"


def write_sheet(path, rows):
    body = "".join(f"<table:table-row>{''.join(map(_cell, row))}</table:table-row>" for row in rows)
    return _write(path, "spreadsheet", f'<table:table table:name="Data">{body}</table:table>')


def write_text(path, paragraphs):
    return _write(path, "text", "".join(f"<text:p>{escape(paragraph)}</text:p>" for paragraph in paragraphs))


def write_tables(path, tables):
    """A text with each table, by name, after a paragraph in which that name is bold."""
    body = ""
    for name, rows in tables.items():
        body += f'<text:p>Before <text:span text:style-name="Bold">{name}</text:span></text:p>'
        body += f'<table:table table:name="{name}">' + "<table:table-column/>" * len(rows[0])
        body += "".join(f"<table:table-row>{''.join(map(_cell, row))}</table:table-row>" for row in rows)
        body += "</table:table>"
    style = '<style:style style:name="Bold" style:family="text"><style:text-properties fo:font-weight="bold"/>'
    return _write(
        path, "text", f"{body}<text:p>The end</text:p>", f"<office:styles>{style}</style:style></office:styles>"
    )


def read_sheet(path):
    """The text of each filled cell, by row and column from 0."""
    cells, number = {}, 0
    for row in ElementTree.parse(path).iter(f"{_TABLE}table-row"):
        column = 0
        for cell in row:
            repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if text := "".join(part for paragraph in cell.iter(f"{_TEXT}p") for part in paragraph.itertext()):
                cells |= {(number, column + extra): text for extra in range(repeats)}
            column += repeats
        number += int(row.get(f"{_TABLE}number-rows-repeated", 1))
    return cells


def read_text(path):
    return ["".join(each.itertext()) for each in ElementTree.parse(path).find(f"{_OFFICE}body").iter(f"{_TEXT}p")]
