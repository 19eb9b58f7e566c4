"""An editor that opens with a tip before it, and asks before it closes: notes_gtk3.py LOG."""

import gi
from report import report

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

window, text = Gtk.Window(title="Notes", default_width=400, default_height=300), Gtk.Label(label="colour")


def replace(_):
    dialog, button = Gtk.Dialog(title="Replace", transient_for=window), Gtk.Button(label="Replace All")
    button.connect("clicked", lambda _: text.set_text("color"))
    dialog.get_content_area().add(button)
    dialog.show_all()


def ask(_):
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, text="Save changes before closing?")
    dialog.add_buttons("Don't Save", 1, "Cancel", 2, "Save", 3)
    report("answer", dialog.run())
    Gtk.main_quit()


def export(_):
    dialog = Gtk.Dialog(title="Exporting", transient_for=window, modal=True)
    dialog.get_content_area().add(Gtk.ProgressBar(fraction=0.5))
    dialog.add_button("Cancel", 1)
    dialog.show_all()
    GLib.timeout_add(1500, dialog.destroy)


def add_sheet(_):
    sheets.set_cursor(names.get_path(names.append(["Untitled"])), sheets.get_column(0), True)


names, cell, add = Gtk.ListStore(str), Gtk.CellRendererText(editable=True), Gtk.Button(label="Add sheet")
sheets = Gtk.TreeView(model=names, height_request=80)
sheets.append_column(Gtk.TreeViewColumn("Sheet", cell, text=0))
cell.connect("edited", lambda _, path, name: (names.set_value(names.get_iter(path), 0, name), report("sheet", name)))
add.connect("clicked", add_sheet)
tools, icons = Gtk.HBox(), Gtk.FlowBox()
for tip in ("Bookmarks", "Downloads"):
    tools.add(Gtk.MenuButton(tooltip_text=tip, popover=Gtk.Popover(), image=Gtk.Image(icon_name="folder")))
icons.add(Gtk.FlowBoxChild(child=Gtk.Image(icon_name="folder"), tooltip_text="Eraser"))
pages = Gtk.Notebook(show_tabs=False)
pages.append_page(text)
bar, file, box = Gtk.MenuBar(), Gtk.MenuItem(label="File", submenu=Gtk.Menu()), Gtk.VBox()
for label, handler in [("Replace", replace), ("Export", export), ("Quit", ask)]:
    item = Gtk.MenuItem(label=label)
    item.connect("activate", handler)
    file.get_submenu().append(item)
bar.append(file)
box.pack_start(bar, False, False, 0)
recent, pane = Gtk.VBox(), Gtk.ScrolledWindow(height_request=40)
for number in range(9):
    recent.add(Gtk.Label(label=f"Draft {number}"))
pane.add(recent)
for part in (tools, icons, pages, sheets, add, pane):
    box.add(part)
window.add(box)
window.show_all()
Gtk.Window(title="Tip of the day", child=Gtk.Button(label="Next tip")).show_all()
Gtk.main()
