import pytest

from deskhand.engine.act.verdict import (
    ANY_RESPONSE,
    INTENDED,
    UNCHANGED,
    UNKNOWN,
    Ending,
    Evidence,
    Expectation,
    Found,
    ReadBack,
    judge,
    wrong,
)

MUST_LIVE = Expectation(endings=frozenset())
CLOSING = Expectation(endings=frozenset({Ending.QUIT, Ending.UNKNOWN}))
FAILED = None

# What is expected, what was seen, the effect, and a part of what the caller is told.
TABLE = {
    "nothing": (ANY_RESPONSE, Evidence(), "no_change", ""),
    "a response": (ANY_RESPONSE, Evidence(response="a menu opened", content_changed=True), "confirmed", ""),
    "only a clock ticked": (ANY_RESPONSE, Evidence(content_changed=True), "unconfirmed", ""),
    "only pixels or a request": (ANY_RESPONSE, Evidence(maybe_hidden=True), "unconfirmed", ""),
    "the value is right": (MUST_LIVE, Evidence(INTENDED), "confirmed", ""),
    "the value is wrong": (MUST_LIVE, Evidence(wrong("holds x")), FAILED, "holds x"),
    "a response is no excuse": (MUST_LIVE, Evidence(wrong("holds x"), response="a menu opened"), FAILED, "holds x"),
    "wrong, but minimized": (
        MUST_LIVE,
        Evidence(wrong("holds x"), too_early="it is minimized"),
        "unconfirmed",
        "holds x",
    ),
    "the value cannot be read": (MUST_LIVE, Evidence(UNKNOWN), "unconfirmed", ""),
    "a response is no value": (MUST_LIVE, Evidence(UNKNOWN, response="a menu opened"), "unconfirmed", ""),
    "reformatted": (MUST_LIVE, Evidence(ReadBack(Found.UNKNOWN, "shows 1.50")), "unconfirmed", "shows 1.50"),
    "so already": (
        ANY_RESPONSE,
        Evidence(ReadBack(Found.UNCHANGED, "on already"), delivered=False),
        "no_change",
        "on already",
    ),
    "as before, whatever the pixels": (MUST_LIVE, Evidence(UNCHANGED, maybe_hidden=True), "no_change", ""),
    "as before, but all else is not": (MUST_LIVE, Evidence(UNCHANGED, content_changed=True), "unconfirmed", ""),
    "Quit": (ANY_RESPONSE, Evidence(response="closed", ending=Ending.QUIT), "confirmed", ""),
    "a crash is no Quit": (ANY_RESPONSE, Evidence(response="closed", ending=Ending.CRASH), "unconfirmed", "crashed"),
    "an end of unknown cause": (
        ANY_RESPONSE,
        Evidence(response="closed", ending=Ending.UNKNOWN),
        "unconfirmed",
        "ended",
    ),
    "asked to close, and ended": (CLOSING, Evidence(response="closed", ending=Ending.UNKNOWN), "confirmed", ""),
    "asked to close, and crashed": (
        CLOSING,
        Evidence(response="closed", ending=Ending.CRASH),
        "unconfirmed",
        "crashed",
    ),
    "an end while typing": (MUST_LIVE, Evidence(response="closed", ending=Ending.QUIT), "unconfirmed", "ended"),
    "a dialog closed, and the app lives": (MUST_LIVE, Evidence(response="a menu opened"), "confirmed", ""),
    "nothing yet, at the timeout": (ANY_RESPONSE, Evidence(too_early="the timeout"), "unconfirmed", ""),
    "the app hangs": (ANY_RESPONSE, Evidence(unresponsive="it hangs"), "unconfirmed", "delivered, but it hangs"),
    "read back before it hung": (ANY_RESPONSE, Evidence(INTENDED, unresponsive="it hangs"), "confirmed", "it hangs"),
}


@pytest.mark.parametrize(("expected", "seen", "effect", "told"), TABLE.values(), ids=list(TABLE))
def test_the_judge(expected, seen, effect, told):
    verdict = judge(expected, seen)
    said = verdict.reason if effect is FAILED else verdict.note
    assert verdict.effect == effect
    assert verdict.reason
    assert told in said if told else not said
