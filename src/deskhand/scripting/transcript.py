"""A script's steps, and what its caller gets to see of them."""

import time
from collections import Counter
from typing import Any

from deskhand.engine.call import Call, Origin
from deskhand.engine.own import Own
from deskhand.engine.query.gaps import gap_lines
from deskhand.engine.result import Picture, Result
from deskhand.engine.windows import describe_window
from deskhand.model import Code, DeskhandError, Window, invalid
from deskhand.model.diff import clip, diff
from deskhand.model.errors import copy_error
from deskhand.model.keys import writes_text
from deskhand.model.render import Line
from deskhand.model.text import bare, count, printable, shorten
from deskhand.registry import OPTIONS, Kind, named
from deskhand.registry.help import signature
from deskhand.registry.replies import with_log

# Claude Code cuts a result at 25,000 tokens.
_MOST_SHOWN = 40_000
_MOST_PICTURES = 8
_MOST_LISTED = 12
_MOST_KEPT_STEPS = 1000
# A step that has read its window stands for the closing read, if the script ends this soon after it.
_FRESH_SECONDS = 0.01
_OPTION_NAMES = frozenset(each.name for each in OPTIONS)


class _NeverShown(set[str]):
    """The ids of the windows of which a session's scripts have given only diffs."""


class Transcript:
    def __init__(self, call: Call, origin: Origin) -> None:
        self._session = call.session
        self._origin = origin
        # The script's line that is running, if it is in this script's own code.
        self.line: int | None = None
        self.size = 0
        self._output: list[str] = []
        self._pictures: list[Picture] = []
        self._steps: list[dict[str, Any]] = []
        self._told_gaps: set[str] = set()
        self._disturbed: dict[str, None] = {}
        # Actions move the session's baselines, but the caller has seen only these.
        self._delivered = False
        self._seen = self._session.baselines()
        self._touched: dict[str, Window] = {}
        # How the windows that the caller has never seen were before the script's first action in them.
        self._unseen: dict[str, list[Line]] = {}
        # The window whose baseline the last step has brought up to date, and when.
        self._fresh: tuple[str, float] = "", 0.0

    def write(self, text: str) -> None:
        self.size += len(text)
        self._output.append(text)

    def show(self, text: str) -> None:
        """Add text on lines of its own."""
        self.write("\n" * (bool(self._output) and not self._output[-1].endswith("\n")) + f"{text}\n")

    async def __call__(
        self, command: str, arguments: dict[str, Any], *, emit: bool = False, text_only: bool = False
    ) -> Result:
        declared = named(command)
        if arguments.get("session") is not None:
            raise invalid("a script's steps are all in its session", "Leave out `session`.")
        step: dict[str, Any] = {"line": self.line, "step": _as_text(command, arguments), "effect": "cut short"}
        acts = bool(declared and declared.kind is Kind.INPUT)
        if acts:
            self._steps.append(step)
            self._origin.progress(_listed(step | {"effect": "started"}))
        earlier = self._session.baselines()
        answer = await self._perform(command, arguments, emit, text_only=text_only)
        renewed = [name for name, lines in self._session.baselines().items() if lines is not earlier.get(name)]
        for name in renewed if acts else ():
            is_own = name in self._session.state(Own).windows
            if name not in self._seen and not is_own and (lines := self._session.first_lines(name)):
                self._unseen.setdefault(name, lines)
        self._fresh = renewed[0] if len(renewed) == 1 and isinstance(answer, Result) else "", time.monotonic()
        if (acts or command == "wait") and (window := self._session.last_window):
            self._touched[window.id] = window
        self._delivered |= bool(answer.delivered if isinstance(answer, DeskhandError) else answer.data.get("delivered"))
        if isinstance(answer, DeskhandError):
            step["effect"] = f"failed with {answer.code}"
            if declared and f"deskhand help {declared.name}" in answer.suggestion:
                answer.suggestion = f"Write it as: {signature(declared)}"
            if acts:
                self._origin.progress(_listed(step))
            if arguments.get("verbose"):  # shown now, since the script may catch the error
                self.show(with_log(_listed(step), answer.log))
            raise copy_error(answer, log=[f"{command}: {line}" for line in answer.log])
        if "effect" in answer.data:
            step |= {
                key: answer.data[key]
                for key in ("effect", "evidence", "delivered", "route", "note")
                if key in answer.data
            }
            self._disturbed |= dict.fromkeys(answer.data["disturbed"])
        else:
            if acts:  # `menu` listed its items
                self._steps.pop()
            if emit:
                self.show(answer.text)
            self._tell_gaps(step, answer, shown=answer.text if emit else "")
        if acts:
            self._origin.progress(_listed(step | {"effect": answer.data.get("effect", "done")}))
        if isinstance(log := answer.data.get("log"), list) and ("effect" in answer.data or not emit):
            self.show(with_log(_listed(step | {"effect": answer.data.get("effect", "done")}), log))
        if emit:
            self._pictures = [*self._pictures, *answer.pictures][-_MOST_PICTURES:]
        return answer

    def _tell_gaps(self, step: dict[str, Any], answer: Result, shown: str) -> None:
        """A read gives the script a plain value, so the caller is told here what it left out, once."""
        gaps = [gap for gap in answer.data.get("incomplete", ()) if gap not in self._told_gaps]
        self._told_gaps.update(gaps)
        if not any(gap in shown for gap in gaps) and gaps:
            self.show(_listed(step | {"effect": "done"}) + gap_lines(gaps))

    async def _perform(
        self, command: str, arguments: dict[str, Any], emit: bool, *, text_only: bool = True, closes: bool = False
    ) -> Result | DeskhandError:
        if command != "snapshot":
            return await self._origin.perform(command, arguments)
        latest, never_shown = self._session.baselines(), self._session.state(_NeverShown)
        self._session.set_baselines(
            {name: each for name, each in self._seen.items() if closes or name not in never_shown}
        )
        try:
            answer = await self._origin.perform(command, arguments, text_only=text_only)
            now, window = self._session.baselines(), answer.data["window"] if isinstance(answer, Result) else ""
            whole = not (arguments.get("target") or arguments.get("interactive_only") or "max_depth" in arguments)
            if emit and whole and window in now:
                self._seen[window] = latest[window] = now[window]
                if isinstance(answer, Result) and "changes" not in answer.data:
                    never_shown.discard(window)
            return answer
        finally:
            self._session.set_baselines(latest)

    def forget_unseen(self) -> None:
        """Leave the session's next diff starting from what the caller has really seen."""
        self._session.set_baselines(self._seen)

    async def changes(self, *, has_failed: bool = False) -> str:
        """One diff of each window that the script acted on or opened.

        One that is new to the caller comes whole, unless it was open already and the script did its work there.
        """
        for name, lines in self._unseen.items():
            if name not in self._seen and not has_failed:
                self._seen[name] = lines
                self._session.state(_NeverShown).add(name)
        last, now = self._session.last_window, self._session.baselines()
        opened = [name for name, lines in now.items() if lines is not self._seen.get(name)] if self._touched else []
        parts = []
        names = dict.fromkeys([*self._touched, *opened])
        fresh, when = self._fresh
        if list(names) == [fresh] and self._seen.get(fresh) and time.monotonic() - when < _FRESH_SECONDS:
            before, self._seen[fresh] = self._seen[fresh], now[fresh]
            was_scrolled = bool(last and self._session.window_state(last).was_scrolled)
            return "\n".join(clip(diff(before, now[fresh], keep_scrolled=was_scrolled)))
        for name in names:
            answer = await self._perform(
                "snapshot", {"window": name, "diff": True, "verbose": False}, True, closes=True
            )
            if isinstance(answer, Result):
                # The lines of a diff do not say which window they are of.
                heading = f"in {name} of {bare(answer.data['app'])}:\n" * (len(names) > 1 and "changes" in answer.data)
                parts += [heading + answer.text] * (answer.text != "no change")
            elif answer.code not in (Code.WINDOW_NOT_FOUND, Code.APP_NOT_FOUND):
                parts.append(f"{name} could not be read: {answer.code}: {answer.message}")
            elif name in self._seen:
                window = self._touched.get(name)
                parts.append(f"- {describe_window(window) if window else f'window {name}'}")
        self._session.last_window = last
        return _clipped("\n".join(parts), _MOST_SHOWN // 2 + 1000)

    def _text(self) -> str:
        lines = "".join(self._output).removesuffix("\n")
        return _clipped(printable(lines), _MOST_SHOWN)

    def _disturbed_text(self) -> str:
        return f"; disturbed: {', '.join(self._disturbed)}" if self._disturbed else ""

    def result(self, value: Any, changes: str) -> Result:
        effects = ", ".join(f"{number} {name}" for name, number in Counter(s["effect"] for s in self._steps).items())
        unconfirmed = [step for step in self._steps if step["effect"] != "confirmed" or "note" in step]
        summary = [f"{count(len(self._steps), 'action')}: {effects}{self._disturbed_text()}", *_list(unconfirmed)]
        output = self._text()
        data = {
            "output": output,
            "value": value,
            "steps": self._steps[-_MOST_KEPT_STEPS:],
            "changes": changes,
            "disturbed": list(self._disturbed),
        }
        text = "\n".join(filter(None, [output, *(summary if self._steps else []), changes]))
        return Result(data, text or "done", self._pictures)

    def failure(self, error: DeskhandError, changes: str) -> DeskhandError:
        parts = [error.message]
        if any(not step["effect"].startswith("failed") for step in self._steps):
            parts += [f"Actions so far, which stay done{self._disturbed_text()}:", *_list(self._steps)]
        parts += ["Output:", output] if (output := self._text()) else []
        parts += ["Changes:", changes] if changes else []
        return copy_error(error, message="\n".join(parts), delivered=self._delivered)


def _as_text(command: str, arguments: dict[str, Any]) -> str:
    """Without what the step types, which may be a password."""
    typed = (declared := named(command)) and declared.typed
    own = (
        "…" if name == typed and (name != "keys" or writes_text(str(value))) else shorten(repr(value), 60)
        for name, value in arguments.items()
        if value not in (None, []) and (name not in _OPTION_NAMES or (command == "launch" and name != "handle"))
    )
    return " ".join([command, *own])


def _listed(step: dict[str, Any]) -> str:
    where = f"line {step['line']}: " if step["line"] else ""
    return f"{where}{step['step']}: {step['effect']}" + (f" ({step['note']})" if "note" in step else "")


def _list(steps: list[dict[str, Any]]) -> list[str]:
    earlier = [f"  ... {len(steps) - _MOST_LISTED} earlier"] * (len(steps) > _MOST_LISTED)
    return earlier + [f"  {_listed(step)}" for step in steps[-_MOST_LISTED:]]


def _clipped(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    note = f"... {len(text) - most} characters left out: print less, or read with emit=False"
    return "\n".join([text[: most // 2], note, text[-most // 2 :]])
