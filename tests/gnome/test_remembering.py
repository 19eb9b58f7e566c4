"""Restore tokens and the Clipboard portal, which GNOME 43 lacks."""

import json
import stat
import uuid

import pytest
from PIL import Image

from tests.support.desk import until
from tests.support.session import ACCESSIBLE

_STORE = "org.freedesktop.impl.portal.PermissionStore"


def new_host(desk):
    desk("stop")
    assert until(lambda: not desk.is_shared())


def sharing(desk):
    return next(check for check in desk.data("permissions")["checks"] if check["part"] == "screen sharing")


def test_a_yes_outlasts_the_host_in_a_file_for_its_owner_alone(unasked, form):
    assert sharing(unasked)["fix"] == "deskhand permissions --request"
    unasked("setup", "--yes", env=unasked.environment | ACCESSIBLE)
    assert sharing(unasked)["ok"]
    assert (json.loads(unasked.token.read_text())["version"], stat.S_IMODE(unasked.token.stat().st_mode)) == (1, 0o600)
    app = form()
    for text in ("a", "ab"):
        app("type", 'textfield "Name"', text[-1], "--tier", "foreground")
        assert app.got("name", text)
        unasked("clipboard-set", text)
        assert unasked.paste() == text
        new_host(unasked)
    assert unasked.dialogs == 1


@pytest.mark.parametrize(
    "spoiled",
    [
        None,
        "{",
        "[]",
        '{"version": 1, "restore_token": "x"}',
        f'{{"version": 2, "restore_token": "{uuid.UUID(int=1)}"}}',
    ],
)
def test_a_token_that_is_revoked_or_damaged_is_asked_for_again(unasked, spoiled):
    unasked("screenshot", "--screen")
    new_host(unasked)
    if spoiled:
        unasked.token.write_text(spoiled)
    else:
        token = json.loads(unasked.token.read_text())["restore_token"]
        unasked.call(_STORE, "/" + _STORE.replace(".", "/"), _STORE, "Delete", "ss", "remote-desktop", token)
    for _ in range(2):
        unasked("screenshot", "--screen")
        new_host(unasked)
    assert unasked.dialogs == 2


def test_a_yes_without_input_is_not_taken_for_good(unasked, form):
    app, unasked.wish = form(), "show"
    app.fails("PERM_DENIED", "press", "a")
    assert not sharing(unasked)["ok"]
    unasked.wish = "share"
    unasked("setup", "--yes", env=unasked.environment | ACCESSIBLE)
    app("type", 'textfield "Name"', "a", "--tier", "foreground")
    assert app.got("name", "a")
    assert unasked.dialogs == 2


def test_the_portal_reads_what_is_older_than_its_session_and_pictures_and_nothing(unasked):
    unasked.copy("earlier")
    assert unasked("clipboard-get")["text"] == "earlier"
    Image.new("RGB", (3, 2), "red").save(unasked.home / "red.png")
    unasked("clipboard-set", "--image", "red.png")
    clipboard = "imports.gi.St.Clipboard.get_default()"
    assert unasked.evaluate(f"{clipboard}.get_mimetypes(imports.gi.St.ClipboardType.CLIPBOARD)") == ["image/png"]
    unasked.evaluate(
        f"""{clipboard}.set_content(imports.gi.St.ClipboardType.CLIPBOARD, 'image/png',
        new imports.gi.GLib.Bytes({list((unasked.home / "red.png").read_bytes())}))"""
    )
    assert Image.open(unasked("clipboard-get")["path"]).getpixel((2, 1))[:3] == (255, 0, 0)
    unasked.evaluate(
        f"{clipboard}.set_content(imports.gi.St.ClipboardType.CLIPBOARD, 'x/odd', new imports.gi.GLib.Bytes([1]))"
    )
    assert until(lambda: not unasked("clipboard-get").get("path"))
    assert not unasked("clipboard-get").get("text")
    assert unasked.is_shared() and unasked.dialogs == 1
