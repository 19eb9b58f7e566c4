"""An app that lives in the tray: in_tray.py qt5|indicator|gtk3 LOG NAME

Qt's icon is a StatusNotifierItem where there is a watcher, and GTK's own goes into the tray by XEmbed.
"""

import json
import sys

kind, log, name = sys.argv[1:]


def report(event, value=True):
    with open(log, "a") as file:
        print(json.dumps([event, value]), file=file)


def qt():
    from PyQt5.QtGui import QIcon, QPixmap
    from PyQt5.QtWidgets import QApplication, QLabel, QMenu, QSystemTrayIcon

    app = QApplication([name])
    app.setApplicationName(name)
    app.setQuitOnLastWindowClosed(False)
    (picture := QPixmap(22, 22)).fill()
    icon, menu, window = QSystemTrayIcon(QIcon(picture)), QMenu(), QLabel("All is well", windowTitle="Status")
    menu.addAction("&Sync now", lambda: report("item", "Sync now"))
    menu.addAction("Upgrade").setEnabled(False)
    paused = menu.addMenu("Options").addAction("Paused")
    paused.setCheckable(True)
    paused.toggled.connect(lambda on: report("paused", on))
    menu.addAction("Remind me", lambda: icon.showMessage("Backup is due", "It has been <b>9 days</b>."))
    icon.setContextMenu(menu)
    icon.setToolTip("3 files waiting")
    icon.activated.connect(lambda why: why == icon.Trigger and (report("activated"), window.show()))
    icon.messageClicked.connect(lambda: report("message"))
    icon.show()
    report("ready")
    app.exec()


def gtk():
    import gi

    gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
    from gi.repository import Gdk, GLib, Gtk

    GLib.set_prgname(name)
    Gdk.set_program_class(name)
    menu, options = Gtk.Menu(), Gtk.MenuItem(label="Options", submenu=Gtk.Menu())
    sync, paused = Gtk.MenuItem.new_with_mnemonic("_Sync now"), Gtk.CheckMenuItem(label="Paused")
    sync.connect("activate", lambda _: report("item", "Sync now"))
    paused.connect("toggled", lambda _: report("paused", paused.get_active()))
    options.get_submenu().append(paused)
    for item in (sync, Gtk.MenuItem(label="Upgrade", sensitive=False), options):
        menu.append(item)
    menu.show_all()
    if kind == "indicator":
        gi.require_version("AyatanaAppIndicator3", "0.1")
        from gi.repository import AyatanaAppIndicator3 as Indicators

        icon = Indicators.Indicator.new(name, "folder", Indicators.IndicatorCategory.APPLICATION_STATUS)
        icon.set_status(Indicators.IndicatorStatus.ACTIVE)
        icon.set_menu(menu)
    else:
        icon = Gtk.StatusIcon(icon_name="folder", title="3 files waiting")
        icon.connect("activate", lambda _: report("activated"))
        icon.connect("popup-menu", lambda _, *how: menu.popup(None, None, Gtk.StatusIcon.position_menu, icon, *how))
    report("ready")
    Gtk.main()


qt() if kind == "qt5" else gtk()
