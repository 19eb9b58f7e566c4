"""macOS."""

import asyncio
import os
import struct

from deskhand.system.facts import Showcase, Signature
from deskhand.system.posix import Listener, connect, detach, end_group, listen, make_private, on_termination, replace

__all__ = ["Listener", "connect", "detach", "end_group", "listen", "make_private", "on_termination", "replace"]

# Shells and launchers, and blocked apps by their kind, beyond those that are known on every system.
# Claude's desktop app starts each MCP server through its `disclaimer`.
LAUNCHERS = frozenset({"login", "caffeinate", "arch", "sandbox-exec", "xcrun", "disclaimer"})
BLOCKED = {
    "a terminal": "com.apple.terminal com.googlecode.iterm2 dev.warp.* com.mitchellh.ghostty",
    "a run dialog": """com.apple.spotlight com.apple.siri* com.runningwithcrayons.alfred* com.raycast.*
        at.obdev.launchbar com.apple.scripteditor2 com.apple.automator com.apple.shortcuts""",
    "a password manager": """com.apple.passwords* com.apple.keychainaccess com.1password.* com.agilebits.*
        com.bitwarden.*""",
    "an authentication dialog": """com.apple.securityagent com.apple.loginwindow com.apple.localauthentication.*
        coreautha com.apple.usernotificationcenter com.apple.accessibility.universalaccessauthwarn
        com.apple.coreservices.uiagent com.apple.authenticationservices*""",
    "a screen-sharing dialog": "com.apple.screensharing* com.apple.remotedesktop* com.apple.ssmenuagent",
    "the system's settings": "com.apple.systempreferences com.apple.controlcenter com.apple.directoryutility",
}
SHOWCASE = Showcase("com.apple.TextEdit", "com.apple.calculator", trials=True)

# From sys/un.h.
_SOL_LOCAL, _LOCAL_PEERTOKEN = 0, 6
# Of an audit token's eight numbers, the second is the effective user and the sixth the pid: see xnu's kern_prot.c.
_TOKEN = struct.Struct("=4xI12xI8x")


def client_pid(client: asyncio.StreamWriter) -> int | None:
    """From the socket's audit token. None if the client is another user's, or has gone."""
    try:
        token = client.get_extra_info("socket").getsockopt(_SOL_LOCAL, _LOCAL_PEERTOKEN, _TOKEN.size)
    except OSError:
        return None
    user, pid = _TOKEN.unpack(token)
    return pid if user == os.getuid() else None


def signature(pid: int, path: str) -> Signature | None:
    """The running code's team and identifier. Anyone can claim either in a signature that does not lead to Apple."""
    import Security  # slow, and needed once for each caller

    def satisfies(rule: str) -> bool:
        failed, requirement = Security.SecRequirementCreateWithString(rule, 0, None)
        return not failed and not Security.SecCodeCheckValidity(code, 0, requirement)

    failed, code = Security.SecCodeCopyGuestWithAttributes(None, {Security.kSecGuestAttributePid: pid}, 0, None)
    if failed or not satisfies("anchor apple generic"):
        return None
    failed, facts = Security.SecCodeCopySigningInformation(code, Security.kSecCSSigningInformation, None)
    if failed:
        return None
    # Apple's own programs name no team.
    team = "Apple" if satisfies("anchor apple") else facts.get(Security.kSecCodeInfoTeamIdentifier)
    identifier = facts.get(Security.kSecCodeInfoIdentifier)
    return Signature(str(team), str(identifier)) if team and identifier else None
