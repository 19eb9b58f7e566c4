"""Prompts: one at a time, in the order asked."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QHBoxLayout, QPlainTextEdit, QPushButton, QVBoxLayout

from deskhand import backends
from deskhand.guard.audit import note_choice
from deskhand.guard.questions import TITLE, Question
from deskhand.ui.widgets import label, warning

Reply = Callable[[str | None], None]
_WIDTH, _MARGIN = 480, 32
_UNSCROLLED, _SCROLLED_HEIGHT = 500, 220
# A click that was meant for what lay there before, such as the previous prompt, must not allow anything.
_ARMING_MS = 500


class Prompt(QDialog):
    def __init__(self, question: Question, answer: Reply) -> None:
        super().__init__()
        self._question, self._answer = question, answer
        self.setWindowTitle(TITLE)
        self.setWindowFlag(Qt.WindowType.WindowStaysOnTopHint)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        column = QVBoxLayout(self)
        column.setContentsMargins(18, 16, 18, 16)
        column.setSpacing(12)
        column.addWidget(label(question.headline, bold=True))
        if len(question.detail) > _UNSCROLLED:
            box = QPlainTextEdit(question.detail, readOnly=True, tabChangesFocus=True)
            box.setFixedHeight(_SCROLLED_HEIGHT)
            column.addWidget(box)
        else:
            column.addWidget(label(question.detail))
        if question.warning:
            column.addWidget(warning(question.warning))
        column.addLayout(self._facts())
        column.addLayout(self._buttons())
        width = max(_WIDTH, column.minimumSize().width())
        self.setFixedSize(width, column.totalHeightForWidth(width))
        area = QGuiApplication.primaryScreen().availableGeometry()
        self.move(area.right() - width - _MARGIN, area.top() + _MARGIN)

    def _facts(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        for row, (name, text) in enumerate(self._question.facts):
            heading = label(f"{name}:")
            heading.setWordWrap(False)
            grid.addWidget(heading, row, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(label(text), row, 1)
        return grid

    def _buttons(self) -> QHBoxLayout:
        row = QHBoxLayout()
        for number, choice in enumerate(self._question.choices):
            button = QPushButton(choice, self)
            button.setAutoDefault(False)  # so Return presses none
            button.clicked.connect(lambda _=False, choice=choice: self._answer(choice))
            row.addWidget(button)
            if number:
                button.setEnabled(False)
                QTimer.singleShot(_ARMING_MS, button, lambda button=button: button.setEnabled(True))
            else:
                row.addStretch()
                button.setFocus()
        return row

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def reject(self) -> None:
        """Escape, or the window's close button."""
        self._answer(self._question.choices[0])


@dataclass
class _Open:
    expiry: QTimer
    replies: list[Reply] = field(default_factory=list)


class Prompts:
    def __init__(self) -> None:
        self._open: dict[Question, _Open] = {}
        self._showing: tuple[Question, Prompt] | None = None

    def ask(self, question: Question, reply: Reply) -> None:
        if question not in self._open:
            expiry = QTimer(singleShot=True)
            expiry.timeout.connect(lambda: self.answer(question, None))
            expiry.start(round(question.seconds * 1000))
            self._open[question] = _Open(expiry)
        self._open[question].replies.append(reply)
        self._advance()

    def withdraw(self, question: Question, reply: Reply) -> None:
        if (asked := self._open.get(question)) and reply in asked.replies:
            asked.replies.remove(reply)
            if not asked.replies:
                self.answer(question, None)

    def drop_settled(self, is_waiting: Callable[[str], bool]) -> None:
        """Close the prompts about callers on which the person has decided elsewhere."""
        for question in list(self._open):
            if question.about_caller and not is_waiting(question.about_caller):
                self.answer(question, None)

    def answer(self, question: Question, choice: str | None) -> None:
        if asked := self._open.pop(question, None):
            asked.expiry.stop()
            if choice:
                subject = f"{question.headline} {'; '.join(question.changes)}".strip()
                note_choice("prompt", subject, choice, question.files)
            self._advance()  # first, as the call that waited goes on at once, and must not find the prompt still there
            for reply in asked.replies:
                reply(choice)

    def _advance(self) -> None:
        if self._showing and self._showing[0] not in self._open:
            self._showing[1].hide()
            self._showing[1].deleteLater()
            self._showing = None
        if not self._showing and self._open:
            question = next(iter(self._open))
            self._showing = question, Prompt(question, lambda choice: self.answer(question, choice))
            self._showing[1].show()
            backends.follow_the_person()
