"""The checks that the engine asks for during a call: apps, sensitive actions, secrets, and when input may go."""

import asyncio
import contextlib
import dataclasses
import math
import shlex
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from deskhand.backends.common.interrupting import until_stopped
from deskhand.backends.protocols import NoTree, Reach
from deskhand.engine.call import Call
from deskhand.engine.guard import GIVE_UP, Sensitive, blocked
from deskhand.guard import confirm_cmd, cursor, edits, questions
from deskhand.guard.apps import App, is_own
from deskhand.guard.consent import could_not_ask, how_to_approve
from deskhand.guard.decisions import Grants, Standing
from deskhand.guard.host_guard import POLL, HostGuard
from deskhand.guard.identity import Caller
from deskhand.guard.named_files import Named
from deskhand.guard.policy import Approval, denied
from deskhand.guard.rules import Rules, Verdict, names_terminal
from deskhand.guard.secrets import origin_of
from deskhand.guard.stop_key import HOLD_SECONDS
from deskhand.guard.ui_client import CouldNotAsk
from deskhand.model import Code, DeskhandError, InstalledApp, Node, Point, Role, State, Window, WindowKind
from deskhand.model.render import describe
from deskhand.model.text import bare, quote, shorten
from deskhand.registry import Command
from deskhand.waiting import Deadline, retry

# How long a call waits for the answer to each of its prompts.
ANSWER_SECONDS = 45.0
_PROMPT_SECONDS = 5.0


@contextlib.contextmanager
def telling(call: Call, what: str) -> Iterator[None]:
    """Tell a client that follows the call's progress what it is waiting for, and when that is over."""
    progress = call.own_origin.progress if call.own_origin else lambda _: None
    progress(f"waiting for {what}")
    try:
        yield
    finally:
        progress("")


class CallGuard:
    def __init__(
        self, host_guard: HostGuard, rules: Rules, caller: Caller, call: Call, command: Command, *, acts: bool
    ) -> None:
        # The app that the call last touched, for the audit log.
        self.app: str | None = None
        # The file that a sensitive action was about, likewise.
        self.file: Path | None = None
        # What the call gives an app to open, for the prompt about that app.
        self.opens = Named()
        self._host_guard = host_guard
        self._rules = rules
        self._caller = caller
        self._call = call
        self._command = command
        self._acts = acts
        self._decisions = host_guard.decisions.read()
        self._judged: dict[App, Verdict] = {}
        # By a window's id and title, whether it shows a blocked page.
        self._pages: dict[tuple[str, str], bool] = {}

    @property
    def shows_unknown(self) -> bool:
        return self._rules.approval is not Approval.ALLOWLIST and not self._host_guard.asks(self._rules)

    @contextlib.contextmanager
    def _waiting_for(self, what: str, at_most: float = math.inf) -> Iterator[None]:
        """Stop the call's clock, and note the wait in its log. A `retry` in the block has `at_most` seconds."""
        entry = self._call.deadline.note(f"waited for {what}")
        with self._call.deadline.paused(), telling(self._call, what), Deadline(at_most) as own:
            try:
                yield
            finally:
                entry.text = f"waited {own.elapsed_ms} ms for {what}"

    def _verdict(self, app: App) -> Verdict:
        if app not in self._judged:
            known = self._decisions.callers.get(self._caller.id)
            denied_by_person = known and app.among(known.denied_apps)
            self._judged[app] = Verdict.REFUSE if denied_by_person else self._rules.judge(app)[0]
        if self._judged[app] is not Verdict.ASK:
            return self._judged[app]
        if not self._host_guard.ui:
            return Verdict.ALLOW
        granted = max(self._call.session.state(Grants).apps.get(name, 0) for name in app.keys)
        revoked = max(self._decisions.revoked.get(name, 0) for name in app.keys)
        return Verdict.ALLOW if granted > revoked else Verdict.ASK

    async def _window_verdict(self, window: Window) -> Verdict:
        return Verdict.ALLOW if _is_prompt(window) else self._verdict(await self._app(window))

    async def _app(self, subject: Window | InstalledApp) -> App:
        return await self._host_guard.apps.of(self._call.backend, subject)

    async def shows(self, window: Window) -> bool:
        return await self._window_verdict(window) is Verdict.ALLOW

    async def refuses(self, window: Window) -> bool:
        return await self._window_verdict(window) is Verdict.REFUSE

    async def allows_terminals(self, window: Window) -> bool:
        return (await self._app(window)).is_terminal or all(names_terminal(each) for _, each in self._rules.layers)

    async def admit(self, subject: Window | InstalledApp) -> None:
        await self.admit_app(subject)
        if isinstance(subject, Window) and await self.blocks_page(subject):
            raise blocked(f"the page that window {subject.id} shows")

    async def admit_app(self, subject: Window | InstalledApp) -> None:
        if isinstance(subject, Window) and is_own(subject):
            self.app = subject.app_name
            if self._acts:
                raise _self_target("that window is deskhand's own, and only the person may use it")
            # The panel shows the other agents and the lists, and a view all of a private desktop.
            if _is_prompt(subject):
                return
        app = await self._app(subject)
        self.app = app.name
        if self._acts and app.grants_the_screen:
            message = f"{bare(app.name)} asks the person what may see and control the screen, and only they may answer"
            raise denied(message, GIVE_UP)
        if self._verdict(app) is Verdict.ASK:
            await self._ask_about(app)
            if self._acts and self._verdict(app) is Verdict.ALLOW:
                await self.wait_until_clear()
        if (verdict := self._verdict(app)) is not Verdict.ALLOW:
            raise self._refusal(app, verdict, subject)
        if self._call.tracer and isinstance(subject, Window):
            await self._call.tracer.touched(subject)

    def _refusal(self, app: App, verdict: Verdict, subject: Window | InstalledApp) -> DeskhandError:
        name, how = bare(shorten(app.name, 100)), f"deskhand allow {shlex.quote(questions.one_line(app.name, 100))}"
        if verdict is Verdict.ASK:
            message = f"the person has not answered whether you may use {name}"
            return DeskhandError(Code.APP_NOT_APPROVED, message, f"Try again once they have, or have run: {how}")
        verdict, why, path = self._rules.judge(app)
        options, code = self._call.options, Code.POLICY_DENIED if verdict is Verdict.REFUSE else Code.APP_NOT_APPROVED
        if isinstance(subject, Window) and subject.focused and not (options.app or options.window):
            # The agent did not ask for this app. Most often it is the terminal that the agent itself runs in.
            message = f"no app was named, and the focused one, {name}, is {app.blocked or 'one'} that you may not use"
            return DeskhandError(code, message, "Name another app with --app, or start one: launch APP")
        if verdict is not Verdict.REFUSE:
            return DeskhandError(code, f"the person denied you {name}", f"{GIVE_UP} They can run: {how}")
        # An agent passes advice on, and should not talk the person into giving it a terminal.
        way = f" They can run: {how}" if path == self._rules.layers[0][0] and not app.blocked else ""
        return denied(f"{name} {why} ({path})", GIVE_UP + way)

    async def _ask_about(self, app: App) -> None:
        host_guard, caller, session = self._host_guard, self._caller, self._call.session

        def record(answer: str) -> None:
            if answer == questions.DENY:
                with host_guard.decisions.edit() as kept:
                    if app.name not in (names := kept.note(caller, Standing.UNASKED).denied_apps):
                        names.append(app.name)
                return
            session.state(Grants).apps |= dict.fromkeys(app.keys, time.time())
            if answer == questions.ALWAYS:
                edits.allow([app.name], for_all=False).apply()

        prompt = host_guard.ask((id(session), app), questions.about_app(caller, app.name, self.opens), record)
        awaited = f"the person's answer about {questions.one_line(app.name)}"
        with self._waiting_for(awaited):
            await asyncio.wait([prompt.task], timeout=ANSWER_SECONDS)
        if prompt.task.done() and (why := prompt.task.result()):
            message = f"could not ask the person about {bare(app.name)}: {why}"
            raise DeskhandError(Code.APP_NOT_APPROVED, message, how_to_approve())
        self._decisions = host_guard.decisions.read()
        self._judged.clear()

    def admit_urls(self, words: Sequence[str]) -> None:
        for word in words:
            if self._rules.blocks(word) or self._rules.blocks(word.partition("=")[2]):
                raise blocked(quote(shorten(word, 200)))

    @property
    def blocks_some(self) -> bool:
        return any(policy.browser.blocked_urls for _, policy in self._rules.layers)

    def blocks(self, url: str) -> bool:
        return self._rules.blocks(url)

    async def blocks_page(self, window: Window, tree: Node | None = None) -> bool:
        backend, key = self._call.backend, (window.id, window.title)
        if not self.blocks_some or window.kind is WindowKind.POPUP:
            return False
        if window.is_tab:  # the engine leaves its blocked frames out
            pages = [node for node in tree.children if node.role is Role.DOCUMENT] if tree else []
            urls = [await backend.accessibility.pages.address(node) or "" for node in pages]
            return any(map(self.blocks, urls or [self._call.desktop.tabs.address(window)]))
        if tree is None and key not in self._pages:
            # Any app may hold a page, which only its tree tells. One that hangs may be seen, but no browser.
            is_browser = (await backend.apps.traits(window)).web
            with contextlib.suppress(NoTree, *() if is_browser else (DeskhandError,)):
                tree = await backend.accessibility.trees.read(window, (), Reach())
        if tree:
            pages = [node for node in tree.walk() if node.role is Role.DOCUMENT and State.OFFSCREEN not in node.states]
            self._pages[key] = any(
                [self.blocks(await backend.accessibility.pages.address(node) or "") for node in pages]
            )
        return self._pages.setdefault(key, False)

    async def confirm(self, kind: Sensitive, detail: str, *, file: Path | None = None) -> None:
        # A command that runs in the client has no session.
        caller, session = self._caller, self._call.own_session
        grants = session.state(Grants) if session else Grants()
        # A yes to one hidden file says nothing of the others.
        grant = f"{kind}: {file}" if kind is Sensitive.HIDDEN_FILE else kind
        self.file = file or self.file
        if self._call.tracer and kind is Sensitive.PASSWORD_FIELD:
            self._call.tracer.password()
        for argv in dict.fromkeys(policy.confirm_cmd for _, policy in self._rules.layers if policy.confirm_cmd):
            request = {"version": 1, "kind": kind.name.lower(), "command": self._command.name, "detail": detail}
            about = {"file": str(file) if file else None, "caller": dataclasses.asdict(caller)}
            place = {"app": self.app, "desktop": self._host_guard.private, "session": session and session.name}
            with self._waiting_for("the policy's confirm_cmd"):
                await confirm_cmd.require_yes(argv, request | place | about)
        if self._rules.own.confirm_cmd or grant in grants.actions:
            return
        if not self._host_guard.asks(self._rules):
            self._decide_unasked(kind, file)
            return
        with self._waiting_for(f"the person's answer whether you may {kind}"):
            answer = await self._answer(questions.about_action(caller, kind, detail, file), kind)
        if answer == questions.DENY:
            raise DeskhandError(Code.CONFIRM_DENIED, f"the person did not let you {kind}", GIVE_UP)
        if answer == questions.FOR_SESSION:
            grants.actions.add(grant)
        if self._acts:
            await self.wait_until_clear()

    def would_ask(self, kind: Sensitive) -> bool:
        by_command = any(policy.confirm_cmd for _, policy in self._rules.layers)
        is_granted = kind in self._call.session.state(Grants).actions
        return by_command or (self._host_guard.asks(self._rules) and not is_granted)

    def _decide_unasked(self, kind: Sensitive, file: Path | None) -> None:
        why, origin = "no prompts are shown here, and the policy has no confirm_cmd", self._call.own_origin
        if kind is Sensitive.SAFETY_CHECK:
            # The vendor is told that a person agreed, so silence cannot stand for a yes.
            raise could_not_ask(why, "Ask the person. If they agree, send the call without its safety check.")
        if kind is Sensitive.WHOLE_SCREEN:
            raise denied(
                "the screen shows something that you may not see, and this desktop does not say where, so it cannot be"
                f" painted over. The person cannot be asked: {why}",
                "Take a picture of one window: screenshot --app APP",
            )
        if kind is Sensitive.HIDDEN_FILE and not (file and origin and origin.opens(file)):
            raise denied(
                f"{quote(shorten(str(file), 200))} is among the person's hidden files, and they cannot be asked: {why}",
                f"{GIVE_UP} They can open its folder with --files DIR, on mcp, serve or run.",
            )

    async def _answer(self, question: questions.Question, kind: Sensitive) -> str:
        assert self._host_guard.ui
        try:
            with contextlib.suppress(TimeoutError):
                if answer := await asyncio.wait_for(self._host_guard.ui.ask(question), ANSWER_SECONDS):
                    return answer
        except CouldNotAsk as why:
            raise could_not_ask(why, how_to_approve()) from None
        message = f"the person has not answered whether you may {kind}"
        raise DeskhandError(Code.CONFIRM_REQUIRED, message, "Try again when they are there.")

    def show_cursor(self, window: Window, point: Point | None) -> None:
        call, tray = self._call, self._host_guard.tray
        if tray and call.backend.pixels.hides_cursor and not call.options.no_overlay:
            cursor.show(call, tray, self._caller.name, window, point)

    def mask_ocr(self, recognized: str) -> str:
        return self._host_guard.vault.mask_ocr(recognized)

    async def secret(self, name: str, window: Window, field: Node) -> str:
        if State.PASSWORD not in field.states or State.REVEALED in field.states:
            raise denied(f"{describe(field)} is not a password field", "A secret goes nowhere else.")
        return await self.secret_for(name, window, await self._call.backend.accessibility.pages.address(field))

    async def secret_for(self, name: str, subject: Window | InstalledApp, url: str | None) -> str:
        with self._waiting_for("the keyring"):
            secret = await self._host_guard.vault.fetch(name)
        app = await self._app(subject)
        origin = url if url is None else origin_of(url) or "a page with no origin"
        if not app.among([secret.app]) or origin != secret.origin:
            wanted, found = (
                bare(who) + (f" at {bare(where)}" if where else "")
                for who, where in ((secret.app, secret.origin), (app.name, origin))
            )
            raise denied(f"the secret {name} is for {wanted}, and this is {found}", GIVE_UP)
        return secret.value

    async def _prompt_open(self) -> bool:
        windows = await self._call.backend.windows.windows()
        # Wayland has no kind for a dialog without a parent.
        return any(
            is_own(each) and (each.kind is not WindowKind.NORMAL or each.title == questions.TITLE) for each in windows
        )

    async def wait_until_clear(self) -> None:
        host_guard = self._host_guard
        if not host_guard.input_error() and (host_guard.queue.locked() or await self._prompt_open()):
            with self._waiting_for("a deskhand prompt to close", _PROMPT_SECONDS):
                async with host_guard.queue:
                    async for _ in retry("the prompt", interval=POLL):
                        if host_guard.input_error() or not await self._prompt_open():
                            break
                    else:
                        raise _self_target(
                            "a deskhand prompt or menu is open, and no input is sent until the person closes it"
                        )
        if input_error := host_guard.input_error():
            raise input_error

    async def _stop_key(self) -> tuple[str, float] | None:
        stop_key = self._host_guard.stop_key
        return await stop_key.check(self._call.backend.input, self._rules.stop_keys) if stop_key else None

    async def wait_for_stop_key(self) -> None:
        """A short call would be over before a hold could be told from a tap, so it waits to see which it is."""
        if await self._stop_key():
            with self._waiting_for("the person to release the stop key"):
                async for _ in retry("the key", interval=POLL):
                    if not await self._stop_key():
                        break

    def stoppable(self) -> contextlib.AbstractAsyncContextManager[None]:
        async def reason() -> DeskhandError | None:
            held = await self._stop_key()
            if held and held[1] >= HOLD_SECONDS:
                return self._stop(held[0])
            if self._acts and (input_error := self._host_guard.input_error()):
                return input_error
            if self._host_guard.stopping and self._call.deadline.is_paused:
                return _stopped("deskhand was stopped while this call waited for the person")
            return None

        return until_stopped(reason, POLL)

    def _stop(self, deed: str) -> DeskhandError | None:
        error = _stopped(f"the person {deed} to stop you, which has paused all input")
        if not self._command.is_script or not self._call.session.script_ending:
            return error
        self._call.session.stop_script(error)  # it then ends by itself, and tells which steps had run
        return None


def _is_prompt(window: Window) -> bool:
    return is_own(window) and window.title == questions.TITLE


def _stopped(message: str) -> DeskhandError:
    return DeskhandError(Code.PAUSED, message, "Wait for the person before you go on.")


def _self_target(message: str) -> DeskhandError:
    return DeskhandError(Code.SELF_TARGET_REFUSED, message, "Wait for the person. Reads still work.")
