"""Trees, windows and pictures against the fake, with the failures that Apple documents."""

import asyncio
import sys
import time

import pytest
from PIL import Image

from deskhand.backends.macos import ax, windows
from deskhand.backends.macos.vision import VisionRecognizer
from deskhand.model.geometry import Rect
from tests.macos.fake.apps import App, Element, Surface
from tests.macos.fake.form import Panel
from tests.macos.fake.values import URL, Styled
from tests.support.form_model import BLUE

BOX = Rect(150, 300, 200, 20)


def snapshot(host, app="Form", **arguments):
    return host("snapshot", app=app, **arguments)["text"]


def test_a_snapshot_shows_what_a_person_sees_and_asks_for_no_more(host, form):
    form.model.password.value = "hunter2"
    text = snapshot(host)
    lines = [line.split(" ", 1)[1] if line.startswith("@e") else line for line in map(str.strip, text.split("\n"))]
    assert lines[1:6] == [
        "menubar: File",
        'textfield "Name" (focused)',
        'textfield "Password" (password)',
        'incrementor "Amount" value="0"',
        'combobox "Colour" value="Red"',
    ]
    assert {'table "Items" rows 1-10 of 200', "Item | Price", "Item 10 | 100", 'canvas "Pad"'} <= set(lines)
    assert "Item 11" not in text
    assert not any("AXValue" in what for each, what in form.asked if each is form.of(form.model.password))
    assert not any(each is form.of(form.model.table.children[10]) for each, _ in form.asked)
    button = form.of(form.model.root.children[10])
    assert (button["AXTitle"], [len(what) > 10 for each, what in form.asked if each is button]) == ("Press", [True])
    assert host("read", target="table", rows="101-200")["rows"][-1] == ["Item 200", "2000"]
    assert "Log Out" not in snapshot(host, menus=True)


def test_a_cycle_a_destroyed_element_and_deep_nesting_leave_the_rest(host, form):
    loop, gone = Element("AXGroup", frame=BOX), Element("AXButton", "Gone", BOX)
    loop["AXChildren"] = [Element("AXButton", "Half \ud83d", BOX), loop, form.surface.element]
    deep = Element("AXButton", "Deepest", BOX)
    for _ in range(2000):
        deep = Element("AXGroup", None, BOX, [deep])
    gone.destroyed = True
    form.extras += [loop, gone, deep, Element("AXButton", "Last", BOX)]
    text = snapshot(host)
    assert (text.count('"Half ?"'), "Gone" in text, "Deepest" in text, '"Last"' in text) == (1, False, False, True)


def test_a_ref_never_lands_on_the_element_that_took_its_place(host, form, log):
    form.extras.append(Element("AXButton", "Send", BOX))
    (match,) = host("find", selector='button "Send"', app="Form")["matches"]
    form.extras[0].destroyed = True
    form.extras[0] = Element("AXButton", "Send", BOX, actions={"AXPress": lambda: form.model.report("sent")})
    host.fails("STALE_REF", "click", target=match["ref"], timeout=0)
    assert log.all("sent") == []


def test_a_hung_app_is_told_of_and_delays_no_other(mac, host, form, person):
    snapshot(host)
    assert mac.timeout == ax.TIMEOUT
    form.awake.clear()

    async def side_by_side():
        hung = asyncio.create_task(host.link.perform("snapshot", {"app": "Form"}))
        await asyncio.sleep(0)
        other = await host.link.perform("snapshot", {"app": "Writer"})
        return hung.done(), other, await hung

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mac, "timeout", 4)
        was_done, other, hung = host.runner.run(side_by_side())
    assert (was_done, "My own words" in other.text, hung.code) == (False, True, "APP_NOT_RESPONDING")
    assert {each["title"] for each in host("list-windows")["windows"]} == {"Form", "My own words"}
    form.awake.set()
    assert 'button "Press"' in snapshot(host)


def test_a_missing_grant_names_its_pane_and_shows_no_prompt(mac, host, form, log):
    mac.grants = {"accessibility"}
    assert "Privacy & Security > Screen & System" in host.fails("PERM_DENIED", "screenshot", app="Form").suggestion
    assert host("click", target='button "Press"', window="Form")["effect"] == "confirmed"
    mac.grants = set()
    for command, arguments in [("snapshot", {}), ("click", {"target": "20,210"}), ("window minimize", {})]:
        assert "Privacy & Security > Accessibility" in host.fails("PERM_DENIED", command, **arguments).suggestion
    assert (mac.prompts, len(host("list-windows")["windows"])) == ([], 2)


def test_a_locked_screen_has_no_picture_and_no_tree(mac, host, form):
    mac.session["CGSSessionScreenIsLocked"] = True
    for command, arguments in [("screenshot", {}), ("snapshot", {}), ("press", {"keys": "a", "tier": "foreground"})]:
        assert "locked" in host.fails("DISPLAY_UNAVAILABLE", command, app="Form", **arguments).message


def test_a_sleeping_display_has_no_picture_and_still_a_tree_and_a_place(mac, host, form):
    mac.asleep, mac.mirrors = True, {9: 1}
    assert "asleep" in host.fails("DISPLAY_UNAVAILABLE", "screenshot").message
    assert "Press" in snapshot(host)
    assert [each["id"] for each in host("displays")["displays"]] == ["1"]


@pytest.mark.parametrize("lacking", [set(), {"SLSCopyManagedDisplaySpaces"}], ids=["spaces", "no spaces"])
def test_the_space_of_a_second_display_is_on_the_screen_too(mac, host, form, log, lacking):
    mac.displays[2], mac.beside, mac.lacking = (Rect(1440, 0, 1440, 900), 1), [3], lacking
    blocked = App(mac, "KeePassXC").open_window("Passwords", Rect(2200, 100, 300, 300))
    form.surface.bounds, form.surface.space, blocked.space, blocked.colour = Rect(1500, 80, 640, 520), 3, 3, "red"
    whole = Image.open(host("screenshot", screen=True, max_width=2880)["path"])
    assert (whole.getpixel((1520, 290)), whole.getpixel((2300, 300))) == (BLUE, (96, 96, 96))
    host("click", target="1520,290", coord="screen", screen=True)
    assert log.last("up") == [10, 10]


def test_pictures_are_in_points_on_displays_of_any_scale(mac, host, form, person):
    assert Image.open(host("screenshot", app="Form")["path"]).getpixel((10, 200)) == BLUE
    assert mac.captured[-1] == (1280, 1040)
    mac.displays[2] = (Rect(-800, 100, 800, 600), 1)
    form.surface.bounds = Rect(-700, 120, 640, 520)
    assert [(each["scale"], each["primary"]) for each in host("displays")["displays"]] == [(2, True), (1, False)]
    whole = Image.open(host("screenshot", screen=True, max_width=2240)["path"])
    assert (whole.size, whole.getpixel((120, 330)), whole.getpixel((900, 100))) == ((2240, 900), BLUE, (255, 255, 0))
    form.surface.bounds = Rect(-300, 120, 640, 520)
    assert Image.open(host("screenshot", app="Form")["path"]).getpixel((629, 279)) == BLUE


def test_a_window_is_pictured_past_the_screens_edge(host, form):
    form.surface.bounds = Rect(-300, 120, 640, 520)
    assert Image.open(host("screenshot", app="Form")["path"]).getpixel((10, 200)) == BLUE


@pytest.mark.parametrize("left", [100, -300], ids=["on one display", "on two"])
def test_a_panel_is_pictured_with_what_another_process_draws_in_it(mac, host, form, left):
    mac.displays[2], form.surface.bounds = (Rect(-800, 0, 800, 900), 1), Rect(left, 80, 640, 520)
    inside, sheet = Panel(form, saving=False).surfaces
    inside.colour = "red"
    picture = Image.open(host("screenshot", window=f"w-{sheet.number}")["path"])
    assert {picture.getpixel((x, 150)) for x in (5, picture.width - 5)} == {(255, 0, 0)}


def test_an_attributed_string_is_read_as_its_text(host, form):
    form.extras.append(Element("AXStaticText", None, BOX, AXValue=Styled("In bold")))
    assert "In bold" in snapshot(host)


def test_a_listing_hears_what_waits_on_the_main_run_loop(mac, host, form, monkeypatch):
    monkeypatch.setattr(windows, "_PROCESS_SECONDS", -1)
    form.regular, form.surface.showing = False, False
    assert len(host("list-windows")["windows"]) == 1
    mac.news += [*[lambda: None] * 20, lambda: setattr(form, "regular", True)]
    assert len(host("list-windows")["windows"]) == 2


def test_vision_reads_small_text_in_a_tall_picture(mac):
    mac.writing, image = "Save", Image.new("RGB", (100, 900), "white")
    image.paste("black", (40, 10, 80, 22))
    assert asyncio.run(VisionRecognizer().read(image)) == [[("Save", Rect(40, 10, 40, 12))]]


def test_visions_boxes_become_pixels_from_the_top_left(mac):
    mac.writing, image = "🙂 Save all", Image.new("RGB", (300, 100), "white")
    image.paste("black", (40, 10, 150, 22))
    assert asyncio.run(VisionRecognizer().read(image)) == [
        [("🙂", Rect(40, 10, 20, 12)), ("Save", Rect(70, 10, 40, 12)), ("all", Rect(120, 10, 30, 12))]
    ]


def test_ocr_reads_with_vision_and_its_lines_can_be_clicked(mac, host, form, log):
    mac.writing, picture = "Stamp", Image.new("RGB", (640, 520), "white")
    picture.paste("black", (100, 220, 150, 232))
    form.surface.picture = lambda: picture
    form.model.password.destroy()  # or it is blacked out, which the fake would take for writing
    (line,) = host("ocr", app="Form", force=True)["lines"]
    host("click", target=line["ref"])
    assert (line["text"], log.last("up")) == ("Stamp", [115, 26])


@pytest.mark.parametrize(
    ("framework", "switch"), [("Electron", "AXManualAccessibility"), ("Google Chrome", "AXEnhancedUserInterface")]
)
def test_a_browser_is_woken_and_put_back_when_the_last_session_ends(mac, host, tmp_path, framework, switch):
    (tmp_path / f"Web.app/Contents/Frameworks/{framework} Framework.framework").mkdir(parents=True)
    app, woken = App(mac, "Web", bundle=tmp_path / "Web.app"), []

    def turn(on):
        woken[:] = [time.monotonic()] * on
        return -25208  # and obeys all the same

    link = Element("AXLink", "Home", BOX)
    page = Element("AXWebArea", "Page", Rect(0, 30, 600, 600), [link], AXURL=URL("https://example.org/"))
    app.element.setters[switch], app.element[switch] = turn, lambda: bool(woken)
    app.open_window("Page", Rect(0, 30, 600, 600), lambda: [page] * any(time.monotonic() > at + 0.3 for at in woken))
    for session in ("one", "two"):
        assert 'link "Home"' in snapshot(host, "Web", session=session)
    host("session end", session="one")
    assert woken
    host("session end", session="two")
    assert not woken
    turn(True)  # by a screen reader
    snapshot(host, "Web", session="three")
    host("session end", session="three")
    assert woken


def test_an_outline_opens_and_a_files_name_is_not_relabelled(host, form):
    name = Element("AXTextField", None, BOX, AXValue="Reports", AXFilename="Reports").holds("AXValue")
    triangle = Element("AXDisclosureTriangle", None, BOX._replace(width=12), AXValue=lambda: int(row["AXDisclosing"]))
    row = Element("AXRow", None, BOX, [Element("AXCell", None, BOX, [triangle, name])], AXDisclosing=False, AXIndex=0)
    form.extras.append(Element("AXOutline", "Files", BOX, AXRows=[row.holds("AXDisclosing")], AXVisibleRows=[row]))
    assert 'treeitem "Reports" (collapsed)' in snapshot(host)
    assert host("expand", target="treeitem")["effect"] == "confirmed"
    host.fails("ACTION_NOT_SUPPORTED", "set-value", target='"Reports"', value="Other")
    assert (row["AXDisclosing"], name["AXValue"]) == (True, "Reports")


def test_only_real_windows_are_listed_each_on_its_space(mac, host, form):
    dock = App(mac, "Dock", regular=False)
    mac.surfaces.insert(0, Surface(dock, Rect(0, 0, 1440, 900), layer=20))
    mac.surfaces += [Surface(form, Rect(0, 0, 500, 500), showing=False, space=0), Surface(form, BOX)]
    away = form.open_window("Away", Rect(0, 30, 300, 300))
    away.showing, away.space = False, 2
    listed = [(each["current"], [one["title"] for one in each["windows"]]) for each in host("spaces")["spaces"]]
    assert listed == [(True, ["My own words", "Form"]), (False, ["Away"])]
    assert "another Space" in host("snapshot", window="Away")["note"]
    assert host("click", target="canvas", window="Form", tier="foreground")["route"] == "foreground"


@pytest.mark.parametrize("known_by", ["bundle", "module"])
def test_deskhands_own_windows_take_no_input_and_its_menu_bar_item_blocks_none(mac, host, form, log, known_by):
    words = [sys.executable, "-c", "import time; time.sleep(600)", *(["-m", "deskhand.ui"] * (known_by == "module"))]
    own = App(mac, "Python", "local.deskhand.other" if known_by == "bundle" else "org.python.python", words=words)
    mac.surfaces.insert(0, Surface(own, Rect(1300, 0, 24, 24), layer=25))
    mac.surfaces.insert(0, Surface(own, Rect(20, 40, 80, 40), "deskhand cursor", layer=1000, colour="purple"))
    assert host("click", target='button "Press"', app="Form", no_overlay=True)["effect"] == "confirmed"
    assert Image.open(host("screenshot", screen=True, max_width=0)["path"]).getpixel((60, 100)) == (255, 255, 0)
    own.open_window("Panel", Rect(900, 40, 400, 400), [Element("AXButton", "Allow", Rect(910, 50, 60, 20))])
    assert '"Allow"' in snapshot(host, "deskhand")
    host.fails("SELF_TARGET_REFUSED", "click", target='button "Allow"')
    assert (mac.info, mac.policies) == ({"LSUIElement": "1"}, [1])


def test_an_element_is_named_by_its_identifier_or_by_a_pages_id(host, mac):
    pressed = []
    keep = Element("AXButton", "Behalten", BOX, actions={"AXPress": lambda: pressed.append(1)}, AXIdentifier="keep")
    icon = Element("AXButton", None, BOX.moved(0, 40), AXDOMIdentifier=":r1:", AXDOMClassList=["fa", "fa-trash"])
    App(mac, "Notes").open_window("Note", Rect(0, 30, 600, 600), [keep, icon])
    assert 'button hint="trash" id=":r1:"' in snapshot(host, "Notes", include_ids=True)
    assert host("get", app="Notes", target="Behalten", property="id")["value"] == "keep"
    host("click", app="Notes", target='button id="keep"')
    assert pressed == [1]
