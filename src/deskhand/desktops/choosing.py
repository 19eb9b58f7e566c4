"""What a private desktop means for a file that is chosen in an app's dialog."""

import os
from pathlib import Path

from deskhand import desktops
from deskhand.desktops import homes
from deskhand.model import Code, DeskhandError
from deskhand.model.text import quote


def admit(name: str, file: Path) -> Path | None:
    """Refuse a file that the desktop's apps cannot reach. Returns its HOME, if the file will be kept there."""
    desktop, real = desktops.require(name), Path(os.path.realpath(file))
    if desktop.hiding.hides(real):
        message = f"{quote(str(file))} is among the hidden files of HOME, which a private desktop's apps cannot reach"
        raise DeskhandError(Code.POLICY_DENIED, message, "Use a file in a folder that is not hidden.")
    if not real.exists() and not desktop.hiding.can_create_in(real.parent):
        message = f"on this machine a private desktop's apps cannot make a file directly in {quote(str(real.parent))}"
        raise DeskhandError(Code.PERM_DENIED, message, f"Use a folder inside it, or the desktop's own: {desktop.home}")
    if not real.is_relative_to(desktop.home):
        return None
    homes.note_chosen(desktop.home, real)
    return desktop.home
