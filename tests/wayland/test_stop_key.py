"""The stop key, as GNOME lets it be heard. KDE has a shortcut, with tests of its own."""

import pytest

from tests.support.desk import until

IN_FRONT = ("--tier", "foreground", "--timeout", 30_000)


@pytest.fixture
def pausing(desk):
    yield desk
    (desk.folder / "deskhand/state/paused").unlink(missing_ok=True)


@pytest.mark.parametrize("focus", ["the person's window", "a text field"])
def test_held_between_calls_it_pauses(pausing, form, person, focus):
    app = form()
    if focus == "a text field":  # its keys may pass through an input method
        pausing.focus(app.pid)
        app("click", 'textfield "Name"', *IN_FRONT)
    else:
        person()
    with pausing.person_holds_escape():
        assert until((pausing.folder / "deskhand/state/paused").exists, 30)
    app.fails("PAUSED", "check", "checkbox")
    assert not app.all("paid")


def test_a_tap_reaches_the_persons_app_and_the_agents_own_hold_is_not_theirs(pausing, form, person):
    app = form()
    at_work = person()
    with pausing.person_holds_escape():
        pass
    assert until(lambda: at_work.log.all("key"))
    app("hold-key", "Escape", "--ms", 1500, *IN_FRONT)
    app("check", "checkbox")
    assert app.got("paid")
