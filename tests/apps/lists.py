"""A list that is sorted by dragging and takes rows from other windows: lists.py gtk3|qt5|qt6 LOG TITLE ROW..."""

import importlib
import json
import sys

toolkit, log, title, *rows = sys.argv[1:]


def report(order):
    with open(log, "a") as file:
        print(json.dumps([title, order]), file=file)


def gtk3():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    store = Gtk.ListStore(str)
    for row in rows:
        store.append([row])
    view = Gtk.TreeView(model=store, reorderable=True)
    view.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
    store.connect("row-deleted", lambda *_: report([row[0] for row in store]))
    window = Gtk.Window(title=title, default_width=300, default_height=300, child=view)
    window.show_all()
    Gtk.main()


def qt():
    widgets = importlib.import_module(f"PyQt{toolkit[-1]}.QtWidgets")
    core = importlib.import_module(f"PyQt{toolkit[-1]}.QtCore")
    app = widgets.QApplication([title])
    view = widgets.QListWidget(windowTitle=title)
    view.addItems(rows)
    view.setDragDropMode(view.DragDropMode.DragDrop)
    view.setDefaultDropAction(core.Qt.DropAction.MoveAction)
    model = view.model()
    for signal in (model.rowsMoved, model.rowsRemoved, model.dataChanged):
        signal.connect(lambda *_: report([view.item(at).text() for at in range(view.count())]))
    view.resize(300, 300)
    view.show()
    app.exec()


gtk3() if toolkit == "gtk3" else qt()
