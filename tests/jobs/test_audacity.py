"""Whole jobs in Audacity, judged by the exported sound."""

import array
import contextlib
import wave

import pytest

from tests.support.desk import until
from tests.support.forms import fresh

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 60_000)
RAMP = array.array("h", (index // 4 for index in range(44_100)))


def samples(file):
    """Empty until all of them are written."""
    with contextlib.suppress(OSError, EOFError, wave.Error), wave.open(str(file)) as sound:
        found = array.array("h", sound.readframes(len(RAMP) + 1))
        return found if len(found) == len(RAMP) else []
    return []


def test_reverse_a_recording_and_export_it(desk):
    folder = fresh(desk, "audacity")
    with wave.open(str(folder / "ramp.wav"), "w") as sound:
        sound.setparams((1, 2, 44_100, 0, "NONE", ""))
        sound.writeframes(RAMP.tobytes())
    (folder / "audacity").mkdir()
    (folder / "audacity/audacity.cfg").write_text(
        "PrefsVersion=1.1.1r1\n[GUI]\nShowSplashScreen=0\n[AudioFiles]\nShowId3Dialog=0\n"
        f"[Directories]\nTempDir={folder}/temp\n"
    )
    own = [f"XDG_{kind}_HOME={folder}" for kind in ("CONFIG", "DATA", "STATE", "CACHE")]
    desk.launch("env", *own, "audacity", folder / "ramp.wav")
    desk("wait", "--window", "ramp", *PATIENT)
    assert until(lambda: "Undo Import" in desk.raw("menu", "Edit", "--window", "ramp").stdout.decode(), 60)
    desk("menu", "Select > All", *PATIENT)
    desk("menu", "Reverse", *PATIENT)
    assert until(lambda: "Undo Reverse" in desk.raw("menu", "Edit", "--window", "ramp").stdout.decode(), 60)
    desk("menu", "Export as WAV", *PATIENT)
    desk("choose-file", folder / "backwards.wav", *PATIENT)
    found = until(lambda: samples(folder / "backwards.wav"), 60)
    assert found
    assert max(abs(one - other) for one, other in zip(found, reversed(RAMP), strict=True)) < 40  # it adds dither
