"""Headless GNOME Shell, with its portals and a stand-in for the person who answers their dialog."""

import asyncio
import contextlib
import functools
import json
import re
import subprocess
import threading

import psutil
from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

from deskhand.backends.wayland.gnome import installing
from tests.support.desk import APPS, SYSTEM_PYTHON, until
from tests.support.wayland import WaylandDesk

_SETTINGS = """
[org/gnome/desktop/interface]
enable-animations=false
enable-hot-corners=false
cursor-blink=false
toolkit-accessibility=true
[org/gnome/desktop/session]
idle-delay=uint32 0
[org/gnome/desktop/background]
picture-options='none'
[org/gnome/desktop/notifications]
show-banners=false
[org/gnome/mutter]
auto-maximize=false
experimental-features={features}
[org/gnome/shell]
welcome-dialog-last-shown-version='999'
"""
# No service is started on demand: the shell would bring up a calendar, a keyring and more.
_BUS = """<busconfig><listen>{address}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
_WINDOWS = "global.get_window_actors().filter(a => !a.is_destroyed()).map(a => a.meta_window)"
_DISPLAYS = "org.gnome.Mutter.DisplayConfig", "/org/gnome/Mutter/DisplayConfig", "org.gnome.Mutter.DisplayConfig"
_BACK_END = "/usr/libexec/xdg-desktop-portal-gnome"
_CAPS_LOCK = 0xFFE5


@functools.cache
def shell_version():
    return int(re.search(r"\d+", subprocess.check_output(["gnome-shell", "--version"], text=True))[0])


class GnomeDesk(WaylandDesk):
    holds_keys = False
    # What the person does at the portal's dialog: share, show (the screen, but no input), cancel, or None.
    wish = "share"

    def __init__(self, name, size="1280x800", *, extension=True, logical=True):
        """Unless the layout is `logical`, it is in pixels, and an app on a scaled monitor scales itself."""
        self.version = shell_version()
        # GNOME 43 has no Clipboard portal, and the shell keeps what the extension sets.
        self.host_holds_clipboard = self.version > 43
        self.dialogs, self._extension, self._logical, self._parts = 0, extension, logical, {}
        self._loop, self._ending = asyncio.new_event_loop(), threading.Event()
        self._threads = [threading.Thread(target=self._loop.run_forever, daemon=True)]
        self._threads[0].start()
        self._bus = None
        super().__init__(name, size)

    def start_bus(self):
        for name, address in (("bus", "SESSION"), ("system", "SYSTEM")):
            self.environment[f"DBUS_{address}_BUS_ADDRESS"] = listen = f"unix:path={self.folder}/run/{name}"
            (self.folder / name).write_text(_BUS.format(address=listen))
            self.service("dbus-daemon", "--nofork", f"--config-file={self.folder / name}")
            assert until((self.folder / "run" / name).exists)

    def start(self, size):
        self.environment |= {"XDG_CURRENT_DESKTOP": "GNOME", "GSETTINGS_BACKEND": "keyfile"}
        # As gnome-session sets them. GTK gets none: it reaches IBus through the shell.
        self.environment |= {"QT_IM_MODULE": "ibus", "XMODIFIERS": "@im=ibus"}
        settings = self.home / ".config/glib-2.0/settings/keyfile"
        settings.parent.mkdir(parents=True)
        settings.write_text(_SETTINGS.format(features=["scale-monitor-framebuffer"] if self._logical else "@as []"))
        if self._extension:
            installing.install(self.environment, self.version)

        async def connect():
            return await MessageBus(self.environment["DBUS_SESSION_BUS_ADDRESS"]).connect()

        self._bus = self._wait(connect())
        self.service("/usr/libexec/at-spi-bus-launcher", "--launch-immediately")
        self._await_name("org.a11y.Bus")
        self.part("pipewire")
        assert until((self.folder / "run/pipewire-0").exists, 60), self._said()
        self.part("wireplumber")
        self.part("/usr/libexec/xdg-permission-store")
        self.log_in([size])
        self._threads.append(threading.Thread(target=self._attend, daemon=True))
        self._threads[-1].start()

    def part(self, program, *arguments, **environment):
        """Start a program of GNOME's, and end the one that was started before."""
        self._end_part(program)
        self._parts[program] = psutil.Process(self.service(program, *arguments, **environment))

    def _end_part(self, program):
        if process := self._parts.pop(program, None):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()
                # GNOME Shell 43 may spin for ever on its way out.
                if psutil.wait_procs([process], 2)[1]:
                    process.kill()
                    process.wait(60)

    def log_in(self, sizes=None):
        """Start the shell and the portals anew. Apps do not outlast that."""
        if "WAYLAND_DISPLAY" in self.environment:
            self("stop")
        for program in ("/usr/libexec/xdg-desktop-portal", _BACK_END, "gnome-shell"):
            self._end_part(program)
        for name in ("WAYLAND_DISPLAY", "DISPLAY", "XAUTHORITY"):
            self.environment.pop(name, None)
        self._sizes = sizes or self._sizes
        monitors = [word for size in self._sizes for word in ("--virtual-monitor", size)]
        # Its Eval method, by which the witnesses ask, works only in this mode.
        self.part("gnome-shell", "--headless", "--wayland", "--unsafe-mode", *monitors, LP_NUM_THREADS="0")
        self._await_name("org.gnome.Shell")

        def started():
            with contextlib.suppress(AssertionError):
                return self.evaluate("Main.layoutManager._startingUp === false")

        assert until(started, 120), self._said()
        self.evaluate("Main.overview.hide()")
        for name in ("WAYLAND_DISPLAY", "DISPLAY", "XAUTHORITY"):
            self.environment[name] = self.evaluate(f"imports.gi.GLib.getenv('{name}')")
        if installing.is_current(self.environment, self.version):
            self._await_name("org.deskhand.Shell1")
        # With no systemd, the shell starts IBus itself.
        assert until(lambda: self.evaluate("Boolean(Main.inputMethod._context)"), 60), f"no IBus: {self._said()}"
        # The person's own. A seat without a keyboard gives no window the focus.
        self.evaluate(
            """const {Clutter} = imports.gi, seat = Clutter.get_default_backend().get_default_seat();
            globalThis.keyboard = seat.create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
            globalThis.mouse = seat.create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
            null"""
        )
        self.start_portals()

    def start_portals(self):
        self.part(_BACK_END)
        self._await_name("org.freedesktop.impl.portal.desktop.gnome")
        back_end = "org.freedesktop.impl.portal.desktop.gnome", "/org/freedesktop/portal/desktop"
        assert until(
            lambda: "RemoteDesktop" in self.call(*back_end, "org.freedesktop.DBus.Introspectable", "Introspect")[0], 60
        )
        self.part("/usr/libexec/xdg-desktop-portal")
        self._await_name("org.freedesktop.portal.Desktop")

    def start_choosers(self):
        """From GNOME 47, the portal leaves them to Nautilus."""
        if self.version >= 47 and not self.has_name("org.gnome.Nautilus"):
            self.part("nautilus", "--gapplication-service", NAUTILUS_PERSIST="1")
            self._await_name("org.gnome.Nautilus")

    def _said(self):
        return (self.home / "spawned.log").read_text()[-3000:]

    def _wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(120)

    def call(self, peer, path, interface, member, signature="", *body):
        async def call():
            return await self._bus.call(Message(peer, path, interface, member, signature=signature, body=list(body)))

        reply = self._wait(call())
        assert reply.message_type is MessageType.METHOD_RETURN, reply.body
        return reply.body

    def has_name(self, name):
        return self.call("org.freedesktop.DBus", "/", "org.freedesktop.DBus", "NameHasOwner", "s", name)[0]

    def _await_name(self, name):
        assert until(lambda: self.has_name(name), 120), f"no {name}: {self._said()}"

    def evaluate(self, code):
        worked, answer = self.call("org.gnome.Shell", "/org/gnome/Shell", "org.gnome.Shell", "Eval", "s", code)
        assert worked, answer
        return json.loads(answer or "null")

    def dialog(self):
        """The portal's window, if it shows."""
        return next((window for window in self.windows() if window["class"] == "xdg-desktop-portal-gnome"), None)

    def _attend(self):
        met = None
        while not self._ending.wait(0.25):
            # The shell is gone between two logins, and a dialog's tree comes after the dialog.
            with contextlib.suppress(AssertionError, KeyError, subprocess.SubprocessError):
                if (wish := self.wish) and (dialog := self.dialog()):
                    self.dialogs += dialog["id"] != met
                    met = dialog["id"]
                    self._answer(dialog, wish)

    def _answer(self, dialog, wish):
        def play(wish):
            words = [SYSTEM_PYTHON, APPS / "sharer.py", str(self._parts[_BACK_END].pid), wish]
            return subprocess.run(words, env=self.environment, capture_output=True, timeout=20, check=True).stdout

        x, y, width, height = dialog["bounds"]
        for down in play("monitors").split() if len(self._sizes) > 1 else ():
            self.person_clicks(x + width // 2, round(y + float(down) * height))
        play(wish)
        until(lambda: (self.dialog() or {}).get("id") != dialog["id"], 10)

    def _ibus(self):
        peer = "org.freedesktop.DBus"
        return psutil.Process(*self.call(peer, "/", peer, "GetConnectionUnixProcessID", "s", "org.freedesktop.IBus"))

    def restart_ibus(self):
        """Returns while the new one is still starting."""
        self._ibus().terminate()
        assert until(lambda: not self.evaluate("Boolean(Main.inputMethod._context)"))
        self.evaluate("Main.panel.statusArea.keyboard._inputSourceManager._ibusManager.restartDaemon(); null")

    @contextlib.contextmanager
    def slow_ibus(self, seconds, *, once=False):
        """This session's IBus runs only for a moment every so many seconds, as on a busy machine, or stalls once."""
        daemon, over = self._ibus(), threading.Event()

        def throttle():
            while not over.wait(0.03):
                daemon.suspend()
                over.wait(seconds)
                daemon.resume()
                if once:
                    break

        thread = threading.Thread(target=throttle)
        thread.start()
        try:
            assert until(lambda: daemon.status() == psutil.STATUS_STOPPED)
            yield
        finally:
            over.set()
            thread.join()

    def is_shared(self):
        return self.evaluate("Main.panel.statusArea.screenSharing._handles.size > 0")

    def stop_sharing(self):
        """What the indicator in the top bar does."""
        self.evaluate("[...Main.panel.statusArea.screenSharing._handles].forEach(handle => handle.stop())")

    def windows(self):
        # A new window has a size before it has a place, and is hidden until then.
        found = self.evaluate(
            f"""{_WINDOWS}.filter(w => w.minimized || !w.is_hidden()).map(w => {{
                const r = w.decorated ? w.frame_rect_to_client_rect(w.get_frame_rect()) : w.get_frame_rect();
                return {{id: w.get_id(), pid: w.get_pid(), title: w.title, bounds: [r.x, r.y, r.width, r.height],
                    focused: w.has_focus(), class: w.get_wm_class()}};
            }})"""
        )
        return self.with_app_pids(each | {"bounds": tuple(each["bounds"])} for each in found if each["bounds"][2])

    def _with_window(self, pid, code):
        is_it = f"{self.listed_pids(pid)}.includes(w.get_pid()) && w.get_frame_rect().width"
        self.evaluate(f"(w => {{ {code} }})({_WINDOWS}.find(w => {is_it}))")

    def focus(self, pid):
        self._with_window(pid, "Main.activateWindow(w, global.display.get_current_time_roundtrip())")

    def place(self, pid, x, y, width, height):
        self._with_window(
            pid,
            f"""let r = w.get_frame_rect();
            Object.assign(r, {{x: {x}, y: {y}, width: {width}, height: {height}}});
            r = w.decorated ? w.client_rect_to_frame_rect(r) : r;
            w.move_resize_frame(true, r.x, r.y, r.width, r.height)""",
        )

    def _press(self, symbol):
        self.evaluate(f"[1, 0].forEach(down => keyboard.notify_keyval(0, {symbol}, down))")

    @contextlib.contextmanager
    def person_holds_escape(self):
        self.evaluate("keyboard.notify_key(0, 1, 1)")
        try:
            yield
        finally:
            self.evaluate("keyboard.notify_key(0, 1, 0)")

    def person_clicks(self, x, y):
        self.evaluate(f"mouse.notify_absolute_motion(0, {x}, {y})")
        assert until(lambda: self.evaluate("global.get_pointer()")[:2] == [x, y])
        self.evaluate("[1, 0].forEach(down => mouse.notify_button(0, 1, down))")

    def person_types(self, text):
        for character in text:
            self._press(ord(character))

    def keyboard(self):
        """The layout in use, and whether Caps Lock is on."""
        return tuple(
            self.evaluate(
                """[Main.panel.statusArea.keyboard._inputSourceManager.currentSource.id,
                imports.gi.Clutter.get_default_backend().get_default_seat().get_keymap().get_caps_lock_state()]"""
            )
        )

    def set_layout(self, layouts, group=0, caps=False):
        names, manager = layouts.split(","), "Main.panel.statusArea.keyboard._inputSourceManager"
        self.tool("gsettings", "set", "org.gnome.desktop.input-sources", "sources", [("xkb", name) for name in names])
        assert until(lambda: self.evaluate(f"Object.values({manager}.inputSources).map(each => each.id)") == names)
        self.evaluate(f"{manager}.inputSources[{group}].activate(true)")
        if self.keyboard()[1] != caps:
            self._press(_CAPS_LOCK)
        assert until(lambda: self.keyboard() == (names[group], caps))

    def set_outputs(self, outputs):
        """GNOME has no negative coordinates: the whole layout is moved to start at 0,0."""
        sizes = [f"{width}x{height}" for _, _, width, height, _ in outputs]
        if sizes != self._sizes:
            self.log_in(sizes)
        serial, monitors, *_ = self.call(*_DISPLAYS, "GetCurrentState")
        monitors.sort(key=lambda monitor: monitor[0][0])
        left, top = (min(output[axis] for output in outputs) for axis in (0, 1))
        layout = []
        for (x, y, _, _, scale), (about, (mode,), _) in zip(outputs, monitors, strict=True):
            nearest = min(mode[5], key=lambda offered, scale=scale: abs(offered - scale))
            layout.append([x - left, y - top, nearest, 0, not layout, [[about[0], mode[0], {}]]])
        self.call(*_DISPLAYS, "ApplyMonitorsConfig", "uua(iiduba(ssa{sv}))a{sv}", serial, 1, layout, {})

    def paste(self):
        self.evaluate(
            """globalThis.pasted = null;
            const {St} = imports.gi;
            St.Clipboard.get_default().get_text(St.ClipboardType.CLIPBOARD, (_, text) => (pasted = [text ?? '']))"""
        )
        return until(lambda: self.evaluate("pasted"))[0]

    def copy(self, text):
        self.evaluate(
            f"imports.gi.St.Clipboard.get_default().set_text(imports.gi.St.ClipboardType.CLIPBOARD, {json.dumps(text)})"
        )

    @contextlib.contextmanager
    def animated(self, slower):
        """As on a machine with a GPU. Without one, the shell inhibits its animations."""
        settings = "imports.gi.St.Settings.get()"
        self.tool("gsettings", "set", "org.gnome.desktop.interface", "enable-animations", "true")
        self.evaluate(f"{settings}.uninhibit_animations(); {settings}.slow_down_factor = {slower}")
        try:
            assert until(lambda: self.evaluate(f"{settings}.enable_animations"))
            yield
        finally:
            self.evaluate(f"{settings}.inhibit_animations(); {settings}.slow_down_factor = 1")
            self.tool("gsettings", "set", "org.gnome.desktop.interface", "enable-animations", "false")

    def send_to_next_workspace(self, pid):
        self._with_window(pid, "w.change_workspace_by_index(w.get_workspace().index() + 1, true)")

    @contextlib.contextmanager
    def locked(self):
        # With no display manager the shell makes no lock screen by itself.
        self.evaluate(
            """Main.screenShield ??= new imports.ui.screenShield.ScreenShield();
            Main.screenShield.activate(false)"""
        )
        assert until(lambda: self.evaluate("Main.screenShield.active"))
        try:
            yield
        finally:
            self.evaluate("Main.screenShield.deactivate(false)")
            assert until(lambda: not self.evaluate("Main.screenShield.active"))

    def stop(self):
        self._ending.set()
        for thread in self._threads[1:]:
            thread.join()
        if self._bus:
            self._loop.call_soon_threadsafe(self._bus.disconnect)
        super().stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._threads[0].join()
        self._loop.close()
