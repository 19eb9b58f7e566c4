"""File managers and a PDF viewer, whose trees mislead. The files say what happened."""

import re

import pytest

from tests.support.desk import until
from tests.support.forms import fresh

pytestmark = pytest.mark.slow
FILES = 2999


def pdf_with_a_field():
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [4 0 R] /DA (/Helv 12 Tf 0 g) >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] /Annots [4 0 R] >>",
        "<< /Type /Annot /Subtype /Widget /FT /Tx /T (Name) /TU (Name) /Rect [50 150 250 170] /P 3 0 R /F 4 >>",
    ]
    text, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{text}{table}trailer\n<< /Size 5 /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"


@pytest.mark.parametrize("view", ["grid", "list"])
def test_a_long_folder_lists_what_shows_and_that_file_goes(desk, view):
    folder = fresh(desk, "files")
    for number in range(FILES):
        (folder / f"file{number:04}").write_text("x" * (number * 1231 % FILES + 1))
    desk.launch("nautilus", folder)
    desk("wait", "--element", "file0000", "--timeout", 60_000)
    desk("press", "ctrl+1" if view == "list" else "ctrl+2")
    if view == "list":
        desk("click", "Size", "--timeout", 30_000)
    assert until(lambda: desk("read", "table", "--rows", "1-3")["total"] == FILES, 30)
    for notches in (100, 100, 3):
        desk("scroll", "table", "--amount", notches)
    snapshot = desk.text("snapshot")
    assert "at least" in snapshot
    names = re.findall(r"file\d{4}", snapshot)
    for name in (names[4], names[6]):
        desk("click", name)
        desk("press", "Delete")
        assert until(lambda name=name: not (folder / name).exists())
    assert len(list(folder.iterdir())) == FILES - 2


def test_a_wide_row_is_hit_on_its_name(desk):
    folder = fresh(desk, "files")
    (folder / "Archive").mkdir()
    (folder / "y").mkdir()
    for name in ("a.txt", "b.txt", "x", "z"):
        (folder / name).write_text(name)
    desk.launch("dolphin", folder)
    desk("press", "ctrl+3")
    desk("wait", "--element", "a.txt", "--timeout", 60_000)
    desk("drag", "b.txt", "Archive", "--modifiers", "shift", "--tier", "foreground")
    assert until((folder / "Archive/b.txt").exists)
    desk("drag", "x", "y")
    desk("click", 'menuitem ~"Move Here"')
    assert until((folder / "y/x").exists)
    for name in ("a.txt", "z"):
        desk("menu", "--context", name, "Move to Trash")
        assert until(lambda name=name: not (folder / name).exists())


def test_keys_reach_a_field_that_only_claims_the_focus(desk):
    folder = fresh(desk, "pdf")
    (folder / "form.pdf").write_text(pdf_with_a_field())
    desk.launch("evince", folder / "form.pdf")
    desk("set-value", "document > textfield", "Nathalie", "--timeout", 30_000)
    desk("press", "ctrl+s")
    desk("choose-file", folder / "filled.pdf")
    typed = ["Nathalie".encode(encoding) for encoding in ("ascii", "utf-16-be")]
    assert until((folder / "filled.pdf").exists)
    assert until(lambda: any(each in (folder / "filled.pdf").read_bytes() for each in typed))
