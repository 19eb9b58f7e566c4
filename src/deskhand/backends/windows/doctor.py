"""What `doctor` says of a Windows session. Nothing needs installing or granting."""

import sys
from collections.abc import Mapping

from deskhand.backends.protocols import Finding
from deskhand.backends.windows import capture, seat, threads
from deskhand.system import tokens

# Windows 10, version 1903: the first that captures a window by its handle.
_OLDEST_BUILD = 18362


class WindowsDoctor:
    def installed(self, *, private: bool) -> Finding:
        if private:
            return Finding("system", False, "private desktops need Linux", "Leave out --desktop.")
        build = sys.getwindowsversion().build
        fix = "" if build >= _OLDEST_BUILD else "Update to Windows 10, version 1903, or later."
        return Finding("system", not fix, f"Windows build {build}", fix)

    async def permissions(self, environment: Mapping[str, str]) -> list[Finding]:
        threads.prepare_process()
        session, obstacle, level = tokens.session(), seat.obstacle(), tokens.integrity()
        low, elevated = level < tokens.SECURITY_MANDATORY_MEDIUM_RID, level >= tokens.SECURITY_MANDATORY_HIGH_RID
        reach = "within" if elevated or tokens.has_ui_access() else "out of"
        return [
            Finding("session", True, f"number {session}")
            if session
            else Finding("session", False, "that of services, with no screen", "Run it signed in, not over SSH."),
            Finding(
                "desktop", not obstacle, obstacle or "unlocked", "Ask the person to unlock it." if obstacle else ""
            ),
            Finding("integrity", False, "low: every app is out of reach", "Run deskhand outside its sandbox.")
            if low
            else Finding("integrity", True, f"{'high' if elevated else 'medium'}: elevated apps are {reach} reach"),
            Finding("UIAccess", True, "on" if tokens.has_ui_access() else "off"),
            Finding(
                "graphics capture", True, "covered windows too" if capture.has_own_pixels() else "none: the screen"
            ),
        ]
