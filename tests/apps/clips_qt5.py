"""An editor with every way to copy and paste, and a login whose password can be shown. It runs in Qt 5."""

from PyQt5 import QtWidgets as Qt
from report import report, title

app = Qt.QApplication([])
window = Qt.QMainWindow()
window.setWindowTitle(title("qt5"))
window.setCentralWidget(Qt.QWidget())
column = Qt.QVBoxLayout(window.centralWidget())


def entry(name):
    made = Qt.QLineEdit(accessibleName=name, minimumWidth=400)
    made.textChanged.connect(lambda text: report(name.lower(), text))
    column.addWidget(made)
    return made


def button(label, does):
    column.addWidget(Qt.QToolButton(text=label, clicked=lambda: does()))


def show(is_on):
    key.setEchoMode(Qt.QLineEdit.Normal if is_on else Qt.QLineEdit.Password)
    report("shown", is_on)


name, key = entry("Name"), entry("Key")
key.setEchoMode(Qt.QLineEdit.Password)
column.addWidget(Qt.QCheckBox("Show it", toggled=show))
edit = window.menuBar().addMenu("&Edit")
edit.addAction("&Copy", name.copy)
edit.addAction("&Paste", name.paste)
button("Paste", name.paste)
button("Share", lambda: app.clipboard().setText("a link"))
button("Fill", lambda: key.setText("hunter2 WOMBAT"))
window.show()
app.exec()
