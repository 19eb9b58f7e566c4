"""What the person is asked, word for word."""

from collections.abc import Sequence

import pydantic

from deskhand.guard.decisions import KnownCaller
from deskhand.guard.identity import Caller
from deskhand.model.text import printable, shorten

ALLOW, DONT_ALLOW = "Allow", "Don't Allow"
ONCE, FOR_SESSION, ALWAYS, DENY = "Allow Once", "Allow for This Session", "Always Allow", "Deny"
TITLE = "deskhand asks"
EXPIRY_SECONDS = 120
LONGEST_DETAIL = 5000


class Question(pydantic.BaseModel, frozen=True):
    """Equal questions share one prompt."""

    headline: str
    detail: str
    facts: tuple[tuple[str, str], ...]
    # The first is the refusal.
    choices: tuple[str, ...]
    # The prompt goes by itself once this caller is no longer waiting.
    about_caller: str | None = None
    seconds: float = EXPIRY_SECONDS


def one_line(text: str, length: int = 60) -> str:
    """A name from outside, unable to add a line or to turn the text around it."""
    return shorten(printable(" ".join(text.split())), length)


def facts_of(caller: Caller | KnownCaller) -> tuple[tuple[str, str], ...]:
    facts = {"Program": caller.path or "unknown", "Script": caller.script, "Signer": caller.signer or "not signed"}
    return tuple((label, one_line(text, 400)) for label, text in facts.items() if text)


def about_caller(caller: Caller) -> Question:
    return Question(
        headline=f"Let {one_line(caller.name)} use your desktop?",
        detail="It could see which apps are open, and read and control those that you allow.",
        facts=facts_of(caller),
        choices=(DONT_ALLOW, ALLOW),
        about_caller=caller.id,
    )


def about_app(caller: Caller, app: str) -> Question:
    return Question(
        headline=f"Let {one_line(caller.name)} use {one_line(app)}?",
        detail="It could read and control all that app's windows. Always Allow holds for every agent that you let in.",
        facts=facts_of(caller),
        choices=(DENY, ALWAYS, FOR_SESSION),
    )


def about_action(caller: Caller, what: str, detail: str) -> Question:
    return Question(
        headline=f"Let {one_line(caller.name)} {one_line(what, 120)}?",
        detail=one_line(detail, LONGEST_DETAIL),
        facts=facts_of(caller),
        choices=(DENY, FOR_SESSION, ONCE),
    )


def about_loosening(source: Caller | str, loosens: Sequence[str], subject: KnownCaller | None = None) -> Question:
    """A `source` that is no caller is the start of a sentence that says where the change comes from."""
    caller = source if isinstance(source, Caller) else None
    who = f"{one_line(caller.name)} asks to" if caller else source
    others = [(f"Agent's {label.lower()}", text) for label, text in facts_of(subject)] if subject else []
    return Question(
        headline="Loosen deskhand's limits?",
        detail="\n".join([f"{who}:", *(f"  • {one_line(each, 400)}" for each in loosens)]),
        facts=(*others, *(facts_of(caller) if caller else ())),
        choices=(DONT_ALLOW, ALLOW),
    )
