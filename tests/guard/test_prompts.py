"""What the person sees: prompts, the panel and the tray."""

import asyncio
import json
import re

import pytest
from PIL import ImageGrab

from deskhand.guard import questions
from deskhand.guard.ui_client import persons_ui
from tests.support.desk import until

APP = "Form_gtk3.py"


def stranger(screen, name="stranger"):
    with screen.as_agent(f"{name}.py"):
        assert screen.code("list-apps", "--timeout", 0) == "CALLER_NOT_APPROVED"


def standing(screen, name="stranger"):
    return next((each["standing"] for each in screen.stored()["callers"].values() if each["name"] == name), None)


def test_an_approved_agent_cannot_answer_a_prompt(screen):
    screen.set_policy(f'allow = ["{APP}"]')
    form = screen.form()
    stranger(screen)
    x, y = screen.find("Allow")["center"]
    (prompt,) = screen.prompts()
    assert f"w-{screen.tool('xdotool', 'getactivewindow')}" == form.window
    (allow,) = screen("find", 'button "Allow"', "--window", prompt)["matches"]
    screen.tool("xdotool", "windowactivate", "--sync", prompt, "key", "Tab")
    click = {"action": "left_click", "coordinate": [x, y]}
    attempts = [
        ["click", allow["ref"]],
        ["click", f"{x},{y}", "--coord", "screen", "--screen", "--tier", "foreground"],
        ["press", "space", "--window", prompt],
        ["exec", "--adapter", "anthropic", json.dumps(click)],
        ["exec", json.dumps({"action": "press", "keys": "space"})],
        ["close-app", "deskhand", "--force"],
        ["click", 'button "Press"', "--app", APP],
    ]
    calls = [screen.later(screen.code, *words) for words in attempts]
    assert [call.result() for call in calls] == ["SELF_TARGET_REFUSED"] * len(attempts)
    assert (screen.prompts(), standing(screen), form.path.read_text()) == ([prompt], "waiting", "")
    screen("pause")
    assert screen.code("click", allow["ref"]) == "PAUSED"


def test_the_log_has_the_wait_for_an_answer(screen):
    form = screen.form()
    reading = screen.later(screen, "snapshot", "--window", form.window, "--verbose")
    screen.answer("Allow for This Session")
    assert re.search(rf"waited [1-9]\d+ ms for the person's answer about {APP}", reading.result()["log"][0])


def test_return_never_allows_and_escape_refuses(screen):
    stranger(screen, "<b>first&")
    stranger(screen, "second")
    screen.find("Allow")
    (prompt,) = screen.prompts()
    assert "Let <b>first& use" in screen.words()
    screen.keys(prompt, "Return", "Tab", "Return", "KP_Enter", "Escape")
    assert until(lambda: standing(screen, "<b>first&") == "refused")
    assert until(lambda: "Let second use" in screen.words())
    screen.find("Allow")
    screen.keys(*screen.prompts(), "Tab", "space")
    assert until(lambda: standing(screen, "second") == "allowed")


def test_equal_prompts_merge_and_unanswered_ones_expire(screen):
    question = questions.about_loosening("A test asks to", ["try"])

    async def ask(*asked):
        return await asyncio.gather(*map(persons_ui().ask, asked))

    with screen.inside():
        assert asyncio.run(ask(question.model_copy(update={"seconds": 0.1}))) == [None]
        pressed = screen.later(screen.answer, "Allow")
        assert asyncio.run(ask(question, question)) == ["Allow", "Allow"]
    pressed.result()


def test_if_the_prompts_process_dies_the_answer_is_no(screen):
    screen("pause")
    # Hiding the display from the command does not make a terminal's word enough.
    screen("list-apps")
    hidden = {name: value for name, value in screen.environment.items() if name != "DISPLAY"}
    call = screen.later(screen.code, "resume", env=hidden)
    screen.find("Allow")
    screen.kill("deskhand.ui")
    assert call.result() == "CONFIRM_REQUIRED"
    assert screen("status")["paused"]


def test_each_button_of_the_panel(screen):
    def lists():
        (policy,) = screen("config")["policies"]
        return policy["allow"], policy["deny"]

    screen.set_policy('allow = ["one", "two"]\ndeny = ["three"]')
    screen("panel")
    window = screen.window("deskhand")
    screen.tool("xdotool", "windowmove", "--sync", window[2:], 0, 30)
    assert screen.code("click", 'button "Pause"', "--window", window) == "SELF_TARGET_REFUSED"
    assert screen.code("window", "close", "--window", window) == "SELF_TARGET_REFUSED"
    assert until(lambda: "Tried to click in deskhand, but deskhand's own windows are for you" in screen.words())

    screen.press("Pause")
    assert until(lambda: screen("status")["paused"])
    screen.find("Resume")
    screen.keys(window[2:], "Return", "space")
    assert until(lambda: not screen("status")["paused"])

    stranger(screen)
    for button, after in (("Don't Allow", "refused"), ("Forget", None)):
        screen.press(f"{button} stranger")
        assert until(lambda after=after: standing(screen) == after and not screen.prompts())
    stranger(screen)
    for button, after in (("Allow", "allowed"), ("Revoke", "refused"), ("Allow", "allowed")):
        screen.press(f"{button} stranger")
        assert until(lambda after=after: standing(screen) == after and not screen.prompts())

    for button, after in (
        ("Revoke one", (["two"], ["three"])),
        ("Forget three", (["two"], [])),
        ("Deny two", ([], ["two"])),
        ("Allow two", (["two"], [])),
    ):
        screen.press(button)
        assert until(lambda after=after: lists() == after)

    form = screen.form()
    call = screen.later(screen.code, "snapshot", "--window", form.window)
    screen.answer("Deny")
    assert call.result() == "APP_NOT_APPROVED"
    screen.end([form.pid])
    screen.press(f"Ask Again {APP}")
    assert until(lambda: not any(each["denied_apps"] for each in screen.stored()["callers"].values()))


def test_the_tray_shows_the_state_and_its_menu_holds_input_back(screen):
    def shows(colour):
        with screen.inside():
            corner = ImageGrab.grab((1200, 760, 1280, 800), xdisplay=screen.environment["DISPLAY"])
        return colour in {each for _, each in corner.convert("RGB").getcolors(1 << 20)}

    def open_menu():
        others = set(screen.own_windows())
        screen.tool("xdotool", "mousemove", 1267, 787, "click", 3)
        assert until(lambda: set(screen.own_windows()) - others)

    screen.set_policy(f'allow = ["{APP}"]')
    form = screen.form()
    screen.spawn("trayer", "--edge", "bottom", "--align", "right", "--widthtype", "pixel", "--width", 60)
    screen.window("panel")
    waiting = screen.later(screen.code, "wait", "--text", "Pressed 1", "--app", APP, "--timeout", 60_000)
    assert until(lambda: shows((0x1D, 0x6F, 0xE0)))
    open_menu()
    assert screen.code("click", 'button "Press"', "--app", APP) == "SELF_TARGET_REFUSED"
    screen.tool("xdotool", "key", "Down", "Return")
    assert until(lambda: shows((0xC2, 0x57, 0x0C)))
    open_menu()
    screen.tool("xdotool", "key", "Down", "Return")
    assert until(lambda: screen.code("click", 'button "Press"', "--app", APP) == "ok")
    assert waiting.result() == "ok" and form.all("pressed") == [1]
    assert until(lambda: shows((0x6B, 0x72, 0x80)))


@pytest.mark.slow
def test_the_panel_is_read_only_with_a_yes(screen):
    screen.set_policy('deny = ["Diary"]')
    screen("panel")
    window = screen.window("deskhand")
    assert [each["allowed"] for each in screen("list-windows")["windows"]] == [False]
    reading = screen.later(screen.text, "snapshot", "--window", window)
    screen.find("Allow for This Session")
    assert "It could read the panel" in screen.words() and not reading.done()
    screen.answer("Allow for This Session")
    assert "Diary" in reading.result()
    assert screen.code("click", 'button "Pause"', "--window", window) == "SELF_TARGET_REFUSED"
