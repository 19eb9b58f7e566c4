"""Every name and argument count that the code uses, against the metadata of the pinned wheels."""

import re

import pytest

from deskhand.backends.macos import private
from tests.macos.metadata import ROOT, WHEELS, Report, check, count_types
from tests.macos.unchecked import PRIVATE, UNCHECKED

SOURCE = ROOT / "src/deskhand"


def test_the_wheels_are_the_pinned_ones():
    pins = re.findall(r"^(pyobjc\S+)==(\S+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    assert (
        {path.stem for path in WHEELS.glob("*.dist-info")} == {f"{n.replace('-', '_')}-{v}" for n, v in pins} != set()
    )


def test_every_name_is_in_the_metadata_or_on_the_list():
    report, mistakes = Report(), {}
    for path in SOURCE.rglob("*.py"):
        if found := check(path.read_text(), report).mistakes:
            mistakes[path.name], report.mistakes = found, []
    assert mistakes == {}
    assert report.listed == UNCHECKED.keys()
    assert len(report.checked) > 300
    declared = {name: len(arguments) for name, (_, _, arguments) in private.SYMBOLS.items()}
    assert declared == {name: source.arguments for name, source in PRIVATE.items()}


@pytest.mark.parametrize(
    ("file", "right", "wrong", "told"),
    [
        ("ax.py", "AXUIElementCopyActionNames(", "AXUIElementCopyActions(", "AXUIElementCopyActions is not in"),
        ("ax.py", "list(names), 0, None)", "list(names), 0)", "takes 4 arguments, not 3"),
        ("ax.py", "AXValueGetValue(value, kind, None)", "AXValueGetValue(value, kind)", "takes 3 arguments, not 2"),
        ("roles.py", "AX.kAXPopUpButtonRole", "AX.kAXPopupButtonRole", "kAXPopupButtonRole is not in"),
        ("devices.py", "Quartz.CGEventPost(Quartz.kCGSessionEventTap, ", "Quartz.CGEventPost(", "takes 2 arguments"),
        ("screens.py", "Quartz.CGMainDisplayID", "AppKit.CGMainDisplayID", "AppKit.CGMainDisplayID is not in"),
        ("capture.py", "SCK.SCContentFilter", "SCK.SCFilter", "SCFilter is not in"),
        ("capture.py", "setShowsCursor_(False)", "setShowCursor_(False)", "setShowCursor_ is not in"),
        ("vision.py", "performRequests_error_([request], None)", "performRequests_error_([request])", "takes 2"),
    ],
)
def test_a_planted_mistake_is_caught(file, right, wrong, told):
    source = (SOURCE / "backends/macos" / file).read_text()
    (mistake,) = check(source.replace(right, wrong, 1), Report()).mistakes
    assert told in mistake


def test_a_signature_is_counted_by_its_outermost_types():
    assert count_types("i^{__AXUIElement=}^{__CFString=}qq^^{__CFArray=}") == 6
    assert count_types("v{CGRect={CGPoint=dd}{CGSize=dd}}o^@@?^?") == 5
