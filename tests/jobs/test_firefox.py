"""Small jobs in pages whose controls have no roles, and in Firefox's own settings."""

import pytest

from tests.support.desk import until
from tests.support.forms import browser_command
from tests.support.web_pages import Page

pytestmark = pytest.mark.slow


def test_win_on_a_board_of_empty_squares(desk):
    page = Page(desk, "firefox", "board", 'hint="c3"')
    for square, board in (("b2", "O...X...."), ("c1", "OO..X.X.."), ("a3", "OOX.X.X..")):
        page("click", page.ref(f'button hint="{square}'))
        assert page.got("board", board)
    page("wait", "--text", "You win")


def test_open_a_mail_and_add_to_the_answer(desk):
    page = Page(desk, "firefox", "inbox", 'hint="trash" #4')
    page("click", page.ref('group hint="mail"'))
    assert page.got("opened", "Ines")
    page("click", 'link "answer here"')
    page("select-text", 'textfield hint="draft"', "--start", 5, "--end", 9)
    assert page("type", 'textfield hint="draft"', "all")["effect"] == "confirmed"
    page("click", "Send it")
    assert page.got("sent", {"lines": ["Dear all,", "", "the totals are fine"], "bold": ["totals"]})


def test_have_it_ask_where_to_save_downloads(desk):
    command = browser_command(desk, "firefox", "about:preferences#downloads")
    saved = command[command.index("--profile") + 1] / "prefs.js"
    desk.launch(*command)
    box = 'checkbox ~"where to save"'
    desk("wait", "--element", box, "--timeout", 60_000)
    assert "where to save" in desk.text("snapshot")
    desk("check", box, "--timeout", 30_000)
    assert until(lambda: '"browser.download.useDownloadDir", false' in saved.read_text(), 30)
