"""A window whose tree has a hole, where it draws its own buttons, and a small label of which the tree says nothing."""

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Atk, Gdk, Gtk
from report import report

WORDS = {"Harbour": (40, 60), "Lighthouse": (40, 120)}
chosen = []


def drawn(words, width, height):
    def draw(_, canvas):
        canvas.set_source_rgb(0, 0, 0)
        canvas.set_font_size(16)
        for word, place in words().items():
            canvas.move_to(*place)
            canvas.show_text(word)

    def press(_, event):
        for word, (x, y) in words().items():
            if x <= event.x <= x + 100 and y - 20 <= event.y <= y + 5:
                report("pressed", word)
                chosen[:] = [word]
                window.queue_draw()

    area = Gtk.DrawingArea(width_request=width, height_request=height)
    area.get_accessible().set_role(Atk.Role.PANEL)
    area.add_events(Gdk.EventMask.BUTTON_PRESS_MASK)
    area.connect("draw", draw)
    area.connect("button-press-event", press)
    return area


def show(_):
    shown.update(WORDS)
    window.queue_draw()


shown = {}
button = Gtk.Button(label="Show places")
button.connect("clicked", show)
top = Gtk.Box()
top.add(button)
top.add(drawn(lambda: {"Options": (10, 20)}, 120, 30))
top.pack_end(Gtk.Label(label="Plain label"), False, False, 0)
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.add(top)
box.add(Gtk.Entry(text="Field words"))
box.add(drawn(lambda: shown | {f"Sailing to {word}": (200, 220) for word in chosen if word in WORDS}, 480, 300))
window = Gtk.Window(title="Half")
window.add(box)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
