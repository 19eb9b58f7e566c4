"""A host's sessions: whose they are, and when they end."""

import contextlib
import re
import secrets
import shutil
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import psutil

from deskhand.engine.session import Session
from deskhand.host.callers import Agent, caller_of
from deskhand.model import invalid, too_much

# A named session keeps its host running for this long after its last call, and lasts this long if the host stays.
_NAMED_SECONDS, _KEPT_SECONDS = 3600, 86_400
# A file in a session's folder, so that its caller is told even by a later host.
_EXPIRED = "expired"
_EXPIRY_NOTICE = "this session expired while unused, so any trace of it has ended, and its refs and diffs are lost"
_MOST = 1_000
# The MCP server makes up such a name for each chat. Like an agent's own session, it ends with the agent.
CHAT_NAME = re.compile(r"chat-[0-9a-f]{8}")


def new_chat_name() -> str:
    return f"chat-{secrets.token_hex(4)}"


class Sessions:
    def __init__(self, home: Path, ended: Callable[[], Awaitable[None]]) -> None:
        self._home = home
        self._after_end = ended
        self.open: dict[str, Session] = {}
        self._agents: dict[str, Agent] = {}
        self._ended_on_request: set[str] = set()
        for folder in home.glob("agent-*"):
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                for picture in folder.glob("picture-*"):
                    picture.unlink()
                if not psutil.pid_exists(int(folder.name.split("-")[1])):
                    shutil.rmtree(folder, ignore_errors=True)

    def get(self, name: str | None, agent: Agent) -> Session:
        if name is not None and (not re.fullmatch(r"\w[\w.-]{0,63}", name) or name.startswith("agent-")):
            message = f"{name!r} cannot name a session"
            raise invalid(message, "Use up to 64 letters, digits, _, - and ., not from agent-.")
        # Two callers may use one name, and each gets a session of its own.
        owner = caller_of(agent).id
        key = f"{name}@{owner}" if name else agent.name
        if is_chat := bool(name and CHAT_NAME.fullmatch(name)):
            key = f"{agent.name}-{name}"
        if key not in self.open:
            # An agent's own session is never refused, or nobody could end the others.
            if name is not None and sum(each.name != own for own, each in self.open.items()) >= _MOST:
                message = f"this desktop has {_MOST:,} named sessions"
                raise too_much(message, "Use one of them, or end some: session prune --ttl-secs 600")
            self.open[key] = Session(name or key, self._home / key, owner=owner)
            if key in self._ended_on_request:
                self.open[key].notice = None
            with contextlib.suppress(OSError):
                (self._home / key / _EXPIRED).unlink()
                self.open[key].notice = _EXPIRY_NOTICE
            if name is None or is_chat:
                self._agents[key] = agent
        self.open[key].used = time.time()
        return self.open[key]

    async def end(self, session: Session) -> None:
        key = session.folder.name
        self.open.pop(key, None)
        if not (agent := self._agents.pop(key, None)) or agent.alive():
            self._ended_on_request.add(key)
        await session.release()
        await self._after_end()

    async def expire(self, session: Session) -> None:
        with contextlib.suppress(OSError):
            session.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (session.folder / _EXPIRED).touch()
        await self.end(session)

    async def sweep(self) -> bool:
        """End the sessions of agents that have gone. True if any session is still in use."""
        for name, agent in list(self._agents.items()):
            if not agent.alive():
                await self.end(self.open[name])
        for key, session in list(self.open.items()):
            if key not in self._agents and time.time() - session.used > _KEPT_SECONDS:
                await self.expire(session)
        return bool(self._agents) or any(time.time() - each.used < _NAMED_SECONDS for each in self.open.values())
