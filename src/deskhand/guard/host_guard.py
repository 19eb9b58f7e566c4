"""The guard's state that outlasts a call: the policy in force, admitted callers, and open prompts."""

import asyncio
import contextlib
import inspect
import logging
import os
import time
from collections.abc import Awaitable, Callable, Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path

from deskhand import places
from deskhand.engine.session import Session
from deskhand.guard import decisions, edits, questions, storage
from deskhand.guard.apps import Apps
from deskhand.guard.audit import AuditLog
from deskhand.guard.consent import how_to_approve
from deskhand.guard.decisions import Decisions, Standing
from deskhand.guard.identity import Caller
from deskhand.guard.pause import Pause
from deskhand.guard.policy import Approval, Policy
from deskhand.guard.questions import Question
from deskhand.guard.rules import Files, Rules, reconcile
from deskhand.guard.secrets import Vault
from deskhand.guard.stop_key import StopKey
from deskhand.guard.takeover import Takeover
from deskhand.guard.ui_client import CouldNotAsk, TrayClient, UiClient
from deskhand.model import Code, DeskhandError
from deskhand.waiting import retry

# True admits a caller, False refuses it, and None leaves it to the person.
DecideCaller = Callable[[Caller], bool | Awaitable[bool | None] | None]
POLL = 0.02
_ANSWER_POLL = 0.1
_DISMISS_SECONDS = 0.5


@dataclass(slots=True)
class OpenPrompt:
    """A prompt that stays when the call that caused it has been answered."""

    # Ends once the answer has been acted on: with None, or with why the person could not be asked.
    task: "asyncio.Task[str | None]"


class HostGuard:
    def __init__(self, private: str | None, decide: DecideCaller | None = None) -> None:
        self.private = private
        # A private desktop has no person to ask.
        self.ui = UiClient(dict(os.environ), places.host_key(None)) if private is None else None
        # Set only in the running host of a person's desktop.
        self.tray: TrayClient | None = None
        self.decisions = decisions.store()
        self.apps, self.pause, self.audit_log, self.vault = Apps(), Pause(), AuditLog(), Vault()
        self.takeover = Takeover(private) if private is not None else None
        # Input that waits for a prompt to close keeps its order.
        self.queue = asyncio.Lock()
        # The widenings in the policy file to which the person has not agreed.
        self.held_back: list[str] = []
        self.stop_key = StopKey(self.pause, self.ui) if self.ui else None
        self.stopping = False
        self._running = 0
        self._decide = decide
        self._files = Files()
        self._written: Policy | None = None
        self._in_force: Policy | None = None
        self._record: Decisions | None = None
        self._since = 0.0
        self._open_prompts: dict[Hashable, OpenPrompt] = {}
        self._holders: dict[int, asyncio.Task[None]] = {}

    def open(self) -> None:
        self.tray = TrayClient(self.ui) if self.ui else None
        with contextlib.suppress(DeskhandError, OSError):  # a bad policy is told to each call
            self.rules()

    async def dismiss(self) -> None:
        """Give the calls that are waiting for the person a moment to say why they end."""
        self.stopping = True
        async for _ in retry("prompts to close", _DISMISS_SECONDS):
            if not self._running:
                break

    def close(self) -> None:
        if self.tray:
            self.tray.close()
        if self.stop_key:
            self.stop_key.close()
        for task in [*(each.task for each in self._open_prompts.values()), *self._holders.values()]:
            task.cancel()

    def rules(self, named: Path | None = None) -> Rules:
        written, record = self._files.own.read(), self.decisions.read()
        if self._in_force is None or written is not self._written or record is not self._record:
            with storage.editing():  # or a change would be seen half made
                self._reload(self._files.own.read(), self.decisions.read())
        assert self._in_force
        return self._files.rules(self._in_force, named)

    def _reload(self, written: Policy, record: Decisions) -> None:
        """An edit that tightens the policy applies at once. One that loosens it waits for the person's yes."""

        def agreed(what: str) -> bool:
            return record.agreed.get(what, 0) >= self._since

        edited = record.edited[1] if record.edited and record.edited[0] > self._since else None
        if self._in_force is None or not self.tray:
            self._in_force, held = record.in_force(written)
        else:
            old = reconcile(self._in_force, edited, agreed)[0] if edited else self._in_force
            self._in_force, held = reconcile(old, written, agreed)
        if edited or written is not self._written:
            self._since = time.time()
        if self.tray and (held != self.held_back or (record.withheld and not held)):
            self._withhold(held)
            if set(held) - set(self.held_back):
                self._ask_to_widen(held)
        self._written, self._record, self.held_back = written, record, held

    def _withhold(self, held: list[str]) -> None:
        """Stored, so that a new host does not apply what the person has not agreed to."""
        with self.decisions.edit() as record:
            record.withheld, record.kept = held, self._in_force if held else None

    def _ask_to_widen(self, held: list[str]) -> None:
        def record(answer: str) -> None:
            if answer == questions.ALLOW:
                with self.decisions.edit() as kept:
                    kept.agree(held)

        def ended(task: "asyncio.Task[str | None]") -> None:
            # Where no prompt can be shown, an edit and a new host are the person's only way.
            if not task.cancelled() and task.result():
                self._withhold([])

        question = questions.about_loosening("The policy file was edited to", held)
        self.ask(tuple(held), question, record).task.add_done_callback(ended)

    def input_error(self) -> DeskhandError | None:
        """Why no input may be sent now."""
        return next((hold.refusal() for hold in (self.pause, self.takeover) if hold and hold.on), None)

    def asks(self, rules: Rules) -> bool:
        return self.ui is not None and rules.approval is not Approval.ALLOW_ALL

    def ask(self, topic: Hashable, question: Question, record: Callable[[str], None]) -> OpenPrompt:
        async def run() -> str | None:
            assert self.ui
            try:
                if answer := await self.ui.ask(question):
                    record(answer)
            except CouldNotAsk as why:
                return str(why)
            except (DeskhandError, OSError) as error:
                logging.getLogger("deskhand").error("an answer was lost: %s", error)
                return f"their answer could not be saved: {error}"
            finally:
                del self._open_prompts[topic]
            return None

        if topic not in self._open_prompts:
            self._open_prompts[topic] = OpenPrompt(asyncio.create_task(run()))
        return self._open_prompts[topic]

    async def standing(self, caller: Caller, rules: Rules) -> Standing | None:
        """None for a caller about which the person would be asked."""
        verdict = self._decide(caller) if self._decide else None
        verdict = await verdict if inspect.isawaitable(verdict) else verdict
        known = self.decisions.read().standing(caller)
        if known is Standing.REFUSED or verdict is False:
            return Standing.REFUSED
        if known is Standing.ALLOWED or verdict is True or not self.asks(rules):
            return Standing.ALLOWED
        return Standing.WAITING if known is Standing.WAITING else None

    async def admit(self, caller: Caller, standing: Standing | None, seconds: float) -> None:
        """Return only if a caller is let in, waiting that long for the person's answer if need be."""
        prompt: OpenPrompt | None = None
        self._running += 1
        try:
            async for _ in retry("the person's answer", seconds, interval=_ANSWER_POLL):
                if prompt:  # they may also answer in the panel, or by a command
                    standing = self.decisions.read().standing(caller)
                if standing is Standing.ALLOWED:
                    return
                self._refuse_unless_askable(caller, standing)
                if prompt and prompt.task.done() and (why := prompt.task.result()):
                    raise _not_approved(f"could not ask the person about {caller.name}: {why}", how_to_approve())
                if self.stopping or (prompt and standing is None):
                    break
                prompt = self._ask_about(caller, standing)  # again, if an earlier call's prompt has just expired
        finally:
            self._running -= 1
        raise _not_approved(
            f"the person has not yet let {caller.name} use their desktop",
            "A prompt is on their screen. Try again once they have answered it, or have run: "
            f"deskhand callers allow {caller.id}",
        )

    def _refuse_unless_askable(self, caller: Caller, standing: Standing | None) -> None:
        if standing is Standing.REFUSED:
            raise _not_approved(
                f"{caller.name} was refused",
                f"Do not try again. Only the person can change it: deskhand callers allow {caller.id}",
            )
        if not caller.path:
            raise _not_approved(
                "the system does not say which program is calling",
                "Call from a program of this user on this machine, or use a private desktop: --desktop default",
            )

    def _ask_about(self, caller: Caller, standing: Standing | None) -> OpenPrompt:
        if standing is not Standing.WAITING:
            with self.decisions.edit() as kept:
                kept.note(caller, Standing.WAITING).standing = Standing.WAITING
        known = self.decisions.read().callers[caller.id]

        def record(answer: str) -> None:
            edits.standing(known, Standing.ALLOWED if answer == questions.ALLOW else Standing.REFUSED).apply()

        return self.ask(caller.id, questions.about_caller(caller), record)

    @contextlib.contextmanager
    def working(self, session: Session) -> Iterator[None]:
        self._running += 1
        if self.tray:
            self.tray.set_working(True)
        try:
            yield
        finally:
            self._running -= 1
            if self.tray:
                self.tray.set_working(bool(self._running))
            self._release_on_pause(session)

    def _release_on_pause(self, session: Session) -> None:
        """A pause also releases what a session holds down between its calls."""

        async def run() -> None:
            try:
                while session.holding and not self.input_error():
                    await asyncio.sleep(POLL)
                with contextlib.suppress(DeskhandError):
                    await session.release_buttons()
            finally:
                del self._holders[id(session)]

        if session.holding and id(session) not in self._holders:
            self._holders[id(session)] = asyncio.create_task(run())


def _not_approved(message: str, suggestion: str) -> DeskhandError:
    return DeskhandError(Code.CALLER_NOT_APPROVED, message, suggestion)
