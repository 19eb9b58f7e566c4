"""What each of deskhand's processes with windows starts with."""

import os

from PySide6.QtWidgets import QApplication

from deskhand import backends
from deskhand.ui.widgets import icon


def start() -> QApplication:
    os.environ["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"
    # Otherwise each connection of an assistive tool adds a line to the log.
    os.environ["QT_LOGGING_RULES"] = "qt.accessibility.atspi=false"
    # The window class, by which every host knows the windows that it must not touch.
    os.environ["RESOURCE_NAME"] = "deskhand"
    QApplication.setDesktopFileName("deskhand")
    if os.environ.get("WAYLAND_DISPLAY"):
        # A Wayland window can neither stay on top, nor choose its place, nor open without taking the focus.
        os.environ["QT_QPA_PLATFORM"] = "xcb;wayland" if os.environ.get("DISPLAY") else "wayland"
    QApplication.setApplicationName("deskhand")
    os.environ["QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"] = "1"
    with backends.unlisted():
        application = QApplication(["deskhand"])
    application.setWindowIcon(icon("working"))
    return application
