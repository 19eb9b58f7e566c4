"""The live view: a bar that says who is in control, above the desktop's picture."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from deskhand.desktops import PrivateDesktop
from deskhand.guard.audit import note_choice
from deskhand.guard.takeover import Takeover
from deskhand.model import Rect
from deskhand.ui.view.feed import Feed
from deskhand.ui.view.picture import Picture
from deskhand.ui.widgets import icon, label, set_text

_SWITCH = "Ctrl+Alt+H"
_MOST_OF_SCREEN = 0.85
_WATCHING = "Watching. Your clicks and keys are not sent."
_HINT = "Watching. Choose Take Over to click and type."
_IN_CONTROL = "You are in control. Agents can look, but send no input."
_ALERT = "#bar { background: #c2570c } #bar QLabel { color: white }"


class ViewWindow(QWidget):
    def __init__(self, desktop: PrivateDesktop, shown: Callable[[], None]) -> None:
        """It shows itself with its first picture, and then calls `shown`."""
        super().__init__()
        self._name, self._shown = desktop.name, shown
        self._takeover, self._in_control = Takeover(desktop.name), False
        self._feed = Feed(desktop.environment)
        width, height = map(int, desktop.size.split("x"))
        self._picture = Picture(self._feed, width, height)
        self._bar, self._icon, self._state = QFrame(), QLabel(), label("", bold=True)
        self._bar.setObjectName("bar")
        self._state.setWordWrap(False)  # or the picture would move whenever the text changes
        self._switch = QPushButton()
        self._switch.setToolTip(_SWITCH)
        row, column = QHBoxLayout(self._bar), QVBoxLayout(self)
        for part, stretch in ((self._icon, 0), (self._state, 1), (self._switch, 0)):
            row.addWidget(part, stretch)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._bar)
        column.addWidget(self._picture, 1)
        self.setWindowTitle(f"{desktop.name} - deskhand")
        self._display()
        self._fit(QSize(width, height))
        self._switch.clicked.connect(self._toggle)
        QShortcut(QKeySequence(_SWITCH), self, self._toggle, autoRepeat=False)
        self._picture.ignored.connect(lambda: set_text(self._state, _HINT))
        self._feed.drawn.connect(self._draw)
        self._feed.ended.connect(self._end)
        self._feed.start()

    def _fit(self, whole: QSize) -> None:
        bar = QSize(0, self._bar.sizeHint().height())
        room = self.screen().availableSize() * _MOST_OF_SCREEN - bar
        self.resize(whole.scaled(room.boundedTo(whole), Qt.AspectRatioMode.KeepAspectRatio) + bar)

    def _draw(self, area: Rect, pixels: bytes) -> None:
        self._picture.draw(area, pixels)
        self._feed.acknowledge()
        if not self.isVisible():
            self.show()
            self._shown()

    def _end(self) -> None:
        """The desktop has stopped."""
        if not self.isVisible():
            raise SystemExit("the desktop gave no picture")
        self.close()

    def _toggle(self) -> None:
        self._in_control = not self._in_control
        if self._in_control:
            self._takeover.begin()
        else:
            self._feed.finish()
            self._takeover.end()
        note_choice("desktop view", self._name, "took over" if self._in_control else "handed back")
        self._display()

    def _display(self) -> None:
        in_control = self._in_control
        set_text(self._state, _IN_CONTROL if in_control else _WATCHING)
        self._icon.setPixmap(icon("paused" if in_control else "working").pixmap(24))
        self._bar.setStyleSheet(_ALERT if in_control else "")
        self._switch.setText("Hand Back" if in_control else "Take Over")
        self._picture.set_live(in_control)
        self._picture.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._in_control:
            self._toggle()
        self._feed.drawn.disconnect(self._draw)
        super().closeEvent(event)
