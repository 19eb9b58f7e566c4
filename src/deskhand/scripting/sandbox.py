"""Running one script in pydantic-monty.

Each script saves the session's state at its end. So an idle session costs no process, and a worker that must be killed
loses only what its own script had set.
"""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

import pydantic_monty as monty

from deskhand.engine.call import Call, Origin
from deskhand.engine.result import Result
from deskhand.model import Code, DeskhandError, invalid, timed_out, too_much
from deskhand.model.errors import copy_error
from deskhand.model.text import character, printable, shorten
from deskhand.registry.help import for_scripts
from deskhand.scripting import handles
from deskhand.scripting.advice import advice
from deskhand.scripting.handles import Handle
from deskhand.scripting.marshalling import Marshaller, described
from deskhand.scripting.state import Scripts
from deskhand.scripting.transcript import Transcript
from deskhand.scripting.worker import MOST_MEMORY, Worker

MOST_OUTPUT = 1_000_000
# For a script that was stopped in a step to run its `finally` blocks, and have its names saved.
_UNWIND_SECONDS = 1.0
_NOTHING = object()
_DESKTOP = Handle("Desktop")
Paused = monty.AsyncFunctionSnapshot | monty.AsyncNameLookupSnapshot | monty.AsyncFutureSnapshot
Resumption = Callable[[], Awaitable[monty.AsyncSnapshot]]
T = TypeVar("T")


class _Stopped(Exception):
    def __init__(self, why: DeskhandError) -> None:
        self.why = why


# The sandbox takes a function by its name alone, and `_Run._function` answers to that.
def sleep() -> None: ...


def help() -> None: ...


async def run_script(call: Call, origin: Origin, code: str) -> Result:
    scripts = call.session.state(Scripts)
    async with scripts.lock:
        transcript = Transcript(call, origin)
        call.session.script_ending = asyncio.get_running_loop().create_future()
        # Held back, or the first step's reply would take it, which the caller never sees.
        notice, call.session.notice = call.session.notice, None
        try:
            value = await _Run(call, transcript, code, call.session.script_ending).run()
        except DeskhandError as error:
            if notice:
                error.message, notice = f"{error.message}\nnote: {notice}, as are its scripts' names", None
            raise transcript.failure(error, await transcript.changes(has_failed=True)) from None
        else:
            return transcript.result(value, await transcript.changes())
        finally:
            call.session.script_ending, call.session.notice = None, notice
            transcript.forget_unseen()


class _Run:
    def __init__(self, call: Call, transcript: Transcript, code: str, ending: asyncio.Future[DeskhandError]) -> None:
        self._call = call
        self._scripts = call.session.state(Scripts)
        self._transcript = transcript
        self._code = code if code.strip() else "pass"  # the sandbox would not count an empty one among its inputs
        self._ending = ending
        self._marshaller = Marshaller(self._scripts.handles)
        self._filename = f"<python-input-{self._scripts.count + 1}>"
        # The sandbox has no exception classes of ours, so a step's error is recognized by its text.
        self._raised: dict[str, DeskhandError] = {}
        # What the last step returned and showed, which is not shown a second time.
        self._shown: Any = _NOTHING

    async def run(self) -> Any:
        """The value of the last expression."""
        desktop = self._marshaller.to_sandbox(_DESKTOP)
        built_in = {"desktop": desktop, "sleep": sleep, "help": help}
        script = monty.ExternalModule(built_in)
        package = monty.ExternalModule({"script": script, "DeskhandError": RuntimeError})
        self._scripts.worker = self._scripts.worker or Worker()
        state = self._scripts.state
        async with self._scripts.worker.session(state, {"deskhand": package}, self._call.deadline.seconds) as worker:
            try:
                if not state:  # on their own, since a script that cannot be parsed binds nothing
                    inputs = built_in | {"DeskhandError": RuntimeError}
                    await self._unless_stopped(worker.feed_start("pass", inputs=inputs))
                value = await self._drive(worker.feed_start(self._code, print_callback=self._printed))
            except _Stopped as stopped:
                raise _rolled_back(stopped.why, self._transcript.line) from None
            except monty.MontyError as fault:
                raise await self._explain(fault) from None
            await self._save()
        if self._ending.done():
            raise self._ending.result()
        value = self._marshaller.from_sandbox(value)
        repeated = type(value) is type(self._shown) and value == self._shown
        if value is not None and not repeated and not (isinstance(value, Handle) and value.kind == "App"):
            self._transcript.show(repr(described(value)))
        return described(value)

    async def _save(self) -> None:
        assert self._scripts.worker
        try:
            self._scripts.state = await self._scripts.worker.save()
        except monty.MontyError:
            raise _rolled_back(_too_much_memory(), None) from None
        self._scripts.count += 1

    def _printed(self, _: str, text: str) -> None:
        if self._transcript.size > MOST_OUTPUT:
            self._ending.get_loop().call_soon_threadsafe(self._check_output)
        elif not (isinstance(self._shown, str) and "\n" in self._shown and text == f"{self._shown}\n"):
            self._transcript.write(text)

    def _check_output(self) -> None:
        if self._transcript.size > MOST_OUTPUT:
            message = f"the script's output passed {MOST_OUTPUT:,} characters"
            self._call.session.stop_script(too_much(message, "Print less, and read with emit=False."))

    async def _unless_stopped(self, work: Awaitable[T]) -> T:
        task = asyncio.ensure_future(work)
        try:
            # In a loop, because time spent waiting for the person moves the deadline.
            while not task.done() and not self._ending.done():
                waited: list[asyncio.Future[Any]] = [task, self._ending]
                await asyncio.wait(waited, timeout=self._call.deadline.left, return_when=asyncio.FIRST_COMPLETED)
                if not self._call.deadline.left:
                    message = f"the script was stopped after {self._call.deadline.elapsed_ms} ms"
                    self._call.session.stop_script(timed_out(message, "Do less in one call, or raise its timeout."))
            if task.done():
                return task.result()
            raise _Stopped(self._ending.result())
        finally:
            if task.cancel():
                await asyncio.wait([task])  # a step puts the person's things back as it ends

    async def _drive(self, start: Awaitable[monty.AsyncSnapshot]) -> Any:
        at = await self._unless_stopped(start)
        while not isinstance(at, monty.MontyComplete):
            own = at.position.filename == self._filename
            self._transcript.line = self._code.encode()[: at.position.start].count(b"\n") + 1 if own else None
            try:
                resume = await self._unless_stopped(self._answer(at))
            except _Stopped as stopped:
                return await self._unwind(at, stopped)
            self._check_output()
            at = await self._unless_stopped(resume())
        return at.output

    async def _unwind(self, at: monty.AsyncSnapshot, stopped: _Stopped) -> Any:
        """End a script that is waiting in a step, by an exception there, so that its names can be kept."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_UNWIND_SECONDS):
                while isinstance(at, monty.AsyncFunctionSnapshot):
                    at = await at.resume({"exc_type": "KeyboardInterrupt"})
        if not isinstance(at, monty.MontyComplete):
            raise stopped

    async def _answer(self, at: Paused) -> Resumption:
        """Do what the script is waiting for."""
        if isinstance(at, monty.AsyncNameLookupSnapshot):
            return await self._look_up(at)
        if isinstance(at, monty.AsyncFutureSnapshot) or at.function_name == "import":
            return at.resume_auto
        if at.is_os_function and at.function_name != "time.sleep":
            return at.resume_not_handled
        outcome: monty.ExternalResult
        try:
            outcome = {"return_value": self._marshaller.to_sandbox(await self._function(at))}
        except NameError as error:
            outcome = {"exception": error}
        except DeskhandError as error:
            self._raised = {str(error): error}
            outcome = {"exc_type": "RuntimeError", "message": str(error)}
        return partial(at.resume, outcome)

    async def _look_up(self, at: monty.AsyncNameLookupSnapshot) -> Resumption:
        if at.object_id is None:
            return at.resume
        handle = self._marshaller.handle(at.object_id) or _DESKTOP
        try:
            if handle.kind == "App" and at.variable_name == "view":
                return partial(at.resume, value=await handles.view(self._transcript, handle))
            raise handles.no_such(handle, at.variable_name)
        except DeskhandError as error:  # the sandbox can only be told that the attribute is missing
            self._raised = {f"'{handle.kind}' object has no attribute '{at.variable_name}'": error}
            return at.resume

    async def _function(self, at: monty.AsyncFunctionSnapshot) -> Any:
        name, self._shown = str(at.function_name).removeprefix("deskhand.script."), _NOTHING
        words, named = self._marshaller.from_sandbox((at.args, at.kwargs))
        if at.object_id:
            handle = self._marshaller.handle(at.object_id) or _DESKTOP
            value = await handles.invoke(self._transcript, handle, name, words, named)
            if named.get("emit", True) and not isinstance(value, Handle):
                self._shown = value
            return value
        given = [*words, *named.values()]
        if name == "help":
            return self._transcript.show(for_scripts(given[0] if given and isinstance(given[0], str) else ""))
        if name not in ("sleep", "time.sleep"):
            raise NameError(f"name {name!r} is not defined")
        if len(given) != 1 or not isinstance(given[0], int | float) or not 0 <= given[0] < 1e9:
            raise invalid("sleep takes one number", "Give milliseconds, as in sleep(500).")
        return await asyncio.sleep(given[0] if name == "time.sleep" else given[0] / 1000)

    async def _explain(self, fault: monty.MontyError) -> DeskhandError:
        frames = fault.traceback() if isinstance(fault, monty.MontyRuntimeError | monty.MontySyntaxError) else []
        inner = next((each for each in reversed(frames) if each.filename == frames[0].filename), None)
        line, cause = inner and inner.line, fault.exception()
        if isinstance(cause, MemoryError) or isinstance(fault, monty.MontyCrashedError):
            return _rolled_back(_too_much_memory() if isinstance(cause, MemoryError) else _crashed(fault), line)
        await self._save()
        error = self._ending.result() if self._ending.done() else self._raised.get(str(cause))
        if not error:
            text = f"{type(cause).__name__}: {shorten(str(cause), 2000)}"
            if stray := re.fullmatch(r"(SyntaxError: Got unexpected token )(.)", text):
                text = stray[1] + character(stray[2])
            error = DeskhandError(Code.SCRIPT_ERROR, text, advice(text))
        source = f"{printable(shorten(inner.source_line.strip(), 120))}\n" if inner and inner.source_line else ""
        message = (f"line {line}: {source}" if line else "") + error.message
        return copy_error(error, message=message)


def _too_much_memory() -> DeskhandError:
    return too_much(f"the script needs more than {MOST_MEMORY >> 20} MB", "Keep less, or start afresh: reset")


def _crashed(fault: Exception) -> DeskhandError:
    return DeskhandError(Code.SCRIPT_ERROR, f"the sandbox ended: {fault}", "Write the script another way.")


def _rolled_back(error: DeskhandError, line: int | None) -> DeskhandError:
    where = f", at or after line {line}" if line else ""
    return DeskhandError(error.code, f"{error.message}{where}. Names are as they were before it", error.suggestion)
