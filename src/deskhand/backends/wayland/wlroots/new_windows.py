"""Keeping sway from giving the focus to the new windows of an app that is acted on.

sway has a rule for that, `no_focus`, but no way to take a rule back. It does look up a rule's variables each time that
it applies it. So one rule marks each new window of a process with a variable's value, a second withholds the focus from
a window with one certain mark, and setting the variable turns that on and off. Marks that start with `_` do not show.
"""

from collections.abc import Awaitable, Callable

_QUIET, _USUAL = "_deskhand_quiet", "_deskhand_usual"


class NewWindows:
    def __init__(self, command: Callable[[str], Awaitable[object]]) -> None:
        self._command = command
        self._ruled: set[int] = set()
        self._quiet: set[int] = set()

    async def keep_unfocused(self, pids: set[int]) -> None:
        """For just these processes."""
        earlier, self._quiet = self._quiet, pids
        for pid in pids ^ earlier:
            # The `_` at its end keeps one name from being the start of another.
            await self._command(f"set $deskhand_{pid}_ {_QUIET if pid in pids else _USUAL}")
            if pid not in self._ruled:
                if not self._ruled:
                    await self._command(f'no_focus [con_mark="^{_QUIET}$"]')
                self._ruled.add(pid)
                await self._command(f"for_window [pid={pid}] mark --add $$deskhand_{pid}_")
