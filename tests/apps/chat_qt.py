"""A chat box in which Return sends."""

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QApplication, QMainWindow, QPlainTextEdit
from report import report


class Box(QPlainTextEdit):
    def keyPressEvent(self, event):
        if event.key() == Qt.Key_Return:
            report("sent", self.toPlainText())
            self.clear()
        else:
            super().keyPressEvent(event)


app = QApplication([])
window, box = QMainWindow(windowTitle="Chat"), Box(accessibleName="Message")
window.setCentralWidget(box)
box.textChanged.connect(lambda: report("Message", box.toPlainText()))
window.show()
app.exec()
