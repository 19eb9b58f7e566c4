"""The pieces that deskhand's windows share."""

import functools
import re

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QLabel

# Qt breaks a line only between words, and would cut off the end of a long path, which is the part that matters.
_LONG_WORD = re.compile(r"\S{28}(?=\S)")
_COLOURS = {"idle": "#6b7280", "working": "#1d6fe0", "paused": "#c2570c"}
_POINTER = [(22, 12), (22, 46), (30, 39), (36, 52), (42, 49), (36, 37), (47, 36)]


@functools.cache
def icon(state: str) -> QIcon:
    """The three states differ in shape as well as colour, and are legible on a light or a dark panel."""
    picture, white = QPixmap(64, 64), QColor("white")
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(_COLOURS[state]))
        painter.drawEllipse(1, 1, 62, 62)
        if state == "paused":
            painter.fillRect(20, 17, 9, 30, white)
            painter.fillRect(35, 17, 9, 30, white)
        else:
            painter.setPen(QPen(white, 3))
            painter.setBrush(white if state == "working" else Qt.BrushStyle.NoBrush)
            painter.drawPolygon([QPoint(*corner) for corner in _POINTER])
    return QIcon(picture)


def label(text: str, *, bold: bool = False) -> QLabel:
    """Text from outside is shown as it is, never as markup."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    set_text(made, text)
    made.setWordWrap(True)
    font = made.font()
    font.setBold(bold)
    made.setFont(font)
    return made


def warning(text: str) -> QLabel:
    """Its colours are its own, so that it is legible under a light or a dark theme."""
    made = label(text)
    made.setStyleSheet("background: #fdf0d5; color: #4a2c00; border-left: 4px solid #c2570c; padding: 8px;")
    return made


def set_text(widget: QLabel, text: str) -> None:
    widget.setText(_LONG_WORD.sub("\\g<0>\u200b", text))
    widget.setAccessibleName(text)
