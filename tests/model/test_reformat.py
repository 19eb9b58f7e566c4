import pytest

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
