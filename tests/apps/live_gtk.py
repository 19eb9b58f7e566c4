"""Scenes in GTK. The third argument is its version."""

import sys

import gi

GTK4 = sys.argv[3] == "4"
gi.require_version("Gtk", f"{sys.argv[3]}.0")
from gi.repository import GLib, Gtk
from live import Player

KEYS = {0xFFBF: "F2", 0xFFC1: "F4"}


def put(parent, child):
    if GTK4:
        parent.append(child)
    else:
        parent.add(child)
        child.show_all()


def box(children=(), orientation=Gtk.Orientation.VERTICAL, **properties):
    made = Gtk.Box(orientation=orientation, **properties)
    for child in children:
        put(made, child)
    return made


def scrolled(child):
    return Gtk.ScrolledWindow(child=child, height_request=130)


class GtkPlayer(Player):
    def after(self, seconds, callback):
        GLib.timeout_add(round(seconds * 1000), callback)

    def open(self, scene):
        self.widgets = {}
        columns = [box(map(self.make, column), width_request=200, spacing=2) for column in scene["columns"]]
        self.window = Gtk.Window(title=scene["title"], child=box(columns, Gtk.Orientation.HORIZONTAL, spacing=8))
        self.window.set_default_size(840, 660)
        if GTK4:
            keys = Gtk.EventControllerKey(propagation_phase=Gtk.PropagationPhase.CAPTURE)
            keys.connect("key-pressed", lambda _, key, *rest: self.press(key))
            self.window.add_controller(keys)
            self.window.present()
        else:
            self.window.connect("key-press-event", lambda _, event: self.press(event.keyval))
            self.window.show_all()

    def press(self, key):
        if key in KEYS:
            self.hit(KEYS[key])
        return key in KEYS

    def close(self):
        self.window.destroy()

    def make(self, spec):
        kind, id, content = spec
        if kind == "button":
            made = outer = Gtk.Button(label=content)
            made.connect("clicked", lambda _: self.hit(id))
            pointer = Gtk.EventControllerMotion() if GTK4 else made
            pointer.connect("enter", lambda *_: self.hover(id, True))
            pointer.connect("leave", lambda *_: self.hover(id, False))
            if GTK4:
                made.add_controller(pointer)
        elif kind == "checkbox":
            made = outer = Gtk.CheckButton(label=content)
            made.connect("toggled", lambda _: self.hit(id, made.get_active()))
        elif kind == "field":
            made = Gtk.Entry()
            made.connect("changed", lambda _: self.hit(id, made.get_text()))
            outer = box([Gtk.Label(label=content, mnemonic_widget=made), made])
        elif kind == "label":
            made = outer = Gtk.Label(label=content)
        elif kind == "log":
            made = Gtk.TextView(editable=False)
            outer = scrolled(made)
        else:
            made = box(map(self.make, content))
            outer = scrolled(made)
        self.widgets[id] = made
        return outer

    def text(self, id, text):
        self.widgets[id].set_label(text)

    def write(self, id, text):
        buffer = self.widgets[id].get_buffer()
        buffer.insert(buffer.get_end_iter(), text + "\n")
        self.widgets[id].scroll_mark_onscreen(buffer.get_insert())

    def add(self, id, text):
        put(self.widgets[id], Gtk.Label(label=text))

    def remove(self, id, _):
        self.widgets[id].remove(next(iter(self.widgets[id])))

    def rotate(self, id, _):
        rows = list(self.widgets[id])
        if GTK4:
            self.widgets[id].reorder_child_after(rows[0], rows[-1])
        else:
            self.widgets[id].reorder_child(rows[0], -1)

    def uncheck(self, id, _):
        self.widgets[id].set_active(False)


if GTK4:
    Gtk.init()
GtkPlayer()
GLib.MainLoop().run()
