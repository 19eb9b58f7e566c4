"""Headless labwc, which has the standard protocols and no socket of its own."""

import contextlib
import os
import signal
from pathlib import Path
from xml.sax.saxutils import quoteattr

import psutil

from tests.support.desk import until
from tests.support.wlroots import HEADLESS, WlrootsDesk

_CONFIG = """<labwc_config><core><xwaylandPersistence>yes</xwaylandPersistence></core>
<keyboard><keybind key="Pause">{}</keybind></keyboard></labwc_config>"""
_KEY_PAUSE = 119


class LabwcDesk(WlrootsDesk):
    """labwc tells no witness whose a window is. So a test program's is found by its app id, which is its script."""

    knows_places = has_background = False
    # It lets only an app that has had input set the clipboard.
    copying = ("--tier", "foreground")

    def start(self, size):
        self._run = run = self.folder / "run"
        (run / "rc.xml").write_text(_CONFIG.format(""))
        (run / "autostart").write_text(f"env > {run}/draft && mv {run}/draft {run}/started\n")
        self._labwc = self.service("labwc", "--config-dir", run, **HEADLESS)
        assert until((run / "started").exists, 60), (self.home / "spawned.log").read_text()
        # Under this name labwc would read it when it is configured again.
        (run / "started").rename(run / "environment")
        self.join(run)
        (run / "environment").unlink()
        self.set_outputs([(0, 0, *map(int, size.split("x")), 1)])

    def set_outputs(self, outputs):
        while len(names := self._outputs()) < len(outputs):
            self.act('<action name="VirtualOutputAdd"/>')
        for name, (x, y, width, height, scale) in zip(names, outputs, strict=True):
            mode = ("--custom-mode", f"{width}x{height}", f"--pos={x},{y}", "--scale", scale)
            self.tool("wlr-randr", "--output", name, *mode, check=True)

    def _outputs(self):
        return sorted(line.split()[0] for line in self.tool("wlr-randr").splitlines() if not line.startswith(" "))

    def act(self, actions):
        """The person presses a key that is bound to them."""
        done = self._run / "acted"
        done.unlink(missing_ok=True)
        (self._run / "rc.xml").write_text(_CONFIG.format(f'{actions}<action name="Execute" command="touch {done}"/>'))
        os.kill(self._labwc, signal.SIGHUP)
        self._outputs()  # a round trip, before which it has taken the signal
        self.person_presses(_KEY_PAUSE)
        assert until(done.exists)
        (self._run / "rc.xml").write_text(_CONFIG.format(""))

    def _app_id(self, pid):
        with contextlib.suppress(psutil.Error):
            words = [Path(word).name for word in " ".join(psutil.Process(pid).cmdline()).split()]
            # A process that has only just been started has no arguments yet, and no window.
            script = next((word for word in words if word.endswith(".py")), words[0] if words else None)
            return {"person_gtk3.py": "person", "form_qt6.py": "python3"}.get(script, script)

    def window(self, pid):
        def has(*more):
            return bool(self.tool("wlrctl", "toplevel", "list", f"app_id:{self._app_id(pid)}", *more))

        return {"pid": pid, "focused": has("state:active")} if has() else None

    def focus(self, pid):
        self.tool("wlrctl", "toplevel", "focus", f"app_id:{self._app_id(pid)}", check=True)

    def place(self, pid, x, y, width, height):
        self._act_on(
            f"identifier={quoteattr(self._app_id(pid))}",
            x,
            y,
            f'<action name="ResizeTo" width="{width}" height="{height}"/>',
        )

    def move(self, app, x, y):
        self._act_on(f"title={quoteattr(app.launched['window']['title'].split(' - ')[0] + '*')}", x, y)

    def _act_on(self, query, x, y, more=""):
        move = f'<action name="MoveTo" x="{x}" y="{y}"/>'
        self.act(f'<action name="ForEach"><query {query}/><then>{more}{move}</then></action>')
