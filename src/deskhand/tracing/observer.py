"""Watching one call, to make a step of it that holds no password and names no ref."""

import contextlib
import io
from collections.abc import Mapping
from enum import Enum
from typing import Any, NamedTuple

from PIL import Image

from deskhand.engine.call import Call
from deskhand.engine.coordinates import place
from deskhand.engine.observe.screenshots import capture_window
from deskhand.engine.result import Result
from deskhand.engine.view import Element, View
from deskhand.engine.windows import current, require_screen
from deskhand.guard.middleware import current_host_guard
from deskhand.guard.secrets import Vault
from deskhand.model import DeskhandError, Node, Point, Rect, Role, State, Window, WindowKind
from deskhand.model.geometry import default_projection
from deskhand.model.keys import writes_text
from deskhand.model.page import TabInfo
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS
from deskhand.model.selector import Ref, Selector, Target, parse_target
from deskhand.model.text import shorten
from deskhand.registry import COMMANDS, Command, Kind
from deskhand.registry.parameters import chosen
from deskhand.tracing.format import Step, StepError, StepWindow, Tab
from deskhand.tracing.selectors import selector_by_identifier, selector_for

# These say who was calling, or what its points counted, and not what was done.
_UNRECORDED = (
    "handle",
    "session",
    "desktop",
    "display",
    "screen",
    "coord",
    "policy",
    "screenshot",
    "no_overlay",
    "verbose",
)
_LONGEST_DIFF, _LONGEST_READ, _LONGEST_LOG_LINE = 20_000, 4_000, 500


class Shot(NamedTuple):
    image: Image.Image
    target: Rect | None = None


class Observer:
    def __init__(
        self, call: Call, declared: Command, step: Step, arguments: Mapping[str, Any], passwords: list[Vault]
    ) -> None:
        self._command = declared
        self._call = call
        self._step = step
        self._acts = declared.kind is Kind.INPUT
        self._passwords = passwords
        given = {
            each.name: arguments[each.name] for each in declared.parameters if arguments[each.name] != each.default
        }
        given = chosen(call.options) | given
        if declared.has_steps:  # its source may spell out a password, and its steps are recorded one by one
            given = {name: given[name] for name in given.keys() & {"title"}}
        self._arguments = {name: value for name, value in given.items() if name not in _UNRECORDED}
        if declared.confidential and "code" in given:
            del self._arguments["code"]
            step.withheld.append("code")
        # Two ways of giving a target that only the command itself tells apart.
        with contextlib.suppress(DeskhandError):
            if step.command == "press" and arguments["keys"].startswith(("@e", "@o")):
                self._arguments["target"], step.command = parse_target(arguments["keys"]), "click"
                self._command = COMMANDS["click"]
                del self._arguments["keys"]
                self._arguments.pop("repeat", None)
            elif "secret" in given and "text" in given and "target" not in given and step.command == "type":
                self._arguments["target"] = parse_target(self._arguments.pop("text"))
        self._window: Window | None = None
        self._acted_on: View | None = None
        self._before: Shot | None = None
        # By kind too, since a ref and a point are both tuples.
        self._names: dict[tuple[type, Target], str] = {}
        self._field: Node | None = None
        self._is_password = False

    async def touched(self, window: Window) -> None:
        if not self._window:
            await self._set_window(window)

    async def _set_window(self, window: Window) -> None:
        windows = await self._call.backend.windows.windows()
        self._window = window = next((each for each in windows if each.id == window.id), window)
        others = [each for each in windows if each.pid == window.pid and each.id != window.id]
        self._step.window = StepWindow(
            id=window.id,
            title="" if await self._call.guard.blocks_page(window) else window.title,
            app=window.app_name,
            pid=window.pid,
            size=(window.bounds.width, window.bounds.height),
            dialog=window.kind is WindowKind.DIALOG,
            modal=window.modal,
            alone=all(each.kind is WindowKind.POPUP for each in others),
        )

    async def found(self, target: Target | None, element: Element) -> None:
        if not self._acted_on:
            await self._set_window(element.view.window)
        on_control = self._command.clicks and element.node.role in CONTROLS and element.node.name
        has_ref = isinstance(target, Ref) or (isinstance(target, Selector) and target.within)
        wanted = has_ref or (isinstance(target, Point) and on_control)
        if target and wanted and (type(target), target) not in self._names:
            with contextlib.suppress(DeskhandError):
                if name := await selector_for(self._call, element):
                    self._names[type(target), target] = name
        if target and self._acts:
            await self._note_identifier(target, element)

    async def _note_identifier(self, target: Target, element: Element) -> None:
        name = self._names.get((type(target), target), str(target) if isinstance(target, Selector) else None)
        # A selector that asks for a value or a state waits for it, which one by id would not.
        asks = isinstance(target, Selector) and any(step.value is not None or step.states for step in target.steps)
        if name and not asks and name not in self._step.by_identifier:
            with contextlib.suppress(DeskhandError):
                if lasting := await selector_by_identifier(self._call, element):
                    self._step.by_identifier[name] = lasting

    async def acting(self, element: Element, focused: Node | None) -> None:
        self._acted_on, self._field = element.view, focused
        window, node, point = element.view.window, element.node, element.point
        for given in self._arguments.values():
            for target in given if isinstance(given, list) else [given]:
                if isinstance(target, Point) and (Point, target) not in self._names:
                    with contextlib.suppress(DeskhandError):
                        self._pin(target, (await place(self._call, target, window))[1], window)
        if shot := await self._shoot(window):
            box = Rect(point.x - 12, point.y - 12, 24, 24) if point else node is not element.view.tree and node.bounds
            self._before = Shot(shot[0], box.moved(-shot[1].x, -shot[1].y) if box else None)

    def _pin(self, target: Point, point: Point, window: Window) -> None:
        if window.bounds.holds(point):
            self._names[Point, target] = str(default_projection(window.bounds).to_image(point))
            self._step.by_point = True

    def fills(self, field: Node) -> None:
        self._field = field

    def in_tab(self, tab: TabInfo) -> None:
        self._step.tab = Tab(id=tab.id, url=self._masked(tab.url))

    def password(self) -> None:
        self._is_password = True

    async def _shoot(self, window: Window) -> tuple[Image.Image, Rect] | None:
        with contextlib.suppress(DeskhandError):
            # A trace asks the person for nothing.
            if self._call.backend.pixels.is_cheap() and await self._call.guard.shows(window):
                await require_screen(self._call)
                return await capture_window(self._call, window)
        return None

    async def shots(self, answer: Result | DeskhandError) -> tuple[Shot | None, Shot | None]:
        """The window before the step's input, and the one that the step ended in."""
        call, last = self._call, self._call.session.last_window
        if isinstance(answer, Result) and answer.pictures and self._command.returns_picture:
            return None, Shot(Image.open(io.BytesIO(answer.pictures[0].content)).convert("RGB"))
        if not (first := self._window):
            return None, None
        for name in (last.id if last else None, first.id, first.owner):
            with contextlib.suppress(DeskhandError):
                if name and (window := await current(call, name)) and (window.pid == first.pid or name == first.owner):
                    shot = await self._shoot(window)
                    return self._before, shot and Shot(shot[0])
        return self._before, None

    def finished(self, answer: Result | DeskhandError | None) -> Step:
        """With no answer, the caller went away."""
        step, last = self._step, self._call.session.last_window
        if (typed := self._command.typed) in self._arguments and self._may_be_password(typed, answer):
            text = self._arguments.pop(typed)
            step.withheld.append(typed)
            for vault in self._passwords if self._is_password else ():
                vault.hide(text)
        for name, given in self._arguments.items():
            plain = self._plain(given)
            if self._masked(plain) == plain:
                step.arguments[name] = plain
            else:
                step.withheld.append(name)
        step.by_identifier = dict(pair for pair in step.by_identifier.items() if self._masked([*pair]) == [*pair])
        step.left_in = last.id if last else None
        step.folder = str(self._call.folder) if self._command.takes_paths else None
        if not step.withheld:  # a line may quote an app's error, and that may quote the text
            step.log = [shorten(self._masked(line), _LONGEST_LOG_LINE) for line in self._call.deadline.log]
        if step.window:
            step.window.title = self._masked(step.window.title)

        silent = self._command.has_steps or self._command.confidential
        if isinstance(answer, Result):
            data = answer.data
            step.effect, step.route, step.disturbed = data.get("effect"), data.get("route"), data.get("disturbed", [])
            step.note = self._masked(data.get("note", ""))
            if step.effect:
                step.text = shorten(self._masked(data.get("changes", "")), _LONGEST_DIFF)
            elif not silent and "base64" not in data:
                step.text = shorten(self._masked(answer.text), _LONGEST_READ)
        else:
            # An error may quote what was to be typed.
            message = self._masked(answer.message) if answer and not silent else ""
            message = "" if step.withheld and (self._acted_on or typed == "keys") else message
            step.error = StepError(code=answer.code if answer else "CANCELLED", message=shorten(message, _LONGEST_READ))
            typed_in_page = "background" if self._call.sent.characters else None
            step.route = self._call.sent.route if self._acted_on else typed_in_page
        return step

    def _may_be_password(self, name: str, answer: Result | DeskhandError | None) -> bool:
        text, field = self._arguments[name], self._field
        if name == "keys" and not writes_text(text):
            return False
        if self._is_password:
            return True
        if not self._acted_on:  # a page's field, or else it failed before anything said where the text would go
            typed_in_page = self._step.command == "browser type" and self._call.sent.characters
            return not isinstance(answer, Result) and not typed_in_page
        if not any(State.PASSWORD in node.states for node in self._acted_on.whole.walk()):
            return False
        if not field or field.role not in (Role.TEXTFIELD, Role.INCREMENTOR, Role.COMBOBOX, Role.CELL):
            return name != "value"
        # Tab and Return may lead on to the password's field.
        leaves = len(text.split()) > 1 if name == "keys" else "\t" in text or "\n" in text
        stays = State.MULTILINE in field.states and self._call.sent.route == "accessibility"
        return State.PASSWORD in field.states or (leaves and not stays)

    def _masked(self, value: Any) -> Any:
        host_guard = current_host_guard()
        for vault in [*([host_guard.vault] if host_guard else []), *self._passwords]:
            value = vault.masked(value)
        return value

    def _plain(self, given: Any) -> Any:
        """An argument as JSON, with a target as another session would have to give it."""
        if isinstance(given, list):
            return [self._plain(each) for each in given]
        if isinstance(given, Selector):
            name = self._names.get((Selector, given))
            self._step.unplaced |= bool(given.within and not name)
            return name or str(given)
        if isinstance(given, Ref | Point):
            if name := self._names.get((type(given), given)):
                return name
            referent = self._call.session.refs.get(given.number) if isinstance(given, Ref) else None
            if referent and not self._acts:  # as when waiting for an element that has gone already
                return describe(referent.node)
            self._step.unplaced = True
            return describe(referent.node) if referent else str(given)
        return given.value if isinstance(given, Enum) else given
