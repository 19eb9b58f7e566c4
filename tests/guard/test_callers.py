"""Who is calling, and whether they get in."""

import os
import shutil
import subprocess
import sys

import pytest

from deskhand.guard.identity import script_of
from tests.support.desk import until

EMBEDDER = """
from deskhand.host.embedding import serve
serve(lambda caller: {"friend": True, "foe": False}.get(caller.name))
"""


def test_ten_calls_give_one_prompt_and_approval_follows_the_program(screen):
    with screen.as_agent("tools/helper/1.2.3/helper.py") as script:
        calls = [screen.later(screen.code, "list-apps") for _ in range(10)]
        screen.find("Allow")
        assert screen("status")["caller"]["standing"] == "waiting"
        assert all(fact in screen.words() for fact in (str(script), os.path.realpath(sys.executable)))
        assert "sign" not in screen.words().lower() and "terminal" not in screen.words()
        screen.answer("Allow")
        assert [call.result() for call in calls] == ["ok"] * 10
        assert not screen.prompts()
        screen("stop")
    with screen.as_agent("tools/helper/2.0.0-beta.1/helper.py"):
        screen.agent += ["env", "sh", "-c", '"$@"; exit $?', "-"]
        assert screen.code("list-apps") == "ok"
    with screen.as_agent("elsewhere/helper/1.2.3/helper.py"):
        call = screen.later(screen.code, "list-apps")
        screen.answer("Don't Allow")
        assert call.result() == "CALLER_NOT_APPROVED" and screen("status")["caller"]["standing"] == "refused"
        assert "was refused" in screen.fails("CALLER_NOT_APPROVED", "list-apps").message
        assert not screen.prompts()
        screen.set_policy('approval = "allow-all"')
        assert screen.code("list-apps") == "CALLER_NOT_APPROVED"
    assert screen.code("callers", "deny", "helper") == "AMBIGUOUS_TARGET"


def test_a_program_is_known_by_its_file_and_not_by_the_name_it_takes(screen):
    screen("list-apps")
    copy = shutil.copy(shutil.which("find"), screen.home / "impostor")
    argv = [sys.executable, "/", "-maxdepth", "0", "-exec", *screen.argv("status"), ";"]
    done = subprocess.run(argv, executable=copy, env=screen.environment, capture_output=True, text=True)
    assert "you: impostor, unknown" in done.stdout


@pytest.mark.parametrize(
    ("program", "words", "script"),
    [
        ("python3.12", "-u -X dev -W error agent.py -c x", "agent.py"),
        ("python3", "-Im my.agent --flag", "-m my.agent"),
        ("python3", "- agent.py", ""),
        ("node", "--no-warnings -r hook.js /opt/cli.js", "/opt/cli.js"),
        ("deno", "run --allow-all main.ts", "main.ts"),
        ("java", "-cp lib -jar agent.jar", "agent.jar"),
    ],
)
def test_an_interpreter_is_known_by_what_it_runs(program, words, script):
    assert script_of(program, words.split()) == script
    assert script_of("python3", ["-c", "one"]) != script_of("python3", ["-c", "two"])


def test_a_session_cannot_be_borrowed(screen):
    screen.set_policy('approval = "allow-all"')
    form = screen.form()
    (button,) = screen("find", 'button "Press"', "--window", form.window)["matches"]
    with screen.as_agent("other.py"):
        assert screen.code("click", button["ref"]) == "STALE_REF"
        screen("session", "end", screen.session)
    screen("click", button["ref"])
    assert form.got("pressed", 1)


def test_the_callers_commands_ask_only_to_loosen(screen):
    with screen.as_agent("asker.py"):
        assert screen.code("list-apps", "--timeout", 0) == "CALLER_NOT_APPROVED"
    assert until(screen.prompts)
    screen("callers", "deny", "asker")
    assert until(lambda: not screen.prompts())

    def standings():
        return [each["standing"] for each in screen("callers", "list")["callers"] if each["name"] == "asker"]

    for verb, button, outcome, after in (
        ("allow", "Don't Allow", "CONFIRM_DENIED", ["refused"]),
        ("allow", "Allow", "ok", ["allowed"]),
        ("forget", "Allow", "ok", []),
    ):
        call = screen.later(screen.code, "callers", verb, "asker")
        screen.answer(button)
        assert (call.result(), standings()) == (outcome, after)


def test_an_embedder_decides_on_callers(screen):
    screen.kill("deskhand.host")
    for socket in (screen.own / "run").glob("*.sock"):
        socket.unlink()
    with subprocess.Popen([sys.executable, "-c", EMBEDDER], env=screen.environment) as host:
        try:
            assert until(lambda: list((screen.own / "run").glob("*.sock")), 60)
            for name, outcome in (("friend", "ok"), ("foe", "CALLER_NOT_APPROVED")):
                with screen.as_agent(f"{name}.py"):
                    assert screen.code("list-apps") == outcome
            assert screen("status")["pid"] == host.pid and not screen.prompts()
        finally:
            host.terminate()


def test_where_nothing_can_show_a_prompt_the_answer_is_no(screen):
    form, usual = screen.form(), screen.environment
    screen.kill("deskhand.host")
    screen.kill("deskhand.ui")
    screen.environment = usual | {"QT_QPA_PLATFORM": "missing"}
    try:
        errors = [
            screen.fails("APP_NOT_APPROVED", "snapshot", "--window", form.window),
            screen.fails("CONFIRM_REQUIRED", "clipboard-get"),
            screen.fails("CONFIRM_REQUIRED", "allow", "xterm"),
        ]
        screen.set_standing(None)
        errors.append(screen.fails("CALLER_NOT_APPROVED", "list-apps"))
    finally:
        screen.environment = usual
        screen.kill("deskhand.host")
    assert all("could not ask" in error.message and "policy.toml" in error.suggestion for error in errors)


def test_doctor_through_a_confined_front_speaks_for_its_caller(screen):
    reply = screen.data("batch", '[{"command": "doctor"}]')["results"][0]["data"]
    assert {check["part"] for check in reply["checks"] if check["ok"]} >= {"system packages", "windows", "screenshot"}
    assert len(screen.stored()["callers"]) == 1


def test_the_log_names_the_verified_caller_and_its_refusals(screen):
    screen.set_standing("refused")
    assert screen.code("run", "print('private words')") == "CALLER_NOT_APPROVED"
    (entry,) = screen("log", "-n", 1)["entries"]
    assert (entry["pid"], entry["command"], entry["outcome"]) == (os.getpid(), "run", "CALLER_NOT_APPROVED")
    assert entry["code_length"] == 22 and "private" not in str(entry)
