"""What `launch` sets up for real apps, and desktops that are out of the ordinary."""

import os
import shutil

import psutil
import pytest
from PIL import Image

from tests.support.desk import SYSTEM_PYTHON
from tests.support.forms import Log, browser_command, fresh, serve

pytestmark = pytest.mark.slow


def test_variables_reach_the_app_but_not_from_a_script(desk):
    pid = desk.launch("galculator", options=("--env", "ONE=a=b c", "--env", "TWO="))["pid"]
    assert {"ONE": "a=b c", "TWO": ""}.items() <= psutil.Process(pid).environ().items()
    desk.fails("INVALID_ARGS", "launch", "galculator", "--env", "ONE")
    assert b"confined" in desk.raw("run", 'desktop.launch("mousepad", env=["ONE=1"])').stderr
    assert len(desk("list-windows")["windows"]) == 1


def test_a_java_runtime_that_cannot_load_the_wrapper_starts_without_it(desk, swing):
    log = fresh(desk, "orders") / "log"
    assert (
        desk.launch("java", "--limit-modules", "java.desktop", "-cp", swing, "Orders", log)["window"]["title"]
        == "Orders"
    )


def test_chromium_stores_a_cookie_with_no_keyring_prompt(desk):
    log = Log(fresh(desk, "cookie") / "log")
    page = """<script>document.cookie = "a=b; max-age=99";
        fetch("/", {method: "POST", body: '["loaded", true]'})</script>"""
    command = browser_command(desk, "chromium", serve(page, log.path))
    desk.launch(*[word.replace("store=basic", "store=gnome-libsecret") for word in command])
    assert log.got("loaded", seconds=60)
    assert len(desk("list-windows")["windows"]) == 1
    assert "Safe Storage" in (desk.home / ".local/share/keyrings/desktop.keyring").read_text()


@pytest.mark.parametrize("depth", [16, 30])
def test_a_screen_of_another_depth_has_true_colours(new_desk, tmp_path, monkeypatch, depth):
    server = tmp_path / "Xvfb"
    server.write_text(f'#!/bin/bash\nexec {shutil.which("Xvfb")} "${{@/%x24/x{depth}}}"\n')
    server.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    desk = new_desk()
    assert f"{depth} planes" in desk.tool("xdpyinfo")
    # An odd width, so that rows are padded.
    code = "import tkinter; w = tkinter.Tk(); w.geometry('301x200'); w['bg'] = '#c86432'; w.mainloop()"
    desk.launch(SYSTEM_PYTHON, "-c", code)
    for options in ((), ("--screen",)):
        with Image.open(desk("screenshot", *options)["path"]) as picture:
            colours = picture.convert("RGB").getcolors(1 << 16)
        assert any(count >= 301 * 200 and colour == pytest.approx((200, 100, 50), abs=8) for count, colour in colours)
