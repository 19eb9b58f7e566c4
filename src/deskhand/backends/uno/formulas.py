"""Between formulas as xlsx files have them and as Calc's API does: `SUM(Costs!A1,{1,2})`, `SUM($Costs.A1;{1;2})`."""

import re

_TEXT, _QUOTED, _BRACKETS = r'"(?:[^"]|"")*"', r"'(?:[^']|'')*'", r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_CELL = r"(?=\$?(?:[A-Za-z]{1,3}\$?[0-9]*|[0-9]+)\b)"
_REST = rf"(?P<array>\{{(?:{_TEXT}|[^{{}}\"])*\}})|{_TEXT}|{_QUOTED}|{_BRACKETS}|\w+|[,;]"
_IN_FILES = re.compile(rf"(?P<sheet>{_QUOTED}|\w+)!{_CELL}|{_REST}")
_IN_API = re.compile(rf"\$(?P<sheet>{_QUOTED}|\w+)\.{_CELL}|{_REST}")
# Functions such as EOMONTH come from add-ins, and are given by their long names.
_ADD_IN = re.compile(r"com\.sun\.star\.sheet\.addin\.\w+\.get(?=\w+\()", re.IGNORECASE)


def to_api(formula: str) -> str:
    """One that is in the API's form already stays as it is."""

    def convert(token: re.Match[str]) -> str:
        if token["sheet"]:
            return f"${token['sheet']}."
        if token["array"] and "|" not in re.sub(_TEXT, "", token[0]):
            return _outside_texts(token[0], {",": ";", ";": "|"})
        return ";" if token[0] == "," else token[0]

    return _IN_FILES.sub(convert, formula)


def from_api(formula: str) -> str:
    def convert(token: re.Match[str]) -> str:
        if token["sheet"]:
            return f"{token['sheet']}!"
        if token["array"]:
            return _outside_texts(token[0], {";": ",", "|": ";"})
        return "," if token[0] == ";" else token[0]

    if formula.startswith("{="):  # an array formula
        return f"{{{from_api(formula[1:-1])}}}"
    return _IN_API.sub(convert, _ADD_IN.sub("", formula))


def _outside_texts(text: str, swaps: dict[str, str]) -> str:
    return re.sub(rf"{_TEXT}|.", lambda token: swaps.get(token[0], token[0]), text)
