"""A menu that fills as it opens, a list that is renamed in place, and a save that warns late: marks_qt.py LOG"""

import sys
from pathlib import Path

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QApplication, QFileDialog, QListWidget, QMainWindow, QMessageBox
from report import report

app = QApplication(sys.argv)
window = QMainWindow(windowTitle="Marks")
places = QListWidget()
places.addItems(["Home", "Work"])
for row in range(places.count()):
    places.item(row).setFlags(places.item(row).flags() | Qt.ItemIsEditable)
places.itemChanged.connect(lambda item: report("renamed", item.text()))
menu = window.menuBar().addMenu("Marks")
menu.addAction("Rename", lambda: places.editItem(places.currentItem()))


def fill():
    if len(menu.actions()) == 1:
        menu.addMenu("Recent").addAction("Harbour", lambda: report("chose", "Harbour"))


def write(file):
    QMessageBox(QMessageBox.Warning, "Saved", "The icons were left out", parent=window).show()
    file.write_text("marks")


def save_as():
    file = Path(QFileDialog.getSaveFileName(window, options=QFileDialog.DontUseNativeDialog)[0])
    file.touch()
    QTimer.singleShot(700, lambda: write(file))


window.menuBar().addMenu("File").addAction("Save As...", save_as)
menu.aboutToShow.connect(fill)
window.setCentralWidget(places)
window.show()
app.exec()
