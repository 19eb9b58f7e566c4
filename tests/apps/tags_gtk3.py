"""A list whose window has ctrl+a for itself, fields with an icon and suggestions, a text in a tab: tags_gtk3.py LOG"""

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gtk
from report import report

songs, cell = Gtk.ListStore(str), Gtk.CellRendererText(editable=True)
songs.append(["Overture"])
cell.connect("edited", lambda _, path, name: (songs.set_value(songs.get_iter(path), 0, name), report("song", name)))
table = Gtk.TreeView(model=songs, height_request=80)
table.append_column(Gtk.TreeViewColumn("Song", cell, text=0))
year = Gtk.Entry(width_chars=3, max_width_chars=3, halign=Gtk.Align.START, secondary_icon_name="edit-copy")
year.get_accessible().set_name("Year")
year.connect("icon-press", lambda *_: report("icon", True))
year.connect("changed", lambda _: report("year", year.get_text()))
lyrics, tabs = Gtk.TextBuffer(text="Over the hills"), Gtk.Notebook()
lyrics.connect("changed", lambda _: report("lyrics", lyrics.props.text))
tabs.append_page(Gtk.TextView(buffer=lyrics, height_request=60), Gtk.Label(label="Lyrics"))
artist, suggestions = Gtk.Entry(), Gtk.Window(type=Gtk.WindowType.POPUP, child=Gtk.Label(label="Bartók"))
artist.connect("changed", lambda _: (suggestions.set_transient_for(window), suggestions.show_all()))
artist.get_accessible().set_name("Artist")
artist.connect("activate", lambda _: report("artist", artist.get_text()))
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for part in (table, year, artist, tabs):
    box.add(part)
window, keys = Gtk.Window(title="Tags", child=box, default_width=300), Gtk.AccelGroup()
keys.connect(*Gtk.accelerator_parse("<Control>a"), 0, lambda *_: report("all", True) or True)
window.add_accel_group(keys)
window.show_all()
Gtk.main()
