"""What the portals' specification allows and GNOME never does, played by a stand-in."""

import asyncio
import os
from types import SimpleNamespace

import pytest
from dbus_fast import Message, Variant

from deskhand.backends.wayland.portals import token
from deskhand.backends.wayland.portals.bus import CallFailed
from deskhand.backends.wayland.portals.clipboard import PortalClipboard
from deskhand.backends.wayland.portals.pixels import PortalPixels
from deskhand.backends.wayland.portals.session import CLIPBOARD, PATH, Session, Versions
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Rect
from deskhand.model.window import Display

LEFT, RIGHT, TWIN = Rect(-1280, 0, 1280, 800), Rect(0, 0, 1920, 1080), Rect(1920, 0, 1920, 1080)
HANDLE = f"{PATH}/session/one"


class Portal:
    """In the place of the bus. It grants everything."""

    name = ":1.1"

    def __init__(self, streams=(), descriptor=None):
        self.listeners, self.done, self.offered = [], asyncio.Queue(), []
        self._descriptor = descriptor
        self._streams = [
            [node, {name: Variant("(ii)", list(value)) for name, value in facts.items()}]
            for node, facts in enumerate(streams)
        ]

    def signal(self, path, interface, member, *body):
        for listener in self.listeners:
            listener(Message.new_signal(path, interface, member, body=list(body)))

    async def daemon(self, *words):
        pass

    async def call(self, peer, ask, patience=None):
        if ask.member == "SelectDevices":
            self.offered.append(getattr(ask.body[-1].get("restore_token"), "value", None))
            if self.offered[-1] == "malformed":
                raise CallFailed("not a token")
        if ask.member in ("CreateSession", "SelectDevices", "SelectSources", "Start"):
            results = {"session_handle": HANDLE, "devices": 3, "clipboard_enabled": True, "streams": self._streams}
            path = f"{PATH}/request/1_1/{ask.body[-1]['handle_token'].value}"
            told = {name: SimpleNamespace(value=value) for name, value in results.items()}
            self.signal(path, "org.freedesktop.portal.Request", "Response", 0, told)
        elif ask.member == "SetSelection":
            self.signal(PATH, CLIPBOARD, "SelectionOwnerChanged", HANDLE, {"session_is_owner": Variant("b", True)})
        elif ask.member == "SelectionWriteDone":
            self.done.put_nowait(ask.body[1:])
        elif ask.member == "SelectionWrite" and self._descriptor is None:
            raise CallFailed("no")
        return self._descriptor

    def session(self, areas=(RIGHT,), scale=1):
        async def displays():
            return [Display(str(index), area, scale) for index, area in enumerate(areas)]

        return Session(self, Versions(2, 5, 1), displays)


@pytest.mark.parametrize(
    ("areas", "streams", "placed"),
    [
        ([LEFT], [{}], [LEFT]),
        ([RIGHT, LEFT], [{"size": LEFT[2:]}], [LEFT]),
        ([RIGHT, LEFT], [{"size": (1920, 1200)}], [LEFT]),
        ([RIGHT, LEFT], [{"position": LEFT[:2]}], [LEFT]),
        ([RIGHT, TWIN], [{"size": TWIN[2:]}, {"position": (0, 0), "size": RIGHT[2:]}], [TWIN, RIGHT]),
    ],
)
def test_a_stream_is_placed_by_what_is_told_of_it(areas, streams, placed):
    grant = asyncio.run(Portal(streams).session(areas, scale=1.5).grant())
    assert dict(grant.streams) == dict(enumerate(placed))


@pytest.mark.parametrize(
    ("kept", "offered"), [("q0_Zx-9A", ["q0_Zx-9A"]), ("malformed", ["malformed", None]), ("a\0b", [None])]
)
def test_a_restore_token_may_have_any_form_that_the_portal_takes(kept, offered):
    token.keep(kept)
    portal = Portal([{}])
    assert asyncio.run(portal.session().grant()).devices
    assert portal.offered == offered


def test_a_stream_that_could_be_either_display_is_not_guessed_at():
    pixels = PortalPixels(Portal([{"size": TWIN[2:]}]).session([RIGHT, TWIN]))
    with pytest.raises(DeskhandError, match="which of several displays"):
        asyncio.run(pixels.screen(RIGHT))


@pytest.mark.parametrize("trouble", [None, "another kind", "refused", "the reader left"])
def test_every_paste_is_told_how_it_ended(trouble):
    async def paste(descriptor):
        portal = Portal(descriptor=descriptor)
        await PortalClipboard(portal.session()).set("text")
        kind = "image/png" if trouble == "another kind" else "text/plain"
        portal.signal(PATH, CLIPBOARD, "SelectionTransfer", HANDLE, kind, 7)
        return await asyncio.wait_for(portal.done.get(), 15)

    reading, writing = os.pipe()
    with open(reading, "rb") as reader, open(writing, "wb"):
        if trouble == "the reader left":
            reader.close()
        assert asyncio.run(paste(None if trouble == "refused" else os.dup(writing))) == (7, trouble is None)
        assert trouble or reader.read(4) == b"text"
