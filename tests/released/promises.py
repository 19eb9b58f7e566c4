"""What programs may rely on, a line for each thing. `make promises` adds new lines to the files, and removes none."""

import dataclasses
import importlib
import inspect
import os
import tempfile
from pathlib import Path

from deskhand import Code, Desktop, commands
from deskhand.fronts.mcp.tools import everything
from deskhand.model.roles import PRINTED_STATES, Role
from deskhand.registry import OPTIONS
from deskhand.scripting import handles
from tests.support.desk import Desk
from tests.support.forms import Form

HERE = Path(__file__).parent
MODULES = ("deskhand", "deskhand.adapters", "deskhand.fleet", "deskhand.script")
# A line with this word makes a demand, so that a new one breaks the programs that exist.
DEMAND = " requires "


def _parameter(owner, each):
    yield f"{owner} takes {each.name}"
    yield from (f"{owner} takes {each.name} as {alias}" for alias in each.about.aliases)
    yield from (f"{owner} takes {each.name} = {choice}" for choice in each.choices)
    if each.required:
        yield f"{owner}{DEMAND}{each.name}"
    elif each.default not in (None, False, "", []):
        yield f"{owner} has {each.name} = {each.default} by default"


def _signature(owner, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        named = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        if each.name not in ("self", "cls"):
            yield f"{owner} takes {each.name if named else each.kind.description}" + f" at {place}" * (
                each.kind < each.VAR_POSITIONAL
            )
            if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                yield f"{owner}{DEMAND}{each.name}"


def _python(owner, thing):
    yield owner
    if inspect.isfunction(thing):
        yield from _signature(owner, thing)
    elif dataclasses.is_dataclass(thing):
        yield from (f"{owner}.{each.name}" for each in dataclasses.fields(thing))
    elif inspect.isclass(thing) and thing is not Code:
        if inspect.isfunction(thing.__init__):
            yield from _signature(owner, thing.__init__)
        for name, member in vars(thing).items():
            if not name.startswith("_"):
                yield from _python(f"{owner}.{name}", getattr(member, "__func__", member))


def declared():
    for name, command in commands.commands().items():
        yield f"command {name}"
        yield from (f"command {name} is also {alias}" for alias in command.aliases)
        for place, each in enumerate(command.parameters):
            yield from _parameter(f"command {name}", each)
            yield from [f"command {name} takes {each.name} at {place}"] * each.positional
    for each in OPTIONS:
        yield from _parameter("every command", each)
    for kind in ("Desktop", "App", "Element"):
        yield from (f"handle {kind}.{name}" for name in (*handles.commands_of(kind), *handles.own_methods(kind)))
    yield from (f"handle Element.{name}" for name in handles.FACTS)
    for tool in everything():
        yield f"tool {tool.name}"
        if tool.name in ("run", "look", "reset"):  # the rest take what their commands do
            yield from (f"tool {tool.name} takes {name}" for name in tool.input_schema["properties"])
            yield from (f"tool {tool.name}{DEMAND}{name}" for name in tool.input_schema.get("required", ()))
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            yield from _python(f"python {module.__name__}.{name}", getattr(module, name))
    for kind, names in {"code": Code, "role": Role, "state": PRINTED_STATES}.items():
        yield from (f"{kind} {name}" for name in names)


_CALLS = [
    *[(name, {}) for name in ("snapshot", "list-apps", "list-windows", "displays", "spaces", "cursor-position")],
    *[(name, {}) for name in ("get-state", "screenshot", "menu", "status", "version", "session list", "trace start")],
    ("snapshot", {"diff": True}),
    ("find", {"selector": "Press"}),
    ("get", {"target": "Press", "property": "bounds"}),
    ("is", {"target": "Paid"}),
    ("read", {"target": "Items", "rows": "1-2"}),
    ("read", {"target": "Notes"}),
    ("zoom", {"region": "0,0,9,9", "base64": True}),
    ("list-apps", {"installed": True}),
    ("wait", {"element": "Press"}),
    ("wait", {"settle": True}),
    ("wait", {"change": True, "timeout": 0}),
    ("click", {"target": "Press", "screenshot": True}),
    ("type", {"target": "Name", "text": "a"}),
    ("scroll", {"target": "Items"}),
    ("clipboard-set", {"text": "a"}),
    ("clipboard-get", {}),
    ("run", {"code": "desktop.check('Paid')"}),
    ("batch", {"steps": [{"command": "version"}, {"command": "none"}]}),
    *[(name, {}) for name in ("trace stop", "trace show", "trace export", "reset", "policy check", "session end")],
]


def _paths(value, above):
    if isinstance(value, list):
        for each in value:
            yield from _paths(each, f"{above}[]")
    elif isinstance(value, dict):
        for name, each in value.items():
            yield f"{above}.{name}"
            yield from _paths(each, f"{above}.{name}") if name != "children" else ()


def answered(desk):
    """The fields of real replies."""
    form = Form(desk, "gtk3")
    with Desktop(desk.name, session="promises") as desktop:
        desktop.call("snapshot", window=form.window)
        yield from _paths(form.launched, "launch: data")
        for name, arguments in _CALLS:
            yield from _paths(desktop.call(name, **arguments), f"{name}: data")


def recorded(name):
    return set((HERE / name).read_text().splitlines())


def new_demands(lines, promised):
    return {line for line in lines - promised if DEMAND in line and line.partition(DEMAND)[0] in promised}


def _record(name, lines):
    kept = recorded(name)
    (HERE / name).write_text("".join(f"{line}\n" for line in sorted(kept | lines - new_demands(lines, kept))))


if __name__ == "__main__":
    _record("names.txt", set(declared()))
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        private = Desk("promises")
        try:
            _record("fields.txt", set(answered(private)))
        finally:
            private.stop()
