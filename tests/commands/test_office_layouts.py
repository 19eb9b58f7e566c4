"""Merged cells, filters, dialogs in the way, CSV files and a second launch, in LibreOffice."""

import pytest

from tests.support.desk import until
from tests.support.forms import fresh, office_command, open_office
from tests.support.papers import read_docx_tables, write_docx
from tests.support.workbooks import Workbook, write_workbook

pytestmark = pytest.mark.slow

ODF = "urn:oasis:names:tc:opendocument:xmlns"


def given(desk, rows, **layout):
    file = write_workbook(fresh(desk, "calc") / "book.xlsx", rows, **layout)
    open_office(desk, file)
    desk("wait", "--element", 'cell "A1"', "--timeout", 60_000)
    return file


def test_a_value_for_a_covered_cell_is_refused(desk):
    merges = '<mergeCells><mergeCell ref="A1:C1"/><mergeCell ref="B3:C4"/></mergeCells>'
    file = given(desk, [["Title"], [1, 2, 3], [4, "Box"], [5]], extra=merges)
    for rows, corner, merged in (
        ('[["a", "b", "c"], [7, 8, 9]]', "A1", "A1:C1"),
        ("[[0]]", "C4", "B3:C4"),
        ("[[7, 8, null, 9]]", "A4", "B3:C4"),
        ("[[7], [8]]", "C2", "B3:C4"),
    ):
        assert merged in desk.fails("ACTION_FAILED", "write", rows, "--range", corner).message
    assert desk("write", '[["New", null, "x"], ["", null, "y"]]', "--range", "B3")["effect"] == "confirmed"
    desk("save")
    assert Workbook(file).rows == [
        ["Title", None, None, None],
        [1, 2, 3, None],
        [4, "New", None, "x"],
        [5, None, None, "y"],
    ]
    assert desk.text("read", "--range", "A1:D8").startswith("rows 1-4 of 4,")
    assert desk.text("read", "--range", "A7:D8").startswith("nothing lies below row 4,")


def test_a_range_with_filtered_rows_is_selected(desk):
    file, cell = fresh(desk, "calc") / "book.fods", '<t:table-cell office:value-type="float" office:value="{}"/>'
    rows = "".join(
        f'<t:table-row t:visibility="{"filter" if row in (3, 5) else "visible"}">{cell.format(row) * 2}</t:table-row>'
        for row in range(1, 7)
    )
    file.write_text(
        f'<?xml version="1.0"?><office:document xmlns:office="{ODF}:office:1.0" xmlns:t="{ODF}:table:1.0" '
        'office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body>'
        f'<office:spreadsheet><t:table t:name="Data">{rows}</t:table></office:spreadsheet>'
        "</office:body></office:document>"
    )
    open_office(desk, file)
    desk("wait", "--element", 'cell "A1"', "--timeout", 60_000)
    for block in ("A2:B3", "A3:A6", "B:B", "B2:B4"):
        assert desk("select", "table", block)["effect"] == "confirmed"
    desk("press", "Delete")
    desk("save", saved := file.with_suffix(".xlsx"))
    assert [row[1] for row in Workbook(saved).rows] == [1, None, 3, None, 5, 6]


def test_cells_are_reached_behind_a_tip_and_a_modal_dialog_is_named(desk):
    file = given(desk, [["old"]])
    desk("menu", "Help > Show Tip of the Day")
    desk("wait", "--window", "Tip of the Day")
    for words in (["--range", "A1:A1"], ["--range", "A:A"], ["--range", "Data!A1"], ["--formulas"]):
        desk("snapshot", "--window", "Tip of the Day")
        assert desk("read", *words)["rows"] == [["old"]]
    desk("snapshot", "--window", "Tip of the Day")
    assert desk("write", '[["new"]]', "--range", "A1")["effect"] == "confirmed"
    desk("click", "OK", "--window", "Tip of the Day")
    desk("menu", "Sheet > Rename Sheet", "--window", file.name)
    desk("wait", "--window", "Rename Sheet")
    assert "Rename Sheet" in desk.fails("ACTION_FAILED", "write", '[["lost"]]', "--range", "A1").message
    assert "Rename Sheet" in desk.fails("ACTION_FAILED", "read", "--range", "A1").message
    desk("click", "Cancel", "--window", "Rename Sheet")
    desk("save", "--window", file.name)
    assert Workbook(file).rows == [["new"]]


def test_one_of_several_sheets_is_saved_as_csv(desk):
    file = given(desk, [["a", 1]], others={"More": [["b"]]}).with_suffix(".csv")
    done = desk("save", file)
    assert (done["effect"], file.read_text()) == ("confirmed", "a,1\n")
    assert "one sheet" in done["note"]
    assert not [each for each in desk("list-windows")["windows"] if each["modal"]]


def test_a_csv_file_keeps_the_spelling_of_its_numbers(desk):
    file = fresh(desk, "calc") / "codes.csv"
    text = "Code,Qty,Price,Phone\n00123,4,12.50,+4930123\n123,5,7.00,4111111111111111123\n"
    file.write_text(text)
    open_office(desk, file)
    desk("click", "OK", "--window", "Text Import", "--timeout", 60_000)
    until(lambda: any(each["title"].startswith(file.name) for each in desk("list-windows")["windows"]), 60)
    desk("write", "[[9]]", "--range", "B2", "--window", file.name)
    assert desk("read")["rows"][1] == ["00123", "9", "12.50", "+4930123"]
    assert "rewritten" not in desk("save")["note"]
    text = text.replace(",4,", ",9,")
    assert file.read_text() == text
    desk("write", '[[1.234], ["=C2+C3"]]', "--range", "C3", "--formulas")
    desk("save")
    assert file.read_text() == text.replace("7.00", "1.234") + ",,13.734,\n"


def test_a_row_keeps_its_columns_under_a_merged_cell(desk):
    rows = [["a", "b", "c"], [None, "d", "e"], ["f", None, "g"]]
    file = write_docx(fresh(desk, "writer") / "text.docx", ["Before", rows, "After"])
    open_office(desk, file)
    desk("wait", "--element", 'cell "A1"', "--timeout", 60_000)
    assert desk("read")["text"].splitlines() == ["Before", "a | b | c", " | d | e", "f |  | g", "After"]
    assert "A2" in desk.fails("INVALID_ARGS", "write", '[["lost"]]', "--range", "A2").message
    assert desk("write", '[[null, "x", "y"]]', "--range", "A2")["effect"] == "confirmed"
    desk("save")
    assert read_docx_tables(file)[0][1] == ["", "x", "y"]


def test_launch_finds_the_window_in_which_the_running_app_opens_a_file(desk):
    folder, (program, *flags) = fresh(desk, "calc"), office_command(fresh(desk, "office"))
    desk.launch(program, *flags)
    # The first takes the Start Center's window. The last is handed over by a program of another name.
    for name, starter in (("one", program), ("two", program), ("three", "localc")):
        file = write_workbook(folder / f"{name}.xlsx", [[name]])
        assert file.name in desk.launch(starter, *flags, file)["window"]["title"]
        assert desk("read")["rows"] == [[name]]
    assert "two.xlsx" in desk.launch("localc", *flags, folder / "two.xlsx")["window"]["title"]
    (folder / "four.csv").write_text("a,b\n")
    assert "Text Import" in desk.launch("localc", *flags, folder / "four.csv")["window"]["title"]
