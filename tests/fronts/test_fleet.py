"""Many desktops at once: on this machine, and on a real Dask cluster that loses a worker."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from deskhand import Code, DeskhandError, desktops, fleet
from tests.support.desk import DESKHAND, until

PROGRAM = Path(__file__).parent.parent / "apps/fleet_user.py"


def throwaways():
    return [desktop for desktop in desktops.running() if desktop.name.startswith("tmp-")]


def test_each_input_gets_a_fresh_desktop_and_its_own_result_or_error(tmp_path, capsys):
    def save(desktop, word):
        assert desktop.list_windows() == []
        if word is None:
            desktop.app("no-such-app")
        editor = desktop.app("mousepad", tmp_path / f"{word}.txt")
        editor.type(word)
        editor.press("ctrl+s")
        return until(lambda: (tmp_path / f"{word}.txt").exists()) and desktop.name

    saved, lost = fleet.run(save, iter(["Zoë", None]), traces=tmp_path / "traces")
    assert (tmp_path / "Zoë.txt").read_text() == "Zoë"
    assert (saved.input, saved.error, saved.value[:4]) == ("Zoë", None, "tmp-")
    assert (lost.value, lost.code) == (None, Code.APP_NOT_FOUND) and 'desktop.app("no-such-app")' in lost.error
    assert "Zoë" in subprocess.check_output([DESKHAND, "trace", "export", saved.trace], text=True)
    assert "APP_NOT_FOUND" in lost.trace.read_text() and lost.trace.parent.parent == tmp_path / "traces"
    assert "2 of 2 done, 1 failed" in capsys.readouterr().err
    assert throwaways() == []


@pytest.mark.parametrize("wrong", [{"workers": 0}, {"size": "huge"}, {"workers": 2, "cluster": "tcp://127.0.0.1:1"}])
def test_a_wrong_setting_is_refused_before_any_job(wrong):
    with pytest.raises(DeskhandError, match="INVALID_ARGS"):
        fleet.run(lambda desktop, given: None, [1], **wrong)


@pytest.mark.parametrize("ending", [signal.SIGKILL, pytest.param(signal.SIGINT, marks=pytest.mark.slow)])
def test_an_ended_fleet_leaves_no_desktop(tmp_path, ending):
    with subprocess.Popen([sys.executable, PROGRAM, "endless", tmp_path], stderr=subprocess.DEVNULL) as user:
        try:
            assert until(lambda: list(tmp_path.glob("began-*")), 60)
            keepers = [desktop.keeper() for desktop in throwaways()]
            processes = [each for keeper in keepers for each in (keeper, *keeper.children(recursive=True))]
            user.send_signal(ending)
            assert user.wait(60) != 0
        finally:
            user.kill()
    assert len(processes) > 3 and until(lambda: not any(map(alive, processes)), 30)
    assert len(list(tmp_path.glob("began-*"))) == 1


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_a_killed_workers_job_is_done_again_on_a_new_desktop_and_nothing_is_left(tmp_path):
    # In a network namespace of its own, so that Dask has nothing but the loopback to listen on.
    apart = ["unshare", "--net", *([] if os.getuid() == 0 else ["--map-root-user"])]
    argv = [*apart, "sh", "-c", 'ip link set lo up && exec "$@"', "-", sys.executable, PROGRAM, "cluster", tmp_path]
    told = json.loads(subprocess.run(argv, stdout=subprocess.PIPE, check=True, timeout=400).stdout)
    assert told["interfaces"] == ["lo"]
    assert told["values"] == ["ONE", "TWO", "TWO", None] and told["traced"] == [True] * 4
    assert "ZeroDivisionError" in told["errors"][3] and told["errors"][:3] == [None] * 3
    assert (tmp_path / "one.txt").read_text() == "one"
    first, second = [line.split() for line in (tmp_path / "tries-one").read_text().splitlines()]
    assert first[0] != second[0] and first[1] != second[1]  # another worker, another desktop
    assert len((tmp_path / "tries-two").read_text().splitlines()) == 2
    assert until(lambda: throwaways() == [], 30)
    assert until(lambda: not any(psutil.pid_exists(int(pid)) and alive(psutil.Process(int(pid))) for pid in first[2:]))
