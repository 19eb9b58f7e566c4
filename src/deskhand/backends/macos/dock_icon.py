"""Running as an app without a Dock icon, which macOS takes for one that nobody needs."""

import AppKit
import Foundation


def hide_before_appkit() -> None:
    """Before AppKit starts: a framework build of Python is an app bundle, whose icon would appear at once."""
    Foundation.NSBundle.mainBundle().infoDictionary()["LSUIElement"] = "1"


def become_accessory() -> None:
    """This also connects to the window server, without which ScreenCaptureKit aborts."""
    AppKit.NSApplication.sharedApplication().setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)


class Awake:
    """App Nap would stretch the timers by seconds, the stop key's too. The Mac itself may still sleep."""

    def __init__(self) -> None:
        self._activity = Foundation.NSProcessInfo.processInfo().beginActivityWithOptions_reason_(
            Foundation.NSActivityUserInitiatedAllowingIdleSystemSleep, "An agent is using the desktop"
        )

    async def close(self) -> None:
        Foundation.NSProcessInfo.processInfo().endActivity_(self._activity)


def float_everywhere() -> None:
    """A window that stays on top does so only on its own Space, which is never that of a full-screen app."""
    everywhere = (
        AppKit.NSWindowCollectionBehaviorCanJoinAllSpaces
        | AppKit.NSWindowCollectionBehaviorFullScreenAuxiliary
        | AppKit.NSWindowCollectionBehaviorCanJoinAllApplications
    )
    for window in AppKit.NSApplication.sharedApplication().windows():
        if window.level() == AppKit.NSModalPanelWindowLevel:
            window.setCollectionBehavior_(everywhere)
