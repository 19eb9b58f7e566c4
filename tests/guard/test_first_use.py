"""A new user's first minutes: the first call, `doctor`, and what the prompts and the log say."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from deskhand import commands
from deskhand.diagnostics.wording import addressed
from deskhand.engine.guard import Sensitive
from deskhand.guard import audit, questions
from deskhand.guard.identity import Caller
from deskhand.guard.named_files import named_by
from deskhand.registry import Kind
from deskhand.ui.activity import describe
from tests.support.desk import DESKHAND, until
from tests.support.mcp import connected

APP = "Form_gtk3.py"
AGENT = Caller(7, "/opt/acme/agent", id="a", name="agent")
# The tray's menu has no window for its parent, and so is in no accessibility tree.
TRAY_MENU = """
from deskhand.ui import application, overview, tray
application.start()
icon = tray.Tray(print, print)
icon.fill(overview.read())
print([action.text() for action in icon.menu.actions()])
"""


def mcp(screen, *flags):
    words = ["mcp", "--session", screen.session, *flags]
    return connected({"command": DESKHAND, "args": words, "env": screen.environment, "cwd": str(screen.home)})


def test_the_first_mcp_call_waits_for_the_person(screen):
    form = screen.form()
    screen.set_standing(None)
    with mcp(screen) as agent:
        looking = screen.later(agent, "look")
        screen.answer("Allow")
        screen.answer("Allow for This Session")
        assert f'window "Form" {form.window}' in looking.result() and 'button "Press"' in looking.result()


@pytest.mark.slow
def test_a_waiting_call_hears_of_an_answer_given_elsewhere_and_of_a_stop(screen):
    screen("list-apps")
    for words, message in ((["callers", "deny", "first"], "was refused"), (["stop"], "not yet let")):
        with screen.as_agent("first.py" if len(words) > 1 else "second.py"):
            call = screen.later(screen.fails, "CALLER_NOT_APPROVED", "list-apps")
            screen.find("Allow")
        screen(*words)
        assert message in call.result(30).message
        assert until(lambda: not screen.prompts())


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [{}, {"code": f"desktop.app({APP!r}).snapshot()"}], ids=["look", "run"])
def test_an_mcp_call_with_two_prompts_ends_before_its_client_gives_up(screen, arguments):
    screen.form()
    screen.set_standing(None)
    with mcp(screen) as agent:
        call = screen.later(agent.raw, "run" if arguments else "look", **arguments)
        screen.find("Allow")
        time.sleep(20)  # the person is slow, and then leaves
        screen.answer("Allow")
        assert re.match(r"STILL RUNNING.*waiting for the person's answer", call.result(30).content[0].text, re.S)
        screen.answer("Allow for This Session")
        assert 'button "Press"' in agent("run", code="")


def test_nothing_advises_allowing_a_terminal_that_has_the_focus(screen):
    screen.spawn("xterm", "-T", "Shell")
    screen.tool("xdotool", "windowactivate", "--sync", screen.window("Shell")[2:])
    with mcp(screen) as agent:
        overview = agent("look")
        assert "desktop.app(NAME)" in overview and "POLICY_DENIED" not in overview
        refusals = [agent.raw("run", code="desktop.snapshot()"), agent.raw("look", app="xterm")]
        texts = [overview, *(each.content[0].text for each in refusals), agent("look", screenshot=True)]
    assert all(each.is_error for each in refusals) and "launch APP" in texts[1]
    assert not any("deskhand allow" in text for text in texts) and not screen.prompts()


def test_doctor_waits_for_its_reader_s_click_and_calls_them_you(screen):
    for button, words in (("Don't Allow", "To change that, run"), ("Allow", "ok   screenshot")):
        screen.set_standing(None)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(screen.argv("doctor"), env=screen.environment, **pipes) as doctor:
            assert "A prompt on your screen" in doctor.stderr.readline()
            screen.answer(button)
            report = doctor.communicate()[0]
        assert words in report and "person" not in report, report


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("the person has not yet let xterm use their desktop", "you have not yet let xterm use your desktop"),
        ("Ask the person to unlock it.", "Unlock it."),
        ("the person shares the screen, but did not allow input", "you share the screen, but did not allow input"),
        ("Tell the person what you needed. A later call asks them again.", "A later call asks you again."),
    ],
)
def test_a_finding_speaks_to_its_reader(written, shown):
    assert addressed(written) == shown


def test_the_prompt_and_the_log_name_the_file(screen):
    file = screen.home / "shopping list.txt"
    file.write_text("milk")
    call = screen.later(screen.code, "launch", "mousepad", file)
    screen.find("Deny")
    assert "It wants to open shopping list.txt" in screen.words() and "Sign" not in screen.words()
    screen.answer("Deny")
    assert call.result() == "APP_NOT_APPROVED"
    screen.code("choose-file", screen.home / "out.txt", "--timeout", 0)
    screen.code("screenshot", screen.home / "shot.png", "--screen")
    entries = screen("log", "-n", 4)["entries"]
    assert [(each["command"], Path(*each["files"]).name) for each in entries] == [
        *[("prompt", file.name), ("launch", file.name)],
        *[("choose-file", "out.txt"), ("screenshot", "shot.png")],
    ]
    assert re.search(rf"launch \"?{file}\"? in Mousepad", screen.raw("log").stdout.decode())


def test_only_files_and_hosts_are_taken_from_a_launch(tmp_path):
    (tmp_path / "there").touch()
    words = ["new.txt", "--password", "hunter2", "--key=hunter3", "--in=there", "file:///a%20b", "no/such/folder"]
    words += ["https://me:hunter4@example.org/reset?token=hunter5", "http://[", "", "\0"]
    named = named_by(commands.named("launch"), {"args": words}, tmp_path)
    assert named.files[:3] == (str(tmp_path / "new.txt"), str(tmp_path / "there"), "/a b")
    assert named.sites == ("example.org",) and "hunter" not in str(named) and "such" not in str(named)


def test_the_log_gives_as_many_entries_as_asked_however_long_they_are(home):
    log = audit.AuditLog()
    for number in range(30):
        log.add({"caller": "a", "command": "launch", "outcome": "ok", "pid": number, "files": ["é" * 400] * 10})
    assert [entry["pid"] for entry in log.last(20)] == list(range(10, 30))


def test_a_prompt_says_what_allowing_a_terminal_means(screen):
    call = screen.later(screen.code, "allow", "xterm")
    screen.find("Allow")
    assert re.search("xterm is a terminal.* run any command as you", screen.words())
    screen.answer("Don't Allow")
    assert call.result() == "CONFIRM_DENIED"
    assert not questions.about_loosening(AGENT, ["allow mousepad"]).warning
    assert "your passwords" in questions.about_loosening(AGENT, ["allow keepassxc"]).warning
    for path in ("/usr/libexec/gnome-terminal-server", "/usr/bin/konsole", "/usr/bin/tmux"):
        assert "every command" in questions.about_caller(Caller(7, path, name=Path(path).name)).warning
    assert not questions.about_caller(AGENT).warning


@pytest.mark.parametrize(
    ("kind", "headline"),
    [(Sensitive.OVERWRITE_FILE, "overwrite {0}.txt?"), (Sensitive.HIDDEN_FILE, "use the hidden file {0}.txt?")],
)
def test_a_prompt_about_a_file_names_it(kind, headline):
    question = questions.about_action(AGENT, kind, "", Path.home() / "letters/{0}.txt")
    assert question.headline == f"Let agent {headline}" and question.facts[0] == ("File", "~/letters/{0}.txt")
    assert ("other files too" in question.detail) == (kind is Sensitive.OVERWRITE_FILE)


def test_the_tray_names_the_stop_key_that_is_in_force(home):
    (home / "policy.toml").write_text('stop_key = "F12"')
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "WAYLAND_DISPLAY": ""}
    menu = subprocess.check_output([sys.executable, "-c", TRAY_MENU], env=environment, text=True)
    assert "'Pause', 'Stop key: hold F12 for a second to pause'" in menu


def test_activity_is_in_plain_words_with_the_signer_and_pid():
    def line(command, outcome="ok", **more):
        entry = {"time": "2026-01-02T03:04:05+00:00", "caller": "agent", "command": command, "outcome": outcome}
        return describe(entry | {"pid": 7, "app": "Mousepad"} | more)

    opened = line("launch", files=[str(Path.home() / "{list}.txt")], signer="Acme Inc.")
    assert opened[1:] == ("agent", "Opened ~/{list}.txt in Mousepad", "pid 7 · signed by Acme Inc.")
    assert line("type", "PAUSED", text_length=5).what == "Tried to type 5 characters in Mousepad, but you had paused it"
    assert line("click", effect="no_change").what == "Clicked in Mousepad, and nothing changed"
    for command in commands.commands().values():
        assert command.kind is Kind.ADMIN or "the command" not in line(command.name).what, command.name
    released = Path(__file__).parents[1] / "released/stored/0.1/state/log.jsonl"
    assert [describe(json.loads(each))[1:] for each in released.read_text().splitlines()] == [
        ("agent", "Typed 5 characters in Mousepad", "pid 32593"),
        ("You", "Answered deny to “Calculator”", ""),
    ]
