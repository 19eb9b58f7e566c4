"""GTK 2, as seen in 2.24 with GIMP 2.10. Its tree comes from gail, the module that GTK 3 later took in."""

from collections.abc import Sequence

from deskhand.backends.atspi.codes import ENABLED
from deskhand.backends.atspi.items import Item, Plane
from deskhand.backends.linux.toolkits.gtk3 import Gtk3
from deskhand.model import Rect, Role

_MODULES = ("gail", "atk-bridge")


class Gtk2(Gtk3):
    name = "GTK 2"
    library = rb"/libgtk-x11-2\.0\.so"
    bridge = rb"/libatk-bridge"
    how_to_enable = "with GTK_MODULES=gail:atk-bridge. Both need the packages libgail-common and libatk-adaptor"

    def matches(self, name: str, version: str, app: str) -> bool:
        return name == "GAIL" or (name.lower() == "gtk" and version.startswith("2."))

    def launch_environment(self, environment: dict[str, str], *, sandboxed: bool) -> None:
        """Later versions of GTK skip these two, and an app that lacks one starts without it."""
        present = filter(None, environment.get("GTK_MODULES", "").split(":"))
        environment["GTK_MODULES"] = ":".join(dict.fromkeys([*present, *_MODULES]))

    def fix_box(self, item: Item, parent: Item, box: Rect, plane: Plane, popups: Sequence[Rect]) -> Rect:
        """A tab whose label is hidden, or is more than text, has no size. It holds its page all the same."""
        return box._replace(width=1, height=1) if item.role is Role.TAB and not box.width else box

    def fix_item(self, item: Item) -> None:
        """Such a tab does not say that it is enabled either."""
        if item.role is Role.TAB:
            item.flags = (item.flags or 0) | ENABLED
