"""The helper bundle, signing and setup. The compiler and OpenSSL are real, and macOS's own programs are scripts."""

import asyncio
import json
import os
import platform
import plistlib
import shutil
import subprocess
import sys

import pytest

from deskhand.backends.macos import capture, grants, helper, system_tools
from deskhand.backends.macos import doctor as mac_doctor
from deskhand.commands import doctor
from deskhand.engine.call import Call
from deskhand.engine.options import Options
from deskhand.engine.result import Result
from deskhand.model.errors import DeskhandError
from deskhand.waiting import Deadline

# Stands in for libSystem's function, and notes each call.
DISCLAIM = """
#include <stdio.h>
int responsibility_spawnattrs_setdisclaim(void *attributes, int on) {
    return !attributes || !on || fputs("disclaimed\\n", stderr) < 0;
}
"""
HASH = "AB" * 20


@pytest.fixture
def programs(tool, tmp_path):
    """A signature is a file that names its signer, or the bundle's contents if it is ad hoc."""
    calls = tmp_path / "calls"
    calls.touch()
    note = f'echo "$(basename "$0") $*" >> {calls}'
    (tmp_path / "disclaim.c").write_text(DISCLAIM)
    tool("cc", f'exec {shutil.which("cc")} -Wall -Wextra -Werror "$@" {tmp_path}/disclaim.c -rdynamic')
    tool("openssl", f'exec {shutil.which("openssl")} "$@"')
    tool("lsregister", f'[ ! -d "$2" ] || touch {tmp_path}/registered')
    tool("tccutil", f"[ -e {tmp_path}/registered ] || exit 64; {note}")
    tool("open", note)
    tool(
        "security",
        f"""case $1 in
        import) {system_tools.FOLDER}/openssl pkcs12 -in "$2" -passin "pass:$7" -nokeys -out {tmp_path}/certificate;;
        *) [ ! -e {tmp_path}/certificate ] || echo '  1) {HASH} "deskhand local signing" (CSSMERR_TP_NOT_TRUSTED)';;
        esac""",
    )
    tool(
        "codesign",
        """for bundle; do :; done
        if [ "$1" = --display ]; then echo "designated => $(cat "$bundle/signature")"
        elif [ "$3" = - ]; then cksum < "$bundle/Contents/Info.plist" > "$bundle/signature"
        else echo "certificate leaf = H$3" > "$bundle/signature"; fi""",
    )
    return lambda: calls.read_text().splitlines()


@pytest.fixture
def manage(mac, programs, monkeypatch, tmp_path):
    """Runs a Manage command as the client does, with the grants asked of the fake in this process."""

    async def held(request=None):
        return json.loads(grants.report([request.part] if request else []))

    async def run_tool(*words, real=system_tools.run, **more):
        if words[-1] == capture.__name__:
            return await capture.take_first_picture()
        return await real(*words, **more)

    def in_host(call, *words):
        run.sent.append(words)
        return Result({"checks": []}, "")

    def run(command, **arguments):
        return asyncio.run(command(Call(Options(), tmp_path, Deadline(5)), **arguments))

    run.sent = []
    monkeypatch.setenv("DISPLAY", "none")  # on a Mac, there always is a screen
    monkeypatch.setattr(mac_doctor, "_held", held)
    monkeypatch.setattr(mac_doctor, "_asked", set())
    monkeypatch.setattr(mac_doctor, "_POLL_INTERVAL", 0.01)
    monkeypatch.setattr(system_tools, "run", run_tool)
    monkeypatch.setattr("deskhand.diagnostics.doctor.run_in_host", in_host)
    return run


def test_the_helper_answers_for_itself_and_runs_only_deskhand(programs, monkeypatch, tmp_path):
    # Each of these has Python load another installation's packages, in spite of -E.
    steering = dict.fromkeys(("PYTHONEXECUTABLE", "__PYVENV_LAUNCHER__", "PYTHONUSERBASE"), "/elsewhere")
    shown = "".join(f"${name}" for name in steering)
    (python := tmp_path / 'a "Pythön"').write_text(f'#!/bin/sh\necho "$* $DESKHAND_HELPER_STAGE{shown}"\nexit 3\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    assert helper.command("deskhand.host")[0] == str(python)
    asyncio.run(helper.build())
    info = plistlib.loads((helper.bundle() / "Contents/Info.plist").read_bytes())
    assert (info["CFBundleIdentifier"], info["LSUIElement"]) == ("local.deskhand.helper", True)

    def said(words):
        done = subprocess.run(words, env=os.environ | steering, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout, done.stderr

    assert said([*helper.command("deskhand.host"), "x"]) == (3, "-E -P -m deskhand.host x \n", "disclaimed\n")
    assert said(helper.command("http.server"))[:2] == (64, "")
    assert said(helper.apart(["/bin/echo", "hello"])) == (0, "hello\n", "disclaimed\n")
    monkeypatch.setattr(sys, "executable", "/elsewhere/python")
    assert "another installation" in helper.problem()
    assert helper.command("deskhand.host")[0] == "/elsewhere/python"


def test_a_build_that_fails_says_what_to_install_and_keeps_the_old_bundle(programs, tool):
    asyncio.run(helper.build())
    tool("cc", "echo no developer tools were found >&2; exit 1")
    with pytest.raises(DeskhandError, match="xcode-select --install"):
        asyncio.run(helper.build())
    assert (helper.problem(), os.listdir(helper.bundle().parent)) == (None, ["deskhand.app"])


def test_setup_builds_the_helper_and_asks_for_one_grant_at_a_time(mac, manage, programs, monkeypatch):
    mac.grants, held = set(), mac_doctor._held

    async def person_answers(request=None):
        assert not request or set(mac.prompts) <= mac.grants, "a second prompt would be dropped"
        found = await held(request)
        mac.grants |= set() if request else set(mac.prompts)
        return found

    monkeypatch.setattr(mac_doctor, "_held", person_answers)
    report = manage(doctor.setup, yes=True)
    assert mac.prompts == ["accessibility", "screen recording", "input monitoring"]
    assert [line.rpartition("_")[2] for line in programs()] == ["Accessibility", "ScreenCapture", "ListenEvent"]
    assert (report.data["healthy"], helper.problem(), manage.sent) == (True, None, [("stop",)])
    assert report.text.count("granted to deskhand") == 3
    assert len(mac.captured) == 1, "only a picture brings macOS's second question about the screen"


def test_setup_stops_at_a_grant_that_the_person_does_not_give(mac, manage, monkeypatch):
    mac.grants = set()
    monkeypatch.setattr(mac_doctor, "_GRANT_TIMEOUT", 0)
    with pytest.raises(DeskhandError, match="PERM_DENIED"):
        manage(doctor.setup, yes=True)
    assert mac.prompts == ["accessibility"]


def test_doctor_names_the_pane_and_the_private_symbols_that_are_missing(mac, manage, programs):
    mac.grants, mac.lacking = {"accessibility"}, {"SLEventPostToPid"}
    checks = {each["part"]: each for each in manage(doctor.doctor).data["checks"]}
    assert [part for part, each in checks.items() if not each["ok"]] == ["helper", "screen recording"]
    assert "Privacy & Security > Screen & System Audio Recording" in checks["screen recording"]["fix"]
    assert "lacks SLEventPostToPid" in checks["synthetic route"]["detail"]
    assert (mac.prompts, programs(), manage.sent) == ([], [], [("smoke", "--no-input")])
    manage(doctor.doctor, prompt=True, open_settings=True)
    assert (mac.prompts, programs()) == (["screen recording"], [f"open {grants.SCREEN_RECORDING.url}"])


@pytest.mark.parametrize(("told", "kernel", "ok"), [("10.16", "23.0.0", True), ("13.7", "22.6.0", False)])
def test_the_kernel_tells_how_old_macos_is(monkeypatch, told, kernel, ok):
    monkeypatch.setattr(platform, "mac_ver", lambda: (told, "", "x86_64"))
    monkeypatch.setattr(platform, "release", lambda: kernel)
    assert mac_doctor.MacDoctor().installed(private=False).ok is ok


def test_a_connected_agent_cannot_have_the_system_prompt(mac, host):
    host.fails("POLICY_DENIED", "doctor", prompt=True)
    host.fails("POLICY_DENIED", "signing", create=True)


def test_with_a_local_identity_the_grants_outlast_a_rebuild(manage, programs, monkeypatch, tmp_path):
    def rebuild_for(python):
        monkeypatch.setattr(sys, "executable", python)
        manage(doctor.setup, rebuild=True)
        return programs().count("tccutil reset All local.deskhand.helper")

    assert (rebuild_for("/one/python"), rebuild_for("/two/python")) == (0, 1)
    assert manage(doctor.signing).data == {"identity": None, "lasting": False}
    assert manage(doctor.signing, create=True).data == {"identity": HASH, "lasting": True}
    shown = subprocess.check_output(["openssl", "x509", "-in", tmp_path / "certificate", "-text"], text=True)
    assert ("Code Signing" in shown, "deskhand local signing" in shown) == (True, True)
    assert rebuild_for("/three/python") == 2  # the second was the change to the identity
