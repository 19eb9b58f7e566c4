import pytest

from deskhand.model.dates import is_same_moment
from deskhand.model.reformat import is_reformatted


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("5551234567", "(555) 123-4567"),
        ("555-123-4567", "(555) 123-4567"),
        ("4111111111111111", "4111 1111 1111 1111"),
        ("1234.5", "1,234.50"),
        ("1234.5", "$1,234.50"),
        ("-3", "-3.00 cm"),
        ("sw1a1aa", "SW1A 1AA"),
        ("paris", "PARIS"),
    ],
)
def test_a_mask_or_a_format_keeps_the_text(given, shown):
    assert is_reformatted(given, shown)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("12.5", "125"),
        ("1234", "12.34"),
        ("-5", "5"),
        ("5", "-5"),
        ("5", "(5)"),
        ("00123", "123"),
        ("1.257", "1.26"),
        ("5551234567", "(555) 123-456"),
        ("Ada Lovelace", "AdaLovelace"),
        ("Nathalie", "Nath"),
        ("teh", "the"),
        ("a🙂", "a"),
        ("1/2", "1.2"),
        ("1", ""),
    ],
)
def test_what_loses_or_changes_something_is_no_format(given, shown):
    assert not is_reformatted(given, shown)


@pytest.mark.parametrize(
    ("given", "shown", "earlier", "is_same"),
    [
        ("2031-12-24", "24.12.2031", "", True),
        ("2031-03-04", "Tue 4 Mar 2031", "", True),
        ("18:30", "6:30 PM", "", True),
        ("2031-03-04", "03/04/31", "12/24/30", True),
        ("2031-03-04", "03/04/31", "24/12/30", False),
        ("2031-03-04", "03/04/31", "01/02/30", None),
        ("1931-12-24", "12/24/31", "", None),
        ("2031-12-24", "12/25/31", "", False),
        ("2031-12-24", "Dec 2031", "", False),
        ("18:30", "6:30 AM", "", False),
        ("18:30", "from 10:00 to 11:00", "", False),
        ("2031-12-24", "12/24/31 2031-12-24", "", False),
        ("2031-13-45", "12/24/31", "", False),
    ],
)
def test_a_date_in_the_fields_own_format(given, shown, earlier, is_same):
    assert is_same_moment(given, shown, earlier) is is_same
