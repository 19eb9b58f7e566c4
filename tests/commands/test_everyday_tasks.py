"""Whole tasks in real apps, under a person's window, judged by the saved file or the page."""

import pytest

from tests.support.desk import until
from tests.support.documents import read_sheet, read_text, write_sheet, write_text
from tests.support.forms import fresh, open_office
from tests.support.marks import slow


def saved_anew(file, old):
    return until(lambda: (now := file.read_text()) != old and now.rstrip().endswith("</office:document>"))


@pytest.mark.parametrize("editor", ["mousepad", "featherpad"])
def test_save_as_under_a_new_name(desk, person, editor):
    file = fresh(desk, editor) / "café notes.txt"
    desk.launch(editor)
    at_work = person()
    desk("type", "textfield", "Grüße, 世界", *desk.quietly)
    opened = desk("menu", "File > Save As", *desk.quietly)["changes"]
    assert "+ dialog" in opened
    assert 'button "Cancel"' in opened
    assert desk("choose-file", file, *desk.quietly)["effect"] == "confirmed"
    assert until(lambda: file.exists() and file.read_text().rstrip("\n") == "Grüße, 世界")
    assert at_work.has_all_back()


def test_a_sum_in_galculator(desk, person):
    desk.launch("galculator")
    person()
    for key in "12+30=":
        desk("click", f'button "{key}"', *desk.quietly)
    desk("menu", "Edit > Copy Display Value", *desk.copying)
    # On the person's desktop, the copy stays on the session's own clipboard.
    assert (desk.paste() if desk.private else desk("clipboard-get")["text"]) == "42"


@pytest.mark.parametrize("browser", ["chromium", slow("firefox")])
def test_a_web_form(desk, form, person, browser):
    page = form(browser)
    at_work = person()
    for words in (
        ["set-value", "Name", "Zoë 世界"],
        ["select", "Colour", "Green"],
        ["check", "Paid"],
        ["click", "Send"],
    ):
        assert page(*words, *desk.quietly)["effect"] == "confirmed"
    assert page.got("form", {"name": "Zoë 世界", "colour": "Green", "paid": True})
    # The page listens for input events, and heard each.
    assert (page.last("name"), page.all("colour")) == ("Zoë 世界", ["Green"])
    assert at_work.lost() <= {"keyboard"} if desk.quietly else at_work.has_all_back()


def test_far_rows_and_a_formula_in_calc(desk, person):
    file = write_sheet(fresh(desk, "calc") / "parts.fods", [[f"Part {row}", row] for row in range(1, 3001)])
    old = file.read_text()
    open_office(desk, file)
    desk("wait", "--element", 'cell "A1"', "--timeout", 60_000)
    person()
    assert desk("read", "--rows", "2500-2520")["rows"] == [[f"Part {row}", str(row)] for row in range(2500, 2521)]
    assert '"52710"' in desk("set-value", 'cell "C2500"', "=SUM(B2500:B2520)", *desk.quietly)["note"]
    desk("press", "ctrl+s", *desk.quietly)
    assert saved_anew(file, old)
    assert read_sheet(file)[2499, 2] == str(sum(range(2500, 2521)))


@pytest.mark.slow
def test_rename_one_file_among_5000(desk, person):
    folder = fresh(desk, "many")
    names = {f"file-{number:04}.txt" for number in range(5000)}
    for name in names:
        (folder / name).touch()
    desk.launch("thunar", folder)
    person()
    desk("menu", "View > List View", *desk.quietly)  # its icon view has no elements
    desk("click", '"file-3210.txt"', *desk.quietly, "--timeout", 60_000)
    desk("press", "F2", *desk.quietly)
    desk("set-value", "textfield", "renamed é.txt", *desk.quietly)
    desk("click", 'button "Rename"', *desk.quietly)
    assert until(lambda: {path.name for path in folder.iterdir()} == names - {"file-3210.txt"} | {"renamed é.txt"})


def test_find_and_replace_in_writer(desk, person):
    paragraphs = [f"Paragraph {number} is about the cat." for number in range(1, 121)]
    file = write_text(fresh(desk, "writer") / "story.fodt", paragraphs)
    old = file.read_text()
    window = open_office(desk, file)["window"]["id"]
    desk("wait", "--text", "Paragraph 1 is", "--timeout", 60_000)
    person()
    assert desk("read")["text"].splitlines() == paragraphs
    for words in (
        ["menu", "Edit > Find and Replace"],
        ["set-value", 'textfield "Find"', "cat"],
        ["set-value", 'textfield "Replace"', "dog"],
        ["click", "Replace All"],
        ["click", "Close #1"],  # a title bar that the app draws has one too
        ["press", "ctrl+s", "--window", window],
    ):
        desk(*words, *desk.quietly)
    assert saved_anew(file, old)
    assert read_text(file) == [paragraph.replace("cat", "dog") for paragraph in paragraphs]
