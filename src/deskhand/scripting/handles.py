"""What a method of a desktop, an app or an element means. Scripts and the library share this."""

import difflib
import functools
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from deskhand.engine.options import INPUT_OPTIONS
from deskhand.engine.result import Result
from deskhand.model import Code, DeskhandError, invalid
from deskhand.model.text import quote
from deskhand.registry import OPTIONS, Command, Kind
from deskhand.registry.declaration import python_name
from deskhand.registry.help import methods, signature

HandleKind = Literal["Desktop", "App", "Element"]
FACTS = ("ref", "role", "name", "value", "states", "bounds")
_DIRECTIONS = ("up", "down", "left", "right")
# What other tools call these.
_SYNONYMS = {
    "fill": "set_value",
    "clear": "set_value",
    "write": "type",
    "type_text": "type",
    "hotkey": "press",
    "select_option": "select",
    "dblclick": "double_click",
    "text": "get",
    "get_text": "get",
    "is_checked": "is_",
    "is_visible": "is_",
    "exists": "is_",
    "wait_for": "wait",
    "locator": "find",
    "look": "snapshot",
    "close": "close_app",
    "open": "app",
    "apps": "list_apps",
    "windows": "list_windows",
    "title": "list_windows",
}


class Perform(Protocol):
    async def __call__(
        self, command: str, arguments: dict[str, Any], *, emit: bool = False, text_only: bool = False
    ) -> Result:
        """Run a command, or raise. With `emit`, the caller asked for this read, and is to see it."""


@dataclass(frozen=True, slots=True)
class Handle:
    kind: HandleKind
    options: Mapping[str, Any] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    # The name under which the session knows the document of an app's handle, and of the elements found through it.
    document: str | None = None


@functools.cache
def commands_of(kind: HandleKind) -> dict[str, Command]:
    """By method name, aliases included. `find_all` is the command `find`."""

    def fits(command: Command) -> bool:
        if kind == "Element":
            return command.element_as in (None, *(each.name for each in command.parameters))
        return kind == "Desktop" or command.name != "launch"

    return {
        "find_all" if name == "find" else python_name(name): command
        for command in filter(fits, methods())
        for name in (command.name, *command.aliases)
    }


def own_methods(kind: HandleKind) -> tuple[str, ...]:
    return {"Desktop": ("app", "call", "find"), "App": ("find",), "Element": ()}[kind]


def no_such(handle: Handle, name: str) -> DeskhandError:
    known = [*own_methods(handle.kind), *commands_of(handle.kind)]
    near = [each for each in known if each == _SYNONYMS.get(name)] or difflib.get_close_matches(name, known, 3, 0.7)
    if name in known:
        return invalid(f"{name} is a method", f"Call it: {name}(...)")
    hint = f"Use {' or '.join(near)}. " if near else ""
    return invalid(f"{handle.kind} has no {name}", f"{hint}help() lists every method.")


async def invoke(perform: Perform, handle: Handle, name: str, words: Sequence[Any], named: Mapping[str, Any]) -> Any:
    """Call a handle's method. Returns plain values and handles."""
    words, named = [_given(each) for each in words], {key: _given(each) for key, each in named.items()}
    emit = bool(named.pop("emit", True))
    if "window" not in named and "window_id" in named:
        named["window"] = named.pop("window_id")
    if name == "call" and name in own_methods(handle.kind):
        if len(words) != 1 or not isinstance(words[0], str):
            raise invalid("call takes a command's name, then keywords", 'As in: desktop.call("read", rows="1-9")')
        return (await perform(words[0], {**handle.options, **named}, emit=emit)).data
    if name in own_methods(handle.kind):
        return await (_app if name == "app" else _find)(perform, handle, words, named)
    command = commands_of(handle.kind).get(name)
    if not command:
        raise no_such(handle, name)
    given = _bind(command, handle, words, named)
    if command.name == "snapshot" and given.keys() <= {each.name for each in OPTIONS}:
        given["diff"] = emit
    if command.name == "read":
        given.setdefault("whole", True)
    if command.name == "screenshot" and not {"app", "window"} & {*handle.options, *given}:
        given.setdefault("screen", True)
    if handle.kind == "Element" and not command.element_as:
        await perform("focus", {**_defaults(handle, Kind.INPUT), "target": handle.facts["ref"]})
    given = _defaults(handle, command.kind) | given
    data = (await perform(command.name, given, emit=emit, text_only=command.name == "snapshot")).data
    if command.name == "find":
        return [_element(handle, match) for match in data["matches"]]
    return next((data[key] for key in command.returns if key in data), data)


async def view(perform: Perform, handle: Handle) -> dict[str, Any]:
    """The size and scale of the image in which the window's points are counted."""
    shared = _defaults(handle, Kind.READ) | {"max_depth": 0}
    image, screen = [
        (await perform("snapshot", shared | {"coord": coord})).data["tree"]["bounds"] for coord in ("image", "screen")
    ]
    return {"width": image["width"], "height": image["height"], "scale": round(image["width"] / screen["width"], 4)}


def _given(value: Any) -> Any:
    if isinstance(value, Handle):
        return value.facts["ref"] if value.kind == "Element" else value.options.get("app")
    return [_given(each) for each in value] if isinstance(value, list | tuple) else value


def _defaults(handle: Handle, kind: Kind) -> dict[str, Any]:
    options = {**({"handle": handle.document} if handle.document else {}), **handle.options}
    return {name: value for name, value in options.items() if kind is Kind.INPUT or name not in INPUT_OPTIONS}


def _bind(command: Command, handle: Handle, words: list[Any], named: dict[str, Any]) -> dict[str, Any]:
    """Name the arguments, as Python would for `signature(command)`."""
    slots, given = list(command.parameters), {}
    if handle.kind == "Element" and (own := command.element_as):
        words = [handle.facts["ref"], *words]
        slots.sort(key=lambda each: each.name != own)
    if slots and slots[0].is_target and not slots[0].is_list:
        if len(words) > 1 and all(type(each) in (int, float) for each in words[:2]):
            words = [words[:2], *words[2:]]
        elif command.name in ("type", "write") and len(words) == 1 and command.stdin not in named:
            slots = slots[1:]
        elif command.name == "scroll" and words and words[-1] in _DIRECTIONS:
            given["direction"], words = words[-1], words[:-1]
    for slot in slots:
        if words and slot.takes_rest:
            whole = len(words) == 1 and isinstance(words[0], list)
            given[slot.name], words = words[0] if whole else words, []
        elif words and (slot.positional or slot.name in ("property", "context")):
            given[slot.name], *words = words
    usage = f"Write it as: {signature(command)}"
    if words:
        raise invalid(f"{command.method} was given too many arguments without a name", usage)
    if twice := given.keys() & named.keys():
        raise invalid(f"{command.method} was given {twice.pop()} twice", usage)
    if unknown := named.keys() - {each.name for each in (*command.parameters, *command.options)}:
        raise invalid(f"{command.method} takes no {', '.join(sorted(unknown))}", usage)
    return given | named


def _element(owner: Handle, node: Mapping[str, Any]) -> Handle:
    return Handle("Element", owner.options, {name: node[name] for name in FACTS}, owner.document)


async def _find(perform: Perform, handle: Handle, words: list[Any], named: dict[str, Any]) -> Handle:
    given = _bind(commands_of(handle.kind)["find_all"], handle, words, named)
    selector, role, name = (given.pop(key, None) for key in ("selector", "role", "name"))
    if "value" in given or bool(selector) == bool(role or name):
        message = "find takes a selector, or a role and a name"
        raise invalid(message, """As in find('button "Save"'). find_all takes a value.""")
    selector = selector or f"{role or ''} {f'~{quote(str(name))}' if name else ''}".strip()
    shared = _defaults(handle, Kind.READ) | given
    node = (await perform("snapshot", shared | {"target": selector, "max_depth": 0})).data["tree"]
    if not node["ref"]:  # a snapshot gives none to plain text
        node["ref"] = (await perform("wait", shared | {"element": selector})).data["ref"]
    return _element(handle, node)


async def _app(perform: Perform, desktop: Handle, words: list[Any], named: dict[str, Any]) -> Handle:
    name, *files = words or [named.pop("name", None)]
    files = files[0] if len(files) == 1 and isinstance(files[0], list) else files or named.pop("args", [])
    if named.keys() - {each.name for each in OPTIONS} or not (name or named.get("window")):
        message = "app takes a name, files, and options for every call"
        raise invalid(message, 'As in: desktop.app("mousepad", "notes.txt"), or desktop.app(window="Invoice")')
    document = named.pop("handle", None) or secrets.token_hex(6)
    handle = Handle("App", {**desktop.options, **named, **({"app": name} if name else {})}, document=document)
    if not name or (not files and await _runs(perform, name)):
        await perform("wait", _defaults(handle, Kind.READ))
        return handle
    timeout = {"timeout": named["timeout"]} if "timeout" in named else {}
    started = await perform("launch", {"app": name, "args": files, "handle": document, **timeout})
    # By pid, since another copy of the app may be running.
    return Handle("App", {**handle.options, "app": f"pid:{started.data['pid']}"}, document=document)


async def _runs(perform: Perform, name: Any) -> bool:
    try:
        await perform("list-windows", {"app": name})
    except DeskhandError as error:
        if error.code is not Code.APP_NOT_FOUND or str(name).startswith("pid:"):
            raise
        return False
    return True
