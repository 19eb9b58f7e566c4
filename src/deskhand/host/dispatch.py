"""The one way to a command. Every front's every call passes through `dispatch`."""

import contextlib
import functools
import logging
import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from deskhand.engine.call import Call, Host
from deskhand.engine.desktop import Desktop
from deskhand.engine.documents.record import with_documents
from deskhand.engine.observe.late import with_late_changes
from deskhand.engine.observe.spare import SpareTree
from deskhand.engine.options import Options
from deskhand.engine.result import Result
from deskhand.engine.session import Session
from deskhand.guard.host_guard import HostGuard
from deskhand.guard.identity import Caller
from deskhand.guard.middleware import MIDDLEWARE, Middleware
from deskhand.host.callers import agent_of, caller_of
from deskhand.host.garbage import Collector
from deskhand.model import Code, DeskhandError, invalid
from deskhand.model.errors import copy_error
from deskhand.model.selector import names_identifier
from deskhand.registry import Command, Kind, Place
from deskhand.registry.replies import with_log
from deskhand.tracing.recordings import Recordings
from deskhand.tracing.state import Tracing
from deskhand.waiting import Deadline

_RETRY = re.compile(r"\bagain\b|--timeout")


@dataclass(frozen=True, slots=True)
class Request:
    command: Command
    arguments: dict[str, Any]
    options: Options
    folder: Path


@dataclass(frozen=True, slots=True)
class HostContext:
    """What a host gives a call. None for a command that runs in the client."""

    host: Host
    session: Callable[[str | None], Session]
    desktop: Callable[[], Awaitable[Desktop]]
    host_guard: HostGuard
    caller: Caller
    recordings: Recordings = field(default_factory=Recordings)
    collector: Collector = field(default_factory=Collector)


async def dispatch(request: Request, context: HostContext | None) -> Result | DeskhandError:
    command, options = request.command, request.options
    if options.policy is not None:  # in full, as the steps of a script may start from another folder
        options = replace(options, policy=str(request.folder / os.path.expanduser(options.policy)))
    timeout_ms = command.timeout if options.timeout is None else options.timeout
    call = Call(options, request.folder, Deadline(timeout_ms / 1000, is_strict=bool(options.timeout)))
    call.only_reads = command.kind is Kind.READ
    call.needs_identifiers = names_identifier([*request.arguments.values(), options.expect])
    caller = context.caller if context else caller_of(agent_of(os.getpid()))
    middleware = Middleware(call, command, request.arguments, caller, context.host_guard if context else None)
    token = MIDDLEWARE.set(middleware)
    answer: Result | DeskhandError | None = None
    try:
        with call.deadline, context.collector.put_off() if context else contextlib.nullcontext():
            answer = await _run(request, context, middleware)
    except Exception as error:
        answer = as_deskhand_error(error)
        if command.kind is Kind.INPUT:
            answer = _with_delivery(answer, call)
    finally:
        MIDDLEWARE.reset(token)
        if command.audited:
            middleware.audit(answer)
    return middleware.mask(_add_log(answer, call))


def _with_delivery(error: DeskhandError, call: Call) -> DeskhandError:
    """An error that comes after the input has gone out must never invite a retry."""
    if not call.sent.delivered:
        return copy_error(error, delivered=bool(error.delivered))
    advice = "Take a snapshot to see where things stand." if _RETRY.search(error.suggestion) else error.suggestion
    return copy_error(
        error, delivered=True, suggestion=f"Input was delivered, so do not just repeat the call. {advice}"
    )


def _add_log(answer: Result | DeskhandError, call: Call) -> Result | DeskhandError:
    log = call.deadline.log
    if isinstance(answer, DeskhandError):
        return copy_error(answer, log=log + answer.log)  # a script's error has its failed step's log already
    if call.options.verbose:
        answer.data.setdefault("log", log)  # `status` has a field of that name
        answer.text = with_log(answer.text, log)
    return answer


async def _run(request: Request, context: HostContext | None, middleware: Middleware) -> Result:
    command, call = request.command, middleware.call
    work: Callable[[], Awaitable[Result]] = functools.partial(command.function, call, **request.arguments)
    if context:
        call.host, call.own_session = context.host, context.session(request.options.session)
    if not context or command.place is not Place.DESKTOP:
        return await work()
    if command.has_steps and request.options.expect:
        raise invalid(f"{command.name} takes no --expect", "Give `expect` to the step that it is about.")
    if not call.deadline.is_nested and not any(map(request.arguments.get, command.diff_flags)):
        in_text = command.kind is Kind.INPUT or bool(command.diff_flags)
        may_share = command.kind is Kind.READ or command.has_steps
        work = functools.partial(with_late_changes, call, work, in_text=in_text, may_share_read=may_share)
    elif command.kind is not Kind.READ or not call.deadline.is_nested:
        call.session.state(SpareTree).reset()
    acts = command.kind is Kind.INPUT and not command.has_steps
    if not command.has_steps:
        work = functools.partial(with_documents, call, work, acts=acts)
    guarded = functools.partial(middleware.run_guarded, context.desktop, work, acts=acts)
    result = await (guarded() if command.kind is Kind.ADMIN else _traced(request, context, call, guarded))
    if call.session.notice:
        result.data["notice"], call.session.notice = call.session.notice, None
    return result


async def _traced(request: Request, context: HostContext, call: Call, work: Callable[[], Awaitable[Result]]) -> Result:
    both = call.session.state(Tracing).recorder, context.recordings.recorder(call, context.caller)
    if not (recorders := [each for each in both if each and not each.ended]):
        return await work()
    from deskhand.tracing.recorder import record  # a host that traces nothing loads none of it

    return await record(recorders, call, request.command, request.arguments, work)


def as_deskhand_error(error: Exception) -> DeskhandError:
    if isinstance(error, DeskhandError):
        return error
    if isinstance(error, OSError):
        return DeskhandError(Code.IO_ERROR, str(error), "Check the path, its permissions and the free space.")
    logging.getLogger("deskhand").error("a command failed", exc_info=error)
    return DeskhandError(
        Code.INTERNAL,
        f"{type(error).__name__}: {error}",
        "This is a fault in deskhand. Take a snapshot to see what happened; `deskhand status` names the host's log.",
    )
