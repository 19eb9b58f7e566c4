"""What the guard does around every call: admit the caller, watch for a stop, mask the answer, and audit."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deskhand import places
from deskhand.engine.call import Call
from deskhand.engine.desktop import Desktop
from deskhand.engine.files import admit_writing
from deskhand.engine.result import Result
from deskhand.guard.apps import is_own
from deskhand.guard.audit import AuditLog
from deskhand.guard.call_guard import ANSWER_SECONDS, CallGuard, telling
from deskhand.guard.decisions import Grants, Standing
from deskhand.guard.host_guard import HostGuard
from deskhand.guard.identity import Caller
from deskhand.guard.named_files import Named, limited, named_by
from deskhand.model import Code, DeskhandError
from deskhand.model.errors import copy_error
from deskhand.model.text import shorten
from deskhand.registry import Command
from deskhand.waiting import Deadline, wait_for

# The log gives the length of these arguments, never their content.
_MEASURED = ("text", "value", "keys", "code", "steps")
# And these in full: what a Manage command was about.
_SUBJECTS = ("apps", "mode", "caller")
_FOCUS_SECONDS = 0.5


@dataclass(slots=True)
class Middleware:
    call: Call
    command: Command
    arguments: Mapping[str, Any]
    caller: Caller
    # None in a client's own process.
    host_guard: HostGuard | None
    call_guard: CallGuard | None = None

    async def run_guarded(
        self, desktop: Callable[[], Awaitable[Desktop]], work: Callable[[], Awaitable[Result]], *, acts: bool
    ) -> Result:
        """Run a command that reads or drives the desktop. One that `acts` sends input itself."""
        call, host_guard = self.call, self.host_guard
        assert host_guard
        rules = host_guard.rules(named_policy(call))
        call.own_desktop = await desktop()  # first, since with no display there is nobody to ask
        if (standing := await host_guard.standing(self.caller, rules)) is not Standing.ALLOWED:
            await self._wait_to_be_let_in(host_guard, standing)
            rules = host_guard.rules(named_policy(call))
        if acts and (input_error := host_guard.input_error()):
            raise input_error
        if (
            host_guard.takeover
            and (returned := host_guard.takeover.returned) > call.session.state(Grants).told_of_takeover
        ):
            call.session.state(Grants).told_of_takeover = returned
            call.session.notice = "the person has used this desktop meanwhile, so what you saw of it may have changed"
        call_guard = call.own_guard = self.call_guard = CallGuard(
            host_guard, rules, self.caller, call, self.command, acts=acts
        )
        call_guard.opens = self._opens
        if host_guard.tray:
            host_guard.tray.stop_prefix = call.backend.input.stop_prefix
        if host_guard.stop_key:
            host_guard.stop_key.keep_watching(call.backend.input, rules.stop_keys)
        with host_guard.working(call.session):
            with call.deadline.paused():
                await host_guard.vault.load_secrets()
            began = False
            try:
                async with call_guard.stoppable():
                    if acts:
                        await call_guard.wait_for_stop_key()
                        await call_guard.wait_until_clear()
                    began = True
                    return await work()
            except DeskhandError as error:
                if error.code is Code.PAUSED and acts:
                    error.message += self._progress() if began else ". Nothing was sent"
                raise

    async def _wait_to_be_let_in(self, host_guard: HostGuard, standing: Standing | None) -> None:
        call = self.call

        async def focus_is_back() -> bool:
            windows = await call.backend.windows.windows()
            return not any(is_own(each) for each in windows if each.focused) and any(each.focused for each in windows)

        with call.deadline.paused(), telling(call, "the person to let you in"), Deadline(ANSWER_SECONDS) as own:
            await host_guard.admit(self.caller, standing, 0 if call.options.timeout == 0 else ANSWER_SECONDS)
            call.deadline.note(f"waited {own.elapsed_ms} ms for the person to let you in")
            # Their click gave the prompt the focus, and a call that names no app means the focused one.
            await wait_for("the prompt to close", focus_is_back, _FOCUS_SECONDS)

    @property
    def _opens(self) -> Named:
        return named_by(self.command, self.arguments, self.call.folder)

    def _progress(self) -> str:
        text = self.arguments.get("text") or self.arguments.get("value")
        if self.call.sent.characters and text and not self.arguments.get("secret"):
            return (
                f". The first {self.call.sent.characters} of {len(text)} characters were typed, and no key is left down"
            )
        return ". The call had begun, so take a snapshot to see whether anything arrived"

    def mask(self, answer: Result | DeskhandError) -> Result | DeskhandError:
        """The answer as the caller may have it."""
        if not self.host_guard:
            return answer
        masked = self.host_guard.vault.masked
        if isinstance(answer, DeskhandError):
            return copy_error(
                answer, message=masked(answer.message), suggestion=masked(answer.suggestion), log=masked(answer.log)
            )
        answer.data, answer.text = masked(answer.data), masked(answer.text)
        return answer

    def audit(self, answer: Result | DeskhandError | None) -> None:
        """With no answer, the caller went away."""
        facts = {
            "caller": self.caller.name,
            "caller_id": self.caller.id,
            "pid": self.caller.pid,
            "signer": self.caller.signer,
            "desktop": self.host_guard and self.host_guard.private,
            "app": self.call_guard and self.call_guard.app,
            "command": self.command.name,
            "route": answer.data.get("route") if isinstance(answer, Result) else None,
            "outcome": "ok" if isinstance(answer, Result) else str(answer.code) if answer else "cancelled",
        }
        for name in _SUBJECTS if not self.call_guard else ():
            if given := self.arguments.get(name):
                facts["subject"] = shorten(", ".join(given) if isinstance(given, list) else str(given), 300)
        facts |= {name: value for name, value in self._particulars(answer).items() if value}
        measured = (*_MEASURED, self.command.typed or "")
        lengths = {f"{name}_length": len(text) for name in measured if (text := self.arguments.get(name))}
        try:
            (self.host_guard.audit_log if self.host_guard else AuditLog()).add(facts | lengths)
        except (OSError, DeskhandError) as error:  # the command has run, and its answer must still be told
            logging.getLogger("deskhand").error("the log could not be written: %s", error)

    def _particulars(self, answer: Result | DeskhandError | None) -> dict[str, Any]:
        """The fields that an entry has only where they apply."""
        opens, asked_about = self._opens, self.call_guard and self.call_guard.file
        files = limited([*opens.files, *self.call.files, *([str(asked_about)] if asked_about else [])])
        named = {"files": files, "sites": opens.sites}
        return (self.host_guard.vault.masked(named) if self.host_guard else named) | {
            "effect": isinstance(answer, Result) and answer.data.get("effect"),
        }


MIDDLEWARE: ContextVar[Middleware] = ContextVar("middleware")


def current_caller() -> Caller:
    return MIDDLEWARE.get().caller


def current_host_guard() -> HostGuard | None:
    return MIDDLEWARE.get().host_guard


async def admit_output(call: Call, file: Path) -> None:
    """As `admit_writing`, for a command that needs no desktop, and so has no guard until it has something to ask."""
    middleware = MIDDLEWARE.get()
    if not call.own_guard and file.is_file():
        host_guard = middleware.host_guard or HostGuard(places.private_name(call.options.desktop))
        rules = host_guard.rules(named_policy(call))
        call.own_guard = CallGuard(host_guard, rules, middleware.caller, call, middleware.command, acts=False)
    await admit_writing(call, file)


def named_policy(call: Call) -> Path | None:
    named = call.options.policy
    return None if named is None else Path(named)
