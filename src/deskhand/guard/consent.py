"""The person's yes to a change that was asked for on the command line."""

import sys

from deskhand.guard import questions
from deskhand.guard.decisions import KnownCaller
from deskhand.guard.edits import Change
from deskhand.guard.identity import Caller
from deskhand.guard.rules import own_path
from deskhand.guard.ui_client import CouldNotAsk, persons_ui
from deskhand.model import Code, DeskhandError


def how_to_approve() -> str:
    return f"Ask the person to make prompts work (deskhand doctor), or to edit {own_path()} and then run: deskhand stop"


def could_not_ask(why: object, suggestion: str) -> DeskhandError:
    return DeskhandError(Code.CONFIRM_REQUIRED, f"could not ask the person: {why}", suggestion)


async def make(change: Change, caller: Caller, subject: KnownCaller | None = None) -> None:
    if change.loosens and not await _agrees(questions.about_loosening(caller, change.loosens, subject)):
        raise DeskhandError(Code.CONFIRM_DENIED, "the person said no, so nothing changed", "Do not ask again.")
    change.apply()


async def _agrees(question: questions.Question) -> bool:
    ui = persons_ui()
    if ui is None:
        return _agrees_in_terminal(question)
    try:
        answer = await ui.ask(question)
    except CouldNotAsk as why:
        raise could_not_ask(why, how_to_approve()) from None
    if answer is None:
        raise DeskhandError(Code.CONFIRM_REQUIRED, "the prompt expired, so nothing changed", "Wait for the person.")
    return answer == questions.ALLOW


def _agrees_in_terminal(question: questions.Question) -> bool:
    if not sys.stdin or not sys.stdin.isatty():
        raise could_not_ask("there is no display and no terminal", "Ask them to run this command in a terminal.")
    lines = filter(None, [question.detail, question.warning, f"{question.headline} [y/N] "])
    print("\n".join(lines), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
