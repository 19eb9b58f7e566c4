"""The test form in GTK 4."""

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, GLib, Gtk
from report import COLOURS, ROWS, TICK, report, tick, title


class Form(Gtk.ApplicationWindow):
    def __init__(self, application):
        super().__init__(application=application, title=title("gtk4"), default_width=640, default_height=520)
        self.grid = Gtk.Grid(row_spacing=4, column_spacing=8)
        self.set_child(self.grid)
        self.presses = 0
        self.add_menus(application)
        self.add_fields()
        self.add_pad()
        self.add_lists()
        if TICK:
            counter, notice = Gtk.Label(), Gtk.Label(label="Syncing")
            self.grid.attach(counter, 1, 9, 1, 1)
            self.grid.attach(notice, 2, 9, 1, 1)
            GLib.timeout_add(TICK, tick, counter.set_text, notice.set_visible)

    def add_menus(self, application):
        actions = {
            "mark": lambda: report("menu"),
            "open": lambda: self.choose(Gtk.FileChooserAction.OPEN),
            "save-as": lambda: self.choose(Gtk.FileChooserAction.SAVE),
            "deep": lambda: report("deep"),
            "stamp": lambda: report("context"),
            "key": lambda: report("shortcut"),
        }
        for name, does in actions.items():
            action = Gio.SimpleAction(name=name)
            action.connect("activate", lambda *_, does=does: does())
            self.add_action(action)
        application.set_accels_for_action("win.key", ["<Control>k"])
        bar, file, more = Gio.Menu(), Gio.Menu(), Gio.Menu()
        for label, name in [("_Mark", "mark"), ("_Open…", "open"), ("Save _As…", "save-as")]:
            file.append(label, f"win.{name}")
        more.append("_Deep", "win.deep")
        file.append_submenu("Mo_re", more)
        bar.append_submenu("_File", file)
        self.grid.attach(Gtk.PopoverMenuBar(menu_model=bar), 0, 0, 3, 1)

    def add_fields(self):
        self.field(1, "Name:", Gtk.Entry()).connect("changed", lambda entry: report("name", entry.get_text()))
        self.field(2, "Password:", Gtk.PasswordEntry()).connect("changed", lambda e: report("password", e.get_text()))
        amount = self.field(3, "Amount:", Gtk.SpinButton.new_with_range(0, 100, 1))
        amount.connect("value-changed", lambda spin: report("amount", spin.get_value_as_int()))
        colour = self.field(4, "Colour:", Gtk.DropDown.new_from_strings(COLOURS))
        colour.connect("notify::selected", lambda box, _: report("colour", COLOURS[box.get_selected()]))
        paid = Gtk.CheckButton(label="Paid")
        paid.connect("toggled", lambda box: report("paid", box.get_active()))
        self.grid.attach(paid, 1, 5, 1, 1)
        self.status = Gtk.Label(label="Pressed 0")
        self.grid.attach(self.status, 0, 5, 1, 1)
        self.button(1, "Press", self.press)
        self.button(2, "Ask", self.ask)
        self.button(3, "Insert", lambda: self.names.splice(0, 0, ["Item 0"]))
        self.button(4, "Inert", lambda: report("inert"))

    def add_pad(self):
        pad = Gtk.DrawingArea(content_height=80, accessible_role=Gtk.AccessibleRole.IMG)
        pad.update_property([Gtk.AccessibleProperty.LABEL], ["Pad"])
        pad.set_draw_func(lambda _, canvas, *size: (canvas.set_source_rgb(0, 0.4, 0.8), canvas.paint()))
        model = Gio.Menu()
        model.append("Stamp", "win.stamp")
        context = Gtk.PopoverMenu(menu_model=model)
        context.set_parent(pad)

        def pressed(gesture, count, x, y):
            if gesture.get_current_button() == 3:
                context.popup()
            elif count == 2:
                report("double")
            else:
                report("down", [round(x), round(y)])

        click, drag = Gtk.GestureClick(button=0), Gtk.GestureDrag()
        click.connect("pressed", pressed)
        for signal, event in [("drag-update", "dragged"), ("drag-end", "up")]:
            drag.connect(
                signal,
                lambda g, dx, dy, event=event: report(
                    event, [round(g.get_start_point().x + dx), round(g.get_start_point().y + dy)]
                ),
            )
        pad.add_controller(click)
        pad.add_controller(drag)
        self.grid.attach(pad, 0, 7, 3, 1)

    def add_lists(self):
        self.names = Gtk.StringList.new([f"Item {number}" for number in range(1, ROWS + 1)])
        factory = Gtk.SignalListItemFactory()
        factory.connect("setup", lambda _, row: row.set_child(Gtk.Label(xalign=0)))
        factory.connect("bind", lambda _, row: row.get_child().set_text(row.get_item().get_string()))
        chosen = Gtk.SingleSelection(model=self.names)
        chosen.connect("selection-changed", lambda *_: report("item", chosen.get_selected_item().get_string()))
        pane = self.scrolled(Gtk.ListView(model=chosen, factory=factory), "Items", 1)
        pane.get_vadjustment().connect("value-changed", lambda bar: report("scrolled", bar.get_value()))
        notes = Gtk.TextView()
        notes.get_buffer().connect("changed", lambda buffer: report("notes", buffer.props.text))
        self.scrolled(notes, "Notes", 2)

    def field(self, row, label, widget):
        self.grid.attach(Gtk.Label(label=label, mnemonic_widget=widget), 0, row, 1, 1)
        self.grid.attach(widget, 1, row, 1, 1)
        return widget

    def button(self, row, label, does):
        made = Gtk.Button(label=label)
        made.connect("clicked", lambda _: does())
        self.grid.attach(made, 2, row, 1, 1)

    def scrolled(self, widget, name, column):
        widget.update_property([Gtk.AccessibleProperty.LABEL], [name])
        pane = Gtk.ScrolledWindow(hexpand=True, vexpand=True, child=widget)
        self.grid.attach(pane, column, 8, 1, 1)
        return pane

    def press(self):
        self.presses += 1
        self.status.set_text(f"Pressed {self.presses}")
        report("pressed", self.presses)

    def ask(self):
        dialog = Gtk.MessageDialog(
            transient_for=self, modal=True, title="Question", text="Go on?", buttons=Gtk.ButtonsType.YES_NO
        )
        dialog.connect("response", lambda _, said: (report("answer", said == Gtk.ResponseType.YES), dialog.destroy()))
        dialog.present()

    def choose(self, action):
        dialog = Gtk.FileChooserDialog(title="Choose", transient_for=self, modal=True, action=action)
        dialog.add_buttons("_Cancel", Gtk.ResponseType.CANCEL, "_OK", Gtk.ResponseType.ACCEPT)
        dialog.set_default_response(Gtk.ResponseType.ACCEPT)

        def answered(_, said):
            if said == Gtk.ResponseType.ACCEPT:
                report("file", dialog.get_file().get_path())
            dialog.destroy()

        dialog.connect("response", answered)
        dialog.present()


app = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
app.connect("activate", lambda _: Form(app).present())
app.run([])
