"""Mixed actions from eight sessions on four apps that also change by themselves. Each app's own log is the judge."""

import asyncio
import itertools
import os
import random
import time
from collections import Counter
from typing import NamedTuple

import psutil
from xcffib import res

from deskhand import AsyncDesktop, DeskhandError
from deskhand.backends.x11.connection import Connection
from tests.support.forms import NATIVE, Form
from tests.truth.judging import IN_USE

SESSIONS = 8
# The milliseconds between the changes that each app makes by itself.
_TICKS = (700, 300, 1000, 1900)


class Use(NamedTuple):
    megabytes: float
    descriptors: int
    x_resources: int


class Verdict(NamedTuple):
    effects: Counter
    errors: list
    # What the apps' logs hold against the replies.
    falsely_confirmed: list
    lost: list
    doubled: list
    # The host's, after the first fifth and at the end.
    early: Use
    late: Use
    seconds: float


def _action(chance, token, toolkit):
    """A call, and the event that the app logs for it. Where the event's value is None, it is only counted."""
    return chance.choice(
        [
            (("click", {"target": 'button "Press"'}), ("pressed", None)),
            (("click", {"target": 'button "Inert"'}), ("inert", None)),
            (("toggle", {"target": 'checkbox "Paid"'}), ("paid", None)),
            (("set-value", {"target": 'textfield "Name"', "value": token}), ("name", token)),
            (("set-value", {"target": 'textfield "Notes"', "value": f"{token}\n世界"}), ("notes", f"{token}\n世界")),
            *[(("press", {"keys": "ctrl+k"}), ("shortcut", None))] * (toolkit != "gtk4"),
        ]
    )


async def _use(desk, host):
    x = Connection(desk.environment)
    try:
        extension, total = x.extension(res, 1, 2), 0
        everyone = res.ClientIdSpec.synthetic(0, res.ClientIdMask.LocalClientPID)
        for client in extension.QueryClientIds(1, [everyone]).reply().ids:
            if client.value[0] == host.pid:
                total += sum(kind.count for kind in extension.QueryClientResources(client.spec.client).reply().types)
    finally:
        await x.close()
    return Use(host.memory_info().rss / 1e6, host.num_fds(), total)


async def _at_rest(desk, host, seconds):
    await asyncio.sleep(seconds)
    return await _use(desk, host)


def strain(desk, actions, *, toolkits=NATIVE, rest=0.0):
    """The host is measured after a `rest`, as an action's connection is kept for a few seconds."""
    ticks = zip(toolkits, itertools.cycle(_TICKS))
    forms = [Form(desk, toolkit, environment=["ROWS=8", f"TICK={tick}"]) for toolkit, tick in ticks]
    # No false `confirmed` is promised only once a session has used a window for a while.
    for number in range(SESSIONS):
        forms[number % len(forms)]("snapshot", "--session", f"strain-{number}")
    time.sleep(IN_USE)
    host, began = psutil.Process(desk("status")["pid"]), time.monotonic()
    sent, refused, errors = [], [], []

    async def work(number, turns):
        form, chance = forms[number % len(forms)], random.Random(f"{number} {turns}")
        async with AsyncDesktop(desk.name, session=f"strain-{number}") as desktop:
            for turn in turns:
                (command, arguments), event = _action(chance, f"s{number}t{turn}", form.toolkit)
                try:
                    reply = await desktop.call(command, window=form.window, timeout=30_000, **arguments)
                    sent.append((form, event, reply["effect"]))
                    if turn % 5 == 0:
                        await desktop.call(chance.choice(["snapshot", "screenshot"]), window=form.window)
                except DeskhandError as error:
                    # Keys with no target are refused once another session has put the focus in its field.
                    if command == "press" and not error.delivered and "somebody else" in error.message:
                        refused.append(command)
                    else:
                        errors.append(f"{form.toolkit} {command} {arguments}: {error}")

    async def run():
        each, uses = actions // SESSIONS, []
        for turns in (range(each // 5), range(each // 5, each)):
            await asyncio.gather(*(work(number, turns) for number in range(SESSIONS)))
            uses.append(await _at_rest(desk, host, rest))
        return uses

    authority = os.environ.get("XAUTHORITY")
    early, late = asyncio.run(run())
    os.environ.update({"XAUTHORITY": authority}) if authority else os.environ.pop("XAUTHORITY")
    effects = Counter(effect for _, _, effect in sent) + Counter(refused=len(refused))
    return Verdict(effects, errors, *_judge(forms, sent), early, late, time.monotonic() - began)


def _judge(forms, sent):
    false, lost, doubled = [], [], []
    for form in forms:
        mine = [(event, effect) for other, event, effect in sent if other is form]
        logged = Counter()
        for name in {name for (name, _), _ in mine}:
            logged.update((name, value if name in ("name", "notes") else None) for value in form.all(name))
        confirmed = Counter(event for event, effect in mine if effect == "confirmed")
        for event, times in Counter(event for event, _ in mine).items():
            what = (form.toolkit, *event)
            # These two change nothing that can be seen, so nothing can confirm them.
            possible = 0 if event[0] in ("inert", "shortcut") else logged[event]
            false += [what] * (confirmed[event] - possible)
            lost += [what] * (times - logged[event])
            doubled += [what] * (logged[event] - times)
    return false, lost, doubled
