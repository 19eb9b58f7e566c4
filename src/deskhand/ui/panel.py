"""The panel: the tray's contents as a window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QListWidget, QPushButton, QScrollArea, QVBoxLayout, QWidget

from deskhand.ui.activity import Line
from deskhand.ui.overview import Action, Overview, Row
from deskhand.ui.recording_page import RecordingPage
from deskhand.ui.widgets import icon, label, set_text

STATES = {"idle": "No agent is working", "working": "An agent is working", "paused": "Paused: agents can send no input"}


class _Rows(QScrollArea):
    def __init__(self, title: str, apply_change: Callable[[Action], None], show: Callable[[Path], None]) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._apply_change, self._show = apply_change, show
        self._rows: list[Row] | None = None

    def list_rows(self, rows: list[Row]) -> None:
        if rows == self._rows:  # rebuilding would lose the keyboard's place
            return
        self._rows, page = rows, QFrame()
        column = QVBoxLayout(page)
        for row in rows:
            column.addLayout(self._line(row))
        if not rows:
            column.addWidget(label("None to show."))
        column.addStretch()
        if old := self.takeWidget():
            old.deleteLater()  # one of its buttons may be in the middle of a click
        self.setWidget(page)

    def _line(self, row: Row) -> QHBoxLayout:
        line, words = QHBoxLayout(), QVBoxLayout()
        words.setSpacing(0)
        words.addWidget(label(row.name, bold=True))
        words.addWidget(label(row.state.capitalize()[0] + row.state[1:] + f": {row.detail}" * bool(row.detail)))
        line.addLayout(words, 1)
        buttons = {"Show Recording": partial(self._show, row.recording)} if row.recording else {}
        buttons |= {action.text: partial(self._apply_change, action) for action in row.actions}
        for text, work in buttons.items():
            button = QPushButton(text)
            button.setAccessibleName(f"{text} {row.name}")
            button.clicked.connect(lambda _=False, work=work: work())
            line.addWidget(button)
        return line


def _item(line: Line) -> str:
    return f"{line.what}\n{' · '.join(filter(None, (line.time, line.who, line.facts)))}"


class Panel(QWidget):
    def __init__(self, apply_change: Callable[[Action], None]) -> None:
        super().__init__()
        self.setWindowTitle("deskhand")
        self.resize(700, 700)
        self._overview: Overview | None = None
        self._icon, self._state, self._problem = QLabel(), label("", bold=True), label("")
        self._switch = QPushButton()
        self._switch.clicked.connect(lambda: self._overview and apply_change(self._overview.switch))
        self._stop_key, self._page = label(""), RecordingPage()
        self._agents = _Rows("Agents", apply_change, self._page.open)
        self._apps = _Rows("Apps", apply_change, self._page.open)
        self._activity = QListWidget()
        self._activity.setWordWrap(True)
        self._activity.setAlternatingRowColors(True)
        self._activity.setSpacing(3)
        self._activity.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._activity.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._activity.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self._activity.setAccessibleName("Recent activity")
        head, column = QHBoxLayout(), QVBoxLayout(self)
        head.addWidget(self._icon)
        words = QVBoxLayout()
        words.setSpacing(0)
        words.addWidget(self._state)
        words.addWidget(self._stop_key)
        head.addLayout(words, 1)
        head.addWidget(self._switch)
        column.addLayout(head)
        column.addWidget(self._problem)
        column.addWidget(self._page)
        for part, share in ((self._agents, 3), (self._apps, 3), (self._activity, 7)):
            column.addSpacing(4)
            column.addWidget(label(part.accessibleName(), bold=True))
            column.addWidget(part, share)

    def display(self, overview: Overview, state: str) -> None:
        self._icon.setPixmap(icon(state).pixmap(28))
        set_text(self._state, STATES[state])
        set_text(self._stop_key, overview.stop_key)
        set_text(self._problem, overview.problem)
        self._problem.setVisible(bool(overview.problem))
        self._switch.setText(overview.switch.text)
        self._agents.list_rows(overview.agents)
        self._apps.list_rows(overview.apps)
        if not self._overview or overview.activity != self._overview.activity:
            self._activity.clear()
            self._activity.addItems(list(map(_item, overview.activity)))
        self._overview = overview
        order = [self._switch, *self._agents.findChildren(QPushButton), *self._apps.findChildren(QPushButton)]
        for first, second in zip(order, [*order[1:], self._activity], strict=True):
            self.setTabOrder(first, second)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()
        else:
            super().keyPressEvent(event)
