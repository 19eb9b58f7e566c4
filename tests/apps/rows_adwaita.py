"""Settings in libadwaita's rows, as GNOME's apps have them: rows_adwaita.py LOG."""

import gi
from report import report

gi.require_versions({"Gtk": "4.0", "Adw": "1"})
from gi.repository import Adw, GLib, Gtk

Adw.init()
name = Adw.EntryRow(title="Name")
name.connect("changed", lambda _: report("name", name.get_text()))
snooze = Adw.ComboRow(title="Snooze", model=Gtk.StringList.new(["1 minute", "5 minutes", "10 minutes"]))
snooze.connect("notify::selected", lambda *_: report("snooze", snooze.get_selected_item().get_string()))
group = Adw.PreferencesGroup()
group.add(snooze)
group.add(name)
stack = Adw.ViewStack(vexpand=True)
stack.add_titled(group, "alarm", "Alarm")
# Both layers of an overlay show, though the upper takes no clicks.
timer = Gtk.Overlay(child=Gtk.Button(label="Start"))
timer.add_overlay(Gtk.Label(label="Paused", can_target=False, yalign=0))
stack.add_titled(timer, "timer", "Timer")
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for part in (Adw.ViewSwitcher(stack=stack), stack, Gtk.Label()):
    box.append(part)
Gtk.Window(title="Alarm", child=box, default_width=400, default_height=300).present()
GLib.MainLoop().run()
