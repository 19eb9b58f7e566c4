"""Running as an app without a Dock icon."""

import AppKit
import Foundation


def hide_before_appkit() -> None:
    """Before AppKit starts: a framework build of Python is an app bundle, whose icon would appear at once."""
    Foundation.NSBundle.mainBundle().infoDictionary()["LSUIElement"] = "1"


def become_accessory() -> None:
    """This also connects to the window server, without which ScreenCaptureKit aborts."""
    AppKit.NSApplication.sharedApplication().setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)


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
