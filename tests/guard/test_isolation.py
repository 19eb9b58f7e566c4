"""What `isolation` and marks on the screen tell of the person's desktop."""

import pytest


def states(report):
    return {part: facts["state"] for part, facts in report["parts"].items()}


def test_a_private_desktop_keeps_all_but_ordinary_files_apart(desk):
    report = desk("isolation")
    assert {part for part, state in states(report).items() if state != "separate"} == {"files"}
    assert report["desktop"] == desk.name


@pytest.mark.slow
def test_on_the_persons_desktop_only_allowed_apps_are_described_or_marked(screen):
    screen.set_policy('approval = "allow-all"')
    allowed, _ = screen.form(), screen.form("qt6", "Other")
    screen("window", "move", 0, 0, "--window", allowed.window)
    screen.set_policy('approval = "allow-all"\ndeny = ["form_qt6.py"]')
    report = screen("isolation")
    assert (report["desktop"], report["private_desktops"]) == (None, True)
    assert "separate" not in states(report).values()
    assert [(app["toolkit"], app["background"]) for app in report["apps"]] == [
        ("GTK 3", ["keys", "click", "wheel", "drag"])
    ]
    marks = screen("screenshot", "--screen", "--marks")["marks"]
    assert {screen("snapshot", mark["ref"])["window"] for mark in marks} == {allowed.window}
