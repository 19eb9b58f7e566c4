"""A file dialog of an app's own, in which files are ticked and no path is taken: ticks_gtk3.py FOLDER LOG"""

import json
import sys
from pathlib import Path

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gtk


def show(folder):
    place.set_text(str(folder))
    files.clear()
    for file in sorted(folder.iterdir()):
        files.append([False, file.name])


def toggle(_, row):
    files[row][0] = not files[row][0]


def enter(_, row, column):
    if (folder := Path(place.get_text(), files[row][1])).is_dir():
        show(folder)


def add(*_):
    ticked = [str(Path(place.get_text(), name)) for is_ticked, name in files if is_ticked]
    with open(sys.argv[2], "a") as log:
        print(json.dumps(["added", ticked]), file=log)
    main.set_title(" ".join(ticked))
    dialog.destroy()


main = Gtk.Window(title="Archive")
main.show_all()
dialog = Gtk.Dialog(title="Add Files", transient_for=main, modal=True, default_width=400, default_height=300)
place, up, files = Gtk.Entry(editable=False), Gtk.Button(label="Go up"), Gtk.ListStore(bool, str)
column, box, name = Gtk.TreeViewColumn("Name"), Gtk.CellRendererToggle(), Gtk.CellRendererText()
for cell, attribute, index in ((box, "active", 0), (name, "text", 1)):
    column.pack_start(cell, cell is name)
    column.add_attribute(cell, attribute, index)
table = Gtk.TreeView(model=files)
table.append_column(column)
table.append_column(Gtk.TreeViewColumn("Size", Gtk.CellRendererText()))
column.set_expand(True)
box.connect("toggled", toggle)
table.connect("row-activated", enter)
up.connect("clicked", lambda _: show(Path(place.get_text()).parent))
for part in (place, up, Gtk.ScrolledWindow(child=table, vexpand=True)):
    dialog.get_content_area().add(part)
dialog.add_button("Add", Gtk.ResponseType.OK)
dialog.connect("response", add)
show(Path(sys.argv[1]))
dialog.show_all()
Gtk.main()
