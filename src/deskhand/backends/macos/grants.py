"""What the person must allow in System Settings. Run as a module, it reports on its process and asks for one."""

import json
import sys
from collections.abc import Callable
from typing import NamedTuple

import HIServices as AX
import Quartz

from deskhand.model import Code, DeskhandError

_SETTINGS = "x-apple.systempreferences:com.apple.preference.security?Privacy_"


class Grant(NamedTuple):
    part: str
    title: str
    anchor: str
    needed_for: str
    held: Callable[[], object]
    # Shows the system's prompt, which it does once only. After that the pane is the only way.
    request: Callable[[], object]
    optional: bool = False

    @property
    def pane(self) -> str:
        return f"System Settings > Privacy & Security > {self.title}"

    @property
    def url(self) -> str:
        return _SETTINGS + self.anchor

    def missing(self) -> DeskhandError:
        return DeskhandError(
            Code.PERM_DENIED,
            f"macOS has not granted {self.title}, which {self.needed_for} need",
            f"Ask the person to run `deskhand setup`, or to turn deskhand on in {self.pane}.",
        )

    def require(self) -> None:
        if not self.held():
            raise self.missing()


ACCESSIBILITY = Grant(
    "accessibility",
    "Accessibility",
    "Accessibility",
    "trees and input",
    lambda: AX.AXIsProcessTrusted(),
    lambda: AX.AXIsProcessTrustedWithOptions({AX.kAXTrustedCheckOptionPrompt: True}),
)
SCREEN_RECORDING = Grant(
    "screen recording",
    "Screen & System Audio Recording",
    "ScreenCapture",
    "screenshots",
    lambda: Quartz.CGPreflightScreenCaptureAccess(),
    lambda: Quartz.CGRequestScreenCaptureAccess(),
)
INPUT_MONITORING = Grant(
    "input monitoring",
    "Input Monitoring",
    "ListenEvent",
    "the stop key's checks",
    lambda: Quartz.CGPreflightListenEventAccess(),
    lambda: Quartz.CGRequestListenEventAccess(),
    optional=True,
)
GRANTS = (ACCESSIBILITY, SCREEN_RECORDING, INPUT_MONITORING)


def report(wanted: list[str]) -> str:
    for grant in GRANTS:
        if grant.part in wanted:
            grant.request()
    return json.dumps([grant.part for grant in GRANTS if grant.held()])


if __name__ == "__main__":
    print(report(sys.argv[1:]))
