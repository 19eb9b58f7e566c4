"""GTK 2, as seen in 2.24 with GIMP 2.10. Its tree comes from gail, the module that GTK 3 later took in."""

from deskhand.backends.linux.toolkits.gtk3 import Gtk3

_MODULES = ("gail", "atk-bridge")


class Gtk2(Gtk3):
    name = "GTK 2"
    library = rb"/libgtk-x11-2\.0\.so"
    how_to_enable = "with GTK_MODULES=gail:atk-bridge. Both need the packages libgail-common and libatk-adaptor"

    def matches(self, name: str, version: str, app: str) -> bool:
        return name == "GAIL" or (name.lower() == "gtk" and version.startswith("2."))

    def launch_environment(self, environment: dict[str, str], *, sandboxed: bool) -> None:
        """Later versions of GTK skip these two, and an app that lacks one starts without it."""
        present = filter(None, environment.get("GTK_MODULES", "").split(":"))
        environment["GTK_MODULES"] = ":".join(dict.fromkeys([*present, *_MODULES]))
