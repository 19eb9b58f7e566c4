"""Whose a listed window is. The compositor tells a title and an app id, and only the apps tell their processes."""

import contextlib
import os
import time
from collections.abc import Iterable, Sequence

import psutil

from deskhand.backends.wayland.wlroots.shells import app_names
from deskhand.backends.wayland.wlroots.toplevels import ACTIVATED, Toplevel
from deskhand.model import Window

# An app hears of the focus a moment after the compositor has moved it.
_FOCUS_LAG_SECONDS = 0.5


def _names(app_id: str) -> set[str]:
    return {name.lower() for name in app_names(app_id)}


def processes_named(app_id: str) -> set[int]:
    """This user's processes whose program has an app's name, less their helpers of the same name."""
    names, parents = _names(app_id), {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            words = process.cmdline() if process.uids().real == os.getuid() else []
            is_script = app_id.endswith(".py") and app_id in map(os.path.basename, words[1:2])
            if words and (is_script or process.name().lower() in names):
                parents[process.pid] = process.ppid()
    return {pid for pid, parent in parents.items() if parent not in parents}


class Pairing:
    """A pair lasts as long as both windows do, whatever becomes of their titles."""

    def __init__(self) -> None:
        self._pairs: dict[Toplevel, str] = {}
        self._pids: dict[Toplevel, int] = {}
        self._named: dict[Toplevel, set[int]] = {}
        self._crossed: tuple[Toplevel, float] | None = None

    def pair(self, listed: Sequence[Toplevel], told: Sequence[Window]) -> dict[Toplevel, Window]:
        """Both are oldest first. `told` are the windows of which the apps and X know."""
        by_id = {window.id: window for window in told}
        self._pairs = {each: name for each, name in self._pairs.items() if each in listed and name in by_id}
        self._pids = {each: pid for each, pid in self._pids.items() if each in listed}
        self._named = {each: pids for each, pids in self._named.items() if each in listed}
        free = [window for window in told if window.id not in self._pairs.values()]
        costs = [
            (cost, first, second)
            for first, toplevel in enumerate(listed)
            for second, window in enumerate(free)
            if toplevel not in self._pairs and (cost := self._cost(toplevel, window))
        ]
        for _, first, second in sorted(costs):
            if listed[first] not in self._pairs and free[second].id not in self._pairs.values():
                self._pairs[listed[first]] = free[second].id
        self._uncross(by_id)
        self._pids |= {each: by_id[name].pid for each, name in self._pairs.items()}
        return {each: by_id[name] for each, name in self._pairs.items()}

    def _cost(self, toplevel: Toplevel, window: Window) -> tuple[int, bool, bool] | None:
        is_named = bool(_names(toplevel.app_id) & {name.lower() for name in (window.app_name, *window.aliases)})
        is_kin = is_named or window.pid in self._kin(toplevel)
        # An app may add to the title in its tree, and name a dialog with no title after its kind.
        title = toplevel.title
        unlike = 0 if title == window.title else 1 if not title or window.title.startswith(title) else 2
        # Any program can take any title, such as a terminal that shows the name of the file that an editor has open.
        if not is_kin and (unlike == 2 or not title or self._is_anothers(toplevel, window)):
            return None
        if unlike == 2 and not (toplevel.has(ACTIVATED) and window.focused):
            return None
        return unlike, not is_kin, toplevel.has(ACTIVATED) != window.focused

    def _is_anothers(self, toplevel: Toplevel, window: Window) -> bool:
        named, family = self._processes(toplevel), {window.pid}
        with contextlib.suppress(psutil.Error):
            family.add(psutil.Process(window.pid).ppid())
        # A sandboxed app is on the bus through a proxy.
        return bool(named) and not named & family and "xdg-dbus-proxy" not in window.aliases

    def _processes(self, toplevel: Toplevel) -> set[int]:
        if toplevel not in self._named:
            self._named[toplevel] = processes_named(toplevel.app_id)
        return self._named[toplevel]

    def _kin(self, toplevel: Toplevel) -> set[int]:
        if toplevel.parent in self._pids:
            return {self._pids[toplevel.parent]}
        return {pid for each, pid in self._pids.items() if each.app_id == toplevel.app_id != ""}

    def _uncross(self, by_id: dict[str, Window]) -> None:
        """Windows that are alike were paired by age. The focus shows whether that was right."""
        active = next((each for each in self._pairs if each.has(ACTIVATED)), None)
        twins: Iterable[Toplevel] = ()
        if active and not by_id[self._pairs[active]].focused:
            twins = (each for each in self._pairs if (each.title, each.app_id) == (active.title, active.app_id))
        twin = next((each for each in twins if by_id[self._pairs[each]].focused), None)
        if not active or not twin:
            self._crossed = None
        elif not self._crossed or self._crossed[0] is not active:
            self._crossed = active, time.monotonic()
        elif time.monotonic() - self._crossed[1] > _FOCUS_LAG_SECONDS:
            self._pairs[active], self._pairs[twin], self._crossed = self._pairs[twin], self._pairs[active], None

    def is_in_doubt(self, toplevel: Toplevel) -> bool:
        return bool(self._crossed and self._crossed[0] is toplevel)

    def pid(self, toplevel: Toplevel) -> int:
        """For a window with no tree, that of the one process that it can belong to, or else 0."""
        if toplevel not in self._pids:
            named = self._processes(toplevel)
            unclaimed = set() if toplevel.parent else named - set(self._pids.values())
            likely = unclaimed or (not toplevel.parent and named) or self._kin(toplevel)
            if len(likely) != 1:
                return 0
            (self._pids[toplevel],) = likely
        return self._pids[toplevel]
