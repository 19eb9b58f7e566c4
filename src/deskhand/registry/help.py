"""Help and the reference page, both from the declarations."""

import difflib
import functools
import textwrap

from deskhand.engine.options import INPUT_OPTIONS
from deskhand.model import Code, DeskhandError, Role, invalid
from deskhand.model.roles import PRINTED_STATES
from deskhand.model.text import quote, shorten
from deskhand.registry import COMMANDS, OPTIONS, Command, Kind, named
from deskhand.registry.declaration import available
from deskhand.registry.parameters import Parameter

_GROUPS = {Kind.READ: "Observe", Kind.INPUT: "Act", Kind.ADMIN: "Manage"}
_START = """deskhand reads and drives desktop apps while a person keeps working.

  deskhand launch mousepad notes.txt     start an app; shows its window
  deskhand type @e7 "Hello"              act on a ref, a selector or a point
  deskhand menu "File > Save As"         the reply says what changed, with any dialog that opened"""
TOPICS = {
    "targets": f"""A target is one argument:

- `@e12`: a ref from any earlier read in this session. It knows its window, and never lands on another element.
- `@o3`: text that OCR read. It is stale once its pixels change. Where there is no tree, a name alone finds such text.
- `button "Save"`: a selector, written as the snapshot prints the line. The role or the name may be left out.
- `dialog "Save As" > textfield ~"name" #2`: `>` is inside, `~` is "the name holds", `#2` is the second match.
- `hint="trash"`: a control that has no name, by the hint that the snapshot gives it.
- `button id="save"`: by the app's own id, which is the same in any language. `snapshot --include-ids` shows them.
- `cell "B7"`: a sheet's cell, in view or not.
- `120,48`: a pixel of this session's latest screenshot of that window or screen; before any, of a default one. \
With `--coord screen`, a point on the screen.

Names match whatever their case, Unicode form, mnemonic marks, or trailing colon or ellipsis. A word alone is a \
name if it is capitalized (`Table`), or is no role. A selector waits until \
exactly one enabled element matches. If none shows, one that is out of view is scrolled to.

Roles: {", ".join(Role)}.

States: {", ".join(PRINTED_STATES)}.""",
    "results": """Every input command reports:

- `effect`: `confirmed`, `no_change` or `unconfirmed`. A wrong outcome is the error `ACTION_FAILED`. \
`confirmed` needs evidence that ties a change to the action: the intended value read back, a change in the target, \
a window or menu that came or went, or a change in a part of the window that is known to be still. \
`no_change` means that it was so already, or that nothing changed within a second. All else is `unconfirmed`.
- `evidence`: a few words on why.
- `delivered`: whether any input was sent. Its errors have this too. Never just repeat a call that was delivered.
- `route`: `accessibility`, `background` (sent events) or `foreground` (the person's pointer and keyboard, briefly).
- `changes`: lines that begin with `+` (new), `~` (changed) or `-` (gone), with any window or menu that opened.
- `disturbed`: which of `focus`, `keyboard`, `pointer`, `stacking` and `clipboard` the person lost, even briefly.

What the app changes or undoes after a reply leads the next one, under `since the last reply:`, and in JSON as \
`since_last_reply`.

With `--json`, or `DESKHAND_FORMAT=json`, the reply is one line; `--pretty` indents it:

    {"version":"1.0","ok":true,"command":"click","data":{"effect":"confirmed",...}}
    {"version":"1.0","ok":false,"command":"click","error":{"code":"STALE_REF","message":"...","suggestion":"...",\
"log":[...]}}""",
    "errors": f"""The exit status is 0 when done, 1 for an error and 2 for a bad command line. \
A `batch` with a failed step and a check with a FAIL are errors that keep their text and their `data`. \
Each error has a code, a message, a next step and the call's log: what it waited for, and which routes it tried. \
In text, only `--verbose` prints the log. On success, `--verbose` adds it too, in JSON as `data.log`.

Codes: {", ".join(Code)}.""",
    "scripts": """A script is Python in a sandbox, with no files, network or processes. Names last until `reset`.

- `desktop.app(name, *files, **options)` gives an app's handle, and launches the app if need be. The options, such as \
`window` and `tier`, become the handle's defaults. `app.view` is its window's image size and scale.
- `desktop` and an app have a method for each command, in snake case. `--max-depth 2` is `max_depth=2`.
- `app.find(selector)` waits for one element, and `app.find_all(selector)` gives a list. An element has `ref`, `role`, \
`name`, `value`, `states` and `bounds`, as they were when it was found, and each method that takes a target.
- `snapshot` returns text: whole at first, then diffs, and whole with `diff=False`. `get` returns the value, `is_` a \
bool, `read` text or a list of rows, `clipboard_get` text, and a listing a list. Any other method returns the \
command's `data` as a dict, as `desktop.call(command, **arguments)` always does.
- Each read and image is shown in the result, unless it has `emit=False`. One diff closes the result.
- A step that fails raises `DeskhandError`, whose text starts with its code.
- `sleep(ms)` waits, and `help(topic)` explains a method or a topic.""",
    "environment": """- `DESKHAND_HOME`: one folder for configuration, state and sockets. Default: the platform's.
- `DESKHAND_DESKTOP`: the default for `--desktop`.
- `DESKHAND_SESSION`: the default for `--session`.
- `DESKHAND_FORMAT=json`: the same as `--json`.""",
}


def usage(declared: Command) -> str:
    words = [declared.name]
    for each in declared.parameters:
        if each.positional:
            word = each.name.upper() + "..." * each.is_list
            words.append(
                word
                if each.required or (each.name == declared.stdin == "text" and declared.name == "type")
                else f"[{word}]"
            )
    return " ".join(words)


def _spelling(parameter: Parameter) -> str:
    if parameter.positional:
        return parameter.name.upper()
    if parameter.is_switch:
        return ", ".join(
            [*parameter.about.aliases, parameter.flag, *[f"--no-{parameter.flag[2:]}"] * (parameter.default is True)]
        )
    return (
        ", ".join([parameter.flag, *parameter.about.aliases])
        + " "
        + ("|".join(parameter.choices) or parameter.name.upper())
    )


def _meaning(parameter: Parameter) -> str:
    plain = parameter.required or parameter.is_switch or parameter.default in (None, "", [])
    only = " Input commands only." * (parameter.name in INPUT_OPTIONS)
    return parameter.about.text + ("" if plain else f" Default: {parameter.default}.") + only


def _literal(parameter: Parameter) -> str:
    return repr(str(parameter.default) if isinstance(parameter.default, str) else parameter.default)


@functools.cache
def signature(declared: Command) -> str:
    """How a script calls a command."""
    words = [
        f"*{each.name}" if each.takes_rest else each.name if each.required else f"{each.name}={_literal(each)}"
        for each in declared.parameters
        if each.name not in declared.unconfined_flags
    ]
    return f"{declared.method}({', '.join(words)})"


def _bullets(parameters: list[Parameter]) -> list[str]:
    return [f"- `{_spelling(each)}`: {_meaning(each)}" for each in parameters]


def _options() -> str:
    return "\n".join(
        ["These go before or after any command's name:\n", *_bullets(OPTIONS), "- `--json`, `--pretty`: reply in JSON."]
    )


def _page(declared: Command) -> str:
    also = f"Also: {', '.join(f'`{alias}`' for alias in declared.aliases)}." if declared.aliases else ""
    return "\n\n".join(filter(None, [declared.description, "\n".join(_bullets(declared.parameters)), also]))


def _overview() -> str:
    lines = [_START]
    for kind, title in _GROUPS.items():
        names = ", ".join(each.name.replace(" ", "\xa0") for each in available() if each.kind is kind)
        lines.append(
            textwrap.fill(f"{title}: {names}", 100, subsequent_indent="  ", break_on_hyphens=False).replace("\xa0", " ")
        )
    return "\n\n".join([*lines, f"More: deskhand help COMMAND, or help {'|'.join(['options', *TOPICS])}"])


def reference() -> str:
    parts = ["# Command reference", "`deskhand help reference` prints this page from the commands' declarations."]
    for title, text in {"options": _options(), **TOPICS}.items():
        parts += [f"## {title.capitalize()}", text]
    for kind, title in _GROUPS.items():
        parts.append(f"## {title}")
        for each in COMMANDS.values():
            parts += [f"### `{usage(each)}`", _page(each)] * (each.kind is kind)
    return "\n\n".join(parts)


def unknown(name: str) -> DeskhandError:
    known = [spelling for each in available() for spelling in (each.name, *each.aliases)]
    near = [each for each in known if each.startswith(f"{name.partition(' ')[0]} ")] or difflib.get_close_matches(
        name, known
    )
    hint = f"Use one of: {', '.join(near)}" if near else "See them all: deskhand help"
    return invalid(f"there is no command {quote(shorten(name, 60))}", hint)


def explain(name: str) -> str:
    family = [each for each in COMMANDS.values() if each.name.startswith(f"{name} ")]
    if declared := named(name):
        family = [declared]
    pages = {"": _overview, "options": _options, "reference": reference}
    if not family and name not in pages and name not in TOPICS:
        raise unknown(name)
    return (
        "\n\n".join(f"deskhand {usage(each)}\n\n{_page(each)}" for each in family) or TOPICS.get(name) or pages[name]()
    )


def methods() -> list[Command]:
    """The commands that are methods of a script's handles."""
    everything = COMMANDS.values()
    return [each for each in everything if each.kind is not Kind.ADMIN and not each.has_steps]


def for_scripts(topic: str) -> str:
    """The same help, spelled as a script needs it."""
    name = topic.rpartition(".")[2].removesuffix("()").rstrip("_")
    if name in ("", "scripts", "desktop", "app", "element", "view", "sleep", "find", "find_all"):
        return f"{TOPICS['scripts']}\n\n" + "\n".join(signature(each) for each in methods() if each.is_available)
    declared = named(name)
    if not declared and name != "options":
        return explain(name)
    bullets = [
        f"- {each.name}{' (' + '|'.join(each.choices) + ')' if each.choices else ''}: {_meaning(each)}"
        for each in (declared.parameters if declared else OPTIONS)
    ]
    return "\n".join(([signature(declared), declared.description] if declared else []) + bullets)
