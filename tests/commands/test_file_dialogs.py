"""`choose-file` in dialogs with no tree, in a language that deskhand has no words of, and among similar names."""

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Log, browser_command, fresh, serve

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 30_000)
TITLE = "Valitse tiedosto"
CHOICES = pytest.mark.parametrize(("kind", "name"), [("open", "old.txt"), ("save", "né w.txt"), ("folder", "sub")])
NO_TREE = {"NO_AT_BRIDGE": "1", "GTK_A11Y": "none", "DBUS_SESSION_BUS_ADDRESS": "disabled:", "AT_SPI_BUS_ADDRESS": "x:"}
UPLOAD = """<input type=file aria-label=Upload
onchange="fetch('/', {method: 'POST', body: JSON.stringify(['file', this.files[0].name])})">"""


def show_dialog(desk, toolkit, kind, *, tree=False, title=TITLE):
    log = Log(fresh(desk, "chooser") / "log")
    desk.spawn(SYSTEM_PYTHON, APPS / "choosers.py", toolkit, log.path, kind, title, **({} if tree else NO_TREE))
    desk("wait", "--window", title, "--timeout", 60_000)
    return log


@pytest.fixture
def folder(desk):
    """Each name that is chosen here is the start of another."""
    folder = fresh(desk, "files")
    for name in ("né w.txt.bak", "old.txt", "old.txt.bak"):
        (folder / name).write_text(name)
    (folder / "sub/only").mkdir(parents=True)
    return folder


@CHOICES
@pytest.mark.parametrize("toolkit", ["tk", "gtk3", "gtk4", "qt5"])
def test_without_a_tree(desk, folder, toolkit, kind, name):
    log = show_dialog(desk, toolkit, kind)
    assert "no tree" in desk.fails("ACTION_NOT_SUPPORTED", "menu", "--window", TITLE).message
    desk("choose-file", folder / name, "--window", TITLE, *PATIENT)
    assert log.got("file", str(folder / name)), log.all("file")


@CHOICES
@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4"])
def test_a_name_that_the_dialog_completes(desk, folder, toolkit, kind, name):
    log = show_dialog(desk, toolkit, kind, tree=True)
    desk("wait", "--element", 'button "Valmis"', "--window", TITLE, *PATIENT)
    desk("choose-file", folder / name, "--window", TITLE, *PATIENT)
    assert log.got("file", str(folder / name)), log.all("file")


def test_a_dialog_that_takes_the_folder_and_the_name_apart(desk, folder):
    log = show_dialog(desk, "apart", "save", tree=True)
    desk("wait", "--element", 'button "Save"', "--window", TITLE, *PATIENT)
    desk("choose-file", folder / "new.txt", "--window", TITLE, *PATIENT)
    assert log.got("file", str(folder / "new.txt")), log.all("file")


def test_another_dialog_is_not_answered(desk, folder):
    log = show_dialog(desk, "qt5", "other")
    desk.fails("WINDOW_NOT_FOUND", "choose-file", folder / "old.txt", "--window", TITLE, *PATIENT)
    assert log.all("file") == []
    desk("press", "Return", "--window", TITLE)
    assert log.got("file", "kept")


@pytest.mark.parametrize("language", ["fi", "he"])
def test_chromium_in_another_language(desk, folder, language):
    log = Log(fresh(desk, "upload") / "log")
    command = browser_command(desk, "chromium", serve(UPLOAD, log.path))
    desk.launch(*command, options=["--env", f"LANGUAGE={language}", "--env", "LC_ALL=en_US.UTF-8"])
    desk("click", 'button ~"Upload"', "--timeout", 60_000)
    assert until(lambda: any(each["kind"] == "dialog" for each in desk("list-windows")["windows"]), 30)
    desk("choose-file", folder / "old.txt", *PATIENT)
    assert log.got("file", "old.txt")


def test_a_dialog_whose_files_are_ticked_is_walked_to_the_file(desk):
    top = fresh(desk, "ticks")
    for name in ("here/b.txt", "there/deep/ab.txt", "there/deep/b.txt"):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()
    log = Log(top / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "ticks_gtk3.py", top / "here", log.path)
    desk("wait", "--window", "Add Files", *PATIENT)
    desk("choose-file", top / "there/deep/b.txt", *PATIENT)
    assert log.got("added", [str(top / "there/deep/b.txt")])
