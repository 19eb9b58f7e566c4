"""An editor with every way to copy and paste, and a login whose password can be shown. It runs in GTK 3."""

import os

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk
from report import report, title

window = Gtk.Window(title=title("gtk3"), default_width=500)
window.connect("destroy", Gtk.main_quit)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
window.add(column)
clipboard = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)


def entry(name, **options):
    made = Gtk.Entry(**options)
    made.get_accessible().set_name(name)
    made.connect("changed", lambda _: report(name.lower(), made.get_text()))
    column.add(made)
    return made


def button(label, does):
    made = Gtk.Button(label=label, can_focus=False)
    made.connect("clicked", lambda _: does())
    column.add(made)


bar, edit, menu = Gtk.MenuBar(), Gtk.MenuItem.new_with_mnemonic("_Edit"), Gtk.Menu()
for label, does in {"_Copy": lambda: name.copy_clipboard(), "_Paste": lambda: name.paste_clipboard()}.items():
    item = Gtk.MenuItem.new_with_mnemonic(label)
    item.connect("activate", lambda _, does=does: does())
    menu.append(item)
edit.set_submenu(menu)
bar.append(edit)
column.add(bar)
name, key = entry("Name"), entry("Key", visibility=False)
show = Gtk.CheckButton(label="Show it")
show.connect("toggled", lambda _: (key.set_visibility(show.get_active()), report("shown", show.get_active())))
column.add(show)
notes = Gtk.TextView(height_request=80)
notes.get_accessible().set_name("Notes")
notes.get_buffer().connect("changed", lambda text: report("notes", text.props.text))
column.add(notes)
button("Paste", name.paste_clipboard)
button("Share", lambda: clipboard.set_text("a link", -1))
button(
    "Later",
    lambda: (
        report("later"),
        GLib.timeout_add(2000, lambda: (clipboard.set_text("late", -1), report("late"), False)[-1]),
    ),
)
button("From Clipboard", name.paste_clipboard)
button("Fill", lambda: key.set_text("hunter2 WOMBAT"))
shortcuts = Gtk.AccelGroup()
shortcuts.connect(*Gtk.accelerator_parse("<Control>y"), 0, lambda *_: name.paste_clipboard() or True)
window.add_accel_group(shortcuts)
name.set_text(os.environ.get("NAME_AT_START", ""))
window.show_all()
Gtk.main()
