"""pyobjc loads each name when it is first used, and of two threads that do so at once, one gets a KeyError."""

import threading
from types import ModuleType
from typing import Any

import AppKit
import CoreFoundation
import Foundation
import HIServices
import Quartz
import ScreenCaptureKit
import Vision

# Shared, since a framework looks up missing names in those that it builds on.
_lock = threading.RLock()


def lock_loading(framework: ModuleType) -> None:
    names = vars(framework)
    load = names["__getattr__"]

    def locked(name: str) -> Any:
        with _lock:
            return names[name] if name in names else load(name)

    names["__getattr__"] = locked


def allow_threads() -> None:
    """Names that are loaded already take no lock."""
    for framework in (AppKit, CoreFoundation, Foundation, HIServices, Quartz, ScreenCaptureKit, Vision):
        lock_loading(framework)
