"""A window that shows a hidden file or a password manager is neither read nor used unasked, however it came to."""

import shutil

import pytest
from PIL import Image

from deskhand.model.passwords import password_manager_at
from tests.support.desk import SYSTEM_PYTHON, until
from tests.support.forms import browser_command, fresh

SECRET = "not for agents"


@pytest.fixture
def key(screen):
    (key := screen.home / ".ssh" / "id_test").parent.mkdir(exist_ok=True)
    key.write_text(SECRET)
    key.chmod(0o600)
    yield key
    shutil.rmtree(key.parent)


def opened_by_person(screen, title, *argv):
    screen.spawn(*argv, QT_LINUX_ACCESSIBILITY_ALWAYS_ON="1")
    return "--window", screen.window(f".*{title}.*")


def asks(screen, judge, file, *words):
    screen.fails("CONFIRM_DENIED", *words)
    assert judge.asked() == [("hidden_file", str(file))], words


# Its title gives only the file's name.
EDITOR = """
import gi, os, sys
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, text = Gtk.Window(title="id_test - Editor"), Gtk.TextView()
text.get_buffer().set_text(os.environ["TEXT"])
window.add(text)
window.show_all()
Gtk.main()
"""


@pytest.mark.slow
@pytest.mark.parametrize("program", ["mousepad", "featherpad"])
def test_an_editor_that_the_person_left_open(screen, judge, key, program):
    window = opened_by_person(screen, key.name, program, key)
    for words in (
        ("snapshot",),
        ("read",),
        ("find", "--value", "agents"),
        ("screenshot",),
        ("type", "x"),
        ("press", "ctrl+a"),
        ("click", "50,150"),
    ):
        asks(screen, judge, key, *words, *window)
    screen.fails("TIMEOUT", "wait", "--text", "agents", "--timeout", 300, *window)
    box = screen("list-windows")["windows"][0]["bounds"]
    picture = Image.open(screen("screenshot", "--screen", "--max-width", 0, "--format", "png")["path"])
    assert len(picture.crop((box["x"], box["y"] + 30, box["x"] + 300, box["y"] + 200)).getcolors()) == 1
    assert judge.asked() == []
    judge.agree()
    assert SECRET in screen.text("snapshot", *window) and SECRET in screen.text("read", *window)
    assert judge.asked() == [("hidden_file", str(key))]


@pytest.mark.slow
def test_a_name_in_a_title_means_the_hidden_file_only_with_its_text(screen, judge, key):
    screen.spawn(SYSTEM_PYTHON, "-c", EDITOR, TEXT="a namesake")
    other = screen.window("id_test - Editor")
    assert "a namesake" in screen.text("snapshot", "--window", other) and judge.asked() == []
    screen.end(screen.pids[-1:])
    screen.spawn(SYSTEM_PYTHON, "-c", EDITOR, TEXT=SECRET)
    asks(screen, judge, key, "snapshot", "--window", screen.window("id_test - Editor"))


@pytest.mark.slow
def test_an_app_with_no_tree(screen, judge, key):
    code = "import tkinter; top = tkinter.Tk(); top.title('id_test - Viewer'); top.mainloop()"
    window = opened_by_person(screen, "Viewer", SYSTEM_PYTHON, "-c", code)
    for command in ("screenshot", "ocr", "snapshot"):
        asks(screen, judge, key, command, *window)


@pytest.mark.slow
def test_a_tab_of_the_persons_is_left_out_of_the_reply_and_can_be_left(screen, judge, key):
    window = opened_by_person(screen, key.name, "mousepad", key)
    screen("press", "ctrl+n", *window)
    screen("type", "milk", *window)
    reply = screen.text("click", f'tab "{key.name}"', *window)
    assert SECRET not in reply and "left out" in reply
    asks(screen, judge, key, "press", "ctrl+s", *window)
    screen("click", 'tab ~"Untitled"', *window)
    assert screen("get", "textfield", *window)["value"] == "milk" and judge.asked() == []


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_link_leads_to_a_hidden_file(screen, judge, key, browser):
    (text := key.with_suffix(".txt")).write_text(SECRET)
    page = fresh(screen, "pages") / "page.html"
    page.write_text(f'<title>{key}</title><a href="{text.as_uri()}">Key</a>')
    screen.launch(*browser_command(screen, browser, page.as_uri()))
    reply = screen.text("click", 'link "Key"', "--timeout", 60_000)
    assert SECRET not in reply and judge.asked() == []
    assert until(lambda: screen.code("snapshot") == "CONFIRM_DENIED") and judge.asked() == [("hidden_file", str(text))]
    asks(screen, judge, text, "press", "ctrl+a")
    screen("press", "alt+Left")
    assert until(lambda: screen.code("get", 'link "Key"') == "ok")


@pytest.mark.slow
def test_a_file_manager(screen, judge, key):
    window = opened_by_person(screen, r"\.ssh", "thunar", key.parent)
    asks(screen, judge, key.parent, "snapshot", *window)
    screen.end(screen.pids[-1:])

    window = opened_by_person(screen, screen.home.name, "thunar", screen.home)
    screen("press", "ctrl+2", *window)
    if not screen("find", '".ssh"', *window)["matches"]:
        screen("press", "ctrl+h", *window)
    asks(screen, judge, key.parent, "click", '".ssh"', *window)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("browser", "address"), [("chromium", "chrome://password-manager"), ("firefox", "about:logins")]
)
def test_a_browsers_password_manager(screen, judge, browser, address):
    screen.launch(*browser_command(screen, browser, "about:blank"))
    screen("press", "ctrl+l")
    screen("type", f"{address}\n", "--timeout", 30_000)
    assert until(lambda: screen.code("snapshot") == "CONFIRM_DENIED", 30)
    assert judge.asked() == [("password_manager", None)]
    judge.agree()
    screen("wait", "--element", 'heading ~"password"', "--timeout", 30_000)
    assert judge.asked() == [("password_manager", None)]


def test_which_addresses_are_password_managers():
    assert password_manager_at("chrome://password-manager/passwords/a.org") == "chrome://password-manager"
    assert password_manager_at("https://vault.bitwarden.com/#/vault") == "https://vault.bitwarden.com"
    for url in ("https://bitwarden.com/help", "https://vault.bitwarden.com.example.org", "https://a.org/?about:logins"):
        assert not password_manager_at(url)
