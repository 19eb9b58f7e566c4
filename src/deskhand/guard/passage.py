"""One call's passage through the guard: admitted, watched while it runs, masked and logged."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deskhand.engine.call import Call
from deskhand.engine.desktop import Desktop
from deskhand.engine.result import Result
from deskhand.guard.gate import CallGate
from deskhand.guard.grants import Grants
from deskhand.guard.identity import Caller
from deskhand.guard.log import Log
from deskhand.guard.warden import Warden
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.text import shorten
from deskhand.registry import Command
from deskhand.registry.replies import logged

# The log gives the length of these arguments, never their content.
_MEASURED = ("text", "value", "keys", "code", "steps")
# And these in full: what a Manage command was about.
_SUBJECTS = ("apps", "mode", "caller")


@dataclass(slots=True)
class Passage:
    call: Call
    command: Command
    arguments: Mapping[str, Any]
    caller: Caller
    # None in a client's own process.
    warden: Warden | None
    gate: CallGate | None = None

    async def to_desktop(
        self, desktop: Callable[[], Awaitable[Desktop]], work: Callable[[], Awaitable[Result]], *, acts: bool
    ) -> Result:
        """Run a command that reads or drives the desktop. One that `acts` sends input itself."""
        call, warden = self.call, self.warden
        assert warden
        rules = warden.rules(named_policy(call))
        call.own_desktop = await desktop()  # first, since with no display there is nobody to ask
        await warden.admit(self.caller, rules)
        if acts and (hindrance := warden.hindrance()):
            raise hindrance
        if warden.takeover and (returned := warden.takeover.returned) > call.session.state(Grants).told_of_takeover:
            call.session.state(Grants).told_of_takeover = returned
            call.session.notice = "the person has used this desktop meanwhile, so what you saw of it may have changed"
        gate = call.own_guard = self.gate = CallGate(warden, rules, self.caller, call, self.command, acts=acts)
        with warden.working(call.session):
            with call.deadline.paused():
                await warden.vault.learn()
            began = False
            try:
                async with gate.stoppable():
                    if acts:
                        await gate.outwait_stop_key()
                        await gate.wait_until_clear()
                    began = True
                    return await work()
            except DeskhandError as error:
                if error.code is Code.PAUSED and acts:
                    error.message += self._progress() if began else ". Nothing was sent"
                raise

    def _progress(self) -> str:
        text = self.arguments.get("text") or self.arguments.get("value")
        if self.call.sent.characters and text and not self.arguments.get("secret"):
            return (
                f". The first {self.call.sent.characters} of {len(text)} characters were typed, and no key is left down"
            )
        return ". The call had begun, so take a snapshot to see whether anything arrived"

    def release(self, answer: Result | DeskhandError) -> Result | DeskhandError:
        """The answer as the caller may have it."""
        if not self.warden:
            return answer
        masked = self.warden.vault.masked
        if isinstance(answer, DeskhandError):
            return logged(
                DeskhandError(answer.code, masked(answer.message), masked(answer.suggestion)), masked(answer.log)
            )
        answer.data, answer.text = masked(answer.data), masked(answer.text)
        return answer

    def log(self, answer: Result | DeskhandError | None) -> None:
        """With no answer, the caller went away."""
        facts = {
            "caller": self.caller.name,
            "caller_id": self.caller.id,
            "pid": self.caller.pid,
            "desktop": self.warden and self.warden.private,
            "app": self.gate and self.gate.app,
            "command": self.command.name,
            "route": answer.data.get("route") if isinstance(answer, Result) else None,
            "outcome": "ok" if isinstance(answer, Result) else str(answer.code) if answer else "cancelled",
        }
        for name in _SUBJECTS if not self.gate else ():
            if given := self.arguments.get(name):
                facts["subject"] = shorten(", ".join(given) if isinstance(given, list) else str(given), 300)
        lengths = {f"{name}_length": len(text) for name in _MEASURED if (text := self.arguments.get(name))}
        try:
            (self.warden.log if self.warden else Log()).add(facts | lengths)
        except (OSError, DeskhandError) as error:  # the command has run, and its answer must still be told
            logging.getLogger("deskhand").error("the log could not be written: %s", error)


PASSAGE: ContextVar[Passage] = ContextVar("passage")


def current_caller() -> Caller:
    return PASSAGE.get().caller


def current_warden() -> Warden | None:
    return PASSAGE.get().warden


def named_policy(call: Call) -> Path | None:
    named = call.options.policy
    return None if named is None else Path(named)
