"""A Python script that does a trace's actions again.

A trace may come from anywhere, so all that it holds enters the script as a literal or as a quoted comment.
"""

import builtins
import keyword
import os
import re
from collections.abc import Iterator
from typing import Any

from deskhand.guard.secrets import MASK
from deskhand.model import DeskhandError, invalid
from deskhand.model.text import quote, shorten
from deskhand.registry import Command, Kind, named
from deskhand.registry.help import methods
from deskhand.tracing.format import Step, StepWindow, Tab, Trace

# The agent's pauses are not repeated, so a step may have to wait longer for its target than it did then.
_TIMEOUT = 30_000
_FIND_TAB = '''
def tab(browser, url):
    """The id of the tab that shows an address. One that a page has opened may still be loading."""
    for _ in range(300):
        for each in browser.browser_tabs():
            if each["url"] == url:
                return each["id"]
        browser.wait(100)
    raise LookupError(f"no tab shows {url}")
'''
_TAKEN = {"desktop", "os", "pid", "tab", *dir(builtins), *keyword.kwlist}
_OTHER_VERSION = "Export it with the deskhand that wrote it."
_WINDOW_ID = re.compile(r"(w-)?[0-9]+|t-[0-9A-Fa-f]{8}")


def literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return quote(value) if isinstance(value, str) and '"' not in value else repr(value)


class Script:
    def __init__(self, trace: Trace) -> None:
        if trace.damaged:
            message = f"line {trace.damaged[0]} of the trace cannot be read, so a script might miss a step"
            raise invalid(message, "Mend that line, or delete it. `trace show` shows the rest.")
        self.notes = trace.caveats()
        self.actions = 0
        self._started = trace.head.started
        # By pid, the name of each app's handle.
        self._handles: dict[int, str] = {}
        self._sizes: dict[str, tuple[int, int]] = {}
        # By handle, the tab that its commands go to.
        self._tabs: dict[str, str] = {}
        self._finds_tabs = False
        # The browsers that the script launches, whose ports will differ.
        self._with_devtools: set[int] = set()
        self._variables: list[str] = []
        self._folder: str | None = None
        self._previous: Step | None = None
        self._imports = {"from deskhand.script import desktop"}
        self._body = [line for step in trace.steps for line in self._step(step)]

    def text(self) -> str:
        head = f'"""Repeats the work that deskhand traced on {self._started:%Y-%m-%d}. Run it with Python."""'
        own = sorted(each for each in self._imports if each.startswith("from"))
        asked = [f'{name.lower()} = os.environ["{name}"]' for name in self._variables]
        notes = [f"# Note: {note}." for note in self.notes]
        parts = [[head], sorted(self._imports - {*own}), own, notes, asked, [_FIND_TAB] * self._finds_tabs, self._body]
        return "\n\n".join("\n".join(part) for part in parts if part) + "\n"

    def _step(self, step: Step) -> Iterator[str]:
        command = named(step.command)
        if not command:
            name = quote(shorten(step.command, 60))
            raise invalid(f"step {step.number} is {name}, which this deskhand does not have", _OTHER_VERSION)
        listed = command.name == "menu" and not step.effect and not step.error
        if command not in methods() or listed or (command.kind is Kind.READ and command.name != "wait"):
            return
        if step.error and not step.route:
            return  # nothing was sent
        if step.unplaced:
            self.notes.append(f"step {step.number} ({command.name}) is left out, as no selector names its target")
            yield f"# Step {step.number} ({command.name}) is left out."
            return
        self.actions += command.kind is Kind.INPUT
        _check_arguments(step, command)
        arguments = {name: literal(value) for name, value in step.arguments.items()}
        for name in (each.name for each in command.parameters if each.is_target and each.name in step.arguments):
            arguments[name] = literal(_by_identifier(step, step.arguments[name]))
        arguments |= {name: self._from_environment(step, name) for name in step.withheld}
        yield from self._change_folder(step)
        if command.name == "launch":
            yield from self._launch(step, command, arguments)
        else:
            yield from self._act(step, command, arguments)
        self._previous = step if step.window else self._previous

    def _from_environment(self, step: Step, argument: str) -> str:
        name = f"STEP_{abs(step.number)}_{argument.upper()}"
        self._variables.append(name)
        self._imports.add("import os")
        self.notes.append(f"set {name} in the environment: it may be a password, so it was not recorded")
        return name.lower()

    def _change_folder(self, step: Step) -> Iterator[str]:
        if step.folder and self._folder and step.folder != self._folder:
            self._imports.add("import os")
            yield f"os.chdir({literal(os.path.relpath(step.folder, self._folder))})"
        self._folder = step.folder or self._folder

    def _new_handle(self, window: StepWindow) -> str:
        base = re.sub(r"[^a-z0-9]+", "_", window.app.lower().removesuffix(".py")).strip("_")[:30]
        base = base if base.isidentifier() and base not in _TAKEN and not base.startswith("step_") else "app"
        names = (base if number == 1 else f"{base}_{number}" for number in range(1, len(self._handles) + 2))
        self._handles[window.pid] = next(name for name in names if name not in self._handles.values())
        return self._handles[window.pid]

    def _launch(self, step: Step, command: Command, arguments: dict[str, str]) -> Iterator[str]:
        arguments.pop("window", None)
        call = _call("desktop", command, arguments)
        if not step.window or step.window.pid in self._handles:
            yield call
            return
        self._with_devtools |= {step.window.pid} if step.arguments.get("cdp") else set()
        # By pid, since the person may have the same app open.
        yield f'pid = {call}["pid"]'
        yield f'{self._new_handle(step.window)} = desktop.app(f"pid:{{pid}}", timeout={_TIMEOUT:_})'

    def _act(self, step: Step, command: Command, arguments: dict[str, str]) -> Iterator[str]:
        owner = "desktop"
        if window := step.window:
            yield from self._attach(step, window)
            owner = self._handles[window.pid]
            given = step.arguments.get("window") or step.arguments.get("title")
            for name in ("app", "window", "title"):
                arguments.pop(name, None)
            title = window.title if given is None or _WINDOW_ID.fullmatch(str(given)) else given
            named = {"window": literal(title)} if title and MASK not in title else {}
            previous = self._previous
            stayed = previous and previous.window and previous.window.id == previous.left_in == window.id
            if command.name == "wait" and given:
                arguments |= named
            elif not window.alone and named and not step.tab:
                if not stayed:
                    yield f"{owner}.wait(window={named['window']})"
                # A modal dialog is what its app's commands mean anyway.
                arguments |= {} if window.modal or command.name == "close-app" else named
            if step.by_point and self._sizes.get(window.id) != window.size:
                self._sizes[window.id] = window.size
                size = ", ".join(
                    [*map(str, window.size), *(f"window={each}" for each in named.values() if not window.alone)]
                )
                yield f"{owner}.window_resize({size})  # points need the size that it had"
        if step.tab:
            self._aim_at_tab(step, step.tab, owner, arguments)
        call = _call(owner, command, arguments)
        if step.error:
            self._imports.add("from deskhand import DeskhandError")
            yield from ("try:", f"    {call}", "except DeskhandError:")
            yield f"    pass  # it was sent, and ended with {quote(shorten(step.error.code, 40))} in the trace too"
        elif command.must_confirm and step.effect == "confirmed":
            yield f'assert {call}["effect"] == "confirmed", "the app asks a question that it did not ask before"'
        else:
            yield call

    def _aim_at_tab(self, step: Step, tab: Tab, owner: str, arguments: dict[str, str]) -> None:
        given = [arguments.pop(name) for name in ("target_id", "tab") if name in arguments]
        if step.window and step.window.pid in self._with_devtools:
            arguments.pop("cdp_url", None)
        # A read that is left out may have turned to another tab.
        if self._tabs.get(owner, None if given else tab.id) != tab.id:
            self._finds_tabs = True
            arguments["target_id"] = f"tab({owner}, {literal(tab.url)})"
        self._tabs[owner] = tab.id

    def _attach(self, step: Step, window: StepWindow) -> Iterator[str]:
        if window.pid in self._handles:
            return
        # Another process may show an app's dialog, and cannot be launched.
        which = f"window={literal(window.title)}" if window.dialog and window.alone else literal(window.app)
        self.notes.append(
            f"{quote(shorten(window.app, 60))} was open before step {step.number}: start from the same state"
        )
        yield f"{self._new_handle(window)} = desktop.app({which}, timeout={_TIMEOUT:_})"


def _by_identifier(step: Step, target: Any) -> Any:
    if isinstance(target, list):
        return [_by_identifier(step, each) for each in target]
    return step.by_identifier.get(target, target) if isinstance(target, str) else target


def _check_arguments(step: Step, command: Command) -> None:
    known = {each.name for each in (*command.parameters, *command.options)}
    try:
        if unknown := {*step.arguments, *step.withheld} - known:
            raise invalid(f"there is no argument {quote(shorten(min(unknown), 60))}", "")
        if not step.withheld:
            command.bind(step.arguments)
    except DeskhandError as error:
        raise invalid(f"step {step.number} ({command.name}): {error.message}", _OTHER_VERSION) from None


def _call(owner: str, command: Command, arguments: dict[str, str]) -> str:
    rest, words = dict(arguments), []
    for parameter in command.parameters:
        if parameter.positional and parameter.name in rest:
            words.append(rest.pop(parameter.name))
        elif (command.name, parameter.name) != ("type", "target"):
            break
    # `type` takes a single word for its text.
    if command.name == "type" and "text" not in arguments and words:
        words, rest = [], {"target": words[0]} | rest
    return f"{owner}.{command.method}({', '.join([*words, *(f'{name}={each}' for name, each in rest.items())])})"
