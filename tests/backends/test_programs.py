"""What `launch` adds to a command, by what the program is. Each stand-in writes down how it was started."""

import asyncio
import json
import os
import sys

import pytest

from deskhand.backends.linux.apps import LinuxApps
from deskhand.model import InstalledApp
from tests.support.desk import until

FLAG = "--force-renderer-accessibility"
TELLER = f"""#!{sys.executable} -IS
import json, os, sys
with open(os.environ["HOME"] + "/draft", "w") as file:
    json.dump([sys.argv[1:], dict(os.environ)], file)
os.rename(file.name, os.environ["HOME"] + "/told")
"""


@pytest.fixture
def place(tmp_path):
    def put(name, content=""):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        path.chmod(0o755)

    for name in ("opt/notes/notes", "bin/electronics-calculator", "bin/flatpak", "lib/diary/diary", "bin/diary"):
        put(name, TELLER)
    for folder in ("opt/notes", "lib/diary", ".local/share/flatpak/app/org.example.Chat/current/active/files/extra/x"):
        put(f"{folder}/resources.pak")
    put(".local/share/flatpak/app/org.example.Chromatic/current/active/files/bin/chromatic")
    (tmp_path / "bin/linked").symlink_to(tmp_path / "opt/notes/notes")
    put("bin/wrapped", f'#!/bin/sh\nAPP={tmp_path}/opt/notes\nexec env A=1 "$APP/notes" \\\n "$@"\n')
    put("bin/relative", '#!/bin/sh\nhere="$(dirname "$(readlink -f "$0")")"\n"$here/../opt/notes/notes" "$@"\n')
    put("bin/exported", '#!/bin/sh\nexec flatpak run --branch=stable org.example.Chat "$@"\n')
    put("bin/opener", '#!/bin/sh\nif false; then\n linked "$@"\nelse\n electronics-calculator "$@"\nfi\n')
    return tmp_path


def started(place, command, *arguments, given=(), **inherited):
    environment = {"HOME": str(place), "PATH": f"{place}/bin:{os.defpath}", **inherited}
    app = InstalledApp("app", "App", tuple(command.split()), environment=given)
    asyncio.run(LinuxApps(environment, None).launch(app, arguments, place))
    assert until((place / "told").exists)
    return json.loads((place / "told").read_text())


@pytest.mark.parametrize(
    "command", ["opt/notes/notes", "linked", "wrapped", "relative", "diary", "env A=1 linked", "nice -n 5 wrapped"]
)
def test_an_electron_app_is_known_by_its_files(place, command):
    assert started(place, command, "--", "file")[0] == [FLAG, "--", "file"]


@pytest.mark.parametrize("command", ["electronics-calculator", "opener", "flatpak run org.example.Chromatic"])
def test_another_program_gets_no_flag_whatever_its_name(place, command):
    assert FLAG not in started(place, command)[0]


@pytest.mark.parametrize(
    ("command", "arguments"),
    [("flatpak run --command=chat org.example.Chat", []), ("flatpak", ["run", "org.example.Chat"]), ("exported", [])],
)
def test_a_flatpak_gets_the_flag_after_its_id_and_no_path_of_the_system(place, command, arguments):
    words, environment = started(place, command, *arguments, "file")
    assert words[-3:] == ["org.example.Chat", FLAG, "file"]
    assert "JAVA_TOOL_OPTIONS" not in environment


def test_the_switches_add_to_what_is_set_and_the_callers_variables_win(place):
    given = ("JAVA_TOOL_OPTIONS", "-Xmx1g"), ("QT_XCB_NO_XI2", ""), ("NO_AT_BRIDGE", "1"), ("OWN", "a=b")
    environment = started(place, "diary", given=given, GTK_MODULES="canberra-gtk-module:gail")[1]
    assert environment["GTK_MODULES"] == "canberra-gtk-module:gail:atk-bridge"
    assert environment["JAVA_TOOL_OPTIONS"].startswith("-Xmx1g ") and "AtkWrapper" in environment["JAVA_TOOL_OPTIONS"]
    assert [environment[name] for name in ("QT_XCB_NO_XI2", "NO_AT_BRIDGE", "OWN")] == ["", "1", "a=b"]


def test_java_is_told_of_a_home_that_is_not_the_accounts(place):
    assert f'-Duser.home="{place}"' in started(place, "diary")[1]["JAVA_TOOL_OPTIONS"]
