"""A button that floats over another, one that lies under a label, and a scrolled pane: LOG TOOLKIT."""

import importlib
import sys

from report import report

toolkit = sys.argv[2]
ROWS = [f"Row {number}" for number in range(20)]


def in_qt():
    widgets = importlib.import_module(f"PyQt{toolkit[-1]}.QtWidgets")
    app, window, rows = widgets.QApplication([]), widgets.QWidget(windowTitle="Layers"), widgets.QWidget()

    def button(name, parent):
        return widgets.QPushButton(name, parent, clicked=lambda: report("click", name))

    button("Wide", window).setGeometry(0, 0, 300, 40)
    button("Floating", window).setGeometry(100, 0, 100, 40)
    button("Pay", window).setGeometry(0, 200, 100, 40)
    widgets.QLabel("Please wait", window).setGeometry(0, 200, 300, 40)
    # It lets clicks through, and only holds a notice in its corner.
    clear = widgets.QWidget(window)
    clear.setGeometry(0, 0, 300, 400)
    clear.setAttribute(
        importlib.import_module(f"PyQt{toolkit[-1]}.QtCore").Qt.WidgetAttribute.WA_TransparentForMouseEvents
    )
    widgets.QLabel("Saved", clear).move(240, 370)
    layout, pane = widgets.QVBoxLayout(rows), widgets.QScrollArea(window)
    for name in ROWS:
        layout.addWidget(button(name, rows))
    pane.setWidget(rows)
    pane.setGeometry(0, 50, 300, 130)
    clear.raise_()
    window.resize(300, 400)
    window.show()
    app.exec()


def in_gtk():
    importlib.import_module("gi").require_version("Gtk", f"{toolkit[-1]}.0")
    from gi.repository import GLib, Gtk

    def button(name, **properties):
        made = Gtk.Button(label=name, **properties)
        made.connect("clicked", lambda _: report("click", name))
        return made

    def overlay(lower, upper):
        made = Gtk.Overlay(child=lower)
        made.add_overlay(upper)
        return made

    grid = Gtk.Grid()
    grid.attach(overlay(button("Wide", width_request=300), button("Floating", halign=Gtk.Align.CENTER)), 0, 0, 1, 1)
    grid.attach(overlay(button("Pay"), Gtk.Label(label="Please wait")), 0, 1, 1, 1)
    window = Gtk.Window(title="Layers", child=grid)
    window.show_all() if toolkit == "gtk3" else window.present()
    GLib.MainLoop().run()


in_qt() if toolkit.startswith("qt") else in_gtk()
