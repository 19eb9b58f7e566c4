"""Cells in Calc and in Writer's tables. One app serves each test, as it takes longer to start than to use."""

import json
import os
import stat
from pathlib import Path

import psutil
import pytest

from tests.support.desk import until
from tests.support.documents import read_sheet, write_tables
from tests.support.forms import fresh, open_office, start_office
from tests.support.workbooks import Workbook, write_workbook

pytestmark = pytest.mark.slow

AWKWARD = [
    ["00123", "teh", "1/2", "=1+1", "'quoted", " padded ", "two\nlines", "Zoë 世界 🙂", "TRUE", "2024-02-29"],
    [0.1, -7, 1e-07, 123456789012345, None, True, "Part", "www.example.com", "a--b", '"said"'],
]
PARTS = [["Part", "Qty", "Each"], *([f"Part {row}", row, f"=12/(B{row}-3)"] for row in range(2, 1001))]


def given(desk, rows, **layout):
    file = write_workbook(fresh(desk, "calc") / "book.xlsx", rows, **layout)
    open_office(desk, file)
    desk("wait", "--element", 'cell "A1"', "--timeout", 60_000)
    return file


def sockets_of(pid, mark):
    return [Path(each.laddr) for each in psutil.Process(pid).net_connections("unix") if mark in each.laddr]


def test_a_block_is_exact_and_one_step_of_undo_in_an_app_that_the_person_started(desk, person):
    file, profile = write_workbook(fresh(desk, "calc") / "book.xlsx", [["Particle"] * 5] * 4), fresh(desk, "office")
    pid = start_office(desk, profile, file)["pid"]
    desk("wait", "--window", file.name, "--element", 'cell "A1"', "--timeout", 90_000)
    desk("clipboard-set", "the person's")
    at_work, before = person(), desk("read")["rows"]
    done = desk("write", json.dumps([*AWKWARD, ["short"]]), "--range", "A2", *desk.quietly)
    assert (done["effect"], done["range"], done["disturbed"]) == ("confirmed", "A2:J4", [])
    assert at_work.has_all_back() and desk.paste() == "the person's"
    desk("save")
    assert Workbook(file).rows[1:] == [*AWKWARD, ["short", *["Particle"] * 4, *[None] * 5]]
    desk("press", "ctrl+z")
    assert until(lambda: desk("read")["rows"] == before)
    desk("press", "ctrl+y")
    assert until(lambda: desk("read", "--range", "J2:J3")["rows"] == [["2024-02-29"], ['"said"']])
    (pipe,) = sockets_of(pid, "_deskhand-")
    assert stat.S_IMODE(pipe.stat().st_mode) == 0o600
    assert "pipe," not in (profile / "user/registrymodifications.xcu").read_text()


def test_set_value_is_as_exact(desk):
    file = given(desk, [["Pear", 1], [None, 2], [None, 3], [None, 6]])
    texts = ["P", "00123", "teh", "1/2", "12", "'12", "12.5%", "2024-02-29", "a\tb\nc"]
    for row, text in enumerate(texts, 2):
        assert desk("set-value", f'cell "A{row}"', text)["effect"] == "confirmed"
    assert desk("set-value", 'cell "B4"', "=sum(B1:B3)")["effect"] == "confirmed"
    assert desk("get", 'cell "B4"', "--property", "formula")["value"] == "=SUM(B1:B3)"
    assert desk("get", 'cell "B3"', "--property", "formula")["value"] is None
    assert "#N/A" in desk("set-value", 'cell "C1"', "=NA()")["note"]
    assert desk("set-value", 'cell "C2"', "=EOMONTH(A9,1)")["effect"] == "confirmed"
    assert desk("read", "--range", "A8:A9")["rows"] == [["12.5%"], ["2024-02-29"]]
    desk("type", 'cell "D1"', "half")
    assert "being edited" in desk.fails("ACTION_FAILED", "set-value", 'cell "D1"', "lost").message
    desk("press", "Return")
    desk("save")
    saved = Workbook(file)
    assert [row[0] for row in saved.rows[1:]] == ["P", "00123", "teh", "1/2", 12, "12", 0.125, 45351, "a\tb\nc"]
    assert (saved.formula("B4"), saved["D1"].lower()) == ("SUM(B1:B3)", "half")


def test_frozen_panes_hidden_rows_and_errors_read_as_one_sheet(desk):
    given(desk, PARTS, frozen="B2", hidden=range(5, 900), others={"Old": [["Part 999"]]})
    text = desk.text("snapshot")
    assert text.count(" table ") == 1 and "used A1:C1000" in text
    assert all(row in text for row in ("1 | Part | Qty | Each", '3 | Part 3 | 3 | "#DIV/0!"', "900 | Part 900"))
    assert desk.text("read", "--rows", "4-5", "--formulas").splitlines() == [
        "rows 4-5 of 1000, used A1:C1000",
        "# | A | B | C",
        '4 | Part 4 | 4 | "=12/(B4-3)"',
        '5 (hidden) | Part 5 | 5 | "=12/(B5-3)"',
    ]
    found = desk("find", "--name", "part 999")
    assert [(each["name"], each["value"]) for each in found["matches"]] == [("A999", "Part 999")]
    assert found["incomplete"] == ['other sheets have it too: Old!A1 "Part 999"']
    assert desk.text("find", "--value", "nowhere") == "no match\n"
    desk("click", found["matches"][0]["ref"])
    assert "1 | Part | Qty | Each" in (text := desk.text("snapshot")) and "999 | Part 999" in text
    assert "used A1:Z5000" in desk("write", "[[1]]", "--range", "Z5000")["changes"]
    assert desk("select", "table", "A2:C4000")["effect"] == "confirmed"
    assert desk("select", "table", "Old!A:B")["effect"] == "confirmed"
    assert desk("read")["rows"] == [["Part 999"]]


def test_a_write_keeps_merged_cells_and_undo_restores_number_formats(desk):
    file = given(desk, [["Title"], [1, 2, 3]], extra='<mergeCells><mergeCell ref="A1:B1"/></mergeCells>')
    desk("write", '[["New", null, "x"], ["=DATE(2024,1,2)", true]]', "--range", "A1", "--formulas")
    desk("save")
    assert Workbook(file).rows == [["New", None, "x"], [45293, True, 3]]
    assert Workbook(file).sheet.find(".//{*}mergeCell").get("ref") == "A1:B1"
    desk("press", "ctrl+z")
    assert until(lambda: desk("read")["rows"] == [["Title", "", ""], ["1", "2", "3"]])


def test_what_cannot_be_written_is_refused_and_changes_nothing(desk):
    given(desk, [["kept"]], extra='<sheetProtection sheet="1"/>', others={"Open": [["free"]]})
    assert "protected" in desk.fails("ACTION_FAILED", "write", "[[1]]", "--range", "A1").message
    assert '"Open"' in desk.fails("ELEMENT_NOT_FOUND", "write", "[[1]]", "--range", "Shut!A1").suggestion
    for words in (["[[1],[2]]", "--range", "Open!A1048576"], ["[[1,2,3]]", "--range", "Open!A1:B9"], ["[[1]]"]):
        desk.fails("INVALID_ARGS", "write", *words)
    assert (desk("read")["rows"], desk("read", "--range", "Open!A:C")["rows"]) == ([["kept"]], [["free", "", ""]])


def test_a_table_in_a_text(desk):
    file = write_tables(fresh(desk, "writer") / "text.fodt", {"Prices": [["Item", "Price"], ["Bolt", "?"]]})
    open_office(desk, file)
    desk("wait", "--element", 'cell "A1"', "--timeout", 60_000)
    assert "2 | Bolt | ?" in desk.text("snapshot")
    assert desk("get", 'cell "Bolt"', "--property", "title")["value"] == "A2"
    assert desk("write", '[["teh", 1.5], ["00123", "1/2"]]', "--range", "A3")["effect"] == "confirmed"
    assert desk("write", '[["x", "y"], ["z", 1], ["w", 2], ["v", 3]]', "--range", "A2")["effect"] == "confirmed"
    desk("press", "ctrl+z")
    assert until(lambda: desk("read", "table")["rows"][1:] == [["Bolt", "?"], ["teh", "1.5"], ["00123", "1/2"]])
    assert desk("set-value", 'cell "B2"', "(c) 007")["effect"] == "confirmed"
    assert "C2" in desk.fails("INVALID_ARGS", "write", '[["a", "b"]]', "--range", "B2").message
    assert desk("select", "table", "A1:B1")["effect"] == "confirmed"
    desk("press", "ctrl+b")
    assert until(lambda: desk("get", 'cell "B1"', "--property", "format")["value"]["weight"] == "bold")
    assert desk("get", 'cell "B2"', "--property", "format")["value"]["weight"] == "normal"
    styled = desk("get", 'text ~"Before"', "--property", "format")["value"]
    assert styled["size"] == 12
    assert [(run["text"], run["weight"]) for run in styled["runs"]] == [("Before ", "normal"), ("Prices", "bold")]
    desk("save")
    assert list(read_sheet(file).values()) == ["Item", "Price", "Bolt", "(c) 007", "teh", "1.5", "00123", "1/2"]


def test_keys_stand_in_where_the_api_cannot_be_reached(desk):
    file = write_workbook(fresh(desk, "calc") / "book.xlsx", [[row] for row in range(1, 16)], hidden=range(4, 8))
    pid = start_office(desk, fresh(desk, "office"), file)["pid"]
    os.unlink(*sockets_of(pid, "SingleOfficeIPC"))  # as in a sandbox, which has none
    desk("wait", "--window", file.name, "--element", 'cell "A1"', "--timeout", 60_000)
    assert "API" in desk.fails("ACTION_NOT_SUPPORTED", "write", "[[1]]", "--range", "A1").message
    assert desk("set-value", 'cell "B1"', "Word")["route"] != "accessibility"
    assert desk("select", "table", "A2:A10")["effect"] == "confirmed"
    desk("press", "Delete")
    desk("save")
    assert [row[0] for row in Workbook(file).rows] == [1, *[None] * 9, 11, 12, 13, 14, 15]
    assert "1 | 1 | Word" in desk.text("read")


def test_covered_values_are_not_read_and_a_date_joins_a_column_of_dates(desk):
    file = given(desk, [["Title", "stale"]], extra='<mergeCells><mergeCell ref="A1:B1"/></mergeCells>')
    assert desk("read", "--range", "A1:B1")["rows"] == [["Title", ""]]
    assert desk.text("find", "--value", "stale") == "no match\n"
    desk("set-value", 'cell "A2"', "2024-02-28")
    assert "B3 holds text" in desk("write", '[["2024-02-29", "2024-02-29"]]', "--range", "A3")["note"]
    desk("save")
    assert Workbook(file).rows[2] == [45351, "2024-02-29"]


def test_a_sheet_with_no_api_is_written_through_its_formula_bar(desk):
    file = write_workbook(fresh(desk, "sheets") / "book.xlsx", [["Particle"]], others={"Price List": [["old"]]})
    desk.launch("gnumeric", file)
    rows = [["Part", "00123", "12", 4.5, "=D2*2"], ["1/2", None, "Zoë", True]]
    assert desk("write", json.dumps(rows), "--range", "A2", "--formulas")["effect"] == "confirmed"
    assert desk("write", '[["=1+1"]]', "--range", "Price List!A1")["effect"] == "confirmed"
    desk.fails("ELEMENT_NOT_FOUND", "write", "[[1]]", "--range", "Shut!A1")
    assert "Two" in desk.fails("ACTION_FAILED", "write", '[["TWo"]]', "--range", "A1").message  # AutoCorrect
    desk("save")
    saved = Workbook(file)
    assert saved.rows[1:] == [["Part", "00123", "12", 4.5, 9], ["1/2", None, "Zoë", True, None]]
    assert Workbook(file, "Price List").rows == [["=1+1"]]
