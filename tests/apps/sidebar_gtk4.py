"""Rows that open at a click, and whose titles can be edited in place: sidebar_gtk4.py LOG."""

import gi
from report import report

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

Gtk.init()
TITLES = ["Inbox", "Holiday", "Garden"]
rows = Gtk.ListBox()
for title in TITLES:
    row = Gtk.Box(height_request=36)
    holder = Gtk.Box(hexpand=True)
    holder.append(Gtk.Text(text=title, hexpand=True, can_target=False, can_focus=False))
    row.append(holder)
    rows.append(row)
rows.connect("row-activated", lambda _, row: report("opened", TITLES[row.get_index()]))
Gtk.Window(title="Lists", child=Gtk.ScrolledWindow(child=rows), default_width=300, default_height=200).present()
GLib.MainLoop().run()
