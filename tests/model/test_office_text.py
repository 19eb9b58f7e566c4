"""The spellings of a CSV file, and the rows of a PDF page."""

from deskhand.model import Rect
from deskhand.model.delimited import file_spellings
from deskhand.model.page_layout import lay_out


def cells(*rows):
    return {(y, x): value for y, row in enumerate(rows) for x, value in enumerate(row)}


def test_spellings_follow_rows_and_columns_that_have_moved():
    text = "Name;Code;Price\nAnn;007;1,50\nBo;7;2\n"
    now = cells(["New", "Name", "Code", "Price"], [7.0, "Bo", 7.0, 2.0], [1.5, "Ann", 7.0, 1.5])
    assert file_spellings(text, now) == {(2, 2): "007", (2, 3): "1,50"}


def test_a_file_of_one_column_has_spellings_too():
    assert file_spellings("Zip\n01067\n", cells(["Zip"], [1067.0], [5.0])) == {(1, 0): "01067"}


def page(*runs):
    text = "".join(words for words, _, _ in runs)
    return lay_out(text, [Rect(x + 5 * at, y, 5, 10) for words, x, y in runs for at in range(len(words))])


def test_a_table_is_given_in_rows_with_its_empty_cells():
    head = ("Item", 0, 0), ("Qty", 100, 0), ("Price\n", 200, 0)
    assert page(*head, ("1.25\n", 200, 20), ("Wing nut", 0, 20)) == "Item | Qty | Price\nWing nut |  | 1.25"


def test_prose_in_columns_keeps_its_order():
    runs = [(f"these are words of line {x + y}\n", x, y) for x in (0, 300) for y in (0, 20, 40)]
    assert page(*runs) == "".join(words for words, _, _ in runs).strip()
