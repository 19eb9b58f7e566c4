"""The installed apps, from their bundles."""

import contextlib
import plistlib
from pathlib import Path
from xml.parsers.expat import ExpatError

from deskhand.model import InstalledApp

FINDER = Path("/System/Library/CoreServices/Finder.app")
FOLDERS = ("~/Applications", "/Applications", "/System/Applications", "/System/Library/CoreServices/Applications")


def entry(bundle: Path) -> InstalledApp | None:
    with contextlib.suppress(OSError, ValueError, ExpatError):
        info = plistlib.loads((bundle / "Contents/Info.plist").read_bytes())
        if isinstance(info, dict):
            names = (info.get(key) for key in ("CFBundleName", "CFBundleDisplayName", "CFBundleExecutable"))
            aliases = tuple(dict.fromkeys(name for name in names if name and isinstance(name, str)))
            identifier = str(info.get("CFBundleIdentifier") or bundle.stem)
            return InstalledApp(identifier, bundle.stem, (str(bundle),), aliases)
    return None


def installed() -> list[InstalledApp]:
    bundles = [FINDER]
    for folder in (Path(name).expanduser() for name in FOLDERS):
        # One level down lie Utilities, and the folders of suites.
        bundles += sorted(folder.glob("*.app")) + sorted(folder.glob("*/*.app"))
    found = {app.id: app for bundle in reversed(bundles) if (app := entry(bundle))}
    return sorted(found.values(), key=lambda app: app.name.casefold())
