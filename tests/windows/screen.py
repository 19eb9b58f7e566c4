"""The Windows desktop that the tests run on, and witnesses of it that bypass deskhand."""

import codecs
import contextlib
import ctypes
import subprocess
import sysconfig
from ctypes import wintypes
from pathlib import Path

from tests.support.desk import Desk, until

DESKHAND = str(Path(sysconfig.get_path("scripts"), "deskhand.exe"))
user32 = ctypes.WinDLL("user32")


class Screen(Desk):
    def __init__(self, home):
        self.home, self.session, self.pids = home, "tests", []

    def argv(self, *words):
        return [DESKHAND, *(["--session", self.session] if self.session else []), *map(str, words)]

    def raw(self, *words, **options):
        """Under Wine on a busy machine, each of UI Automation's properties takes a twentieth of a second."""
        return super().raw(*words, **{"timeout": 600} | options)

    def notepad(self, name="note.txt"):
        return Notepad(self, self.home / name)


class Notepad:
    def __init__(self, screen, file):
        self.screen, self.file = screen, file
        file.write_bytes(codecs.BOM_UTF8)
        self.window = screen.launch("notepad", file)["window"]["id"]
        self.handle = int(self.window[2:])

    def __call__(self, command, *words, **options):
        return self.screen(*command.split(), "--window", self.window, *words, **options)

    def saved(self, wanted):
        """What the file holds, once that is what is wanted or time is up."""

        def text():
            return self.file.read_text("utf-8-sig")

        until(lambda: text() == wanted)
        return text()


class Person:
    """A Notepad that deskhand has not started."""

    def __init__(self, pid):
        def own_window():
            window, owner = None, wintypes.DWORD()
            while window := user32.FindWindowExW(None, window, "Notepad", None):
                user32.GetWindowThreadProcessId(window, ctypes.byref(owner))
                if owner.value == pid and user32.IsWindowVisible(window):
                    return window
            return None

        self.handle = until(own_window, 60)
        user32.MoveWindow(self.handle, 0, 0, 1000, 700, True)

    @classmethod
    @contextlib.contextmanager
    def at_work(cls):
        with subprocess.Popen(["notepad"]) as process:
            try:
                yield cls(process.pid).come_to_front()
            finally:
                process.kill()

    def come_to_front(self):
        assert until(lambda: user32.SetForegroundWindow(self.handle) and self.is_in_front)
        return self

    @property
    def is_in_front(self):
        return user32.GetForegroundWindow() == self.handle

    @property
    def text(self):
        text = ctypes.create_unicode_buffer(1000)
        user32.SendMessageW(user32.FindWindowExW(self.handle, None, "Edit", None), 0xD, len(text), text)
        return text.value


def pointer():
    point = wintypes.POINT()
    user32.GetCursorPos(ctypes.byref(point))
    return point.x, point.y


def person_taps(code):
    """A key that lacks deskhand's mark, as the person's do."""
    for flags in (0, 2):
        user32.keybd_event(code, 0, flags, 0)
