"""A long drop-down whose model has three columns, in an app scaled by 100 to 96: styles_qt.py LOG."""

import os
import sys

os.environ["QT_SCALE_FACTOR"] = str(100 / 96)
from PyQt5 import QtGui, QtWidgets
from report import report

app = QtWidgets.QApplication([sys.argv[0]])
model = QtGui.QStandardItemModel()
for number in range(1, 26):
    model.appendRow([QtGui.QStandardItem(text) for text in (f"Style {number}", f"Style {number}", "Body")])
styles = QtWidgets.QComboBox(accessibleName="Style", maxVisibleItems=25)
styles.setModel(model)
styles.textActivated.connect(lambda text: report("style", text))
window = QtWidgets.QMainWindow(windowTitle="Styles")
window.addToolBar("Format").addWidget(styles)
window.resize(700, 600)
window.show()
app.exec()
