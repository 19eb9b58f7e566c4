"""Apps that have no window, or only an item in the menu bar."""

import pytest

from deskhand.model.geometry import Rect
from tests.macos.fake.apps import App, Element


def menu(title, **items):
    below = [Element("AXMenuItem", name, actions={"AXPress": does}) for name, does in items.items()]
    return Element("AXMenuBarItem", title, children=[Element("AXMenu", children=below)])


@pytest.fixture
def editor(mac, person):
    app = App(mac, "Editor")
    file = menu("File", New=lambda: app.open_window("Untitled", Rect(0, 30, 400, 300)))
    app.element["AXMenuBar"] = Element("AXMenuBar", children=[menu("Apple", Restart=pytest.fail), file])
    return app


def status_app(mac, name="Backup", identifier=None):
    app = App(mac, name, identifier, regular=False)
    app.element["AXExtrasMenuBar"] = Element("AXMenuBar", children=[menu(name, Pause=lambda: app.pressed.append(1))])
    return app


def listed(host):
    return {(each["kind"], each["app_name"]) for each in host("list-windows")["windows"]}


def test_an_app_with_no_window_still_has_its_menus(mac, host, editor, person):
    assert listed(host) == {("normal", "Writer"), ("menubar", "Editor")}
    assert host.result("menu", app="Editor").text == "File\n  New"
    assert "menu" in host.fails("ACTION_NOT_SUPPORTED", "press", keys="cmd+n").message
    host.fails("ACTION_NOT_SUPPORTED", "screenshot", app="Editor")
    data = host("menu", path="File > New", app="Editor")
    assert (data["effect"], '"Untitled"' in data["changes"], mac.front) == ("confirmed", True, person)
    assert listed(host) == {("normal", "Writer"), ("normal", "Editor")}


def test_an_app_with_no_window_is_asked_to_quit(host, editor):
    assert host("close-app", app="Editor")["closed"]
    assert editor.process.poll() is not None


def test_a_menu_bar_item_is_a_tray_icon(mac, host, person):
    backup = status_app(mac)
    App(mac, "Daemon", regular=False)
    status_app(mac, "Python", "local.deskhand.helper")
    assert listed(host) == {("normal", "Writer"), ("tray", "Backup")}
    assert 'menuitem "Pause"' in host("snapshot", app="Backup")["text"]
    assert host("menu", path="Pause", app="Backup")["route"] == "accessibility"
    assert (backup.pressed, mac.front) == ([1], person)


def test_an_item_with_no_menu_is_a_button(mac, host, person):
    app = App(mac, "Timer", regular=False)
    item = Element("AXMenuBarItem", "25:00", Rect(1200, 0, 40, 24), actions={"AXPress": lambda: app.pressed.append(1)})
    app.element["AXExtrasMenuBar"] = Element("AXMenuBar", children=[item])
    host("click", target="button", app="Timer")
    assert app.pressed == [1]


def test_a_blocked_apps_item_is_out_of_reach(mac, host):
    vault = status_app(mac, "KeePassXC")
    host.fails("POLICY_DENIED", "menu", path="Pause", app="KeePassXC")
    assert vault.pressed == []


def test_launch_gives_the_item_of_an_app_that_has_nothing_else(mac, host, person):
    mac.startable[str(host.install("Backup", "org.example.backup"))] = lambda _: status_app(mac)
    data = host("launch", app="Backup")
    assert (data["window"]["kind"], "Pause" in data["changes"]) == ("tray", True)
