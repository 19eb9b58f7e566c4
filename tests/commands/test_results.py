"""What a reply says of an action. tests/truth measures how often it is right."""

import json
import os
import signal
import subprocess

import pytest

from tests.support.desk import until
from tests.support.forms import Log, browser_command, fresh, serve

PAGE = """<meta charset=utf-8><title>Results</title>
<script>const tell = name => fetch("/", {method: "POST", body: JSON.stringify([name, true])})</script>
<button onclick="tell('slow'); setTimeout(() => { out.textContent = 'Finished'; tell('finished') }, 3000)">Slow</button>
<button onclick="tell('inert')">Inert</button>
<button onclick="notes.innerHTML = '<p>Stored'">Store</button><div id=notes></div>
<button onclick="setTimeout(() => notes.firstChild.remove(), 600)">Expire</button>
<label>Phone <input oninput="value = value.replace(/^([0-9]{3})([0-9]{3})([0-9]{4})$/, '($1) $2-$3')"></label>
<p id=out>Waiting</p>"""


@pytest.fixture
def page(desk):
    log = Log(fresh(desk, "results") / "log")
    desk.launch(*browser_command(desk, "chromium", serve(PAGE, log.path)))
    desk("wait", "--element", 'button "Slow"', "--timeout", 60_000)
    desk("snapshot")
    return log


def test_late_answers_expected_elements_and_masks(desk, page):
    assert desk("click", "Slow")["effect"] != "confirmed"
    assert page.got("finished")
    assert until(lambda: desk("wait", "--text", "Finished", "--session", "other", "--window", "Results"))
    text = desk.text("click", "Inert")
    assert text.startswith("since the last reply:\n  ") and '"Finished"' in text.partition(" via ")[0]
    assert "since_last_reply" not in desk("get", "Inert")

    masked = desk("type", "Phone", "5551234567")
    assert masked["effect"] == "confirmed" and "(555) 123-4567" in masked["note"]

    answer = json.loads(desk.raw("--json", "click", "Inert", "--expect", "Never", "--timeout", 1500).stdout)
    assert (answer["error"]["code"], answer["error"]["delivered"]) == ("ACTION_FAILED", True)
    assert len(page.all("inert")) == 2
    assert desk("click", "Inert", "--expect", "Finished")["effect"] != "confirmed"  # it showed before


def test_an_expected_element_is_waited_for(desk, page):
    clicked = desk("click", "Slow", "--expect", 'text "Finished"', "--timeout", 30_000)
    assert (clicked["effect"], clicked["evidence"]) == ("confirmed", 'text "Finished" showed')
    assert "Finished" in clicked["changes"]


def test_a_notice_that_goes_after_a_click_does_not_prove_it(desk, page):
    assert desk("click", "Store")["effect"] == "confirmed"
    clicked = desk("click", "Expire")
    assert clicked["effect"] == "unconfirmed" and '- text "Stored"' in clicked["changes"]


def test_a_panel_that_a_button_shows_and_hides_proves_each_click(desk):
    desk.launch("featherpad")
    desk("snapshot")
    assert [desk("click", 'button "Jump to"')["effect"] for _ in range(3)] == ["confirmed"] * 3


def test_a_reply_says_whether_anything_was_delivered(form):
    app = form()
    assert app("check", "Paid")["delivered"] is True
    again = app("check", "Paid")
    assert (again["effect"], again["delivered"]) == ("no_change", False)
    assert "delivered, and nothing changed" in app.text("click", "Inert")
    missing = json.loads(app.desk.raw("--json", "click", "Nothing", "--timeout", 0).stdout)
    assert missing["error"]["delivered"] is False
    assert app.all("paid") == [True]


def test_a_caret_a_selection_and_a_copy_are_changes(form):
    app = form()
    app("set-value", "Name", "some words")
    assert "caret at 0" in app("press", "Home")["changes"]
    assert "selection 0-10" in app("press", "shift+End")["changes"]
    assert app("press", "ctrl+c")["evidence"] == "the app copied to the clipboard"
    assert app.desk.paste() == "some words"


def test_a_timeout_bounds_the_time_in_the_queue(form):
    app = form()
    with subprocess.Popen(
        app.desk.argv("hold-key", "shift", "--ms", 60_000, "--session", "holder", "--window", app.window)
    ) as holder:
        assert app.got("held", "Shift_L")
        app.fails("TIMEOUT", "click", "Press", "--timeout", 500)
        holder.send_signal(signal.SIGINT)
    app("check", "Paid")
    assert app.all("pressed") == []


def test_a_crash_is_not_a_quit(desk):
    desk.launch("mousepad", "--disable-server")
    assert desk("menu", "File > Quit")["effect"] == "confirmed"
    pid = desk.launch("mousepad", "--disable-server")["pid"]
    with subprocess.Popen(desk.argv("--json", "hold-key", "a", "--ms", 3000), stdout=subprocess.PIPE) as holder:
        assert until(lambda: desk("list-windows", "--session", "other")["windows"][0]["title"].startswith("*"))
        os.kill(pid, signal.SIGKILL)
        assert json.loads(holder.stdout.read())["data"]["evidence"] == "the app crashed"


def test_an_app_that_a_script_launched_quits_without_a_false_alarm(desk):
    desk("run", "app = desktop.app('mousepad')")
    assert desk("menu", "File > Quit", "--app", "mousepad")["effect"] == "confirmed"


@pytest.mark.slow
def test_typing_in_kate_is_read_back_although_its_status_bar_claims_the_focus(desk):
    (file := fresh(desk, "kate") / "notes.txt").touch()
    desk.launch("kate", "--new", file)
    assert [desk("type", word)["effect"] for word in ("one", " two", " three")] == ["confirmed"] * 3
    desk("press", "ctrl+s")
    assert until(lambda: file.read_text().strip() == "one two three")


def test_choose_file_is_confirmed_by_the_file_or_the_title(desk):
    folder = fresh(desk, "chosen")
    (folder / "old.txt").write_text("old")
    desk.launch("mousepad", "--disable-server")
    for item, name in [("Save As", "new.txt"), ("Open", "old.txt")]:
        desk("menu", f"File > {item}")
        assert desk("choose-file", folder / name)["effect"] == "confirmed"
    assert (folder / "new.txt").exists()
