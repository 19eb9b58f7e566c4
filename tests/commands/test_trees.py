"""What a snapshot shows of real apps, in the cases that break other tools."""

import os
import re
import signal

import psutil
import pytest

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.documents import write_sheet
from tests.support.forms import BROWSERS, NATIVE, Log, browser_command, fresh, open_office, serve
from tests.support.marks import slow


@pytest.mark.parametrize("toolkit", [*NATIVE, "chromium", slow("firefox")])
def test_a_form_reads_the_same_in_every_toolkit_and_keeps_its_password(form, toolkit):
    app = form(toolkit)
    replies = [
        app("type", "Password", "hunter2"),
        app("snapshot", "--all"),
        app("find", "--role", "textfield"),
        app("read"),
    ]
    assert app.got("password", "hunter2")
    assert "hunter2" not in str(replies)
    app.fails("ACTION_NOT_SUPPORTED", "get", "Password")
    text = re.sub(r"@e\d+ | \(focused\)|focused, ", "", app.text("snapshot"))
    for line in [
        "menubar: File",
        'textfield "Name"',
        'textfield "Password" (password)',
        'incrementor "Amount" value="0"',
        'combobox "Colour" value="Red"',
        'checkbox "Paid"',
        'button "Press"',
        'text "Pressed 0"',
    ]:
        assert [each.strip() for each in text.splitlines()].count(line) == 1, text
    assert text.count("Name") == text.count("Amount") == text.count("Paid") == 1
    assert "Item 3" in text
    assert "Item 100" not in text
    assert re.search(r"\.\.\. (at least )?1\d\d more", text)
    rows = app("read", "Items", "--rows", "150-151")["rows"]
    assert [row[0].removeprefix("• ") for row in rows] == ["Item 150", "Item 151"]


def test_snapshot_options(form):
    app = form()
    whole = app("snapshot")
    assert whole["tree"]["role"] == "window"
    assert set(whole["tree"]["children"][1]) == {"role", "name", "ref", "value", "states", "bounds", "children"}
    assert (whole["ref_count"], whole["truncated"]) == (whole["text"].count("\n  @e"), False)
    assert "Pressed 0" not in app.text("snapshot", "-i")
    assert 'menuitem "Deep"' in app.text("snapshot", "--menus")
    assert re.search(r'button "Press" \[\d+,\d+,\d+,\d+\]', app.text("snapshot", "--include-bounds"))
    assert app("snapshot", "--max-nodes", 3)["truncated"]
    assert "deeper lines" in app.text("snapshot", "--max-depth", 1)
    assert app.text("snapshot", "Items").startswith(f"{app.ref('Items')} table")
    assert app.text("snapshot", "--diff") == "no change\n"
    app.desk("--session", "other", "click", "--window", app.window, "Press")
    assert '~ text "Pressed 1"' in app.text("snapshot", "--diff")


def test_find_get_and_is(form):
    app = form()
    assert [match["name"] for match in app("find", "--role", "button", "--name", "in")["matches"]] == [
        "Insert",
        "Inert",
    ]
    assert app("find", "--value", "red")["matches"][0]["name"] == "Colour"
    assert app("find", 'button "Nothing"')["matches"] == []
    assert app("find", f"""{app.ref("table")} > button""")["matches"] == []
    assert len(app("find", f"{app.ref('table')} > Item 180")["matches"]) == 1
    far = app.ref('cell "Item 180"')
    assert not app("is", far, "--property", "visible")["result"]
    app("click", far)
    assert app.got("item", "Item 180")
    assert app("is", far, "--property", "selected")["result"]
    assert not app("is", "Nothing")["result"]
    assert app("get", "Colour", "--property", "value")["value"] == "Red"
    assert app("get", "Paid", "--property", "role")["value"] == "checkbox"
    assert app("get", "Press", "--property", "actions")["value"] == ["click"]


def test_a_virtual_list_is_read_far_out_of_view_and_left_where_it_was(form):
    app = form("gtk4", environment=["ROWS=3000"])
    read = app("read", "Items", "--rows", "2500-2800")
    assert read["rows"] == [[f"Item {number}"] for number in range(2500, 2801)]
    assert read["total"] == 3000
    assert app.got("scrolled", 0)


def test_gtk4_shows_no_row_or_page_that_has_left_the_view(desk, form):
    app = form("gtk4")
    app("scroll", "Items", "--amount", 20)
    assert re.findall(r'"Item (\d+)"', app.text("snapshot")) == [str(number) for number in range(51, 63)]
    desk.launch("gtk4-widget-factory")
    desk("click", 'tab "Page 2" #1')
    assert until(lambda: "Large Title" not in desk.text("snapshot"))
    desk("click", 'tab "Page 1" #1')
    assert until(lambda: "Large Title" in desk.text("snapshot"))


@pytest.mark.slow
def test_an_empty_sheet_is_read_without_making_the_app_grow(desk):
    launched = open_office(desk, write_sheet(fresh(desk, "sheet") / "empty.fods", [[]]))
    desk("wait", "--element", 'cell "A1"', "--timeout", 60_000)
    before = psutil.Process(launched["pid"]).memory_info().rss
    for words in (["snapshot", "--all"], ["find", "--name", "nothing"], ["read"]):
        desk(*words)
    assert re.search(r'table "Sheet Data"[ (a-z)]*\n(?! +(#|\.\.\.) )', desk.text("snapshot"))
    assert psutil.Process(launched["pid"]).memory_info().rss < before * 1.25
    # Its starter hands over to another process and leaves.
    assert psutil.Process(launched["pid"]).name() == "soffice.bin"
    assert desk.tool("xdotool", "getwindowpid", launched["window"]["id"][2:]) == str(launched["pid"])
    desk("set-value", 'cell "B7"', "héllo 世界 🙂")
    assert desk("read", "--range", "B7:B7")["rows"] == [["héllo 世界 🙂"]]


@pytest.mark.parametrize("view", [slow("list"), "icons"])
def test_a_folder_of_5000_files_shows_those_in_view_and_counts_the_rest(desk, view):
    folder = fresh(desk, "many")
    for number in range(5000):
        (folder / f"file-{number:04}.txt").touch()
    if view == "list":
        desk.launch("thunar", folder)
        desk("menu", "View > List View")
    else:
        desk.launch(SYSTEM_PYTHON, APPS / "icons.py", folder)
    assert until(lambda: "of 5000" in desk.text("snapshot"), 40), desk.text("snapshot")
    if view == "list":
        desk("scroll-to", '~"file-0000.txt"')  # Thunar stays at whichever file it loaded first
    text = desk.text("snapshot")
    assert "file-0001.txt" in text
    assert "file-0400.txt" not in text
    assert re.search(r"\.\.\. 49\d\d more rows: read @e", text)
    table = re.search(r"read (@e\d+)", text)[1]
    assert "file-3999.txt" in desk("read", table, "--rows", "4000-4000")["rows"][0]


def test_apps_with_no_tree_say_why_and_offer_pixels(new_desk):
    desk = new_desk()
    desk("list-windows")
    # As on a person's desktop, where nothing has asked for accessibility.
    for switch in ("ScreenReaderEnabled", "IsEnabled"):
        desk.tool(
            *(
                "dbus-send",
                "--print-reply",
                "--dest=org.a11y.Bus",
                "/org/a11y/bus",
                "org.freedesktop.DBus.Properties.Set",
            ),
            *("string:org.a11y.Status", f"string:{switch}", "variant:boolean:false"),
        )
    desk.spawn(SYSTEM_PYTHON, APPS / "form_qt6.py", os.devnull, AT_SPI_BUS_ADDRESS="unix:path=/nonexistent")
    desk.spawn(SYSTEM_PYTHON, APPS / "form_tk.py", os.devnull)
    desk.spawn(*browser_command(desk, "chromium", serve("<title>Plain page</title>")))
    for title, advice in [
        ("Form qt6", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1"),
        ("Form tk", "Tk offers no accessibility tree"),
        ("Plain page", "--force-renderer-accessibility"),
    ]:
        desk("wait", "--window", title, "--timeout", 60_000)
        text = desk.text("snapshot", "--window", title)
        assert advice in text
        assert "screenshot" in text


@pytest.mark.parametrize("version", ["3.0", "4.0"])
def test_two_windows_with_one_title_each_get_their_own_tree(desk, version):
    log = Log(fresh(desk, "twins") / "log")
    desk.launch(SYSTEM_PYTHON, APPS / "twins.py", log.path, version)
    assert until(lambda: len(desk("list-windows")["windows"]) == 2)
    assert len(desk.fails("AMBIGUOUS_TARGET", "snapshot", "--window", "Twin").message.splitlines()) == 3
    for window in desk("list-windows")["windows"]:
        (button,) = desk("find", "--window", window["id"], "--role", "button")["matches"]
        log.forget()
        desk("click", "--window", window["id"], "150,100", "--raw")
        assert log.got("pressed", button["name"])


def test_an_app_behind_a_bus_proxy_gets_its_own_tree(desk, form):
    other = form()
    asked = "dbus-send", "--print-reply=literal", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress"
    proxy, log = desk.home / "proxy", Log(fresh(desk, "boxed") / "log")
    desk.spawn("xdg-dbus-proxy", desk.tool(*asked), proxy)
    assert until(proxy.exists)
    desk.spawn(SYSTEM_PYTHON, APPS / "form_gtk3.py", log.path, "Boxed", AT_SPI_BUS_ADDRESS=f"unix:path={proxy}")
    desk("wait", "--window", "Boxed", "--element", "Press")
    assert desk("click", "--window", "Boxed", "Press")["route"] == "accessibility"
    assert log.got("pressed", 1)
    assert other.all("pressed") == []


@pytest.mark.slow
def test_apps_in_pid_namespaces_each_get_their_own_tree(desk):
    """Each believes that its pid is 1, and names its socket after that."""
    logs = {title: Log(fresh(desk, "apart") / "log") for title in ("One", "Two", "Three")}
    apart = ["unshare", "--pid", "--kill-child", *([] if os.getuid() == 0 else ["--map-current-user"])]
    for title, log in logs.items():
        desk.spawn(*apart, SYSTEM_PYTHON, APPS / "form_gtk3.py", log.path, title)
        # The first is read before its socket is taken over, and the second only after.
        desk("wait", "--window", title, *["--element", "Press"] * (title == "One"), "--timeout", 60_000)
    for title in ("Three", "Two", "One"):
        assert desk("click", "--window", title, 'button "Press"')["effect"] == "confirmed"
        assert logs[title].got("pressed", 1)
    assert [log.all("pressed") for log in logs.values()] == [[1]] * 3


def test_a_tree_with_holes_a_cycle_and_no_bottom_gives_the_rest(desk):
    desk.launch(SYSTEM_PYTHON, APPS / "odd_tree.py")
    lines = [re.sub(r"^ *(@e\d+ )?", "", line) for line in desk.text("snapshot").splitlines()]
    assert [line for line in lines if line.startswith("button")] == [
        'button "First"',
        'button "Inner"',
        'button "Last"',
    ]
    assert r'text "Total\"\n  @e1 button \"Pay now"' in lines
    assert any(line.startswith("... 1 more") for line in lines)
    assert 'canvas "Embedded"' in lines


@pytest.mark.slow
@pytest.mark.parametrize("browser", BROWSERS)
def test_what_has_a_box_is_checked_though_it_also_opens(desk, browser):
    page = """<body onclick="event.target.ariaChecked = event.target.ariaChecked != 'true'">
      <div role=checkbox aria-checked=true aria-expanded=true tabindex=0>Gift</div>
      <div role=tree><div role=treeitem aria-checked=true aria-expanded=false>Fruit</div>
      <div role=treeitem aria-checked=mixed>Nuts</div><div role=treeitem aria-checked=false>Seeds</div></div>"""
    desk.launch(*browser_command(desk, browser, serve(page)))
    desk("wait", "--element", 'treeitem "Seeds"', "--timeout", 60_000)
    for target, state in {
        'checkbox "Gift"': "checked",
        'treeitem "Fruit"': "checked",
        'treeitem "Nuts"': "mixed",
    }.items():
        assert state in desk("get", target, "--property", "states")["value"]
    assert desk("check", 'treeitem "Seeds"')["effect"] == "confirmed"


@pytest.mark.slow
def test_a_lone_surrogate_and_deep_nesting_in_a_page_leave_the_rest(desk):
    page = """<body><button>First</button><button id=odd></button><div id=deep></div><button>Last</button><script>
      odd.textContent = "a\\ud800b";
      for (let at = deep, n = 0; n < 2000; n++) (at = at.appendChild(document.createElement("div"))).role = "group";
    </script>"""
    desk.launch(*browser_command(desk, "firefox", serve(page)))
    desk("wait", "--element", 'button "Last"', "--timeout", 60_000)
    assert len(desk("find", "document > button")["matches"]) == 3


def test_a_qt5_app_lives_through_every_kind_of_read(new_desk):
    desk = new_desk()  # it must find the accessibility bus even as a desktop's first app
    (desk.home / "words.txt").write_text("some words")
    pid = desk.launch("featherpad", desk.home / "words.txt")["pid"]
    assert 'button "Calculate number of words (For huge' in desk.text("snapshot")  # its tooltip, less the markup
    for words in (
        ["snapshot", "--all", "--menus"],
        ["read"],
        ["menu"],
        ["get-state"],
        ["screenshot"],
        ["wait", "--settle"],
    ):
        desk(*words)
    for ref in re.findall(r"@e\d+", desk.text("snapshot")):
        desk("get", ref, "--property", "actions")
    assert psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    assert 'button "Open"' in desk.text("snapshot")


def test_a_stopped_app_says_so_and_holds_up_no_other(form):
    frozen, other = form("gtk3", "Frozen"), form("qt5")
    os.kill(frozen.pid, signal.SIGSTOP)
    frozen.fails("APP_NOT_RESPONDING", "snapshot")
    assert {frozen.pid, other.pid} <= {app["pid"] for app in frozen.desk("list-apps")["apps"]}
    assert other("click", "Press")["effect"] == "confirmed"
    assert frozen("close-app", "--force")["closed"]
