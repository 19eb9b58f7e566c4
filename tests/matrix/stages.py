"""The eleven actions, as each toolkit's program takes them. Each returns whether the app says that it happened."""

import re

from tests.support.desk import APPS, until
from tests.support.documents import read_sheet, write_sheet
from tests.support.forms import Form, Log, fresh, open_office, serve
from tests.support.web_pages import launch

ACTIONS = (
    *("click", "double click", "context menu", "type", "shortcut", "set a value"),
    *("check", "select", "menu", "scroll", "drag"),
)
TEXT = "Zoë 世界"


class Stage:
    """Keeps the reply to each action, to hold against what the app and the witness saw."""

    def __init__(self, desk):
        self.desk, self.replies = desk, []

    def do(self, *words):
        self.replies.append(self.desk(*words))

    def perform(self, action):
        self.desk("snapshot", "--window", self.window)
        return bool(getattr(self, action.replace(" ", "_"))())


class FormStage(Stage):
    environment = ()

    def __init__(self, desk, toolkit):
        super().__init__(desk)
        self.form = Form(desk, toolkit, environment=self.environment)
        self.window, self.pid = self.form.window, self.form.pid

    def box(self, name):
        return self.desk("get", name, "--property", "bounds")["value"].values()

    def click(self):
        self.do("click", 'button "Press"')
        return self.form.got("pressed", 1)

    def double_click(self):
        self.do("double-click", "Pad")
        return self.form.got("double")

    def context_menu(self):
        self.do("menu", "--context", "Pad", "Stamp")
        return self.form.got("context")

    def type(self):
        self.do("type", 'textfield "Name"', TEXT)
        return self.form.got("name", TEXT)

    def shortcut(self):
        self.do("press", "ctrl+k")
        return self.form.got("shortcut")

    def set_a_value(self):
        self.do("set-value", "Amount", 42)
        return self.form.got("amount", 42)

    def check(self):
        self.do("check", "Paid")
        return self.form.got("paid")

    def select(self):
        self.do("select", "Colour", "Blue")
        return self.form.got("colour", "Blue")

    def menu(self):
        self.do("menu", "File > Mark")
        return self.form.got("menu")

    def scroll(self):
        self.do("scroll", "Items")
        return until(lambda: self.form.last("scrolled"))

    def drag(self):
        x, y, *_ = self.box("Pad")
        self.do("drag", f"{x + 20},{y + 20}", f"{x + 180},{y + 50}")
        return self.form.got("dragged", [180, 50]) and self.form.got("up", [180, 50])


class BrowserStage(FormStage):
    """As a plain `launch` starts it, in the tab."""

    def __init__(self, desk, browser):
        Stage.__init__(self, desk)
        self.form = Log(fresh(desk, browser) / "log")
        self.pid = launch(desk, f"{browser} tab", serve((APPS / "form.html").read_text(), self.form.path))["pid"]
        desk("wait", "--element", 'button "Press"', "--timeout", 60_000)
        self.window = desk("snapshot")["window"]
        assert self.window.startswith("t-")


class PointsStage(FormStage):
    """For an app with no tree, all is by points and keys."""

    environment = ("REPORT_PLACES=1",)

    def box(self, name):
        return until(lambda: self.form.last("places"))[name]

    def at(self, name, dx=0, dy=0):
        x, y, width, height = self.box(name)
        return f"{x + width // 2 + dx},{y + height // 2 + dy}"

    def click(self):
        self.do("click", self.at("Press"))
        return self.form.got("pressed", 1)

    def double_click(self):
        self.do("double-click", self.at("Pad"))
        return self.form.got("double")

    def context_menu(self):
        self.do("right-click", self.at("Pad"))
        self.do("click", self.at("Pad", 20, 12))
        return self.form.got("context")

    def type(self):
        self.do("type", self.at("Name"), TEXT)
        return self.form.got("name", TEXT)

    def set_a_value(self):
        self.do("type", self.at("Amount"), 42)
        return self.form.got("amount", 42)

    def check(self):
        x, y, _, height = self.box("Paid")
        self.do("click", f"{x + 10},{y + height // 2}")
        return self.form.got("paid")

    def select(self):
        self.do("click", self.at("Colour"))
        self.do("press", "Down Down Return")
        return self.form.got("colour", "Blue")

    def menu(self):
        x, y, _, height = self.box("File")
        self.do("click", f"{x + 15},{y + height // 2}")
        self.do("click", f"{x + 20},{y + height + 12}")
        return self.form.got("menu")

    def scroll(self):
        self.do("scroll", self.at("Items"))
        return until(lambda: self.form.last("scrolled"))


class CalcStage(Stage):
    """The judge is the saved file."""

    def __init__(self, desk, _):
        super().__init__(desk)
        self.file = write_sheet(desk.home / "matrix.fods", [[f"Part {row}", row] for row in range(1, 101)])
        launched = open_office(desk, self.file)
        self.window, self.pid = launched["window"]["id"], launched["pid"]
        desk("wait", "--element", 'cell "A1"', "--timeout", 60_000)

    def saved(self, holds):
        self.replies.append({**self.desk("press", "ctrl+s", "--window", self.window), "effect": "a save"})
        return until(lambda: self.file.read_text().rstrip().endswith("</office:document>") and holds())

    def saved_with(self, pattern):
        return self.saved(lambda: re.search(pattern, self.file.read_text().partition("<office:automatic-styles")[2]))

    def saved_cell(self, row, column, text):
        return self.saved(lambda: read_sheet(self.file).get((row, column)) == text)

    def click(self):
        self.do("click", 'button "Align Right"')
        return self.saved_with('text-align="end"')

    def double_click(self):
        self.do("double-click", 'cell "A2"')
        self.do("press", "End x Return")
        return self.saved_cell(1, 0, "Part 2x")

    def context_menu(self):
        self.do("menu", "--context", 'cell "A3"', "Cut")
        return self.saved_cell(2, 0, None)

    def type(self):
        self.do("type", 'cell "D1"', TEXT + "\n")
        return self.saved_cell(0, 3, TEXT)

    def shortcut(self):
        self.do("press", "ctrl+i")
        return self.saved_with('font-style="italic"')

    def set_a_value(self):
        self.do("set-value", 'cell "E1"', 42)
        return self.saved_cell(0, 4, "42")

    def check(self):
        self.do("check", 'togglebutton "Bold"')
        return self.saved_with('font-weight="bold"')

    def select(self):
        self.do("menu", "Format > Cells")
        self.do("select", "Category", "Percent")
        self.do("click", 'button "OK"')
        return self.saved(lambda: "percentage-style" in self.file.read_text())

    def menu(self):
        self.do("menu", "Format > Text > Strikethrough")
        return self.saved_with('text-line-through-style="solid"')

    def scroll(self):
        self.do("scroll", "table")
        return self.saved(lambda: re.search(r'"PositionBottom" config:type="int">[1-9]', self.file.read_text()))

    def drag(self):
        self.do("drag", 'cell "A15"', 'cell "B17"')
        self.do("press", "Delete")
        return (
            self.saved_cell(16, 1, None) and (14, 0) not in read_sheet(self.file) and (17, 1) in read_sheet(self.file)
        )


STAGES = {
    "GTK 3": (FormStage, "gtk3"),
    "GTK 4": (FormStage, "gtk4"),
    "Qt 5": (FormStage, "qt5"),
    "Qt 6": (FormStage, "qt6"),
    "Tk": (PointsStage, "tk"),
    "Chromium": (BrowserStage, "chromium"),
    "Firefox": (BrowserStage, "firefox"),
    "LibreOffice": (CalcStage, None),
}
