"""What is started for a Start menu entry, a browser and Explorer."""

import asyncio
import os
import subprocess
import sys

import pytest
import pythoncom
from win32com.shell import shell

from deskhand.backends.windows import apps, entries
from deskhand.backends.windows.threads import Threads
from deskhand.model.window import InstalledApp


@pytest.fixture
def launch(monkeypatch, tmp_path):
    """In the program's place, one that exits with 1 at once. `asked` has the command and its folder."""

    def detach(argv, cwd, **_):
        run.asked = argv, str(cwd)
        with subprocess.Popen([sys.executable, "-c", "raise SystemExit(1)"]) as process:
            return process

    def run(app, *arguments):
        app = app if isinstance(app, InstalledApp) else InstalledApp(str(app), "App", (str(app),))
        return asyncio.run(apps.WindowsApps(os.environ, Threads(), None).launch(app, arguments, tmp_path))

    monkeypatch.setattr(apps, "detach", detach)
    return run


def shortcut(folder, monkeypatch, target, start_in=""):
    (menu := folder / "Microsoft/Windows/Start Menu/Programs").mkdir(parents=True)
    link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink)
    link.SetPath(str(target))
    link.SetWorkingDirectory(str(start_in))
    link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(menu / "Studio.lnk"), 0)
    monkeypatch.setenv("APPDATA", str(folder))
    found = asyncio.run(Threads().call("apps", entries.installed, seconds=60))
    return next(each for each in found if each.name == "Studio")


def test_an_entry_starts_in_its_own_folder_and_still_finds_the_callers_files(launch, tmp_path, monkeypatch):
    (own := tmp_path / "bin").mkdir()
    (tmp_path / "scene.json").touch()
    app = shortcut(tmp_path, monkeypatch, sys.executable, own)
    launch(app, "--profile", "Mine", "scene.json")
    assert launch.asked == ([sys.executable, "--profile", "Mine", str(tmp_path / "scene.json")], str(own))
    launch(app, "new.json")
    assert launch.asked == ([sys.executable, "new.json"], str(tmp_path))


def test_an_advertised_shortcut_leads_to_the_program_and_not_to_its_icon(tmp_path, monkeypatch):
    def target(path, product, feature, component):
        product.value, component.value = "{product}", "{component}"
        return 0 if path.endswith("Studio.lnk") else 1627

    def component_path(product, component, path, size):
        path.value = {("{product}", "{component}"): sys.executable}[product, component]
        return 3

    monkeypatch.setattr(entries, "MsiGetShortcutTarget", target, raising=False)
    monkeypatch.setattr(entries, "MsiGetComponentPath", component_path, raising=False)
    app = shortcut(tmp_path, monkeypatch, r"C:\windows\Installer\{product}\Icon.exe")
    assert app.command == (sys.executable,)


@pytest.mark.parametrize("resources", ["", "141.0.7390.55", "app-1.0.9", "downloaded"])
def test_chromium_starts_with_its_tree_on_and_awake_when_covered(launch, tmp_path, resources):
    (tmp_path / resources).mkdir(exist_ok=True)
    (tmp_path / resources / "resources.pak").touch()
    launch(tmp_path / "app.exe", "--own")
    flags = {"--force-renderer-accessibility", "--disable-features=CalculateNativeWinOcclusion"}
    assert (flags < set(launch.asked[0]), launch.asked[0][-1]) == (resources != "downloaded", "--own")


def test_explorers_exit_status_is_no_failure(launch):
    explorer = launch(r"C:\windows\explorer.exe")
    assert (explorer.failure(), explorer.running()) == (None, True)
    assert launch(r"C:\windows\other.exe").failure() == "exit status 1"


def test_a_browser_is_kept_out_of_the_persons_window():
    edge, notepad = (InstalledApp(name, name, (rf"C:\{name}.exe",)) for name in ("msedge", "notepad"))
    assert (apps.own_window_flags(edge, ["a.html"]), apps.own_window_flags(notepad, [])) == (["--new-window"], [])
