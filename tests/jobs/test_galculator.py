"""Whole jobs in galculator, judged by what it copies and by the settings that it saves."""

import pytest

from tests.support.desk import until
from tests.support.forms import fresh

pytestmark = pytest.mark.slow
PATIENT = ("--timeout", 60_000)


@pytest.fixture
def settings(desk):
    folder = fresh(desk, "galculator")
    desk.launch("env", f"XDG_CONFIG_HOME={folder}", "galculator")
    return folder / "galculator/galculator.conf"


def test_a_number_in_another_base(desk, settings):
    desk("menu", "Scientific Mode", *PATIENT)
    desk("wait", "--element", '"sin"', *PATIENT)
    for digit in "255":
        desk("click", f'togglebutton "{digit}"', *PATIENT)
    desk("menu", "Hexadecimal", *PATIENT)
    assert until(lambda: desk("get", "textfield #1")["value"].startswith("FF"))


def test_add_a_constant_and_keep_it(desk, settings):
    desk("menu", "Preferences", *PATIENT)
    desk("select", "tablist", "Constants", *PATIENT)
    for name, value in {"Name": "g0", "Value": "9.80665", "Description": "Gravity"}.items():
        desk("set-value", f'textfield "{name}"', value, *PATIENT)
    desk("click", 'button "Add"', *PATIENT)
    desk("click", 'button "Close"', *PATIENT)
    desk("menu", "Quit", *PATIENT)
    assert until(lambda: settings.exists() and "Gravity:g0=9.80665" in settings.read_text())
