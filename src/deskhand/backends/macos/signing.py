"""Signing the helper. macOS knows an ad hoc signature by its hash, and any other by its certificate, which lasts."""

import plistlib
import re
import secrets
import tempfile
from pathlib import Path

from deskhand.backends.macos import system_tools

NAME = "deskhand local signing"
_REQUEST = f"""\
[req]
distinguished_name = name
x509_extensions = use
prompt = no
[name]
CN = {NAME}
[use]
basicConstraints = critical, CA:false
keyUsage = critical, digitalSignature
extendedKeyUsage = critical, codeSigning
"""
_DAYS = 7300
# The Keychain reads no newer ciphers.
_CIPHERS = ("-keypbe", "PBE-SHA1-3DES", "-certpbe", "PBE-SHA1-3DES", "-macalg", "sha1")
_UNLOCK = "Unlock the login keychain, and run it again."


async def identity() -> str | None:
    """The hash of deskhand's certificate. It is self-signed, so not listed as valid, but it can sign."""
    done = await system_tools.run("security", "find-identity", "-p", "codesigning")
    found = re.search(rf'([0-9A-F]{{40}}) "{NAME}"', done.output)
    return found[1] if found else None


async def create_identity() -> None:
    """No program is named as free to use the key, so the Keychain asks the person at each signing."""
    with tempfile.TemporaryDirectory() as folder:
        request, key, certificate, both = (Path(folder, name) for name in ("request", "key", "cert", "identity.p12"))
        request.write_text(_REQUEST)
        password = secrets.token_hex(16)
        await system_tools.must(
            *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", str(_DAYS), "-config", request),
            *("-keyout", key, "-out", certificate),
            advice="Check the free space.",
        )
        await system_tools.must(
            *("openssl", "pkcs12", "-export", *_CIPHERS, "-inkey", key, "-in", certificate, "-name", NAME),
            *("-out", both, "-passout", f"pass:{password}"),
            advice="Check the free space.",
        )
        await system_tools.must("security", "import", both, "-f", "pkcs12", "-x", "-P", password, advice=_UNLOCK)


async def sign(bundle: Path, identifier: str) -> None:
    signer = await identity() or "-"
    # The hardened runtime keeps other code from being loaded into it. Apple events then need their entitlement.
    with tempfile.NamedTemporaryFile(suffix=".plist") as entitlements:
        entitlements.write(plistlib.dumps({"com.apple.security.automation.apple-events": True}))
        entitlements.flush()
        await system_tools.must(
            *("codesign", "--force", "--sign", signer, "--identifier", identifier, "--timestamp=none"),
            *("--options", "runtime", "--entitlements", entitlements.name, bundle),
            advice=_UNLOCK,
        )


async def requirement(bundle: Path) -> str:
    """The code requirement by which a grant identifies the program."""
    done = await system_tools.run("codesign", "--display", "--requirements", "-", bundle)
    return done.output.partition("designated => ")[2].strip()
