"""Whether a field shows the text that it was given, only formatted."""

import re
from decimal import Decimal

_PLAIN_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]*)?(\.[0-9]+)?")
# A currency, a unit and separators of thousands may be added.
_SHOWN_NUMBER = re.compile(r"[^\w(-]*(-?)[^\w(-]*([0-9]{1,3}(?:[,'\s][0-9]{3})+|[0-9]+)(\.[0-9]+)?[^0-9]{0,4}")
_SHORTEST_MASKED = 4
_SEPARATORS = re.compile(r"[\s()./-]")


def is_reformatted(given: str, shown: str) -> bool:
    """As by a mask for a telephone or a postcode, or by a number's format. Nothing may be lost or change its value."""
    number = _SHOWN_NUMBER.fullmatch(shown)
    if any(map(str.isdigit, given)) and _PLAIN_NUMBER.fullmatch(given) and (number or not given.isdigit()):
        value = number and Decimal(number[1] + re.sub(r"\D", "", number[2]) + (number[3] or ""))
        return value == Decimal(given)
    if shown in (given.upper(), given.lower()):
        return True
    plain, masked = _SEPARATORS.sub("", given), _SEPARATORS.sub("", shown)
    # A mask adds separators. Between digits it may also exchange them.
    kept = given == plain or (plain.lstrip("+").isdigit() and len(shown) >= len(given))
    return kept and len(plain) >= _SHORTEST_MASKED and any(map(str.isdigit, plain)) and masked in (plain, plain.upper())
