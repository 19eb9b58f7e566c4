"""Which agent a client process works for."""

import contextlib
import functools
from typing import NamedTuple

import psutil

from deskhand import processes
from deskhand.guard.identity import Caller, identify, is_interpreter, program_name, script_of
from deskhand.system.current import system

# An agent starts one of these for each call, so they say nothing of who is calling.
_LAUNCHERS = system.LAUNCHERS | frozenset(
    "sh bash dash zsh fish ksh csh tcsh ash busybox nu pwsh env sudo doas su nohup setsid nice timeout time xargs "  # noqa: SIM905
    "stdbuf script uv uvx pipx npx npx-cli.js ksh93 poetry pdm hatch deskhand".split()
)


class Agent(NamedTuple):
    pid: int
    started: float

    @property
    def name(self) -> str:
        return f"agent-{self.pid}-{int(self.started * 100) % 0x1000000:06x}"

    def alive(self) -> bool:
        return bool(processes.find(self.pid, self.started))


def _is_launcher(process: psutil.Process) -> bool:
    """Judged by the file that runs, since a process can give itself any name."""
    try:
        path = process.exe()
        words = process.cmdline() if is_interpreter(path) else []
    except psutil.AccessDenied:  # as with sudo
        return program_name(process.name()) in _LAUNCHERS
    script = program_name(script_of(path, words[1:])).removeprefix("-m ")
    # npx overwrites its arguments with "npm exec ...".
    return bool({program_name(path), script} & _LAUNCHERS) or " ".join(words).startswith("npm exec")


def agent_of(client: int) -> Agent:
    """The first real program at or above a client. Where there are only shells, the outermost."""
    agent = Agent(client, 0.0)
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(client) if client else None
        while process and (process.pid > 1 or agent.pid == client):
            agent = Agent(process.pid, process.create_time())
            process = process.parent() if _is_launcher(process) else None
    return agent


@functools.lru_cache(256)
def caller_of(agent: Agent) -> Caller:
    return identify(agent.pid) if agent.started else Caller(agent.pid)
