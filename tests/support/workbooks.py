"""Writing and reading xlsx files, so that the saved file can judge what was done to a sheet."""

import re
import zipfile
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from deskhand.model.cells import address, parse_address

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def _cell(name, value):
    if isinstance(value, str) and value.startswith("="):
        return f'<c r="{name}"><f>{escape(value[1:])}</f></c>'
    if isinstance(value, str):
        return f'<c r="{name}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return "" if value is None else f'<c r="{name}"><v>{value}</v></c>'


def _sheet(rows, hidden=(), frozen=None, extra=""):
    pane = ""
    if frozen:
        down, across = parse_address(frozen)
        pane = f'<pane xSplit="{across}" ySplit="{down}" topLeftCell="{frozen}" state="frozen"/>'
    data = "".join(
        f'<row r="{number + 1}" hidden="{int(number + 1 in hidden)}">'
        + "".join(_cell(address(number, column), value) for column, value in enumerate(row))
        + "</row>"
        for number, row in enumerate(rows)
    )
    views = f'<sheetViews><sheetView workbookViewId="0">{pane}</sheetView></sheetViews>'
    return f'<worksheet xmlns="{_MAIN}">{views}<sheetData>{data}</sheetData>{extra}</worksheet>'


def _relations(kind, targets):
    links = "".join(f'<Relationship Id="r{n}" Type="{_RELATIONS}/{kind}" Target="{to}"/>' for n, to in targets)
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def write_workbook(path, rows, *, others=None, **layout):
    """A sheet named Data, and `others` by name. `hidden` rows count from 1; `frozen` is the first cell to scroll."""
    sheets = {"Data": _sheet(rows, **layout)} | {name: _sheet(each) for name, each in (others or {}).items()}
    parts = {number: f"worksheets/sheet{number}.xml" for number in range(1, len(sheets) + 1)}
    kinds = {"workbook.xml": "sheet.main"} | dict.fromkeys(parts.values(), "worksheet")
    types = "".join(f'<Override PartName="/xl/{to}" ContentType="{_TYPES}.{kind}+xml"/>' for to, kind in kinds.items())
    types += '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1))
    book = f"<bookViews><workbookView/></bookViews><sheets>{listed}</sheets>"
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("[Content_Types].xml", f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{types}</Types>')
        file.writestr("_rels/.rels", _relations("officeDocument", [(1, "xl/workbook.xml")]))
        file.writestr("xl/workbook.xml", f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">{book}</workbook>')
        file.writestr("xl/_rels/workbook.xml.rels", _relations("worksheet", parts.items()))
        for part, sheet in zip(parts.values(), sheets.values(), strict=True):
            file.writestr(f"xl/{part}", sheet)
    return path


class Workbook:
    """One sheet of a file that an app has saved, by its name or else the first."""

    def __init__(self, path, name=None):
        with zipfile.ZipFile(path) as file:
            self.parts = {part: file.read(part) for part in file.namelist()}
        self.names = [sheet.get("name") for sheet in self.xml("xl/workbook.xml").iterfind(".//{*}sheet")]
        self.sheet = self.xml(f"xl/worksheets/sheet{self.names.index(name) + 1 if name else 1}.xml")
        strings = self.xml("xl/sharedStrings.xml")
        self._strings = ["".join(part.text or "" for part in each.iterfind(".//{*}t")) for each in strings]
        self._cells = {cell.get("r"): cell for cell in self.sheet.iterfind(".//{*}c")}

    def xml(self, part):
        return ElementTree.fromstring(self.parts.get(part, "<none/>"))

    def __getitem__(self, name):
        """A cell's text, number or truth, or the result of its formula. None if it is empty."""
        cell = self._cells.get(name)
        if cell is not None and cell.get("t") == "inlineStr":
            return cell.findtext(".//{*}t")
        if cell is None or (value := cell.findtext("{*}v")) is None:
            return None
        kind = cell.get("t", "n")
        if kind == "s":
            return self._strings[int(value)]
        return float(value) if kind == "n" else value == "1" if kind == "b" else value

    @property
    def rows(self):
        """From A1 to the last filled row and column."""
        filled = [parse_address(name) for name in self._cells if self[name] is not None]
        height, width = (max((place[axis] + 1 for place in filled), default=0) for axis in (0, 1))
        return [[self[address(row, column)] for column in range(width)] for row in range(height)]

    @property
    def hidden_rows(self):
        return [int(row.get("r")) for row in self.sheet.iterfind(".//{*}row") if row.get("hidden") in ("1", "true")]

    def formula(self, name):
        return self._cells[name].findtext("{*}f")

    def format(self, name):
        """Whether a cell is bold, its fill colour and its number format."""
        styles = self.xml("xl/styles.xml")
        style = styles.find("{*}cellXfs")[int(self._cells[name].get("s", 0))]
        codes = {each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind(".//{*}numFmt")}
        fill = styles.find("{*}fills")[int(style.get("fillId"))].find(".//{*}fgColor")
        return {
            "bold": styles.find("{*}fonts")[int(style.get("fontId"))].find("{*}b") is not None,
            "fill": None if fill is None else fill.get("rgb")[2:],
            "number": re.sub(r"\\", "", codes.get(style.get("numFmtId"), "")),
        }
