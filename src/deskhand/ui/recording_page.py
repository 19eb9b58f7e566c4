"""Opening a recording's page in the person's browser."""

import threading
from pathlib import Path

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLabel

from deskhand.model import DeskhandError
from deskhand.tracing.files import write_private
from deskhand.ui.overview import error_line


class RecordingPage(QLabel):
    """A line of the panel that says where the page is, since a browser may fail to open it."""

    _written = Signal(str)
    _failed = Signal(str)

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hide()
        self._written.connect(self._browse)
        self._failed.connect(self.setText)

    def open(self, trace: Path) -> None:
        self.setText("Making the recording's page…")
        self.show()
        # A long trace takes seconds, and prompts must not wait for it.
        threading.Thread(target=self._write, args=[trace], daemon=True).start()

    def _write(self, trace: Path) -> None:
        from deskhand import commands  # noqa: F401 - the page needs their declarations
        from deskhand.tracing.format import read
        from deskhand.tracing.page import page

        output = trace.with_suffix(".trace.html")
        try:
            write_private(output, page(read(trace)))
        except (DeskhandError, OSError) as error:
            self._failed.emit(error_line(error))
        else:
            self._written.emit(str(output))

    def _browse(self, page: str) -> None:
        opened = QDesktopServices.openUrl(QUrl.fromLocalFile(page))
        self.setText(f"{'Your browser was asked to open' if opened else 'Open this page in a browser:'} {page}")
