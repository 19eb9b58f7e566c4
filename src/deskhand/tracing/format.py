"""A trace's file: JSON lines that are only ever added to, so that whatever a crash leaves can be read."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from deskhand.model import Code, DeskhandError, invalid, too_much
from deskhand.model.text import count, quote

FORMAT, VERSION = "deskhand-trace", 1
MEGABYTE = 1_000_000
LARGEST_MB = 200
MOST_STEPS = 20_000
_LONGEST_HEAD = 10_000
Milliseconds = Annotated[int, pydantic.Field(ge=0, lt=1 << 48)]
Box = tuple[int, int, int, int]


class Header(pydantic.BaseModel):
    format: str = FORMAT
    version: int = VERSION
    started: pydantic.AwareDatetime
    deskhand: str
    caller: str
    # None for the person's own.
    desktop: str | None = None


class StepWindow(pydantic.BaseModel):
    """The window that a step was in."""

    id: str
    title: str
    app: str
    pid: int
    size: tuple[int, int]
    dialog: bool = False
    modal: bool = False
    # Whether its app had no other window.
    alone: bool = True


class Tab(pydantic.BaseModel):
    """The browser's tab that a step was in, with the address that it had before."""

    id: str
    url: str | None = None


class StepError(pydantic.BaseModel):
    code: str
    message: str = ""


class Step(pydantic.BaseModel):
    """A call. Times count from the start of the trace."""

    number: int
    at: Milliseconds
    ms: Milliseconds
    command: str
    # The number of the script or batch that it is a step of.
    within: int | None = None
    # With the shared options. Each ref is given as a selector, and each point as a pixel of a default screenshot.
    arguments: dict[str, Any] = {}
    # For a selector in `arguments`, one that names the same element by its id.
    by_identifier: dict[str, str] = {}
    # The arguments that were left out, as they may hold a password.
    withheld: list[str] = []
    # Whether a target could be given neither as a selector nor as a point of its window.
    unplaced: bool = False
    # Whether a target is a point, and so depends on the window's size.
    by_point: bool = False
    # The caller's working folder, where the command takes a path.
    folder: str | None = None
    window: StepWindow | None = None
    tab: Tab | None = None
    # The id of the window that the session had used last, when the step ended.
    left_in: str | None = None
    effect: str | None = None
    route: str | None = None
    disturbed: list[str] = []
    note: str = ""
    # An action's diff, or what a read gave.
    text: str = ""
    error: StepError | None = None
    # What the call waited for, and which routes it tried. Left out if an argument is withheld.
    log: list[str] = []
    # The ids of pictures, and where the target is in the first.
    before: str | None = None
    after: str | None = None
    box: Box | None = None


class StoredPicture(pydantic.BaseModel):
    """A picture. It is stored once, ahead of the first step that has it."""

    id: str
    width: int
    height: int
    webp: str


class End(pydantic.BaseModel):
    at: Milliseconds
    why: Literal["stopped", "full"]


class Entry(pydantic.BaseModel):
    """Any line but the first. A kind that is not known here is passed over."""

    step: Step | None = None
    picture: StoredPicture | None = None
    end: End | None = None


def line(record: Header | Entry) -> bytes:
    # Not pydantic's own encoder, which refuses the lone surrogates that screen text may hold.
    fields = record.model_dump(mode="json") if isinstance(record, Header) else record.model_dump(exclude_defaults=True)
    return f"{json.dumps(fields, separators=(',', ':'))}\n".encode()


@dataclass(slots=True)
class Trace:
    head: Header
    steps: list[Step] = field(default_factory=list)
    pictures: dict[str, StoredPicture] = field(default_factory=dict)
    end: End | None = None
    # The numbers of the lines that could not be read, other than a last one that was cut short.
    damaged: list[int] = field(default_factory=list)

    def caveats(self) -> list[str]:
        found = []
        if self.damaged:
            found.append(f"{count(len(self.damaged), 'line')} could not be read, first line {self.damaged[0]}")
        if not self.end:
            found.append("this trace has no end: it is still recording, or was cut off")
        elif self.end.why == "full":
            found.append("this trace reached its limit, and later steps are not in it")
        return found


def read(path: Path) -> Trace:
    name = quote(str(path))
    if not path.is_file():
        raise DeskhandError(Code.IO_ERROR, f"there is no file {name}", "Give the path that `trace start` printed.")
    if path.stat().st_size > LARGEST_MB * MEGABYTE:
        raise too_much(f"{name} is over {LARGEST_MB} MB, as no trace is", "Check the path.")
    with path.open("rb") as file:
        trace = Trace(_head(name, file.readline(_LONGEST_HEAD)))
        for number, text in enumerate(file, 2):
            try:
                entry = Entry.model_validate(json.loads(text)) if text.strip() else Entry()
            except (ValueError, RecursionError):
                trace.damaged += [number] * text.endswith(b"\n")
                continue
            trace.steps += [entry.step] if entry.step else []
            trace.pictures |= {entry.picture.id: entry.picture} if entry.picture else {}
            trace.end = entry.end or trace.end
            if max(len(trace.steps), len(trace.damaged)) > MOST_STEPS:
                raise too_much(f"{name} has over {MOST_STEPS:,} steps", "Check the path.")
    trace.steps.sort(key=lambda step: step.number)  # a script is written when it ends, after its steps
    return trace


def heading(path: Path) -> Header:
    with path.open("rb") as file:
        return _head(quote(str(path)), file.readline(_LONGEST_HEAD))


def _head(name: str, text: bytes) -> Header:
    try:
        fields = json.loads(text.decode("utf-8-sig"))
        if isinstance(fields, dict) and fields.get("format") == FORMAT:
            if fields.get("version") != VERSION:
                raise invalid(
                    f"{name} is a trace of version {fields.get('version')!r:.20}, and this deskhand reads {VERSION}",
                    "Open it with the deskhand that wrote it, or a newer one.",
                )
            return Header.model_validate(fields)
    except (ValueError, RecursionError):
        pass
    message = f"{name} is not a trace: its first line is not a trace's heading, in UTF-8"
    raise invalid(message, "Give the file as `trace start` wrote it.")
