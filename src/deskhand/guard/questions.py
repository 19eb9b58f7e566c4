"""What the person is asked, word for word."""

import sys
from collections.abc import Sequence
from pathlib import Path

import pydantic

from deskhand import backends
from deskhand.engine.guard import Sensitive
from deskhand.guard.apps import App
from deskhand.guard.decisions import KnownCaller
from deskhand.guard.identity import Caller
from deskhand.guard.named_files import Named, from_home
from deskhand.guard.policy import Approval
from deskhand.model.text import printable, shorten

ALLOW, DONT_ALLOW = "Allow", "Don't Allow"
ONCE, FOR_SESSION, ALWAYS, DENY = "Allow Once", "Allow for This Session", "Always Allow", "Deny"
TITLE = "deskhand asks"
EXPIRY_SECONDS = 120
LONGEST_DETAIL = 5000
# Linux programs carry no signature, so there the lack of one says nothing about a program.
UNSIGNED = "" if sys.platform == "linux" else "not signed"

_TERMINAL = "a terminal"
# These are no terminal windows, but they too start whatever is typed in them.
_LIKE_TERMINALS = ("tmux", "screen", "zellij", "sshd", "sshd-session", "login", "sh", "dash", "bash", "zsh", "fish")
_RUNS_COMMANDS = "run any command as you: read, change or delete all your files, and lift deskhand's limits"
# What an agent could do with each kind of blocked app.
_POWERS = {
    _TERMINAL: _RUNS_COMMANDS,
    "a run dialog": _RUNS_COMMANDS,
    "a password manager": "read, change and delete your passwords",
    "an authentication dialog": "answer requests for your password and for an administrator's rights",
    "a screen-sharing dialog": "show your screen to others",
    "the system's settings": "change accounts, networks and privacy settings",
}
Facts = tuple[tuple[str, str], ...]


class Question(pydantic.BaseModel, frozen=True):
    """Equal questions share one prompt."""

    headline: str
    detail: str
    facts: Facts
    # The first is the refusal.
    choices: tuple[str, ...]
    # Where a yes gives more than the headline suggests.
    warning: str = ""
    # For the log, which gets no `detail`: that may quote a script.
    changes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    # The prompt goes by itself once this caller is no longer waiting.
    about_caller: str | None = None
    seconds: float = EXPIRY_SECONDS


def one_line(text: str, length: int = 60) -> str:
    """A name from outside, unable to add a line or to turn the text around it."""
    return shorten(printable(" ".join(text.split())), length)


def facts_of(caller: Caller | KnownCaller) -> Facts:
    facts = {"Program": caller.path or "unknown", "Script": caller.script, "Signer": caller.signer or UNSIGNED}
    return tuple((label, one_line(text, 400)) for label, text in facts.items() if text)


def _file_facts(files: Sequence[str]) -> Facts:
    return tuple(("File", one_line(from_home(file), 500)) for file in files)


def _terminal_warning(caller: Caller | KnownCaller) -> str:
    program = App.of(caller.name, [caller.path])
    if program.blocked != _TERMINAL and not program.among(_LIKE_TERMINALS):
        return ""
    return (
        f"{one_line(caller.name)} is a terminal. Allowing it lets in every command and shell script that runs in it, "
        "now and later. An agent that is a program of its own is still asked about separately."
    )


def about_caller(caller: Caller) -> Question:
    return Question(
        headline=f"Let {one_line(caller.name)} use your desktop?",
        detail="It could see which apps are open, and read and control those that you allow.",
        warning=_terminal_warning(caller),
        facts=facts_of(caller),
        choices=(DONT_ALLOW, ALLOW),
        about_caller=caller.id,
    )


def about_app(caller: Caller, app: str, opens: Named) -> Question:
    """It gives no window's title: an agent can read a prompt, and may not yet see this app's titles."""
    names = [one_line(name) for name in (*(Path(file).name or file for file in opens.files), *opens.sites)]
    wish = f"It wants to open {', '.join(names)}. " if names else ""
    scope = f"It could read and control all of {one_line(app)}'s windows, yours too."
    if app.lower() == "deskhand":
        scope = "It could read the panel, with your agents and lists, and see any private desktop that you view."
    return Question(
        headline=f"Let {one_line(caller.name)} use {one_line(app)}?",
        detail=f"{wish}{scope} Always Allow holds for every agent that you let in.",
        facts=(*_file_facts(opens.files), *facts_of(caller)),
        files=opens.files,
        choices=(DENY, ALWAYS, FOR_SESSION),
    )


def about_action(caller: Caller, what: str, detail: str, file: Path | None = None) -> Question:
    files = (str(file),) if file else ()
    scope = f" {FOR_SESSION} lets it overwrite other files too." * (what == Sensitive.OVERWRITE_FILE)
    if file:
        what = what.replace("a hidden file", "the hidden file {}").replace("a file", "{}")
        what = what.replace("{}", one_line(file.name))
    return Question(
        headline=f"Let {one_line(caller.name)} {one_line(what, 120)}?",
        detail=one_line(detail, LONGEST_DETAIL) + scope,
        facts=(*_file_facts(files), *facts_of(caller)),
        files=files,
        choices=(DENY, FOR_SESSION, ONCE),
    )


def about_loosening(source: Caller | str, loosens: Sequence[str], subject: KnownCaller | None = None) -> Question:
    """A `source` that is no caller is the start of a sentence that says where the change comes from."""
    caller = source if isinstance(source, Caller) else None
    who = f"{one_line(caller.name)} asks to" if caller else source
    others = [(f"Agent's {label.lower()}", text) for label, text in facts_of(subject)] if subject else []
    changes = tuple(one_line(each, 400) for each in loosens)
    lets_in = subject and any(each.endswith("use the desktop") for each in loosens)
    return Question(
        headline="Loosen deskhand's limits?",
        detail="\n".join([f"{who}:", *(f"  • {each}" for each in changes)]),
        warning=_terminal_warning(subject) if subject and lets_in else _consequences(loosens),
        changes=changes,
        facts=(*others, *(facts_of(caller) if caller else ())),
        choices=(DONT_ALLOW, ALLOW),
    )


def _consequences(loosens: Sequence[str]) -> str:
    """One sentence or two for each kind of blocked app that would be allowed, and for an end to all prompts."""
    blocked: dict[str, str] = {}
    if allowed := [each.removeprefix("allow ") for each in loosens if each.startswith("allow ")]:
        # Windows lists its apps only to a thread that is set up for COM, which the prompts' is not.
        entries = [] if sys.platform == "win32" else backends.installed_apps()
        installed = [App.of(app.name, (app.id, *app.aliases, *app.command[:1])) for app in entries]
        for name in allowed:
            same = [App.of(name), *(app for app in installed if app.among([name]))]
            if kind := next((app.blocked for app in same if app.blocked), None):
                blocked.setdefault(kind, name)
    lines = [
        f"{one_line(name)} is {kind}. With it, every agent that you let in could "
        f"{_POWERS.get(kind, 'change how your system works')}, with no further prompt."
        for kind, name in blocked.items()
    ]
    if f"set approval to {Approval.ALLOW_ALL}" in loosens:
        lines.append("With allow-all, any program could use your apps, and you would be asked nothing.")
    return "\n".join(lines)
