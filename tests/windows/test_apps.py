"""The installed command line, against real programs."""

import ctypes
import json
import subprocess
import sys
from ctypes import wintypes

import psutil
import pytest
from PIL import Image, ImageGrab

from deskhand.backends.protocols.clipboard import Exclusive, Selection
from tests.support.desk import APPS, until
from tests.support.forms import Log
from tests.windows.screen import person_taps, pointer, user32

TEXT = 'héllo 世界 🙂 <a href="x">{y}</a>\n\tindented %PATH% ^&'


@pytest.mark.parametrize("tier", ["background", "foreground"])
def test_unicode_reaches_a_covered_notepad_and_the_person_keeps_their_window(screen, tier):
    notepad, theirs = screen.notepad(), screen.notepad("theirs.txt")
    theirs("focus-window")
    assert until(lambda: user32.GetForegroundWindow() == theirs.handle)
    resting = pointer()
    typed = notepad("type", "-", "--tier", tier, "--timeout", 30_000, input=TEXT.encode())
    assert (typed["route"], "focus" in typed["disturbed"]) == (tier, tier == "foreground")
    notepad("press", "ctrl+s", "--tier", tier, "--timeout", 30_000)
    assert notepad.saved(TEXT) == TEXT
    assert until(lambda: user32.GetForegroundWindow() == theirs.handle) and pointer() == resting
    theirs("press", "x ctrl+s", "--timeout", 30_000)
    assert theirs.saved("x") == "x"


def test_the_persons_key_ends_a_visit_and_nothing_stays_down(screen):
    notepad, shift = screen.notepad(), 0x10
    holding = screen.argv(
        "--json", "hold-key", "shift", "--ms", 60_000, "--tier", "foreground", "--window", notepad.window
    )
    with subprocess.Popen([*holding, "--timeout", "90000"], stdout=subprocess.PIPE) as call:
        assert until(lambda: user32.GetAsyncKeyState(shift) & 0x8000, 60)
        person_taps(0x87)  # F24
        assert json.loads(call.communicate()[0])["error"]["code"] == "PAUSED"
    assert not user32.GetAsyncKeyState(shift) & 0x8000


def test_windows_are_moved_hidden_pictured_and_closed(screen):
    notepad, cover = screen.notepad(), screen.notepad("cover.txt")
    notepad("window move", 40, 50)
    notepad("window resize", 500, 300)
    box = wintypes.RECT()
    user32.GetWindowRect(notepad.handle, ctypes.byref(box))
    assert (box.left, box.top, box.right, box.bottom) == pytest.approx((40, 50, 540, 350), abs=12)  # the unseen border
    cover("window move", 300, 200)
    cover("focus-window")
    shot = notepad("screenshot", "own.png")
    image = Image.open(screen.home / "own.png")
    assert (image.size, image.getpixel((100, 200))) == ((500, 300), (255, 255, 255))
    # Where Windows gives no picture of the window itself, the other window is left out, and that is said.
    assert image.getpixel((400, 200)) == ((128, 128, 128) if "note" in shot else (255, 255, 255))
    notepad("window maximize")
    assert user32.IsZoomed(notepad.handle)
    notepad("window minimize")
    assert user32.IsIconic(notepad.handle)
    screen.fails("ACTION_FAILED", "screenshot", "--window", notepad.window)
    notepad("window restore")
    assert not user32.IsIconic(notepad.handle)
    notepad("close-app")
    assert not user32.IsWindow(notepad.handle)


def test_the_clipboard_carries_text_and_pictures(screen):
    notepad = screen.notepad()
    screen("clipboard-set", "one 世界\ntwo")
    notepad("press", "ctrl+v ! ctrl+s ctrl+a ctrl+c", "--timeout", 30_000)
    assert notepad.saved("one 世界\ntwo!") == "one 世界\ntwo!"
    assert screen("clipboard-get")["text"] == "one 世界\ntwo!"
    Image.new("RGB", (3, 2), (0, 102, 204)).save(screen.home / "blue.png")
    screen("clipboard-set", "--image", "blue.png")
    assert ImageGrab.grabclipboard().convert("RGB").getcolors() == [(6, (0, 102, 204))]
    assert Image.open(screen("clipboard-get")["path"]).getpixel((2, 1))[:3] == (0, 102, 204)


def test_a_qt_program_is_read_through_ui_automation_and_clicked(screen):
    log = Log(screen.home / "log")
    screen.launch(sys.executable, APPS / "form_pyside6.py", log.path)
    tree = screen.text("snapshot", "--timeout", 60_000)
    for line in ('textfield "Name"', 'textfield "Password" (password)', 'checkbox "Paid"', 'button "Press"'):
        assert line in tree
    assert "Item 3" in tree
    clicked = screen("click", 'button "Press"', "--timeout", 60_000)
    assert (clicked["effect"], log.all("pressed")) == ("confirmed", [1])
    assert "Pressed 1" in clicked["changes"]


def test_a_frozen_app_says_so_and_delays_no_other(screen):
    frozen, other = screen.notepad(), screen.notepad("other.txt")
    process = psutil.Process(screen.pids[0])
    process.suspend()
    try:
        screen.fails("APP_NOT_RESPONDING", "snapshot", "--window", frozen.window)
        other("press", "x ctrl+s", "--timeout", 30_000)
        assert other.saved("x") == "x"
    finally:
        process.resume()


def test_the_demo_tells_its_steps_in_utf8(screen):
    done = screen.raw("demo")
    screen.pids += [each["pid"] for each in screen("list-windows")["windows"] if each["title"].startswith("greeting-")]
    assert done.returncode == 0 and "Grüße, 世界 🙂".encode() in done.stderr, done.stderr


def test_doctor_describes_the_session_and_smoke_saves_a_file(screen):
    checks = {check["part"]: check for check in screen.data("doctor")["checks"]}
    assert {"session", "desktop", "integrity", "UIAccess"} <= checks.keys() and checks["desktop"][
        "detail"
    ] == "unlocked"
    checks = {check["part"]: check for check in screen.data("smoke", "--full")["checks"]}
    screen.pids += [each["pid"] for each in screen("list-windows")["windows"] if each["title"].startswith("greeting-")]
    for part in ("editing", "screenshot"):
        assert checks[part]["ok"], checks[part]["detail"]


def test_save_writes_the_file_and_completes_the_common_dialog(screen):
    notepad = screen.notepad()
    notepad("type", "draft", "--timeout", 30_000)
    assert notepad("save", "--timeout", 60_000)["effect"] == "confirmed" and notepad.saved("draft") == "draft"
    notepad("press", "alt+f a", "--tier", "foreground", "--timeout", 30_000)
    saved = screen("save", "copy.txt", "--timeout", 60_000)
    assert (saved["effect"], (screen.home / "copy.txt").read_text("utf-8-sig")) == ("confirmed", "draft")


def test_what_an_agent_copies_is_its_own_and_stays_out_of_the_history(screen, app):
    notepad, app = screen.notepad(), app()
    board = app.backend.boards[Selection.CLIPBOARD]
    app.run(board.write(app.backend.extras.text_formats("theirs")))
    notepad("press", "a b ctrl+a ctrl+c End ctrl+v ctrl+s", "--timeout", 30_000)
    assert notepad.saved("abab") == "abab"
    assert until(lambda: app.run(app.backend.clipboard.get()) == "theirs")
    app.run(board.write({}, Exclusive(app.backend.extras.text_formats("lent"), bool)))
    assert user32.IsClipboardFormatAvailable(
        user32.RegisterClipboardFormatW("ExcludeClipboardContentFromMonitorProcessing")
    )
