"""The helper bundle. The host runs under it, so that grants belong to deskhand and not to a terminal or to Python."""

import contextlib
import hashlib
import os
import plistlib
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from deskhand.backends.macos import signing, system_tools
from deskhand.folders import state_folder

FAMILY = "local.deskhand."
IDENTIFIER = f"{FAMILY}helper"
_SOURCE = Path(__file__).with_name("helper.c")
_PROGRAM, _INFO = "Contents/MacOS/deskhand", "Contents/Info.plist"


def bundle() -> Path:
    return state_folder() / "deskhand.app"


def _info() -> dict[str, object]:
    """Nothing here changes with deskhand's version, since a change costs an ad hoc signature its grants."""
    return {
        "CFBundleIdentifier": IDENTIFIER,
        "CFBundleName": "deskhand",
        "CFBundleExecutable": "deskhand",
        "CFBundlePackageType": "APPL",
        "CFBundleVersion": "1",
        "LSUIElement": True,
        # Without this, macOS refuses Apple events and does not ask.
        "NSAppleEventsUsageDescription": "An agent that you allowed runs a script that controls this app.",
        "DeskhandPython": sys.executable,
        "DeskhandSource": hashlib.sha256(_SOURCE.read_bytes()).hexdigest(),
    }


def problem() -> str | None:
    """Why the helper cannot be used, if so."""
    if not (bundle() / _PROGRAM).exists():
        return "it is not built"
    with contextlib.suppress(OSError, ValueError):
        built, wanted = plistlib.loads((bundle() / _INFO).read_bytes()), _info()
        # python, python3 and python3.11 in one folder are one installation.
        if os.path.dirname(built.pop("DeskhandPython", "")) != os.path.dirname(str(wanted.pop("DeskhandPython"))):
            return "it was built for another installation of deskhand"
        if built == wanted:
            return None
    return "it was built by another version of deskhand"


def command(module: str) -> list[str]:
    """The command for one of deskhand's modules: with the helper's grants if there is one, else with the caller's."""
    return [sys.executable, "-P", "-m", module] if problem() else [str(bundle() / _PROGRAM), module]


def apart(words: Sequence[str]) -> list[str]:
    """The command for a program that must not inherit the helper's grants."""
    return list(words) if problem() else [str(bundle() / _PROGRAM), "--apart", *words]


async def build() -> None:
    """The old bundle stays until the new one is complete."""
    with tempfile.TemporaryDirectory(dir=state_folder()) as folder:
        draft = Path(folder, bundle().name)
        (draft / _PROGRAM).parent.mkdir(parents=True)
        (draft / _INFO).write_bytes(plistlib.dumps(_info()))
        python = "".join(f"\\{byte:03o}" for byte in os.fsencode(sys.executable))
        advice = "It needs Apple's command line tools: xcode-select --install"
        await system_tools.must("cc", "-Os", f'-DPYTHON="{python}"', "-o", draft / _PROGRAM, _SOURCE, advice=advice)
        await signing.sign(draft, IDENTIFIER)
        changed = bundle().exists() and await signing.requirement(bundle()) != await signing.requirement(draft)
        if bundle().exists():
            shutil.rmtree(bundle())
        draft.rename(bundle())
    # tccutil finds a bundle through Launch Services, which knows nothing of one that was never opened.
    with contextlib.suppress(FileNotFoundError):
        await system_tools.run(system_tools.REGISTRAR, "-f", bundle())
    if changed:
        # System Settings would go on showing the old grants as on, though they no longer count.
        await system_tools.run("tccutil", "reset", "All", IDENTIFIER)
