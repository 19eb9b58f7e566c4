"""What the person has allowed for one session only."""

import time
from dataclasses import dataclass, field


@dataclass(slots=True)
class Grants:
    # When each app was allowed.
    apps: dict[str, float] = field(default_factory=dict)
    # Kinds of sensitive action.
    actions: set[str] = field(default_factory=set)
    # The session knows of every takeover by the person up to this time.
    told_of_takeover: float = field(default_factory=time.time)
