"""Icons of which several can be selected, and a long form in grids, with labels tied to nothing: album_gtk3.py LOG"""

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gtk
from report import report


def form(names):
    grid = Gtk.Grid()
    for row, name in enumerate(names):
        field = Gtk.Entry()
        field.connect("changed", lambda field, name=name: report(name, field.get_text()))
        grid.attach(Gtk.Label(label=f"{name}:"), 0, row, 1, 1)
        grid.attach(field, 1, row, 1, 1)
    return grid


pages = Gtk.ListStore(str)
for name in ("Cover", "Index"):
    pages.append([name])
icons = Gtk.IconView(model=pages, text_column=0, selection_mode=Gtk.SelectionMode.MULTIPLE)
icons.connect("selection-changed", lambda _: report("selected", [pages[at][0] for at in icons.get_selected_items()]))
forms = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
forms.add(form(f"Line {number}" for number in range(12)))
forms.add(form(["Phone", "Mail"]))
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.add(icons)
box.add(Gtk.ScrolledWindow(child=forms, vexpand=True))
Gtk.Window(title="Album", child=box, default_width=400, default_height=240).show_all()
Gtk.main()
