"""What the relay takes for an animation."""

from deskhand.relay import damage

SPINNER, LABEL = (10, 10, 20, 20), (100, 10, 80, 20)


def test_an_animation_from_before_the_input_is_told_from_its_answer(monkeypatch):
    drawn = damage.Damage()

    def draw(when, box):
        monkeypatch.setattr(damage.time, "monotonic", lambda: when)
        drawn.add(1, [box])

    for frame in range(10):
        draw(100 + frame / 50, SPINNER)
    draw(101.0, LABEL)
    draw(101.1, SPINNER)
    assert (drawn.last_change(100.5), drawn.last_frame(100.5)) == (101.0, 101.1)
    # One that the input may have begun is a change.
    assert (drawn.last_change(99.0), drawn.last_frame(99.0)) == (101.1, 0.0)
