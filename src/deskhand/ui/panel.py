"""The panel: the tray's contents as a window."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QListWidget, QPushButton, QScrollArea, QVBoxLayout, QWidget

from deskhand.ui.overview import Action, Overview, Row
from deskhand.ui.widgets import icon, label, set_text

STATES = {"idle": "No agent is working", "working": "An agent is working", "paused": "Paused: agents can send no input"}


class _Rows(QScrollArea):
    def __init__(self, title: str, apply_change: Callable[[Action], None]) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._apply_change = apply_change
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
        for action in row.actions:
            button = QPushButton(action.text)
            button.setAccessibleName(f"{action.text} {row.name}")
            button.clicked.connect(lambda _=False, action=action: self._apply_change(action))
            line.addWidget(button)
        return line


class Panel(QWidget):
    def __init__(self, apply_change: Callable[[Action], None]) -> None:
        super().__init__()
        self.setWindowTitle("deskhand")
        self.resize(620, 680)
        self._overview: Overview | None = None
        self._icon, self._state, self._problem = QLabel(), label("", bold=True), label("")
        self._switch = QPushButton()
        self._switch.clicked.connect(lambda: self._overview and apply_change(self._overview.switch))
        self._agents = _Rows("Agents", apply_change)
        self._apps = _Rows("Apps", apply_change)
        self._activity = QListWidget()
        self._activity.setAccessibleName("Recent activity")
        head, column = QHBoxLayout(), QVBoxLayout(self)
        head.addWidget(self._icon)
        head.addWidget(self._state, 1)
        head.addWidget(self._switch)
        column.addLayout(head)
        column.addWidget(self._problem)
        for part in (self._agents, self._apps, self._activity):
            column.addSpacing(4)
            column.addWidget(label(part.accessibleName(), bold=True))
            column.addWidget(part, 1)

    def display(self, overview: Overview, state: str) -> None:
        self._icon.setPixmap(icon(state).pixmap(28))
        set_text(self._state, STATES[state])
        set_text(self._problem, overview.problem)
        self._problem.setVisible(bool(overview.problem))
        self._switch.setText(overview.switch.text)
        self._agents.list_rows(overview.agents)
        self._apps.list_rows(overview.apps)
        if not self._overview or overview.activity != self._overview.activity:
            self._activity.clear()
            self._activity.addItems(overview.activity)
        self._overview = overview
        order = [self._switch, *self._agents.findChildren(QPushButton), *self._apps.findChildren(QPushButton)]
        for first, second in zip(order, [*order[1:], self._activity], strict=True):
            self.setTabOrder(first, second)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()
        else:
            super().keyPressEvent(event)
