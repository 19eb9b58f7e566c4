"""A list with two rows selected: toggling_list_qt.py LOG MODE, where MODE is one of Qt's selection modes."""

import sys

from PyQt5 import QtWidgets
from report import report

app = QtWidgets.QApplication([sys.argv[0]])
tables = QtWidgets.QListWidget(windowTitle="Export", accessibleName="Tables")
tables.setSelectionMode(getattr(tables, sys.argv[2]))
tables.addItems(["customers", "orders", "parts"])
for row in (0, 1):
    tables.item(row).setSelected(True)
tables.itemSelectionChanged.connect(lambda: report("selected", [each.text() for each in tables.selectedItems()]))
window = QtWidgets.QMainWindow(windowTitle="Export")
window.setCentralWidget(tables)
window.show()
app.exec()
