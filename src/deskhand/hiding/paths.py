"""Which paths are hidden."""

import os
from collections.abc import Iterable

# Apps make these beside a file while they save or download it: GLib, LibreOffice and Chromium.
_TEMPORARY = (".goutputstream-", ".~lock.", ".org.chromium.Chromium.", ".com.google.Chrome.")
# A hidden link into one of these leads to nothing of the user's, as in ~/.bash_history -> /dev/null.
_SYSTEM = ("/dev", "/etc", "/gnu", "/nix", "/opt", "/proc", "/sys", "/usr")
_SHARED = ("/run", "/tmp", "/var/tmp")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_hidden_name(name: str) -> bool:
    return name.startswith(".") and name not in (".", "..") and not name.startswith(_TEMPORARY)


def entries(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except OSError:
        return []


def outermost(paths: Iterable[str]) -> list[str]:
    found: list[str] = []
    for path in sorted(paths, key=lambda path: path.split("/")):
        if not (found and is_within(path, found[-1])):
            found.append(path)
    return found


def hidden(homes: list[str]) -> list[str]:
    """The real paths of what is hidden now. For a link, such as ~/.bashrc -> dotfiles/bashrc, that is its target."""
    found = []
    for entry in (entry for home in homes for entry in entries(home) if is_hidden_name(os.path.basename(entry))):
        real = os.path.realpath(entry)
        in_home = any(is_within(real, home) for home in homes)
        is_system = not in_home and any(is_within(real, folder) for folder in _SYSTEM)
        if os.path.exists(real) and not is_system and not any(is_within(each, real) for each in (*homes, *_SHARED)):
            found.append(real)
    return outermost(found)
