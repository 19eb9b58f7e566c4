"""A session's trace. Every call looks here, so this loads none of the recording code."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from deskhand.tracing.recorder import Recorder


@dataclass(slots=True)
class Tracing:
    recorder: "Recorder | None" = None
