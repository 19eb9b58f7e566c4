"""Traces as they may arrive from elsewhere, and the selectors that go into them."""

import ast
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deskhand.commands  # noqa: F401 (declares them)
from deskhand.model.errors import DeskhandError
from deskhand.model.node import Node
from deskhand.model.roles import Role
from deskhand.tracing.export import Script, literal
from deskhand.tracing.format import LARGEST_MB, MEGABYTE, Entry, Step, line, read
from deskhand.tracing.page import page
from deskhand.tracing.selectors import name_among

# As version 1 writes them. These must stay readable.
HEAD = '{"format":"deskhand-trace","version":1,"started":"2026-03-01T09:00:00Z","deskhand":"1","caller":"a"}\n'
WINDOW = {"id": "w-1", "title": "Notes", "app": "Mousepad", "pid": 7, "size": [640, 480]}
END = '{"end":{"at":9,"why":"stopped"}}\n'


def step(number=1, **fields):
    usual = {"at": 0, "ms": 5, "command": "type", "arguments": {"text": "é"}, "window": WINDOW, "effect": "confirmed"}
    return json.dumps({"step": {"number": number} | usual | fields}) + "\n"


@pytest.fixture
def trace(tmp_path):
    def make(content):
        (tmp_path / "t").write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / "t")

    return make


def test_a_trace_cut_at_any_byte_keeps_its_whole_steps(trace):
    rest = step(1) + step(2) + END
    for length in range(len(rest)):
        cut = trace(HEAD + rest[:length])
        assert (len(cut.steps), cut.damaged) == (min(2, rest[: length + 1].count("\n")), [])


def test_a_trace_as_an_editor_saves_it(trace):
    plain = HEAD + step() + END
    assert trace("\ufeff" + plain.replace("\n", "\r\n\r\n")) == trace(plain)
    assert trace(plain + '{"a kind of line from later":1}\n') == trace(plain)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "not a trace"),
        ("[" * 9000, "not a trace"),
        (HEAD.encode("utf-16"), "UTF-8"),
        (HEAD.replace('"version":1', '"version":2'), "version 2"),
        (HEAD + "{oops\n" + step(), "line 2"),
        (HEAD + step(command="os.system"), "does not have"),
        (HEAD + step(arguments={"text": "a", "a=print(1),b": 1}), "no argument"),
        (HEAD + step(withheld=['a"]+[print(1)']), "no argument"),
        (HEAD + step(arguments={"text": {"a": 1}}), "step 1"),
    ],
    ids=range(9),
)
def test_what_cannot_be_exported_says_why(trace, content, said):
    with pytest.raises(DeskhandError, match=said) as caught:
        Script(trace(content))
    assert caught.value.code == "INVALID_ARGS"


def test_a_damaged_line_leaves_the_rest_to_show(trace):
    assert "1 line could not be read, first line 2" in page(trace(HEAD + "{oops\n" + step()))


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with open(tmp_path / "t", "w") as file:
        file.write(HEAD)
        file.truncate(LARGEST_MB * MEGABYTE + 1)
    with pytest.raises(DeskhandError, match="over 200 MB"):
        read(tmp_path / "t")


@given(st.text(st.characters() | st.sampled_from("\"'\\\n\r\u202e\ud800")))
def test_any_text_is_a_literal_of_itself(text):
    assert ast.literal_eval(literal(text)) == text


def test_no_text_of_a_trace_becomes_code(trace):
    text = '"""\'\r\nevil()\n\ud800 {evil()}'
    window = WINDOW | {"title": text, "app": text, "alone": False}
    steps = [
        Step(number=1, at=0, ms=1, command="type", arguments={"text": text.replace("\ud800", "")}, window=window),
        Step(number=2, at=0, ms=1, command="press", arguments={"keys": text}, error={"code": text}, route=text),
        Step(number=3, at=0, ms=1, command="launch", arguments={"app": text}, folder="/a"),
        Step(number=4, at=0, ms=1, command="launch", arguments={"app": text}, folder=text),
    ]
    recorded = trace(HEAD.encode() + b"".join(line(Entry(step=each)) for each in steps))
    calls = [node.func for node in ast.walk(ast.parse(Script(recorded).text().encode())) if isinstance(node, ast.Call)]
    assert sorted(call.attr for call in calls) == ["app", "chdir", "launch", "launch", "press", "type", "wait"]
    assert page(recorded).encode()


def test_a_selector_names_what_is_round_an_element_before_it_counts():
    def holder(role, name, *ids):
        return Node(name, role, name, children=tuple(Node(each, Role.BUTTON, each.rstrip("123")) for each in ids))

    def window(*children):
        return Node("w", Role.WINDOW, children=children)

    shown = holder(Role.GROUP, "Home", "Edit1", "Save", "Add1", "Add2"), holder(Role.GROUP, "Work", "Edit2")
    home = shown[0].children
    assert [name_among(node, [window(*shown)]) for node in home] == [
        'group "Home" > button "Edit"',
        'button "Save"',
        'group "Home" > button "Add" #1',
        'group "Home" > button "Add" #2',
    ]
    whole = window(*shown, holder(Role.GROUP, "Out of view", "Save2"))
    assert name_among(home[1], [window(*shown), whole]) == 'group "Home" > button "Save"'
