"""Whether the person's input method is one that composes, as Pinyin does. IBus and Fcitx 5 are asked."""

import contextlib
import glob
import re
from collections.abc import Mapping
from pathlib import Path

from deskhand.backends.atspi.dbus import Closed, Connection, NoReply, Request, get
from deskhand.backends.linux.session import SessionBus

_IBUS, _FCITX = "org.freedesktop.IBus", "org.fcitx.Fcitx5"
_ANSWER_SECONDS = 0.5


class InputMethod:
    def __init__(self, environment: Mapping[str, str], session: SessionBus) -> None:
        self._environment = environment
        self._session = session
        self._ibus: Connection | None = None

    async def composes(self) -> bool:
        if engine := await self._ibus_engine():
            return not engine.startswith("xkb:")
        request = Request("/controller", "org.fcitx.Fcitx.Controller1", "CurrentInputMethod")
        engine = await self._session.call_if_running(_FCITX, request)
        return bool(engine) and not str(engine).startswith("keyboard-")

    def _ibus_address(self) -> str | None:
        """IBus has a bus of its own, and leaves its address in a file for each display."""
        environment = self._environment
        if given := environment.get("IBUS_ADDRESS"):
            return given
        folder = Path(environment.get("XDG_CONFIG_HOME") or Path(environment.get("HOME", "/"), ".config"), "ibus/bus")
        number = environment.get("DISPLAY", "").rpartition(":")[2].partition(".")[0]
        displays = filter(None, (Path(environment.get("WAYLAND_DISPLAY", "")).name, number))
        for path in (path for each in displays for path in folder.glob(f"*-unix-{glob.escape(each)}")):
            with contextlib.suppress(OSError):
                if found := re.search(r"^IBUS_ADDRESS=(.+)", path.read_text(errors="replace"), re.MULTILINE):
                    return found[1]
        return None

    async def _ibus_engine(self) -> str | None:
        with contextlib.suppress(Closed, NoReply):
            if not self._ibus or self._ibus.closed:
                if not (address := self._ibus_address()):
                    return None
                self._ibus = await Connection.open(address, bus=True)
            engine = await self._ibus.one(_IBUS, get("/org/freedesktop/IBus", _IBUS, "GlobalEngine"), _ANSWER_SECONDS)
            while hasattr(engine, "value"):  # a variant within a variant
                engine = engine.value
            return str(engine[2]) if engine else None
        return None

    async def close(self) -> None:
        if self._ibus:
            self._ibus.close()
