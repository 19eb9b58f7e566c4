"""What counts as an animation, which an action does not wait for."""

import time

import pytest

from deskhand.backends.x11.activity import _animations, _track
from deskhand.model import Rect
from deskhand.relay.damage import Damage

SLIDING = [("a progress bar's strip", 4, True), ("letters in a line", 16, False)]


def boxes(height):
    return [Rect(10 * step, 90, 60 + step % 2, height) for step in range(10)]


@pytest.mark.parametrize(("_", "height", "is_animation"), SLIDING)
def test_only_a_thin_strip_may_slide_on_x11(_, height, is_animation):
    *before, last = boxes(height)
    assert (_track(last) in _animations((step / 50, box) for step, box in enumerate(before))) is is_animation


@pytest.mark.parametrize(("_", "height", "is_animation"), SLIDING)
def test_only_a_thin_strip_may_slide_in_the_relay(_, height, is_animation, monkeypatch):
    damage = Damage()
    for step, box in enumerate(boxes(height)):
        with monkeypatch.context() as patch:
            patch.setattr(time, "monotonic", lambda step=step: 1 + step / 50)
            damage.add(1, [box])
    assert damage.last_change(1.17) == (0.0 if is_animation else 1 + 9 / 50)
