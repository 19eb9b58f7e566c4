"""Shows one file dialog and reports its answer: choosers.py tk|gtk3|gtk4|qt5|apart LOG open|save|folder|other TITLE"""

import json
import sys

toolkit, log, kind, title = sys.argv[1:]


def report(path):
    with open(log, "a") as file:
        print(json.dumps(["file", path]), file=file)


def tk():
    import tkinter
    from tkinter import filedialog

    root = tkinter.Tk()
    root.update()
    ask = {"open": filedialog.askopenfilename, "save": filedialog.asksaveasfilename, "folder": filedialog.askdirectory}
    report(ask[kind](title=title))
    root.mainloop()


def gtk():
    import gi

    gi.require_version("Gtk", f"{toolkit[-1]}.0")
    from gi.repository import GLib, Gtk

    window = Gtk.Window(title="Owner")
    window.present()
    action = {"open": "OPEN", "save": "SAVE", "folder": "SELECT_FOLDER"}[kind]
    dialog = Gtk.FileChooserDialog(title=title, transient_for=window, action=getattr(Gtk.FileChooserAction, action))
    dialog.add_buttons("Peruuta", Gtk.ResponseType.CANCEL, "Valmis", Gtk.ResponseType.ACCEPT)

    if toolkit == "gtk3":
        dialog.set_extra_widget(Gtk.Entry())  # an option of the app's own, which must not get the path

    def answered(_, response):
        report(dialog.get_file().get_path() if response == Gtk.ResponseType.ACCEPT else None)
        dialog.destroy()

    dialog.connect("response", answered)
    dialog.present()
    GLib.MainLoop().run()


def apart():
    """An app's own dialog, which joins whatever its two fields hold."""
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    dialog, folder, name, files = Gtk.Dialog(title=title), Gtk.ComboBoxText.new_with_entry(), Gtk.Entry(), Gtk.ListBox()
    dialog.add_buttons("Cancel", Gtk.ResponseType.CANCEL, "Save", Gtk.ResponseType.ACCEPT)
    entered = ["/usr/"]
    folder.get_child().set_text(entered[0])
    folder.get_child().connect("activate", lambda entry: entered.append(entry.get_text()))
    name.connect("activate", lambda _: dialog.response(Gtk.ResponseType.ACCEPT))
    files.add(Gtk.Label(label="bin"))
    for each in (folder, files, name):
        dialog.get_content_area().add(each)
    dialog.show_all()
    report(f"{entered[-1]}/{name.get_text()}" if dialog.run() == Gtk.ResponseType.ACCEPT else None)
    dialog.destroy()
    Gtk.main()


def qt():
    from PyQt5.QtWidgets import QApplication, QFileDialog, QInputDialog, QWidget

    app, window = QApplication([]), QWidget()
    window.show()
    if kind == "other":
        dialog = QInputDialog(window, windowTitle=title)
        dialog.setTextValue("kept")
        dialog.resize(600, 400)
        dialog.exec()
        report(dialog.textValue())
    elif kind == "folder":
        report(QFileDialog.getExistingDirectory(window, title))
    else:
        report((QFileDialog.getOpenFileName if kind == "open" else QFileDialog.getSaveFileName)(window, title)[0])
    app.exec()


{"tk": tk, "gtk3": gtk, "gtk4": gtk, "qt5": qt, "apart": apart}[toolkit]()
