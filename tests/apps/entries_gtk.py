"""GTK controls that are particular about how they are filled in: entries_gtk.py LOG VERSION."""

import datetime
import sys

import gi
from report import report

IS_3 = sys.argv[2] == "3"
gi.require_version("Gtk", f"{sys.argv[2]}.0")
from gi.repository import Gio, GLib, Gtk

window, grid = Gtk.Window(title="Entries"), Gtk.Grid(column_spacing=8, row_spacing=4)
rows = iter(range(99))


def field(label, widget, read=None):
    """It is stored when it is left."""
    row = next(rows)
    grid.attach(Gtk.Label(label=label, mnemonic_widget=widget), 0, row, 1, 1)
    grid.attach(widget, 1, row, 1, 1)
    if read and IS_3:
        widget.connect("focus-out-event", lambda *_: report(label, read(widget)))
    elif read:
        widget.add_controller(focus := Gtk.EventControllerFocus())
        focus.connect("leave", lambda *_: report(label, read(widget)))
    if isinstance(widget, Gtk.Entry):
        widget.connect("activate", lambda *_: report("submitted", label))
    return widget


def only_digits(entry, text, *_):
    if not text.isdigit():
        entry.stop_emission_by_name("insert-text")


def in_own_format(entry):
    """It takes a date in the standard way too, but for its year."""
    if "-" in entry.get_text():
        entry.set_text(f"{datetime.date.fromisoformat(entry.get_text()).replace(year=2031):%m/%d/%y}")
    return entry.get_text()


def view(name, model, *editable):
    tree = Gtk.TreeView(model=model, hexpand=True)
    tree.get_accessible().set_name(name)
    for column, can_edit in enumerate(editable):
        cell = Gtk.CellRendererText(editable=can_edit)
        cell.connect("edited", lambda _, row, text, column=column: edited(model, int(row), column, text))
        tree.append_column(Gtk.TreeViewColumn(f"Column {column}", cell, text=column))
    tree.connect("row-activated", lambda *_: report("submitted", name))
    pane = Gtk.ScrolledWindow(min_content_height=170, min_content_width=360)
    pane.add(tree)
    grid.attach(pane, 1, next(rows), 1, 1)
    return tree


def edited(model, row, column, text):
    model[row][column] = text
    report("cell", [row, column, text])


def path(row):
    return [*path(row.parent), row[0]] if row else []


def add_menu():
    actions, menu, export = Gio.SimpleActionGroup(), Gio.Menu(), Gio.Menu()
    for holder, name in ((menu, "Print"), (export, "As Text"), (menu, "Erase")):
        action = Gio.SimpleAction(name=name.replace(" ", ""), enabled=name != "Erase")
        action.connect("activate", lambda *_, name=name: report("menu", name))
        actions.add_action(action)
        holder.append(name, f"own.{action.get_name()}")
    menu.append_submenu("Export", export)
    window.insert_action_group("own", actions)
    grid.attach(Gtk.MenuButton(label="More", menu_model=menu), 0, next(rows), 1, 1)


add_menu()
field("Finished", Gtk.Entry(text="old"), Gtk.Entry.get_text)
port = field("Port", Gtk.Entry(text="80"), Gtk.Entry.get_text)
field("Count", Gtk.SpinButton.new_with_range(0, 99999, 1), Gtk.SpinButton.get_value)
field("Price", Gtk.SpinButton.new_with_range(0, 99999, 0.01), Gtk.SpinButton.get_value)
field("Notes", Gtk.TextView(height_request=40), lambda notes: notes.get_buffer().props.text)
if IS_3:
    port.connect("insert-text", only_digits)
    due = Gtk.Entry(text="12/24/31")
    due.get_accessible().set_name("Due")
    due.connect("focus-out-event", lambda *_: report("Due", in_own_format(due)))
    grid.attach(due, 2, 0, 1, 1)
    sizes = Gtk.ListStore(str, bool)
    for name in ["Small", "Medium", "Large", *(f"Size {number}" for number in range(1, 91))]:
        sizes.append([name, name not in ("Medium", "Size 70")])
    size = field("Size", Gtk.ComboBox(model=sizes, active=0))
    size.pack_start(cell := Gtk.CellRendererText(), True)
    size.add_attribute(cell, "text", 0)
    size.add_attribute(cell, "sensitive", 1)
    size.connect("changed", lambda _: report("Size", sizes[size.get_active()][0]))
    stock, places = Gtk.ListStore(str, str, str), Gtk.TreeStore(str)
    for number in range(60):
        stock.append([f"C{number}", f"Part {number}", str(100 + number)])
    view("Stock", stock, False, True, True)
    for country, regions in {"France": {"North": "Lille", "South": "Nice"}, "Italy": {"North": "Turin"}}.items():
        top = places.append(None, [country])
        for region, town in regions.items():
            places.append(places.append(top, [region]), [town])
    chosen = view("Places", places, False).get_selection()
    chosen.connect("changed", lambda _: (at := chosen.get_selected()[1]) and report("place", path(places[at])))
    home = field("Home", Gtk.ComboBox(model=places, active=0))
    home.pack_start(cell := Gtk.CellRendererText(), True)
    home.add_attribute(cell, "text", 0)
    home.connect("changed", lambda _: report("Home", path(places[home.get_active_iter()])))
    parts, ticks = Gtk.TreeViewColumn("Parts"), Gtk.ListStore(bool, str)
    ticks.append([False, "Gasket"])
    cells = {"active": Gtk.CellRendererToggle(), "text": Gtk.CellRendererText()}
    for column, (attribute, cell) in enumerate(cells.items()):
        parts.pack_start(cell, False)
        parts.add_attribute(cell, attribute, column)
    cells["active"].connect("toggled", lambda _, row: ticks[row].__setitem__(0, not ticks[row][0]))
    ticks.connect("row-changed", lambda *_: report("ticked", ticks[0][0]))
    ticked = Gtk.TreeView(model=ticks, headers_visible=False)
    ticked.append_column(parts)
    ticked.connect("row-activated", lambda *_: report("submitted", "Parts"))
    grid.attach(ticked, 1, 0, 1, 1)
    window.add(grid)
    window.show_all()
else:
    size = field("Size", Gtk.DropDown.new_from_strings(["Small", "Large", *(f"Size {n}" for n in range(1, 91))]))
    size.connect("notify::selected", lambda *_: report("Size", size.get_selected_item().get_string()))
    window.set_child(grid)
    window.present()
GLib.MainLoop().run()
