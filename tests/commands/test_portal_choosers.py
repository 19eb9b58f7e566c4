"""File choosers that a portal shows for an app: GNOME's and KDE's on those desktops, and GTK's on any other."""

import re

import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import Log, fresh
from tests.support.portals import start_gtk_portal

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 30_000)


@pytest.fixture
def caller(desk, platform):
    """Once the person shares the screen, their stand-in keeps away from the portal's windows."""
    if has_own := platform in ("gnome", "kde"):
        desk("screenshot", "--screen")
        desk.wish = None
        getattr(desk, "start_choosers", lambda: None)()
    else:
        start_gtk_portal(desk)
    log = Log(fresh(desk, "caller") / "log")
    log.pid = desk.spawn(SYSTEM_PYTHON, APPS / "portal_caller.py", log.path)
    desk("wait", "--window", "Caller", "--timeout", 60_000)
    yield log
    desk.kill_trees([log.pid])
    assert until(lambda: not desk("list-windows")["windows"], 30)
    if has_own:
        desk.wish = "share"
    # GNOME 43's portal crashes when an app is killed while its chooser shows.
    if platform == "gnome" and not desk.has_name("org.freedesktop.impl.portal.desktop.gnome"):
        desk("stop")
        desk.start_portals()


@pytest.fixture
def folder(desk):
    folder = fresh(desk, "files")
    for name in ("old.txt", "old.txt.bak"):
        (folder / name).write_text(name)
    (folder / "sub").mkdir()
    return folder


def bring_up(desk, button):
    desk("click", f'button "{button}"', "--app", "caller", *PATIENT)

    def listed():
        return next((each for each in desk("list-windows")["windows"] if each["title"] == "Valitse"), None)

    assert until(lambda: (listed() or {}).get("app_name", "").lower() == "caller", 30), desk("list-windows")
    return listed()


@pytest.mark.parametrize(("kind", "name"), [("open", "old.txt"), ("save", "né w.txt"), ("folder", "sub")])
def test_it_is_the_apps_own_dialog(desk, caller, folder, kind, name):
    assert bring_up(desk, kind)["kind"] == "dialog"
    assert [app["pid"] for app in desk("list-apps")["apps"]] == [caller.pid]
    desk("choose-file", folder / name, "--app", "caller", *PATIENT)
    assert caller.got("file", str(folder / name)), caller.all("file")


def test_one_with_no_parent_window_is_known_by_who_asked(desk, caller, folder):
    chooser = bring_up(desk, "unparented")
    desk("choose-file", folder / "old.txt", "--window", chooser["id"], *PATIENT)
    assert caller.got("files", [str(folder / "old.txt")])


def test_its_question_about_replacing_can_be_answered(desk, caller, folder):
    bring_up(desk, "save")
    desk("choose-file", folder / "old.txt", "--app", "caller", *PATIENT)
    assert not caller.all("file")
    # Nautilus's own Save button says Replace too, and comes first.
    *_, answer = re.findall(r'(@e\d+) button "(?:Replace|Overwrite)"', desk.text("snapshot", "--app", "caller"))
    desk("click", answer, *PATIENT)
    assert caller.got("file", str(folder / "old.txt"))


def test_it_is_denied_with_its_app(desk, caller, folder, tmp_path):
    chooser = bring_up(desk, "open")
    (policy := tmp_path / "policy.toml").write_text('deny = ["caller"]')
    words = "choose-file", folder / "old.txt", "--window", chooser["id"], *PATIENT
    assert "caller" in desk.fails("POLICY_DENIED", *words, "--policy", policy).message.lower()
    assert not caller.all("file")


def test_a_consent_dialog_stays_closed_also_beside_a_chooser(desk, caller, folder):
    before = {each["id"] for each in desk("list-windows")["windows"]}
    before.add(bring_up(desk, "both")["id"])
    (consent,) = until(lambda: [each for each in desk("list-windows")["windows"] if each["id"] not in before], 60)
    for words in (["press", "Return"], ["choose-file", folder / "old.txt"], ["window", "close"]):
        assert "only they may answer" in desk.fails("POLICY_DENIED", *words, "--window", consent["id"]).message
    assert not caller.all("consent")
