"""The person's copy: `copier.py LOG SELECTION` offers a text, some HTML, a large image and a format of its own."""

import random
import sys

from PyQt5 import QtCore, QtGui
from report import report

app = QtGui.QGuiApplication([])
content = QtCore.QMimeData()
content.setText("their words")
content.setHtml("<b>their</b> words")
content.setData("application/x-theirs", b"\0\1\2")
content.setData("image/png", random.Random(0).randbytes(900_000))
app.clipboard().setMimeData(
    content, QtGui.QClipboard.Selection if sys.argv[2] == "primary" else QtGui.QClipboard.Clipboard
)
report("copied")
app.exec()
