"""Findings in words for whoever reads them.

The back ends and the guard write for an agent, and so speak of "the person". At a command line, that is the reader.
"""

import re

from deskhand.backends.protocols import Finding
from deskhand.engine.call import Call

# In order: advice that only an agent can follow, then advice that it would pass on, then mentions.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"Tell the person what you needed\. ?|Do not (try again|look for another way in)\. ?", ""),
        (r"Wait for the person( to come back|, then take a snapshot)?\.", "Run this again."),
        (
            r"A prompt is on their screen\. Try again once they have answered it, or have run",
            "Answer the prompt on your screen and run this again, or run",
        ),
        (r"Only the person can change it", "To change that, run"),
        (r"(Ask the person to|Have the person) (\w)", lambda found: found[2].upper()),
        (r"(ask the person to|have the person) ", ""),
        (r"\bthe person's\b", "your"),
        (r"\bthe person has\b", "you have"),
        (r"\bthe person shares\b", "you share"),
        (r"\bthe person is\b", "you are"),
        (r"\bthe person\b", "you"),
        (r"\btheir (desktop|answer|screen)\b", r"your \1"),
        (r"\basks them\b", "asks you"),
    )
]


def addressed(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def for_reader(call: Call, findings: list[Finding]) -> list[Finding]:
    """A command that runs in the host came through MCP, a script or the like, where an agent reads it."""
    if call.host:
        return findings
    return [each._replace(detail=addressed(each.detail), fix=addressed(each.fix)) for each in findings]
