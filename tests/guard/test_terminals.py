"""Terminals inside other apps. A file that a command would make is the judge."""

import pytest
from PIL import Image

from tests.support.desk import until
from tests.support.forms import fresh

ANY_APP = 'approval = "allow-all"\n'


class Editor:
    def __init__(self, screen, program):
        self.screen, self.made = screen, fresh(screen, program) / "made"
        (document := self.made.with_name("notes.txt")).write_text("")
        flags = ["--new-instance", "--config", self.made.parent] if program == "geany" else ["--new"]
        self.window = screen.launch(program, *flags, document)["window"]["id"]

    def __call__(self, *words):
        return self.screen(*words, "--window", self.window)

    def refuses(self, *words):
        return self.screen.fails("POLICY_DENIED", *words, "--window", self.window)


@pytest.mark.parametrize("program", ["geany", pytest.param("kate", marks=pytest.mark.slow)])
def test_a_terminal_in_an_editor_is_neither_typed_into_nor_read_until_terminals_are_allowed(screen, program):
    screen.set_policy(ANY_APP + f'allow = ["{program}"]')
    editor = Editor(screen, program)
    command = f"touch {editor.made}; echo seen$((6*7))\n"
    editor.refuses("press", "F4 l s Return")
    assert "terminals are blocked" in editor.refuses("type", command).message
    for words in (("press", "Return"), ("hold-key", "a"), ("type", "terminal", command), ("click", "terminal")):
        editor.refuses(*words)
    assert not editor.made.exists()

    screen.set_policy(ANY_APP + 'allow = ["terminal"]')
    editor("type", command)
    assert until(editor.made.exists) and until(lambda: "seen42" in editor("read", "terminal")["text"])

    screen.set_policy(ANY_APP)
    editor.refuses("read", "terminal")
    editor.refuses("get", "terminal")
    snapshot = screen.text("snapshot", "--window", editor.window)
    assert "blocked" in snapshot and "seen42" not in snapshot + editor("read")["text"]
    assert not editor("find", "--value", "seen42")["matches"]
    x, y, width, height = editor("get", "terminal", "--property", "bounds")["value"].values()
    below_the_label = Image.open(editor("screenshot")["path"]).crop((x + 2, y + 26, x + width - 2, y + height - 2))
    assert len(below_the_label.getcolors()) == 1

    editor("type", "textfield #1", "still mine")
