"""A context menu that is made anew each time, from actions that last. Only Archive is in the menu bar too."""

import sys

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QAction, QApplication, QMainWindow, QMenu, QPushButton
from report import report

app = QApplication(sys.argv)
window = QMainWindow(windowTitle="Shared actions")
actions = [QAction(name, window) for name in ("Archive", "Forward", "Translate")]
for action in actions:
    action.triggered.connect(lambda _, action=action: report("chose", action.text()))
window.menuBar().addMenu("File").addAction(actions[0])
letter = QPushButton("Letter", objectName="letter", contextMenuPolicy=Qt.CustomContextMenu)


def show_menu(point):
    menu = QMenu(window)
    menu.setAttribute(Qt.WA_DeleteOnClose)
    menu.addAction("Open")
    menu.addActions(actions)
    menu.popup(letter.mapToGlobal(point))


letter.customContextMenuRequested.connect(show_menu)
window.setCentralWidget(letter)
window.resize(400, 300)
window.show()
app.exec()
