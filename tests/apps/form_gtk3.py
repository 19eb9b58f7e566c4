"""The test form in GTK 3."""

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk
from report import COLOURS, ROWS, TICK, report, tick, title

window = Gtk.Window(title=title("gtk3"), default_width=640, default_height=520)
window.connect("destroy", Gtk.main_quit)
grid = Gtk.Grid(row_spacing=4, column_spacing=8)
window.add(grid)


def menu(items):
    made = Gtk.Menu()
    for label, does in items.items():
        item = Gtk.MenuItem.new_with_mnemonic(label)
        if isinstance(does, dict):
            item.set_submenu(menu(does))
        else:
            item.connect("activate", lambda _, does=does: does())
        made.append(item)
    made.show_all()
    return made


def choose(action):
    dialog = Gtk.FileChooserDialog(title="Choose", transient_for=window, action=action)
    dialog.add_buttons("_Cancel", Gtk.ResponseType.CANCEL, "_OK", Gtk.ResponseType.ACCEPT)
    dialog.set_default_response(Gtk.ResponseType.ACCEPT)
    if dialog.run() == Gtk.ResponseType.ACCEPT:
        report("file", dialog.get_filename())
    dialog.destroy()


def ask():
    dialog = Gtk.MessageDialog(transient_for=window, title="Question", text="Go on?", buttons=Gtk.ButtonsType.YES_NO)
    report("answer", dialog.run() == Gtk.ResponseType.YES)
    dialog.destroy()


def field(row, label, widget):
    grid.attach(Gtk.Label(label=label, mnemonic_widget=widget), 0, row, 1, 1)
    grid.attach(widget, 1, row, 1, 1)
    return widget


def button(row, label, does):
    made = Gtk.Button(label=label)
    made.connect("clicked", lambda _: does())
    grid.attach(made, 2, row, 1, 1)


def scrolled(widget, name, column):
    widget.get_accessible().set_name(name)
    pane = Gtk.ScrolledWindow(hexpand=True, vexpand=True)
    pane.add(widget)
    grid.attach(pane, column, 8, 1, 1)
    return pane


bar = Gtk.MenuBar()
top = Gtk.MenuItem.new_with_mnemonic("_File")
top.set_submenu(
    menu(
        {
            "_Mark": lambda: report("menu"),
            "_Open…": lambda: choose(Gtk.FileChooserAction.OPEN),
            "Save _As…": lambda: choose(Gtk.FileChooserAction.SAVE),
            "Mo_re": {"_Deep": lambda: report("deep")},
        }
    )
)
bar.append(top)
grid.attach(bar, 0, 0, 3, 1)

field(1, "Name:", Gtk.Entry()).connect("changed", lambda entry: report("name", entry.get_text()))
field(2, "Password:", Gtk.Entry(visibility=False)).connect("changed", lambda e: report("password", e.get_text()))
amount = field(3, "Amount:", Gtk.SpinButton.new_with_range(0, 100, 1))
amount.connect("value-changed", lambda spin: report("amount", spin.get_value_as_int()))
colour = field(4, "Colour:", Gtk.ComboBoxText())
for name in COLOURS:
    colour.append_text(name)
colour.set_active(0)
colour.connect("changed", lambda box: report("colour", box.get_active_text()))
paid = Gtk.CheckButton(label="Paid")
paid.connect("toggled", lambda box: report("paid", box.get_active()))
grid.attach(paid, 1, 5, 1, 1)
status = Gtk.Label(label="Pressed 0")
grid.attach(status, 0, 5, 1, 1)
details = Gtk.Expander(label="Details")
details.add(Gtk.Label(label="Small print"))
details.connect("notify::expanded", lambda *_: report("details", details.get_expanded()))
grid.attach(details, 2, 5, 1, 1)


def press():
    count = int(status.get_text().split()[1]) + 1
    status.set_text(f"Pressed {count}")
    report("pressed", count)


store = Gtk.ListStore(str, str)
for number in range(1, ROWS + 1):
    store.append([f"Item {number}", str(number * 10)])
button(1, "Press", press)
button(2, "Ask", ask)
button(3, "Insert", lambda: store.prepend(["Item 0", "0"]))
button(4, "Inert", lambda: report("inert"))

context = menu({"Stamp": lambda: report("context")})
pad = Gtk.DrawingArea(height_request=80)
pad.get_accessible().set_name("Pad")
pad.add_events(Gdk.EventMask.ALL_EVENTS_MASK)
pad.connect("draw", lambda _, canvas: (canvas.set_source_rgb(0, 0.4, 0.8), canvas.paint()))


def pad_pressed(_, event):
    if event.type == Gdk.EventType.DOUBLE_BUTTON_PRESS:
        report("double")
    elif event.button == 3:
        context.popup_at_pointer(event)
    else:
        report("down", [round(event.x), round(event.y)])
        report("button", [event.button, bool(event.state & Gdk.ModifierType.CONTROL_MASK)])


def pad_moved(_, event):
    report("dragged" if event.state & Gdk.ModifierType.BUTTON1_MASK else "hover", [round(event.x), round(event.y)])


pad.connect("button-press-event", pad_pressed)
pad.connect("motion-notify-event", pad_moved)
pad.connect("button-release-event", lambda _, event: report("up", [round(event.x), round(event.y)]))
grid.attach(pad, 0, 7, 3, 1)

items = Gtk.TreeView(model=store)
for index, name in enumerate(["Item", "Price"]):
    items.append_column(Gtk.TreeViewColumn(name, Gtk.CellRendererText(), text=index))
items.connect("cursor-changed", lambda _: (path := items.get_cursor()[0]) and report("item", store[path][0]))
scrolled(items, "Items", 1).get_vadjustment().connect("value-changed", lambda a: report("scrolled", a.get_value()))
notes = Gtk.TextView()
notes.get_buffer().connect("changed", lambda buffer: report("notes", buffer.props.text))
scrolled(notes, "Notes", 2)

if TICK:
    counter, notice = Gtk.Label(), Gtk.Label(label="Syncing")
    grid.attach(counter, 1, 9, 1, 1)
    grid.attach(notice, 2, 9, 1, 1)
    GLib.timeout_add(TICK, tick, counter.set_text, notice.set_visible)

keys = Gtk.AccelGroup()
keys.connect(Gdk.KEY_k, Gdk.ModifierType.CONTROL_MASK, 0, lambda *_: report("shortcut") or True)
window.add_accel_group(keys)
window.connect("key-press-event", lambda _, event: report("held", Gdk.keyval_name(event.keyval)))
window.connect("key-release-event", lambda _, event: report("released", Gdk.keyval_name(event.keyval)))
window.show_all()
Gtk.main()
