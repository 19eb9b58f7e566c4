"""The conformance suite on a real Mac, whose screen it uses: `pytest tests/backends/on_a_mac.py`.

The terminal that runs it needs Accessibility and Screen Recording.

A model read the back end's public calls against Apple's headers and reference. Those leave open whether:
- an inactive window takes a posted click, and a covered Chromium keeps its tree current;
- `CGEventSourceKeyState` hears the stop key without Input Monitoring;
- Accessibility always brings the right to post events;
- setting `AXFrontmost` is exempt from cooperative activation;
- a file panel's pixels are in its app's window or another process's;
- the audit token, which gives a caller's pid, keeps its layout.
"""

import asyncio
import contextlib
import os
import signal
import sys

import pytest

from deskhand import backends
from tests.backends.conformance import CASES, Rig, eventually
from tests.support.desk import APPS
from tests.support.forms import Log


@pytest.mark.parametrize("check", CASES, ids=lambda check: check.__name__)
def test_that(check, tmp_path):
    async def run():
        backend = await backends.open_backend(os.environ, private=False)
        rig = Rig(backend, Log(tmp_path / "log"), title="Form appkit", released=None, holds_clipboard=False)
        python = await backend.apps.program(sys.executable, tmp_path)
        rig.launched = await backend.apps.launch(python, [str(APPS / "form_appkit.py"), str(rig.log.path)], tmp_path)
        try:
            await eventually(rig.window)
            await rig.node('"Pad"')
            # A Command shortcut is posted only to the app in front.
            await backend.windows.activate(await rig.window())
            await rig.becomes(lambda window: window.focused)
            await check(backend, rig)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(rig.launched.pid, signal.SIGKILL)
            await backend.close()

    asyncio.run(run())
