"""A window's own pixels, from KWin. The portal gives those only after a dialog for each window.

KWin serves them to a program whose desktop entry asks for that, and knows a program by its executable. To name
deskhand's would let every Python program in. So `setup` makes a copy of gdbus, and names that.
"""

import asyncio
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from PIL import Image

from deskhand.backends.wayland.kde.script import KWIN
from deskhand.system.files import write_whole
from deskhand.waiting import note

_INTERFACE = "org.kde.KWin.ScreenShot2"
_OPTIONS = "{'include-decoration': <false>, 'include-shadow': <false>, 'native-resolution': <true>}"
_TIMEOUT_SECONDS = 15
# By QImage's number for a format.
_LAYOUTS = {4: "BGRX", 5: "BGRX", 6: "BGRX", 16: "RGBX", 17: "RGBX", 18: "RGBX"}


class WindowPictures:
    def __init__(self, environment: Mapping[str, str]) -> None:
        data = environment.get("XDG_DATA_HOME") or Path(environment.get("HOME") or Path.home(), ".local/share")
        self._environment = environment
        self.original = shutil.which("gdbus", path=environment.get("PATH"))
        self.program = Path(data, "deskhand/window-pictures")
        self.entry = Path(data, "applications/deskhand-window-pictures.desktop")

    @property
    def is_installed(self) -> bool:
        return self.entry.exists() and self.program.exists()

    def install(self) -> None:
        assert self.original
        for file in (self.program, self.entry):
            file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.program, Path(self.original).read_bytes())
        self.program.chmod(0o700)
        lines = ["[Desktop Entry]", "Type=Application", "Name=deskhand's pictures of windows", "NoDisplay=true"]
        # KWin splits the command as Qt does, where three quotation marks stand for one.
        command = str(self.program).replace("\\", "\\\\").replace("\n", "\\n").replace('"', '"""')
        lines += [f'Exec="{command}"', f"X-KDE-DBUS-Restricted-Interfaces={_INTERFACE}", ""]
        write_whole(self.entry, "\n".join(lines).encode())

    async def take(self, uuid: str) -> Image.Image | None:
        """None if KWin gives none, as for a window that the person hides from screencasts."""
        if not self.is_installed:
            return None
        reading, writing = os.pipe()
        with open(reading, "rb") as pipe:
            try:
                reply = await self._ask(uuid, writing)
            finally:
                os.close(writing)
            about = {name: int(number) for name, number in re.findall(r"'(\w+)': <uint32 (\d+)>", reply)}
            if about.get("format") not in _LAYOUTS:
                note(f"KWin gave no picture of the window: {reply.strip()}")
                return None
            pixels = await asyncio.to_thread(pipe.read)
        if len(pixels) < about["stride"] * about["height"]:
            return None
        size = about["width"], about["height"]
        return Image.frombytes("RGB", size, pixels, "raw", _LAYOUTS[about["format"]], about["stride"])

    async def _ask(self, uuid: str, descriptor: int) -> str:
        try:
            child = await asyncio.create_subprocess_exec(
                *(self.program, "call", "--session", f"--timeout={_TIMEOUT_SECONDS}", f"--dest={KWIN}"),
                *("--object-path=/org/kde/KWin/ScreenShot2", f"--method={_INTERFACE}.CaptureWindow"),
                *(repr(uuid), _OPTIONS, f"handle {descriptor}"),
                env=self._environment,
                pass_fds=[descriptor],
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
            )
        except OSError as error:
            return str(error)
        return (await child.communicate())[0].decode(errors="replace")
