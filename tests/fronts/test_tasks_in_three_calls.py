"""Each everyday task as a look and one script over MCP, and then the same script as ordinary Python."""

import pytest

from deskhand import Desktop
from tests.support.desk import until
from tests.support.documents import read_sheet, read_text, write_sheet, write_text
from tests.support.forms import BROWSERS, fresh, open_office
from tests.support.mcp import connected, server

PARAGRAPHS = [f"Paragraph {number} is about the cat." for number in range(1, 121)]


@pytest.fixture(scope="module")
def agent(shared_desk):
    with connected(server(shared_desk)) as client:
        yield client


@pytest.fixture
def ways(agent, desk):
    """By name, each way to run a script, after a first look that must show the expected words."""

    def over_mcp(script, expected, **look):
        assert expected in agent("look", session=desk.session, **look)
        while agent("run", code=script, session=desk.session).startswith("STILL RUNNING"):
            script = ""

    def as_python(script, expected, **look):
        with Desktop(desk.name, session=f"{desk.session}-python") as desktop:
            assert expected in desktop.snapshot(**look)
            exec(script, {"desktop": desktop})

    return {"mcp": over_mcp, "python": as_python}


@pytest.mark.parametrize("editor", ["mousepad", "featherpad"])
def test_save_as_under_a_new_name(desk, ways, editor):
    desk.launch(editor)
    for name, run in ways.items():
        file = fresh(desk, name) / "café notes.txt"
        script = f"""
app = desktop.app({editor!r})
app.set_value("textfield", "Grüße, 世界")
app.menu("File > Save As")
app.choose_file({str(file)!r})"""
        run(script, "textfield", app=editor)
        assert until(lambda file=file: file.exists() and file.read_text().rstrip("\n") == "Grüße, 世界")


def test_a_sum_in_galculator(desk, ways):
    desk.launch("galculator")
    for run, (keys, total) in zip(ways.values(), [("12+30=", "42"), ("7+8=", "15")], strict=True):
        script = f"""
app = desktop.app("galculator")
for key in {keys!r}:
    app.click(f'button "{{key}}"')
app.menu("Edit > Copy Display Value")"""
        run(script, 'button "7"', app="galculator")
        assert desk.tool("xclip", "-o", "-selection", "clipboard") == total


@pytest.mark.slow
@pytest.mark.parametrize("browser", BROWSERS)
def test_a_web_form(form, ways, browser):
    page = form(browser)
    script = f"""
app = desktop.app(window={page.window!r}, require_background=True)
app.set_value('textfield "Name"', "Zoë 世界")
app.select("Colour", "Green")
app.check("Paid")
app.click("Send")"""
    for number, run in enumerate(ways.values()):
        if number:
            page.forget()
            page("press", "F5")
            assert page.got("ready")
            page("wait", "--text", "Pressed 0")
        run(script, 'checkbox "Paid"', window=page.window)
        assert page.got("form", {"name": "Zoë 世界", "colour": "Green", "paid": True})


@pytest.mark.slow
def test_rename_one_file_among_5000(desk, ways):
    folder = fresh(desk, "many")
    names = {f"file-{number:04}.txt" for number in range(5000)}
    for name in names:
        (folder / name).touch()
    desk.launch("thunar", folder)
    for (way, run), old in zip(ways.items(), ["file-3210.txt", "file-1234.txt"], strict=True):
        script = f"""
app = desktop.app("thunar")
app.menu("View > List View")
app.click('"{old}"', timeout=60_000)
app.press("F2")
app.set_value("textfield", "{way} é.txt")
app.click('button "Rename"')"""
        run(script, "menubar", app="thunar")
        names = names - {old} | {f"{way} é.txt"}
        assert until(lambda names=names: {path.name for path in folder.iterdir()} == names)


@pytest.mark.slow
def test_a_formula_in_calc_and_replacing_in_writer(desk, ways):
    """One test, because LibreOffice takes longer to start than to do both."""
    folder, parts = fresh(desk, "office"), [[f"Part {row}", row] for row in range(1, 3001)]
    sheets = {way: write_sheet(folder / f"{way}.fods", parts) for way in ways}
    stories = {way: write_text(folder / f"{way}.fodt", PARAGRAPHS) for way in ways}
    open_office(desk, *sheets.values(), *stories.values())
    for file in [*sheets.values(), *stories.values()]:
        desk("wait", "--window", file.name, "--element", "document", "--timeout", 90_000)

    def saved(file):
        return until(
            lambda: (text := file.read_text()).rstrip().endswith("</office:document>") and "<office:meta>" in text
        )

    for way, run in ways.items():
        script = f"""
sheet = desktop.app(window="{way}.fods")
rows = sheet.read(rows="2500-2520")
assert rows == [[f"Part {{n}}", str(n)] for n in range(2500, 2521)]
sheet.set_value('cell "C2500"', "=SUM(B2500:B2520)")
sheet.press("ctrl+s")"""
        run(script, "Part 1", window=f"{way}.fods")
        assert saved(sheets[way]) and read_sheet(sheets[way])[2499, 2] == str(sum(range(2500, 2521)))
        script = f"""
story = desktop.app(window="{way}.fodt")
story.menu("Edit > Find and Replace")
dialog = desktop.app(window="Find and Replace")
dialog.set_value('textfield "Find"', "cat")
dialog.set_value('textfield "Replace"', "dog")
dialog.click("Replace All")
dialog.click("Close")
story.press("ctrl+s")"""
        run(script, "Paragraph 1 is", window=f"{way}.fodt")
        assert saved(stories[way]) and read_text(stories[way]) == [each.replace("cat", "dog") for each in PARAGRAPHS]
    assert read_sheet(sheets["mcp"]) == read_sheet(sheets["python"])
