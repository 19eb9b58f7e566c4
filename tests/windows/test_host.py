"""The pipe, the callers, the guard and the fronts, with real processes."""

import asyncio
import ctypes
import json
import os
import re
import subprocess
import sys
from ctypes import wintypes
from pathlib import Path

import pytest

from deskhand import Desktop, places
from deskhand.backends.windows import entries, threads
from deskhand.backends.windows.windows import Win32Windows
from deskhand.guard.apps import App
from deskhand.system import authenticode, thin, tokens, windows
from tests.support.desk import until
from tests.support.mcp import connected
from tests.windows.screen import DESKHAND, Screen, user32

advapi32 = ctypes.WinDLL("advapi32")


def rights(handle):
    """Whom a pipe admits, in the security descriptor's own language."""
    descriptor, text = ctypes.c_void_p(), wintypes.LPWSTR()
    assert not advapi32.GetSecurityInfo(wintypes.HANDLE(handle), 6, 4, None, None, None, None, ctypes.byref(descriptor))
    assert advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW(descriptor, 1, 4, ctypes.byref(text), None)
    return re.findall(r"\(A;[^)]*;([^;)]+)\)", text.value)


def test_clients_that_start_together_share_one_host_whose_pipe_is_the_owners(screen, monkeypatch):
    screen("stop")
    clients = [subprocess.Popen(screen.argv("--json", "displays"), stdout=subprocess.PIPE) for _ in range(3)]
    assert [json.loads(client.communicate()[0])["ok"] for client in clients] == [True] * 3
    status, address = screen("status"), places.host_socket(None)
    assert status["socket"] == address and address.startswith("\\\\.\\pipe\\")
    for junk in (b"", b"A\0", b"\xff" * 9) * 5:
        channel = thin.Channel(address)
        channel.send(junk)
        assert rights(channel._handle) in ([tokens.user()], ["LA"])  # the built-in administrator has a short name
        channel.close()
    assert screen("status")["pid"] == status["pid"] and Path(status["log"]).read_text() == ""
    monkeypatch.setattr(tokens, "owner", lambda _: "S-1-5-21-1-2-3-1001")
    with pytest.raises(PermissionError):
        thin.Channel(address)


def test_the_caller_is_found_past_cmd_and_text_survives_its_code_page(screen):
    screen("displays")
    steps = ["--json status", r'clipboard-set "é \"世\"" >nul', "--json clipboard-get"]
    line = " & ".join(["cmd /c chcp 437 >nul", *(f'"{DESKHAND}" {step}' for step in steps)])
    status, copied = subprocess.run(line, capture_output=True, check=True).stdout.decode("cp437").splitlines()
    caller = json.loads(status)["data"]["caller"]
    assert (caller["pid"], caller["script"]) == (os.getpid(), "-m pytest")
    assert json.loads(copied)["data"]["text"] == 'é "世"'
    assert screen.text("clipboard-get").strip() == 'é "世"'


def test_a_reader_that_leaves_early_is_no_error(screen):
    with subprocess.Popen(screen.argv("help"), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as call:
        call.stdout.close()
        assert (call.stderr.read(), call.wait()) == (b"", 0)


def test_a_signature_counts_only_while_the_file_is_intact(tmp_path):
    library = Path(sys.base_prefix, "vcruntime140.dll")
    assert windows.signature(0, str(library)).signer.startswith("Microsoft")
    assert authenticode.described(sys._base_executable, "ProductName", "OriginalFilename") == ["Python", "python.exe"]
    content = bytearray(library.read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "changed.dll").write_bytes(content)
    assert windows.signature(0, str(tmp_path / "changed.dll")) is None
    assert windows.signature(0, DESKHAND) is None


def test_windows_own_dangerous_apps_are_blocked(screen):
    for program in ("regedit", "cmd.exe", "TASKMGR"):
        screen.fails("POLICY_DENIED", "launch", program)
    assert App.of(r"C:\Program Files\PowerShell\7\PWSH.EXE").blocked == "a terminal"
    (screen.home / "run.bat").write_text("echo ran > ran.txt")
    screen.fails("APP_NOT_FOUND", "launch", r".\run.bat")


def test_the_start_menus_shortcuts_are_the_installed_apps(tmp_path, monkeypatch):
    from win32com.shell import shell  # isort: skip
    import pythoncom

    folder = tmp_path / "Microsoft/Windows/Start Menu/Programs/Tools"
    folder.mkdir(parents=True)
    link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink)
    link.SetPath(sys.executable)
    link.SetArguments('-c "two words"')
    link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(folder / "Zoë's tool.lnk"), 0)
    (folder / "damaged.lnk").write_text("not a shortcut")
    monkeypatch.setenv("APPDATA", str(tmp_path))
    found = {
        app.name: app.command for app in asyncio.run(threads.Threads().call("apps", entries.installed, seconds=60))
    }
    assert found["Zoë's tool"] == (sys.executable, "-c", "two words") and "damaged" not in found


def test_a_script_the_library_and_mcp_reach_notepad(screen, own_home):
    notepad = screen.notepad()
    app = f"desktop.app('pid:{screen.pids[0]}')"
    assert "2" in screen.text("run", f"{app}.type('script ')\nprint(1 + 1)")
    with Desktop() as desktop:
        desktop.app(f"pid:{screen.pids[0]}").type("library ")
    with connected({"command": DESKHAND, "args": ["mcp"], "env": {"DESKHAND_HOME": str(own_home)}}) as agent:
        agent("run", code=f"app = {app}\napp.type('mcp 世界')\napp.press('ctrl+s')")
        for command in (r"app.screenshot('\\\\.\\NUL')", r"app.screenshot('..\\..\\a.png')"):
            assert "POLICY_DENIED" in agent.raw("run", code=command).content[0].text
    assert notepad.saved("script library mcp 世界") == "script library mcp 世界"


def test_a_new_caller_waits_for_the_person_whose_prompt_takes_no_input_from_agents(tmp_path, monkeypatch):
    monkeypatch.setenv("DESKHAND_HOME", str(tmp_path))
    screen = Screen(tmp_path)

    def prompt():
        backend = Win32Windows(None)
        return next((each for each in backend.now() if each.app_name == "deskhand"), None)

    try:
        screen.fails("CALLER_NOT_APPROVED", "list-windows", "--timeout", 0)
        shown = until(prompt, 90)
        assert (shown.kind, shown.focused) == ("dialog", False)
        (tmp_path / "other").mkdir()
        (tmp_path / "other/policy.toml").write_text('approval = "allow-all"\n')
        other = {"env": os.environ | {"DESKHAND_HOME": str(tmp_path / "other")}}
        try:
            screen.fails("SELF_TARGET_REFUSED", "press", "Return", "--window", shown.id, **other)
        finally:
            screen("stop", **other)
        user32.PostMessageW(int(shown.id[2:]), 0x100, 0x1B, 0)  # the person's Escape
        assert until(lambda: screen("status")["caller"]["standing"] == "refused", 60)
    finally:
        screen("stop")


def test_a_secret_is_kept_by_the_credential_manager(screen):
    import win32cred

    name = f"test-{os.getpid()}"
    screen("secret", "set", name, "--app", "notepad", input=b"hunter2")
    try:
        kept = [each for each in win32cred.CredEnumerate() if each["UserName"] == name]
        assert json.loads(kept[0]["CredentialBlob"].decode("utf-16"))["value"] == "hunter2"
    finally:
        screen("secret", "remove", name)
