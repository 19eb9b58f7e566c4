"""The conformance suite on the Linux desktop that `--platform` names."""

import asyncio

import pytest

from deskhand import backends
from tests.backends.conformance import CASES, Rig
from tests.support.forms import Log, form_command, fresh
from tests.support.platforms import make_desk

_IN_FRONT = {"routes": ("foreground",)}
_SILENT = {"released": None}
# By name: the form's toolkit, what is put before its command, and how it differs from GTK 3 on X11.
_X11 = {"gtk3": ("gtk3", [], {})}
_WAYLAND = {
    "gtk3": ("gtk3", [], {"released": (("background", "Control_L"), ("foreground", "Control_L"))}),
    "gtk4": ("gtk4", [], _SILENT | {"title": "Form gtk4", "presses": False, "far_rows": False}),
    "qt6": ("qt6", [], _SILENT | {"title": "Form qt6", "presses": False}),
    "chromium": ("chromium", [], _SILENT | {"title": "Form web - Chromium", "edits": False, "far_rows": False}),
    "xwayland": ("gtk3", ["env", "GDK_BACKEND=x11"], {}),
}


def pytest_generate_tests(metafunc):
    forms = _X11 if metafunc.config.getoption("--platform").startswith(("x11", "xorg")) else _WAYLAND
    metafunc.parametrize("kind", forms.values(), ids=list(forms))


@pytest.fixture(scope="module")
def place(platform, own_home):
    desk = make_desk(platform, "conformance")
    # These tests run the back end in a host's place, and GNOME's extension knows a host by its open lock file.
    with open(desk.home / "screen-00000000.alive", "w"):
        yield desk
    desk.stop()


@pytest.mark.parametrize("check", CASES, ids=lambda check: check.__name__)
def test_that(place, kind, check, monkeypatch):
    toolkit, prefix, facts = kind
    if not prefix and not place.has_background:
        facts = facts | _IN_FRONT

    async def run():
        backend = await backends.open_backend(place.environment, private=place.private)
        rig = Rig(backend, Log(fresh(place, "form") / "log"), holds_clipboard=place.host_holds_clipboard, **facts)
        rig.placed = place.knows_places
        name, *arguments = map(str, [*prefix, *form_command(place, toolkit, rig.log.path)])
        rig.launched = await backend.apps.launch(await backend.apps.program(name, place.home), arguments, place.home)
        try:
            await rig.becomes(lambda window: window or rig.launched.failure())
            assert await rig.window(), rig.launched.failure()
            await check(backend, rig)
        finally:
            place.kill_trees([rig.launched.pid])
            await rig.becomes(lambda window: window is None)
            await backend.close()

    # A back end reads the first from its process, and sets the second for it.
    monkeypatch.setenv("DESKHAND_HOME", str(place.home / "deskhand"))
    monkeypatch.setenv("XAUTHORITY", "")
    asyncio.run(run())
