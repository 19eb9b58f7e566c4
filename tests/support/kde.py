"""Headless KWin 6, with KDE's portal and a stand-in for the person who answers its dialog."""

import asyncio
import contextlib
import json
import subprocess
import sysconfig
import threading

import psutil
from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

from deskhand.backends.wayland.devices import US_KEYS
from deskhand.backends.wayland.kde.window_pictures import WindowPictures
from deskhand.backends.wayland.portals.libei import Sender
from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.wayland import WaylandDesk

_FILES = {
    "kdeglobals": "[KDE]\nAnimationDurationFactor=0\nCursorBlinkRate=0\n",
    "kscreenlockerrc": "[Daemon]\nAutolock=false\n",
    "kwinrc": "[Desktops]\nNumber=2\n[Effect-overview]\nBorderActivate=9\n[Plugins]\nblurEnabled=false\n",
}
# No service is started on demand, so that a test has only what it started.
_BUS = """<busconfig><listen>{address}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
# A script of the tests' own. It evaluates what the reply to its call says, and calls again with the value.
_WITNESS = """
const box = r => [r.x, r.y, r.width, r.height].map(Math.round);
const windows = () => Array.from(workspace.stackingOrder).filter(w => !w.deleted && !w.hidden && !w.outline).reverse();
const of = pids => windows().find(w => pids.includes(w.pid) && !w.popupWindow);
function ask(told) {
    callDBus(TESTS, '/', 'test.Witness', 'Next', JSON.stringify(told), code => {
        try { ask({value: eval(code)}); } catch (error) { ask({error: String(error)}); }
    });
}
ask({});
"""
_KWIN = "org.kde.KWin"
_BACK_END = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/libexec/xdg-desktop-portal-kde"
_PORTAL = "/usr/libexec/xdg-desktop-portal"
_KEYS = US_KEYS | {" ": 57}
_ESCAPE, _CAPS_LOCK, _SHIFT, _LEFT_BUTTON = 1, 58, 42, 0x110


class KdeDesk(WaylandDesk):
    holds_keys = False
    copying = ("--tier", "foreground")
    # What the person does at the portal's dialog: share, once (without letting it remember), cancel, or None.
    wish = "share"

    def __init__(self, name, size="1280x800", *, opengl=True):
        self.dialogs, self._opengl, self._parts, self._bus, self._seat = 0, opengl, {}, None, None
        self._loop, self._ending, self._turn = asyncio.new_event_loop(), threading.Event(), threading.Lock()
        self._threads = [threading.Thread(target=self._loop.run_forever, daemon=True)]
        self._threads[0].start()
        super().__init__(name, size)

    def start_bus(self):
        for name, address in (("bus", "SESSION"), ("system", "SYSTEM")):
            self.environment[f"DBUS_{address}_BUS_ADDRESS"] = listen = f"unix:path={self.folder}/run/{name}"
            (self.folder / name).write_text(_BUS.format(address=listen))
            self.service("dbus-daemon", "--nofork", f"--config-file={self.folder / name}")
            assert until((self.folder / "run" / name).exists)

    def start(self, size):
        self.environment |= {"XDG_CURRENT_DESKTOP": "KDE", "KDE_SESSION_VERSION": "6", "GSETTINGS_BACKEND": "keyfile"}
        for name, text in _FILES.items():
            (self.home / ".config" / name).write_text(text)
        # KWin lets its portal share the screen only if it finds the portal's desktop entry, in a menu of all entries.
        (self.home / ".config/menus").mkdir()
        (self.home / ".config/menus/applications.menu").write_text(
            "<Menu><Name>All</Name><DefaultAppDirs/><Include><All/></Include></Menu>"
        )

        async def connect():
            bus = await MessageBus(self.environment["DBUS_SESSION_BUS_ADDRESS"], negotiate_unix_fd=True).connect()
            bus.add_message_handler(self._on_call)
            return bus

        self._bus = self._wait(connect())
        self.service("/usr/libexec/at-spi-bus-launcher", "--launch-immediately")
        self.service("pipewire")
        self.service("/usr/libexec/xdg-permission-store")
        self._await_name("org.a11y.Bus")
        assert until((self.folder / "run/pipewire-0").exists, 60), self._said()
        self.service("wireplumber")
        if self._opengl:
            build = ["gcc", "-shared", "-fPIC", "-I/usr/include/libdrm", APPS / "no_gpu.c"]
            subprocess.run([*build, "-o", self.folder / "no_gpu.so"], check=True)
        WindowPictures(self.environment).install()
        self.log_in(size)
        self._threads.append(threading.Thread(target=self._attend, daemon=True))
        self._threads[-1].start()

    def _part(self, program, *arguments, **environment):
        self._parts[program] = psutil.Process(self.service(program, *arguments, **environment))

    def log_in(self, size, monitors=1):
        """Start KWin and the portals anew. Apps do not outlast that."""
        if self._parts:
            self("stop")
        with self._turn:
            while self._parts:
                process = self._parts.popitem()[1]
                self.kill_trees([process.pid])
                psutil.wait_procs([process], 60)
            for name in ("WAYLAND_DISPLAY", "DISPLAY"):
                self.environment.pop(name, None)
            self._start_kwin(size, monitors)
        self._wait(self._plug_in())
        self._wait(self._seat.wait_for_devices())
        self._part(_BACK_END, QT_LINUX_ACCESSIBILITY_ALWAYS_ON="1", QT_QUICK_BACKEND="software")
        self._await_name("org.freedesktop.impl.portal.desktop.kde")
        self._part(_PORTAL)
        self._await_name("org.freedesktop.portal.Desktop")

    def _start_kwin(self, size, monitors):
        told, (width, height) = self.folder / "environment", size.split("x")
        told.unlink(missing_ok=True)
        drawing = {"KWIN_COMPOSE": "Q"}
        if self._opengl:
            drawing = {"LD_PRELOAD": str(self.folder / "no_gpu.so"), "GBM_ALWAYS_SOFTWARE": "1", "LP_NUM_THREADS": "0"}
        self._part(
            *("kwin_wayland", "--virtual", "--xwayland", "--no-kactivities"),
            *("--width", width, "--height", height, "--output-count", monitors),
            f"sh -c 'env > {told}.draft && mv {told}.draft {told}'",
            KWIN_DISABLE_VULKAN="1",
            **drawing,
        )
        assert until(told.exists, 120), self._said()
        found = dict(line.partition("=")[::2] for line in told.read_text().splitlines())
        self.environment |= {name: found[name] for name in ("WAYLAND_DISPLAY", "DISPLAY")}
        self._calls = asyncio.Queue()
        (self.folder / "witness.js").write_text(f"const TESTS = '{self._bus.unique_name}';{_WITNESS}")
        scripting = _KWIN, "/Scripting", "org.kde.kwin.Scripting"
        self.call(*scripting, "loadScript", "ss", str(self.folder / "witness.js"), "witness")
        self.call(*scripting, "start")
        self._open = self._wait(self._calls.get())

    async def _plug_in(self):
        """The person's own keyboard and pointer, straight from KWin."""
        if self._seat:
            self._seat.close()
        ask = Message(_KWIN, "/org/kde/KWin/EIS/RemoteDesktop", f"{_KWIN}.EIS.RemoteDesktop", "connectToEIS")
        ask.signature, ask.body = "i", [3]
        self._seat = Sender((await self._bus.call(ask)).unix_fds[0])

    def _said(self):
        return (self.home / "spawned.log").read_text()[-3000:]

    def _wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(120)

    def call(self, peer, path, interface, member, signature="", *body):
        reply = self._wait(self._bus.call(Message(peer, path, interface, member, signature=signature, body=list(body))))
        assert reply.message_type is MessageType.METHOD_RETURN, reply.body
        return reply.body

    def _await_name(self, name):
        daemon = "org.freedesktop.DBus"
        assert until(lambda: self.call(daemon, "/", daemon, "NameHasOwner", "s", name)[0], 120), self._said()

    def _on_call(self, message):
        if message.interface == "test.Witness":
            self._calls.put_nowait(message)
            return True
        return None

    def evaluate(self, code):
        """The value of JavaScript in KWin. `_attend` asks often, so the witness's open call never times out."""

        async def exchange():
            await self._bus.send(Message.new_method_return(self._open, "s", [code]))
            return await self._calls.get()

        with self._turn:
            self._open = self._wait(exchange())
            told = json.loads(self._open.body[0])
        assert "error" not in told, told
        return told.get("value")

    def dialog(self):
        """The portal's window, if it shows."""
        portal = self._parts.get(_BACK_END)
        return portal and self.window(portal.pid)

    def _attend(self):
        met = None
        while not self._ending.wait(0.25):
            # A dialog's tree comes after the dialog.
            with contextlib.suppress(subprocess.SubprocessError):
                if (dialog := self.dialog()) and (wish := self.wish):
                    self.dialogs += dialog["id"] != met
                    met = dialog["id"]
                    words = [SYSTEM_PYTHON, APPS / "kde_sharer.py", str(dialog["pid"]), wish]
                    subprocess.run(words, env=self.environment, capture_output=True, timeout=15, check=True)
                    until(lambda met=met: (self.dialog() or {}).get("id") != met, 10)

    def windows(self):
        found = self.evaluate(
            """windows().map(w => ({id: String(w.internalId), pid: w.pid, title: w.caption,
                bounds: box(w.clientGeometry), focused: w.active}))"""
        )
        return self.with_app_pids(window | {"bounds": tuple(window["bounds"])} for window in found)

    def focus(self, pid):
        self.evaluate(f"workspace.activeWindow = of({self.listed_pids(pid)}); null")

    def place(self, pid, x, y, width, height):
        self.evaluate(
            f"""(w => {{
                const frame = box(w.frameGeometry), client = box(w.clientGeometry);
                const [x, y, width, height] = {[x, y, width, height]}.map((side, n) => side + frame[n] - client[n]);
                w.frameGeometry = {{x, y, width, height}};
            }})(of({self.listed_pids(pid)}))"""
        )

    def send_to_next_workspace(self, pid):
        self.evaluate(f"of({self.listed_pids(pid)}).desktops = [workspace.desktops[1]]; null")

    def _person(self, *events):
        async def send():
            for name, *words in events:
                getattr(self._seat, name)(*words)

        self._wait(send())
        self.evaluate("null")

    def person_presses(self, keycode):
        self._person(("key", keycode, True), ("key", keycode, False))

    def person_presses_escape(self, *, shift):
        held = [_SHIFT] * shift + [_ESCAPE]
        self._person(*(("key", key, True) for key in held), *(("key", key, False) for key in reversed(held)))

    def person_types(self, text):
        """Small letters, on the US layout."""
        for character in text:
            self.person_presses(_KEYS[character])

    def person_clicks(self, x, y):
        self._person(("move", (x, y)), ("button", _LEFT_BUTTON, True), ("button", _LEFT_BUTTON, False))

    def _layouts(self, member, *words):
        return self.call(_KWIN, "/Layouts", "org.kde.KeyboardLayouts", member, "u" * len(words), *words)[0]

    def keyboard(self):
        """The layout in use, and whether Caps Lock is on."""
        self._wait(self._seat.wait_for_devices())
        self._seat.locked = None
        self.person_presses(_SHIFT)  # KWin tells of the modifiers only when they change
        assert until(lambda: self._seat.locked is not None)
        return self._layouts("getLayoutsList")[self._layouts("getLayout")][0], bool(self._seat.locked & 2)

    def set_layout(self, layouts, group=0, caps=False):
        def listed():
            return [name for name, *_ in self._layouts("getLayoutsList")]

        if listed() != (names := layouts.split(",")):
            earlier = self._seat.keymap
            (self.home / ".config/kxkbrc").write_text(f"[Layout]\nUse=true\nLayoutList={layouts}\n")
            changed = Message.new_signal("/kxkbrc", "org.kde.kconfig.notify", "ConfigChanged")
            changed.signature, changed.body = "a{saay}", [{"Layout": [b"LayoutList"]}]
            self._loop.call_soon_threadsafe(self._bus.send, changed)
            assert until(lambda: listed() == names and self._seat.keymap != earlier)
        self._layouts("setLayout", group)
        if self.keyboard()[1] != caps:
            self.person_presses(_CAPS_LOCK)
        assert self.keyboard() == (names[group], caps)

    def set_outputs(self, outputs):
        self.log_in("1280x800", len(outputs))
        names = self.evaluate("Array.from(workspace.screens).map(each => each.name)")
        modes, settings = [], []
        for name, (x, y, width, height, scale) in zip(names, outputs, strict=True):
            modes.append(f"output.{name}.addCustomMode.{width}.{height}.60000.full")
            settings += [f"output.{name}.{each}" for each in (f"mode.{width}x{height}@60", f"scale.{scale}")]
            settings.append(f"output.{name}.position.{x},{y}")
        for words in (modes, settings):
            self.tool("kscreen-doctor", *words, check=True)

    def lock(self):
        """For good: unlocking takes a password."""
        saver = "org.freedesktop.ScreenSaver", "/ScreenSaver", "org.freedesktop.ScreenSaver"
        self._loop.call_soon_threadsafe(self._bus.send, Message(*saver, "Lock"))
        assert until(lambda: self.call(*saver, "GetActive")[0], 60), self._said()

    def copy(self, text):
        self.spawn("wl-copy", "--foreground", text)

    def paste(self):
        return self.tool("wl-paste", "--no-newline")

    def stop(self):
        self._ending.set()
        for thread in self._threads[1:]:
            thread.join()
        for ending in filter(None, [self._seat and self._seat.close, self._bus and self._bus.disconnect]):
            self._loop.call_soon_threadsafe(ending)
        super().stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._threads[0].join()
        self._loop.close()
