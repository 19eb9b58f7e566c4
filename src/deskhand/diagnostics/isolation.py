"""What can be kept apart from the person here."""

from typing import Any

from deskhand import backends, desktops
from deskhand.backends.protocols import Finding, InputKind
from deskhand.desktops import unhidden
from deskhand.engine.call import Call
from deskhand.engine.result import Result
from deskhand.engine.windows import top_windows
from deskhand.model import WindowKind
from deskhand.model.text import bare

_PRIVATE = {
    **dict.fromkeys(("pointer", "keyboard", "focus", "screen", "clipboard"), ("separate", "this desktop has its own")),
    "settings": ("separate", "its apps have a HOME and a session bus of their own"),
}


async def report_isolation(call: Call) -> Result:
    private = call.host.facts()["desktop"] if call.host else None
    parts = dict(_PRIVATE) if private else _of_shared(call)
    parts["files"] = "shared", "apps run as the user, with the user's files and network"
    if private:
        hidden = hidden_files(private)
        parts["hidden files"] = "separate" if hidden.ok else "shared", hidden.detail
    apps = await _apps(call)
    offered = backends.doctor_checks().installed(private=True)
    where = f"the private desktop {private}" if private else "the person's desktop"
    lines = [f"{where} ({call.backend.name})", *(f"  {part}: {state}; {why}" for part, (state, why) in parts.items())]
    for app in apps:
        takes = ", ".join(app["background"]) or "no keys or pointer"
        lines.append(f"{bare(app['app_name'])} ({app['toolkit']}) takes {takes} in the background")
    if not private:
        lines.append(
            "A private desktop keeps all but ordinary files apart: pass --desktop default"
            if offered.ok
            else f"No private desktop can start: {offered.detail}. {offered.fix}"
        )
    data = {
        "desktop": private,
        "platform": call.backend.name,
        "parts": {part: {"state": state, "detail": why} for part, (state, why) in parts.items()},
        "apps": apps,
        "private_desktops": offered.ok,
    }
    return Result(data, "\n".join(lines))


def hidden_files(private: str) -> Finding:
    """Whether that desktop keeps the hidden files and folders of the user's HOME from its apps."""
    desktop = desktops.require(private)
    hiding = desktop.hiding
    homes = " and ".join(hiding.homes)
    if not hiding.method:
        detail = (
            "its apps can read and write those of HOME, such as ~/.ssh: neither a mount namespace nor Landlock is in"
            f" use ({hiding.reason})"
        )
        fix = "Allow unprivileged user namespaces, or use Linux 5.13 or newer with Landlock. Then restart the desktop."
        return Finding("hidden files", False, detail, fix)
    detail = f"its apps cannot read or write those of {homes}, except to run programs installed there"
    if hiding.method == "landlock":
        detail += ". With Landlock alone, they can see their names, and can make no file directly in HOME"
    if names := unhidden.running(desktop.environment):
        detail += f". But {', '.join(names)} can, since its own sandbox needs a set-user-ID helper"
        return Finding("hidden files", False, detail, "Allow it user namespaces, or use a build that is not a snap.")
    return Finding("hidden files", True, detail)


def _of_shared(call: Call) -> dict[str, tuple[str, str]]:
    quiet = "accessibility actions and background events" if call.backend.input.background else "accessibility actions"
    rest = "the rest borrows it once the person pauses" if call.backend.input.foreground else "the rest is refused"
    return {
        **dict.fromkeys(("pointer", "keyboard"), ("partly", f"{quiet} leave it alone, and {rest}")),
        "focus": ("partly", "a dialog or the foreground route may take it for a moment, and `disturbed` says so"),
        "screen": ("shared", "the person sees the agent's windows"),
        "clipboard": ("partly", "each session has its own, and the person's is put back after a copy")
        if call.backend.boards
        else ("shared", "copying in an app replaces what the person copied"),
        "settings": ("shared", "apps use the person's own settings and logins"),
    }


async def _apps(call: Call) -> list[dict[str, Any]]:
    windows = {each.pid: each for each in await top_windows(call) if each.kind is not WindowKind.SHELL}
    apps = []
    for window in windows.values():
        if await call.guard.shows(window):
            traits = await call.backend.apps.traits(window)
            kinds = [str(kind) for kind in InputKind if kind in traits.background and call.backend.input.background]
            apps.append(
                {"app_name": window.app_name, "pid": window.pid, "toolkit": traits.toolkit, "background": kinds}
            )
    return apps
