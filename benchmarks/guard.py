"""Times approved calls with and without the guard, in turn, and writes the table in docs/internals/measurements.md."""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from deskhand import commands
from deskhand.engine.call import Call
from deskhand.engine.result import Result
from deskhand.host.callers import agent_of
from deskhand.host.dispatch import Request, dispatch
from deskhand.host.server import Server
from deskhand.waiting import Deadline
from tests.support.pages import replace_table
from tests.support.screen import Screen

ROUNDS = 300
# The last is an input that finds nothing to change, so the app's own time does not hide the guard's.
CALLS = {
    "cursor-position": {},
    "list-windows": {},
    "snapshot": {"app": "Form_gtk3.py"},
    "window restore": {"app": "Form_gtk3.py"},
}


class NoGuard:
    def show_cursor(self, *_):
        pass

    async def shows(self, _):
        return True

    async def admit(self, _):
        pass

    async def blocks_page(self, *_):
        return False

    async def wait_until_clear(self):
        pass


async def unguarded(request, context):
    call = Call(request.options, request.folder, Deadline(5), host=context.host, own_guard=NoGuard())
    call.own_session, call.own_desktop = context.session(None), await context.desktop()
    with call.deadline:
        return await request.command.function(call, **request.arguments)


async def timed(way, request, context):
    began = time.perf_counter()
    answer = await way(request, context)
    spent = (time.perf_counter() - began) * 1000
    assert isinstance(answer, Result), answer
    return spent


async def measure():
    server = Server(None)
    context = server.context(agent_of(os.getpid()))
    context.host_guard.open()
    rows = ["| Call | No guard, ms | Guarded, ms | Added, ms | Ratio |", "|---|--:|--:|--:|--:|"]
    for name, arguments in CALLS.items():
        command = commands.named(name)
        request, bare, guarded = Request(command, *command.bind(arguments), Path()), [], []
        for number in range(ROUNDS):
            # Each goes first in turn.
            for way, times in [(unguarded, bare), (dispatch, guarded)][:: 1 if number % 2 else -1]:
                times.append(await timed(way, request, context))
        added = statistics.median(one - other for one, other in zip(guarded, bare, strict=True))
        plain, whole = statistics.median(bare), statistics.median(guarded)
        rows.append(f"| `{name}` | {plain:.2f} | {whole:.2f} | {added:.2f} | {whole / plain:.2f} |")
    context.host_guard.close()
    await (await context.desktop()).backend.close()
    return rows


def main():
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        screen = Screen("bench")
        try:
            screen.form()
            screen.set_standing("allowed")
            screen.set_policy('allow = ["Form_gtk3.py"]\ndeny = ["Thunderbird"]')
            with screen.inside():
                rows = asyncio.run(measure())
        finally:
            screen.stop()
    print("\n".join(rows))
    replace_table("internals/measurements.md", "| Call |", rows)


if __name__ == "__main__":
    main()
