"""Unpacking in Ark, whose dialog for a folder is KDE's own. The folder says what happened."""

import zipfile

import pytest

from tests.support.desk import until
from tests.support.forms import fresh

pytestmark = pytest.mark.slow


def test_extract_into_a_folder(desk):
    folder = fresh(desk, "ark")
    (folder / "out").mkdir()
    with zipfile.ZipFile(folder / "papers.zip", "w") as archive:
        archive.writestr("bill.txt", "42")
    desk.launch("ark", folder / "papers.zip")
    desk("wait", "--text", "bill.txt", "--timeout", 60_000)
    desk("menu", "Extract To", "--timeout", 30_000)
    desk("wait", "--element", 'combobox "Name"', "--timeout", 30_000)
    desk("choose-file", folder / "out", "--timeout", 30_000)
    assert until(lambda: [each.read_text() for each in (folder / "out").rglob("bill.txt")] == ["42"])
