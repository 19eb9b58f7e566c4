"""Qt controls that are particular about how they are filled in: entries_qt.py LOG VERSION [LOCALE]."""

import importlib
import sys

from report import report

core, gui, widgets = (importlib.import_module(f"PyQt{sys.argv[2]}.Qt{part}") for part in ("Core", "Gui", "Widgets"))
app = widgets.QApplication([sys.argv[0]])
core.QLocale.setDefault(core.QLocale(sys.argv[3] if len(sys.argv) > 3 else "en_US"))
window = widgets.QMainWindow(windowTitle="Entries")
window.setCentralWidget(widgets.QWidget())
columns, form, views = widgets.QHBoxLayout(window.centralWidget()), widgets.QFormLayout(), widgets.QVBoxLayout()
columns.addLayout(form)
columns.addLayout(views)


def field(label, widget, signal="editingFinished", read=lambda widget: widget.text()):
    form.addRow(label, widget)
    getattr(widget, signal).connect(lambda *_: report(label, read(widget)))
    if isinstance(widget, widgets.QLineEdit):
        widget.returnPressed.connect(lambda: report("submitted", label))
    return widget


class Notes(widgets.QPlainTextEdit):
    def focusOutEvent(self, event):
        report("Notes", self.toPlainText())
        super().focusOutEvent(event)


field("Finished", widgets.QLineEdit("old"))
field("Edited", widgets.QLineEdit("old"), "textEdited")
field("Port", widgets.QLineEdit("80")).setValidator(gui.QIntValidator(0, 9999))
field("Town", widgets.QLineEdit()).setCompleter(widgets.QCompleter(["Bergen", "Berlin", "Bern"]))
fruit = widgets.QComboBox(editable=True)
fruit.addItems(["Cherry", "Pineapple"])
fruit.lineEdit().editingFinished.connect(lambda: report("Fruit", fruit.currentText()))
form.addRow("Fruit", fruit)
field("Count", widgets.QSpinBox(maximum=99999), read=lambda spin: spin.value())
field("Price", widgets.QDoubleSpinBox(maximum=99999), read=lambda spin: spin.value())
field("Width", widgets.QDoubleSpinBox(maximum=99999, suffix=" mm"), read=lambda spin: spin.value())
for label, shape in {"Local": None, "Day first": "dd/MM/yyyy", "Worded": "ddd d MMM yyyy"}.items():
    edit = field(label, widgets.QDateEdit(), read=lambda edit: edit.date().toString("yyyy-MM-dd"))
    edit.dateChanged.connect(lambda date: report("passed", date.toString("yyyy-MM-dd")))
    if shape:
        edit.setDisplayFormat(shape)
        edit.setCalendarPopup(True)
field("Time", widgets.QTimeEdit(), read=lambda edit: edit.time().toString("HH:mm"))
moment = field("Moment", widgets.QDateTimeEdit(), read=lambda edit: edit.dateTime().toString("yyyy-MM-ddTHH:mm:ss"))
moment.setDisplayFormat("yyyy-MM-dd HH:mm:ss")
size = field("Size", widgets.QComboBox(), "currentTextChanged", lambda combo: combo.currentText())
size.addItems(["Small", "Medium", "Large", *(f"Size {number}" for number in range(1, 91))])
size.insertSeparator(3)
for name in ("Medium", "Size 70"):
    size.model().item(size.findText(name)).setEnabled(False)
views.addWidget(Notes(accessibleName="Notes"))

stock = widgets.QTableWidget(60, 3, accessibleName="Stock")
stock.setHorizontalHeaderLabels(["Code", "Part", "Left"])
for row in range(60):
    for column, value in enumerate([f"C{row}", f"Part {row}", 100 + row]):
        item = widgets.QTableWidgetItem()
        item.setData(core.Qt.ItemDataRole.EditRole, value)
        if not column:
            item.setFlags(item.flags() & ~core.Qt.ItemFlag.ItemIsEditable)
        stock.setItem(row, column, item)
stock.item(4, 2).setData(core.Qt.ItemDataRole.EditRole, False)  # its editor is a drop-down
stock.itemChanged.connect(lambda item: report("cell", [item.row(), item.column(), item.text()]))
if "boxes" in sys.argv:
    stock.item(1, 0).setCheckState(core.Qt.CheckState.Unchecked)
    stock.itemChanged.connect(lambda item: report("ticked", item.checkState() == core.Qt.CheckState.Checked))
stock.itemActivated.connect(lambda item: report("submitted", item.text()))
views.addWidget(stock)

places = widgets.QTreeWidget(accessibleName="Places", headerHidden=True)
for country, regions in {"France": {"North": ["Lille"], "South": ["Nice"]}, "Italy": {"North": ["Turin"]}}.items():
    top = widgets.QTreeWidgetItem(places, [country])
    for region, towns in regions.items():
        widgets.QTreeWidgetItem(top, [region]).addChildren([widgets.QTreeWidgetItem([town]) for town in towns])


def path(item):
    return [*path(item.parent()), item.text(0)] if item else []


places.itemSelectionChanged.connect(lambda: report("place", path(places.currentItem())))
views.addWidget(places)

file, view = window.menuBar().addMenu("&File"), window.menuBar().addMenu("&View")
export = file.addMenu("&Export")
for menu, name in ((file, "&Print\tCtrl+P"), (export, "As &Text"), (export, "Options"), (view, "Options")):
    menu.addAction(name, lambda name=name: report("menu", name))
view.addAction("Zoom In", lambda: report("menu", "Zoom In")).setShortcut("Ctrl++")
late = view.addMenu("Recent")
late.aboutToShow.connect(lambda: late.isEmpty() and late.addAction("Monday", lambda: report("menu", "Monday")))
window.resize(800, 640)
window.show()
app.exec()
