"""A trace as one HTML file that loads nothing.

No text of the trace is ever markup: it travels as JSON, and the page's script shows it as text nodes.
"""

import base64
import hashlib
import json
from importlib import resources
from typing import Any

from deskhand.model.text import printable, quote, shorten
from deskhand.registry import Kind, named
from deskhand.tracing.format import Step, Trace

_LONGEST_ARGUMENT = 4_000
_OWN_WORDS = ("target", "targets", "element", "gone", "context", "keys")


def _asset(name: str) -> str:
    return (resources.files(__package__) / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _as_text(name: str, value: Any) -> str:
    if isinstance(value, list):
        return " ".join(_as_text(name, each) for each in value)
    text = shorten(str(value), _LONGEST_ARGUMENT)
    return quote(text) if isinstance(value, str) and name not in _OWN_WORDS else printable(text)


def _shown(step: Step) -> dict[str, Any]:
    command = named(step.command)
    words = {name: _as_text(name, value) for name, value in step.arguments.items()}
    words |= dict.fromkeys(step.withheld, "(not recorded)")
    # The window has a line of its own.
    options = ["app", "window"] if step.window and step.command not in ("launch", "wait") else []
    parameters = command.parameters if command else []
    parts = [words.pop(each.name) for each in parameters if each.positional and each.name in words]
    for name, word in words.items():
        flag = f"--{printable(name).replace('_', '-')}"
        parts += [] if name in options else [flag if step.arguments.get(name) is True else f"{flag} {word}"]
    group = command and command.has_steps
    acts = bool(command and command.kind is Kind.INPUT and (step.command != "menu" or step.effect or step.error))
    return step.model_dump(include={"number", "at", "ms", "within", "route", "disturbed", "before", "after", "box"}) | {
        "command": printable(step.command),
        "words": " ".join(parts),
        "kind": "group" if group else "action" if acts else "read",
        "outcome": printable(step.error.code if step.error else step.effect or "done"),
        "failed": bool(step.error),
        "app": step.window and printable(step.window.app),
        "title": step.window and printable(step.window.title),
        "note": printable(step.note),
        "text": printable(step.error.message if step.error else step.text),
        "log": printable("\n".join(step.log)),
    }


def page(trace: Trace) -> str:
    data = {
        "started": trace.head.started.isoformat(),
        "caller": printable(trace.head.caller),
        "desktop": trace.head.desktop and printable(trace.head.desktop),
        "caveats": trace.caveats(),
        "steps": [_shown(step) for step in trace.steps],
        "pictures": [picture.model_dump() for picture in trace.pictures.values()],
    }
    style, script = _asset("page.css"), _asset("page.js")
    return _asset("page.html").format(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # Only `<` can end the element that holds it, or open a comment there.
        data=json.dumps(data).replace("<", "\\u003c"),
    )
