"""A session for each chat. From revision 2026-07-28 on, one server serves many chats, and cannot tell them apart.

So a call that names no session gets a new one, and the model passes its name on from there.
"""

import re
from collections.abc import Mapping
from typing import Any

from deskhand.host.sessions import CHAT_NAME, new_chat_name
from deskhand.model import invalid

_MOST = 100
# A ref as a whole argument, or in quotes as in a script or a batch.
_REF = re.compile(r"""(^|["'])@[eo]\d+($|["'])""")
_GIVE_IT = "Give the `session` that an earlier reply named."


class Chats:
    def __init__(self) -> None:
        # The least recently used comes first. True once the model has passed the name back.
        self._names: dict[str, bool] = {}

    def begin(self, tool: str, arguments: Mapping[str, Any]) -> str:
        if tool == "reset":
            raise invalid("reset needs the session to reset", _GIVE_IT)
        # A new session counts its refs from 1 too, so another session's ref could land on any element.
        if any(_REF.search(str(each)) for each in arguments.values()):
            raise invalid("a ref means nothing outside its session, so nothing was done", _GIVE_IT)
        self._names[name := new_chat_name()] = False
        return name

    def resume(self, name: str) -> None:
        """Any name of the caller's own choice is a session too, as on the command line."""
        if not CHAT_NAME.fullmatch(name):
            return
        if self._names.pop(name, None) is None:
            advice = "Leave out `session` to begin a new one, and look again: refs and names do not carry over."
            raise invalid(f"the session {name} has ended, or never was", advice)
        self._names[name] = True

    def drop_spare(self, busy: set[str | None]) -> str | None:
        """Forget a session if there are too many, and return its name. Those that were never passed back go first."""
        idle = [name for name in self._names if name not in busy]
        if len(self._names) <= _MOST or not idle:
            return None
        # Not among the newest, whose models have not had their turn yet.
        del self._names[name := min(idle[: _MOST // 2], key=self._names.__getitem__)]
        return name
