"""A portal's file choosers, on any desktop."""

from pathlib import Path

from tests.support.desk import until

_GTK, _FRONT = "/usr/libexec/xdg-desktop-portal-gtk", "/usr/libexec/xdg-desktop-portal"


def start_gtk_portal(desk):
    """For a desktop that has none of its own."""

    def start(program, name):
        desk.spawn(program, XDG_DESKTOP_PORTAL_DIR=str(folder))
        ask = "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.NameHasOwner", f"string:{name}"
        assert until(lambda: "true" in desk.tool("dbus-send", "--print-reply", *ask), 60)

    folder = desk.home / "portals"
    folder.mkdir(exist_ok=True)
    (folder / "gtk.portal").write_text(Path("/usr/share/xdg-desktop-portal/portals/gtk.portal").read_text())
    (folder / "portals.conf").write_text("[preferred]\ndefault=gtk\n")
    start(_GTK, "org.freedesktop.impl.portal.desktop.gtk")
    start(_FRONT, "org.freedesktop.portal.Desktop")
