"""An app under XWayland has no relay, so it is the compositor that keeps it from the person's focus."""

import pytest

from tests.matrix.judging import run
from tests.support.desk import SYSTEM_PYTHON, until
from tests.support.forms import Log, fresh

pytestmark = pytest.mark.slow

_GREEDY = """
import sys, tkinter
root = tkinter.Tk()
root.geometry("300x200")
def take(_):
    root.lift()
    root.focus_force()
    root.update()
    open(sys.argv[1], "a").write('["took", true]\\n')
root.bind("<Button-1>", take)
root.mainloop()
"""


def test_its_menus_and_lists_take_nothing_from_the_person(desk, request):
    cells = run(desk, "Tk", ("context menu", "select", "menu"))
    # Tk takes X's focus as its list closes. Newer GNOME moves the keyboard before the extension hears of that.
    if request.config.getoption("--platform") == "gnome" and desk.version > 43:
        cells["select"].disturbed.discard("focus")
    assert list(cells.values()) == [("background", set(), [])] * 3


def test_a_person_who_turns_to_it_right_after_an_action_stays_there(desk, form, person, request):
    app, at_work = form("tk"), person()
    desk.place(at_work.pid, 0, 0, 500, 300)
    desk.place(app.pid, 600, 100, 640, 520)
    app("press", "ctrl+k")
    if request.config.getoption("--platform") == "sway":
        desk.person_types("a")
        desk.focus(app.pid)
    else:
        desk.person_clicks(610, 300)
    assert until(lambda: desk.window(app.pid)["focused"])
    assert not until(lambda: desk.window(at_work.pid)["focused"], 2)


def test_one_that_takes_the_focus_as_the_person_types_does_not_keep_it(desk, person):
    log = Log(fresh(desk, "greedy") / "log")
    window = desk.launch(SYSTEM_PYTHON, "-c", _GREEDY, log.path)["window"]["id"]
    at_work = person()
    with at_work.typing(words=6):
        reply = desk("click", "50,50", "--window", window)
    assert log.got("took") and until(at_work.has_all_back)
    assert not at_work.untold(set(reply["disturbed"]))
