"""Scenes in Qt 6."""

import sys

from live import Player
from PyQt6 import QtCore, QtGui, QtWidgets


def box(children, layout=QtWidgets.QVBoxLayout):
    made = QtWidgets.QWidget()
    layout(made).setAlignment(QtCore.Qt.AlignmentFlag.AlignTop)
    made.layout().setContentsMargins(2, 2, 2, 2)
    for child in children:
        made.layout().addWidget(child)
    return made


class Button(QtWidgets.QPushButton):
    hovered = QtCore.pyqtSignal(bool)

    def enterEvent(self, _):
        self.hovered.emit(True)

    def leaveEvent(self, _):
        self.hovered.emit(False)


class QtPlayer(Player):
    def after(self, seconds, callback):
        QtCore.QTimer.singleShot(round(seconds * 1000), QtCore.Qt.TimerType.PreciseTimer, callback)

    def open(self, scene):
        self.widgets = {}
        columns = [box(map(self.make, column)) for column in scene["columns"]]
        for column in columns:
            column.setFixedWidth(200)
        self.window = box(columns, QtWidgets.QHBoxLayout)
        self.window.setWindowTitle(scene["title"])
        for key in ("F2", "F4"):
            QtGui.QShortcut(QtGui.QKeySequence(key), self.window).activated.connect(lambda key=key: self.hit(key))
        self.window.resize(840, 660)
        self.window.show()

    def close(self):
        self.window.close()

    def make(self, spec):
        kind, id, content = spec
        if kind == "button":
            made = outer = Button(content, clicked=lambda: self.hit(id))
            made.hovered.connect(lambda inside: self.hover(id, inside))
        elif kind == "checkbox":
            made = outer = QtWidgets.QCheckBox(content, toggled=lambda on: self.hit(id, on))
        elif kind == "field":
            made = QtWidgets.QLineEdit(textChanged=lambda text: self.hit(id, text))
            caption = QtWidgets.QLabel(content)
            caption.setBuddy(made)
            outer = box([caption, made])
        elif kind == "label":
            made = outer = QtWidgets.QLabel(content)
        elif kind == "log":
            made = outer = QtWidgets.QPlainTextEdit(readOnly=True, maximumHeight=130)
        elif kind == "list":
            made = outer = QtWidgets.QListWidget(maximumHeight=130)
            made.addItems([text for _, _, text in content])
        else:
            made, outer = box(map(self.make, content)), QtWidgets.QScrollArea(maximumHeight=130)
            outer.setWidget(made)
        self.widgets[id] = made
        return outer

    def text(self, id, text):
        self.widgets[id].setText(text)

    def write(self, id, text):
        self.widgets[id].appendPlainText(text)

    def add(self, id, text):
        self.widgets[id].addItem(text)

    def remove(self, id, _):
        self.widgets[id].takeItem(0)

    def rotate(self, id, _):
        rows = self.widgets[id]
        if rows.layout():
            rows.layout().addItem(rows.layout().takeAt(0))
        else:
            rows.addItem(rows.takeItem(0))

    def uncheck(self, id, _):
        self.widgets[id].setChecked(False)


app = QtWidgets.QApplication(sys.argv[:1], quitOnLastWindowClosed=False)
player = QtPlayer()
app.exec()
