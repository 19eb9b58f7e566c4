"""Whole jobs in Calc, judged by the saved file."""

import csv

import pytest

from tests.support.forms import fresh
from tests.support.workbooks import Workbook, write_workbook

pytestmark = pytest.mark.slow

HEADER = ["Region", "Item", "Qty", "Price"]
SALES = [
    ["North", "Bolt", 30, 0.25],
    ["South", "Nut", 10, 0.1],
    ["North", "Washer", 50, 0.05],
    ["East", "Screw", 20, 0.3],
    ["South", "Rivet", 40, 0.15],
]
APP = 'app = desktop.app(window="book.xlsx")\n'


@pytest.fixture
def book(agent, desk):
    def given(rows=(HEADER, *SALES), **layout):
        file = write_workbook(fresh(desk, "calc") / "book.xlsx", rows, **layout)
        agent.given(file)
        return file

    return given


def test_fill_a_sheet_with_codes_that_autocorrect_would_spoil(agent, book):
    file, rows = book([]), [[f"{number:05}", "teh", "1/2", number, number / 8] for number in range(1, 31)]
    agent(
        "write", "--window", file.name, "--range", "A1", stdin="".join("\t".join(map(str, row)) + "\n" for row in rows)
    )
    agent("save")
    assert Workbook(file).rows == rows


def test_add_a_column_of_formulas_and_a_total(agent, book):
    file = book()
    assert "6 | South | Rivet | 40 | 0.15" in agent("read", "--window", file.name)
    agent.run(f"""{APP}
app.write([["Total"], *[[f"=C{{n}}*D{{n}}"] for n in range(2, 7)], ["=ROUND(SUM(E2:E6),1)"]], range="E1", formulas=True)
app.save()""")
    saved = Workbook(file)
    assert (saved.formula("E2"), saved.formula("E7"), saved["E7"]) == ("C2*D2", "ROUND(SUM(E2:E6),1)", 23)


def test_look_prices_up_on_another_sheet(agent, book):
    file = book([["Item", "Price"], ["Nut"], ["Bolt"]], others={"Price List": [["Bolt", 4], ["Nut", 7]]})
    assert "2 | Nut | 7" in agent("read", "--window", file.name, "--range", "Price List!A:B")
    agent.run(f"""{APP}
app.write([[f"=VLOOKUP(A{{n}},'Price List'!A:B,2,FALSE)"] for n in (2, 3)], range="B2", formulas=True)
app.save()""")
    assert Workbook(file).rows == [["Item", "Price"], ["Nut", 7], ["Bolt", 4]]


def test_find_the_formula_that_fails_and_mend_it(agent, book):
    file = book([[100, 0 if number == 700 else 4, f"=A{number}/B{number}"] for number in range(1, 1001)])
    assert 'cell "C700" value="#DIV/0!"' in agent("find", "--window", file.name, "--value", "#DIV")
    assert "=A700/B700" in agent("get", 'cell "C700"', "--property", "formula")
    agent.run(f"""{APP}app.set_value('cell "C700"', "=IFERROR(A700/B700,0)")\napp.save()""")
    saved = Workbook(file)
    assert (saved.formula("C700"), saved["C700"], saved["C701"]) == ("IFERROR(A700/B700,0)", 0, 25)


def test_change_a_far_row_under_frozen_headings(agent, book):
    file = book([["Part", "Stock"], *([f"Part {number}", number] for number in range(1, 3000))], frozen="B2")
    agent.run(f"""{APP}
(cell,) = app.find_all('cell "Part 2718"')
app.set_value(f'cell "B{{cell.name[1:]}}"', 0)
app.save()""")
    assert [row for row in Workbook(file).rows if not row[1]] == [["Part 2718", 0]]


def test_clear_a_range_that_has_hidden_rows(agent, book):
    file = book([[f"Row {number}", number] for number in range(1, 21)], hidden=range(4, 8))
    agent.run(f"""{APP}app.select("table", "A2:A10")\napp.press("Delete")\napp.save()""")
    assert [number for name, number in Workbook(file).rows if name is None] == list(range(2, 11))


def test_sort_by_a_column_downwards(agent, book):
    file = book()
    assert 'radiobutton "Descending"' in agent.run(f"""{APP}app.select("table", "A1:D6")\napp.menu("Data > Sort")""")
    agent.run("""
app.select('group "Sort Key 1" > combobox', "Qty")
app.check('group "Sort Key 1" > radiobutton "Descending"')
app.click("OK")
app.save()""")
    assert Workbook(file).rows == [HEADER, *sorted(SALES, key=lambda row: -row[2])]


def test_filter_by_a_value(agent, book):
    file = book()
    dialog = agent.run(f"""{APP}app.select("table", "A1:D6")\napp.menu("Data > More Filters > Standard Filter")""")
    field = 'combobox "Value" #1' if 'combobox "Value"' in dialog else "textfield #1"  # by the app's version
    reply = agent.run(f"""
app.select("combobox #1", "Region")
app.set_value({field!r}, "North")
app.click("OK")
app.read()
app.save()""")
    assert "3 (hidden) | South" in reply
    assert Workbook(file).hidden_rows == [3, 5, 6]


def test_make_a_pie_chart(agent, book):
    file = book()
    agent.run(f"""{APP}app.select("table", "B1:C6")\napp.menu("Insert > Chart")""")
    agent.run("""
app.click('cell "Pie"')
app.click("Finish")
app.press("Escape Escape")
app.save()""")
    chart = Workbook(file).xml("xl/charts/chart1.xml")
    assert chart.findtext(".//{*}pieChart//{*}val//{*}f") == "Data!$C$2:$C$6"


def test_sum_by_region_in_a_pivot_table(agent, book):
    file = book()
    agent.run(f"""{APP}app.select("table", "A1:D6")\napp.menu("Insert > Pivot Table")\napp.click("OK")""")
    agent.run("""
app.drag('cell "Region"', 'table "Row Fields"')
app.drag('cell "Qty"', 'table "Data Fields"')
app.click("OK")
app.save()""")
    assert "xl/pivotTables/pivotTable1.xml" in Workbook(file).parts
    (name,) = set(Workbook(file).names) - {"Data"}
    assert Workbook(file, name).rows[1:4] == [["East", 20], ["North", 80], ["South", 50]]


def test_style_the_heading_and_the_prices(agent, book):
    file = book()
    agent.run(f"""{APP}
app.select("table", "A1:D1")
app.menu("Format > Text > Bold")
app.select("table", "D2:D6")
app.menu("Format > Number Format > Percent")
app.select("table", "C4")
app.menu("Styles > Good")
assert app.get('cell "B1"', "format", emit=False)["weight"] == "bold"
assert app.get('cell "D6"', "format", emit=False)["number_format"] == "0.00%"
assert app.get('cell "C4"', "format", emit=False)["style"] == "Good"
app.save()""")
    saved = Workbook(file)
    assert [saved.format(name)["bold"] for name in ("A1", "D1", "A2")] == [True, True, False]
    assert (saved.format("D6")["number"], saved.format("C4")["fill"]) == ("0.00%", "CCFFCC")


def test_insert_a_row_into_a_sum(agent, book):
    file = book([HEADER, *SALES, ["All", None, "=SUM(C2:C6)"]])
    agent("read", "--window", file.name, "--formulas")
    agent.run(f"""{APP}
app.select("table", "4:4")
app.menu("Sheet > Insert Rows > Rows Above")
app.write([["West", "Pin", 5, 0.02]], range="A4")
app.save()""")
    saved = Workbook(file)
    assert (saved.rows[3], saved.formula("C8"), saved["C8"]) == (["West", "Pin", 5, 0.02], "SUM(C2:C7)", 155)


def test_summarize_on_a_new_sheet(agent, book):
    file = book()
    agent.run(f"""{APP}
regions = sorted({{row[0] for row in app.read(emit=False)[1:]}})
app.menu("Sheet > Insert Sheet at End")
app.set_value("textfield", "Summary")
app.click("OK")
app.write([[name, f'=SUMIF(Data!A:A,"{{name}}",Data!C:C)'] for name in regions], range="Summary!A1", formulas=True)
app.save()""")
    assert Workbook(file, "Summary").rows == [["East", 20], ["North", 80], ["South", 50]]


def test_export_as_csv_and_pdf(agent, book):
    file = book()
    table, paper = file.with_suffix(".csv"), file.with_suffix(".pdf")
    agent("save", "--window", file.name, paper)
    agent("save", table)
    assert paper.read_bytes().startswith(b"%PDF")
    assert list(csv.reader(table.read_text().splitlines())) == [list(map(str, row)) for row in (HEADER, *SALES)]


def test_rename_the_sheet_and_widen_a_column_in_another_unit(agent, book):
    file = book()
    agent.run(f"""{APP}
app.menu("Sheet > Rename Sheet")
app.set_value("textfield", "Q1")
app.click("OK")
app.write([["Area"]], range="A1")
app.menu("Format > Columns > Width")
assert app.set_value("incrementor", "144 pt")["effect"] == "confirmed"
app.click("OK")
app.save()""")
    saved = Workbook(file)
    assert (saved.names, saved["A1"]) == (["Q1"], "Area")
    assert 20 < float(saved.sheet.find(".//{*}col").get("width")) < 30


def test_comment_on_two_cells(agent, book):
    file = book()
    agent.run(f"""{APP}
app.select("table", "B2")
app.menu("Insert > Comment")
app.type("teh 1/2 ")
app.type("(c)\\nAsk teh buyer.")
app.press("Escape")
app.select("table", "C4")
app.menu("Insert > Comment")
app.type("teh last one")
app.save()""")
    comments = Workbook(file).xml("xl/comments1.xml").iterfind(".//{*}comment")
    said = {each.get("ref"): "".join(each.itertext()) for each in comments}
    assert said == {"B2": "teh 1/2 (c)\nAsk teh buyer.", "C4": "teh last one"}
    assert Workbook(file).rows == [HEADER, *SALES]
