"""Apps with no tree, driven by their text alone. The app says what arrived."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Log, browser_command, fresh, serve

PASSWORD = "tulip-Harbour-42"
LOOKS = [(1, "light"), (1, "dark"), (2, "light"), (2, "dark")]
# Loading the models takes many seconds on a busy machine.
PATIENCE = ("--timeout", 60_000)


def open_tk(desk, scale=1, theme="light"):
    log = Log(fresh(desk, "depot") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "depot_tk.py", log.path, scale, theme)
    return log


def open_page(desk, page, *flags, query=""):
    log = Log(fresh(desk, "depot") / "log")
    desk.launch(*browser_command(desk, "chromium", serve(page, log.path) + query), *flags)
    return log


def refs(desk, text):
    return [line["ref"] for line in desk("ocr")["lines"] if line["text"] == text]


def dispatch_an_order(desk, log):
    desk("wait", "--text", "Nothing sent", *PATIENCE)
    assert 'text "Dispatch"' in desk.text("snapshot")
    desk("type", "Customer", "Acme")
    desk("type", "City", "Lille Nord")
    desk("type", "Acme", " Ltd")  # by the text in the field, and at its end
    desk("click", "Urgent")
    desk.fails("ACTION_NOT_SUPPORTED", "type", "Dispatch", "no button is pressed for this")
    done = desk("click", '"Dispatch"')
    assert log.got("dispatched", ["Acme Ltd", "Lille Nord", True]) and len(log.all("dispatched")) == 1
    assert done["route"] == "background"
    desk("wait", "--element", "Sent to Acme Ltd", *PATIENCE)
    return done


@pytest.mark.parametrize(
    ("scale", "theme"), [LOOKS[0], *(pytest.param(*each, marks=pytest.mark.slow) for each in LOOKS[1:])]
)
def test_a_tk_program_is_driven_by_its_text(desk, scale, theme):
    log = open_tk(desk, scale, theme)
    done = dispatch_an_order(desk, log)
    assert done["effect"] == "confirmed" and '"Sent to Acme Ltd" (was "Nothing sent")' in done["changes"]
    desk("click", "Orders")
    assert 'text "Archive all orders?"' in desk("click", "Archive")["changes"]
    desk("click", "Go ahead")
    assert log.got("archived")
    shown = desk("snapshot", "-i")
    assert "Tk offers no accessibility tree" in shown["note"] and shown["ref_count"] > 15
    assert PASSWORD[:5] not in json.dumps([shown, desk("read")])


@pytest.mark.slow
@pytest.mark.parametrize(("scale", "theme"), LOOKS)
def test_a_canvas_page_is_driven_by_its_text(new_desk, scale, theme):
    desk = new_desk("1920x1500")
    page = (APPS / "depot.html").read_text()
    log = open_page(desk, page, f"--force-device-scale-factor={scale}", query=f"?{theme}")
    desk("wait", "--element", "canvas", *PATIENCE)
    desk("window", "move", 80, 40)
    assert desk("get", "canvas", "--property", "bounds", "--coord", "screen")["value"]["width"] == pytest.approx(
        520 * scale, abs=2
    )
    dispatch_an_order(desk, log)


def test_a_ref_lasts_until_its_pixels_or_its_row_change(desk):
    log = open_tk(desk)
    desk("wait", "--text", "Nothing sent", *PATIENCE)
    (order,), (send,), (status,) = (refs(desk, text) for text in ("Order 1041", "Dispatch", "Nothing sent"))
    cancels = refs(desk, "Cancel")
    assert all(ref in desk.fails("AMBIGUOUS_TARGET", "click", "Cancel").message for ref in cancels)
    desk("window", "move", 40, 60)
    desk("click", send)
    desk("press", send)
    assert until(lambda: len(log.all("dispatched")) == 2)
    assert "Sent to" in desk.fails("STALE_REF", "click", status).message

    desk("click", cancels[1])
    assert log.got("cancelled", "Order 1042")
    # The same button, pixel for pixel, would now cancel another order.
    desk.fails("STALE_REF", "click", cancels[1])
    assert desk("is", order)["result"]
    desk("press", "F3")  # the same words in other colours
    desk.fails("STALE_REF", "click", order)
    desk.fails("STALE_REF", "click", send.replace("o", "e"))
    assert (log.all("cancelled"), len(log.all("dispatched"))) == (["Order 1042"], 2)


@pytest.mark.slow
def test_what_pixels_cannot_answer_is_refused_with_a_next_step(desk):
    log = open_tk(desk)
    desk("wait", "--text", "Nothing sent", *PATIENCE)
    quick = ("--timeout", 0)
    assert 'text "Dispatch"' in desk.fails("ELEMENT_NOT_FOUND", "click", "Despatch", *quick).message
    assert 'text "Nothing sent"' in desk.fails("ELEMENT_NOT_FOUND", "click", "sent", *quick).message
    assert "name alone" in desk.fails("ELEMENT_NOT_FOUND", "click", 'button "Dispatch"', *quick).suggestion
    desk.fails("ACTION_NOT_SUPPORTED", "is", "Urgent", "--property", "checked")
    for words in (["check", "Urgent"], ["select", "City", "x"], ["expand", "City"]):
        refusal = desk.fails("ACTION_NOT_SUPPORTED", *words)
        assert words[1] in refusal.message and "only pixels" in refusal.message and "Click it" in refusal.suggestion
    desk("window", "minimize")
    assert "minimized" in desk.fails("ACTION_FAILED", "ocr").message
    assert "text in its pixels was not read" in desk.text("snapshot")
    assert not log.path.read_text()


@pytest.mark.slow
def test_a_trace_names_text_so_that_it_can_be_replayed(desk):
    open_tk(desk)
    desk("wait", "--text", "Nothing sent", *PATIENCE)
    desk("trace", "start")
    desk("click", refs(desk, "Cancel")[2])
    desk("trace", "stop")
    desk("trace", "export", "--output", "again.py")
    assert 'text "Cancel" #3' in (desk.home / "again.py").read_text()


@pytest.mark.slow
def test_a_script_finds_text_and_its_last_diff_shows_the_result(desk):
    log = open_tk(desk)
    code = 'app = desktop.app("depot_tk")\napp.type("Customer", "Zed")\napp.find("Dispatch").click()'
    assert "Sent to Zed" in desk.text("run", code)
    assert log.got("dispatched", ["Zed", "", False])


@pytest.mark.slow
def test_text_that_changes_while_the_click_waits_for_the_person_is_not_clicked(desk, person):
    log = open_tk(desk)
    desk("wait", "--text", "Nothing sent", *PATIENCE)
    pid, click = desk.pids[-1], ("click", refs(desk, "Cancel")[0], "--tier", "foreground", *PATIENCE)
    at_work = person()
    with ThreadPoolExecutor() as pool:
        with at_work.typing():
            waiting = pool.submit(desk.fails, "STALE_REF", *click)
            desk("wait", 3000)  # an earlier change is refused all the same, only sooner
            os.kill(pid, signal.SIGUSR1)
            assert log.got("cancelled", "Order 1041")
        print(waiting.result())
    assert log.all("cancelled") == ["Order 1041"]


@pytest.mark.slow
def test_a_password_field_is_not_read_even_if_it_draws_its_text(desk):
    # The words lie behind a clear password field, as if it showed what it holds.
    style = "position: absolute; left: 20px; width: 300px; font: 16px sans-serif"
    open_page(
        desk,
        f'<p style="{style}; top: 80px">plain words</p>'
        f'<div aria-hidden=true style="{style}; top: 22px">{PASSWORD}</div>'
        f'<input type=password aria-label=Key style="{style}; top: 20px; background: none">',
    )
    desk("wait", "--element", 'textfield "Key"', *PATIENCE)
    assert until(lambda: "plain words" in desk.text("ocr"), 60)
    assert "Harbour" not in desk.text("ocr", "--force")


@pytest.mark.slow
def test_without_the_extra_each_way_in_says_how_to_install_it(new_desk, tmp_path, monkeypatch):
    (tmp_path / "rapidocr.py").write_text("raise ModuleNotFoundError(\"No module named 'rapidocr'\")")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    desk = new_desk()
    open_tk(desk)
    shown = desk.text("snapshot")
    assert "Tk offers no accessibility tree" in shown and "screenshot" in shown and "--force '.[ocr]'" in shown
    assert "--force '.[ocr]'" in desk.fails("PLATFORM_NOT_SUPPORTED", "ocr").suggestion
    assert "--force '.[ocr]'" in desk.fails("ELEMENT_NOT_FOUND", "click", "Dispatch", "--timeout", 0).suggestion
    assert desk("click", "5,100")["route"] == "background"


@pytest.mark.slow
def test_reading_opens_no_connection_and_writes_no_file(tmp_path):
    code = """if True:
        import asyncio, sys
        from PIL import Image, ImageDraw, ImageFont
        reached = []
        sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and reached.append(event))
        from deskhand.backends.ocr.rapid import RapidRecognizer
        image = Image.new("RGB", (200, 60), "white")
        ImageDraw.Draw(image).text((20, 20), "Dispatch", "black", ImageFont.load_default(16))
        print(asyncio.run(RapidRecognizer().read(image))[0][0].text, reached)
    """
    # ONNX Runtime's telemetry would leave an id of this machine in HOME.
    home = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    done = subprocess.run([sys.executable, "-c", code], env=home, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == ("Dispatch []\n", "", [])
