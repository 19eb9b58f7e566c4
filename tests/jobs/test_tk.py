"""A whole job in git gui, which is written in Tk and so has no tree. The repository is the judge."""

import pytest

from tests.support.desk import until
from tests.support.forms import fresh

pytestmark = pytest.mark.slow
PATIENCE = ("--timeout", 60_000)


def test_stage_a_change_and_commit_it(desk):
    folder = fresh(desk, "repository")

    def git(*words):
        return desk.tool("git", "-C", folder, *words)

    git("init")
    git("config", "user.name", "Tests")
    git("config", "user.email", "tests@example.invalid")
    (folder / "notes.txt").write_text("one\n")
    git("add", ".")
    git("commit", "-m", "Begin")
    (folder / "notes.txt").write_text("two\n")
    desk.launch("git", "-C", folder, "gui")
    desk("wait", "--text", "notes.txt", *PATIENCE)
    desk("click", "Stage Changed", *PATIENCE)
    assert until(lambda: git("diff", "--cached", "--name-only"), 60)
    desk("type", "Commit Message", "Count on", *PATIENCE)
    desk("press", "ctrl+Return", *PATIENCE)
    assert until(lambda: git("log", "-1", "--format=%s") == "Count on", 60)
    assert git("show", "HEAD:notes.txt") == "two"
