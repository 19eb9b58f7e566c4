"""Starts the apps, gives them scenes, and reads their logs."""

import contextlib
import json
import threading
from typing import NamedTuple

from websockets import ConnectionClosed
from websockets.sync.server import serve

from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.forms import browser_command, fresh, office_command
from tests.support.site import FLAGS


class App(NamedTuple):
    program: str
    web: bool = False
    # The `browser` commands have no keys and no hover.
    keys: bool = True
    # A dialog of LibreOffice has no scrolled panes, and hears of a check too late to refuse it unseen.
    panes: bool = True
    refuses: bool = True


ALL = {
    "GTK 3": App("gtk3"),
    "GTK 4": App("gtk4"),
    "Qt": App("qt"),
    "Chromium": App("chromium", web=True),
    "Firefox": App("firefox", web=True),
    "LibreOffice": App("office", panes=False, refuses=False),
    "browser": App("cdp", web=True, keys=False),
}


class Running:
    def __init__(self, desk, app):
        self.desk, self.app, self.folder = desk, app, fresh(desk, "live")
        self.log, self.scene_file = self.folder / "log", self.folder / "scene"
        self.log.touch()
        self._events, self._offset, self._server, self._page = [], 0, None, None
        self._show({"title": "Starting", "columns": [[["button", "start", "Starting"]]], "answers": {}, "tickers": []})
        self._launch()
        self._wait_for("Starting")

    def _launch(self):
        desk, program, files = self.desk, self.app.program, (self.log, self.scene_file)
        if program == "cdp":
            desk.launch("chromium", *FLAGS, self._serve(), options=["--cdp"])
        elif self.app.web:
            desk.launch(*browser_command(desk, program, self._serve()))
        elif program == "office":
            desk.spawn(SYSTEM_PYTHON, APPS / "live_office.py", *files, *office_command(fresh(desk, "office")))
        elif program == "qt":
            desk.launch(SYSTEM_PYTHON, APPS / "live_qt.py", *files)
        else:
            desk.launch(SYSTEM_PYTHON, APPS / "live_gtk.py", *files, program[-1])

    def _serve(self):
        def page(connection, request):
            if request.path == "/log":
                return None
            response = connection.respond(200, (APPS / "live.html").read_text())
            del response.headers["Content-Type"]
            response.headers["Content-Type"] = "text/html"
            return response

        def listen(connection):
            self._page = connection
            with contextlib.suppress(ConnectionClosed), self.log.open("a", buffering=1) as file:
                connection.send(self.scene_file.read_text())
                for line in connection:
                    file.write(line + "\n")

        self._server = serve(listen, "127.0.0.1", 0, process_request=page, ping_interval=None)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{self._server.socket.getsockname()[1]}/"

    def _show(self, data):
        (self.folder / "next").write_text(json.dumps(data))
        (self.folder / "next").replace(self.scene_file)
        if self._page:
            self._page.send("reload")

    def _wait_for(self, title):
        assert until(lambda: any(event.get("title") == title for event in self.events()), 90), f"no {title}"

    def open(self, scene):
        self._events.clear()
        self._show(scene.data)
        self._wait_for(scene.title)

    def events(self):
        """What the app has logged since its window was opened."""
        with self.log.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if line.endswith(b"\n"):
                    self._offset += len(line)
                    event, facts = json.loads(line)
                    self._events.append({"event": event, **facts})
        return self._events

    def has_answered(self):
        names = [event["event"] for event in self.events()]
        return names.count("done") >= names.count("hit")

    def close(self):
        if self._server:
            self._server.shutdown()
