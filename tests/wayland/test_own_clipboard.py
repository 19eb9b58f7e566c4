"""A session's own clipboard on any compositor. What the desktop's own clipboard then holds is the judge."""

from tests.support.clips import Clips
from tests.support.desk import until

NAME = 'textfield "Name"'


def test_theirs_is_put_back_after_a_copy_and_a_paste(desk):
    source, goal = Clips(desk), Clips(desk)
    desk.copy("their words")
    assert until(lambda: desk.paste() == "their words")
    source("type", NAME, "mine é")
    source("press", "ctrl+a")
    source("press", "ctrl+x")
    assert source.got("name", "") and until(lambda: desk.paste() == "their words")
    assert desk("clipboard-get")["text"] == "mine é"
    desk.copy("newer")
    assert until(lambda: desk.paste() == "newer")
    goal("focus", NAME)
    goal("press", "ctrl+v")
    assert goal.got("name", "mine é") and until(lambda: desk.paste() == "newer")
    desk("stop")
    assert until(lambda: desk.paste() == "newer")
