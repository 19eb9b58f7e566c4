"""A session stays in its document and its field, whatever the person or another session turns to."""

import pytest

from deskhand import Code, DeskhandError, Desktop
from tests.support.desk import until
from tests.support.forms import browser_command, fresh
from tests.support.marks import slow

LETTER = "Dear Ada"


class Editor:
    """The person's letter, and a list that the agent opens in a tab beside it."""

    def __init__(self, desk, desktop, program):
        self.desk, folder = desk, fresh(desk, "documents")
        self.letter, self.list = folder / "letter.txt", folder / "list.txt"
        self.back = "alt+1" if program == "mousepad" else "alt+Left"
        self.letter.write_text(LETTER)
        self.list.write_text("eggs")
        self.window = self.other("launch", program, self.letter)["window"]["id"]
        self.app = desktop.app(program, self.list)
        if len(self.app.list_windows()) > 1:  # it got a window of its own
            self.app.window_close()
            self.app = desktop.app(window=self.window)
            self.app.press("ctrl+o")
            self.app.choose_file(self.list)

    def other(self, *words):
        session, self.desk.session = self.desk.session, f"{self.desk.session}-other"
        try:
            return self.desk(*words)
        finally:
            self.desk.session = session

    def title(self):
        return self.desk.tool("xdotool", "getwindowname", self.window[2:])

    def person_turns_to_letter(self):
        self.desk.tool("xdotool", "windowactivate", "--sync", self.window[2:], "key", self.back)
        assert until(lambda: "letter.txt" in self.title())

    def saved(self, text):
        return until(lambda: self.list.read_text().strip() == text) and self.letter.read_text() == LETTER


@pytest.fixture
def desktop(desk):
    with Desktop(desk.name, session=desk.session) as desktop:
        yield desktop


@pytest.fixture
def editor(desk, desktop):
    return lambda program="mousepad": Editor(desk, desktop, program)


def refused(action):
    with pytest.raises(DeskhandError) as raised:
        action()
    assert raised.value.code is Code.ACTION_FAILED and not raised.value.delivered, raised.value
    return raised.value


@pytest.mark.parametrize("program", ["mousepad", slow("featherpad")])
def test_a_handle_keeps_out_of_the_tab_that_the_person_turns_to(editor, person, program):
    editor = editor(program)
    editor.person_turns_to_letter()
    for action in (lambda: editor.app.set_value("textfield #1", "milk"), lambda: editor.app.press("ctrl+s")):
        error = refused(action)
        assert "letter.txt" in error.message and "list.txt" in error.message
    assert "letter.txt" in editor.title() and "*" not in editor.title()

    person()  # they have gone to another window
    assert editor.app.get("textfield #1") == "eggs"
    editor.app.set_value("textfield #1", "milk")
    editor.app.press("ctrl+s")
    assert editor.saved("milk")


@pytest.mark.slow
def test_calls_without_a_handle_go_back_unless_they_name_the_other_document(desk, editor):
    editor = editor()
    editor.other("click", 'tab "letter.txt"')
    assert "went back" in desk("set-value", "textfield", "milk")["notice"]
    desk("press", "ctrl+s")
    assert editor.saved("milk")

    editor.other("click", 'tab "letter.txt"')
    desk("snapshot")
    assert "letter.txt" in desk.fails("ACTION_FAILED", "type", "x").message
    desk("set-value", "textfield", "Dear Bo", "--window", "letter.txt")
    desk("press", "ctrl+s")
    assert until(lambda: editor.letter.read_text() == "Dear Bo")


@pytest.mark.slow
def test_a_handle_follows_its_own_actions_but_not_into_the_tab_that_is_left(editor):
    editor = editor()
    new = editor.list.with_name("new.txt")
    editor.app.press("ctrl+n")
    editor.app.type("fresh")
    editor.app.menu("File > Save As")
    editor.app.choose_file(new)
    editor.app.type("er")
    editor.app.press("ctrl+s")
    assert until(lambda: new.read_text() == "fresher")

    editor.app.press("ctrl+w")
    editor.app.press("ctrl+w")
    assert "no longer open" in refused(lambda: editor.app.set_value("textfield", "milk")).message
    assert editor.app.get("textfield") == LETTER


@pytest.mark.slow
def test_two_handles_in_one_app_each_keep_their_document(desk, desktop):
    files = [fresh(desk, "documents") / name for name in ("one.txt", "two.txt")]
    one, two = (desktop.app("mousepad", file) for file in files)
    for app, text in ((one, "1"), (two, "2"), (one, "3"), (two, "4")):
        app.type(text)
        app.press("ctrl+s")
    assert until(lambda: [file.read_text() for file in files] == ["13", "24"])


@pytest.mark.slow
def test_nothing_falls_through_to_the_persons_window_when_the_sessions_has_closed(desk, desktop):
    letter = fresh(desk, "documents") / "letter.txt"
    letter.write_text(LETTER)
    desk.spawn("mousepad", letter)
    app = desktop.app("pid:{pid}".format(**desk("wait", "--window", "letter.txt", "--timeout", 60_000)["window"]))
    desk.session, theirs = f"{desk.session}-2", desk("list-windows")["windows"][0]["id"]
    desk("menu", "File > New Window", "--window", theirs)
    (own,) = {window["id"] for window in desk("list-windows")["windows"]} - {theirs}
    desk.tool("wmctrl", "-i", "-c", own[2:])
    assert until(lambda: len(desk("list-windows")["windows"]) == 1)
    assert theirs in desk.fails("ACTION_FAILED", "type", "milk").suggestion
    assert app.get("textfield") == LETTER


@pytest.mark.slow
def test_a_handle_gets_the_window_that_opened_its_file_and_not_the_apps_front_one(desk, desktop, person):
    folder = fresh(desk, "documents")
    for name, flags in (("behind.txt", []), ("letter.txt", ["--disable-server"])):
        (folder / name).write_text(LETTER)
        desk.spawn("mousepad", *flags, folder / name)
        desk("wait", "--window", name, "--timeout", 60_000)
    person()
    (own := folder / "list.txt").write_text("eggs")
    app = desktop.app("mousepad", own)
    app.set_value("textfield", "milk")
    app.press("ctrl+s")
    assert until(lambda: own.read_text() == "milk") and (folder / "letter.txt").read_text() == LETTER


def test_keys_without_a_target_go_to_the_sessions_field(desk, form):
    form = form()
    mine = desk.session
    desk("click", 'textfield "Name"')
    desk.session = f"{mine}-other"
    desk("click", 'textfield "Notes"', "--app", f"pid:{form.pid}")
    desk.session = mine
    desk("type", "Ada")
    assert until(lambda: form.last("name") == "Ada")

    box = desk("snapshot", 'textfield "Notes"', "--coord", "screen")["tree"]["bounds"]
    desk.tool("xdotool", "mousemove", box["x"] + 10, box["y"] + 10, "click", 1)
    assert until(lambda: desk("is", 'textfield "Notes"', "--property", "focused")["result"])
    desk("press", "End s", "--timeout", 20_000)
    assert until(lambda: form.last("name") == "Adas") and not form.all("notes")


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_handle_keeps_to_its_tab_in_a_browser(desk, desktop, person, browser):
    folder = fresh(desk, "pages")
    for name in ("Order", "Bank"):
        (folder / f"{name}.html").write_text(f"<title>{name}</title><input aria-label=Amount>")
    app = desktop.app(
        *browser_command(desk, browser, (folder / "Order.html").as_uri()), folder / "Bank.html", timeout=90_000
    )
    app.wait(element='textfield "Amount"', timeout=60_000)
    app.type('textfield "Amount"', "1")
    window = next(each["id"][2:] for each in app.list_windows() if "Order" in each["title"])
    desk.tool("xdotool", "windowactivate", "--sync", window, "key", "alt+2")
    assert until(lambda: "Bank" in desk.tool("xdotool", "getwindowname", window))
    assert "Bank" in refused(lambda: app.type('textfield "Amount"', "2")).message

    person()
    app.set_value('textfield "Amount"', "3", timeout=30_000)
    assert "Order" in desk.tool("xdotool", "getwindowname", window) and app.get('textfield "Amount"') == "3"
    app.click('tab ~"Bank"', timeout=30_000)
    assert not app.get('textfield "Amount"')


@pytest.mark.slow
def test_what_a_page_does_by_itself_is_not_taken_for_the_person_who_types_elsewhere(desk, desktop, person):
    folder = fresh(desk, "pages")
    (folder / "start.html").write_text(
        "<input aria-label=A><input aria-label=B><a href=next.html target=_blank>New</a>"
        "<button onclick=\"setTimeout(() => location = 'next.html', 2500)\">Later</button>"
        "<script>n = 0; setInterval(() => document.title = ['Start page', 'New message'][n++ % 2], 700)</script>"
    )
    (folder / "next.html").write_text("<title>Next one</title><input aria-label=C autofocus>")
    app = desktop.app(*browser_command(desk, "chromium", (folder / "start.html").as_uri()), timeout=90_000)
    app.wait(element='textfield "A"', timeout=60_000)
    with person().typing():
        app.click('textfield "A"')
        app.press("Tab")
        app.type("b")
        assert app.get('textfield "B"') == "b"
        for opener in ('link "New"', 'button "Later"'):
            app.click(opener)
            app.wait(element='textfield "C"')
            app.type("c")
            assert app.get('textfield "C"') == "c"
            if "link" in opener:
                app.press("ctrl+w")


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_page_may_change_its_title_under_the_persons_eyes_but_they_may_not_replace_it(desk, desktop, person, browser):
    folder = fresh(desk, "pages")
    (folder / "chat.html").write_text(
        "<title>Chat room</title><input aria-label=Text oninput=\"document.title = 'Chat room'\">"
        "<script>onkeydown = event => { if (event.key == 'F9') document.title = 'Ada wrote' }</script>"
    )
    (bank := folder / "bank.html").write_text("<title>Bank</title><input aria-label=Text>")
    app = desktop.app(*browser_command(desk, browser, (folder / "chat.html").as_uri()), timeout=90_000)
    app.click('textfield "Text"', timeout=60_000)
    window = next(each["id"][2:] for each in app.list_windows() if "Chat" in each["title"])
    desk.tool("xdotool", "windowactivate", "--sync", window, "key", "F9")
    assert until(lambda: "Ada wrote" in desk.tool("xdotool", "getwindowname", window))
    app.type('textfield "Text"', "hello", timeout=30_000)
    assert app.get('textfield "Text"') == "hello"

    desk.tool("xdotool", "key", "ctrl+l")
    desk.person_types(bank.as_uri())
    desk.tool("xdotool", "key", "Return")
    assert until(lambda: "Bank" in desk.tool("xdotool", "getwindowname", window))
    person()
    assert "Bank" in refused(lambda: app.type('textfield "Text"', "hello", timeout=30_000)).message


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_page_that_the_person_loads_and_leaves_after_a_click_is_theirs(desk, desktop, person, browser):
    folder = fresh(desk, "pages")
    gift = "<input type=checkbox aria-label=Gift>"
    (folder / "order.html").write_text(f"<title>Order</title><input aria-label=Text>{gift}")
    (bank := folder / "bank.html").write_text("<title>Bank</title><input aria-label=Text>")
    app = desktop.app(*browser_command(desk, browser, (folder / "order.html").as_uri()), timeout=90_000)
    app.wait(element='checkbox "Gift"', timeout=60_000)
    window = next(each["id"][2:] for each in app.list_windows() if "Order" in each["title"])
    them = person()
    app.click('checkbox "Gift"', timeout=30_000)

    desk.tool("xdotool", "windowunmap", "--sync", them.window, "mousemove", "--window", window, 400, 400, "click", 1)
    assert until(lambda: desk.tool("xdotool", "getactivewindow") == window)

    def loads_bank():
        desk.tool("xdotool", "key", "ctrl+l")
        desk.person_types(bank.as_uri())
        desk.tool("xdotool", "key", "Return")
        return until(lambda: "Bank" in desk.tool("xdotool", "getwindowname", window), 5)

    # A browser that has only just got the focus may miss the first key.
    assert until(loads_bank, 30)
    person()
    assert "Bank" in refused(lambda: app.type('textfield "Text"', "hello", timeout=30_000)).message
