"""The rules of the layout that import-linter cannot see."""

import re
from pathlib import Path

import deskhand

SOURCE = Path(deskhand.__file__).parent


def files_matching(pattern, *folders):
    files = [file for folder in folders for file in (SOURCE / folder).rglob("*.py")]
    assert files
    return [str(file.relative_to(SOURCE)) for file in files if re.search(pattern, file.read_text("utf-8"))]


def test_no_toolkit_is_named_above_the_back_ends():
    assert files_matching(r"(?i)gtk|\b(qt\d?|tk|calc)\b|chromium|firefox|webkit|libreoffice", "engine", "model") == []


def test_only_the_judge_makes_a_verdict():
    assert files_matching(r"\bVerdict\(Effect|[=(] ?Effect\.", ".") == ["engine/act/verdict.py"]
