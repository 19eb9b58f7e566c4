"""The stop key, which here is pressed with Shift."""

import subprocess

import pytest

from tests.support.desk import until


@pytest.fixture
def paused(desk):
    mark = desk.folder / "deskhand/state/paused"
    yield mark
    mark.unlink(missing_ok=True)


def test_it_pauses_once_and_escape_alone_is_the_persons(desk, paused, form, person):
    app = form()
    at_work = person()
    desk.person_presses_escape(shift=False)
    assert until(lambda: at_work.log.all("key"))
    app("check", "checkbox")
    desk.person_presses_escape(shift=True)
    assert until(paused.exists, 30)
    app.fails("PAUSED", "uncheck", "checkbox")
    assert app.all("paid") == [True]
    paused.unlink()
    app("uncheck", "checkbox")
    assert app.got("paid", False)


@pytest.mark.slow
def test_it_ends_typing_in_the_foreground_and_goes_with_the_host(desk, paused, form, person):
    app, text = form(), "many words " * 2000
    words = desk.argv("type", 'textfield "Name"', text, "--tier", "foreground", "--timeout", 120_000)
    with subprocess.Popen(words, env=desk.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as typing:
        assert until(lambda: app.all("name"), 60)
        desk.person_presses_escape(shift=True)
        assert b"PAUSED" in typing.communicate()[0]
    assert until(paused.exists, 30)
    assert len(app.last("name")) < len(text)
    desk("stop")
    at_work = person()
    desk.person_presses_escape(shift=True)
    assert until(lambda: "\x1b" in at_work.received()), at_work.log.all("key")
