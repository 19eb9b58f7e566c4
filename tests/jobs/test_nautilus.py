"""Filing in Nautilus, by the refs of its files. The folder says what happened."""

import re

import pytest

from tests.support.desk import until
from tests.support.forms import fresh
from tests.support.traces import ref

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(desk):
    made = fresh(desk, "papers")
    for name in ("bill.txt", "draft.txt", "memo.txt"):
        (made / name).write_text(name)
    desk.launch("nautilus", made)
    desk("wait", "--element", "memo.txt", "--timeout", 60_000)
    return made


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_rename_a_file_in_the_grid(desk, folder):
    desk("press", "ctrl+2")
    desk("wait", "--element", "memo.txt", "--timeout", 30_000)
    desk("click", ref(desk.text("snapshot"), 'cell "draft.txt"'))
    desk("press", "F2")
    desk("set-value", 'textfield value="draft.txt"', "final.txt", "--timeout", 30_000)
    desk("click", 'button "Rename"', "--timeout", 30_000)
    assert until(lambda: names(folder) == ["bill.txt", "final.txt", "memo.txt"])
    assert (folder / "final.txt").read_text() == "draft.txt"


def test_trash_a_file_in_the_list(desk, folder):
    desk("press", "ctrl+1")
    desk("wait", "--element", "row > memo.txt", "--timeout", 30_000)
    desk("click", re.search(r"(@e\d+) row: bill.txt", desk.text("snapshot"))[1])
    desk("press", "Delete")
    assert until(lambda: names(folder) == ["draft.txt", "memo.txt"])
