"""deskhand's own prompts, its panel and pause, under the default policy."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Log, fresh


@pytest.fixture
def asking(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(desk.environment, "DESKHAND_HOME", str(fresh(desk, "own")))
        yield desk
        desk("stop")
        desk.kill_trees([window["pid"] for window in desk.windows() if window["class"] == "deskhand"])


def own_window(desk, title="deskhand asks"):
    return next((each for each in desk.windows() if each["title"] == title), None)


def say_yes(desk):
    """The last button, which is armed a moment after the prompt shows."""
    prompt = until(lambda: own_window(desk), 60)
    x, y, width, height = prompt["bounds"]

    def answered():
        desk.person_clicks(x + width - 40, y + height - 28)
        return until(lambda: (own_window(desk) or {}).get("id") != prompt["id"], 2)

    assert until(answered, 30)


@pytest.mark.slow
def test_only_the_person_answers_a_prompt_and_pause_stops_input(asking):
    log = Log(fresh(asking, "form") / "log")
    pid = asking.spawn(SYSTEM_PYTHON, APPS / "form_gtk3.py", log.path)
    app, now = ("--app", f"pid:{pid}"), ("--tier", "foreground", "--timeout", 30_000)
    assert until(lambda: (asking.window(pid) or {}).get("focused"), 60)
    asking.fails("CALLER_NOT_APPROVED", "list-apps", "--timeout", 0)
    assert until(lambda: own_window(asking), 60)
    assert asking.window(pid)["focused"]
    say_yes(asking)
    assert until(lambda: asking("status")["caller"]["standing"] == "allowed")
    with ThreadPoolExecutor() as pool:
        typing = pool.submit(asking, "type", 'textfield "Name"', "é", *app, *now)
        prompt = until(lambda: own_window(asking), 60)
        asking.fails("SELF_TARGET_REFUSED", "click", 'button "Always Allow"', "--window", f"w-{prompt['id']}")
        say_yes(asking)
        typing.result()
    assert log.got("name", "é")
    asking("pause")
    asking.fails("PAUSED", "type", "x", *app, *now)
    asking("panel")
    panel = until(lambda: own_window(asking, "deskhand"), 60)
    asking("wait", "--element", 'button ~"Resume"', "--window", f"w-{panel['id']}")

    assert log.last("name") == "é"
