"""GNOME as it comes, and what `setup` makes of it."""

import pytest
from PIL import Image

from deskhand.backends.wayland.gnome import installing
from tests.support.desk import until
from tests.support.forms import Form
from tests.support.platforms import make_desk
from tests.support.session import ACCESSIBLE

pytestmark = pytest.mark.slow
IN_FRONT = ("--tier", "foreground", "--timeout", 30_000)


@pytest.fixture(scope="module")
def plain(own_home, platform):
    desk = make_desk(platform, "plain", extension=False)
    yield desk
    desk.stop()


def checks(desk):
    return {check["part"]: check for check in desk.data("permissions")["checks"]}


def test_what_is_true_works_and_the_rest_is_refused(plain):
    app = Form(plain, "gtk3")
    app("set-value", 'textfield "Name"', "世界")
    assert app.got("name", "世界")
    assert Image.open(plain("screenshot", "--screen")["path"]).size == (1280, 800)
    plain.focus(app.pid)
    assert until(lambda: plain("list-windows")["windows"][0]["focused"])
    app("type", 'textfield "Name"', "<", *IN_FRONT)
    with plain.slow_ibus(0.08):
        app("type", "Ab>", *IN_FRONT)
    assert app.got("name", "世界<Ab>")
    assert "deskhand setup" in app.fails("PLATFORM_NOT_SUPPORTED", "type", "aé", *IN_FRONT).suggestion
    for words in (["click", "40,40"], ["screenshot"], ["window", "move", "0", "0"]):
        app.fails("PLATFORM_NOT_SUPPORTED", *words)
    assert (app.last("name"), app.all("down")) == ("世界<Ab>", [])
    assert "extension is not running" in plain.text("status")
    app.close()


def test_setup_installs_it_only_with_consent(plain):
    plain.tool("gsettings", "set", "org.gnome.shell", "enabled-extensions", ["theirs@example.org"])
    assert checks(plain)["GNOME Shell extension"]["fix"] == "deskhand setup"
    assert "GNOME Shell extension" in plain.fails("CONFIRM_REQUIRED", "setup", input=b"y\n").message
    assert not installing.folder(plain.environment).exists()
    assert "log in again" in plain.fails("ACTION_FAILED", "setup", "--yes").message
    assert "theirs@" in plain.tool("gsettings", "get", "org.gnome.shell", "enabled-extensions")
    plain.log_in()
    report = plain("doctor", env=plain.environment | ACCESSIBLE)
    assert report["healthy"], report
    app = Form(plain, "gtk3")
    app("click", "canvas")
    assert until(lambda: app.all("up"))
    plain.tool("gsettings", "set", "org.gnome.shell", "enabled-extensions", "[]")
    assert until(lambda: not plain.has_name("org.deskhand.Shell1"))
    assert checks(plain)["GNOME Shell extension"]["detail"] == "switched off"
    plain("check", "checkbox", "--app", f"pid:{app.pid}")
    assert app.got("paid")
