"""The conformance suite, against the fake."""

import asyncio
import dataclasses

import pytest

from deskhand import backends
from deskhand.model.window import InstalledApp
from tests.backends.conformance import CASES, Rig
from tests.macos.fake.form import Form

_BUNDLE = "/Applications/Form.app"


@pytest.mark.parametrize("synthetic", [False, True], ids=["posted", "synthetic"])
@pytest.mark.parametrize("check", CASES, ids=lambda check: check.__name__)
def test_that(mac, person, log, check, synthetic):
    mac.startable[_BUNDLE] = lambda _: Form(mac, log.path)

    async def run():
        backend = await backends.open_backend({}, private=False)
        try:
            routes = dataclasses.replace(backend.input, background=backend.input.synthetic)
            tried = dataclasses.replace(backend, input=routes) if synthetic else backend
            released = (("background", "Super_L"), ("foreground", "Super_L"))
            rig = Rig(tried, log, title="Form", released=released, holds_clipboard=False)
            rig.launched = await backend.apps.launch(InstalledApp("form", "Form", (_BUNDLE,)), [], log.path.parent)
            if not synthetic:  # a Command shortcut is posted only to the app in front
                await backend.windows.activate(await rig.window())
            await check(tried, rig)
        finally:
            await backend.close()

    asyncio.run(run())
