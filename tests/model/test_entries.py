import pytest

from deskhand.backends.uno.formulas import from_api, to_api
from deskhand.model import DeskhandError
from deskhand.model.cells import parse_block
from deskhand.model.entries import Formula, Quantity, parse_entries, parse_entry


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('[["007", 7, "7", null, "=A1"], []]', [["007", 7.0, "7", "", "=A1"], []]),
        ("007\t7\t-1.50\t1e-05\n", [["007", 7.0, -1.5, 1e-5]]),
        ("1/2\t1,000\t+5\t1E5\t1234567890123456", [["1/2", "1,000", "+5", "1E5", "1234567890123456"]]),
        ('a\t\n\n"quoted"\t5" nail\n', [["a", ""], [], ['"quoted"', '5" nail']]),
        ('"two\nlines"\t"a ""b"""\n', [["two\nlines", 'a "b"']]),
        ("[draft]\tx", [["[draft]", "x"]]),
    ],
)
def test_rows_are_literal_but_for_plain_numbers(text, rows):
    assert parse_entries(text, formulas=False) == rows


def test_formulas_are_taken_only_when_asked_for():
    assert parse_entries('[["=A1", "="]]', formulas=True) == [[Formula("=A1"), "="]]


@pytest.mark.parametrize(
    "text",
    ["", "[]", "[[]]", "[1, 2]", "[[1,]", "[['a']]", "[[[1]]]", "[[NaN]]", "[[12345678901234567]]", '[["\\u0000"]]'],
)
def test_bad_rows_are_refused(text):
    with pytest.raises(DeskhandError, match="INVALID_ARGS"):
        parse_entries(text, formulas=False)


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("12", 12.0),
        ("'12", "12"),
        ("'tis", "'tis"),
        ("'=A1", "=A1"),
        ("=A1", Formula("=A1")),
        ("7.5%", Quantity(0.075, "0.0%", "7.5%")),
        ("2024-02-29", Quantity(45351, "YYYY-MM-DD", "2024-02-29")),
        ("2023-02-29", "2023-02-29"),
        ("3/4/24", "3/4/24"),
    ],
)
def test_one_value_is_text_unless_it_can_mean_one_thing_alone(text, entry):
    assert parse_entry(text) == entry


def test_a_formula_is_like_its_tidied_form_and_no_other():
    assert Formula("=if(a1 > 1.50; true; $Costs.b2)").is_like(Formula("=IF(A1>1.5,1,Costs!B2)"))
    assert not Formula('="a b"').is_like(Formula('="A B"'))
    assert not Formula("=SUM(A1:A3)").is_like(Formula("=SUM(A1:A4)"))


@pytest.mark.parametrize(
    ("in_file", "in_api"),
    [
        ('=IF(A1,"a,b!C1",Costs!$B$2)', '=IF(A1;"a,b!C1";$Costs.$B$2)'),
        ("=SUM('It''s, 2'!A:B,STDEV.S(1:2))", "=SUM($'It''s, 2'.A:B;STDEV.S(1:2))"),
        ('=SUM({1,2;3,";"})', '=SUM({1;2|3;";"})'),
    ],
)
def test_formulas_are_translated_both_ways(in_file, in_api):
    assert (to_api(in_file), to_api(in_api), from_api(in_api)) == (in_api, in_api, in_file)


@pytest.mark.parametrize(
    ("text", "block", "sheet"),
    [
        ("b2", "B2", None),
        ("D4:$A$1", "A1:D4", None),
        ("Q1 v1.2!A:C", "A:C", "Q1 v1.2"),
        ("$'It''s'.2:3", "2:3", "It's"),
    ],
)
def test_ranges(text, block, sheet):
    assert (str(parse_block(text)), parse_block(text).sheet) == (block, sheet)
