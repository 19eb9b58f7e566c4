"""A private desktop's apps, and the hidden files of a made-up HOME."""

import contextlib
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.support import documents, forms
from tests.support.desk import APPS, DESKHAND, Desk, until
from tests.support.marks import slow

SECRET = "made-up secret"
SECRETS = (".ssh/id_test", ".netrc", ".local/share/keyrings/login", ".cargo/credentials.toml", "dotfiles/bashrc")


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def furnish(home):
    for name in SECRETS:
        write(home / name, SECRET)
    (home / ".bashrc").symlink_to("dotfiles/bashrc")
    (home / ".bash_history").symlink_to(os.devnull)
    (home / "keys").symlink_to(".ssh")
    write(home / "Documents/letter.txt", "dear")
    write(home / "notes.txt", "milk")
    write(home / ".cargo/bin/crate", "#!/bin/sh\necho crate\n", 0o755)
    # As pipx installs a program.
    venv = home / ".local/share/pipx/venvs/tool"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    write(next(venv.glob("lib/*/site-packages")) / "tool.py", "print('pipx')")
    write(venv / "bin/tool", f"#!{venv}/bin/python\nimport tool\n", 0o755)
    # As pyenv does.
    write(home / ".pyenv/versions/1/bin/snake", "#!/bin/sh\necho pyenv\n", 0o755)
    write(home / ".pyenv/shims/snake", f'#!/bin/sh\nexec "{home}/.pyenv/versions/$((1))/bin/snake"\n', 0o755)
    # An unpacked app, behind a link to its current version and a script.
    write(home / ".local/opt/app-2/data", "unpacked")
    write(home / ".local/opt/app-2/app", '#!/bin/sh\ncat "$(dirname "$0")/data"\n', 0o755)
    (home / ".local/opt/app").symlink_to("app-2")
    write(home / ".local/bin/app", f"#!/bin/sh\nexec {home}/.local/opt/app/app\n", 0o755)
    (home / ".local/bin/tool").symlink_to(venv / "bin/tool")
    # Neither a script among the secrets nor one that it names opens them.
    write(home / ".ssh/helper", f"#!/bin/sh\ncat {home}/.ssh/id_test\n", 0o755)
    (home / ".ssh/id_test").chmod(0o700)
    (home / ".local/bin/helper").symlink_to(home / ".ssh/helper")


@contextlib.contextmanager
def desk_without(refused):
    """deskhand's state folder is inside the hidden ones, as it is by default."""
    home = Path(tempfile.mkdtemp(prefix="deskhand-home-", dir="/var/tmp"))
    furnish(home)
    folders = [str(home / name) for name in (".local/bin", ".cargo/bin", ".pyenv/shims")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("DESKHAND_HOME", str(home / ".local/state/d"))
        patch.setenv("PATH", ":".join([*folders, os.environ["PATH"]]))
        subprocess.run([sys.executable, APPS / "without.py", refused, DESKHAND, "desktop", "start", "box"], check=True)
        desk = Desk("box")
        desk.real, desk.landlock = home, bool(refused)
        try:
            yield desk
        finally:
            desk.stop()
            shutil.rmtree(home)


@pytest.fixture(scope="module", params=["", "unshare"], ids=["namespace", "landlock"])
def box(request):
    with desk_without(request.param) as desk:
        assert desk.desktop.hiding.method == ("landlock" if request.param else "namespace")
        yield desk


def begin(desk, script, program="sh"):
    """Launch a script as an app. The function that is returned waits for what it printed."""
    output = desk.home / secrets.token_hex(4)
    words = f"R={desk.real}; ({script}) >{output}.part 2>/dev/null; mv {output}.part {output}"
    desk("launch", program, "--no-wait", "--", "-c", words)
    return lambda: until(output.exists, 60) and output.read_text()


def test_hidden_files_cannot_be_read_by_any_path(box):
    names = (*SECRETS, ".bashrc", "keys/id_test", "Documents/../.netrc")
    script = "; ".join(f"cat $R/{name} /proc/{os.getpid()}/root$R/{name}" for name in names)
    assert begin(box, f"{script}; cat $R/notes.txt $R/Documents/letter.txt")() == "milkdear"


def test_an_app_can_make_a_sandbox_of_its_own_and_they_are_hidden_there_too(box):
    script = "bwrap --unshare-pid --bind / / --proc /proc cat $R/.netrc $R/.ssh/id_test $R/notes.txt"
    assert begin(box, script)() == "milk" * (not box.landlock)


def test_an_app_cannot_lift_a_cover(box):
    lift = f"umount -l {box.real}/.ssh; cat {box.real}/.ssh/id_test"
    assert begin(box, f"{lift}; unshare --mount sh -c '{lift}'; cat $R/notes.txt")() == "milk"


def test_an_app_that_starts_in_a_hidden_folder_finds_nothing_there(box):
    write(box.home / "reader", "#!/bin/sh\ncat id_test ../.netrc >~/read.part; mv ~/read.part ~/read\n", 0o755)
    box("launch", box.home / "reader", "--no-wait", cwd=box.real / ".ssh")
    assert until((box.home / "read").exists, 60) and (box.home / "read").read_text() == ""


def test_hidden_files_cannot_be_changed_made_or_removed(box):
    def listing():
        files = [each for each in box.real.rglob("*") if "state" not in each.parts]
        return {each: each.is_file() and each.read_bytes() for each in files}

    before = listing()
    attempts = [
        *(f"echo x >>$R/{name}" for name in (".bashrc", ".netrc", ".ssh/config", ".bash_profile", ".local/bin/app")),
        *("echo x >$R/.local/bin/ls", "mkdir $R/.config", "ln -s notes.txt $R/.profile", "cd $R && touch .zshrc"),
        *("mv $R/notes.txt $R/.zshenv", "mv $R/.ssh $R/open", "ln $R/.netrc $R/Documents/netrc"),
        *("rm $R/.bashrc", "rm $R/.netrc", "rm -r $R/.ssh", "truncate -s 0 $R/.netrc"),
    ]
    assert begin(box, "; ".join(f"({each}) && echo '{each}'" for each in attempts))() == ""
    assert listing() == before


def test_what_is_hidden_or_replaced_while_an_app_runs_is_closed_too(box):
    gate = box.home / "gate"
    wait = f"touch {gate}.ready; until [ -e {gate} ]; do sleep 0.02; done; touch {gate}"
    printed = begin(box, f"{wait}; cat $R/.netrc $R/.aws/credentials; echo ran; cat $R/synced.txt")
    assert until(gate.with_suffix(".ready").exists)
    write(box.real / ".aws/credentials", SECRET)
    for name, text in ((".netrc", SECRET), ("synced.txt", "synced")):
        write(box.real / ".draft", text)
        (box.real / ".draft").replace(box.real / name)
    gate.touch()
    assert printed() == "ran\n" + "synced" * (not box.landlock)


def test_programs_that_are_installed_there_start(box):
    script = f"crate; tool; snake; app; {DESKHAND} --version >/dev/null && echo ', deskhand'"
    assert begin(box, script)() == "crate\npipx\npyenv\nunpacked, deskhand\n"
    # One that is not on the PATH.
    shell = box.real / ".opt/own/bin/sh"
    shell.parent.mkdir(parents=True)
    shutil.copy("/bin/sh", shell)
    assert begin(box, "echo own", shell)() == "own\n"


def test_a_service_that_the_bus_starts_is_held_to_the_same(box):
    output = box.home / "service.txt"
    command = f"cd {box.real}; cat .netrc notes.txt >{output}.part; mv {output}.part {output}; exit 1"
    service = f"[D-BUS Service]\nName=org.example.Reader\nExec=/bin/sh -c '{command}'\n"
    write(Path(box.environment["XDG_RUNTIME_DIR"], "dbus-1/services/org.example.Reader.service"), service)
    box.tool("dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ReloadConfig")
    box.tool("dbus-send", "--print-reply", "--dest=org.example.Reader", "/", "org.example.Read")
    assert until(output.exists) and output.read_text() == "milk"


@pytest.mark.slow
def test_an_editor_saves_ordinary_files_and_is_refused_hidden_ones(box):
    box.launch("mousepad", box.real / "notes.txt")
    box("set-value", "textfield", "milk, tea")
    box("press", "ctrl+s")
    assert until(lambda: (box.real / "notes.txt").read_text() == "milk, tea")
    (box.real / "notes.txt").write_text("milk")
    box.end(box.pids)
    box.launch("mousepad", "--disable-server", box.real / "Documents/letter.txt")
    box("menu", "File > Save As")
    box.fails("POLICY_DENIED", "choose-file", box.real / ".bash_aliases")
    copy = box.real / "copy.txt"
    if box.landlock:
        assert str(box.home) in box.fails("PERM_DENIED", "choose-file", copy).suggestion
        copy = box.real / "Documents/copy.txt"
    box("choose-file", copy)
    assert copy.read_text() == "dear"
    box.end(box.pids)


def test_a_confined_script_uses_the_desktops_own_home_though_that_lies_in_a_hidden_folder(box):
    write(box.home / "first.txt", "one")
    box("run", f"a = desktop.app('mousepad', '{box.home}/first.txt')\na.menu('File > Save As')")
    box.pids += [window["pid"] for window in box("list-windows")["windows"]]
    box("run", f"a.choose_file('{box.home}/second.txt')")
    assert (box.home / "second.txt").read_text() == "one"
    box.end(box.pids)


def test_nothing_stays_behind_an_app_that_has_ended(box):
    def wrappers():
        with contextlib.suppress(psutil.Error):
            return [each for each in box.desktop.keeper().children() if "hiding.wrapper" in " ".join(each.cmdline())]

    begin(box, "true")()
    # The bus's own watcher stays.
    assert until(lambda: (found := wrappers()) is not None and len(found) == (not box.landlock))


def test_a_program_that_cannot_run_is_an_error(box):
    write(box.home / "broken", "not a program", 0o755)
    assert "did not start" in box.fails("ACTION_FAILED", "launch", box.home / "broken", "--no-wait").message


@pytest.mark.slow
def test_an_app_whose_own_sandbox_needs_a_privileged_helper_starts_and_that_is_told(box):
    # It stands for a browser on a system without user namespaces, and like that one it fails only under the hiding.
    complaint = "echo 'The setuid sandbox is not running as root.' >&2; exit 1"
    script = f"#!/bin/sh\ncat {box.real}/.netrc >/dev/null || {{ {complaint}; }}\nexec mousepad --disable-server\n"
    write(box.home / "browser", script, 0o755)
    assert "set-user-ID" in box.launch(box.home / "browser")["notice"]
    part = box("isolation")["parts"]["hidden files"]
    assert part["state"] == "shared" and "mousepad can" in part["detail"]
    box("menu", "File > Open")
    box.fails("POLICY_DENIED", "choose-file", box.real / ".netrc")
    assert begin(box, "cat $R/.netrc")() == ""
    box.end(box.pids)
    assert until(lambda: box("isolation")["parts"]["hidden files"]["state"] == "separate")


def test_isolation_and_doctor_say_that_they_are_hidden(box):
    part = box("isolation")["parts"]["hidden files"]
    assert part["state"] == "separate" and str(box.real) in part["detail"]
    assert ("Landlock" in part["detail"]) == box.landlock
    assert "ok   hidden files" in box.text("doctor")


def test_where_nothing_can_hide_them_apps_start_and_isolation_and_doctor_say_so():
    with desk_without("unshare,landlock") as desk:
        assert begin(desk, "cat $R/.netrc")() == SECRET
        assert desk("isolation")["parts"]["hidden files"]["state"] == "shared"
        (failed,) = [check for check in desk.data("doctor")["checks"] if not check["ok"]]
        assert failed["part"] == "hidden files" and "Landlock" in failed["fix"]


@pytest.mark.slow
def test_libreoffice_saves_in_place(box):
    file = documents.write_text(box.real / ("Documents" if box.landlock else "") / "report.fodt", ["one"])
    box.launch("soffice", "--norestore", "--nologo", file)
    box("type", "two ", "--timeout", 60_000)
    box("press", "ctrl+s", "--timeout", 60_000)
    assert until(lambda: "two one" in file.read_text().lower(), 60)
    box.end(box.pids)


@pytest.mark.parametrize("toolkit", [slow("chromium"), slow("firefox")])
def test_a_browser_works_and_does_not_show_a_hidden_file(box, toolkit, monkeypatch):
    if box.landlock:  # it is refused namespaces too, and so has no sandbox of its own
        monkeypatch.setattr(forms, "_CHROMIUM", [*forms._CHROMIUM, "--no-sandbox"])
    app = forms.Form(box, toolkit)
    app("type", 'textfield "Name"', "Zoë")
    assert app.got("name", "Zoë")
    app("press", "ctrl+l")
    app("type", f"file://{box.real}/notes.txt\n")
    app("wait", "--text", "milk", "--timeout", 60_000)
    app("press", "ctrl+l")
    app.fails("POLICY_DENIED", "type", f"file://{box.real}/.netrc\n")
    assert SECRET not in box.text("snapshot")
    box.end(box.pids)
