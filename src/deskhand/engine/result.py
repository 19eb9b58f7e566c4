"""A command's answer."""

from dataclasses import dataclass, field
from typing import Any

from deskhand.model import DeskhandError


@dataclass(slots=True)
class Picture:
    content: bytes
    media_type: str


@dataclass(slots=True)
class Result:
    """A command's answer, as fields and as text."""

    data: dict[str, Any]
    text: str
    pictures: list[Picture] = field(default_factory=list)
    # Set if a part failed, such as a step of a batch. The call then counts as failed, and still gives all of the above.
    failure: DeskhandError | None = None


class Exit(Result):
    """The end of a command that wrote its own output. Nothing more is printed."""

    def __init__(self, status: int = 0) -> None:
        super().__init__({}, "")
        self.status = status
