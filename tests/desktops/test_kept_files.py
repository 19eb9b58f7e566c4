"""What was saved to a private desktop's HOME outlasts it, however it ends."""

import json
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from deskhand import fleet, places
from deskhand.host import confinement
from deskhand.model import DeskhandError
from tests.support.desk import DESKHAND, Desk, until


@pytest.fixture
def own(request):
    desk = Desk(f"kept{abs(hash(request.node.name)) % 10_000}")
    yield desk
    desk.stop()


def contents(home):
    return {str(file.relative_to(home)): file.read_text() for file in home.rglob("*") if file.is_file()}


def test_saving_and_stopping_both_say_where_a_file_is_kept(own, own_home):
    own.launch("mousepad")
    own("type", "draft")
    for name in ("report.txt", ".config/mine.conf"):
        own("menu", "File > Save As")
        assert f"stays there when the desktop stops: {own.home}" in own.text("choose-file", name)
    assert own("desktop", "list")["kept"].count({"desktop": own.name, "home": str(own.home)}) == 0
    said = own.text("desktop", "stop")
    assert str(own.home) in said and "report.txt" in said
    assert own.home.is_relative_to(Path(own_home, "state"))
    assert contents(own.home) == {"report.txt": "draft", ".config/mine.conf": "draft"}
    # The next desktop of that name starts empty, and its apps can open what was kept.
    later = Desk(own.name)
    try:
        later.launch("mousepad", own.home / "report.txt")
        assert later("get", "textfield")["value"] == "draft"
        assert later("desktop", "stop")["kept"] == []
    finally:
        later.stop()
    assert not later.home.parent.exists() and (own.home / "report.txt").exists()


@pytest.mark.parametrize("rebooted", [False, True], ids=["keeper killed", "machine killed"])
def test_files_outlast_a_killed_desktop(own, rebooted):
    (own.home / "project/.git").mkdir(parents=True)
    files = {"project/.git/HEAD": "main", ".plan": "rest"}
    for name, text in files.items():
        (own.home / name).write_text(text)
    keeper = own.desktop.keeper()
    processes = [keeper, *keeper.children(recursive=True)]
    keeper.kill()
    assert until(lambda: not own.desktop.keeper())
    if rebooted:
        shutil.rmtree(own.desktop.folder)
        for file in Path(places.run_folder()).glob(f"private-{own.name}.*"):
            file.unlink()
    assert str(own.home) in own.fails("DISPLAY_UNAVAILABLE", "list-windows").message
    assert contents(own.home) == files
    kept = {"desktop": own.name, "home": str(own.home)}
    assert own("desktop", "stop")["kept"] == [kept] and kept in own("desktop", "list")["kept"]

    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert until(lambda: not any(map(alive, processes)))


def test_a_fleet_says_where_each_job_left_files(capsys):
    def work(desktop, word):
        if word:
            desktop.call("launch", app="sh", args=["-c", f"echo {word} >~/out.txt"], wait=False)
            assert until(lambda: (desktop.home / "out.txt").exists() and (desktop.home / "out.txt").read_text())
            raise RuntimeError("after saving")

    saved, empty = fleet.run(work, ["one", None], traces=False)
    assert "after saving" in saved.error and contents(saved.kept) == {"out.txt": "one\n"}
    assert (empty.error, empty.kept) == (None, None)
    assert str(saved.kept) in capsys.readouterr().err
    listed = json.loads(subprocess.check_output([DESKHAND, "--json", "desktop", "list"]))["data"]["kept"]
    assert str(saved.kept) in [each["home"] for each in listed]


def test_a_confined_client_reaches_a_desktops_home_and_nothing_beside_it(own):
    assert confinement.path_for_app(own.home, "a.txt") == own.home / "a.txt"
    for name in ("../running", "../../../answers.json"):
        with pytest.raises(DeskhandError, match="POLICY_DENIED"):
            confinement.path_for_app(own.home, name)
