"""The agent cursor: a pointer with the caller's name, through which clicks pass."""

import base64
import math
import time
import zlib
from typing import Any

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QGuiApplication,
    QImage,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPaintEvent,
    QPen,
    QPolygonF,
    QRasterWindow,
    QRegion,
    QTransform,
)

from deskhand.guard.questions import one_line
from deskhand.model.window import CURSOR_SECONDS, CURSOR_TITLE

_LINGER_MS = CURSOR_SECONDS * 1000
# White text reads on each of them.
_COLOURS = ("#6741d9", "#0b7285", "#c2255c", "#1864ab", "#2b7a3e", "#b3450b")
_ARROW = ((0, 0), (0, 22), (6, 16), (16, 16))
_NAME_OFFSET = 13, 20
_WIDEST_NAME = 180
_PADDING, _RIM = 8, 2


class Drawing:
    """What one cursor looks like, in the screen's coordinates."""

    def __init__(self, request: dict[str, Any], tip: QPoint, room: QRect) -> None:
        name, arrow = one_line(request["name"], 100), request["arrow"]
        self._colour = QColor(_COLOURS[zlib.crc32(request["agent"].encode()) % len(_COLOURS)])
        self._font = QGuiApplication.font()
        self._font.setBold(True)
        metrics = QFontMetrics(self._font)
        self._name = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
        tag = QRect(0, 0, metrics.horizontalAdvance(self._name) + 2 * _PADDING, metrics.height() + _PADDING - 2)
        inner = room.adjusted(_RIM, _RIM, -_RIM, -_RIM)
        # Near an edge it turns round, so that it stays in the window and its name stays off the target.
        right = -1 if tip.x() + 2 * _NAME_OFFSET[0] > inner.right() else 1
        down = -1 if tip.y() + _NAME_OFFSET[1] + tag.height() > inner.bottom() else 1
        offset = QPoint(_NAME_OFFSET[0], _NAME_OFFSET[1] if down > 0 else -_NAME_OFFSET[1] - tag.height())
        tag.moveTopLeft(tip + (offset if arrow else QPoint(-tag.width() // 2, 0)))
        tag.moveLeft(max(inner.left(), min(tag.left(), inner.right() - tag.width())))
        shape = QPainterPath()
        shape.addRoundedRect(QRectF(tag), 6, 6)
        if arrow:
            head = QPainterPath()
            head.addPolygon(QPolygonF([QPointF(tip.x() + x * right, tip.y() + y * down) for x, y in _ARROW]))
            head.closeSubpath()
            shape = shape.united(head)
        rim = QPen(QColor("white"), 2 * _RIM)
        rim.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        self.outline = shape.united(QPainterPathStroker(rim).createStroke(shape))
        self.box = self.outline.boundingRect().toAlignedRect() & room
        self._shape, self._tag = shape, tag

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(-self.box.topLeft())
        painter.fillPath(self.outline, QColor("white"))
        painter.fillPath(self._shape, self._colour)
        painter.setFont(self._font)
        painter.setPen(QColor("white"))
        painter.drawText(self._tag, Qt.AlignmentFlag.AlignCenter, self._name)


def picture(request: dict[str, Any]) -> dict[str, Any]:
    """For a desktop on which no window can be placed, and whose host shows the cursor by other means."""
    drawing, ratio = Drawing(request, QPoint(*request["point"]), QRect(*request["room"])), math.ceil(request["scale"])
    box = drawing.box
    image = QImage(box.size() * ratio, QImage.Format.Format_RGBA8888)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        drawing.paint(painter)
    return {
        "area": [box.x(), box.y(), box.width(), box.height()],
        "size": [image.width(), image.height()],
        "rgba": base64.b64encode(zlib.compress(image.constBits())).decode(),
    }


class Cursor(QRasterWindow):
    """Not a widget, so that a screen reader hears nothing of it. Shaped, as there may be no compositor."""

    def __init__(self) -> None:
        super().__init__()
        kind = Qt.WindowType
        # As a tooltip, it is in no build's list of windows.
        self.setFlags(
            kind.ToolTip
            | kind.FramelessWindowHint
            | kind.WindowStaysOnTopHint
            | kind.WindowTransparentForInput
            | kind.WindowDoesNotAcceptFocus
            | kind.NoDropShadowWindowHint
        )
        self.setTitle(CURSOR_TITLE)
        self._drawing: Drawing | None = None
        self.create()

    def point(self, drawing: Drawing) -> None:
        self._drawing, box = drawing, drawing.box
        self.hide()  # it changes only while hidden, so that a host can tell all that it uncovers
        self.setGeometry(box)
        polygons = drawing.outline.toFillPolygons(QTransform.fromTranslate(-box.x(), -box.y()))
        self.setMask(sum((QRegion(each.toPolygon()) for each in polygons), QRegion()))
        self.show()
        if not _on_a_mac():  # there it would activate this process, and take the person's focus
            self.raise_()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), self.height(), QColor("white"))
            if self._drawing:
                self._drawing.paint(painter)


class Cursors:
    """One for each agent at work, which goes a moment after its last action."""

    def __init__(self) -> None:
        self._shown: dict[str, tuple[Cursor, QTimer]] = {}
        # Made ahead and used again, since a host takes a new window for a sign that its action is not over.
        self._spare = [Cursor()]

    def show(self, request: dict[str, Any]) -> None:
        agent, left = request["agent"], _LINGER_MS - round((time.time() - request["time"]) * 1000)
        if not request["room"] or left <= 0:
            self._remove(agent)
            return
        if agent not in self._shown:
            leaving = QTimer(singleShot=True)
            leaving.timeout.connect(lambda: self._remove(agent))
            self._shown[agent] = self._spare.pop() if self._spare else Cursor(), leaving
        cursor, leaving = self._shown[agent]
        cursor.point(Drawing(request, *_in_qt_points(QPoint(*request["point"]), QRect(*request["room"]))))
        leaving.start(min(left, _LINGER_MS))

    def _remove(self, agent: str) -> None:
        if agent in self._shown:
            cursor, leaving = self._shown.pop(agent)
            leaving.stop()
            cursor.hide()
            self._spare.append(cursor)


def _on_a_mac() -> bool:
    return QGuiApplication.platformName() == "cocoa"


def _in_qt_points(tip: QPoint, room: QRect) -> tuple[QPoint, QRect]:
    """X11 counts pixels, and macOS points. Qt scales each screen about its own top left corner."""
    for screen in () if _on_a_mac() else QGuiApplication.screens():
        corner, ratio = screen.geometry().topLeft(), screen.devicePixelRatio()
        if screen.geometry().contains(scaled := corner + (tip - corner) / ratio):
            return scaled, QRect(corner + (room.topLeft() - corner) / ratio, room.size() / ratio)
    return tip, room
