"""Takes requests from hosts and commands, and leaves when nothing needs showing."""

import contextlib
import json
from typing import Any

from PySide6.QtCore import QCoreApplication, QFileSystemWatcher, QTimer
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from deskhand.folders import state_folder
from deskhand.guard import decisions, questions
from deskhand.guard.audit import AuditLog
from deskhand.guard.decisions import Standing
from deskhand.guard.pause import Pause
from deskhand.guard.questions import Question
from deskhand.guard.rules import own_path
from deskhand.model import DeskhandError
from deskhand.ui import overview
from deskhand.ui.cursor import Cursors, picture
from deskhand.ui.notice import PauseNotice
from deskhand.ui.panel import Panel
from deskhand.ui.prompts import Prompts
from deskhand.ui.tray import Tray

_REFRESH_MS = 150
_LINGER_MS = 3000
_TRAY_RETRY_MS = 2000


def _send(connection: QLocalSocket, **message: Any) -> None:
    connection.write(f"{json.dumps(message)}\n".encode())
    connection.flush()


class Service:
    def __init__(self, address: str) -> None:
        self._prompts = Prompts()
        self._cursors = Cursors()
        self._panel = Panel(self._from_panel)
        self._notice = PauseNotice()
        self._stop_prefix: str | None = None
        self._tray = Tray(self._from_tray, self._open_panel)
        self._tray.menu.aboutToShow.connect(lambda: self._tray.fill(overview.read(stop_prefix=self._stop_prefix)))
        self._failure = ""
        # Each connection, with what it says of its work if it is a host's.
        self._connections: dict[QLocalSocket, str | None] = {}
        self._refresh_timer = QTimer(singleShot=True, interval=_REFRESH_MS)
        self._refresh_timer.timeout.connect(self._refresh)
        self._tray_timer = QTimer(singleShot=True, interval=_TRAY_RETRY_MS)
        self._tray_timer.timeout.connect(self._refresh)
        self._exit_timer = QTimer(interval=_LINGER_MS)
        self._exit_timer.timeout.connect(self._leave_if_unneeded)
        self._exit_timer.start()
        self._files = QFileSystemWatcher()
        self._files.directoryChanged.connect(self._changed)
        self._files.fileChanged.connect(self._changed)
        self._server = QLocalServer()
        self._server.newConnection.connect(self._accept)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.setListenBacklogSize(512)
        QLocalServer.removeServer(address)
        if not self._server.listen(address):
            raise SystemExit(self._server.errorString())
        self._refresh()

    def _accept(self) -> None:
        while connection := self._server.nextPendingConnection():
            self._connections[connection] = None
            self._exit_timer.stop()
            connection.readyRead.connect(lambda connection=connection: self._read(connection))
            connection.disconnected.connect(lambda connection=connection: self._drop(connection))
            _send(connection, ready=True)

    def _drop(self, connection: QLocalSocket) -> None:
        self._connections.pop(connection, None)
        connection.deleteLater()
        if not self._connections:
            self._exit_timer.start()
        self._changed()

    def _read(self, connection: QLocalSocket) -> None:
        while connection.canReadLine():
            request = json.loads(bytes(connection.readLine().data()))
            if "ask" in request:
                self._ask(connection, Question.model_validate(request["ask"]))
            elif "tray" in request:
                self._connections[connection] = request["tray"]
                self._stop_prefix = request.get("stop_prefix")
                self._changed()
            elif "cursor" in request:
                self._cursors.show(request["cursor"])
            elif "draw_cursor" in request:
                _send(connection, **picture(request["draw_cursor"]))
            elif "stopped_by" in request:
                self._notice.announce(request["stopped_by"])
                _send(connection, shown=True)
            elif "panel" in request:
                self._open_panel()
                _send(connection, shown=True)

    def _ask(self, connection: QLocalSocket, question: Question) -> None:
        def reply(choice: str | None) -> None:
            _send(connection, answer=choice)

        connection.disconnected.connect(lambda: self._prompts.withdraw(question, reply))
        self._prompts.ask(question, reply)

    def _open_panel(self) -> None:
        self._panel.showNormal()
        self._refresh()
        self._panel.raise_()
        self._panel.activateWindow()

    def _from_tray(self, action: overview.Action) -> None:
        """Many desktops draw the menu themselves. A host cannot then keep agents off it, so a prompt must follow."""
        self._apply_or_ask(action, "The tray's menu was used to", is_trusted=self._tray.menu.is_own_window)

    def _from_panel(self, action: overview.Action) -> None:
        self._apply_or_ask(action, "The panel was used to", is_trusted=True)

    def _apply_or_ask(self, action: overview.Action, source: str, *, is_trusted: bool) -> None:
        """A button has no room to say what allowing a terminal means, so that leads to a prompt wherever it is."""
        with contextlib.suppress(DeskhandError, OSError):  # told when it is carried out
            question = questions.about_loosening(source, action.change().loosens)
            if question.changes and (question.warning or not is_trusted):
                self._prompts.ask(
                    question, lambda choice: self._apply_change(action) if choice == questions.ALLOW else None
                )
                return
        self._apply_change(action)

    def _apply_change(self, action: overview.Action) -> None:
        """No agent can send input to these windows, so a click here is the person's yes."""
        self._failure = ""
        try:
            action.apply()
        except (DeskhandError, OSError) as error:
            self._failure = overview.error_line(error)
            self._open_panel()
        self._changed()

    def _changed(self, *_: object) -> None:
        if not self._refresh_timer.isActive():
            self._refresh_timer.start()

    def _refresh(self) -> None:
        # A file that is replaced drops out of the watch. The log changes at every call, and only the panel shows it.
        wanted = [state_folder(), own_path().parent, own_path(), *[AuditLog().path] * self._panel.isVisible()]
        paths = {str(path) for path in wanted if path.exists()}
        watched = {*self._files.files(), *self._files.directories()}
        for path in paths ^ watched:
            (self._files.addPath if path in paths else self._files.removePath)(path)
        state = "paused" if Pause().on else "working" if "working" in self._connections.values() else "idle"
        self._tray.display(state)
        if state != "paused":
            self._notice.hide()
        if self._tray.menu.isEmpty():
            self._tray.fill(overview.read(stop_prefix=self._stop_prefix))
        # While paused, the icon outlasts the host: it is the way to resume.
        # Qt never places an icon that was shown before the desktop's tray had started.
        self._tray.setVisible((any(self._connections.values()) or state == "paused") and Tray.isSystemTrayAvailable())
        if state != "idle" and not self._tray.isVisible():
            self._tray_timer.start()
        if self._panel.isVisible():
            now = overview.read(stop_prefix=self._stop_prefix)
            now.problem = now.problem or self._failure
            self._panel.display(now, state)
        with contextlib.suppress(DeskhandError, OSError):
            callers = decisions.store().read().callers
            self._prompts.drop_settled(lambda name: name in callers and callers[name].standing is Standing.WAITING)

    def _leave_if_unneeded(self) -> None:
        if not (self._connections or self._panel.isVisible() or self._notice.isVisible() or self._tray.isVisible()):
            self._server.close()
            QCoreApplication.quit()
