"""Apps, windows, waiting and the clipboard."""

import io
import subprocess

import psutil
from PIL import Image

from tests.support.desk import until


def test_launch_leaves_the_person_their_focus_and_close_app_returns_a_question(desk, person):
    at_work = person()
    launched = desk.launch("Mousepad")
    assert psutil.Process(launched["pid"]).name() == "mousepad"
    assert at_work.has_all_back()
    assert at_work.lost() <= set(launched["disturbed"])
    assert {app["name"] for app in desk("list-apps")["apps"]} == {"Person", "Mousepad"}
    assert {"name": "Mousepad", "id": "org.xfce.mousepad"} in desk("list-apps", "--installed")["apps"]
    for name in ("MOUSEPAD", "org.xfce.mousepad", "/usr/bin/mousepad", f"pid:{launched['pid']}"):
        assert desk("snapshot", "--app", name)["window"] == launched["window"]["id"]
    desk("type", "textfield", "unsaved")
    asked = desk("close-app", "mousepad")
    assert (asked["closed"], "Don't Save" in asked["changes"]) == (False, True)
    desk("click", "Don't Save")
    assert until(lambda: not psutil.pid_exists(launched["pid"]))
    # The person's window has the focus, and is not what this session meant.
    desk.fails("APP_NOT_FOUND", "type", "lost")
    assert at_work.received() == ""


def test_launch_waits_for_an_app_that_shows_its_window_and_then_loads(desk):
    slow = (
        "import gi, time; gi.require_version('Gtk', '3.0'); from gi.repository import GLib, Gtk\n"
        "Gtk.Window(child=Gtk.Button(label='Loaded')).show_all(); GLib.timeout_add(60, time.sleep, 6); Gtk.main()"
    )
    assert 'button "Loaded"' in desk.launch("/usr/bin/python3", "-c", slow)["changes"]


def test_launch_says_why_there_is_no_window(desk):
    desk.fails("APP_NOT_FOUND", "launch", "not-installed-at-all")
    assert (
        "no such thing"
        in desk.fails("ACTION_FAILED", "launch", "sh", "--", "-c", "echo no such thing >&2; exit 3").message
    )


def test_windows_are_moved_sized_hidden_focused_and_closed(form):
    app, other = form(), form("qt5")
    desk, number = app.desk, app.window[2:]
    app("window move", "120,90")
    app("window resize", 700, 600)
    facts = desk.tool("xwininfo", "-id", number)
    for fact in ("Absolute upper-left X:  120", "Absolute upper-left Y:  90", "Width: 700", "Height: 600"):
        assert fact in facts
    app.fails("ACTION_FAILED", "window", "resize", 5, 5)
    for command, state in [("maximize", "MAXIMIZED"), ("minimize", "HIDDEN")]:
        app(f"window {command}")
        assert state in desk.tool("xprop", "-id", number, "_NET_WM_STATE")
        app("window restore")
        assert state not in desk.tool("xprop", "-id", number, "_NET_WM_STATE")
    desk("focus-window", "--title", "qt5")
    assert desk.tool("xdotool", "getactivewindow") == other.window[2:]
    assert [window["id"] for window in desk("list-windows")["windows"]] == [other.window, app.window]
    desk.tool("wmctrl", "-i", "-r", number, "-t", 1)
    assert until(
        lambda: (
            [[each["id"] for each in space["windows"]] for space in desk("spaces")["spaces"]]
            == [[other.window], [app.window]]
        )
    )
    app("window close")
    assert until(lambda: not psutil.pid_exists(app.pid))


def test_get_state_gives_what_it_can(desk, form):
    desk.tool("xdotool", "mousemove", 31, 42)
    state = desk("get-state")
    assert (state["cursor"]["x"], state["cursor"]["y"]) == (31, 42)
    assert (state["tree"], list(state["notes"])) == (None, ["tree"])
    form()
    assert desk("get-state")["tree"]["name"] == "Form gtk3"


def test_every_form_of_wait(form, tmp_path):
    app = form(environment=["GTK_THEME=Adwaita", f"XDG_CONFIG_HOME={tmp_path}"])  # so that the caret blinks
    desk = app.desk

    def meanwhile(act, *words):
        with subprocess.Popen(desk.argv("wait", *words), stdout=subprocess.PIPE) as waiting:
            while waiting.poll() is None:
                desk("--session", "other", *act)
                desk("wait", 100)
            assert waiting.returncode == 0
            return waiting.stdout.read().decode()

    app("focus", "Name")
    assert app("wait", "--settle")["stable"]
    assert not app("wait", "--change", "--timeout", 1500)["changed"]
    app.fails("TIMEOUT", "wait", "--text", "Pressed 1", "--timeout", 100)
    app.fails("TIMEOUT", "wait", "--gone", "Press", "--timeout", 100)
    press = "click", "--window", app.window, "Press"
    assert "Pressed 2" in meanwhile(press, "--text", "pressed 2")
    assert meanwhile(press, "--change").startswith("changed after")
    assert "Small print" in meanwhile(["expand", "Details"], "--element", "Small print")
    assert meanwhile(["collapse", "Details"], "--gone", "Small print") == "gone\n"
    app("click", "Ask")
    assert desk("wait", "--window", "Question")["window"]["modal"]
    desk.fails("TIMEOUT", "wait", "--window", "Never", "--timeout", 100)


def test_the_clipboard_outlives_the_cli_and_carries_large_text_and_images(desk):
    def paste(*kind):
        return subprocess.run(
            ["xclip", "-o", "-selection", "clipboard", *kind], env=desk.environment, capture_output=True
        ).stdout

    def copy(content, *kind):
        (desk.home / "copied").write_bytes(content)
        desk.spawn("xclip", "-quiet", "-selection", "clipboard", *kind, desk.home / "copied")
        assert until(lambda: paste(*kind) == content)

    large = "héllo 世界 🙂\n" * 70_000
    for text in ("héllo 世界 🙂", large):
        # This returns only once the CLI's pipes are closed.
        assert desk("clipboard-set", "-", input=text.encode())["disturbed"] == ["clipboard"]
        assert paste().decode() == text
        copy(text[::-1].encode())
        assert desk("clipboard-get")["text"] == text[::-1]

    Image.new("RGB", (30, 20), "teal").save(desk.home / "teal.jpg")
    desk("clipboard-set", "--image", "teal.jpg")
    assert Image.open(io.BytesIO(paste("-t", "image/png"))).size == (30, 20)
    Image.new("RGB", (8, 9), "red").save(buffer := io.BytesIO(), "PNG")
    copy(buffer.getvalue(), "-t", "image/png")
    assert Image.open(desk("clipboard-get")["path"]).getcolors() == [(72, (255, 0, 0))]
    (desk.home / "words.png").write_text("words")
    desk.fails("INVALID_ARGS", "clipboard-set", "--image", "words.png")
