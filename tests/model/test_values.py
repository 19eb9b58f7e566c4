"""Numbers, dates and paths of options, as they are given and as fields show them."""

from decimal import Decimal

import pytest

from deskhand.model import DeskhandError, Node, Role, dates, numbers, options
from deskhand.model.dates import Part


@pytest.mark.parametrize(
    ("given", "shown", "meant"),
    [
        ("1,500", "0.00", ["1500"]),
        ("1,500", "0,00 mm", ["1.5"]),
        ("1,500", "0", ["1.5", "1500"]),
        ("1,500", "2,000", ["1.5", "1500"]),
        ("1.500", "0,00", ["1.5", "1500"]),
        ("1.500", "0", ["1.5"]),
        ("0,500", "0.00", ["0.5"]),
        ("1,5", "0.00", ["1.5"]),
        ("2.25", "0,00", ["2.25"]),
        ("1.234,5", "0.00", ["1234.5"]),
        ("-1,234,567", "", ["-1234567"]),
        ("1 500", "0,0", ["1500"]),
        ("1,50,000", "0", ["150000"]),
    ],
)
def test_what_a_number_means_in_a_field(given, shown, meant):
    assert numbers.meanings(given, numbers.decimal_mark(shown)) == list(map(Decimal, meant))


@pytest.mark.parametrize(
    ("given", "shown", "ratio"),
    [("144 pt", "2.00\u2033", 1 / 72), ("2in", "5,08 cm", 2.54), ("5 cm", "5.00 cm", None), ("5", "1 cm", None)],
)
def test_a_length_in_another_unit(given, shown, ratio):
    found = numbers.unit_ratio(given, shown)
    assert (found and float(found)) == pytest.approx(ratio)


@pytest.mark.parametrize(
    ("shown", "own"), [("3 / 12", "3"), ("3 of 12", "3"), ("3 (von 12)", "3"), ("1/2", "1/2"), ("1 500", "1 500")]
)
def test_a_total_after_a_number(shown, own):
    assert numbers.without_total(shown) == own


@pytest.mark.parametrize("text", ["", "wide", "1.2.3", "3 by 4", "1,2,3"])
def test_what_is_no_number(text):
    assert not numbers.lone_number(text)


@pytest.mark.parametrize(
    ("shown", "given", "written"),
    [
        ("1/1/00", "2031-12-24", ["12/24/31", "24/12/31"]),
        ("31.01.2000", "2031-03-04", ["04.03.2031"]),
        ("2000-01-01 00:00:00", "2031-12-24T18:30", ["2031-12-24 18:30:00"]),
        ("Sat 1 Jan 2000", "2031-12-24", ["Wed 24 Dec 2031"]),
        ("May 1, 2000", "2031-12-24", ["Dec 24, 2031", "December 24, 2031"]),
        ("9:00 am", "00:05", ["12:05 am"]),
        ("09:00", "6:30 PM", ["18:30"]),
        ("01/2000", "2031-12", ["12/2031"]),
    ],
)
def test_a_date_is_written_in_each_way_that_the_field_may_mean(shown, given, written):
    layouts = dates.layouts(shown)
    wanted = dates.for_parts(dates.parse_moment(given), set(filter(None, layouts[0])))
    assert [text for layout in layouts for text in dates.rewritten(shown, layout, wanted)] == written


def test_no_part_of_a_date_is_dropped_or_made_up():
    date, time = {Part.YEAR, Part.MONTH, Part.DAY}, {Part.HOUR, Part.MINUTE}
    for given, parts in (("2031-12-24T18:30", date), ("2031-12", date), ("18:30:15", time), ("18:30", date | time)):
        assert dates.for_parts(dates.parse_moment(given), parts) is None
    for given in ("2031-02-30", "25:00", "2031-W54"):
        with pytest.raises(DeskhandError, match="is no date or time"):
            dates.parse_moment(given)


def test_an_item_is_found_by_the_end_of_its_path_and_without_its_shortcut():
    def item(name, *below):
        return Node(name, Role.MENUITEM, name, children=below)

    top = [item("File", item("Print…\tCtrl+P"), item("Export", item("View"))), item("View", item("Zoom Ctrl++"))]
    every = list(options.routes(top, lambda node: node.children))

    def found(*names):
        return [node.name for node in options.pick_route(every, names, "the menu")]

    assert found("print") == ["File", "Print…\tCtrl+P"]
    assert found("Zoom") == ["View", "Zoom Ctrl++"]
    assert found("View") == ["View"]
    assert found("Export", "View") == ["File", "Export", "View"]


@pytest.mark.parametrize(
    ("shown", "written"),
    [
        ("03/05/2031 0:51 AM", "03/05/2031 06:30 PM"),
        ("05.03.31 00:00:00", "05.03.31 18:30:00"),
        ("2031-03-05", None),
        ("03/06/2031 12:00", None),
    ],
)
def test_a_time_is_written_like_a_text_of_the_same_day(shown, written):
    assert dates.in_format_of(shown, dates.parse_moment("2031-03-05 18:30")) == written
