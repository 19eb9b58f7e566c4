"""`run`, `reset` and `batch`, through the command line."""

import json
import subprocess

import psutil
import pytest

from deskhand.scripting.advice import MODULES
from tests.support.desk import until
from tests.support.forms import fresh


@pytest.fixture
def app(desk, form):
    """The test form, which scripts know as `app`."""
    shown = form()
    desk("run", f'app = desktop.app("pid:{shown.pid}")')
    return shown


def value(desk, code):
    return desk("run", code)["value"]


def test_names_functions_and_handles_last_until_reset(desk, app):
    desk("run", "field = app.find('textfield \"Name\"')\ndef fill(text):\n    field.set_value(text)")
    desk("run", "fill('Zoë 世界')")
    assert app.got("name", "Zoë 世界")
    assert value(desk, "[field.role, field.name, field.value, field.get()]") == ["textfield", "Name", "", "Zoë 世界"]
    assert "NameError" in desk.fails("SCRIPT_ERROR", "run", "fill", "--session", "another").message
    desk("reset")
    assert "NameError" in desk.fails("SCRIPT_ERROR", "run", "fill").message


def test_the_same_app_or_element_can_be_asked_for_again_and_again(desk, app):
    code = f"[desktop.app('pid:{app.pid}').find('Press').name for _ in range(3)]"
    assert value(desk, code) == value(desk, code) == ["Press"] * 3
    assert value(desk, "from deskhand.script import desktop as same\nsame.call('version') == desktop.call('version')")


def test_a_script_goes_on_after_it_releases_a_button(desk, app):
    desk("run", "app.mouse_down((100, 250))")
    assert value(desk, "app.mouse_up((110, 250))\napp.wait(300)\napp.mouse_down('Pad')\napp.mouse_up()\n'on'") == "on"
    assert until(lambda: len(app.all("up")) == 2)


def test_window_id_means_window_as_on_the_command_line(desk, app):
    assert value(desk, f"desktop.is_('Paid', window_id={app.window!r})") is True
    steps = [{"command": "is", "args": {"ref-id": "Paid", "window-id": app.window}}]
    assert desk("batch", json.dumps(steps))["results"][0]["data"]["result"] is True


def test_the_result_has_prints_reads_and_one_closing_diff(desk, app):
    code = """
print("before")
for word in ("first", "second"):
    app.set_value('textfield "Name"', word)
app.get('textfield "Name"')
hidden = app.snapshot(emit=False)
app.check("Paid")
"second" in hidden"""
    lines = desk.text("run", code).splitlines()
    assert app.got("name", "second") and app.got("paid")
    assert lines[:4] == ["before", '"second"', "True", "3 actions: 3 confirmed"]
    assert [line.count('value="second"') + line.count('"Paid" (checked') for line in lines[4:]] == [1, 1]
    assert desk.text("run", "app.get('textfield \"Name\"')") == '"second"\n'


def test_a_snapshot_is_whole_at_first_and_then_a_diff_of_all_that_was_not_shown(desk, form):
    app = form()
    desk("reset")
    code = f"app = desktop.app('pid:{app.pid}')\napp.check('Paid')\nprint(app.snapshot())"
    assert desk.text("run", code).count('button "Press"') == 1
    assert desk.text("run", "app.snapshot()") == "no change\n"
    changed = value(desk, "app.set_value('textfield \"Name\"', 'x')\napp.snapshot()")
    assert changed.startswith("~ ") and 'value="x"' in changed and "Press" not in changed
    assert 'button "Press"' in value(desk, "app.snapshot(diff=False)")


def test_an_error_names_its_line_and_the_steps_that_ran(desk, app):
    code = "kept = 1\napp.click('Press')\napp.click('button \"Nowhere\"', timeout=0)\napp.click('Press')"
    message = desk.fails("ELEMENT_NOT_FOUND", "run", code).message
    assert message.startswith("line 3: ") and "line 2: click 'Press': confirmed" in message and "Pressed 1" in message
    assert app.all("pressed") == [1]
    assert value(desk, "kept") == 1
    caught = "try:\n    app.click('Nowhere', timeout=0)\nexcept DeskhandError as error:\n    said = str(error)\nsaid"
    assert value(desk, caught).startswith("ELEMENT_NOT_FOUND: ")
    assert "line 2: click" in desk.fails("SCRIPT_ERROR", "run", "\napp.click('Press')\n1 / 0").message


def test_points_views_and_handle_defaults(desk, app):
    shot = value(desk, "app.screenshot(max_width=200)")
    view = value(desk, "app.view")
    assert view == pytest.approx({name: shot[name] for name in ("width", "height", "scale")}, abs=0.01)
    desk("run", "at = app.get('Press', 'center')\napp.click(at['x'], at['y'])\napp.click((at['x'], at['y']))")
    assert app.got("pressed", 2)
    desk("run", "app.scroll('Items', 'down')")
    assert until(lambda: app.last("scrolled"))
    routed = f"desktop.app('pid:{app.pid}', tier='foreground').find(role='button', name='Press').click()['route']"
    assert value(desk, routed) == "foreground"
    assert app.got("pressed", 3)


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("while True: pass", "TIMEOUT"),
        ("while True:\n    try: sleep(50)\n    except BaseException: pass", "TIMEOUT"),
        ("x = []\nwhile True: x.append('a' * 10**6 + str(len(x)))", "LIMIT_EXCEEDED"),
        ("while True:\n    try: print('a' * 1000)\n    except BaseException: pass", "LIMIT_EXCEEDED"),
        ("x = ['a']\nfor _ in range(60): x = [x, x]\nx", "LIMIT_EXCEEDED"),
        ("x = ['a']\nfor _ in range(60): x = [x, x]\ndesktop.click(x)", "LIMIT_EXCEEDED"),
        ("x = ['a' * 10**6]\nfor _ in range(60): x = [x, x]\nrepr(x)", "LIMIT_EXCEEDED"),
    ],
)
def test_a_runaway_script_is_stopped_and_earlier_names_survive(desk, code, error):
    desk("run", "kept = 7")
    failure = desk.fails(error, "run", code, "--timeout", 300 if error == "TIMEOUT" else 100_000)
    assert len(failure.message) < 50_000
    assert value(desk, "kept") == 7


def test_names_set_before_a_step_timed_out_are_kept(desk):
    assert desk.fails("TIMEOUT", "run", "early = 3\nsleep(600_000)", "--timeout", 1500).message.startswith("line 2")
    assert value(desk, "early") == 3


def test_a_script_is_told_that_a_new_host_has_lost_its_names(desk, app):
    desk("stop")
    assert "host was restarted" in desk.fails("SCRIPT_ERROR", "run", "desktop.list_windows()\napp").message


def workers(desk):
    host = psutil.Process(desk("status")["pid"])
    return [child for child in host.children() if child.is_running() and child.name() == "monty"]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ending", ["reset", "interrupt", "dead host"])
def test_an_endless_loop_holds_up_no_other_session_and_leaves_no_process(desk, ending):
    limit = 2500 if ending == "dead host" else 600_000
    others = workers(desk)
    with subprocess.Popen(desk.argv("run", "while True: pass", "--timeout", limit), stderr=subprocess.PIPE) as looping:
        (worker,) = until(lambda: [each for each in workers(desk) if each not in others])
        assert until(lambda: worker.cpu_times().user > 0.05)
        if ending == "reset":
            assert desk("run", "6 * 7", "--session", "other")["value"] == 42
            desk("reset")
            assert b"was reset" in looping.stderr.read()
        elif ending == "interrupt":
            looping.kill()
        else:
            worker.parent().kill()
    try:
        assert until(lambda: gone(worker), 60)
    finally:
        if not gone(worker):
            worker.kill()


@pytest.mark.parametrize(
    ("code", "error", "hint"),
    [
        ("def f():\n    yield 1", "SCRIPT_ERROR", "Build a list"),
        ("d = {1: 2}\ndel d[1]", "SCRIPT_ERROR", "d.pop"),
        ("class E(Exception): pass", "SCRIPT_ERROR", "built-in exception"),
        ("import subprocess", "SCRIPT_ERROR", "json"),
        ("open('notes.txt', 'w')", "SCRIPT_ERROR", "no files"),
        ("import os\nos.environ['HOME']", "SCRIPT_ERROR", "no files"),
        ("exit()", "SCRIPT_ERROR", "return"),
        ("app.click('OK')", "SCRIPT_ERROR", "desktop.app"),
        ("desktop.fill('Name', 'x')", "INVALID_ARGS", "set_value"),
        ("desktop.click(selector='OK')", "INVALID_ARGS", "click(target, button='left'"),
        ("desktop.click('OK', count=0)", "INVALID_ARGS", "click(target, button='left'"),
        ("sleep('1s')", "INVALID_ARGS", "milliseconds"),
        ("desktop.call('run', code='1')", "INVALID_ARGS", "of its own"),
        ("desktop.call('stop')", "POLICY_DENIED", "Ask the person"),
        ("desktop.list_windows(desktop='other')", "POLICY_DENIED", "Leave out"),
        ("desktop.app('true')", "POLICY_DENIED", "installed"),
        ("desktop.screenshot('../out.png')", "POLICY_DENIED", "--files"),
    ],
)
def test_what_a_script_cannot_do_is_told_with_what_it_can(desk, code, error, hint):
    assert hint in desk.fails(error, "run", code).suggestion


def test_the_modules_that_are_recommended_exist_and_help_is_in_python(desk):
    output = desk("run", f"import {', '.join(MODULES)}\ntime.sleep(0.001)\nhelp('set_value')\nhelp()")["output"]
    assert output.startswith("set_value(target, value)\n") and "\nwindow_move(*position" in output


def test_files_opens_one_folder(desk, tmp_path):
    desk("run", "desktop.screenshot('screen.png')", "--files", tmp_path)
    assert (tmp_path / "screen.png").read_bytes().startswith(b"\x89PNG")
    desk.fails("IO_ERROR", "run", "1", "--files", tmp_path / "missing")


def test_scripts_and_batches_saved_with_a_bom_and_crlf(desk, app, tmp_path):
    script = "\ufeffapp.type('textfield \"Notes\"', '''é\r\n''')\r\n".encode()
    steps = [{"command": "type", "args": {"target": 'textfield "Notes"', "text": "ü"}}]
    batch = ("\ufeff" + json.dumps(steps, indent=1, ensure_ascii=False)).replace("\n", "\r\n").encode()
    for command, content in (("run", script), ("batch", batch)):
        (file := tmp_path / command).write_bytes(content)
        desk(command, "-f", file)
        desk(command, input=content)
        file.write_bytes(content.decode("utf-8-sig").encode("utf-16"))
        assert "UTF-8" in desk.fails("INVALID_ARGS", command, "-f", file).suggestion
    assert app.got("notes", "é\né\nüü")


def test_a_pasted_character_is_named_and_the_next_script_runs(desk):
    error = desk.fails("SCRIPT_ERROR", "run", "if 1:\n\xa0\xa0print(1)")
    assert error.message.startswith("line 2:") and "NO-BREAK SPACE" in error.message
    desk("run", "")
    assert desk("run", "\ndesktop.clipboard_set('a')")["steps"][0]["line"] == 2
    assert "LEFT DOUBLE QUOTATION MARK" in desk.fails("INVALID_ARGS", "batch", '[{"世界": 1, “a”: 2}]').message


def test_a_batch_goes_on_after_an_error_unless_told_to_stop(desk, app):
    press = {"command": "click", "args": {"ref_id": app.ref('button "Press"')}}
    steps = json.dumps([press, {"command": "click", "args": {"target": "@e99999"}}, press])
    data = desk.data("batch", steps)
    assert [each["ok"] for each in data["results"]] == [True, False, True] and data["failed"] == 1
    assert data["results"][1]["error"]["code"] == "STALE_REF"
    assert desk.data("batch", steps, "--stop-on-error")["skipped"] == 1
    desk("batch", json.dumps([{"command": "press", "args": {"combo": "ctrl+k"}}]))
    assert app.got("shortcut") and app.all("pressed") == [1, 2, 3]

    assert "step 2" in desk.fails("INVALID_ARGS", "batch", json.dumps([press, {"args": {}}])).message
    desk.fails("INVALID_ARGS", "batch", "[{")
    refused = desk.data("batch", json.dumps([{"command": "batch", "args": {"steps": [press]}}, {"command": "stop"}]))
    assert [each["error"]["code"] for each in refused["results"]] == ["INVALID_ARGS", "POLICY_DENIED"]
    ref = press["args"]["ref_id"]
    unclear = [{"command": "click", "args": {"ref_id": ref, "target": "Press"}}]
    unclear += [{"command": "key", "args": {"key": ref, "repeat": 2}}]
    click, key = desk.data("batch", json.dumps(unclear))["results"]
    assert "twice" in click["error"]["message"] and "--repeat" in key["error"]["message"] and key["command"] == "press"
    assert app.all("pressed") == [1, 2, 3]


@pytest.mark.slow
def test_a_handle_for_a_window_follows_its_dialogs_and_its_new_title(desk):
    file = fresh(desk, "notes") / "renamed.txt"
    desk.launch("mousepad")
    desk.session += "-other"
    code = f"""
note = desktop.app(window="Untitled")
note.type("one cat")
note.menu("Search > Find and Replace")
note.set_value("Search for", "cat")
note.click("Close")
note.menu("File > Save As")
note.set_value('textfield "Name"', {str(file)!r})
note.click('button "Save"')
note.wait(window="renamed.txt")
note.type(" more")
note.save()"""
    assert "menubar" not in desk("run", code)["changes"]  # a diff, though the session has never seen the window
    assert file.read_text() == "one cat more"
    assert "menubar" in value(desk, "note.snapshot()")
