"""The desktop's pixels, fitted to the window, and forwarding the person's input to it."""

from PySide6.QtCore import QEvent, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QImage,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from deskhand.backends.x11.mirror import Mirror
from deskhand.model import Modifier, Point, Rect
from deskhand.ui.view.feed import Feed

_Key, _Mod, _Mouse = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton
_MODIFIERS = {
    Modifier.SHIFT: (_Mod.ShiftModifier, _Key.Key_Shift),
    Modifier.CTRL: (_Mod.ControlModifier, _Key.Key_Control),
    Modifier.ALT: (_Mod.AltModifier, _Key.Key_Alt),
    Modifier.SUPER: (_Mod.MetaModifier, _Key.Key_Meta),
}
# These are not forwarded: their effect is already in the characters that follow.
_LOCAL = (_Key.Key_AltGr, _Key.Key_CapsLock, _Key.Key_NumLock, _Key.Key_Mode_switch, _Key.Key_Multi_key)
_BUTTONS = {
    _Mouse.LeftButton: 1,
    _Mouse.MiddleButton: 2,
    _Mouse.RightButton: 3,
    _Mouse.BackButton: 8,
    _Mouse.ForwardButton: 9,
}
_NOTCH = 120
_BACKGROUND = QColor("#202124")


def _held(modifiers: Qt.KeyboardModifier) -> frozenset[Modifier]:
    return frozenset(name for name, (flag, _) in _MODIFIERS.items() if modifiers & flag)


class Picture(QWidget):
    # A click or a key, while the person only watches.
    ignored = Signal()

    def __init__(self, feed: Feed, width: int, height: int) -> None:
        super().__init__()
        self._feed = feed
        self._image = QImage(width, height, QImage.Format.Format_RGB32)
        self._image.fill(_BACKGROUND)
        self._live = False
        self._wheel_remainder = [0, 0]
        self.setAccessibleName("The private desktop")
        self.setMinimumSize(320, 200)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def set_live(self, live: bool) -> None:
        self._live = live
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, live)

    def draw(self, area: Rect, pixels: bytes) -> None:
        part = QImage(pixels, area.width, area.height, area.width * 4, QImage.Format.Format_RGB32)
        with QPainter(self._image) as painter:
            painter.drawImage(area.x, area.y, part)
        place = self._image_area()
        scale = place.width() / self._image.width()
        changed = QRectF(*(side * scale for side in area)).translated(place.topLeft())
        self.update(changed.toAlignedRect().adjusted(-2, -2, 2, 2))

    def _image_area(self) -> QRectF:
        """Where the image is drawn: centred, as large as fits, but never enlarged."""
        whole = QSizeF(self._image.size())
        size = whole.scaled(QSizeF(self.size()).boundedTo(whole), Qt.AspectRatioMode.KeepAspectRatio)
        left, top = (self.width() - size.width()) // 2, (self.height() - size.height()) // 2
        return QRectF(left, top, size.width(), size.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), _BACKGROUND)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self._image_area(), self._image)

    def event(self, event: QEvent) -> bool:
        if not self._live:
            if event.type() is QEvent.Type.MouseButtonPress or (isinstance(event, QKeyEvent) and event.text().strip()):
                self.ignored.emit()
            return super().event(event)
        # Here and not in keyPressEvent, before which Qt would take Tab for itself.
        if isinstance(event, QKeyEvent) and event.type() is not QEvent.Type.ShortcutOverride:
            self._key(event)
        elif isinstance(event, QMouseEvent | QWheelEvent):
            self._pointer(event)
        elif isinstance(event, QInputMethodEvent):
            self._write(event.commitString())
        else:
            # The keys that are down will be released in another window.
            if isinstance(event, QFocusEvent) and event.lostFocus():
                self._feed.send(Mirror.let_go)
            return super().event(event)
        event.accept()
        return True

    def _write(self, text: str) -> None:
        for character in text:
            self._feed.send(Mirror.tap, character, frozenset())
        self._feed.send(Mirror.hold, frozenset())

    def _key(self, event: QKeyEvent) -> None:
        held, key, text = _held(event.modifiers()), event.key(), event.text()
        down = event.type() is QEvent.Type.KeyPress
        if own := {name for name, (_, code) in _MODIFIERS.items() if code == key}:
            return self._feed.send(Mirror.hold, held | own if down else held - own)
        if not down or key in _LOCAL or _Key.Key_Dead_Grave <= key <= _Key.Key_Dead_Longsolidusoverlay:
            return None
        if held <= {Modifier.SHIFT} and text.strip() and text.isprintable():
            self._write(text)
        elif _Key.Key_Space <= key <= _Key.Key_AsciiTilde:  # for a shortcut, Qt gives the Latin key in any layout
            self._feed.send(Mirror.tap, chr(key).lower(), held)
        else:
            self._feed.send(Mirror.tap, hex(event.nativeVirtualKey()), held)
        return self._feed.send(Mirror.hold, held)

    def _pointer(self, event: QMouseEvent | QWheelEvent) -> None:
        place, at = self._image_area(), event.position()
        pressing = event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
        if not place.contains(at) and (pressing or (not event.buttons() and event.type() is QEvent.Type.MouseMove)):
            return
        scale = self._image.width() / place.width()
        x, y = (int((at.x() - place.x() + 0.5) * scale), int((at.y() - place.y() + 0.5) * scale))
        point = Point(min(max(x, 0), self._image.width() - 1), min(max(y, 0), self._image.height() - 1))
        self._feed.send(Mirror.move, point)
        if event.type() is QEvent.Type.MouseMove:
            return
        self._feed.send(Mirror.hold, _held(event.modifiers()))
        if isinstance(event, QWheelEvent):
            self._wheel(event)
        elif event.button() in _BUTTONS:
            self._feed.send(Mirror.button, _BUTTONS[event.button()], pressing)

    def _wheel(self, event: QWheelEvent) -> None:
        """A touchpad scrolls by fractions of a notch, which add up."""
        for axis, (turn, back, forward) in enumerate([(event.angleDelta().y(), 4, 5), (event.angleDelta().x(), 6, 7)]):
            notches = int((self._wheel_remainder[axis] + turn) / _NOTCH)
            self._wheel_remainder[axis] += turn - notches * _NOTCH
            for down in (True, False) * abs(notches):
                self._feed.send(Mirror.button, back if notches > 0 else forward, down)
