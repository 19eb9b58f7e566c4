"""Overwriting the person's files, answering for their unsaved work, and using their hidden files are sensitive."""

import json
import shutil

import pytest

from deskhand.engine.files import files_in_arguments, is_hidden
from tests.support import documents
from tests.support.desk import until
from tests.support.forms import browser_command, fresh, open_office
from tests.support.marks import slow

LETTER = "Dear Ada"


@pytest.fixture
def letter(screen):
    letter = fresh(screen, "documents") / "letter.txt"
    letter.write_text(LETTER)
    return letter


@pytest.fixture
def key(screen):
    (key := screen.home / ".ssh" / "id_test").parent.mkdir(exist_ok=True)
    key.write_text("not for agents")
    yield key
    shutil.rmtree(key.parent)


@pytest.mark.parametrize("program", ["mousepad", slow("featherpad")])
def test_saving_over_a_file_of_the_persons_asks_and_over_ones_own_does_not(screen, judge, letter, program):
    own, overwrite = letter.with_name("list.txt"), [("overwrite_file", str(letter))]
    own.write_text("")
    screen.launch(program, own)
    screen("type", "milk")
    screen("menu", "File > Save As")
    screen.fails("CONFIRM_DENIED", "choose-file", letter)
    assert judge.asked() == overwrite
    name = 'textfield ~"name"'
    screen("set-value", name, "letter.txt")
    for words in (("press", "Return"), ("click", 'button "Save"'), ("type", "\n")):
        screen.fails("CONFIRM_DENIED", *words)
        assert judge.asked() == overwrite

    # The person, or an app in another language, gets as far as the app's own question.
    dialog = screen("list-windows")["windows"][0]["id"]
    screen.keys(dialog[2:], "Return")
    screen("wait", "--text", "already exists")
    yes, no = ("Replace", "Cancel") if program == "mousepad" else ("Yes", "No")
    for words in (("click", f'button "{yes}"'), ("press", "alt+r"), ("perform-action", f'button "{yes}"', "click")):
        screen.fails("CONFIRM_DENIED", *words)
        assert judge.asked() == overwrite
    screen("click", f'button "{no}"', "--timeout", 20_000)

    # A new file by its bare name, and then over that and over the one that it opened.
    screen("set-value", name, "copy.txt")
    screen("click", 'button "Save"')
    assert until(letter.with_name("copy.txt").exists)
    for file in (own, letter.with_name("copy.txt")):
        assert until(lambda: len(screen("list-windows")["windows"]) == 1)
        screen("menu", "File > Save As")
        screen("choose-file", file)
        screen("click", f'button "{yes}"')
    assert until(lambda: own.read_text().strip() == "milk")
    assert judge.asked() == [] and letter.read_text() == LETTER

    judge.agree()
    assert until(lambda: len(screen("list-windows")["windows"]) == 1)
    screen("menu", "File > Save As")
    screen("choose-file", letter)
    screen("click", f'button "{yes}"')
    assert until(lambda: letter.read_text().strip() == "milk") and judge.asked() == overwrite


def test_deskhands_own_commands_ask_before_they_overwrite(screen, judge, letter):
    screen("trace", "start")
    for _ in range(2):
        screen("screenshot", letter.with_name("picture.png"))
    screen("trace", "stop")
    for _ in range(2):
        screen("trace", "show")
    assert judge.asked() == []
    (link := letter.with_name("link.png")).symlink_to(letter)
    for words in (
        ("screenshot", letter),
        ("zoom", "0,0,50,50", link),
        ("trace", "show", "-o", letter),
        ("trace", "export", "-o", letter),
        ("demo", "--output", letter),
    ):
        screen.fails("CONFIRM_DENIED", *words)
        assert judge.asked() == [("overwrite_file", str(letter))]
    assert letter.read_text() == LETTER


def test_the_question_on_closing_the_persons_document_is_theirs(screen, judge, letter):
    screen.spawn("mousepad", letter)
    window = screen.window(".*letter.txt - Mousepad")
    screen.keys(window[2:], "x")
    assert until(lambda: screen.windows(r"\*.*letter.txt - Mousepad"))
    for closing in (("window", "close"), ("close-app", "mousepad"), ("press", "ctrl+w"), ("menu", "File > Close Tab")):
        screen(*closing, "--window", window, "--timeout", 20_000)
        for answer in (("click", 'button "Don\'t Save"'), ("press", "Return")):
            screen.fails("CONFIRM_DENIED", *answer)
            assert judge.asked() == [("close_question", None)]
        screen("click", 'button "Cancel"')

    # A tab of its own in their window.
    screen("press", "ctrl+n")
    screen("type", "scratch")
    screen("press", "ctrl+w")
    screen("click", 'button "Don\'t Save"')
    assert judge.asked() == [] and letter.read_text() == LETTER
    assert screen("get", "textfield")["value"] == f"x{LETTER}"


def test_an_ordinary_job_costs_one_prompt_for_the_app_and_an_overwrite_names_the_file(screen, letter):
    launch = screen.later(screen.launch, "mousepad", letter.with_name("list.txt"))
    screen.answer("Allow for This Session")
    launch.result()
    screen("type", "milk")
    screen("press", "ctrl+s")
    screen("menu", "File > Save As")
    choice = screen.later(screen.code, "choose-file", letter)
    screen.find("Deny")
    assert str(letter) in screen.words()
    screen.answer("Deny")
    assert choice.result() == "CONFIRM_DENIED"
    screen("choose-file", letter.with_name("copy.txt"), "--timeout", 20_000)
    screen("type", " and eggs")
    screen("window", "close")
    screen("click", 'button "Don\'t Save"')
    assert letter.with_name("copy.txt").read_text() == "milk" and letter.read_text() == LETTER


def test_hidden_files_are_sensitive_however_they_are_named(screen, judge, letter, key):
    (link := letter.with_name("notes.txt")).symlink_to(key)
    hidden = [("hidden_file", str(key))]
    for argument in (key, ".ssh/id_test", link, key.as_uri().replace(".ssh", "%2Essh"), f"--file={key}"):
        screen.fails("CONFIRM_DENIED", "launch", "mousepad", "--", argument)
        assert judge.asked() == hidden
    assert screen("list-windows")["windows"] == []

    screen.launch("mousepad")
    screen("menu", "File > Open")
    screen.fails("CONFIRM_DENIED", "choose-file", "~/.ssh/id_test")
    screen.fails("CONFIRM_DENIED", "type", "~/.ssh/id_test\n")
    assert judge.asked() == hidden * 2
    screen("choose-file", letter)
    assert judge.asked() == []
    judge.agree()
    screen("launch", "mousepad", key)
    assert screen("get", "textfield")["value"] == "not for agents" and judge.asked() == hidden


def test_where_nobody_is_asked_only_files_opens_a_hidden_folder(screen, key):
    screen.set_policy('approval = "allow-all"')
    code = f"print(desktop.app('mousepad', {json.dumps(str(key))}).get('textfield'))"
    assert "--files" in screen.fails("POLICY_DENIED", "launch", "mousepad", key).suggestion
    screen.fails("POLICY_DENIED", "run", code)
    screen.fails("POLICY_DENIED", "run", code, "--files", fresh(screen, "other"))
    assert "not for agents" in screen("run", code, "--files", key.parent)["output"]
    screen.pids += [window["pid"] for window in screen("list-windows")["windows"]]


def test_which_paths_are_hidden(tmp_path, monkeypatch):
    home = tmp_path / "home"
    monkeypatch.setenv("HOME", str(home))
    for folder in ("home/.ssh", "home/work", "dotfiles"):
        (tmp_path / folder).mkdir(parents=True)
    (home / ".bashrc").symlink_to(tmp_path / "dotfiles/bashrc")
    (home / ".everything").symlink_to(tmp_path)
    (tmp_path / "alias").symlink_to(home)

    def hidden(*arguments, folder="work"):
        return any(map(is_hidden, files_in_arguments(home / folder, arguments)))

    for argument in (
        "../.ssh/new",
        "~/.profile",
        f"{tmp_path}/alias/.ssh",
        f"{tmp_path}/dotfiles/bashrc",
        f"-c{home}/.ssh/config",
        "--config=~/.ssh/config",
        f"-env:Settings=file://{home}/.config",
        f"view-source:FILE://localhost{home}/work/../.ssh/id?x#y",
    ):
        assert hidden(argument), argument
    assert not hidden("notes.txt", ".gitignore", "~/.ssh/../work", str(home), "https://example.com/.ssh", "-n", "a\0b")
    assert hidden("id", folder=".ssh") and not hidden("--new-window", "--lang=de", "about:blank", folder=".ssh")


@pytest.mark.slow
def test_a_browser_reaches_hidden_files_and_leaves_the_persons_page_only_with_a_yes(screen, judge, key):
    page = fresh(screen, "pages") / "page.html"
    page.write_text(f'<title>Page</title><a href="{key.as_uri()}">Key</a><script>onbeforeunload = () => true</script>')
    program, _, *arguments = browser_command(screen, "chromium", "about:blank")
    screen.launch(program, *arguments, options=["--cdp"])
    hidden = [("hidden_file", str(key))]
    for url in (key.as_uri(), f"view-source:{key.as_uri()}"):
        screen.fails("CONFIRM_DENIED", "browser", "navigate", url)
        assert judge.asked() == hidden
    screen.fails("CONFIRM_DENIED", "type", 'textfield ~"Address"', f"{key}\n")
    assert judge.asked() == hidden

    screen("browser", "navigate", page.as_uri())
    screen("browser", "click", "a")
    own, screen.session = screen.session, f"{screen.session}-other"
    screen.fails("CONFIRM_DENIED", "browser", "click", "OK")
    assert judge.asked() == [("close_question", None)]
    screen.session = own
    assert "not for agents" not in screen.raw("browser", "click", "OK").stdout.decode()
    screen.fails("CONFIRM_DENIED", "browser", "text")
    assert set(judge.asked()) == set(hidden)
    assert screen("browser", "navigate", page.as_uri())["title"] == "Page"


@pytest.mark.slow
@pytest.mark.parametrize("program", ["firefox", "thunar"])
def test_an_address_bar_asks_about_a_hidden_file_that_is_typed_in_pieces(screen, judge, key, program):
    command = browser_command(screen, program, "about:blank") if program == "firefox" else [program, screen.home]
    screen.launch(*command)
    screen("press", "ctrl+l")
    screen("type", f"{screen.home}/")
    assert judge.asked() == []
    screen.fails("CONFIRM_DENIED", "type", f".ssh/{key.name}\n")
    assert judge.asked() == [("hidden_file", str(key))]

    screen.tool("xdotool", "windowactivate", "--sync", screen("list-windows")["windows"][0]["id"][2:], "key", "ctrl+l")
    screen.person_types(str(key))
    screen.fails("CONFIRM_DENIED", "press", "Return")
    assert judge.asked() == [("hidden_file", str(key))]


@pytest.mark.slow
def test_an_office_suite_that_adds_the_ending_and_asks_in_its_own_words(screen, judge):
    folder = fresh(screen, "documents")
    theirs, own = (documents.write_text(folder / name, [name]) for name in ("letter.fodt", "report.fodt"))
    open_office(screen, own)
    screen("type", "More", "--window", "report.fodt")
    screen("menu", "File > Save As")
    screen("set-value", 'textfield "Name"', "letter")
    screen("click", 'button "Save"')
    screen.fails("CONFIRM_DENIED", "click", 'button "Yes"')
    assert judge.asked() == [("overwrite_file", str(theirs))] and documents.read_text(theirs) == ["letter.fodt"]
    screen("click", 'button "No"')
    screen("click", 'button "Cancel"')

    screen("window", "close")
    mine, screen.session = screen.session, f"{screen.session}-other"
    screen.fails("CONFIRM_DENIED", "click", 'button ~"Don"', "--window", "Save Document")
    assert judge.asked() == [("close_question", None)]
    screen.session = mine
    screen("click", 'button ~"Don"')
    assert judge.asked() == []


@pytest.mark.slow
def test_save_asks_before_it_opens_a_dialog(screen, judge, letter, key):
    screen.launch("mousepad")
    screen("type", "milk")
    for file, kind in ((letter, "overwrite_file"), (key.with_name("new"), "hidden_file")):
        screen.fails("CONFIRM_DENIED", "save", file)
        assert judge.asked() == [(kind, str(file))]
        assert len(screen("list-windows")["windows"]) == 1
    for _ in range(2):
        screen("save", letter.with_name("mine.txt"))
    assert letter.with_name("mine.txt").read_text() == "milk"
    assert judge.asked() == [] and letter.read_text() == LETTER and not key.with_name("new").exists()


@pytest.mark.slow
@pytest.mark.parametrize("program", ["mousepad", "featherpad"])
def test_saving_the_persons_document_in_its_own_file_asks(screen, judge, letter, program):
    screen.spawn(program, letter, QT_LINUX_ACCESSIBILITY_ALWAYS_ON="1")
    window = "--window", screen.window(".*letter.txt.*")
    screen("type", "Hello", *window, "--timeout", 30_000)
    for words in (("press", "ctrl+s"), ("menu", "File > Save"), ("save",)):
        screen.fails("CONFIRM_DENIED", *words, *window)
        assert judge.asked() == [("overwrite_file", str(letter))] and letter.read_text() == LETTER, words
    judge.agree()
    for text in ("one", "two"):
        screen("type", text, *window)
        screen("press", "ctrl+s", *window)
        assert until(lambda text=text: text in letter.read_text())
    assert judge.asked() == [("overwrite_file", str(letter))]
