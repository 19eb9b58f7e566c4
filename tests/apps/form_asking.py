"""Controls that ask a modal question from within their change handlers."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
from report import report

window = Gtk.Window(title="Asking")
asked = []


def ask(*_):
    if not asked:
        asked.append(Gtk.MessageDialog(transient_for=window, text="Go on?", buttons=Gtk.ButtonsType.YES_NO))
        report("answer", asked[0].run() == Gtk.ResponseType.YES)
        asked[0].destroy()


box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
typed, moved = Gtk.Entry(), Gtk.Entry(text="words")
slid = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 10, 1)
for name, widget in [("Typed", typed), ("Moved", moved), ("Slid", slid)]:
    widget.get_accessible().set_name(name)
    box.add(widget)
window.add(box)
window.show_all()
typed.connect("changed", ask)
moved.connect("notify::cursor-position", ask)
slid.connect("value-changed", ask)
Gtk.main()
