"""Letters, presentations and PDF files: small writers for a test's input, and readers for what an app has saved."""

import subprocess
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape

_OOXML = "http://schemas.openxmlformats.org"
_WORD = f"{_OOXML}/wordprocessingml/2006/main"
_W, _A, _P = f"{{{_WORD}}}", f"{{{_OOXML}/drawingml/2006/main}}", f"{{{_OOXML}/presentationml/2006/main}}"


def write_docx(path, blocks):
    """A block is a paragraph's text, or a table as a list of rows. A cell that is None is merged with the one above."""

    def paragraph(text):
        return f'<w:p><w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r></w:p>'

    def cell(text, under):
        merge = "continue" if text is None else "restart" if under is None else ""
        layout = f'<w:tcPr><w:vMerge w:val="{merge}"/></w:tcPr>' * bool(merge)
        return f"<w:tc>{layout}{paragraph(text or '')}</w:tc>"

    def table(rows):
        grid = '<w:gridCol w:w="2400"/>' * len(rows[0])
        below = [*rows[1:], [""] * len(rows[-1])]
        lines = ("".join(map(cell, row, under + [""] * len(row))) for row, under in zip(rows, below, strict=True))
        return f"<w:tbl><w:tblGrid>{grid}</w:tblGrid>{''.join(f'<w:tr>{line}</w:tr>' for line in lines)}</w:tbl>"

    body = "".join(paragraph(block) if isinstance(block, str) else table(block) for block in blocks)
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{_OOXML}/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/word/document.xml" ContentType="{main}"/></Types>',
        )
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{_OOXML}/package/2006/relationships"><Relationship Id="rId1" '
            f'Type="{_OOXML}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
            "</Relationships>",
        )
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>')
    return path


class Paragraph(NamedTuple):
    text: str
    style: str
    # The text of its bold runs.
    bold: str


def _part(path, name):
    with zipfile.ZipFile(path) as archive:
        return ElementTree.fromstring(archive.read(name))


def _words(element):
    return "".join(each.text or "" for each in element.iter(f"{_W}t"))


def read_docx(path):
    """Every paragraph, those in tables too."""

    def is_bold(run):
        mark = run.find(f"{_W}rPr/{_W}b")
        return mark is not None and mark.get(f"{_W}val") not in ("false", "0")

    def paragraph(element):
        style = element.find(f"{_W}pPr/{_W}pStyle")
        bold = "".join(_words(run) for run in element.iter(f"{_W}r") if is_bold(run))
        return Paragraph(_words(element), "" if style is None else style.get(f"{_W}val"), bold)

    return [paragraph(each) for each in _part(path, "word/document.xml").iter(f"{_W}p")]


def read_docx_tables(path):
    tables = _part(path, "word/document.xml").iter(f"{_W}tbl")
    return [[[_words(cell) for cell in row.iter(f"{_W}tc")] for row in table.iter(f"{_W}tr")] for table in tables]


def read_docx_comments(path):
    """The paragraphs of each."""
    return [[_words(line) for line in each.iter(f"{_W}p")] for each in _part(path, "word/comments.xml")]


class Slide(NamedTuple):
    title: str
    points: tuple[str, ...] = ()
    notes: str = ""


def write_slides(path, slides):
    """In LibreOffice's flat XML format."""

    def frame(kind, top, height, lines):
        text = "".join(f"<text:p>{escape(line)}</text:p>" for line in lines)
        place = f'svg:x="2cm" svg:y="{top}cm" svg:width="17cm" svg:height="{height}cm"'
        style = f'presentation:style-name="Default-{kind}" presentation:class="{kind}"'
        return f"<draw:frame {style} {place}><draw:text-box>{text}</draw:text-box></draw:frame>"

    pages = "".join(
        f'<draw:page draw:master-page-name="Default">{frame("title", 1, 3, [title])}'
        f"{frame('outline', 5, 9, points) if points else ''}"
        f"<presentation:notes>{frame('notes', 14, 9, [notes])}</presentation:notes></draw:page>"
        for title, points, notes in slides
    )
    names = {"office": "office", "text": "text", "draw": "drawing", "presentation": "presentation"}
    names["svg"] = "svg-compatible"
    spaces = " ".join(
        f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for short, name in names.items()
    )
    path.write_text(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<office:document {spaces} office:version="1.3" '
        'office:mimetype="application/vnd.oasis.opendocument.presentation">'
        f"<office:body><office:presentation>{pages}</office:presentation></office:body></office:document>"
    )
    return path


def read_pptx(path):
    def lines(name):
        shapes = (each for each in _part(path, name).iter(f"{_P}sp"))
        found = ("".join(t.text or "" for t in line.iter(f"{_A}t")) for each in shapes for line in each.iter(f"{_A}p"))
        return list(filter(None, found))

    slides = []
    for number in range(1, len(_part(path, "ppt/presentation.xml").find(f"{_P}sldIdLst")) + 1):
        title, *points = lines(f"ppt/slides/slide{number}.xml") or [""]
        links = [each.get("Target") for each in _part(path, f"ppt/slides/_rels/slide{number}.xml.rels")]
        notes = [line for link in links if "notesSlide" in link for line in lines(link.replace("..", "ppt"))]
        slides.append(Slide(title, tuple(points), "\n".join(notes)))
    return slides


def write_pdf(path, pages, fields=()):
    """A page is a list of lines. A field is its page from 0, its name and its value."""
    first_field = 4 + 2 * len(pages)
    refs = [f"{first_field + index} 0 R" for index in range(len(fields))]
    form = f"/AcroForm << /Fields [{' '.join(refs)}] /DA (/F 12 Tf 0 g) /DR << /Font << /F 3 0 R >> >> >>"
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {form if fields else ''} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for index, lines in enumerate(pages):
        own = " ".join(ref for ref, field in zip(refs, fields, strict=True) if field[0] == index)
        drawn = "BT /F 14 Tf 20 TL 72 720 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {5 + 2 * index} 0 R "
            f"/Resources << /Font << /F 3 0 R >> >> /Annots [{own}] >>",
            f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream",
        ]
    for index, (page, name, value) in enumerate(fields):
        top = 640 - 40 * index
        objects.append(
            f"<< /Type /Annot /Subtype /Widget /FT /Tx /T ({name}) /TU ({name}) /V ({value}) /F 4 "
            f"/P {4 + 2 * page} 0 R /Rect [72 {top - 24} 320 {top}] /DA (/F 12 Tf 0 g) /MK << /BC [0] >> >>"
        )
    text, offsets = "%PDF-1.4\n", []
    for number, each in enumerate(objects, 1):
        offsets.append(len(text))
        text += f"{number} 0 obj\n{each}\nendobj\n"
    size, table = len(objects) + 1, "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    ending = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    path.write_text(f"{text}xref\n0 {size}\n0000000000 65535 f \n{table}{ending}")
    return path


def read_pdf(path):
    """The words of each page, as Poppler reads them."""
    text = subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]
