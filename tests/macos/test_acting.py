"""The commands against the fake. Its apps are the judges."""

import asyncio
import json

import pytest
from PIL import Image

from deskhand.backends.common.input.hands import DeviceHands
from deskhand.backends.macos import keyboard
from deskhand.folders import run_folder
from deskhand.model.geometry import Point, Rect
from tests.macos.fake import accessibility as errors
from tests.macos.fake.apps import Blocks, Element
from tests.macos.fake.events import FRENCH, JAPANESE, KEY_UP, RUSSIAN, US

IN_FORM = {"app": "Form"}


def undisturbed(mac, person):
    return (mac.front, mac.surfaces[0].app, mac.pointer, person.typed) == (person, person, Point(1200, 700), "")


def test_a_covered_form_is_filled_in_and_the_person_loses_nothing(mac, host, form, person, log):
    steps = [
        ("type", {"target": 'textfield "Name"', "text": "Zoë 🙂 世界"}, "name", "Zoë 🙂 世界"),
        ("set-value", {"target": "incrementor", "value": "7"}, "amount", 7),
        ("check", {"target": "checkbox"}, "paid", True),
        ("click", {"target": 'button "Press"'}, "pressed", 1),
        ("select", {"target": "table", "option": "Item 150"}, "item", "Item 150"),
    ]
    for command, arguments, event, value in steps:
        data = host(command, **arguments, **IN_FORM)
        assert (data["effect"], data["route"], data["disturbed"]) == ("confirmed", "accessibility", []), command
        assert log.last(event) == value
    host("select-text", target='textfield "Name"', start=6, end=7)
    host("type", target='textfield "Name"', text="x")
    assert log.last("name") == "Zoë 🙂 x界"
    host("menu", path="File > More > Deep")
    assert log.last("deep")
    assert undisturbed(mac, person)
    assert mac.real_events == []


def test_posted_text_is_whole_though_an_event_holds_twenty_units(mac, host, form, person, log):
    text = "a" * 19 + "🙂" * 30 + "\n" + "é" * 450
    assert host("type", target='textfield "Notes"', text=text, tier="background", **IN_FORM)["effect"] == "confirmed"
    assert log.last("notes") == text
    assert undisturbed(mac, person)


def test_keys_that_would_be_dropped_take_the_foreground_and_give_it_back(mac, host, form, person, log):
    host.fails("FOREGROUND_REQUIRED", "press", keys="cmd+k", require_background=True, **IN_FORM)
    assert log.all("shortcut") == []
    data = host("press", keys="mod+k")
    assert (data["route"], data["disturbed"], log.all("shortcut")) == ("foreground", ["focus", "stacking"], [True])
    form.model.focus = None
    assert host("press", keys="Escape")["route"] == "foreground"
    assert undisturbed(mac, person)


@pytest.mark.parametrize("layout", [US, FRENCH, RUSSIAN], ids=["us", "french", "russian"])
def test_a_shortcut_means_its_letter_in_every_layout(mac, host, form, log, layout):
    mac.layout = layout
    host("type", target='textfield "Name"', text="old", **IN_FORM)
    host("press", keys="cmd+a a Q é", tier="foreground")
    assert log.last("name") == "aQé"


def test_a_japanese_keyboards_own_keys_are_found(mac):
    mac.layout = JAPANESE
    assert [keyboard.stroke(key).code for key in "¥_a"] == [0x5D, 0x5E, 0]


def test_a_scroll_bar_that_names_its_range_is_read_and_set_within_it(host, form):
    bar = form.of(form.model.table)["AXVerticalScrollBar"]
    share, scroll = bar.attributes["AXValue"], bar.setters["AXValue"]
    bar.attributes |= {"AXMinValue": 100, "AXMaxValue": 500, "AXValue": lambda: 100 + 400 * share()}
    bar.setters["AXValue"] = lambda value: scroll((value - 100) / 400)
    assert (host("scroll", target="table", amount=2, **IN_FORM)["scrolled"], form.model.first_row) == (True, 6)


def test_an_app_that_lists_no_window_is_activated_though_the_front_app_does_not_yield(mac, host, form):
    form.element["AXWindows"] = []
    host("focus-window", **IN_FORM)
    assert mac.front is form


def test_a_dropped_wheel_event_is_noticed_and_the_bar_is_set_instead(mac, host, form, person, log):
    for takes_it in (False, True):
        form.takes_posted_wheel, form.model.first_row = takes_it, 0
        form.asked.clear()
        data = host("scroll", target="table", amount=2, **IN_FORM)
        assert (data["scrolled"], data["route"], form.model.first_row) == (True, "background", 6)
        assert any(what == ("set", "AXValue") for _, what in form.asked) != takes_it
    assert undisturbed(mac, person)


def test_a_drag_is_posted_to_the_window(mac, host, form, person, log):
    assert host("drag", targets=["20,210", "120,250"], **IN_FORM)["route"] == "background"
    assert (log.last("down"), log.last("up")) == ([10, 10], [110, 50])
    assert undisturbed(mac, person)


def test_the_synthetic_route_reaches_an_app_that_drops_posted_clicks(mac, host, form, person, log):
    form.takes_posted_clicks = False
    assert host("click", target="canvas", **IN_FORM)["effect"] == "no_change"
    assert log.all("down") == []
    data = host("double-click", target="canvas", tier="synthetic")
    assert (data["route"], data["disturbed"], log.all("double")) == ("background", [], [True])
    assert undisturbed(mac, person)
    assert not form.pretends_active


def test_without_the_private_symbols_the_rest_works(mac, host, form, person, log):
    mac.lacking = {"_AXUIElementGetWindow", "CGEventSetWindowLocation", "SLEventPostToPid", "SLSMainConnectionID"}
    error = host.fails("PLATFORM_NOT_SUPPORTED", "click", target="canvas", tier="synthetic", **IN_FORM)
    assert "SLEventPostToPid" in error.message
    host.fails("PLATFORM_NOT_SUPPORTED", "spaces")
    data = host("click", target="canvas")
    assert (data["route"], "pointer" in data["disturbed"], len(log.all("down"))) == ("foreground", True, 1)
    assert undisturbed(mac, person)


def test_select_opens_and_chooses_in_one_step_and_leaves_no_menu_open(mac, host, form, person, log):
    data = host("select", target="combobox", option="blue", **IN_FORM)
    assert (data["effect"], data["route"], data["disturbed"]) == ("confirmed", "accessibility", ["keyboard"])
    assert log.all("colour") == ["Blue"]
    assert (
        '"Red", "Green", "Blue"'
        in host.fails("ELEMENT_NOT_FOUND", "select", target="combobox", option="Pink").suggestion
    )
    assert undisturbed(mac, person)


def test_a_context_menu_is_read_and_chosen_from(mac, host, form, person, log):
    assert 'menuitem "Stamp"' in host("right-click", target="canvas", **IN_FORM)["changes"]
    host("click", target='menuitem "Stamp"')
    assert log.all("context") == [True]
    assert undisturbed(mac, person)


@pytest.mark.parametrize("item", ["Open", "Save As"])
def test_a_panel_of_another_process_is_its_apps_dialog(mac, host, form, person, log, tmp_path, item):
    (file := tmp_path / "a b.txt").touch()
    opened = host("menu", path=f"File > {item}", **IN_FORM)
    assert (opened["route"], 'button "OK"' in opened["changes"]) == ("foreground", True)
    assert sorted(each["app_name"] for each in host("list-windows")["windows"]) == ["Form", "Form", "Writer"]
    host.fails("ACTION_FAILED", "click", target='button "Press"', window="Form")
    assert host("choose-file", path=file.name)["effect"] == "unconfirmed"  # the form shows no name
    assert log.all("file") == [str(file)]
    assert undisturbed(mac, person)


@pytest.mark.parametrize("refusal", [errors.ACTION_UNSUPPORTED, errors.NOT_IMPLEMENTED, errors.ILLEGAL_ARGUMENT])
def test_an_action_that_the_app_refuses_steps_down(host, form, log, refusal):
    form.of(next(each for each in form.model.root.children if each.name == "Press")).refusal = refusal
    assert host("click", target='button "Press"', **IN_FORM)["route"] == "background"
    assert log.all("pressed") == [1]


@pytest.mark.parametrize("ending", ["blocks", "destroys"])
def test_an_action_that_fails_after_the_deed_is_not_sent_again(host, form, log, ending):
    def deed():
        form.model.report("deed")
        if ending == "blocks":
            raise Blocks
        form.extras.pop().destroyed = True

    form.extras.append(Element("AXButton", "Once", Rect(150, 300, 50, 20), actions={"AXPress": deed}))
    assert host("click", target='button "Once"', **IN_FORM)["route"] == "accessibility"
    assert (log.all("deed"), log.all("down")) == ([True], [])


def test_the_persons_input_ends_a_visit_and_no_key_stays_down(mac, host, form, person, log):
    form.key = lambda name, down, *_: down and name == "Tab" and mac.person_presses(0, False)
    host.fails("PAUSED", "hold-key", keys="shift+Tab", ms=20_000, tier="foreground", **IN_FORM)
    assert (mac.keys_down, mac.real_events[-1].flags, mac.front) == (set(), 0, person)


def test_what_a_killed_host_left_down_is_released(mac, host, form):
    stored = {"version": 1, "buttons": ["left"], "modifiers": ["ctrl"], "keys": ["Tab"]}
    (run_folder() / "held.json").write_text(json.dumps(stored))
    host("list-windows")
    assert [event.kind for event in mac.real_events] == [KEY_UP, 2, 12]
    assert not (run_folder() / "held.json").exists()


@pytest.mark.parametrize(("monitoring", "secure_input"), [(True, False), (True, True), (False, False)])
def test_the_stop_key_is_the_persons_and_never_our_own(mac, host, form, monitoring, secure_input):
    mac.secure_input = secure_input
    mac.grants -= set() if monitoring else {"input monitoring"}
    host("hold-key", keys="Escape", ms=1300, tier="foreground", **IN_FORM)
    assert (len(mac.taps), mac.prompts) == (monitoring, [])

    async def held_meanwhile():
        waiting = asyncio.create_task(host.link.perform("wait", {"ms": 30_000}))
        mac.person_presses(0x35)
        return await waiting

    assert "held Escape" in host.runner.run(held_meanwhile()).message


def test_windows_are_maximized_and_restored_without_the_focus(mac, host, form, person):
    host("window maximize", **IN_FORM)
    assert form.surface.bounds == Rect(0, 25, 1440, 875)
    host("window restore")
    assert form.surface.bounds == Rect(100, 80, 640, 520)
    assert undisturbed(mac, person)


def test_a_hidden_apps_window_counts_as_minimized_and_is_hidden_again_after_a_visit(mac, host, form, person, log):
    form.hide(True)
    (window,) = host("list-windows", **IN_FORM)["windows"]
    assert window["minimized"]
    host.fails("ACTION_FAILED", "screenshot", **IN_FORM)
    host("press", keys="cmd+k", **IN_FORM)
    assert (log.all("shortcut"), form.hidden, mac.front) == ([True], [form.surface], person)
    host("window restore", **IN_FORM)
    assert (form.surface.showing, mac.front) == (True, person)


def test_an_image_goes_to_the_pasteboard_and_back(mac, host, tmp_path):
    Image.new("RGB", (7, 5), "red").save(tmp_path / "in.png")
    host("clipboard-set", image="in.png")
    assert mac.pasteboard.keys() == {"NSPasteboardTypePNG", "NSPasteboardTypeTIFF"}
    del mac.pasteboard["NSPasteboardTypePNG"]
    assert Image.open(host("clipboard-get")["path"]).getpixel((6, 4)) == (255, 0, 0, 255)


def test_the_pasteboard_is_put_back_after_a_copy_and_a_paste(mac, host, form, monkeypatch):
    theirs, pasted = {"NSPasteboardTypeString": b"theirs", "com.example.own": b"\0\1"}, []
    mac.pasteboard, mac.further_items = dict(theirs), [{"public.file-url": b"file:///second"}]
    press = DeviceHands.key

    async def key(hands, chord, down):
        if down and chord.key == "c":
            mac.pasteboard, mac.pasteboard_changes = {"NSPasteboardTypeString": b"mine"}, mac.pasteboard_changes + 1
            mac.further_items = []
        elif down:
            pasted.append(mac.pasteboard)
        await press(hands, chord, down)

    monkeypatch.setattr(DeviceHands, "key", key)
    for keys in ("cmd+c", "cmd+v"):
        host("press", keys=keys, **IN_FORM)
        assert mac.pasteboard == theirs
        assert mac.further_items == [{"public.file-url": b"file:///second"}]
    assert pasted[-1] == {"NSPasteboardTypeString": b"mine", "org.nspasteboard.TransientType": b""}
    assert host("clipboard-get")["text"] == "mine"


def test_a_pasteboard_that_is_refused_is_not_called_empty(mac, host):
    host("clipboard-get")
    host("clipboard-set", text="hello")
    mac.pasteboard_denied = True
    assert "Paste from Other Apps" in host.fails("PERM_DENIED", "clipboard-get").suggestion
