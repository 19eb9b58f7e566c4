"""Has the desktop's portal show its dialogs, as a sandboxed app does: portal_caller.py LOG"""

import json
import os
import sys

import gi

os.environ["GTK_USE_PORTAL"] = "1"
gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gio, GLib, Gtk

PORTAL = "org.freedesktop.portal"
GLib.set_prgname("caller")
Gdk.set_program_class("caller")
bus, window, kept = Gio.bus_get_sync(Gio.BusType.SESSION), Gtk.Window(title="Caller"), []


def report(event, value):
    with open(sys.argv[1], "a") as file:
        print(json.dumps([event, value]), file=file)


def choose(action):
    def answered(_, response):
        path = dialog.get_filename() if response == Gtk.ResponseType.ACCEPT else None
        window.set_title(f"Caller {os.path.basename(path or '')}")
        report("file", path)

    kept.append(dialog := Gtk.FileChooserNative(title="Valitse", transient_for=window, action=action, modal=True))
    dialog.connect("response", answered)
    dialog.show()


def request(event, interface, method, signature, *arguments):
    """These name no parent window."""

    def answered(*signal):
        code, results = signal[-1].unpack()
        report(event, None if code else [GLib.filename_from_uri(each)[0] for each in results.get("uris", ())])

    where = f"{PORTAL}.Desktop", "/org/freedesktop/portal/desktop", f"{PORTAL}.{interface}"
    (path,) = bus.call_sync(*where, method, GLib.Variant(signature, ("", *arguments)), None, 0, -1)
    bus.signal_subscribe(None, f"{PORTAL}.Request", "Response", path, None, 0, answered)


def consent_and_chooser():
    if os.environ.get("XDG_CURRENT_DESKTOP") == "GNOME":
        request("consent", "Account", "GetUserInformation", "(sa{sv})", {"reason": GLib.Variant("s", "Open File")})
    else:  # which app may open an address
        request("consent", "OpenURI", "OpenURI", "(ssa{sv})", "x-caller:nothing", {"ask": GLib.Variant("b", True)})
    choose(Gtk.FileChooserAction.OPEN)


BUTTONS = {
    "open": lambda: choose(Gtk.FileChooserAction.OPEN),
    "save": lambda: choose(Gtk.FileChooserAction.SAVE),
    "folder": lambda: choose(Gtk.FileChooserAction.SELECT_FOLDER),
    "unparented": lambda: request("files", "FileChooser", "OpenFile", "(ssa{sv})", "Valitse", {}),
    "both": consent_and_chooser,
}
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for label, work in BUTTONS.items():
    box.add(button := Gtk.Button(label=label))
    button.connect("clicked", lambda _, work=work: work())
window.add(box)
window.set_default_size(400, 300)
window.show_all()
Gtk.main()
