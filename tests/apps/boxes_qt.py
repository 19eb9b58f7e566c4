"""Fields in a group box, beside labels that are tied to nothing: boxes_qt.py"""

import sys

from PyQt5 import QtWidgets

app = QtWidgets.QApplication(sys.argv[:1])
box, window = QtWidgets.QGroupBox("Text"), QtWidgets.QMainWindow(windowTitle="Boxes")
grid, fonts = QtWidgets.QGridLayout(box), QtWidgets.QComboBox()
grid.addWidget(QtWidgets.QLineEdit(), 0, 1)
grid.setHorizontalSpacing(120)
fields = {"Size": QtWidgets.QSpinBox(), "Font:": fonts, "mm": QtWidgets.QLineEdit(accessibleName="Margin")}
for row, (label, field) in enumerate(fields.items(), 1):
    grid.addWidget(QtWidgets.QLabel(label), row, 0)
    grid.addWidget(field, row, 1)
window.setCentralWidget(box)
window.show()
app.exec()
