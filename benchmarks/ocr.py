"""How much of real apps' text OCR reads, with each app's own tree as the truth. It rewrites its table in the docs."""

import difflib
import os
import tempfile

from deskhand.model.geometry import Rect
from deskhand.model.text import fold
from tests.support.desk import Desk
from tests.support.forms import fresh
from tests.support.pages import replace_table

# Their name is the text that they show. A button's may be an icon's description, and a field's is its label.
_SHOWING_NAME = {"text", "checkbox", "radiobutton", "tab", "menuitem", "link", "cell", "columnheader", "treeitem"}
_FILES = [
    f"{stem}{end}"
    for stem in ("Invoice 2041", "budget_Q3", "Überblick", "IMG-0917", "meeting notes", "résumé (old)")
    for end in (".txt", ".csv", ".log")
]


def truths(node):
    """Each line of text that the tree says is showing, with its box."""
    text = (
        node["value"] if node["role"] in ("textfield", "combobox") else node["role"] in _SHOWING_NAME and node["name"]
    )
    if text and node["bounds"] and "\n" not in text and not node["children"]:
        yield text, Rect(**node["bounds"])
    for child in node["children"]:
        yield from truths(child)


def apps(desk):
    folder = fresh(desk, "files")
    for name in _FILES:
        (folder / name).write_text(name)
    return [["gtk3-widget-factory"], ["gtk3-demo"], ["thunar", folder]]


def score(desk):
    """For each text: whether a name selector would find it, its length, and how many of its characters were read."""
    options = ("--coord", "screen", "--timeout", 120_000)
    desk("wait", "--settle", "--timeout", 3000)
    wanted = list(truths(desk("snapshot", "--max-nodes", 5000, *options)["tree"]))
    lines = [(each["text"], Rect(**each["bounds"])) for each in desk("ocr", *options)["lines"]]
    for text, box in wanted:
        there = [read for read, place in lines if box.overlap(place) and box.y <= place.center.y < box.bottom]
        blocks = difflib.SequenceMatcher(None, text, " ".join(there), autojunk=False).get_matching_blocks()
        found = fold(text) in map(fold, there)
        if not found:
            print(f"  {text!r} was read as {there}")
        yield found, len(text), sum(block.size for block in blocks)


def main():
    rows = ["| Scale | Theme | Texts | Found by name | Characters read |", "|---|---|---|---|---|"]
    desk = Desk("ocr", "3000x1700")
    try:
        for scale in (1, 2):
            for theme, setting in (("light", "Adwaita"), ("dark", "Adwaita:dark")):
                scores = []
                for command in apps(desk):
                    pid = desk.launch("env", f"GDK_SCALE={scale}", f"GTK_THEME={setting}", *command)["pid"]
                    if command[0] == "thunar":
                        desk("press", "ctrl+2")  # its tree has the files of a list, but not of icons
                    scores += score(desk)
                    desk.end([pid])
                found, length, read = map(sum, zip(*scores, strict=True))
                rows.append(
                    f"| {scale}00% | {theme} | {len(scores)} | {found / len(scores):.1%} | {read / length:.1%} |"
                )
                print(rows[-1])
    finally:
        desk.stop()
    replace_table("internals/measurements.md", "| Scale |", rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="deskhand-ocr-", dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        main()
