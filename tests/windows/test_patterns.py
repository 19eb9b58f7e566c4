"""Commands through the engine and the whole back end, on the form whose UI Automation is the fake."""

import ctypes
import gc
import threading

import pytest

from deskhand.backends.protocols import Arrangement
from deskhand.backends.windows import api, apps, processes
from deskhand.backends.windows.uia import walk
from deskhand.model.geometry import Rect
from tests.support.form_model import Widget
from tests.windows import fake_com
from tests.windows.form_window import user32
from tests.windows.metadata import constant


def test_a_subtree_is_one_request_and_a_password_is_never_asked_for(app):
    app = app(framework="XAML")
    app.model.password.value, app.model.name.value = "hunter2", "Zoë"
    text = app("snapshot")["text"]
    for line in ('textfield "Name" value="Zoë"', 'textfield "Password" (password)', 'combobox "Colour" value="Red"'):
        assert line in text
    assert "rows 1-10 of 200" in text and "Item 10 | 100" in text
    assert (app.provider.trips["subtree"], app.provider.trips["children"], app.provider.trips["step"]) == (1, 0, 0)
    assert app.model.name in app.provider.values_read and app.model.password not in app.provider.values_read
    assert app.provider.settings["AutoSetFocus"] == 0

    def held():
        app.read()
        gc.collect()
        return len(fake_com.alive)

    assert held() == held()


def test_each_pattern_acts_without_the_foreground(app):
    app = app()
    app.model.root.add(Widget("branch", "Branch", Rect(200, 160, 80, 24), False, "open"))
    assert (
        app.quietly("type", target="Name", text="a🙂") == app.quietly("type", target="Name", text="世") == "confirmed"
    )
    app("select-text", target="Name", start=1, end=2)
    app.quietly("type", target="Name", text="-")
    for command, arguments in [
        ("set-value", {"target": "Amount", "value": "42"}),
        ("select", {"target": "Colour", "option": "Blue"}),
        ("check", {"target": "Paid"}),
        ("click", {"target": "Press"}),
        ("expand", {"target": "Branch"}),
        ("click", {"target": '"Item 3"'}),
    ]:
        assert app.quietly(command, **arguments) == "confirmed", command
    said = {event: app.last(event) for event in ("name", "amount", "colour", "paid", "pressed", "open", "item")}
    assert said == {
        "name": "a-世",
        "amount": 42,
        "colour": "Blue",
        "paid": True,
        "pressed": 1,
        "open": True,
        "item": "Item 3",
    }
    assert app("get", target="Paid", property="actions")["value"] == ["toggle"]
    assert app.answer("set-value", target="Amount", value="101").code == "INVALID_ARGS"
    assert app.quietly("scroll", target="table", direction="down", amount=2, tier="accessibility") == "confirmed"
    assert app.last("scrolled") == 6


def test_standard_controls_and_closed_menus_get_their_own_messages(app):
    app = app()
    assert app.quietly("type", target="Memo", text="a🙂\nb") == "confirmed"
    app("select-text", target="Memo", start=1, end=3)
    assert app.quietly("type", target="Memo", text="é") == "confirmed"
    assert app.all("memo")[-2:] == ["a🙂\r\nb", "aéb"]
    assert user32.SendMessageW(app.form.edit.handle, constant("EM_GETMODIFY"), 0, 0)
    app.quietly("click", target="Native")
    assert app.quietly("select", target="Shade", option="Green") == "confirmed"
    assert app("menu")["text"] == "File\n  Mark\n  This & that (checked, disabled)\n  More >"
    app.quietly("menu", path="File > More > Deep")
    assert app.got("deep") and (app.all("native"), app.all("shade"), app.all("menu")) == ([True], ["Green"], [])


def test_a_menu_that_goes_by_position_is_told_the_items_place(app):
    app = app()
    style = api.MENUINFO(ctypes.sizeof(api.MENUINFO), constant("MIM_STYLE"), constant("MNS_NOTIFYBYPOS"))
    assert user32.SetMenuInfo(user32.GetMenu(app.form.handle), ctypes.byref(style))
    app.quietly("menu", path="File > More > Deep")
    assert app.got("by position") and (app.all("menus prepared"), app.all("deep")) == ([True], [])


def test_a_long_text_is_read_past_the_end_of_its_value(app):
    app = app()
    app.model.name.value = "word " * 1000 + "end"
    assert app("get", target="Name", property="text")["value"] == app.model.name.value


def test_of_ten_thousand_rows_only_those_that_are_wanted_are_asked_for(app):
    app = app(rows=10_000)
    app.model.scroll_to(7000)
    text = app("snapshot")["text"]
    assert "rows 7001-7010 of 10000" in text and "Item | Price" in text and "Item 7010 | 70100" in text
    assert app("read", target="table", rows="9999-10000")["rows"] == [["Item 9999", "99990"], ["Item 10000", "100000"]]
    assert len([each for each in app.provider.visited if each.kind in ("row", "cell")]) < 100


def test_a_qt_cell_is_read_by_its_name_and_not_by_its_empty_value(app):
    app = app(framework="Qt")
    assert "Item 3 | 30" in app("snapshot")["text"]
    assert app("read", target="table", rows="150-150")["rows"] == [["Item 150", "1500"]]


def test_time_cuts_a_large_tree_short_and_never_a_small_one(app, monkeypatch):
    app = app()
    monkeypatch.setattr(walk, "_SECONDS", -1)
    assert "Item 3 | 30" in app("snapshot")["text"]
    for number in range(150):
        app.model.root.add(Widget("button", f"Extra {number}", Rect(300, 160, 80, 24)))
    assert app.read().omitted > 50


def test_the_window_in_front_gives_up_the_keyboard_as_it_is_minimized(app, monkeypatch):
    app, states = app(), []
    monkeypatch.setattr(api, "ShowWindow", lambda _, state: states.append(state))
    for front in (None, app.form.handle):
        monkeypatch.setattr(api, "GetForegroundWindow", lambda front=front: front)
        app.run(app.backend.windows.arrange(app.window(), Arrangement.MINIMIZE))
    assert states == [constant("SW_SHOWMINNOACTIVE"), constant("SW_MINIMIZE")]


def test_a_virtual_list_is_read_and_searched_beyond_its_elements(app):
    app = app(framework="WPF", virtual_list=True)
    assert app("read", target='list "Items"', rows="150-151")["rows"] == [["Item 150"], ["Item 151"]]
    assert app.all("scrolled") == []
    assert app.quietly("select", target='list "Items"', option="Item 180") == "confirmed"
    assert (app.last("realized"), app.last("item")) == ("Item 180", "Item 180")


@pytest.mark.parametrize("runtime_ids", [True, False])
def test_a_ref_never_lands_on_a_neighbour(app, runtime_ids):
    app = app(runtime_ids=runtime_ids)
    ref = app("find", selector='button "Inert"')["matches"][0]["ref"]
    next(each for each in app.model.root.children if each.name == "Press").destroy()
    app.model.root.add(Widget("button", "Other", Rect(300, 160, 80, 24), does=lambda: app.model.report("other")), 12)
    answer = app.answer("click", target=ref, timeout=1000)
    assert app.all("other") == []
    assert app.all("inert") == [True] if runtime_ids else answer.code == "STALE_REF"


def test_an_invoke_that_waits_in_a_dialog_is_sent_once_and_blocks_nothing(app):
    app, closed = app(), threading.Event()
    asking = Widget("button", "Ask", Rect(300, 160, 80, 24), does=lambda: [app.model.report("asked"), closed.wait(120)])
    app.model.root.add(asking)
    try:
        assert app("click", target="Ask")["route"] == "accessibility"
        assert app.quietly("check", target="Paid") == "confirmed"
    finally:
        closed.set()
    assert app.all("asked") == [True]


def test_a_provider_that_times_out_and_an_elevated_window_are_errors(app, monkeypatch):
    app = app()
    app.provider.hung = True
    assert app.answer("snapshot", timeout=100).code == "APP_NOT_RESPONDING"
    app.provider.hung = False
    monkeypatch.setattr(processes.tokens, "integrity", lambda pid=None: 0x3000 if pid else 0x2000)
    monkeypatch.setattr(processes.tokens, "has_ui_access", lambda: False)
    for command, arguments in [("click", {"target": "Press"}), ("press", {"keys": "a"}), ("window close", {})]:
        assert app.answer(command, **arguments).code == "PERM_DENIED"
    assert app.all("pressed") == app.all("name") == [] and user32.IsWindow(app.form.handle)


def test_a_program_that_demands_elevation_is_refused_as_such(app, monkeypatch):
    def refuse(*_, **__):
        raise ctypes.WinError(constant("ERROR_ELEVATION_REQUIRED"))

    monkeypatch.setattr(apps, "detach", refuse)
    assert app().answer("launch", app="notepad").code == "PERM_DENIED"


def test_a_page_tells_its_address(app):
    app = app(framework="Chrome")
    inside = Widget("button", "Buy", Rect(300, 160, 80, 24))
    app.model.root.add(Widget("page", "Shop", Rect(290, 150, 100, 40), "https://shop.example/", children=[inside]))
    nodes = {node.name: node for node in app.read().walk()}
    addresses = [app.run(app.backend.accessibility.pages.address(nodes[name])) for name in ("Buy", "Press")]
    assert addresses == ["https://shop.example/", None]


@pytest.mark.parametrize("tier", ["background", "foreground"])
def test_the_pointer_drags_scrolls_and_holds_modifiers(app, tier):
    app = app()
    pad = app.model.place(app.model.pad)
    start, end = f"{pad.x + 10},{pad.y + 20}", f"{pad.x + 300},{pad.y + 30}"
    assert app("drag", targets=[start, end], coord="screen", tier=tier)["route"] == tier
    assert app.got("up", [300, 30]) and app.last("down") == [10, 20]
    app("click", target=start, coord="screen", modifiers="ctrl", tier=tier)
    assert app.got("button", [1, True])
    app("scroll", target="table", direction="down", amount=2, tier=tier)
    assert app.got("scrolled", 6)


def test_an_element_is_named_by_its_automation_id_and_a_pages_icon_has_a_ref(app):
    app, pressed = app(framework="Chrome"), []
    icon = app.model.root.add(Widget("listener", "", Rect(200, 160, 16, 16), does=lambda: pressed.append(1)))
    icon.identifier, icon.classes = "first", "fa fa-trash"
    assert 'button hint="trash first" id="first"' in app("snapshot", include_ids=True)["text"]
    assert app("get", target='hint="trash"', property="id")["value"] == "first"
    app("click", target='id="first"')
    assert pressed == [1]
