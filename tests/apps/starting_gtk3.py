"""An app that does not begin with its window alone: starting_gtk3.py splash|licence|late LOG

With `late`, its tips come once there is a file `go` beside the log.
"""

import json
import sys
import time
from pathlib import Path

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import GLib, Gtk

way, log = sys.argv[1], Path(sys.argv[2])


def report(event, value=True):
    with log.open("a") as file:
        print(json.dumps([event, value]), file=file)


def load():
    end = time.monotonic() + 2
    while time.monotonic() < end:
        pass
    show_main()


def show_main():
    parts = Gtk.ListStore(str)
    parts.append(["Bolt"])
    cell = Gtk.CellRendererText(editable=True)
    cell.connect("edited", lambda _, row, text: (parts[row].__setitem__(0, text), report("renamed", text)))
    table = Gtk.TreeView(model=parts)
    table.append_column(column := Gtk.TreeViewColumn("Part", cell, text=0))
    rename = Gtk.Button(label="Rename")
    rename.connect("clicked", lambda _: (main.present(), table.set_cursor(Gtk.TreePath(0), column, True)))
    main.add(box := Gtk.Box(orientation=Gtk.Orientation.VERTICAL))
    box.add(rename)
    box.add(table)
    main.show_all()


def show_tips():
    tips = Gtk.Dialog(title="Tips", transient_for=main, modal=True)
    tips.add_button("Got it", Gtk.ResponseType.OK)
    tips.connect("response", lambda *_: tips.destroy())
    tips.show_all()


def after_splash():
    splash.destroy()
    show_main()


def after_licence(dialog, _):
    dialog.destroy()
    dialog.get_display().sync()
    GLib.timeout_add(50, load)


main = Gtk.Window(title="Stock", default_width=300, default_height=200)
if way == "splash":
    splash = Gtk.Window(title="", decorated=False, child=Gtk.Label(label="Loading"))
    splash.show_all()
    GLib.timeout_add(2000, after_splash)
elif way == "licence":
    licence = Gtk.Dialog(title="Licence")
    licence.add_button("Agree", Gtk.ResponseType.OK)
    licence.connect("response", after_licence)
    licence.show_all()
else:
    show_main()
    GLib.timeout_add(50, lambda: show_tips() if log.with_name("go").exists() else True)
Gtk.main()
