"""Chromium and Electron, which take only events from SkyLight, and keys only with its authentication."""

import pytest

from deskhand.model.geometry import Rect
from tests.macos.fake.apps import Element
from tests.macos.fake.form import Form
from tests.macos.test_acting import undisturbed

PAGE = Rect(110, 280, 620, 80)


@pytest.fixture
def electron(mac, person, log, tmp_path):
    (tmp_path / "Form.app/Contents/Frameworks/Electron Framework.framework").mkdir(parents=True)
    form = Form(mac, log.path, bundle=tmp_path / "Form.app")
    form.element["AXManualAccessibility"] = True
    return form


def test_keys_clicks_and_the_wheel_need_no_tier(mac, host, electron, person, log):
    steps = [("press", {"keys": "a b"}), ("click", {"target": "20,210"}), ("scroll", {"target": "table", "amount": 2})]
    for command, arguments in steps:
        data = host(command, **arguments, app="Form")
        assert (data["route"], data["disturbed"]) == ("background", []), command
    assert (log.last("name"), log.last("up"), electron.model.first_row) == ("ab", [10, 10], 6)
    assert undisturbed(mac, person) and mac.real_events == [] and not electron.pretends_active


def test_a_right_click_never_arrives_as_a_left_one(mac, host, electron, log):
    pad = electron.of(electron.model.pad)
    pad.actions["AXShowMenu"] = lambda: electron.model.report("shown")
    assert host("right-click", target="canvas", app="Form")["route"] == "background"
    assert (log.all("shown"), log.all("down")) == ([True], [])


def test_a_command_shortcut_still_takes_the_foreground(host, electron, log):
    assert (host("press", keys="cmd+k", app="Form")["route"], log.all("shortcut")) == ("foreground", [True])


@pytest.mark.parametrize("lacking", ["SLEventPostToPid", b"messageWithEventRecord:pid:version:"])
def test_keys_take_the_foreground_where_macos_lacks_the_means(mac, host, electron, person, log, lacking):
    mac.lacking = {lacking}
    assert (host("press", keys="a", app="Form")["route"], log.last("name")) == ("foreground", "a")
    assert mac.front is person


def page_with(form, *over):
    buy = Element("AXButton", "Buy", Rect(200, 300, 80, 24), actions={"AXPress": lambda: form.model.report("bought")})
    form.extras.append(Element("AXWebArea", "Shop", PAGE, [buy, *over]))


def test_what_a_banner_covers_is_not_pressed(host, form, log):
    page_with(form, Element("AXGroup", None, PAGE, [Element("AXStaticText", None, PAGE, AXValue="We use cookies")]))
    assert "We use cookies" in host.fails("ACTION_FAILED", "click", target="Buy", app="Form", timeout=0).message
    assert log.all("bought") == []


def test_a_controls_own_decoration_is_no_cover(host, form, log):
    page_with(form, Element("AXImage", None, Rect(200, 300, 80, 24)))
    host("click", target="Buy", app="Form")
    assert log.all("bought") == [True]
