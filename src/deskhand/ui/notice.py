"""What shows that the stop key has paused all input. Not every desktop has a tray to turn orange."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QMouseEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel

from deskhand.ui.widgets import icon, label, set_text

_WIDTH, _MARGIN, _ICON = 420, 32, 40
_SHOWN_MS = 8000


class PauseNotice(QFrame):
    def __init__(self) -> None:
        # As a tooltip it takes neither the focus nor a key, and the person may still be holding one.
        super().__init__(None, Qt.WindowType.ToolTip)
        self.setWindowTitle("deskhand paused")
        self.setFrameShape(QFrame.Shape.Box)
        self._detail, picture = label(""), QLabel()
        picture.setPixmap(icon("paused").pixmap(_ICON))
        grid = QGridLayout(self)
        grid.setContentsMargins(16, 14, 16, 14)
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(1, 1)
        grid.addWidget(picture, 0, 0, 2, 1)
        grid.addWidget(label("Agents are paused", bold=True), 0, 1)
        grid.addWidget(self._detail, 1, 1)
        self._timer = QTimer(singleShot=True, interval=_SHOWN_MS)
        self._timer.timeout.connect(self.hide)

    def announce(self, deed: str) -> None:
        set_text(self._detail, f"You {deed}. To go on, choose Resume in the tray, or run: deskhand resume")
        self.setFixedSize(_WIDTH, self.heightForWidth(_WIDTH))
        area = QGuiApplication.primaryScreen().availableGeometry()
        self.move(area.center().x() - _WIDTH // 2, area.top() + _MARGIN)
        self.show()
        self._timer.start()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()
