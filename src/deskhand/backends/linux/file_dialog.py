"""The keys that complete a file dialog."""

from deskhand.backends.protocols import FileDialog
from deskhand.model.window import Window


def keys_for(window: Window) -> FileDialog:
    """GTK 3's Open dialog has no path field until ctrl+l, and ignores Return until it has enabled its button."""
    if not window.is_file_chooser:
        return FileDialog()
    # Chromium shows GTK's dialog with no tree. Return would press its default button, which is Cancel.
    accept = "alt+s" if "save" in window.title.casefold() else "alt+o"
    # Delete drops the suggested completion. Right closes the list of completions, which would take the next key.
    return FileDialog(blind_keys=("Delete", f"Right {accept}"))
