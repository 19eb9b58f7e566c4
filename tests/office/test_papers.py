"""Whole jobs in Writer, Impress and Evince, judged by the saved file."""

import pytest

from tests.support.desk import until
from tests.support.forms import fresh
from tests.support.papers import (
    Slide,
    read_docx,
    read_docx_comments,
    read_docx_tables,
    read_pdf,
    read_pptx,
    write_docx,
    write_pdf,
    write_slides,
)

pytestmark = pytest.mark.slow

STORY = [f"Paragraph {number} tells of the cat, which sat on a mat for a long while." for number in range(1, 401)]
DECK = [Slide(f"Topic {n}", (f"first point of {n}", f"second point of {n}"), f"Say hello {n}") for n in range(1, 7)]
PAGES = [[f"Chapter {number}", f"The code of this page is K{number * 37}."] for number in range(1, 13)]
LETTER, SLIDES = 'app = desktop.app(window="letter.docx")\n', 'app = desktop.app(window="deck.fodp")\n'


@pytest.fixture
def folder(desk):
    return fresh(desk, "papers")


@pytest.fixture
def letter(agent, folder):
    def given(blocks, *others):
        file = write_docx(folder / "letter.docx", blocks)
        agent.given(file, *others)
        return file

    return given


@pytest.fixture
def deck(agent, folder):
    """The file to save it as."""
    agent.given(write_slides(folder / "deck.fodp", DECK))
    return folder / "deck.pptx"


def texts(file):
    return [paragraph.text for paragraph in read_docx(file)]


def test_give_a_heading_its_style_and_make_words_bold(agent, letter):
    file = letter([*STORY[:200], "Results", "Sales rose 😀 by a third in May.", *STORY[200:]])
    agent.run(f"""{LETTER}
app.select_text(text="Results")
app.menu("Styles > Heading 1")
app.select_text(text="a third")
app.press("ctrl+b")
app.save()""")
    saved = read_docx(file)
    assert [each.text for each in saved if each.style == "Heading1"] == ["Results"]
    assert [each.bold for each in saved if each.bold and each.style != "Heading1"] == ["a third"]


def test_find_a_clause_out_of_view_and_reword_it(agent, letter):
    file = letter([*STORY[:300], "Payment is due within 30 days.", *STORY[300:]])
    assert "at line 301" in agent("find", "--name", "payment", "--window", file.name)
    agent.run(f'{LETTER}app.select_text(text="30 days")\napp.type("14 days")\napp.save()')
    assert texts(file) == [*STORY[:300], "Payment is due within 14 days.", *STORY[300:]]


def test_count_in_a_long_text_and_delete_two_paragraphs(agent, letter):
    file = letter([*STORY, "Old remark.", "Older remark.", "Cats: none"])
    agent.run(f"""{LETTER}
cats = app.read(emit=False).count("the cat")
app.select_text(text="Old remark.\\nOlder remark.\\nCats: none")
app.type(f"Cats: {{cats}}")
app.save()""")
    assert texts(file) == [*STORY, "Cats: 400"]


@pytest.mark.parametrize("opening", ['menu("Edit > Find and Replace")', 'press("ctrl+h")'])
def test_find_and_replace_while_another_document_has_the_focus(agent, desk, letter, folder, opening):
    other = write_docx(folder / "other.docx", ["My own cat."])
    file = letter(STORY[:60], other)
    desk.tool("wmctrl", "-a", other.name)
    assert until(lambda: other.name in desk.tool("xdotool", "getactivewindow", "getwindowname"))
    agent.run(f"""{LETTER}
app.{opening}
app.set_value('textfield "Find"', "cat")
app.set_value('textfield "Replace"', "dog")
app.click("Replace All")
app.click('button "Close"')
app.save()""")
    assert texts(file) == [each.replace("cat", "dog") for each in STORY[:60]]
    assert desk("read", "--window", other.name)["text"] == "My own cat."
    assert other.name in desk.tool("xdotool", "getactivewindow", "getwindowname")


def test_insert_a_table_and_fill_it(agent, letter):
    file, rows = letter(["Prices"]), [["Item", "Price"], ["Walnut pie", "12"], ["Tea", "3"]]
    agent.run(f"""{LETTER}
app.press("ctrl+End Return")
app.menu("Table > Insert Table")
app.set_value('incrementor "Rows"', "3")
app.click('button "Insert"')
app.write({rows}, range="A1")
app.save()""")
    assert read_docx_tables(file) == [rows]


def test_correct_a_cell_of_a_table_out_of_view(agent, letter):
    file = letter([*STORY[:100], [["Item", "Price"], ["Walnut pie", "twelve"]], "The end."])
    assert "Item | Price\nWalnut pie | twelve" in agent("read", "--window", file.name, "--rows", "100-103")
    agent.run(f'{LETTER}app.select_text(text="twelve")\napp.type("nine")\napp.save()')
    assert read_docx_tables(file) == [[["Item", "Price"], ["Walnut pie", "nine"]]]


def test_change_the_paper_and_export_a_pdf(agent, letter):
    file = letter(["Dear Ada"])
    pdf, written = file.with_suffix(".pdf"), file.read_bytes()
    reply = agent.run(f"""{LETTER}
app.menu("Format > Page Style")
app.click('tab "Page"')
print(app.get('combobox "Format"', emit=False))
app.select('combobox "Format"', "A5")
app.click('button "OK"')
app.save({str(pdf)!r})""")
    assert reply.startswith("Letter") and "unconfirmed" not in reply
    assert read_pdf(pdf) == ["Dear Ada"] and b"/MediaBox[0 0 419." in pdf.read_bytes()
    assert file.read_bytes() == written


def test_read_a_presentation_and_retitle_a_slide(agent, deck):
    read = agent("read", "--window", "deck.fodp")
    assert all(text in read for slide in DECK for text in (slide.title, *slide.points, f"notes: {slide.notes}"))
    agent.run(f'{SLIDES}app.select_text(text="Topic 5")\napp.type("Costs")\napp.save({str(deck)!r})')
    assert read_pptx(deck) == [*DECK[:4], DECK[4]._replace(title="Costs"), DECK[5]]


def test_duplicate_one_slide_and_delete_another(agent, deck):
    agent.run(f"""{SLIDES}
app.click('listitem "Slide 3"')
app.menu("Slide > Delete Slide")
app.click('listitem "Slide 1"')
app.menu("Slide > Duplicate Slide")
app.save({str(deck)!r})""")
    assert read_pptx(deck) == [DECK[0], *DECK[:2], *DECK[3:]]


def test_the_sidebar_shows_each_value_in_its_own_row_and_takes_a_choice(agent, desk, deck):
    desk("wait", "--window", "deck.fodp", "--element", 'checkbox "Master Objects"', "--timeout", 60_000)
    shown = desk.text("snapshot", "--window", "deck.fodp")
    assert '"Orientation" value="Landscape"' in shown and '"Background" value="None"' in shown, shown
    agent.run(f"""{SLIDES}app.select('combobox "Orientation"', "Portrait")\napp.save()""")
    assert 'print-orientation="landscape"' not in deck.with_suffix(".fodp").read_text()
    assert '"Orientation" value="Portrait"' in desk.text("snapshot", "--window", "deck.fodp")


def test_reword_a_slides_notes_and_export_the_slides(agent, deck):
    pdf = deck.with_suffix(".pdf")
    assert "in the notes of slide 4" in agent("find", "--name", "hello 4", "--window", "deck.fodp")
    agent.run(f"""{SLIDES}
app.menu("View > Notes")
app.select_text(text="hello 4")
app.type("goodbye")
app.save({str(deck)!r})
app.save({str(pdf)!r})""")
    assert read_pptx(deck) == [*DECK[:3], DECK[3]._replace(notes="Say goodbye"), *DECK[4:]]
    assert [slide.title in page for slide, page in zip(DECK, read_pdf(pdf), strict=True)] == [True] * len(DECK)


def test_fill_a_form_in_evince_from_a_later_page_and_save_a_copy(agent, desk, folder):
    file, copy = write_pdf(folder / "form.pdf", PAGES, [(0, "Code", "")]), folder / "filled.pdf"
    desk.launch("evince", file)
    desk("wait", "--element", "document > textfield", "--timeout", 60_000)
    assert all(line in agent.desk("read")["text"] for page in PAGES for line in page)
    code = agent("read", "--pages", "9").split()[-1].rstrip(".")
    agent.run(f"""app = desktop.app(window="form.pdf")
app.set_value("document > textfield", {code!r})
app.save({str(copy)!r})""")
    assert "K333" in read_pdf(copy)[0]


def test_copy_words_from_evince_into_a_letter(agent, desk, letter, folder):
    file = letter(["The code is: X"])
    desk.launch("evince", write_pdf(folder / "codes.pdf", PAGES))
    desk("wait", "--element", "document", "--timeout", 60_000)
    assert "on page 11" in agent("find", "--name", "K407")
    agent.run(f"""pdf = desktop.app(window="codes.pdf")
pdf.select_text(text="K407")
pdf.press("ctrl+c")
{LETTER}
app.select_text(text="X")
app.press("ctrl+v")
app.save()""")
    assert texts(file) == ["The code is: K407"]


def test_reword_a_point_of_a_slide(agent, deck):
    agent.run(f"""{SLIDES}
app.select_text(text="Topic 2")
app.select_text(text="first point of 2", start=6, end=11)
app.type("item")
app.select_text(text="second point of 2", start=16)
app.type("two")
app.type("\\nthird")
app.type(" point")
app.save({str(deck)!r})""")
    points = ("first item of 2", "second point of two", "third point")
    assert read_pptx(deck) == [DECK[0], DECK[1]._replace(points=points), *DECK[2:]]


def test_keys_after_a_selection_on_a_slide_do_not_go_to_the_pane_of_slides(agent, deck):
    agent.run(f"""{SLIDES}
app.click('listitem "Slide 3"')
app.select_text(text="Topic 3", start=5)
app.press("Delete")
app.save({str(deck)!r})""")
    assert read_pptx(deck) == [*DECK[:2], DECK[2]._replace(title="Topic"), *DECK[3:]]


def test_track_a_change_and_add_paragraphs(agent, letter):
    file = letter(["Two visits a year.", "The end."])
    reply = agent.run(f"""{LETTER}
app.select_text(text="The end")
app.type("One\\nTwo\\nThr")
app.type("ee")
app.menu("Edit > Track Changes > Record")
app.select_text(text="Two visits")
app.type("Four visits")
app.read()
app.save()""")
    assert "[-Two visits-]" in reply and "{+Four visits+}" in reply
    assert texts(file) == ["Four visits a year.", "One", "Two", "Three."]


def test_comment_on_two_passages_and_go_on_in_the_text(agent, letter):
    file = letter(["Support by mail.", "Two visits a year.", "The end."])
    agent.run(f"""{LETTER}
app.select_text(text="by mail")
app.menu("Insert > Comment")
app.type("By teh phone")
app.type(" too?\\nAsk teh client.")
app.select_text(text="Two visits")
app.menu("Insert > Comment")
app.type('Too few -- "1/2" ')
app.save()
app.select_text(text="end")
app.type("close")
app.menu("Insert > Comment")
app.type("Better")
app.save()""")
    assert texts(file) == ["Support by mail.", "Two visits a year.", "The close."]
    assert read_docx_comments(file) == [["By teh phone too?", "Ask teh client."], ['Too few -- "1/2" '], ["Better"]]


def test_add_a_slide_with_a_title_and_two_points(agent, deck):
    layout = "One Box" if "One Box" in agent("menu", "Slide > Layout", "--window", "deck.fodp") else "Title, Content"
    agent.run(f"""{SLIDES}
app.menu("Slide > New Slide")
app.menu("Slide > Layout > {layout}")
app.set_value('text "Click to add Title"', "teh End")
assert app.set_value('text "Click to add Text"', "one 1/2 \\nteh two")["effect"] == "confirmed"
app.save("{deck}")""")
    assert read_pptx(deck)[1][:2] == ("teh End", ("one 1/2 ", "teh two"))


def test_type_into_one_box_of_a_new_slide_after_another(agent, deck):
    agent.run(f"""{SLIDES}
app.menu("Slide > New Slide")
app.menu("Slide > Layout > Title Slide")
app.type('document ~"deck" > group #1', "Budget")
app.type('document ~"deck" > group #2', "A first look")
app.save({str(deck)!r})""")
    assert read_pptx(deck)[1][:2] == ("Budget", ("A first look",))
