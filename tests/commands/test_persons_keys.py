"""A person types while an agent works. Every key of theirs must arrive where they typed it."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from deskhand.backends.x11 import watchdog
from tests.support.desk import APPS, until
from tests.support.forms import Form, Log, browser_command, fresh, serve
from tests.support.marks import slow
from tests.support.person import Person
from tests.support.platforms import make_desk
from tests.support.site import FLAGS
from tests.support.typist import writing

PATIENT = ("--timeout", 60_000)


@pytest.fixture(scope="module")
def shared_desk(own_home, platform):
    """Its own, since deskhand is slower and more careful on a desktop where someone has typed."""
    desk = make_desk(platform, "attended")
    yield desk
    desk.stop()


def got_all(person, typed):
    until(lambda: person.received() == "".join(typed), 5)
    return person.received() == "".join(typed)


def sit_in(app, field):
    """Leave the real focus in a field of a form."""
    app("focus-window")
    app("click", f'textfield "{field}"', "--tier", "foreground", *PATIENT)


@pytest.mark.parametrize("toolkit", ["gtk3", slow("qt6")])
def test_a_dialog_that_an_action_opens_gets_none_of_their_keys(desk, form, person, toolkit):
    app = form(toolkit)
    at_work = person()
    with at_work.typing(words=None if desk.private else 150) as typed:
        for _ in range(2):
            assert '+ dialog "Question"' in app("click", 'button "Ask"')["changes"]
            desk("click", 'button "Yes"')
    assert app.all("answer") == [True, True]
    assert got_all(at_work, typed)


@pytest.mark.slow
def test_a_pause_to_think_is_no_rest(desk, form, person):
    app = form("gtk4")
    at_work = person()
    command = desk.argv("press", "ctrl+k", "--window", app.window, *PATIENT)
    desk.person_types("a")
    with subprocess.Popen(command, env=None if desk.private else desk.environment, stdout=subprocess.DEVNULL) as call:
        for _ in range(2):
            time.sleep(1.8)
            desk.person_types("b")
        assert (app.all("shortcut"), at_work.lost()) == ([], set())
    assert call.returncode == 0 and app.got("shortcut")
    assert got_all(at_work, "abb")


@pytest.mark.slow
def test_each_step_of_a_script_gives_the_foreground_back(desk, form, person):
    app = form("gtk4")
    at_work = person()
    desk("run", f"app = desktop.app('pid:{app.pid}')\nfor _ in range(3):\n    app.toggle('Paid')\n    sleep(100)")
    assert app.all("paid") == [True, False, True]
    assert at_work.has_all_back()
    assert (at_work.log.all("lost").count("focus") if desk.private else at_work.log.all("focused").count(False)) == 3


@pytest.mark.slow
def test_on_a_desktop_that_nobody_attends_a_scripts_steps_share_one_visit(request, own_home):
    desk = make_desk("x11", "unattended")  # only a private desktop can be
    request.addfinalizer(desk.stop)
    app, witness = Form(desk, "gtk4"), Person(desk, is_there=False)
    desk("run", f"app = desktop.app('pid:{app.pid}')\nfor _ in range(3):\n    app.toggle('Paid')")
    assert app.all("paid") == [True, False, True]
    assert until(witness.has_all_back)
    assert witness.log.all("lost").count("focus") == 1


@pytest.mark.slow
def test_their_first_key_ends_a_visit(desk, form, person):
    app = form()
    at_work = person()
    command = desk.argv("type", "Notes", "1234567890" * 2000, "--window", app.window, "--tier", "foreground", *PATIENT)
    with subprocess.Popen(command, env=None if desk.private else desk.environment, stderr=subprocess.PIPE) as call:
        assert until(lambda: app.last("notes"), 60)
        with writing(desk, keys=12, pauses=False) as typed:
            assert b"PAUSED" in call.stderr.read()
    assert until(at_work.has_all_back)
    # Where no key can be held back, the one that ends the visit is lost.
    assert got_all(at_work, typed) if desk.holds_keys else at_work.received().endswith("".join(typed[4:]))


@pytest.mark.parametrize(
    ("toolkit", "words"),
    [
        ("gtk3", ["right-click", "Pad"]),
        slow("qt6", ["right-click", "Pad"]),
        slow("gtk4", ["right-click", "Pad"]),
        slow("gtk3", ["mouse-down", "Pad", "--tier", "foreground"]),
    ],
)
def test_a_menu_or_a_button_that_was_left_gets_none_of_their_keys(desk, form, person, toolkit, words):
    app = form(toolkit)
    at_work = person()
    app(*words, *PATIENT)
    time.sleep(2)
    desk.person_types("stamp")  # the menu's item answers to its first letter
    assert until(at_work.has_all_back)
    assert words[0] != "mouse-down" or until(lambda: app.all("up"))
    assert not desk.holds_keys or (got_all(at_work, "stamp") and not app.all("context"))


@pytest.mark.slow
@pytest.mark.parametrize("toolkit", ["gtk3", "qt6"])
def test_a_menu_is_used_within_one_of_their_pauses(desk, form, person, toolkit):
    app = form(toolkit)
    at_work = person()
    with writing(desk, keys=None if desk.private else 20) as typed:
        app("menu", "--context", "Pad", "Stamp", *PATIENT)
        app("select", "Colour", "Blue", *PATIENT)
    assert app.got("context") and app.got("colour", "Blue")
    assert got_all(at_work, typed)


@pytest.mark.parametrize(
    ("toolkit", "tier"),
    [
        ("gtk3", "background"),
        slow("qt6", "background"),
        slow("chromium", "auto"),
        slow("firefox", "auto"),
        slow("gtk4", "foreground"),
    ],
)
def test_in_their_window_the_agent_waits_and_leaves_their_caret(desk, form, toolkit, tier):
    app = form(toolkit)
    sit_in(app, "Name")
    words = ("type", 'textfield "Notes"', "AGENT", "--tier", tier if desk.private else "foreground")
    with writing(desk, keys=12, pauses=False) as typed:
        assert "typing in this app" in app.fails("TIMEOUT", *words, "--timeout", 500).message
        done = app(*words)
    assert app.got("notes", "AGENT") and app.got("name", "".join(typed))
    if desk.private:  # elsewhere a key cannot be told from a move of the pointer
        assert "keyboard" in done["disturbed"]
        desk.person_types("more")
        assert app.got("name", "".join(typed) + "more")
        app("type", "!", "--tier", tier)
        assert app.got("notes", "AGENT!")


@pytest.mark.slow
def test_their_key_stops_the_agents_typing_in_their_window(desk, form):
    app = form("gtk3")  # a page would have so long a text pasted
    sit_in(app, "Name")
    desk.person_types("my")
    command = desk.argv("type", "Notes", "1234567890" * 1000, "--tier", "background", "--window", app.window)
    with subprocess.Popen(command, stderr=subprocess.PIPE) as call:
        assert until(lambda: "12345" in (app("get", 'textfield "Notes"', "--session", "witness")["value"] or ""), 60)
        with writing(desk, keys=15, pauses=False) as typed:
            assert b"began to type" in call.stderr.read()
    assert app.got("name", "my" + "".join(typed))
    assert app.last("notes").isdecimal()


@pytest.mark.slow
def test_the_browser_commands_wait_for_them_too(desk):
    page = Log(fresh(desk, "page") / "log")
    url = serve((APPS / "form.html").read_text(), page.path)
    desk.launch("chromium", *FLAGS, url, options=["--cdp", "--activate"])
    desk("browser", "click", "#name", *PATIENT)
    with writing(desk, keys=20, pauses=False) as typed:
        desk.fails("TIMEOUT", "browser", "type", "#notes", "AGENT", "--timeout", 500)
        done = desk("browser", "type", "#notes", "AGENT")
    assert page.got("notes", "AGENT") and "keyboard" in done["disturbed"]
    desk.person_types("more")
    assert page.got("name", "".join(typed) + "more")


@pytest.mark.parametrize("starter", [slow([]), slow(["env", "A=1"])], ids=["its own window", "it waits"])
def test_a_file_is_not_opened_under_their_fingers(desk, starter):
    folder = fresh(desk, "texts")
    theirs, agents = folder / "letter.txt", folder / "list.txt"
    theirs.touch()
    agents.write_text("milk")
    desk.spawn("mousepad", theirs)
    (window,) = until(lambda: [each for each in desk("list-windows")["windows"] if "letter" in each["title"]], 60)
    desk("focus-window", "--window", window["id"])
    with writing(desk, keys=30, pauses=False) as typed:
        launched = desk.launch(*starter, "mousepad", agents)
    assert "list.txt" in launched["window"]["title"]
    assert desk("get", "textfield", "--window", launched["window"]["id"])["value"] == "milk"
    if starter:
        assert "focus" in launched["disturbed"]
    else:
        assert desk("get", "textfield", "--window", window["id"])["value"] == "".join(typed)


def test_a_script_gets_a_window_of_its_own_too(desk):
    folder = fresh(desk, "texts")
    theirs, agents = folder / "letter.txt", folder / "list.txt"
    theirs.touch()
    agents.touch()
    desk.spawn("mousepad", theirs)
    (window,) = until(lambda: [each for each in desk("list-windows")["windows"] if "letter" in each["title"]], 60)
    desk("focus-window", "--window", window["id"])
    desk.person_types("a")
    desk("run", f"app = desktop.app('mousepad', {str(agents)!r})\napp.type('milk')\napp.press('ctrl+s')")
    assert until(lambda: agents.read_text() == "milk")
    assert desk("get", "textfield", "--window", window["id"])["value"] == "a"


@pytest.mark.slow
def test_a_watchdog_that_is_quicker_than_the_hosts_end_still_releases_its_key(desk, form):
    app, at_work = form(), desk.person()
    app("click", "Press")
    desk.person_types("abc")  # from now on their keyboard is held during a visit
    command = desk.argv("hold-key", "x", "--ms", 60_000, "--window", app.window, "--tier", "foreground", *PATIENT)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL):
        assert until(lambda: app.last("held") or app.last("name"), 60)
        host = psutil.Process(desk("status")["pid"])
        host.suspend()
        next(each for each in host.children() if watchdog.__file__ in each.cmdline()).kill()
        early = subprocess.Popen(
            [sys.executable, "-P", watchdog.__file__], env=desk.environment, stdin=subprocess.DEVNULL
        )
        time.sleep(2)
        host.kill()
        assert early.wait() == 0
    at_work.sit_down()
    time.sleep(1)  # a key that is down would repeat
    assert at_work.received() == ""


def test_a_killed_host_leaves_no_key_down(desk, form):
    app = form()
    command = desk.argv("hold-key", "x", "--ms", 60_000, "--window", app.window, "--tier", "foreground", *PATIENT)
    with subprocess.Popen(command, env=None if desk.private else desk.environment, stderr=subprocess.DEVNULL):
        assert until(lambda: app.last("held") or app.last("name"), 60)
        os.kill(desk("status")["pid"], signal.SIGKILL)
    at_work = desk.person()

    def is_released():
        """The watchdog may still be starting, on a busy machine."""
        before = at_work.received()
        time.sleep(1)  # a key that is down would repeat
        return at_work.received() == before

    assert until(is_released)
    earlier = at_work.received()
    desk.person_types("a")
    assert got_all(at_work, earlier + "a")


SLOW_PAGE = """<title>Slow</title><textarea aria-label="Notes"></textarea><script>
document.querySelector("textarea").oninput = (event) => {
  const request = new XMLHttpRequest(), end = performance.now() + 20;
  request.open("POST", "/");
  request.send(JSON.stringify(["length", event.target.value.length]));
  while (performance.now() < end);
};</script>"""


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
@pytest.mark.parametrize("tier", ["auto", "foreground"])
def test_few_keys_follow_a_pause_into_a_slow_page(desk, browser, tier):
    page = Log(fresh(desk, "page") / "log")
    desk.launch(*browser_command(desk, browser, serve(SLOW_PAGE, page.path)))
    # A longer text would be pasted.
    command = desk.argv("type", 'textfield "Notes"', "abcde" * 79, "--tier", tier, *PATIENT)
    environment = os.environ if desk.private else desk.environment
    paused = os.path.join(environment["DESKHAND_HOME"], "state", "paused")
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as call:
        assert until(lambda: len(page.all("length")) > 100, 90)
        try:
            desk("pause")
            before = max(page.all("length"))
            error = call.stderr.read().decode()
        finally:
            os.unlink(paused)
    sent = int(error.split("The first ")[1].split()[0])
    assert until(lambda: max(page.all("length")) == sent, 30)
    assert sent - before <= 48
